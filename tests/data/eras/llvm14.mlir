func @main(%x: tensor<?x?x8x3xf32>, %b: tensor<4xf32>) -> tensor<?x?xf32> {
  %w = "tosa.const"() {value = dense<1.0> : tensor<4x3x3x3xf32>} : () -> tensor<4x3x3x3xf32>
  %conv = "tosa.conv2d"(%x, %w, %b) {dilation = [1, 1], pad = [1, 1, 1, 1], stride = [2, 2]} : (tensor<?x?x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %relu = "tosa.reluN"(%conv) {max_fp = 6.0 : f32, max_int = 6 : i64} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %sum = "tosa.add"(%relu, %b) : (tensor<?x?x?x?xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %u = "tosa.const"() {value = dense<1.0> : tensor<4x3x3x4xf32>} : () -> tensor<4x3x3x4xf32>
  %up = "tosa.transpose_conv2d"(%sum, %u, %b) {dilation = [2, 1], out_pad = [1, 0], out_shape = [-1, -1, -1, -1], stride = [2, 2]} : (tensor<?x?x?x?xf32>, tensor<4x3x3x4xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %big = "tosa.resize"(%up) {mode = "BILINEAR", offset = [0, 0], offset_fp = [0.0 : f32, 0.0 : f32], output_size = [-1, 12], shift = 0 : i32, stride = [0, 0], stride_fp = [5.000000e-01 : f32, 0.75 : f32]} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %amounts = "tosa.const"() {value = dense<[[0, 0], [1, 2], [0, 0], [0, 1]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %padded = "tosa.pad"(%big, %amounts) : (tensor<?x?x?x?xf32>, tensor<4x2xi32>) -> tensor<?x?x?x?xf32>
  %perms = "tosa.const"() {value = dense<[0, 3, 1, 2]> : tensor<4xi64>} : () -> tensor<4xi64>
  %moved = "tosa.transpose"(%padded, %perms) : (tensor<?x?x?x?xf32>, tensor<4xi64>) -> tensor<?x?x?x?xf32>
  %part = "tosa.slice"(%moved) {size = [1, 5, 2, 3], start = [0, 0, 1, 2]} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %tiled = "tosa.tile"(%part) {multiples = [2, 1, 1, 1]} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %product = "tosa.reduce_prod"(%tiled) {axis = 3 : i64} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %flat = "tosa.reshape"(%product) {new_shape = [-1, 10]} : (tensor<?x?x?x?xf32>) -> tensor<?x?xf32>
  %f = "tosa.const"() {value = dense<1.0> : tensor<4x10xf32>} : () -> tensor<4x10xf32>
  %dense = "tosa.fully_connected"(%flat, %f, %b) : (tensor<?x?xf32>, tensor<4x10xf32>, tensor<4xf32>) -> tensor<?x?xf32>
  return %dense : tensor<?x?xf32>
}
