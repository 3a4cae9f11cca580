// inputs: 0:[M, K],1:[?, N]
// results: (M, N) (N, M) (M,) (M, N) (M, N) (M // 2, N)
// conditions: K >= 0; M >= 0; N >= 0; K >= 1 or N == 0 or M // 2 == 0
// at: 0:5x3,1:3x2
#same = affine_map<(i, j) -> (i, j)>
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %mn = tensor.empty(%m, %n) : tensor<?x?xf32>
  %nm = tensor.empty(%n, %m) : tensor<?x?xf32>
  %column = tensor.empty(%m) : tensor<?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%mn : tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%zeros : tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = linalg.transpose ins(%0 : tensor<?x?xf32>) outs(%nm : tensor<?x?xf32>) permutation = [1, 0]
  %2 = linalg.reduce ins(%0 : tensor<?x?xf32>) outs(%column : tensor<?xf32>) dimensions = [1]
    (%in: f32, %sum: f32) {
      %next = arith.addf %in, %sum : f32
      linalg.yield %next : f32
    }
  %3 = linalg.broadcast ins(%2 : tensor<?xf32>) outs(%mn : tensor<?x?xf32>) dimensions = [1]
  %4 = linalg.map { arith.addf } ins(%0, %3 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%mn : tensor<?x?xf32>)
  %half = arith.divui %m, %c2 : index
  %rows = tensor.empty(%half, %n) : tensor<?x?xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 * 2 + 1, d1)>, #same],
                       iterator_types = ["parallel", "parallel"]}
      ins(%4 : tensor<?x?xf32>) outs(%rows : tensor<?x?xf32>) {
  ^bb0(%in: f32, %out: f32):
    %first = tensor.extract %a[%c0, %c0] : tensor<?x?xf32>
    %sum = arith.addf %in, %first : f32
    linalg.yield %sum : f32
  } -> tensor<?x?xf32>
  return %0, %1, %2, %3, %4, %5
    : tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}
