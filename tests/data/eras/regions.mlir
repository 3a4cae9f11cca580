// The TOSA ops that have a syntax of their own, as LLVM 22 and 24 both read them.
!pair = tensor<2xf32>
tosa.variable @v = dense<[1.0, 2.0]> : tensor<2xf32> loc("state")
tosa.variable @"w x" {my.note = 1} : tensor<?x2xf32>
tosa.variable @scalar : tensor<i32>
func.func @main(%p: tensor<i1>, %a: !pair) -> !pair {
  %old = tosa.variable_read @v {my.note = 2} : !pair
  tosa.variable_write @v, %a // first
    : !pair loc("write")
  %r:2 = tosa.cond_if %p (%i = %a, %j = %old) : tensor<i1> (!pair, !pair) -> (!pair, !pair) { // second
  ^bb0(%i: !pair, %j: !pair):
    tosa.yield %i, %j {my.note = 3} : !pair, !pair loc("then")
  } // third
  else {
  ^bb0(%i: !pair, %j: !pair):
    tosa.yield %j, %i : !pair, !pair
  } {my.note = 4} loc("choice")
  %s = tosa.cond_if %p : tensor<i1> -> !pair {
    tosa.yield %r#0 : !pair
  } else {
    tosa.yield %r#1 : !pair
  }
  %t = tosa.while_loop (%c = %s) : (!pair) -> !pair {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%c: !pair):
    %n = tosa.abs // fourth
      %c : (!pair) -> !pair
    tosa.yield %n : !pair
  } attributes {my.note = 5}
  return %t : !pair
}
