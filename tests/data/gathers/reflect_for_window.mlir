// F.max_pool2d(F.pad(x, (2, 2, 1, 1), "reflect"), (3, 5), 1)
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32> {
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %0 = "tosa.const"() <{values = dense<[-1, 0, 1, 2, 3, 4, 5, 6]> : tensor<8xi64>}> : () -> tensor<8xi64>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.const_shape  {values = dense<[8, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %4 = tosa.const_shape  {values = dense<[1, 1, 8, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %5 = tosa.const_shape  {values = dense<[1, 1, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %6 = tosa.const_shape  {values = dense<[1, 3, 8, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %7 = tosa.const_shape  {values = dense<[1, 1, 8, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %8 = tosa.const_shape  {values = dense<[1, 3, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %9 = tosa.const_shape  {values = dense<[1, 3, 8, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %10 = tosa.const_shape  {values = dense<[1, 144, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %11 = tosa.const_shape  {values = dense<[192, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %12 = tosa.const_shape  {values = dense<[1, 192]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %13 = "tosa.const"() <{values = dense<[-2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<12xi64>}> : () -> tensor<12xi64>
    %14 = tosa.const_shape  {values = dense<[1, 1, 1, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %15 = tosa.const_shape  {values = dense<[1, 3, 8, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %16 = tosa.const_shape  {values = dense<[1, 1, 8, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %17 = tosa.const_shape  {values = dense<[1, 3, 1, 12, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %18 = tosa.const_shape  {values = dense<[288, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %19 = tosa.const_shape  {values = dense<[1, 288]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %20 = tosa.const_shape  {values = dense<[1, 3, 8, 12]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %21 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %cst_0 = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi64>
    %22 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %23 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %24 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %25 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %26 = "tosa.const"() <{values = dense<6> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %27 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %28 = "tosa.const"() <{values = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
    %29 = "tosa.const"() <{values = dense<[[144, 48, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %30 = "tosa.const"() <{values = dense<7> : tensor<1xi32>}> : () -> tensor<1xi32>
    %31 = "tosa.const"() <{values = dense<8> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %32 = "tosa.const"() <{values = dense<[[192, 64, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %cst_1 = arith.constant dense<[[0], [1], [2], [3], [4], [5], [6], [7]]> : tensor<8x1xi64>
    %33 = tosa.abs %0 : (tensor<8xi64>) -> tensor<8xi64>
    %34 = tosa.cast %33 : (tensor<8xi64>) -> tensor<8xi32>
    %35 = tosa.sub %21, %34 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi32>
    %36 = tosa.cast %35 : (tensor<8xi32>) -> tensor<8xi64>
    %37 = tosa.abs %36 : (tensor<8xi64>) -> tensor<8xi64>
    %38 = tosa.cast %37 : (tensor<8xi64>) -> tensor<8xi32>
    %39 = tosa.sub %21, %38 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi32>
    %40 = tosa.cast %39 : (tensor<8xi32>) -> tensor<8xi64>
    %41 = tosa.reshape %40, %2 : (tensor<8xi64>, !tosa.shape<2>) -> tensor<8x1xi64>
    %42 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %43 = tosa.add %42, %24 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %44 = tosa.greater %23, %42 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %45 = tosa.select %44, %43, %42 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %46 = tosa.cast %41 : (tensor<8x1xi64>) -> tensor<8x1xi32>
    %47 = tosa.add %46, %26 : (tensor<8x1xi32>, tensor<1x1xi32>) -> tensor<8x1xi32>
    %48 = tosa.greater %25, %46 : (tensor<1x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
    %49 = tosa.select %48, %47, %46 : (tensor<8x1xi1>, tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi32>
    %50 = tosa.cast %cst_0 : (tensor<8xi64>) -> tensor<8xi32>
    %51 = tosa.add %50, %28 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %52 = tosa.greater %27, %50 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %53 = tosa.select %52, %51, %50 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %54 = tosa.reshape %45, %3 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %55 = tosa.reshape %49, %4 : (tensor<8x1xi32>, !tosa.shape<5>) -> tensor<1x1x8x1x1xi32>
    %56 = tosa.reshape %53, %5 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %57 = tosa.tile %22, %6 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %58 = tosa.tile %54, %7 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %59 = tosa.tile %55, %8 : (tensor<1x1x8x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %60 = tosa.tile %56, %9 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x8x1xi32>
    %61 = tosa.concat %57, %58, %59, %60 {axis = 4 : i32} : (tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>, tensor<1x3x8x8x1xi32>) -> tensor<1x3x8x8x4xi32>
    %62 = tosa.reshape %arg0, %10 : (tensor<1x3x6x8xf32>, !tosa.shape<3>) -> tensor<1x144x1xf32>
    %63 = tosa.reshape %61, %11 : (tensor<1x3x8x8x4xi32>, !tosa.shape<2>) -> tensor<192x4xi32>
    %64 = tosa.mul %63, %29, %1 : (tensor<192x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<192x4xi32>
    %65 = tosa.reduce_sum %64 {axis = 1 : i32} : (tensor<192x4xi32>) -> tensor<192x1xi32>
    %66 = tosa.reshape %65, %12 : (tensor<192x1xi32>, !tosa.shape<2>) -> tensor<1x192xi32>
    %67 = tosa.gather %62, %66 : (tensor<1x144x1xf32>, tensor<1x192xi32>) -> tensor<1x192x1xf32>
    %68 = tosa.abs %13 : (tensor<12xi64>) -> tensor<12xi64>
    %69 = tosa.cast %68 : (tensor<12xi64>) -> tensor<12xi32>
    %70 = tosa.sub %30, %69 : (tensor<1xi32>, tensor<12xi32>) -> tensor<12xi32>
    %71 = tosa.cast %70 : (tensor<12xi32>) -> tensor<12xi64>
    %72 = tosa.abs %71 : (tensor<12xi64>) -> tensor<12xi64>
    %73 = tosa.cast %72 : (tensor<12xi64>) -> tensor<12xi32>
    %74 = tosa.sub %30, %73 : (tensor<1xi32>, tensor<12xi32>) -> tensor<12xi32>
    %75 = tosa.cast %74 : (tensor<12xi32>) -> tensor<12xi64>
    %76 = tosa.cast %cst_1 : (tensor<8x1xi64>) -> tensor<8x1xi32>
    %77 = tosa.add %76, %31 : (tensor<8x1xi32>, tensor<1x1xi32>) -> tensor<8x1xi32>
    %78 = tosa.greater %25, %76 : (tensor<1x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
    %79 = tosa.select %78, %77, %76 : (tensor<8x1xi1>, tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi32>
    %80 = tosa.cast %75 : (tensor<12xi64>) -> tensor<12xi32>
    %81 = tosa.add %80, %28 : (tensor<12xi32>, tensor<1xi32>) -> tensor<12xi32>
    %82 = tosa.greater %27, %80 : (tensor<1xi32>, tensor<12xi32>) -> tensor<12xi1>
    %83 = tosa.select %82, %81, %80 : (tensor<12xi1>, tensor<12xi32>, tensor<12xi32>) -> tensor<12xi32>
    %84 = tosa.reshape %79, %4 : (tensor<8x1xi32>, !tosa.shape<5>) -> tensor<1x1x8x1x1xi32>
    %85 = tosa.reshape %83, %14 : (tensor<12xi32>, !tosa.shape<5>) -> tensor<1x1x1x12x1xi32>
    %86 = tosa.tile %22, %15 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x12x1xi32>
    %87 = tosa.tile %54, %16 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x12x1xi32>
    %88 = tosa.tile %84, %17 : (tensor<1x1x8x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x12x1xi32>
    %89 = tosa.tile %85, %9 : (tensor<1x1x1x12x1xi32>, !tosa.shape<5>) -> tensor<1x3x8x12x1xi32>
    %90 = tosa.concat %86, %87, %88, %89 {axis = 4 : i32} : (tensor<1x3x8x12x1xi32>, tensor<1x3x8x12x1xi32>, tensor<1x3x8x12x1xi32>, tensor<1x3x8x12x1xi32>) -> tensor<1x3x8x12x4xi32>
    %91 = tosa.reshape %90, %18 : (tensor<1x3x8x12x4xi32>, !tosa.shape<2>) -> tensor<288x4xi32>
    %92 = tosa.mul %91, %32, %1 : (tensor<288x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<288x4xi32>
    %93 = tosa.reduce_sum %92 {axis = 1 : i32} : (tensor<288x4xi32>) -> tensor<288x1xi32>
    %94 = tosa.reshape %93, %19 : (tensor<288x1xi32>, !tosa.shape<2>) -> tensor<1x288xi32>
    %95 = tosa.gather %67, %94 : (tensor<1x192x1xf32>, tensor<1x288xi32>) -> tensor<1x288x1xf32>
    %96 = tosa.reshape %95, %20 : (tensor<1x288x1xf32>, !tosa.shape<4>) -> tensor<1x3x8x12xf32>
    %97 = tosa.transpose %96 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x8x12xf32>) -> tensor<1x8x12x3xf32>
    %98 = tosa.max_pool2d %97 {kernel = array<i64: 3, 5>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x12x3xf32>) -> tensor<1x6x8x3xf32>
    %99 = tosa.transpose %98 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x6x8x3xf32>) -> tensor<1x3x6x8xf32>
    return %99 : tensor<1x3x6x8xf32>
  }
}
