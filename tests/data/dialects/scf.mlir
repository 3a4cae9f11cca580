// inputs: arg0:NxM,arg1:KxM
// results: (N, M) (N, M)
// conditions: K <= N
// at: arg0:3x4,arg1:3x4
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %a = tosa.abs %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %b = tosa.abs %y : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %k = tensor.dim %b, %zero : tensor<?x?xf32>
  %is_row = arith.cmpi eq, %k, %one : index
  scf.if %is_row {
    %unused = tosa.tanh %a : (tensor<?x?xf32>) -> tensor<?x?xf32>
  }
  %looped = scf.for %i = %zero to %k step %one iter_args(%sum = %a) -> (tensor<?x?xf32>) {
    %corner = tensor.extract %a[%i, %zero] : tensor<?x?xf32>
    %next = scf.if %is_row -> (tensor<?x?xf32>) {
      scf.yield %sum : tensor<?x?xf32>
    } else {
      %both = tosa.add %sum, %a : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
      scf.yield %both : tensor<?x?xf32>
    }
    scf.yield %next : tensor<?x?xf32>
  } {my.note}
  %ended:2 = scf.while (%j = %zero, %t = %looped) : (index, tensor<?x?xf32>) -> (tensor<?x?xf32>, index) {
    %more = arith.cmpi slt, %j, %k : index
    scf.condition(%more) %t, %j : tensor<?x?xf32>, index
  } do {
  ^bb0(%u: tensor<?x?xf32>, %l: index):
    %v = tosa.tanh %u : (tensor<?x?xf32>) -> tensor<?x?xf32>
    %m = arith.addi %l, %one : index
    scf.yield %m, %v : index, tensor<?x?xf32>
  } attributes {my.note}
  return %looped, %ended#0 : tensor<?x?xf32>, tensor<?x?xf32>
}
