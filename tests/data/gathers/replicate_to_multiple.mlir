// F.pad(x, (0, 0, 0, -x.shape[2] % 8), "replicate")
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x8x8xf32> {
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %0 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi64>}> : () -> tensor<8xi64>
    %1 = tosa.const_shape  {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %2 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %3 = tosa.const_shape  {values = dense<[1, 1, 8, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %4 = tosa.const_shape  {values = dense<[1, 1, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %5 = tosa.const_shape  {values = dense<[1, 3, 8, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %6 = tosa.const_shape  {values = dense<[1, 1, 8, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %7 = tosa.const_shape  {values = dense<[1, 3, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %8 = tosa.const_shape  {values = dense<[1, 3, 8, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %9 = tosa.const_shape  {values = dense<[1, 144, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %10 = tosa.const_shape  {values = dense<[192, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %11 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %12 = tosa.const_shape  {values = dense<[1, 192]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %13 = tosa.const_shape  {values = dense<[1, 3, 8, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %14 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %15 = "tosa.const"() <{values = dense<5> : tensor<1xi64>}> : () -> tensor<1xi64>
    %cst_0 = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi64>
    %16 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %17 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %18 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %19 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %20 = "tosa.const"() <{values = dense<6> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %21 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %22 = "tosa.const"() <{values = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
    %23 = "tosa.const"() <{values = dense<[[144, 48, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %24 = "tosa.const"() <{values = dense<7> : tensor<1xi64>}> : () -> tensor<1xi64>
    %25 = "tosa.const"() <{values = dense<8> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %26 = "tosa.const"() <{values = dense<[[192, 64, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %27 = tosa.maximum %14, %0 : (tensor<1xi64>, tensor<8xi64>) -> tensor<8xi64>
    %28 = tosa.minimum %27, %15 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %29 = tosa.reshape %28, %1 : (tensor<8xi64>, !tosa.shape<2>) -> tensor<8x1xi64>
    %30 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %31 = tosa.add %30, %18 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %32 = tosa.greater %17, %30 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %33 = tosa.select %32, %31, %30 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %34 = tosa.cast %29 : (tensor<8x1xi64>) -> tensor<8x1xi32>
    %35 = tosa.add %34, %20 : (tensor<8x1xi32>, tensor<1x1xi32>) -> tensor<8x1xi32>
    %36 = tosa.greater %19, %34 : (tensor<1x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
    %37 = tosa.select %36, %35, %34 : (tensor<8x1xi1>, tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi32>
    %38 = tosa.cast %cst_0 : (tensor<8xi64>) -> tensor<8xi32>
    %39 = tosa.add %38, %22 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %40 = tosa.greater %21, %38 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %41 = tosa.select %40, %39, %38 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %42 = tosa.reshape %33, %2 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %43 = tosa.reshape %37, %3 : (tensor<8x1xi32>, !tosa.shape<5>) -> tensor<1x1x8x1x1xi32>
    %44 = tosa.reshape %41, %4 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %45 = tosa.tile %16, %5 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %46 = tosa.tile %42, %6 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %47 = tosa.tile %43, %7 : (tensor<1x1x8x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %48 = tosa.tile %44, %8 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %49 = tosa.concat %45, %46, %47, %48 {axis = 4 : i32} : (tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>) -> tensor<1x3x8x8x4xi32>
    %50 = tosa.reshape %arg0, %9 : (tensor<1x3x6x8xf32>, !tosa.shape<3>) -> tensor<1x144x1xf32>
    %51 = tosa.reshape %49, %10 : (tensor<1x3x8x8x4xi32>, !tosa.shape<2>) -> tensor<192x4xi32>
    %52 = tosa.mul %51, %23, %11 : (tensor<192x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<192x4xi32>
    %53 = tosa.reduce_sum %52 {axis = 1 : i32} : (tensor<192x4xi32>) -> tensor<192x1xi32>
    %54 = tosa.reshape %53, %12 : (tensor<192x1xi32>, !tosa.shape<2>) -> tensor<1x192xi32>
    %55 = tosa.gather %50, %54 : (tensor<1x144x1xf32>, tensor<1x192xi32>) -> tensor<1x192x1xf32>
    %56 = tosa.minimum %27, %24 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %57 = tosa.reshape %0, %1 : (tensor<8xi64>, !tosa.shape<2>) -> tensor<8x1xi64>
    %58 = tosa.cast %57 : (tensor<8x1xi64>) -> tensor<8x1xi32>
    %59 = tosa.add %58, %25 : (tensor<8x1xi32>, tensor<1x1xi32>) -> tensor<8x1xi32>
    %60 = tosa.greater %19, %58 : (tensor<1x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
    %61 = tosa.select %60, %59, %58 : (tensor<8x1xi1>, tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi32>
    %62 = tosa.cast %56 : (tensor<8xi64>) -> tensor<8xi32>
    %63 = tosa.add %62, %22 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %64 = tosa.greater %21, %62 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %65 = tosa.select %64, %63, %62 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %66 = tosa.reshape %61, %3 : (tensor<8x1xi32>, !tosa.shape<5>) -> tensor<1x1x8x1x1xi32>
    %67 = tosa.reshape %65, %4 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %68 = tosa.tile %66, %7 : (tensor<1x1x8x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %69 = tosa.tile %67, %8 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %70 = tosa.concat %45, %46, %68, %69 {axis = 4 : i32} : (tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>) -> tensor<1x3x8x8x4xi32>
    %71 = tosa.reshape %70, %10 : (tensor<1x3x8x8x4xi32>, !tosa.shape<2>) -> tensor<192x4xi32>
    %72 = tosa.mul %71, %26, %11 : (tensor<192x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<192x4xi32>
    %73 = tosa.reduce_sum %72 {axis = 1 : i32} : (tensor<192x4xi32>) -> tensor<192x1xi32>
    %74 = tosa.reshape %73, %12 : (tensor<192x1xi32>, !tosa.shape<2>) -> tensor<1x192xi32>
    %75 = tosa.gather %55, %74 : (tensor<1x192x1xf32>, tensor<1x192xi32>) -> tensor<1x192x1xf32>
    %76 = tosa.reshape %75, %13 : (tensor<1x192x1xf32>, !tosa.shape<4>) -> tensor<1x3x8x8xf32>
    return %76 : tensor<1x3x8x8xf32>
  }
}
