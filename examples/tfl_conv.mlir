// A conversion to TOSA that left one TensorFlow Lite op behind, since its padding depends on the size.
func.func @main(%image: tensor<?x?x?x3xf32>) -> tensor<?x?x?x8xf32> {
  %filter = "tosa.const"() <{values = dense<0.5> : tensor<8x3x3x3xf32>}> : () -> tensor<8x3x3x3xf32>
  %bias = "tosa.const"() <{values = dense<0.0> : tensor<8xf32>}> : () -> tensor<8xf32>
  %0 = "tfl.conv_2d"(%image, %filter, %bias) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x3xf32>, tensor<8x3x3x3xf32>, tensor<8xf32>) -> tensor<?x?x?x8xf32>
  %1 = tosa.tanh %0 : (tensor<?x?x?x8xf32>) -> tensor<?x?x?x8xf32>
  return %1 : tensor<?x?x?x8xf32>
}
