// F.interpolate(x, scale_factor=1.7, mode="bilinear")
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x10x13xf32> {
    %0 = "tosa.const"() <{values = dense<[[144, 48, 8, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %1 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<10xi64>}> : () -> tensor<10xi64>
    %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %3 = tosa.const_shape  {values = dense<[10, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]> : tensor<13xi64>}> : () -> tensor<13xi64>
    %5 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %6 = tosa.const_shape  {values = dense<[1, 1, 10, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %7 = tosa.const_shape  {values = dense<[1, 1, 1, 13, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %8 = tosa.const_shape  {values = dense<[1, 3, 10, 13, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %9 = tosa.const_shape  {values = dense<[1, 1, 10, 13, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %10 = tosa.const_shape  {values = dense<[1, 3, 1, 13, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %11 = tosa.const_shape  {values = dense<[1, 3, 10, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %12 = tosa.const_shape  {values = dense<[1, 144, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %13 = tosa.const_shape  {values = dense<[390, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.const_shape  {values = dense<[1, 390]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %15 = tosa.const_shape  {values = dense<[1, 3, 10, 13]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %16 = tosa.const_shape  {values = dense<[1, 1, 1, 13]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %17 = tosa.const_shape  {values = dense<[1, 1, 10, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %18 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %19 = "tosa.const"() <{values = dense<0.588235319> : tensor<1xf32>}> : () -> tensor<1xf32>
    %20 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %21 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %22 = "tosa.const"() <{values = dense<-9223372036854775808> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %23 = "tosa.const"() <{values = dense<5> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %24 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %25 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %26 = "tosa.const"() <{values = dense<-9223372036854775808> : tensor<1xi64>}> : () -> tensor<1xi64>
    %27 = "tosa.const"() <{values = dense<7> : tensor<1xi64>}> : () -> tensor<1xi64>
    %28 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %29 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %30 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %31 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %32 = "tosa.const"() <{values = dense<6> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %33 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %34 = "tosa.const"() <{values = dense<8> : tensor<1xi32>}> : () -> tensor<1xi32>
    %35 = tosa.cast %1 : (tensor<10xi64>) -> tensor<10xf32>
    %36 = tosa.add %35, %18 : (tensor<10xf32>, tensor<1xf32>) -> tensor<10xf32>
    %37 = tosa.mul %36, %19, %2 : (tensor<10xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<10xf32>
    %38 = tosa.sub %37, %18 : (tensor<10xf32>, tensor<1xf32>) -> tensor<10xf32>
    %39 = tosa.clamp %38 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<10xf32>) -> tensor<10xf32>
    %40 = tosa.reshape %39, %3 : (tensor<10xf32>, !tosa.shape<2>) -> tensor<10x1xf32>
    %41 = tosa.floor %40 : (tensor<10x1xf32>) -> tensor<10x1xf32>
    %42 = tosa.ceil %40 : (tensor<10x1xf32>) -> tensor<10x1xf32>
    %43 = tosa.greater %20, %40 : (tensor<1x1xf32>, tensor<10x1xf32>) -> tensor<10x1xi1>
    %44 = tosa.select %43, %42, %41 : (tensor<10x1xi1>, tensor<10x1xf32>, tensor<10x1xf32>) -> tensor<10x1xf32>
    %45 = tosa.cast %44 : (tensor<10x1xf32>) -> tensor<10x1xi64>
    %46 = tosa.cast %45 : (tensor<10x1xi64>) -> tensor<10x1xi32>
    %47 = tosa.add %46, %21 : (tensor<10x1xi32>, tensor<1x1xi32>) -> tensor<10x1xi32>
    %48 = tosa.cast %47 : (tensor<10x1xi32>) -> tensor<10x1xi64>
    %49 = tosa.maximum %48, %22 : (tensor<10x1xi64>, tensor<1x1xi64>) -> tensor<10x1xi64>
    %50 = tosa.minimum %49, %23 : (tensor<10x1xi64>, tensor<1x1xi64>) -> tensor<10x1xi64>
    %51 = tosa.cast %4 : (tensor<13xi64>) -> tensor<13xf32>
    %52 = tosa.add %51, %18 : (tensor<13xf32>, tensor<1xf32>) -> tensor<13xf32>
    %53 = tosa.mul %52, %19, %2 : (tensor<13xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<13xf32>
    %54 = tosa.sub %53, %18 : (tensor<13xf32>, tensor<1xf32>) -> tensor<13xf32>
    %55 = tosa.clamp %54 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<13xf32>) -> tensor<13xf32>
    %56 = tosa.floor %55 : (tensor<13xf32>) -> tensor<13xf32>
    %57 = tosa.ceil %55 : (tensor<13xf32>) -> tensor<13xf32>
    %58 = tosa.greater %24, %55 : (tensor<1xf32>, tensor<13xf32>) -> tensor<13xi1>
    %59 = tosa.select %58, %57, %56 : (tensor<13xi1>, tensor<13xf32>, tensor<13xf32>) -> tensor<13xf32>
    %60 = tosa.cast %59 : (tensor<13xf32>) -> tensor<13xi64>
    %61 = tosa.cast %60 : (tensor<13xi64>) -> tensor<13xi32>
    %62 = tosa.add %61, %25 : (tensor<13xi32>, tensor<1xi32>) -> tensor<13xi32>
    %63 = tosa.cast %62 : (tensor<13xi32>) -> tensor<13xi64>
    %64 = tosa.maximum %63, %26 : (tensor<13xi64>, tensor<1xi64>) -> tensor<13xi64>
    %65 = tosa.minimum %64, %27 : (tensor<13xi64>, tensor<1xi64>) -> tensor<13xi64>
    %66 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %67 = tosa.add %66, %30 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %68 = tosa.greater %29, %66 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %69 = tosa.select %68, %67, %66 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %70 = tosa.cast %45 : (tensor<10x1xi64>) -> tensor<10x1xi32>
    %71 = tosa.add %70, %32 : (tensor<10x1xi32>, tensor<1x1xi32>) -> tensor<10x1xi32>
    %72 = tosa.greater %31, %70 : (tensor<1x1xi32>, tensor<10x1xi32>) -> tensor<10x1xi1>
    %73 = tosa.select %72, %71, %70 : (tensor<10x1xi1>, tensor<10x1xi32>, tensor<10x1xi32>) -> tensor<10x1xi32>
    %74 = tosa.cast %60 : (tensor<13xi64>) -> tensor<13xi32>
    %75 = tosa.add %74, %34 : (tensor<13xi32>, tensor<1xi32>) -> tensor<13xi32>
    %76 = tosa.greater %33, %74 : (tensor<1xi32>, tensor<13xi32>) -> tensor<13xi1>
    %77 = tosa.select %76, %75, %74 : (tensor<13xi1>, tensor<13xi32>, tensor<13xi32>) -> tensor<13xi32>
    %78 = tosa.reshape %69, %5 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %79 = tosa.reshape %73, %6 : (tensor<10x1xi32>, !tosa.shape<5>) -> tensor<1x1x10x1x1xi32>
    %80 = tosa.reshape %77, %7 : (tensor<13xi32>, !tosa.shape<5>) -> tensor<1x1x1x13x1xi32>
    %81 = tosa.tile %28, %8 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %82 = tosa.tile %78, %9 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %83 = tosa.tile %79, %10 : (tensor<1x1x10x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %84 = tosa.tile %80, %11 : (tensor<1x1x1x13x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %85 = tosa.concat %81, %82, %83, %84 {axis = 4 : i32} : (tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>) -> tensor<1x3x10x13x4xi32>
    %86 = tosa.reshape %arg0, %12 : (tensor<1x3x6x8xf32>, !tosa.shape<3>) -> tensor<1x144x1xf32>
    %87 = tosa.reshape %85, %13 : (tensor<1x3x10x13x4xi32>, !tosa.shape<2>) -> tensor<390x4xi32>
    %88 = tosa.mul %87, %0, %2 : (tensor<390x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<390x4xi32>
    %89 = tosa.reduce_sum %88 {axis = 1 : i32} : (tensor<390x4xi32>) -> tensor<390x1xi32>
    %90 = tosa.reshape %89, %14 : (tensor<390x1xi32>, !tosa.shape<2>) -> tensor<1x390xi32>
    %91 = tosa.gather %86, %90 : (tensor<1x144x1xf32>, tensor<1x390xi32>) -> tensor<1x390x1xf32>
    %92 = tosa.reshape %91, %15 : (tensor<1x390x1xf32>, !tosa.shape<4>) -> tensor<1x3x10x13xf32>
    %93 = tosa.cast %65 : (tensor<13xi64>) -> tensor<13xi32>
    %94 = tosa.add %93, %34 : (tensor<13xi32>, tensor<1xi32>) -> tensor<13xi32>
    %95 = tosa.greater %33, %93 : (tensor<1xi32>, tensor<13xi32>) -> tensor<13xi1>
    %96 = tosa.select %95, %94, %93 : (tensor<13xi1>, tensor<13xi32>, tensor<13xi32>) -> tensor<13xi32>
    %97 = tosa.reshape %96, %7 : (tensor<13xi32>, !tosa.shape<5>) -> tensor<1x1x1x13x1xi32>
    %98 = tosa.tile %97, %11 : (tensor<1x1x1x13x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %99 = tosa.concat %81, %82, %83, %98 {axis = 4 : i32} : (tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>) -> tensor<1x3x10x13x4xi32>
    %100 = tosa.reshape %99, %13 : (tensor<1x3x10x13x4xi32>, !tosa.shape<2>) -> tensor<390x4xi32>
    %101 = tosa.mul %100, %0, %2 : (tensor<390x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<390x4xi32>
    %102 = tosa.reduce_sum %101 {axis = 1 : i32} : (tensor<390x4xi32>) -> tensor<390x1xi32>
    %103 = tosa.reshape %102, %14 : (tensor<390x1xi32>, !tosa.shape<2>) -> tensor<1x390xi32>
    %104 = tosa.gather %86, %103 : (tensor<1x144x1xf32>, tensor<1x390xi32>) -> tensor<1x390x1xf32>
    %105 = tosa.reshape %104, %15 : (tensor<1x390x1xf32>, !tosa.shape<4>) -> tensor<1x3x10x13xf32>
    %106 = tosa.cast %50 : (tensor<10x1xi64>) -> tensor<10x1xi32>
    %107 = tosa.add %106, %32 : (tensor<10x1xi32>, tensor<1x1xi32>) -> tensor<10x1xi32>
    %108 = tosa.greater %31, %106 : (tensor<1x1xi32>, tensor<10x1xi32>) -> tensor<10x1xi1>
    %109 = tosa.select %108, %107, %106 : (tensor<10x1xi1>, tensor<10x1xi32>, tensor<10x1xi32>) -> tensor<10x1xi32>
    %110 = tosa.reshape %109, %6 : (tensor<10x1xi32>, !tosa.shape<5>) -> tensor<1x1x10x1x1xi32>
    %111 = tosa.tile %110, %10 : (tensor<1x1x10x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x10x13x1xi32>
    %112 = tosa.concat %81, %82, %111, %84 {axis = 4 : i32} : (tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>) -> tensor<1x3x10x13x4xi32>
    %113 = tosa.reshape %112, %13 : (tensor<1x3x10x13x4xi32>, !tosa.shape<2>) -> tensor<390x4xi32>
    %114 = tosa.mul %113, %0, %2 : (tensor<390x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<390x4xi32>
    %115 = tosa.reduce_sum %114 {axis = 1 : i32} : (tensor<390x4xi32>) -> tensor<390x1xi32>
    %116 = tosa.reshape %115, %14 : (tensor<390x1xi32>, !tosa.shape<2>) -> tensor<1x390xi32>
    %117 = tosa.gather %86, %116 : (tensor<1x144x1xf32>, tensor<1x390xi32>) -> tensor<1x390x1xf32>
    %118 = tosa.reshape %117, %15 : (tensor<1x390x1xf32>, !tosa.shape<4>) -> tensor<1x3x10x13xf32>
    %119 = tosa.concat %81, %82, %111, %98 {axis = 4 : i32} : (tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>, tensor<1x3x10x13x1xi32>) -> tensor<1x3x10x13x4xi32>
    %120 = tosa.reshape %119, %13 : (tensor<1x3x10x13x4xi32>, !tosa.shape<2>) -> tensor<390x4xi32>
    %121 = tosa.mul %120, %0, %2 : (tensor<390x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<390x4xi32>
    %122 = tosa.reduce_sum %121 {axis = 1 : i32} : (tensor<390x4xi32>) -> tensor<390x1xi32>
    %123 = tosa.reshape %122, %14 : (tensor<390x1xi32>, !tosa.shape<2>) -> tensor<1x390xi32>
    %124 = tosa.gather %86, %123 : (tensor<1x144x1xf32>, tensor<1x390xi32>) -> tensor<1x390x1xf32>
    %125 = tosa.reshape %124, %15 : (tensor<1x390x1xf32>, !tosa.shape<4>) -> tensor<1x3x10x13xf32>
    %126 = tosa.cast %60 : (tensor<13xi64>) -> tensor<13xf32>
    %127 = tosa.sub %55, %126 : (tensor<13xf32>, tensor<13xf32>) -> tensor<13xf32>
    %128 = tosa.clamp %127 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<13xf32>) -> tensor<13xf32>
    %129 = tosa.sub %105, %92 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    %130 = tosa.reshape %128, %16 : (tensor<13xf32>, !tosa.shape<4>) -> tensor<1x1x1x13xf32>
    %131 = tosa.mul %129, %130, %2 : (tensor<1x3x10x13xf32>, tensor<1x1x1x13xf32>, tensor<1xi8>) -> tensor<1x3x10x13xf32>
    %132 = tosa.add %92, %131 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    %133 = tosa.sub %125, %118 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    %134 = tosa.mul %133, %130, %2 : (tensor<1x3x10x13xf32>, tensor<1x1x1x13xf32>, tensor<1xi8>) -> tensor<1x3x10x13xf32>
    %135 = tosa.add %118, %134 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    %136 = tosa.cast %45 : (tensor<10x1xi64>) -> tensor<10x1xf32>
    %137 = tosa.sub %40, %136 : (tensor<10x1xf32>, tensor<10x1xf32>) -> tensor<10x1xf32>
    %138 = tosa.clamp %137 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<10x1xf32>) -> tensor<10x1xf32>
    %139 = tosa.sub %135, %132 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    %140 = tosa.reshape %138, %17 : (tensor<10x1xf32>, !tosa.shape<4>) -> tensor<1x1x10x1xf32>
    %141 = tosa.mul %139, %140, %2 : (tensor<1x3x10x13xf32>, tensor<1x1x10x1xf32>, tensor<1xi8>) -> tensor<1x3x10x13xf32>
    %142 = tosa.add %132, %141 : (tensor<1x3x10x13xf32>, tensor<1x3x10x13xf32>) -> tensor<1x3x10x13xf32>
    return %142 : tensor<1x3x10x13xf32>
  }
}
