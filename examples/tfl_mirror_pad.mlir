// TensorFlow Lite's mirror_pad has no built-in rule. tfl_rules.py gives it one.
func.func @main(%image: tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32> {
  %pad = "tosa.const"() <{values = dense<[[0, 0], [2, 2], [2, 2], [0, 0]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
  %0 = "tfl.mirror_pad"(%image, %pad) <{mode = #tfl<mirror_pad_attr REFLECT>}> : (tensor<?x?x?x3xf32>, tensor<4x2xi32>) -> tensor<?x?x?x3xf32>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
  return %1 : tensor<?x?x?x3xf32>
}
