// inputs: 0:[B, 6]
// results: (B, 4) (B - 1,) (B + 1, B + 8) (2, B // 2, 6) (B, 4)
// conditions: B % 2 == 0
// at: 0:4x6
func @main(%a: tensor<?x6xf32>) -> (tensor<?x4xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<2x?x6xf32>, tensor<?x4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f = arith.constant 0.0 : f32
  %n = tensor.dim %a, %c0 : tensor<?x6xf32>
  %positive = arith.cmpi ugt, %n, %c0 : index
  assert %positive, "not empty"
  %less = arith.subi %n, %c1 : index
  %size = select %positive, %less, %c0 : index
  %0 = linalg.init_tensor [%n, 4] : tensor<?x4xf32>
  %1 = tensor.extract_slice %a[0, %c1] [%size, 1] [1, %n] : tensor<?x6xf32> to tensor<?xf32>
  %2 = tensor.pad %a low[0, %n] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %f : f32
  } : tensor<?x6xf32> to tensor<?x?xf32>
  %3 = tensor.expand_shape %a [[0, 1], [2]] : tensor<?x6xf32> into tensor<2x?x6xf32>
  %4 = linalg.fill(%f, %0) : f32, tensor<?x4xf32> -> tensor<?x4xf32>
  return %0, %1, %2, %3, %4 : tensor<?x4xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<2x?x6xf32>, tensor<?x4xf32>
}
