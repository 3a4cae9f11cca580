// tosashape infer nearest_to_lateral_size.mlir --resize -i arg0:1x30x44x3 --padding symmetric
// Right: 1x330x2; the source resizes to the size of the map that it adds to, here 8 to 15.
func.func @main(%arg0: tensor<1x32x40x3xf32>) -> (tensor<1x320x2xf32>) {
  %0 = "tosa.const"() <{values = dense<[0.0]> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = "tosa.const"() <{values = dense<[[[[0.375, 0.125, 0.0], [-0.25, -0.1875, -0.5], [-0.4375, -0.5, -0.375]], [[0.3125, 0.1875, 0.4375], [0.0, 0.125, 0.5], [0.25, 0.125, 0.0625]], [[0.0625, 0.4375, -0.25], [0.3125, 0.1875, -0.5], [-0.125, 0.375, 0.0625]]], [[[-0.5, 0.3125, 0.25], [0.375, -0.375, -0.4375], [0.375, -0.5, 0.0625]], [[-0.4375, -0.1875, 0.0], [-0.0625, -0.125, -0.5], [-0.5, -0.375, -0.5]], [[0.1875, 0.0, 0.1875], [-0.25, 0.125, 0.25], [-0.125, -0.0625, 0.5]]]]> : tensor<2x3x3x3xf32>}> : () -> tensor<2x3x3x3xf32>
  %2 = "tosa.const"() <{values = dense<[0.3125, 0.5]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %3 = tosa.conv2d %arg0, %1, %2, %0, %0 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>} : (tensor<1x32x40x3xf32>, tensor<2x3x3x3xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x20x2xf32>
  %4 = "tosa.const"() <{values = dense<[[[[-0.125, 0.1875], [0.5, 0.1875], [0.375, 0.1875]], [[0.1875, -0.125], [0.375, -0.375], [0.0625, 0.25]], [[0.375, 0.0], [-0.125, -0.1875], [-0.0625, 0.0]]], [[[0.25, 0.4375], [-0.4375, 0.4375], [0.0625, -0.125]], [[0.1875, 0.0625], [-0.25, -0.1875], [0.25, 0.125]], [[0.0, -0.1875], [0.25, -0.125], [-0.1875, 0.4375]]]]> : tensor<2x3x3x2xf32>}> : () -> tensor<2x3x3x2xf32>
  %5 = "tosa.const"() <{values = dense<[-0.25, -0.3125]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %6 = tosa.conv2d %3, %4, %5, %0, %0 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>} : (tensor<1x16x20x2xf32>, tensor<2x3x3x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x10x2xf32>
  %7 = tosa.const_shape  {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %8 = tosa.const_shape  {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %9 = tosa.const_shape  {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %10 = tosa.resize %6, %7, %8, %9 {mode = NEAREST_NEIGHBOR} : (tensor<1x8x10x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x16x20x2xf32>
  %11 = tosa.add %3, %10 : (tensor<1x16x20x2xf32>, tensor<1x16x20x2xf32>) -> tensor<1x16x20x2xf32>
  %12 = tosa.const_shape  {values = dense<[1, 320, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %13 = tosa.reshape %11, %12 : (tensor<1x16x20x2xf32>, !tosa.shape<3>) -> tensor<1x320x2xf32>
  return %13 : tensor<1x320x2xf32>
}
