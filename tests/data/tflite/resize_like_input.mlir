module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %1 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %2 = "tfl.max_pool_2d"(%arg0) <{filter_height = 2 : i32, filter_width = 2 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
    %3 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xf32>) -> tensor<4xi32>
    %4 = tosa.slice %3, %1, %0 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
    %5 = "tfl.resize_bilinear"(%2, %4) <{align_corners = false, half_pixel_centers = true}> : (tensor<?x?x?x3xf32>, tensor<2xi32>) -> tensor<?x?x?x3xf32>
    %6 = tosa.add %5, %arg0 : (tensor<?x?x?x3xf32>, tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
    return %6 : tensor<?x?x?x3xf32>
  }
}
