// x * F.interpolate(x.mean((2, 3), True), x.shape[2:], mode="bilinear")
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32> {
    %0 = "tosa.const"() <{values = dense<[[3, 1, 1, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi64>}> : () -> tensor<6xi64>
    %3 = tosa.const_shape  {values = dense<[6, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi64>}> : () -> tensor<8xi64>
    %5 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %6 = tosa.const_shape  {values = dense<[1, 1, 6, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %7 = tosa.const_shape  {values = dense<[1, 1, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %8 = tosa.const_shape  {values = dense<[1, 3, 6, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %9 = tosa.const_shape  {values = dense<[1, 1, 6, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %10 = tosa.const_shape  {values = dense<[1, 3, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %11 = tosa.const_shape  {values = dense<[1, 3, 6, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %12 = tosa.const_shape  {values = dense<[1, 3, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %13 = tosa.const_shape  {values = dense<[144, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.const_shape  {values = dense<[1, 144]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %15 = tosa.const_shape  {values = dense<[1, 3, 6, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %16 = tosa.const_shape  {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %17 = tosa.const_shape  {values = dense<[1, 1, 6, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %18 = "tosa.const"() <{values = dense<0.020833334> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %19 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %20 = "tosa.const"() <{values = dense<0.166666672> : tensor<1xf32>}> : () -> tensor<1xf32>
    %21 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %22 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %23 = "tosa.const"() <{values = dense<-9223372036854775808> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %24 = "tosa.const"() <{values = dense<0> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %25 = "tosa.const"() <{values = dense<1.250000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %26 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %27 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %28 = "tosa.const"() <{values = dense<-9223372036854775808> : tensor<1xi64>}> : () -> tensor<1xi64>
    %29 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %30 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %31 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %32 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %33 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %34 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %35 = tosa.reduce_sum %arg0 {axis = 2 : i32} : (tensor<1x3x6x8xf32>) -> tensor<1x3x1x8xf32>
    %36 = tosa.reduce_sum %35 {axis = 3 : i32} : (tensor<1x3x1x8xf32>) -> tensor<1x3x1x1xf32>
    %37 = tosa.mul %36, %18, %1 : (tensor<1x3x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x3x1x1xf32>
    %38 = tosa.cast %2 : (tensor<6xi64>) -> tensor<6xf32>
    %39 = tosa.add %38, %19 : (tensor<6xf32>, tensor<1xf32>) -> tensor<6xf32>
    %40 = tosa.mul %39, %20, %1 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
    %41 = tosa.sub %40, %19 : (tensor<6xf32>, tensor<1xf32>) -> tensor<6xf32>
    %42 = tosa.clamp %41 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<6xf32>) -> tensor<6xf32>
    %43 = tosa.reshape %42, %3 : (tensor<6xf32>, !tosa.shape<2>) -> tensor<6x1xf32>
    %44 = tosa.floor %43 : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %45 = tosa.ceil %43 : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %46 = tosa.greater %21, %43 : (tensor<1x1xf32>, tensor<6x1xf32>) -> tensor<6x1xi1>
    %47 = tosa.select %46, %45, %44 : (tensor<6x1xi1>, tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %48 = tosa.cast %47 : (tensor<6x1xf32>) -> tensor<6x1xi64>
    %49 = tosa.cast %48 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %50 = tosa.add %49, %22 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %51 = tosa.cast %50 : (tensor<6x1xi32>) -> tensor<6x1xi64>
    %52 = tosa.maximum %51, %23 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %53 = tosa.minimum %52, %24 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %54 = tosa.cast %4 : (tensor<8xi64>) -> tensor<8xf32>
    %55 = tosa.add %54, %19 : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
    %56 = tosa.mul %55, %25, %1 : (tensor<8xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<8xf32>
    %57 = tosa.sub %56, %19 : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
    %58 = tosa.clamp %57 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<8xf32>) -> tensor<8xf32>
    %59 = tosa.floor %58 : (tensor<8xf32>) -> tensor<8xf32>
    %60 = tosa.ceil %58 : (tensor<8xf32>) -> tensor<8xf32>
    %61 = tosa.greater %26, %58 : (tensor<1xf32>, tensor<8xf32>) -> tensor<8xi1>
    %62 = tosa.select %61, %60, %59 : (tensor<8xi1>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %63 = tosa.cast %62 : (tensor<8xf32>) -> tensor<8xi64>
    %64 = tosa.cast %63 : (tensor<8xi64>) -> tensor<8xi32>
    %65 = tosa.add %64, %27 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %66 = tosa.cast %65 : (tensor<8xi32>) -> tensor<8xi64>
    %67 = tosa.maximum %66, %28 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %68 = tosa.minimum %67, %29 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %69 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %70 = tosa.add %69, %32 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %71 = tosa.greater %31, %69 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %72 = tosa.select %71, %70, %69 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %73 = tosa.cast %48 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %74 = tosa.add %73, %22 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %75 = tosa.greater %33, %73 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %76 = tosa.select %75, %74, %73 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %77 = tosa.cast %63 : (tensor<8xi64>) -> tensor<8xi32>
    %78 = tosa.add %77, %27 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %79 = tosa.greater %34, %77 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %80 = tosa.select %79, %78, %77 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %81 = tosa.reshape %72, %5 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %82 = tosa.reshape %76, %6 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %83 = tosa.reshape %80, %7 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %84 = tosa.tile %30, %8 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %85 = tosa.tile %81, %9 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %86 = tosa.tile %82, %10 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %87 = tosa.tile %83, %11 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %88 = tosa.concat %84, %85, %86, %87 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %89 = tosa.reshape %37, %12 : (tensor<1x3x1x1xf32>, !tosa.shape<3>) -> tensor<1x3x1xf32>
    %90 = tosa.reshape %88, %13 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %91 = tosa.mul %90, %0, %1 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %92 = tosa.reduce_sum %91 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %93 = tosa.reshape %92, %14 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %94 = tosa.gather %89, %93 : (tensor<1x3x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %95 = tosa.reshape %94, %15 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %96 = tosa.cast %68 : (tensor<8xi64>) -> tensor<8xi32>
    %97 = tosa.add %96, %27 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %98 = tosa.greater %34, %96 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %99 = tosa.select %98, %97, %96 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %100 = tosa.reshape %99, %7 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %101 = tosa.tile %100, %11 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %102 = tosa.concat %84, %85, %86, %101 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %103 = tosa.reshape %102, %13 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %104 = tosa.mul %103, %0, %1 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %105 = tosa.reduce_sum %104 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %106 = tosa.reshape %105, %14 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %107 = tosa.gather %89, %106 : (tensor<1x3x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %108 = tosa.reshape %107, %15 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %109 = tosa.cast %53 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %110 = tosa.add %109, %22 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %111 = tosa.greater %33, %109 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %112 = tosa.select %111, %110, %109 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %113 = tosa.reshape %112, %6 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %114 = tosa.tile %113, %10 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %115 = tosa.concat %84, %85, %114, %87 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %116 = tosa.reshape %115, %13 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %117 = tosa.mul %116, %0, %1 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %118 = tosa.reduce_sum %117 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %119 = tosa.reshape %118, %14 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %120 = tosa.gather %89, %119 : (tensor<1x3x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %121 = tosa.reshape %120, %15 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %122 = tosa.concat %84, %85, %114, %101 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %123 = tosa.reshape %122, %13 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %124 = tosa.mul %123, %0, %1 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %125 = tosa.reduce_sum %124 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %126 = tosa.reshape %125, %14 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %127 = tosa.gather %89, %126 : (tensor<1x3x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %128 = tosa.reshape %127, %15 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %129 = tosa.cast %63 : (tensor<8xi64>) -> tensor<8xf32>
    %130 = tosa.sub %58, %129 : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %131 = tosa.clamp %130 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<8xf32>) -> tensor<8xf32>
    %132 = tosa.sub %108, %95 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %133 = tosa.reshape %131, %16 : (tensor<8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %134 = tosa.mul %132, %133, %1 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %135 = tosa.add %95, %134 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %136 = tosa.sub %128, %121 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %137 = tosa.mul %136, %133, %1 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %138 = tosa.add %121, %137 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %139 = tosa.cast %48 : (tensor<6x1xi64>) -> tensor<6x1xf32>
    %140 = tosa.sub %43, %139 : (tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %141 = tosa.clamp %140 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %142 = tosa.sub %138, %135 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %143 = tosa.reshape %141, %17 : (tensor<6x1xf32>, !tosa.shape<4>) -> tensor<1x1x6x1xf32>
    %144 = tosa.mul %142, %143, %1 : (tensor<1x3x6x8xf32>, tensor<1x1x6x1xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %145 = tosa.add %135, %144 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %146 = tosa.mul %arg0, %145, %1 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    return %146 : tensor<1x3x6x8xf32>
  }
}
