// Each round appends a copy of the input along axis 1.
func.func @main(%tokens: tensor<?x?x?xf32>, %again: tensor<i1>) -> tensor<?x?x?xf32> {
  %0 = tosa.while_loop (%cache = %tokens) : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
    tosa.yield %again : tensor<i1>
  } do {
  ^bb0(%cache: tensor<?x?x?xf32>):
    %1 = tosa.concat %cache, %tokens {axis = 1 : i32} : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    tosa.yield %1 : tensor<?x?x?xf32>
  }
  return %0 : tensor<?x?x?xf32>
}
