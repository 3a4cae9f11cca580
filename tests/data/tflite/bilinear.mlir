module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x10x21x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<[10, 21]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %1 = "tfl.resize_bilinear"(%arg0, %0) <{align_corners = false, half_pixel_centers = false}> : (tensor<?x?x?x3xf32>, tensor<2xi32>) -> tensor<?x10x21x3xf32>
    return %1 : tensor<?x10x21x3xf32>
  }
}
