// inputs: 0:[N, ?, H, W]
// results: (N, 8, 4, 4) (N, 8, 2, 2)
// conditions: N >= 0; H >= 0; W >= 0; H >= 9 or N == 0; W >= 8 or N == 0
// at: 0:2x3x9x8
func.func @main(%image: tensor<?x?x?x?xf32>) -> (tensor<?x8x4x4xf32>, tensor<?x?x2x2xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %image, %c0 : tensor<?x?x?x?xf32>
  %weights = arith.constant dense<1.0> : tensor<8x3x3x3xf32>
  %out = tensor.empty(%n) : tensor<?x8x4x4xf32>
  %0 = linalg.conv_2d_nchw_fchw {dilations = dense<[1, 2]> : vector<2xi64>, strides = dense<[2, 1]> : vector<2xi64>}
    ins(%image, %weights : tensor<?x?x?x?xf32>, tensor<8x3x3x3xf32>) outs(%out : tensor<?x8x4x4xf32>) -> tensor<?x8x4x4xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = tensor.empty(%n, %c8) : tensor<?x?x2x2xf32>
  %1 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
    ins(%0, %window : tensor<?x8x4x4xf32>, tensor<2x2xf32>) outs(%pooled : tensor<?x?x2x2xf32>) -> tensor<?x?x2x2xf32>
  return %0, %1 : tensor<?x8x4x4xf32>, tensor<?x?x2x2xf32>
}
