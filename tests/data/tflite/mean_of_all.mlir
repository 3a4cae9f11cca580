module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %1 = "tosa.const"() <{values = dense<0x7F800000> : tensor<1xf32>}> : () -> tensor<1xf32>
    %2 = tosa.const_shape  {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %3 = tosa.reduce_sum %arg0 {axis = 1 : i32} : (tensor<?x?x?x3xf32>) -> tensor<?x1x?x3xf32>
    %4 = tosa.reduce_sum %3 {axis = 2 : i32} : (tensor<?x1x?x3xf32>) -> tensor<?x1x1x3xf32>
    %5 = tosa.reduce_sum %4 {axis = 3 : i32} : (tensor<?x1x1x3xf32>) -> tensor<?x1x1x1xf32>
    %6 = tosa.reshape %5, %2 : (tensor<?x1x1x1xf32>, !tosa.shape<1>) -> tensor<?xf32>
    %7 = tosa.mul %6, %1, %0 : (tensor<?xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<?xf32>
    return %7 : tensor<?xf32>
  }
}
