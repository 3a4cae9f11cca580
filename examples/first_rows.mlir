// Exported at 20 rows. Both x[:, :16] and x[:, :-4] give this file.
func.func @main(%x: tensor<1x20x7xf32>) -> tensor<1x16x7xf32> {
  %start = tosa.const_shape {values = dense<0> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[1, 16, 7]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.slice %x, %start, %size : (tensor<1x20x7xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x16x7xf32>
  return %0 : tensor<1x16x7xf32>
}
