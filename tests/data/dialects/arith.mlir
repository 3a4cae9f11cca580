// inputs: 0:[N],1:[?],2:[M]
// results: (N,) (N,) (min(8, N),) (N,) (N,)
// conditions: N >= 0; N % 2 == 0; M >= 3
// at: 0:10,2:3
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>)
    -> (tensor<?xf16>, tensor<?xi1>, tensor<?xf32>, tensor<?xf32>, tensor<?xi16>) {
  %sum = arith.addf %a, %b fastmath<fast> : tensor<?xf32>
  %root = math.sqrt %sum : tensor<?xf32>
  %above = arith.cmpf ogt, %root, %a : tensor<?xf32>
  %picked = arith.select %above, %a, %b : tensor<?xi1>, tensor<?xf32>
  %0 = arith.truncf %picked : tensor<?xf32> to tensor<?xf16>
  %1 = math.isnan %0 : tensor<?xf16>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %m = tensor.dim %c, %c0 : tensor<?xf32>
  %odd = arith.remsi %n, %c2 : index
  %even = arith.cmpi eq, %odd, %c0 : index
  %short = arith.cmpi ule, %m, %c2 : index
  %long = arith.xori %short, %true : i1
  %both = arith.andi %even, %long : i1
  cf.assert %both, "an even length, and a long one"
  %limits = arith.constant dense<[8, 9223372036854775807]> : tensor<2xi64>
  %c1 = tensor.rank %a : tensor<?xf32>
  %length = arith.index_cast %n : index to i64
  %eight = tensor.extract %limits[%c0] : tensor<2xi64>
  %end = tensor.extract %limits[%c1] : tensor<2xi64>
  %over = arith.cmpi sgt, %eight, %length : i64
  %some = arith.select %over, %length, %eight : i64
  %past = arith.cmpi sgt, %end, %length : i64
  %all = arith.select %past, %length, %end : i64
  %size = arith.index_cast %some : i64 to index
  %whole = arith.index_cast %all : i64 to index
  %2 = tensor.extract_slice %a[0] [%size] [1] : tensor<?xf32> to tensor<?xf32>
  %3 = tensor.extract_slice %a[0] [%whole] [1] : tensor<?xf32> to tensor<?xf32>
  %4 = builtin.unrealized_conversion_cast %0 : tensor<?xf16> to tensor<?xi16>
  return %0, %1, %2, %3, %4 : tensor<?xf16>, tensor<?xi1>, tensor<?xf32>, tensor<?xf32>, tensor<?xi16>
}
