// x * [0, 0.25, 0.5, 0.75, 1], which may have been linspace(0, 1, n) or arange(n) / 4.
func.func @main(%x: tensor<1x5xf32>) -> tensor<1x5xf32> {
  %ramp = "tosa.const"() <{values = dense<[[0.0, 0.25, 0.5, 0.75, 1.0]]> : tensor<1x5xf32>}> : () -> tensor<1x5xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %ramp, %shift : (tensor<1x5xf32>, tensor<1x5xf32>, tensor<1xi8>) -> tensor<1x5xf32>
  return %0 : tensor<1x5xf32>
}
