func.func @main(%x: tensor<?x?x8x3xf32>, %b: tensor<4xf32>, %p: tensor<i1>) -> tensor<?x?xf32> {
  %w = "tosa.const"() <{value = dense<1.0> : tensor<4x3x3x3xf32>}> : () -> tensor<4x3x3x3xf32>
  %conv = tosa.conv2d %x, %w, %b {dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<?x?x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %scaled = tosa.mul %conv, %b {shift = 0 : i8} : (tensor<?x?x?x?xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %u = "tosa.const"() <{value = dense<1.0> : tensor<4x3x3x4xf32>}> : () -> tensor<4x3x3x4xf32>
  %up = tosa.transpose_conv2d %scaled, %u, %b {out_pad = array<i64: 0, 1, -1, 0>, out_shape = array<i64: -1, -1, -1, -1>, stride = array<i64: 2, 2>} : (tensor<?x?x?x?xf32>, tensor<4x3x3x4xf32>, tensor<4xf32>) -> tensor<?x?x?x?xf32>
  %big = tosa.resize %up {border = array<i64: 1, 1>, mode = "BILINEAR", offset = array<i64: -1, -1>, scale = array<i64: 4, 2, 4, 3>} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %amounts = "tosa.const"() <{value = dense<[[0, 0], [1, 2], [0, 0], [0, 1]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
  %fill = "tosa.const"() <{value = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %padded = tosa.pad %big, %amounts, %fill : (tensor<?x?x?x?xf32>, tensor<4x2xi32>, tensor<f32>) -> tensor<?x?x?x?xf32>
  %perms = "tosa.const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %moved = tosa.transpose %padded, %perms : (tensor<?x?x?x?xf32>, tensor<4xi32>) -> tensor<?x?x?x?xf32>
  %part = tosa.slice %moved {size = array<i64: 1, 5, 2, 3>, start = array<i64: 0, 0, 1, 2>} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %tiled = tosa.tile %part {multiples = array<i64: 2, 1, 1, 1>} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %product = tosa.reduce_prod %tiled {axis = 3 : i32} : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %flat = tosa.reshape %product {new_shape = array<i64: -1, 10>} : (tensor<?x?x?x?xf32>) -> tensor<?x?xf32>
  %f = "tosa.const"() <{value = dense<1.0> : tensor<4x10xf32>}> : () -> tensor<4x10xf32>
  %dense = tosa.fully_connected %flat, %f, %b : (tensor<?x?xf32>, tensor<4x10xf32>, tensor<4xf32>) -> tensor<?x?xf32>
  %chosen = tosa.cond_if %p -> (tensor<?x?xf32>) {
    %negated = tosa.negate %dense : (tensor<?x?xf32>) -> tensor<?x?xf32>
    tosa.yield %negated : tensor<?x?xf32>
  } else {
    tosa.yield %dense : tensor<?x?xf32>
  }
  return %chosen : tensor<?x?xf32>
}
