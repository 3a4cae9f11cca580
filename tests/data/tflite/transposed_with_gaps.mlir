module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x2xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = tosa.const_shape  {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %5 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %6 = tosa.const_shape  {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
    %7 = "tosa.const"() <{values = dense<[-0.213802338, 0.0499220416]> : tensor<2xf32>}> : () -> tensor<2xf32>
    %8 = "tosa.const"() <{values = dense<[[[[-0.254654348, -0.287111372], [0.0610601269, 0.196922511], [0.317517251, -0.077140525]], [[0.0657117068, 0.232277825], [-0.0285227653, -0.115590975], [-0.422834337, -0.309872895]], [[-0.16599749, -2.71924102E-4], [0.227185488, 0.0664996654], [0.273725063, -0.583584607]]], [[[0.0517467782, -0.121015333], [-0.427485198, 0.0659558401], [-0.210221916, 0.195036128]], [[-0.0895049348, -0.384194702], [0.201020136, 0.0502036698], [0.229142174, 0.176244363]], [[0.115524963, 0.121444359], [-0.0245863795, -0.0671121851], [-0.0359495096, 0.00855601858]]]]> : tensor<2x3x3x2xf32>}> : () -> tensor<2x3x3x2xf32>
    %9 = "tosa.const"() <{values = dense<[0.00811534188, 4.091870e-02]> : tensor<2xf32>}> : () -> tensor<2xf32>
    %10 = "tosa.const"() <{values = dense<[[[[0.569091916, -0.390028805, 0.683826506, -0.83365494]]], [[[0.711288571, -0.0156057049, -0.971298694, -0.244156495]]]]> : tensor<2x1x1x4xf32>}> : () -> tensor<2x1x1x4xf32>
    %11 = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %12 = "tosa.const"() <{values = dense<[0.0890622138, 0.133675039, 0.0481272452, -0.122734532]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %13 = "tosa.const"() <{values = dense<[[[[0.0950356498, 2.259450e-01, 0.0908701941], [-0.202524871, -0.0448002368, -0.132582814]], [[-0.745569705, -0.519478619, -0.0480623245], [-0.141351759, -0.453220665, 0.0460528061]]], [[[-0.358368248, 0.248972863, 0.122753009], [0.164682701, 0.0109235793, -0.0804256052]], [[-0.11610236, 0.0587518252, 0.0597635321], [0.0299788751, -0.337521821, -0.187887326]]], [[[-0.147662133, 0.159807473, 0.100257412], [-0.215024829, -0.0707278699, 0.0022390997]], [[0.582405686, -0.305805713, -0.103841379], [-0.0198120121, -0.259806693, -0.0270242412]]], [[[0.0808864385, 0.00781611633, 0.150346071], [-7.579080e-02, 0.355867535, 0.27684918]], [[0.561762214, 0.177843317, 0.182342425], [0.0262578335, 0.00978621561, -0.139230207]]]]> : tensor<4x2x2x3xf32>}> : () -> tensor<4x2x2x3xf32>
    %14 = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %15 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %16 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xf32>) -> tensor<4xi32>
    %17 = tosa.slice %16, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %18 = tosa.slice %16, %5, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %19 = tosa.reshape %18, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %20 = tosa.sub %19, %15 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %21 = tosa.mul %20, %14, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %22 = tosa.add %21, %14 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %23 = tosa.slice %16, %2, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %24 = tosa.reshape %23, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %25 = tosa.sub %24, %15 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %26 = tosa.mul %25, %14, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %27 = tosa.add %26, %14 : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %28 = tosa.reshape %22, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %29 = tosa.reshape %27, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %30 = tosa.concat %17, %28, %29, %1 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %31 = "tfl.transpose_conv"(%30, %13, %arg0, %12) <{fused_activation_function = "NONE", padding = "VALID", stride_h = 3 : i32, stride_w = 3 : i32}> : (tensor<4xi32>, tensor<4x2x2x3xf32>, tensor<?x?x?x3xf32>, tensor<4xf32>) -> tensor<?x?x?x4xf32>
    %32 = "tfl.shape"(%31) : (tensor<?x?x?x4xf32>) -> tensor<4xi32>
    %33 = tosa.slice %32, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %34 = tosa.slice %32, %5, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %35 = tosa.reshape %34, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %36 = tosa.mul %35, %11, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %37 = tosa.slice %32, %2, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %38 = tosa.reshape %37, %4 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %39 = tosa.mul %38, %11, %3 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %40 = tosa.reshape %36, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %41 = tosa.reshape %39, %5 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %42 = tosa.concat %33, %40, %41, %0 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %43 = "tfl.transpose_conv"(%42, %10, %31, %9) <{fused_activation_function = "NONE", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}> : (tensor<4xi32>, tensor<2x1x1x4xf32>, tensor<?x?x?x4xf32>, tensor<2xf32>) -> tensor<?x?x?x2xf32>
    %44 = "tfl.shape"(%43) : (tensor<?x?x?x2xf32>) -> tensor<4xi32>
    %45 = tosa.slice %44, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %46 = tosa.slice %44, %5, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %47 = tosa.slice %44, %2, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %48 = tosa.concat %45, %46, %47, %0 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
    %49 = "tfl.transpose_conv"(%48, %8, %43, %7) <{fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}> : (tensor<4xi32>, tensor<2x3x3x2xf32>, tensor<?x?x?x2xf32>, tensor<2xf32>) -> tensor<?x?x?x2xf32>
    return %49 : tensor<?x?x?x2xf32>
  }
}
