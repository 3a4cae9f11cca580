module {
  func.func @main(%arg0: tensor<?x?x?x3xi8>) -> tensor<?x?x1x3xi8> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<61> : tensor<1xi8>}> : () -> tensor<1xi8>
    %1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = "tosa.const"() <{values = dense<-6> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %5 = tosa.rescale %arg0, %1, %2, %3, %4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<?x?x?x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<?x?x?x3xi32>
    %6 = tosa.reduce_sum %5 {axis = 2 : i32} : (tensor<?x?x?x3xi32>) -> tensor<?x?x1x3xi32>
    %7 = tosa.rescale %6, %4, %0, %4, %3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND, scale32 = true} : (tensor<?x?x1x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<?x?x1x3xi8>
    return %7 : tensor<?x?x1x3xi8>
  }
}
