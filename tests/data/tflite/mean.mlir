module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %1 = "tosa.const"() <{values = dense<0x7F800000> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %2 = tosa.const_shape  {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.reduce_sum %arg0 {axis = 1 : i32} : (tensor<?x?x?x3xf32>) -> tensor<?x1x?x3xf32>
    %4 = tosa.reduce_sum %3 {axis = 2 : i32} : (tensor<?x1x?x3xf32>) -> tensor<?x1x1x3xf32>
    %5 = tosa.reshape %4, %2 : (tensor<?x1x1x3xf32>, !tosa.shape<2>) -> tensor<?x3xf32>
    %6 = tosa.mul %5, %1, %0 : (tensor<?x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<?x3xf32>
    return %6 : tensor<?x3xf32>
  }
}
