// F.interpolate(x, scale_factor=1.5, mode="nearest-exact")
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x9x12xf32> {
    %0 = "tosa.const"() <{values = dense<[0.000000e+00, 1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00, 5.000000e+00, 6.000000e+00, 7.000000e+00, 8.000000e+00]> : tensor<9xf32>}> : () -> tensor<9xf32>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.const_shape  {values = dense<[9, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = "tosa.const"() <{values = dense<[0.000000e+00, 1.000000e+00, 2.000000e+00, 3.000000e+00, 4.000000e+00, 5.000000e+00, 6.000000e+00, 7.000000e+00, 8.000000e+00, 9.000000e+00, 1.000000e+01, 1.100000e+01]> : tensor<12xf32>}> : () -> tensor<12xf32>
    %4 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %5 = tosa.const_shape  {values = dense<[1, 1, 9, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %6 = tosa.const_shape  {values = dense<[1, 1, 1, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %7 = tosa.const_shape  {values = dense<[1, 3, 9, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %8 = tosa.const_shape  {values = dense<[1, 1, 9, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %9 = tosa.const_shape  {values = dense<[1, 3, 1, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %10 = tosa.const_shape  {values = dense<[1, 3, 9, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %11 = tosa.const_shape  {values = dense<[1, 144, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %12 = tosa.const_shape  {values = dense<[324, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %13 = tosa.const_shape  {values = dense<[1, 324]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.const_shape  {values = dense<[1, 3, 9, 12]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %15 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %16 = "tosa.const"() <{values = dense<0.666666686> : tensor<1xf32>}> : () -> tensor<1xf32>
    %17 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %18 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %19 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %20 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %21 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %22 = "tosa.const"() <{values = dense<6> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %23 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %24 = "tosa.const"() <{values = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
    %25 = "tosa.const"() <{values = dense<[[144, 48, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %26 = tosa.add %15, %0 : (tensor<1xf32>, tensor<9xf32>) -> tensor<9xf32>
    %27 = tosa.mul %26, %16, %1 : (tensor<9xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<9xf32>
    %28 = tosa.floor %27 : (tensor<9xf32>) -> tensor<9xf32>
    %29 = tosa.ceil %27 : (tensor<9xf32>) -> tensor<9xf32>
    %30 = tosa.greater %17, %27 : (tensor<1xf32>, tensor<9xf32>) -> tensor<9xi1>
    %31 = tosa.select %30, %29, %28 : (tensor<9xi1>, tensor<9xf32>, tensor<9xf32>) -> tensor<9xf32>
    %32 = tosa.cast %31 : (tensor<9xf32>) -> tensor<9xi64>
    %33 = tosa.reshape %32, %2 : (tensor<9xi64>, !tosa.shape<2>) -> tensor<9x1xi64>
    %34 = tosa.add %15, %3 : (tensor<1xf32>, tensor<12xf32>) -> tensor<12xf32>
    %35 = tosa.mul %34, %16, %1 : (tensor<12xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<12xf32>
    %36 = tosa.floor %35 : (tensor<12xf32>) -> tensor<12xf32>
    %37 = tosa.ceil %35 : (tensor<12xf32>) -> tensor<12xf32>
    %38 = tosa.greater %17, %35 : (tensor<1xf32>, tensor<12xf32>) -> tensor<12xi1>
    %39 = tosa.select %38, %37, %36 : (tensor<12xi1>, tensor<12xf32>, tensor<12xf32>) -> tensor<12xf32>
    %40 = tosa.cast %39 : (tensor<12xf32>) -> tensor<12xi64>
    %41 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %42 = tosa.add %41, %20 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %43 = tosa.greater %19, %41 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %44 = tosa.select %43, %42, %41 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %45 = tosa.cast %33 : (tensor<9x1xi64>) -> tensor<9x1xi32>
    %46 = tosa.add %45, %22 : (tensor<9x1xi32>, tensor<1x1xi32>) -> tensor<9x1xi32>
    %47 = tosa.greater %21, %45 : (tensor<1x1xi32>, tensor<9x1xi32>) -> tensor<9x1xi1>
    %48 = tosa.select %47, %46, %45 : (tensor<9x1xi1>, tensor<9x1xi32>, tensor<9x1xi32>) -> tensor<9x1xi32>
    %49 = tosa.cast %40 : (tensor<12xi64>) -> tensor<12xi32>
    %50 = tosa.add %49, %24 : (tensor<12xi32>, tensor<1xi32>) -> tensor<12xi32>
    %51 = tosa.greater %23, %49 : (tensor<1xi32>, tensor<12xi32>) -> tensor<12xi1>
    %52 = tosa.select %51, %50, %49 : (tensor<12xi1>, tensor<12xi32>, tensor<12xi32>) -> tensor<12xi32>
    %53 = tosa.reshape %44, %4 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %54 = tosa.reshape %48, %5 : (tensor<9x1xi32>, !tosa.shape<5>) -> tensor<1x1x9x1x1xi32>
    %55 = tosa.reshape %52, %6 : (tensor<12xi32>, !tosa.shape<5>) -> tensor<1x1x1x12x1xi32>
    %56 = tosa.tile %18, %7 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x9x12x1xi32>
    %57 = tosa.tile %53, %8 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x9x12x1xi32>
    %58 = tosa.tile %54, %9 : (tensor<1x1x9x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x9x12x1xi32>
    %59 = tosa.tile %55, %10 : (tensor<1x1x1x12x1xi32>, !tosa.shape<5>) -> tensor<1x3x9x12x1xi32>
    %60 = tosa.concat %56, %57, %58, %59 {axis = 4 : i32} : (tensor<1x3x9x12x1xi32>, tensor<1x3x9x12x1xi32>, tensor<1x3x9x12x1xi32>, tensor<1x3x9x12x1xi32>) -> tensor<1x3x9x12x4xi32>
    %61 = tosa.reshape %arg0, %11 : (tensor<1x3x6x8xf32>, !tosa.shape<3>) -> tensor<1x144x1xf32>
    %62 = tosa.reshape %60, %12 : (tensor<1x3x9x12x4xi32>, !tosa.shape<2>) -> tensor<324x4xi32>
    %63 = tosa.mul %62, %25, %1 : (tensor<324x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<324x4xi32>
    %64 = tosa.reduce_sum %63 {axis = 1 : i32} : (tensor<324x4xi32>) -> tensor<324x1xi32>
    %65 = tosa.reshape %64, %13 : (tensor<324x1xi32>, !tosa.shape<2>) -> tensor<1x324xi32>
    %66 = tosa.gather %61, %65 : (tensor<1x144x1xf32>, tensor<1x324xi32>) -> tensor<1x324x1xf32>
    %67 = tosa.reshape %66, %14 : (tensor<1x324x1xf32>, !tosa.shape<4>) -> tensor<1x3x9x12xf32>
    return %67 : tensor<1x3x9x12xf32>
  }
}
