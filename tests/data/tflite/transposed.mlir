module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x2xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = tosa.const_shape  {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %5 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %6 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
    %7 = "tfl.no_value"() <{value}> : () -> none
    %8 = "tosa.const"() <{values = dense<[[[[-0.0429788418, 0.191337094, 0.00761811715, 0.00308728428], [0.342179686, -0.342347771, -0.553758621, 0.138511837], [-0.188772738, -0.11362122, -7.816510e-02, 0.119453922]], [[-0.0718126893, -0.21339947, 0.00146285247, -0.252349049], [0.114858627, -0.094497785, -0.0513145439, 0.0954614356], [-0.237128332, -0.20218958, -0.0876917094, 0.365388393]], [[0.201985553, -0.0531395674, -0.141313195, 0.0519826971], [-0.133017719, -0.0282869339, -0.0162785742, 0.0244155172], [-0.129049972, -2.634170e-01, 0.143198445, 0.295787841]], [[0.197650239, -0.255813301, -0.175057217, 0.0195300207], [0.216038898, -0.608782708, 0.00936375558, -0.363180578], [0.410549432, 0.45358032, -0.239080027, 0.0837106258]]], [[[-0.160449266, 0.105435207, -0.232140884, 0.149516523], [0.572096229, -0.224744216, -0.280826926, 0.132245064], [-0.0910051986, 0.0623948574, -0.0396381691, -0.189659551]], [[-0.245394737, 0.327141196, -0.0119418018, -0.0121029755], [0.0634126812, -0.260304511, 0.187115878, -0.13257423], [-0.263950795, 0.0359428898, -0.480019718, -3.51833791E-4]], [[0.157209665, 0.149015382, 0.442892492, 0.0469657443], [-0.00674234191, 0.039061714, -0.375166923, 0.186282039], [0.110702842, 0.0361861587, -0.209317535, 0.644771873]], [[-0.349093974, 0.0378636904, -0.10307835, 0.275342584], [0.249154299, 0.0377459154, 0.123137072, -0.239159435], [-0.151181012, -0.00529231271, -0.284181774, 0.419242442]]]]> : tensor<2x4x3x4xf32>}> : () -> tensor<2x4x3x4xf32>
    %9 = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %10 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %11 = "tosa.const"() <{values = dense<[0.263007611, -0.0166938286, -0.103284739, 0.0216385629]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %12 = "tosa.const"() <{values = dense<"0x5EC1813DC03E1A3EDF22783DC9410ABE45ABF4BC0D05B5BDDF7CFEBEBD50B1BE003E03BD05FEC0BD07B39ABE7D82FB3CBFEEDE3D3F4D273E89EF703D4282223C1ED94C3DB36338BE883718BEA3380D3E4A523E3DAAEA253EA73AFF3DDA63F0BDE73DD0BC3D3FC63BF2CA85BE64A574BE29F7293E4999A73DC7D8E03D16A1EE3B939D5BBDB8849EBD816E203DBC31233D81B9A33C366A66BEB14300BEED9B19BE035B093E2646BCBD0EE44FBEEBDF153DB93FAFBDE72F283EF39D81BDE5178BBE9A9E49B94B4CA73DC6DEAF3DBCEB793DC988F4BDDEE8213EA99BC9BDC330DA3D81E2883D50CA12BE5D2241BDD0A7C33A62CBC63E6CC350BE31C78DBD676658BC835C31BEA19693BC3A0C253ED13549BE0DAD2B3E59D9303D4E960E3E24C49ABEB438A5BCC464A7BDDB8D113EF77F243E869A403D666B8EBC609FBCBCA73EFB3D4CD1643EB8DF5C3DE4BEAA3BC345CD3D9CF54EBD5DF0723EE7FE3C3E88BFBF3EBFD0F23D4CF5F83D1C678F3C7BC8D53B7C18BEBDA20F71BB8A6E6ABEB3B76BBD4D073F3D35E8653E3E6C5FBDC667113D171599BE385F60BEAD6042BDB832463EBA47D3BEFDC68F3DED6624BEE0248EBE"> : tensor<4x3x3x3xf32>}> : () -> tensor<4x3x3x3xf32>
    %13 = "tosa.const"() <{values = dense<4> : tensor<i32>}> : () -> tensor<i32>
    %14 = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %15 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xf32>) -> tensor<4xi32>
    %16 = tosa.slice %15, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %17 = tosa.slice %15, %5, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %18 = tosa.reshape %17, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %19 = tosa.mul %18, %14, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %20 = tosa.slice %15, %2, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %21 = tosa.reshape %20, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %22 = tosa.mul %21, %14, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %23 = tosa.reshape %19, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %24 = tosa.reshape %22, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %25 = tosa.concat %16, %23, %24, %1 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %26 = "tfl.transpose_conv"(%25, %12, %arg0, %11) <{fused_activation_function = "RELU", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<4xi32>, tensor<4x3x3x3xf32>, tensor<?x?x?x3xf32>, tensor<4xf32>) -> tensor<?x?x?x4xf32>
    %27 = "tfl.shape"(%26) : (tensor<?x?x?x4xf32>) -> tensor<4xi32>
    %28 = tosa.slice %27, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %29 = tosa.slice %27, %5, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %30 = tosa.reshape %29, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %31 = tosa.sub %30, %10 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %32 = tosa.mul %31, %14, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %33 = tosa.add %32, %13 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %34 = tosa.slice %27, %2, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %35 = tosa.reshape %34, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %36 = tosa.sub %35, %10 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %37 = tosa.mul %36, %9, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %38 = tosa.add %37, %9 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %39 = tosa.reshape %33, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %40 = tosa.reshape %38, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %41 = tosa.concat %28, %39, %40, %0 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %42 = "tfl.transpose_conv"(%41, %8, %26, %7) <{fused_activation_function = "NONE", padding = "VALID", stride_h = 2 : i32, stride_w = 3 : i32}> : (tensor<4xi32>, tensor<2x4x3x4xf32>, tensor<?x?x?x4xf32>, none) -> tensor<?x?x?x2xf32>
    return %42 : tensor<?x?x?x2xf32>
  }
}
