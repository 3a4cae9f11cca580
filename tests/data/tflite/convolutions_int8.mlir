module {
  func.func @main(%arg0: tensor<?x?x?x3xi8>) -> tensor<?x?x?x4xi8> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<0> : tensor<4xi32>}> : () -> tensor<4xi32>
    %1 = "tosa.const"() <{values = dense<[[[[67, 77, 127, -47, -67, -17, -30, -20]]], [[[-127, 8, 95, -1, -14, -26, -10, 35]]], [[[4, 55, -107, -127, 50, -13, -33, -32]]], [[[-110, -72, 25, 127, -44, -80, 4, -9]]]]> : tensor<4x1x1x8xi8>}> : () -> tensor<4x1x1x8xi8>
    %2 = "tosa.const"() <{values = dense<[1275, -1650, -698, 118, -1347, 256, -474, 943]> : tensor<8xi32>}> : () -> tensor<8xi32>
    %3 = "tosa.const"() <{values = dense<[[[[-16, 71, 2, 1, -36, 41, -61, 29], [127, -127, -127, 48, 127, -87, -74, 26], [-70, -42, -18, 42, -20, 24, -10, -37]], [[-27, -79, 0, -88, -54, 127, -3, -2], [43, -35, -12, 33, 14, -101, 50, -26], [-88, -75, -20, 127, -59, 14, -127, 0]], [[75, -20, -32, 18, 35, 58, 117, 9], [-49, -10, -4, 8, -1, 15, -99, 37], [-48, -98, 33, 103, 25, 14, -55, 127]]]]> : tensor<1x3x3x8xi8>}> : () -> tensor<1x3x3x8xi8>
    %4 = "tosa.const"() <{values = dense<"0x102A11DE0200810AEEE8C7FB1C222B0309B3DAF0242915FCFAE139331C12F6EEEF8B0E7F9AD60637E1FF11E3102FA40C2A1DF002361814E002E3D14EF67F270AFC021335B5C50E490FF99EDA353FABF8CBB6211F22F139E8C12506CBE3D2C4EEC22BEF33E7BD000E811326AB"> : tensor<4x3x3x3xi8>}> : () -> tensor<4x3x3x3xi8>
    %5 = "tosa.const"() <{values = dense<[966, -81, -486, 96]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %6 = "tfl.conv_2d"(%arg0, %4, %5) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "RELU6", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x3xi8>, tensor<4x3x3x3xi8>, tensor<4xi32>) -> tensor<?x?x?x4xi8>
    %7 = "tfl.depthwise_conv_2d"(%6, %3, %2) <{depth_multiplier = 2 : i32, dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "RELU", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x4xi8>, tensor<1x3x3x8xi8>, tensor<8xi32>) -> tensor<?x?x?x8xi8>
    %8 = "tfl.conv_2d"(%7, %1, %0) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x8xi8>, tensor<4x1x1x8xi8>, tensor<4xi32>) -> tensor<?x?x?x4xi8>
    return %8 : tensor<?x?x?x4xi8>
  }
}
