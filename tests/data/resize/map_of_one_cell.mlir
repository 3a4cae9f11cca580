// tosashape infer map_of_one_cell.mlir --resize -i arg0:1x8x9x1
// Right: 1x6x7x2; only convolutions, and no constant depends on the size (MTCNN, an SSD above its own size).
func.func @main(%arg0: tensor<1x3x3x1xf32>) -> (tensor<1x1x1x2xf32>) {
  %0 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{values = dense<[[[[0.375], [0.125], [0.0]], [[-0.25], [-0.1875], [-0.5]], [[-0.4375], [-0.5], [-0.375]]], [[[0.3125], [0.1875], [0.4375]], [[0.0], [0.125], [0.5]], [[0.25], [0.125], [0.0625]]]]> : tensor<2x3x3x1xf32>}> : () -> tensor<2x3x3x1xf32>
  %2 = "tosa.const"() <{values = dense<[0.0625, 0.4375]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %3 = tosa.conv2d %arg0, %1, %2, %0, %0 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x1xf32>, tensor<2x3x3x1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  %4 = "tosa.const"() <{values = dense<[[[[-0.25, 0.3125]]], [[[0.1875, -0.5]]]]> : tensor<2x1x1x2xf32>}> : () -> tensor<2x1x1x2xf32>
  %5 = "tosa.const"() <{values = dense<[-0.125, 0.375]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %6 = tosa.conv2d %3, %4, %5, %0, %0 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x2xf32>
  return %6 : tensor<1x1x1x2xf32>
}
