func.func @main(%arg0: tensor<?x?x?xf32>, %arg1: tensor<5x?xf32>) -> tensor<?x?x?x?xf32> {
%v1 = tosa.const_shape  {values = dense<[0, 2, 0, 1, 2, 1]> : tensor<6xindex>} : () -> !tosa.shape<6>
%v2 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v3 = tosa.pad %arg0, %v1, %v2  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v4 = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
%v43 = tosa.dim %arg1 {axis = 1 : i32} : (tensor<5x?xf32>) -> !tosa.shape<1>
%v44 = tosa.const_shape  {values = dense<[21]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v45 = tosa.const_shape  {values = dense<[21]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v46 = tosa.concat_shape %v44, %v43, %v45  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<3>
%v47 = tosa.reshape %v3, %v46  : (tensor<?x?x?xf32>, !tosa.shape<3>) -> tensor<?x?x?xf32>
%v60 = tosa.dim %v47 {axis = 2 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v61 = tosa.dim %v3 {axis = 1 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v62 = tosa.div_floor_shape %v60, %v61  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v63 = tosa.dim %arg1 {axis = 0 : i32} : (tensor<5x?xf32>) -> !tosa.shape<1>
%v64 = tosa.div_floor_shape %v62, %v63  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v78 = tosa.sub_shape %v64, %v64  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v79 = tosa.const_shape  {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v80 = tosa.const_shape  {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v81 = tosa.const_shape  {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v82 = tosa.const_shape  {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v83 = tosa.concat_shape %v79, %v80, %v81, %v82, %v64, %v78  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<6>
%v84 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v85 = tosa.pad %arg0, %v83, %v84  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v86 = tosa.dim %arg1 {axis = 0 : i32} : (tensor<5x?xf32>) -> !tosa.shape<1>
%v87 = tosa.dim %arg1 {axis = 0 : i32} : (tensor<5x?xf32>) -> !tosa.shape<1>
%v88 = tosa.const_shape  {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v89 = tosa.div_ceil_shape %v88, %v87  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v90 = tosa.dim %v3 {axis = 2 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v91 = tosa.mod_shape %v90, %v63  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v92 = tosa.add_shape %v89, %v91  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
tosa.assert_equal_shape %v86, %v92 {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
%v93 = tosa.transpose %v47 {perms = array<i32: 0, 2, 1>} : (tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
%v94 = tosa.const_shape  {values = dense<[0, 0, 0, 0, 1, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
%v95 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v96 = tosa.pad %v93, %v94, %v95  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v97 = tosa.const_shape  {values = dense<[2, 2, 1, 2, 1, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
%v98 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v99 = tosa.pad %v85, %v97, %v98  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v129 = tosa.dim %v96 {axis = 1 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v130 = tosa.dim %arg0 {axis = 1 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v131 = tosa.div_floor_shape %v130, %v129  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v132 = tosa.const_shape  {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v133 = tosa.const_shape  {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v134 = tosa.concat_shape %v132, %v131, %v133  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<3>
%v152 = tosa.dim %v4 {axis = 2 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v153 = tosa.dim %arg0 {axis = 1 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v154 = tosa.log2_ceil_shape %v153  : (!tosa.shape<1>) -> !tosa.shape<1>
%v155 = tosa.min_shape %v152, %v154  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v156 = tosa.const_shape  {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v157 = tosa.const_shape  {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v158 = tosa.concat_shape %v155, %v156, %v157  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<3>
%v159 = tosa.slice %v99, %v134, %v158  : (tensor<?x?x?xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<?x?x?xf32>
%v160 = tosa.const_shape  {values = dense<[1, -1, 55, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
%v161 = tosa.reshape %v99, %v160  : (tensor<?x?x?xf32>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
%v177 = tosa.const_shape  {values = dense<[2, 0, 0]> : tensor<3xindex>} : () -> !tosa.shape<3>
%v197 = tosa.dim %v3 {axis = 0 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v198 = tosa.const_shape  {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v199 = tosa.div_floor_shape %v197, %v198  : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
%v216 = tosa.log2_ceil_shape %v155  : (!tosa.shape<1>) -> !tosa.shape<1>
%v217 = tosa.const_shape  {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v218 = tosa.concat_shape %v199, %v217, %v216  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<3>
%v219 = tosa.slice %v159, %v177, %v218  : (tensor<?x?x?xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<?x?x?xf32>
%v234 = tosa.dim %v161 {axis = 3 : i32} : (tensor<?x?x?x?xf32>) -> !tosa.shape<1>
%v239 = tosa.dim %v219 {axis = 2 : i32} : (tensor<?x?x?xf32>) -> !tosa.shape<1>
%v240 = tosa.const_shape  {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v241 = tosa.const_shape  {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v242 = tosa.const_shape  {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v243 = tosa.const_shape  {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v244 = tosa.concat_shape %v240, %v234, %v241, %v239, %v242, %v243  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<6>
%v245 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v246 = tosa.pad %v159, %v244, %v245  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v289 = tosa.const_shape  {values = dense<[1, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
%v290 = tosa.reshape %v219, %v289  : (tensor<?x?x?xf32>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
%v336 = tosa.const_shape  {values = dense<[0, 2, 0, 1, 2, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
%v337 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
%v338 = tosa.pad %v99, %v336, %v337  : (tensor<?x?x?xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<?x?x?xf32>
%v339 = tosa.reduce_sum %v290 {axis = 0 : i32} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
%v346 = tosa.dim %v290 {axis = 2 : i32} : (tensor<?x?x?x?xf32>) -> !tosa.shape<1>
%v358 = tosa.const_shape  {values = dense<[143]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v359 = tosa.const_shape  {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
%v360 = tosa.concat_shape %v346, %v358, %v199, %v359  : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<4>
%v361 = tosa.reshape %v338, %v360  : (tensor<?x?x?xf32>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
return %v361 : tensor<?x?x?x?xf32>
}
