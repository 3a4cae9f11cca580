// Two reshapes in a row, which together merge the first three axes.
func.func @main(%x: tensor<?x?x4x8xf32>) -> tensor<?x8xf32> {
  %a = tosa.const_shape {values = dense<[-1, 4, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %a : (tensor<?x?x4x8xf32>, !tosa.shape<3>) -> tensor<?x4x8xf32>
  %b = tosa.const_shape {values = dense<[-1, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.reshape %0, %b : (tensor<?x4x8xf32>, !tosa.shape<2>) -> tensor<?x8xf32>
  return %1 : tensor<?x8xf32>
}
