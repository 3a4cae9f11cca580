// The operands of the add differ in rank, which TOSA has not allowed since 1.0.
func.func @main(%x: tensor<?x?x4xf32>, %bias: tensor<4xf32>) -> tensor<?x?x4xf32> {
  %0 = tosa.add %x, %bias : (tensor<?x?x4xf32>, tensor<4xf32>) -> tensor<?x?x4xf32>
  return %0 : tensor<?x?x4xf32>
}
