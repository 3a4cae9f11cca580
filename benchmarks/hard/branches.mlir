func.func private @fv95(%v71: tensor<?x?xf32>) -> tensor<?x?xf32> {
%v72 = tosa.dim %v71 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v76 = tosa.dim %v71 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
tosa.assert_equal_shape %v72, %v76 {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
%v83 = tosa.dim %v71 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v84 = tosa.dim %v71 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v85 = tosa.mod_shape %v83, %v84  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v86 = tosa.exp2_shape %v85  : (!tosa.shape<1>) -> !tosa.shape<1>
%v93 = tosa.concat_shape %v86, %v86  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
%v94 = tosa.reshape %v71, %v93  : (tensor<?x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
return %v94 : tensor<?x?xf32>
}
func.func private @fv116(%v99: tensor<?x?xf32>) -> tensor<1x?xf32> {
%v100 = tosa.transpose %v99 {perms = array<i32: 0, 1>} : (tensor<?x?xf32>) -> tensor<?x?xf32>
%v101 = tosa.dim %v99 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v102 = tosa.const_shape  {values = dense<[5]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v103 = tosa.mul_shape %v102, %v101  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v111 = tosa.dim %v100 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v112 = tosa.const_shape  {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v113 = tosa.max_shape %v112, %v111  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v114 = tosa.max_shape %v113, %v103  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
tosa.assert_equal_shape %v103, %v114 {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
%v115 = tosa.add %v100, %v99  : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<1x?xf32>
return %v115 : tensor<1x?xf32>
}
func.func @main(%arg0: tensor<?x?xf32>, %c: tensor<i1>) -> tensor<?x?xf32> {
%v49 = "tosa.cond_if"(%c, %arg0) ({
^bb0(%v1: tensor<?x?xf32>):
%v2 = tosa.concat %v1, %v1 {axis = 0 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v3 = tosa.concat %v1, %v2 {axis = 0 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v29 = tosa.const_shape  {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
%v39 = tosa.dim %v2 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v40 = tosa.log2_ceil_shape %v39  : (!tosa.shape<1>) -> !tosa.shape<1>
%v41 = tosa.log2_floor_shape %v40  : (!tosa.shape<1>) -> !tosa.shape<1>
%v44 = tosa.dim %v1 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v45 = tosa.dim %v2 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v46 = tosa.sub_shape %v44, %v45  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v47 = tosa.concat_shape %v41, %v46  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
%v48 = tosa.slice %v1, %v29, %v47  : (tensor<?x?xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x?xf32>
tosa.yield %v48 : tensor<?x?xf32>
}, {
^bb0(%v50: tensor<?x?xf32>):
%v51 = tosa.dim %v50 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v52 = tosa.dim %v50 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v53 = tosa.mul_shape %v51, %v52  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v54 = tosa.dim %v50 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
%v55 = tosa.const_shape  {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v56 = tosa.max_shape %v54, %v55  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v57 = tosa.div_floor_shape %v56, %v53  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
tosa.assert_equal_shape %v57, %v57 {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
%v68 = tosa.concat %v50, %v50 {axis = 1 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
tosa.yield %v68 : tensor<?x?xf32>
}) : (tensor<i1>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v69 = tosa.concat %v49, %v49 {axis = 1 : i32} : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v97 = "tosa.cond_if"(%c, %v69) ({
^bb0(%v70: tensor<?x?xf32>):
%v96 = func.call @fv95(%v70) : (tensor<?x?xf32>) -> tensor<?x?xf32>
tosa.yield %v96 : tensor<?x?xf32>
}, {
^bb0(%v98: tensor<?x?xf32>):
%v117 = func.call @fv116(%v98) : (tensor<?x?xf32>) -> tensor<1x?xf32>
%v118 = tosa.dim %v117 {axis = 0 : i32} : (tensor<1x?xf32>) -> !tosa.shape<1>
%v119 = tosa.const_shape  {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v120 = tosa.concat_shape %v119, %v118  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
%v121 = tosa.reshape %v117, %v120  : (tensor<1x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
tosa.yield %v121 : tensor<?x?xf32>
}) : (tensor<i1>, tensor<?x?xf32>) -> tensor<?x?xf32>
return %v97 : tensor<?x?xf32>
}
