// x[:, ::3]
module {
  func.func @main(%arg0: tensor<1x18x5xf32>) -> tensor<1x6x5xf32> {
    %0 = "tosa.const"() <{values = dense<[[0, 3, 6, 9, 12, 15]]> : tensor<1x6xi32>}> : () -> tensor<1x6xi32>
    %1 = tosa.gather %arg0, %0 : (tensor<1x18x5xf32>, tensor<1x6xi32>) -> tensor<1x6x5xf32>
    return %1 : tensor<1x6x5xf32>
  }
}
