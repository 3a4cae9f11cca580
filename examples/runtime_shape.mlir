// The caller chooses the shape of the result.
func.func @main(%data: tensor<?xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = tensor.reshape %data(%shape) : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
