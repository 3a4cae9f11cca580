// tosashape infer integer_pool_takes_the_blame.mlir --resize -i arg0:1x11x12x1
// Right: the convolution's stride fails at 11; nearest 1x10x12x1 or 1x12x12x1; --padding same fits. (-i arg0:1x12x12x1 works.)
// tosashape bounds integer_pool_takes_the_blame.mlir --resize H --assume 'H == W and peak_bytes <= 512'
// Right: least 2, greatest 16.
func.func @main(%x: tensor<1x8x8x1xi8>) -> tensor<1x4xi8> {
  %w = "tosa.const"() <{values = dense<1> : tensor<4x3x3x1xi8>}> : () -> tensor<4x3x3x1xi8>
  %b = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<34> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 1>, stride = array<i64: 2, 2>} : (tensor<1x8x8x1xi8>, tensor<4x3x3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x4xi32>
  %1 = tosa.rescale %0, %m, %s, %b, %z {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x4x4x4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x4x4xi8>
  %2 = tosa.avg_pool2d %1, %z, %z {acc_type = i32, kernel = array<i64: 4, 4>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 4, 4>} : (tensor<1x4x4x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x4xi8>
  %f = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.reshape %2, %f : (tensor<1x1x1x4xi8>, !tosa.shape<2>) -> tensor<1x4xi8>
  return %3 : tensor<1x4xi8>
}
