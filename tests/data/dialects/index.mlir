// inputs: arg0:NxM
// results: (2*N + 3, (M + 1) // 2) (min(4, N), M % 8) (N, 2)
// conditions: M >= 3
// at: arg0:5x7
!q = !quant.uniform<i8:f32:1,{0.5,0.25:3}>
func.func @main(%x: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %zero = index.constant 0
  %one = index.constant 1
  %two = index.constant 2
  %three = index.constant 3
  %four = index.constant 4
  %seven = index.constant 7
  %y = tosa.abs %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %n = tensor.dim %y, %zero : tensor<?x?xf32>
  %m = tensor.dim %y, %one : tensor<?x?xf32>
  %doubled = index.shl %n, %one
  %wide = index.casts %doubled : index to i64
  %back = index.castu %wide : i64 to index
  %rows = index.add %back, %three
  %half = index.ceildivu %m, %two
  %a = tensor.empty(%rows, %half) : tensor<?x?xf32>
  %few = index.mins %n, %four
  %low = index.and %m, %seven
  %b = tensor.empty(%few, %low) : tensor<?x?xf32>
  %true = index.bool.constant true
  %enough = index.cmp sgt(%m, %two)
  %both = arith.andi %true, %enough : i1
  cf.assert %both, "too narrow"
  %slice = tensor.extract_slice %y[0, 0] [%n, %two] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %q = quant.qcast %slice : tensor<?x?xf32> to tensor<?x?x!q>
  %c = quant.dcast %q : tensor<?x?x!q> to tensor<?x?xf32>
  return %a, %b, %c : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}
