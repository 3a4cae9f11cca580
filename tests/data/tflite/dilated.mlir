module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x4xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<[[[[0.263007611, -0.0166938286, -0.103284739, 0.0216385629]]]]> : tensor<1x1x1x4xf32>}> : () -> tensor<1x1x1x4xf32>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %3 = tosa.const_shape  {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %5 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
    %6 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %7 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %8 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %9 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
    %10 = "tosa.const"() <{values = dense<"0x1DD4953D5D42443E990F9E3D3AA51FBECDC5093C6CECE13AB8ED12BF2140393D14B6A3BD28D9DEBDB50785BE9F6BAABCD0B5003EC09A1E3EFE3B463E26A63B3C750F2D3D66B5B2BED5C32FBE37AB95BD4912283E85953F3EDA2DC13DB073A4BCF974F0BC942E0DBE9E1B843E5F1B323EC286C13D100B7F3D7D420DBD15977DBDE4F96EBD04BFCCBEC6703C3D6669DD3EA3A1B2BE641B14BE5796A53CF42E413E6D66D9BD3A2D8BBBC9896C3D2B5CCABDAB945C3D7811233E759CA0BE4FE6273D4A5B133ED313CB3DAE7260BD7BEAE43B07F53A3E0C05A63DF2428F3D03CCE8BDFD28C53B0906D1BDB37F29BEC7428C3EA18B17BD4F8CE53E86300C3E8E35113D90E079BC02DBF63BB21A8B3DAB943E3E695987BE23EA54BE29354C3DA6BC843EA7C35B3D07C8BEBCAAC3B0BE0DCA0ABEB6F23D3E06DC643E967D9ABE76CDD9BCCBD53DBE183F8DBED5F1FB3D3D07ED3DBBD0013E1F035FBDC33B5A3E930AB7BD260F71BE70BC0F3E8C0DBD3C9DCC4CBEE880DBBD5C5F31BE6A5668BE741788BD390D70BE3BA5243E44FE80BDAC34423E1C4AC1BD8C8A81BE68CF68B945665E3D21F7F3BEB74A903D640E113E4122A4BE"> : tensor<4x3x3x3xf32>}> : () -> tensor<4x3x3x3xf32>
    %11 = "tosa.const"() <{values = dense<2> : tensor<2xi32>}> : () -> tensor<2xi32>
    %12 = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %13 = "tosa.const"() <{values = dense<4> : tensor<2xi32>}> : () -> tensor<2xi32>
    %14 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xf32>) -> tensor<4xi32>
    %15 = tosa.slice %14, %8, %8 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %16 = tosa.slice %14, %7, %8 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %17 = tosa.concat %15, %16 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %18 = tosa.add %17, %13 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %19 = tosa.reciprocal %12 : (tensor<i32>) -> tensor<i32>
    %20 = tosa.reshape %19, %8 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %21 = tosa.mul %18, %20, %6 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
    %22 = tosa.floor %21 : (tensor<2xi32>) -> tensor<2xi32>
    %23 = tosa.sub %21, %22 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %24 = tosa.sub %11, %23 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %25 = tosa.reciprocal %12 : (tensor<i32>) -> tensor<i32>
    %26 = tosa.reshape %25, %8 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %27 = tosa.mul %24, %26, %6 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
    %28 = tosa.floor %27 : (tensor<2xi32>) -> tensor<2xi32>
    %29 = tosa.sub %27, %28 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %30 = tosa.add %29, %11 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %31 = tosa.slice %30, %5, %8 : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %32 = tosa.slice %30, %8, %8 : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %33 = tosa.concat %4, %31, %4, %32 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %34 = tosa.reshape %33, %3 : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
    %35 = "tfl.space_to_batch_nd"(%arg0, %11, %34) : (tensor<?x?x?x3xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<?x?x?x3xf32>
    %36 = tosa.conv2d %35, %10, %9, %2, %2 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x?x?x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x?x?x4xf32>
    %37 = tosa.slice %29, %5, %8 : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %38 = tosa.slice %29, %8, %8 : (tensor<2xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %39 = tosa.concat %1, %37, %1, %38 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %40 = tosa.reshape %39, %3 : (tensor<4xi32>, !tosa.shape<2>) -> tensor<2x2xi32>
    %41 = "tfl.batch_to_space_nd"(%36, %11, %40) : (tensor<?x?x?x4xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<?x?x?x4xf32>
    %42 = tosa.add %41, %0 : (tensor<?x?x?x4xf32>, tensor<1x1x1x4xf32>) -> tensor<?x?x?x4xf32>
    return %42 : tensor<?x?x?x4xf32>
  }
}
