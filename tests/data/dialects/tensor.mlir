// inputs: 0:[B, 6],1:[6, C]
// results: (B, 4) (B - 1,) (B, 6) (B + 1, C + 8) (B, 2, 3) (6*B,) (2*B, 6) (3, 2*B) (C,) (B, 2) (B, 6)
// conditions: C <= 5
// at: 0:3x6,1:6x2
func.func @main(%a: tensor<?x6xf32>, %b: tensor<6x?xf32>) -> (tensor<?x4xf32>, tensor<?xf32>, tensor<?x6xf32>,
    tensor<?x?xf32>, tensor<?x2x3xf32>, tensor<?xf32>, tensor<?x6xf32>, tensor<?x?xf32>, tensor<?xf32>, tensor<?x2xf32>,
    tensor<?x6xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %a, %c0 : tensor<?x6xf32>
  %m = tensor.dim %b, %c1 : tensor<6x?xf32>
  %less = arith.subi %n, %c1 : index
  %f = tensor.extract %a[%less, %c0] : tensor<?x6xf32>
  %0 = tensor.empty(%n) : tensor<?x4xf32>
  %1 = tensor.extract_slice %a[1, %m] [%less, 1] [1, 1] : tensor<?x6xf32> to tensor<?xf32>
  %2 = tensor.insert_slice %1 into %a[0, %c3] [%less, 1] [1, %c1] : tensor<?xf32> into tensor<?x6xf32>
  %3 = tensor.pad %a nofold low[0, %m] high[1, 2] {
  ^bb0(%i: index, %j: index):
    %corner = tensor.extract %b[%c0, %c0] : tensor<6x?xf32>
    tensor.yield %corner : f32
  } : tensor<?x6xf32> to tensor<?x?xf32>
  %4 = tensor.expand_shape %a [[0], [1, 2]] output_shape [%n, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  %5 = tensor.collapse_shape %4 [[0, 1, 2]] : tensor<?x2x3xf32> into tensor<?xf32>
  %6 = tensor.concat dim(0) %a, %2 : (tensor<?x6xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
  %twice = affine.apply affine_map<()[s0] -> ((s0 * 4 - 1) ceildiv 2)>()[%n]
  %list = tensor.from_elements %c3, %c0 : tensor<2xindex>
  %shape = tensor.insert %twice into %list[%c1] : tensor<2xindex>
  %7 = tensor.reshape %a(%shape) : (tensor<?x6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %8 = tensor.splat %f[%m] : tensor<?xf32>
  %9 = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %f : f32
  } : tensor<?x2xf32>
  %10 = tensor.bitcast %a : tensor<?x6xf32> to tensor<?x6xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : tensor<?x4xf32>, tensor<?xf32>, tensor<?x6xf32>, tensor<?x?xf32>,
    tensor<?x2x3xf32>, tensor<?xf32>, tensor<?x6xf32>, tensor<?x?xf32>, tensor<?xf32>, tensor<?x2xf32>, tensor<?x6xi32>
}
