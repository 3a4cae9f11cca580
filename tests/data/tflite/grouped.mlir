module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x6xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = tosa.const_shape  {values = dense<[3, 0, 0, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %1 = tosa.const_shape  {values = dense<[0, 0, 0, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %2 = tosa.const_shape  {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
    %3 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
    %4 = tosa.const_shape  {values = dense<[3, 3, 3, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %5 = tosa.const_shape  {values = dense<[-1, -1, -1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %6 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
    %7 = "tosa.const"() <{values = dense<[0.382184684, -0.150138721, -0.187604368, 0.0883453413, -0.126108244, -0.0759038255]> : tensor<6xf32>}> : () -> tensor<6xf32>
    %8 = "tosa.const"() <{values = dense<"0x82BC283CA4C8AB3E76E2623D49B22B3E8DEDA2BEE12A173C0340423EB0C4A5BE6EF4533D9F91A23E5D4EB7BDBE7DD8BE5A98EC3DB1258C3E70E92CBEE67F68BE68464BBD453E89BEA84A9BBDE1A3853EA4CA663D3F0A303EAE6435BEFD6A06BE3D2105BE70ADA6BDE3D6F7BDDAFB9DBD2BB5C4BEA9A79EBED2B7F83DCD6515BF8DF9643EA405C9BE523D623E53CA303EC2974FBE36F333BFA4910C3F557708BE960499BC1DA31D3EAB69693E7AD2653C2F1A7A3D6A4457BE93A8E9BC3FA46A3E50A3683ECB3F13BD556005BDE4C1E83ECD1F103C864CCA3E089188BD06C3FABE359E93BE23C7DABEADD37ABEB3996C3EF1468EBE78D9903D0EA6493E8DB7473EF6BAECBD6779343EFA30883D8B2E0C3C28A8313E5461ECBCE9A0693BF665CABE6E590A3BC09A39BD2781C8BD1FD8313DB4B8D0BC055EAA3D58C9723E0E6282BE57DFDABEDC93863D39D84D3E3FFB29BE6069C9BC2736BDBE68CCA13E81CF36BEA5B73DBE62B123BFA85792BDCD2DE0BD2096073FA58AE73C5ACDCA3C6E3C59BEB774AABB430093BEDB13873D3DDA6D3E5DA24D3D09918EB91D7289BD81B8B03DF154CB3DBA32193D0356F93D3BC7233E"> : tensor<6x3x3x2xf32>}> : () -> tensor<6x3x3x2xf32>
    %9 = "tosa.const"() <{values = dense<[[[[0.219475433, 0.574978173, 0.23153457]]], [[[0.521797597, 0.283485919, 0.186799228]]], [[[0.209855735, -0.341011107, 0.0180505477]]], [[[-8.276160e-01, 0.369059563, 0.347209364]]]]> : tensor<4x1x1x3xf32>}> : () -> tensor<4x1x1x3xf32>
    %10 = "tosa.const"() <{values = dense<[-0.110468112, -0.0244364925, -7.231790e-02, 0.089826934]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %11 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %12 = tosa.conv2d %arg0, %9, %10, %11, %11 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x?x?x3xf32>, tensor<4x1x1x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x?x?x4xf32>
    %13 = tosa.slice %12, %6, %5 : (tensor<?x?x?x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<?x?x?x2xf32>
    %14 = tosa.slice %8, %6, %4 : (tensor<6x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<3x3x3x2xf32>
    %15 = tosa.slice %7, %3, %2 : (tensor<6xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
    %16 = "tfl.conv_2d"(%13, %14, %15) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>) -> tensor<?x?x?x3xf32>
    %17 = tosa.slice %12, %1, %5 : (tensor<?x?x?x4xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<?x?x?x2xf32>
    %18 = tosa.slice %8, %0, %4 : (tensor<6x3x3x2xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<3x3x3x2xf32>
    %19 = tosa.slice %7, %2, %2 : (tensor<6xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
    %20 = "tfl.conv_2d"(%17, %18, %19) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32, fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<?x?x?x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>) -> tensor<?x?x?x3xf32>
    %21 = tosa.concat %16, %20 {axis = 3 : i32} : (tensor<?x?x?x3xf32>, tensor<?x?x?x3xf32>) -> tensor<?x?x?x6xf32>
    return %21 : tensor<?x?x?x6xf32>
  }
}
