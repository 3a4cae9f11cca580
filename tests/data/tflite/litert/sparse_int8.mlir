module attributes {tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<1x8xf32>) -> tensor<1x24xf32> attributes {tf.entry_function = {inputs = "t0", outputs = "t5"}} {
    %0 = tosa.const_shape  {values = dense<[1, 24]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %1 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %2 = tosa.const_shape  {values = dense<[24, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %3 = tosa.const_shape  {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = "tosa.const"() <{values = dense<0.00787401571> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %6 = "tosa.const"() <{values = dense<[0.704104662, 0.644274294, -0.217412487, -0.0664329603, 0.648003637, 0.36137265, 0.673887491, 0.515193164, 0.382542968, 0.825948238, 0.645614266, -0.641874611, 0.496448547, -0.826637327, -0.14828752, -0.206496224, -0.595663786, 0.875810205, -0.810446619, -0.990201175, -0.354158401, 0.981489419, -0.470609754, 0.661388516]> : tensor<24xf32>}> : () -> tensor<24xf32>
    %7 = "tfl.pseudo_sparse_qconst"() <{compressed_data = dense<[-58, 79, 110, -126, -82, -50, -119, 43, 38, 47, -28, 43, 108, -18, 125, 65, 120, 81, -59, 29, 86, 15, 98, 13, -53, -33, 23, 88, -116, -21, 38, -57, -111, -2, 92, -46, -80, 79, 116, 91, 54, 15, 19, 6]> : tensor<44xi8>, qtype = tensor<24x8x!quant.uniform<i8<-127:127>:f32, 0.0078740157186985015>>, s_param = #tfl.sparsity_parameter<traversal_order = [0, 1], block_map = [], dim_metadata = <format =  DENSE, dense_size = 24, segments = [], indices = []>, <format =  SPARSE_CSR, dense_size = 0, segments = [0, 2, 5, 8, 11, 11, 11, 11, 11, 13, 15, 16, 16, 18, 20, 21, 23, 25, 28, 30, 33, 35, 38, 40, 44], indices = [1, 4, 1, 3, 7, 2, 4, 6, 5, 6, 7, 1, 7, 3, 5, 0, 1, 3, 0, 6, 6, 3, 6, 3, 6, 3, 5, 6, 2, 4, 1, 2, 7, 2, 7, 4, 5, 7, 1, 4, 0, 4, 5, 7]>>, value = dense<0> : tensor<24x8xi8>}> : () -> tensor<24x8xi8>
    %8 = "tfl.densify"(%7) : (tensor<24x8xi8>) -> tensor<24x8xi8>
    %9 = tosa.cast %8 : (tensor<24x8xi8>) -> tensor<24x8xf32>
    %10 = tosa.mul %9, %5, %4 : (tensor<24x8xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<24x8xf32>
    %11 = tosa.reshape %arg0, %3 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %12 = tosa.reshape %10, %2 : (tensor<24x8xf32>, !tosa.shape<4>) -> tensor<24x1x1x8xf32>
    %13 = tosa.conv2d %11, %12, %6, %1, %1 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x8xf32>, tensor<24x1x1x8xf32>, tensor<24xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x24xf32>
    %14 = tosa.reshape %13, %0 : (tensor<1x1x1x24xf32>, !tosa.shape<2>) -> tensor<1x24xf32>
    return %14 : tensor<1x24xf32>
  }
}
