module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tfl.max_pool_2d"(%arg0) <{filter_height = 3 : i32, filter_width = 3 : i32, fused_activation_function = "RELU", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
    %1 = "tfl.average_pool_2d"(%0) <{filter_height = 3 : i32, filter_width = 2 : i32, fused_activation_function = "RELU6", padding = "SAME", stride_h = 2 : i32, stride_w = 3 : i32}> : (tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32>
    return %1 : tensor<?x?x?x3xf32>
  }
}
