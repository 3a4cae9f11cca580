// Drops the first token of each sequence, and folds the rest into the batch.
func.func @main(%x: tensor<?x?x64xf32>) -> tensor<?x64xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %batch = tensor.dim %x, %c0 : tensor<?x?x64xf32>
  %length = tensor.dim %x, %c1 : tensor<?x?x64xf32>
  %rest = arith.subi %length, %c1 : index
  %tokens = tensor.extract_slice %x[0, 1, 0] [%batch, %rest, 64] [1, 1, 1] : tensor<?x?x64xf32> to tensor<?x?x64xf32>
  %rows = tensor.collapse_shape %tokens [[0, 1], [2]] : tensor<?x?x64xf32> into tensor<?x64xf32>
  %y = tosa.tanh %rows : (tensor<?x64xf32>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}
