// tosashape infer time_major_result.mlir --resize -i arg0:2x5x6 --result 0:5x2x6
// Right: 5x2x6, as the source gives.
func.func @main(%arg0: tensor<1x5x6xf32>) -> (tensor<5x1x6xf32>) {
  %0 = tosa.tanh %arg0 : (tensor<1x5x6xf32>) -> tensor<1x5x6xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<1x5x6xf32>) -> tensor<5x1x6xf32>
  return %1 : tensor<5x1x6xf32>
}
