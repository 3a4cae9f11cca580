// tosashape infer leading_pad.mlir --resize --padding symmetric -i x:1x13x20x1
// As torch-mlir exports ZeroPad2d((1, 0, 1, 0)) and Conv2d(1, 1, 3, stride=2) at 12x18.
// Right: 1x6x10x1 (or a printed reading).
func.func @main(%x: tensor<1x12x18x1xf32>) -> tensor<1x6x9x1xf32> {
  %w = "tosa.const"() {values = dense<1.0> : tensor<1x3x3x1xf32>} : () -> tensor<1x3x3x1xf32>
  %z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %margins = tosa.const_shape {values = dense<[0, 0, 1, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %p = tosa.pad %x, %margins, %z : (tensor<1x12x18x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x13x19x1xf32>
  %y = tosa.conv2d %p, %w, %z, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x13x19x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x9x1xf32>
  return %y : tensor<1x6x9x1xf32>
}
