// Someone changed the batch from 1 to 4 in the signature, and nowhere else.
func.func @main(%arg0: tensor<4x8xf32>) -> tensor<1x1xf32> {
  %0 = tosa.abs %arg0 : (tensor<1x8xf32>) -> tensor<1x8xf32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<1x8xf32>) -> tensor<1x1xf32>
  return %1 : tensor<1x1xf32>
}
