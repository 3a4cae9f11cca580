// tosashape infer grouped_cut.mlir --resize --padding symmetric -i x:1x13x21x4
// Laid out as torch-mlir exports Conv2d(4, 6, 3, stride=2, groups=2) at 12x18: one cut, then a channel slice per group.
// Right: 1x6x10x6, with no rows cut (or a refusal).
func.func @main(%x: tensor<1x12x18x4xf32>) -> tensor<1x5x8x6xf32> {
  %w = "tosa.const"() {values = dense<1.0> : tensor<3x3x3x2xf32>} : () -> tensor<3x3x3x2xf32>
  %b = "tosa.const"() {values = dense<0.0> : tensor<3xf32>} : () -> tensor<3xf32>
  %zp = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %origin = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %second = tosa.const_shape {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %read = tosa.const_shape {values = dense<[1, 11, 17, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %group = tosa.const_shape {values = dense<[1, 11, 17, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %cut = tosa.slice %x, %origin, %read : (tensor<1x12x18x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x11x17x4xf32>
  %g0 = tosa.slice %cut, %origin, %group : (tensor<1x11x17x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x11x17x2xf32>
  %g1 = tosa.slice %cut, %second, %group : (tensor<1x11x17x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<1x11x17x2xf32>
  %c0 = tosa.conv2d %g0, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x11x17x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x8x3xf32>
  %c1 = tosa.conv2d %g1, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x11x17x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x8x3xf32>
  %y = tosa.concat %c0, %c1 {axis = 3 : i32} : (tensor<1x5x8x3xf32>, tensor<1x5x8x3xf32>) -> tensor<1x5x8x6xf32>
  return %y : tensor<1x5x8x6xf32>
}
