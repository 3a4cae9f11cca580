module attributes {tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<1x8xf32>) -> tensor<1x24xf32> attributes {tf.entry_function = {inputs = "t0", outputs = "t5"}} {
    %0 = tosa.const_shape  {values = dense<[1, 24]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %2 = tosa.const_shape  {values = dense<[24, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %3 = tosa.const_shape  {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %4 = "tosa.const"() <{values = dense<[0.704104662, 0.644274294, -0.217412487, -0.0664329603, 0.648003637, 0.36137265, 0.673887491, 0.515193164, 0.382542968, 0.825948238, 0.645614266, -0.641874611, 0.496448547, -0.826637327, -0.14828752, -0.206496224, -0.595663786, 0.875810205, -0.810446619, -0.990201175, -0.354158401, 0.981489419, -0.470609754, 0.661388516]> : tensor<24xf32>}> : () -> tensor<24xf32>
    %5 = "tfl.pseudo_sparse_const"() <{compressed_data = dense<[-4.604490e-01, 6.264650e-01, 8.701170e-01, -9.946280e-01, -6.489260e-01, -4.006350e-01, -9.433590e-01, 3.413090e-01, 3.010250e-01, 3.769530e-01, -2.221680e-01, 3.439940e-01, 8.544920e-01, -1.495360e-01, 9.902340e-01, 5.156250e-01, 9.453120e-01, 6.445310e-01, -4.677730e-01, 2.287600e-01, 6.826170e-01, 1.244510e-01, 7.763670e-01, 1.081540e-01, -4.230960e-01, -2.612300e-01, 1.878660e-01, 6.967770e-01, -9.140620e-01, -1.691890e-01, 3.051760e-01, -4.523930e-01, -8.808590e-01, -2.230830e-02, 7.260740e-01, -3.681640e-01, -6.347650e-01, 6.245120e-01, 9.169920e-01, 7.211910e-01, 4.291990e-01, 1.228030e-01, 1.566160e-01, 5.203250e-02]> : tensor<44xf16>, s_param = #tfl.sparsity_parameter<traversal_order = [0, 1], block_map = [], dim_metadata = <format =  DENSE, dense_size = 24, segments = [], indices = []>, <format =  SPARSE_CSR, dense_size = 0, segments = [0, 2, 5, 8, 11, 11, 11, 11, 11, 13, 15, 16, 16, 18, 20, 21, 23, 25, 28, 30, 33, 35, 38, 40, 44], indices = [1, 4, 1, 3, 7, 2, 4, 6, 5, 6, 7, 1, 7, 3, 5, 0, 1, 3, 0, 6, 6, 3, 6, 3, 6, 3, 5, 6, 2, 4, 1, 2, 7, 2, 7, 4, 5, 7, 1, 4, 0, 4, 5, 7]>>, value = dense<0.000000e+00> : tensor<24x8xf16>}> : () -> tensor<24x8xf16>
    %6 = "tfl.densify"(%5) : (tensor<24x8xf16>) -> tensor<24x8xf16>
    %7 = tosa.cast %6 : (tensor<24x8xf16>) -> tensor<24x8xf32>
    %8 = tosa.reshape %arg0, %3 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %9 = tosa.reshape %7, %2 : (tensor<24x8xf32>, !tosa.shape<4>) -> tensor<24x1x1x8xf32>
    %10 = tosa.conv2d %8, %9, %4, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x8xf32>, tensor<24x1x1x8xf32>, tensor<24xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x24xf32>
    %11 = tosa.reshape %10, %0 : (tensor<1x1x1x24xf32>, !tosa.shape<2>) -> tensor<1x24xf32>
    return %11 : tensor<1x24xf32>
  }
}
