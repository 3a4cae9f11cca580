module attributes {tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<1x8xf32>) -> tensor<1x24xf32> attributes {tf.entry_function = {inputs = "t0", outputs = "t4"}} {
    %0 = tosa.const_shape  {values = dense<[1, 24]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %2 = tosa.const_shape  {values = dense<[24, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %3 = tosa.const_shape  {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %4 = "tosa.const"() <{values = dense<[0.704104662, 0.644274294, -0.217412487, -0.0664329603, 0.648003637, 0.36137265, 0.673887491, 0.515193164, 0.382542968, 0.825948238, 0.645614266, -0.641874611, 0.496448547, -0.826637327, -0.14828752, -0.206496224, -0.595663786, 0.875810205, -0.810446619, -0.990201175, -0.354158401, 0.981489419, -0.470609754, 0.661388516]> : tensor<24xf32>}> : () -> tensor<24xf32>
    %5 = "tfl.pseudo_sparse_const"() <{compressed_data = dense<[0.51545769, -0.467739463, 0.429237068, -0.460426569, 0.870144844, 0.34398976, 0.945257604, 0.305229157, 0.916827261, -0.400576204, -0.913866221, -0.4523018, -0.0223009065, -0.994522988, -0.149542749, 0.644747674, 0.124463685, 0.108181007, -0.261191189, 0.626540482, -0.943360686, -0.169231921, -0.368112922, 0.721402823, 0.122801535, 0.300918549, 9.901930e-01, 0.187848404, -0.634575248, 0.156671837, 0.34124884, 0.376893461, 0.228746489, 0.682634532, 0.776236653, -0.423157573, 0.696582437, -0.648688733, -0.222157151, 0.854309082, -0.881071686, 0.726240396, 0.624670803, 0.0520444959]> : tensor<44xf32>, s_param = #tfl.sparsity_parameter<traversal_order = [1, 0], block_map = [], dim_metadata = <format =  SPARSE_CSR, dense_size = 0, segments = [0, 8], indices = [0, 1, 2, 3, 4, 5, 6, 7]>, <format =  SPARSE_CSR, dense_size = 0, segments = [0, 3, 9, 13, 19, 25, 30, 37, 44], indices = [10, 13, 23, 0, 1, 8, 12, 19, 22, 2, 18, 19, 20, 1, 9, 12, 15, 16, 17, 0, 2, 18, 21, 22, 23, 3, 9, 17, 21, 23, 2, 3, 13, 14, 15, 16, 17, 1, 3, 8, 19, 20, 21, 23]>>, value = dense<0.000000e+00> : tensor<24x8xf32>}> : () -> tensor<24x8xf32>
    %6 = "tfl.densify"(%5) : (tensor<24x8xf32>) -> tensor<24x8xf32>
    %7 = tosa.reshape %arg0, %3 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %8 = tosa.reshape %6, %2 : (tensor<24x8xf32>, !tosa.shape<4>) -> tensor<24x1x1x8xf32>
    %9 = tosa.conv2d %7, %8, %4, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x8xf32>, tensor<24x1x1x8xf32>, tensor<24xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x24xf32>
    %10 = tosa.reshape %9, %0 : (tensor<1x1x1x24xf32>, !tosa.shape<2>) -> tensor<1x24xf32>
    return %10 : tensor<1x24xf32>
  }
}
