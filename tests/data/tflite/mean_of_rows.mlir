module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x1x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %1 = "tosa.const"() <{values = dense<-1.08420217E-19> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %2 = tosa.reduce_sum %arg0 {axis = 2 : i32} : (tensor<?x?x?x3xf32>) -> tensor<?x?x1x3xf32>
    %3 = tosa.mul %2, %1, %0 : (tensor<?x?x1x3xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<?x?x1x3xf32>
    return %3 : tensor<?x?x1x3xf32>
  }
}
