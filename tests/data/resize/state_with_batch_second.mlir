// tosashape infer state_with_batch_second.mlir --resize -i arg0:3x4 -i arg1:2x3x4
// Right: 2x3x4. A recurrent state is (layers, batch, hidden).
func.func @main(%arg0: tensor<1x4xf32>, %arg1: tensor<2x1x4xf32>) -> (tensor<2x1x4xf32>) {
  %0 = tosa.const_shape  {values = dense<[1, 1, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %1 = tosa.reshape %arg0, %0 : (tensor<1x4xf32>, !tosa.shape<3>) -> tensor<1x1x4xf32>
  %2 = tosa.add %1, %arg1 : (tensor<1x1x4xf32>, tensor<2x1x4xf32>) -> tensor<2x1x4xf32>
  return %2 : tensor<2x1x4xf32>
}
