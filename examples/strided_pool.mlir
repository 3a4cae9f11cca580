// A pool whose stride divides only odd heights and widths.
func.func @main(%x: tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x?x?x3xf32>) -> tensor<1x?x?x3xf32>
  return %0 : tensor<1x?x?x3xf32>
}
