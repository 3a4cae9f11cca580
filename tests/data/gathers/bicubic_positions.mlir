// x + F.interpolate(positions, x.shape[2:], mode="bicubic")
module {
  func.func @main(%arg0: tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32> {
    %0 = "tosa.const"() <{values = dense<[[75, 25, 5, 1]]> : tensor<1x4xi32>}> : () -> tensor<1x4xi32>
    %cst = arith.constant dense<[[[0]], [[1]], [[2]]]> : tensor<3x1x1xi64>
    %1 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi64>}> : () -> tensor<6xi64>
    %2 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi64>}> : () -> tensor<8xi64>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = tosa.const_shape  {values = dense<[6, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = tosa.const_shape  {values = dense<[2, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %6 = tosa.const_shape  {values = dense<[1, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[2, 6, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %10 = tosa.const_shape  {values = dense<[1, 6, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %11 = tosa.const_shape  {values = dense<0> : tensor<3xindex>} : () -> !tosa.shape<3>
    %12 = tosa.const_shape  {values = dense<[1, 0, 0]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %13 = tosa.const_shape  {values = dense<[1, 3, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %14 = tosa.const_shape  {values = dense<[1, 1, 6, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %15 = tosa.const_shape  {values = dense<[1, 1, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %16 = tosa.const_shape  {values = dense<[1, 3, 6, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %17 = tosa.const_shape  {values = dense<[1, 1, 6, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %18 = tosa.const_shape  {values = dense<[1, 3, 1, 8, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %19 = tosa.const_shape  {values = dense<[1, 3, 6, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %20 = tosa.const_shape  {values = dense<[144, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %21 = tosa.const_shape  {values = dense<[1, 144]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %22 = tosa.const_shape  {values = dense<[1, 3, 6, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %23 = tosa.const_shape  {values = dense<[1, 1, 1, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %24 = tosa.const_shape  {values = dense<[1, 1, 6, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %25 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %26 = "tosa.const"() <{values = dense<6.250000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %27 = "tosa.const"() <{values = dense<0.833333313> : tensor<1xf32>}> : () -> tensor<1xf32>
    %28 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %29 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %30 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %31 = "tosa.const"() <{values = dense<2> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %32 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %33 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %34 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %35 = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %36 = "tosa.const"() <{values = dense<-7.500000e-01> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %37 = "tosa.const"() <{values = dense<-3.750000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %38 = "tosa.const"() <{values = dense<-6.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %39 = "tosa.const"() <{values = dense<-3.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %40 = "tosa.const"() <{values = dense<1.250000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %41 = "tosa.const"() <{values = dense<2.250000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %42 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %43 = "tosa.const"() <{values = dense<2.000000e+00> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
    %44 = "tosa.const"() <{values = dense<-7.500000e-01> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %45 = "tosa.const"() <{values = dense<-3.750000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %46 = "tosa.const"() <{values = dense<-6.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %47 = "tosa.const"() <{values = dense<-3.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %48 = "tosa.const"() <{values = dense<1.250000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %49 = "tosa.const"() <{values = dense<2.250000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %50 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %51 = "tosa.const"() <{values = dense<0> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %52 = "tosa.const"() <{values = dense<4> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %53 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %54 = "tosa.const"() <{values = dense<4> : tensor<1xi64>}> : () -> tensor<1xi64>
    %55 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1x1xi32>}> : () -> tensor<1x1x1x1x1xi32>
    %56 = "tosa.const"() <{values = dense<0> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %57 = "tosa.const"() <{values = dense<3> : tensor<1x1x1xi32>}> : () -> tensor<1x1x1xi32>
    %58 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %59 = "tosa.const"() <{values = dense<5> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %60 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %61 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %62 = "tosa.const"() <{values = dense_resource<torch_tensor_1_3_5_5_torch.float32> : tensor<1x75x1xf32>}> : () -> tensor<1x75x1xf32>
    %63 = tosa.cast %1 : (tensor<6xi64>) -> tensor<6xf32>
    %64 = tosa.cast %2 : (tensor<8xi64>) -> tensor<8xf32>
    %65 = tosa.add %64, %25 : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
    %66 = tosa.mul %65, %26, %3 : (tensor<8xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<8xf32>
    %67 = tosa.sub %66, %25 : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
    %68 = tosa.add %63, %25 : (tensor<6xf32>, tensor<1xf32>) -> tensor<6xf32>
    %69 = tosa.mul %68, %27, %3 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
    %70 = tosa.sub %69, %25 : (tensor<6xf32>, tensor<1xf32>) -> tensor<6xf32>
    %71 = tosa.reshape %70, %4 : (tensor<6xf32>, !tosa.shape<2>) -> tensor<6x1xf32>
    %72 = tosa.floor %67 : (tensor<8xf32>) -> tensor<8xf32>
    %73 = tosa.floor %71 : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %74 = tosa.sub %71, %73 : (tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %75 = tosa.clamp %74 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %76 = tosa.sub %67, %72 : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %77 = tosa.clamp %76 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<8xf32>) -> tensor<8xf32>
    %78 = tosa.floor %72 : (tensor<8xf32>) -> tensor<8xf32>
    %79 = tosa.ceil %72 : (tensor<8xf32>) -> tensor<8xf32>
    %80 = tosa.greater %28, %72 : (tensor<1xf32>, tensor<8xf32>) -> tensor<8xi1>
    %81 = tosa.select %80, %79, %78 : (tensor<8xi1>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %82 = tosa.cast %81 : (tensor<8xf32>) -> tensor<8xi64>
    %83 = tosa.floor %73 : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %84 = tosa.ceil %73 : (tensor<6x1xf32>) -> tensor<6x1xf32>
    %85 = tosa.greater %29, %73 : (tensor<1x1xf32>, tensor<6x1xf32>) -> tensor<6x1xi1>
    %86 = tosa.select %85, %84, %83 : (tensor<6x1xi1>, tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %87 = tosa.cast %86 : (tensor<6x1xf32>) -> tensor<6x1xi64>
    %88 = tosa.cast %87 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %89 = tosa.sub %88, %30 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %90 = tosa.cast %89 : (tensor<6x1xi32>) -> tensor<6x1xi64>
    %91 = tosa.add %88, %30 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %92 = tosa.cast %91 : (tensor<6x1xi32>) -> tensor<6x1xi64>
    %93 = tosa.add %88, %31 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %94 = tosa.cast %93 : (tensor<6x1xi32>) -> tensor<6x1xi64>
    %95 = tosa.cast %82 : (tensor<8xi64>) -> tensor<8xi32>
    %96 = tosa.sub %95, %32 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %97 = tosa.cast %96 : (tensor<8xi32>) -> tensor<8xi64>
    %98 = tosa.add %95, %32 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %99 = tosa.cast %98 : (tensor<8xi32>) -> tensor<8xi64>
    %100 = tosa.add %95, %33 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %101 = tosa.cast %100 : (tensor<8xi32>) -> tensor<8xi64>
    %102 = tosa.sub %34, %77 : (tensor<1xf32>, tensor<8xf32>) -> tensor<8xf32>
    %103 = tosa.concat %77, %102 {axis = 0 : i32} : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
    %104 = tosa.reshape %103, %5 : (tensor<16xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
    %105 = tosa.add %77, %34 : (tensor<8xf32>, tensor<1xf32>) -> tensor<8xf32>
    %106 = tosa.sub %35, %77 : (tensor<1xf32>, tensor<8xf32>) -> tensor<8xf32>
    %107 = tosa.concat %105, %106 {axis = 0 : i32} : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
    %108 = tosa.reshape %107, %5 : (tensor<16xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
    %109 = tosa.mul %108, %36, %3 : (tensor<2x8xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %110 = tosa.sub %109, %37 : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
    %111 = tosa.mul %110, %108, %3 : (tensor<2x8xf32>, tensor<2x8xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %112 = tosa.add %111, %38 : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
    %113 = tosa.mul %112, %108, %3 : (tensor<2x8xf32>, tensor<2x8xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %114 = tosa.sub %113, %39 : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
    %115 = tosa.mul %104, %40, %3 : (tensor<2x8xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %116 = tosa.sub %115, %41 : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
    %117 = tosa.mul %116, %104, %3 : (tensor<2x8xf32>, tensor<2x8xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %118 = tosa.mul %117, %104, %3 : (tensor<2x8xf32>, tensor<2x8xf32>, tensor<1xi8>) -> tensor<2x8xf32>
    %119 = tosa.add %118, %42 : (tensor<2x8xf32>, tensor<1x1xf32>) -> tensor<2x8xf32>
    %120 = tosa.slice %114, %7, %6 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8xf32>
    %121 = tosa.slice %114, %8, %6 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8xf32>
    %122 = tosa.slice %119, %7, %6 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8xf32>
    %123 = tosa.slice %119, %8, %6 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x8xf32>
    %124 = tosa.sub %42, %75 : (tensor<1x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %125 = tosa.concat %75, %124 {axis = 0 : i32} : (tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<12x1xf32>
    %126 = tosa.reshape %125, %9 : (tensor<12x1xf32>, !tosa.shape<3>) -> tensor<2x6x1xf32>
    %127 = tosa.add %75, %42 : (tensor<6x1xf32>, tensor<1x1xf32>) -> tensor<6x1xf32>
    %128 = tosa.sub %43, %75 : (tensor<1x1xf32>, tensor<6x1xf32>) -> tensor<6x1xf32>
    %129 = tosa.concat %127, %128 {axis = 0 : i32} : (tensor<6x1xf32>, tensor<6x1xf32>) -> tensor<12x1xf32>
    %130 = tosa.reshape %129, %9 : (tensor<12x1xf32>, !tosa.shape<3>) -> tensor<2x6x1xf32>
    %131 = tosa.mul %130, %44, %3 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %132 = tosa.sub %131, %45 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %133 = tosa.mul %132, %130, %3 : (tensor<2x6x1xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %134 = tosa.add %133, %46 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %135 = tosa.mul %134, %130, %3 : (tensor<2x6x1xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %136 = tosa.sub %135, %47 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %137 = tosa.mul %126, %48, %3 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %138 = tosa.sub %137, %49 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %139 = tosa.mul %138, %126, %3 : (tensor<2x6x1xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %140 = tosa.mul %139, %126, %3 : (tensor<2x6x1xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %141 = tosa.add %140, %50 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %142 = tosa.slice %136, %11, %10 : (tensor<2x6x1xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x1xf32>
    %143 = tosa.slice %136, %12, %10 : (tensor<2x6x1xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x1xf32>
    %144 = tosa.slice %141, %11, %10 : (tensor<2x6x1xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x1xf32>
    %145 = tosa.slice %141, %12, %10 : (tensor<2x6x1xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x1xf32>
    %146 = tosa.maximum %90, %51 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %147 = tosa.minimum %146, %52 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %148 = tosa.maximum %97, %53 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %149 = tosa.minimum %148, %54 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %150 = tosa.cast %cst : (tensor<3x1x1xi64>) -> tensor<3x1x1xi32>
    %151 = tosa.add %150, %57 : (tensor<3x1x1xi32>, tensor<1x1x1xi32>) -> tensor<3x1x1xi32>
    %152 = tosa.greater %56, %150 : (tensor<1x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi1>
    %153 = tosa.select %152, %151, %150 : (tensor<3x1x1xi1>, tensor<3x1x1xi32>, tensor<3x1x1xi32>) -> tensor<3x1x1xi32>
    %154 = tosa.cast %147 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %155 = tosa.add %154, %59 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %156 = tosa.greater %58, %154 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %157 = tosa.select %156, %155, %154 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %158 = tosa.cast %149 : (tensor<8xi64>) -> tensor<8xi32>
    %159 = tosa.add %158, %61 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %160 = tosa.greater %60, %158 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %161 = tosa.select %160, %159, %158 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %162 = tosa.reshape %153, %13 : (tensor<3x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x1x1x1xi32>
    %163 = tosa.reshape %157, %14 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %164 = tosa.reshape %161, %15 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %165 = tosa.tile %55, %16 : (tensor<1x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %166 = tosa.tile %162, %17 : (tensor<1x3x1x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %167 = tosa.tile %163, %18 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %168 = tosa.tile %164, %19 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %169 = tosa.concat %165, %166, %167, %168 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %170 = tosa.reshape %169, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %171 = tosa.mul %170, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %172 = tosa.reduce_sum %171 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %173 = tosa.reshape %172, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %174 = tosa.gather %62, %173 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %175 = tosa.reshape %174, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %176 = tosa.maximum %82, %53 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %177 = tosa.minimum %176, %54 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %178 = tosa.cast %177 : (tensor<8xi64>) -> tensor<8xi32>
    %179 = tosa.add %178, %61 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %180 = tosa.greater %60, %178 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %181 = tosa.select %180, %179, %178 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %182 = tosa.reshape %181, %15 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %183 = tosa.tile %182, %19 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %184 = tosa.concat %165, %166, %167, %183 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %185 = tosa.reshape %184, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %186 = tosa.mul %185, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %187 = tosa.reduce_sum %186 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %188 = tosa.reshape %187, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %189 = tosa.gather %62, %188 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %190 = tosa.reshape %189, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %191 = tosa.maximum %99, %53 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %192 = tosa.minimum %191, %54 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %193 = tosa.cast %192 : (tensor<8xi64>) -> tensor<8xi32>
    %194 = tosa.add %193, %61 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %195 = tosa.greater %60, %193 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %196 = tosa.select %195, %194, %193 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %197 = tosa.reshape %196, %15 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %198 = tosa.tile %197, %19 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %199 = tosa.concat %165, %166, %167, %198 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %200 = tosa.reshape %199, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %201 = tosa.mul %200, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %202 = tosa.reduce_sum %201 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %203 = tosa.reshape %202, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %204 = tosa.gather %62, %203 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %205 = tosa.reshape %204, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %206 = tosa.maximum %101, %53 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %207 = tosa.minimum %206, %54 : (tensor<8xi64>, tensor<1xi64>) -> tensor<8xi64>
    %208 = tosa.cast %207 : (tensor<8xi64>) -> tensor<8xi32>
    %209 = tosa.add %208, %61 : (tensor<8xi32>, tensor<1xi32>) -> tensor<8xi32>
    %210 = tosa.greater %60, %208 : (tensor<1xi32>, tensor<8xi32>) -> tensor<8xi1>
    %211 = tosa.select %210, %209, %208 : (tensor<8xi1>, tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
    %212 = tosa.reshape %211, %15 : (tensor<8xi32>, !tosa.shape<5>) -> tensor<1x1x1x8x1xi32>
    %213 = tosa.tile %212, %19 : (tensor<1x1x1x8x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %214 = tosa.concat %165, %166, %167, %213 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %215 = tosa.reshape %214, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %216 = tosa.mul %215, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %217 = tosa.reduce_sum %216 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %218 = tosa.reshape %217, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %219 = tosa.gather %62, %218 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %220 = tosa.reshape %219, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %221 = tosa.reshape %120, %23 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %222 = tosa.mul %175, %221, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %223 = tosa.reshape %122, %23 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %224 = tosa.mul %190, %223, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %225 = tosa.add %222, %224 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %226 = tosa.reshape %123, %23 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %227 = tosa.mul %205, %226, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %228 = tosa.add %225, %227 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %229 = tosa.reshape %121, %23 : (tensor<1x8xf32>, !tosa.shape<4>) -> tensor<1x1x1x8xf32>
    %230 = tosa.mul %220, %229, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %231 = tosa.add %228, %230 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %232 = tosa.maximum %87, %51 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %233 = tosa.minimum %232, %52 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %234 = tosa.cast %233 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %235 = tosa.add %234, %59 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %236 = tosa.greater %58, %234 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %237 = tosa.select %236, %235, %234 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %238 = tosa.reshape %237, %14 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %239 = tosa.tile %238, %18 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %240 = tosa.concat %165, %166, %239, %168 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %241 = tosa.reshape %240, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %242 = tosa.mul %241, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %243 = tosa.reduce_sum %242 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %244 = tosa.reshape %243, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %245 = tosa.gather %62, %244 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %246 = tosa.reshape %245, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %247 = tosa.concat %165, %166, %239, %183 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %248 = tosa.reshape %247, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %249 = tosa.mul %248, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %250 = tosa.reduce_sum %249 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %251 = tosa.reshape %250, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %252 = tosa.gather %62, %251 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %253 = tosa.reshape %252, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %254 = tosa.concat %165, %166, %239, %198 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %255 = tosa.reshape %254, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %256 = tosa.mul %255, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %257 = tosa.reduce_sum %256 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %258 = tosa.reshape %257, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %259 = tosa.gather %62, %258 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %260 = tosa.reshape %259, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %261 = tosa.concat %165, %166, %239, %213 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %262 = tosa.reshape %261, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %263 = tosa.mul %262, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %264 = tosa.reduce_sum %263 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %265 = tosa.reshape %264, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %266 = tosa.gather %62, %265 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %267 = tosa.reshape %266, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %268 = tosa.mul %246, %221, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %269 = tosa.mul %253, %223, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %270 = tosa.add %268, %269 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %271 = tosa.mul %260, %226, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %272 = tosa.add %270, %271 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %273 = tosa.mul %267, %229, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %274 = tosa.add %272, %273 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %275 = tosa.maximum %92, %51 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %276 = tosa.minimum %275, %52 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %277 = tosa.cast %276 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %278 = tosa.add %277, %59 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %279 = tosa.greater %58, %277 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %280 = tosa.select %279, %278, %277 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %281 = tosa.reshape %280, %14 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %282 = tosa.tile %281, %18 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %283 = tosa.concat %165, %166, %282, %168 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %284 = tosa.reshape %283, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %285 = tosa.mul %284, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %286 = tosa.reduce_sum %285 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %287 = tosa.reshape %286, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %288 = tosa.gather %62, %287 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %289 = tosa.reshape %288, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %290 = tosa.concat %165, %166, %282, %183 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %291 = tosa.reshape %290, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %292 = tosa.mul %291, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %293 = tosa.reduce_sum %292 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %294 = tosa.reshape %293, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %295 = tosa.gather %62, %294 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %296 = tosa.reshape %295, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %297 = tosa.concat %165, %166, %282, %198 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %298 = tosa.reshape %297, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %299 = tosa.mul %298, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %300 = tosa.reduce_sum %299 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %301 = tosa.reshape %300, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %302 = tosa.gather %62, %301 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %303 = tosa.reshape %302, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %304 = tosa.concat %165, %166, %282, %213 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %305 = tosa.reshape %304, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %306 = tosa.mul %305, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %307 = tosa.reduce_sum %306 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %308 = tosa.reshape %307, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %309 = tosa.gather %62, %308 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %310 = tosa.reshape %309, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %311 = tosa.mul %289, %221, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %312 = tosa.mul %296, %223, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %313 = tosa.add %311, %312 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %314 = tosa.mul %303, %226, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %315 = tosa.add %313, %314 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %316 = tosa.mul %310, %229, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %317 = tosa.add %315, %316 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %318 = tosa.maximum %94, %51 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %319 = tosa.minimum %318, %52 : (tensor<6x1xi64>, tensor<1x1xi64>) -> tensor<6x1xi64>
    %320 = tosa.cast %319 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %321 = tosa.add %320, %59 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %322 = tosa.greater %58, %320 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %323 = tosa.select %322, %321, %320 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %324 = tosa.reshape %323, %14 : (tensor<6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %325 = tosa.tile %324, %18 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<1x3x6x8x1xi32>
    %326 = tosa.concat %165, %166, %325, %168 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %327 = tosa.reshape %326, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %328 = tosa.mul %327, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %329 = tosa.reduce_sum %328 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %330 = tosa.reshape %329, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %331 = tosa.gather %62, %330 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %332 = tosa.reshape %331, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %333 = tosa.concat %165, %166, %325, %183 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %334 = tosa.reshape %333, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %335 = tosa.mul %334, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %336 = tosa.reduce_sum %335 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %337 = tosa.reshape %336, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %338 = tosa.gather %62, %337 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %339 = tosa.reshape %338, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %340 = tosa.concat %165, %166, %325, %198 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %341 = tosa.reshape %340, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %342 = tosa.mul %341, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %343 = tosa.reduce_sum %342 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %344 = tosa.reshape %343, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %345 = tosa.gather %62, %344 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %346 = tosa.reshape %345, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %347 = tosa.concat %165, %166, %325, %213 {axis = 4 : i32} : (tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>, tensor<1x3x6x8x1xi32>) -> tensor<1x3x6x8x4xi32>
    %348 = tosa.reshape %347, %20 : (tensor<1x3x6x8x4xi32>, !tosa.shape<2>) -> tensor<144x4xi32>
    %349 = tosa.mul %348, %0, %3 : (tensor<144x4xi32>, tensor<1x4xi32>, tensor<1xi8>) -> tensor<144x4xi32>
    %350 = tosa.reduce_sum %349 {axis = 1 : i32} : (tensor<144x4xi32>) -> tensor<144x1xi32>
    %351 = tosa.reshape %350, %21 : (tensor<144x1xi32>, !tosa.shape<2>) -> tensor<1x144xi32>
    %352 = tosa.gather %62, %351 : (tensor<1x75x1xf32>, tensor<1x144xi32>) -> tensor<1x144x1xf32>
    %353 = tosa.reshape %352, %22 : (tensor<1x144x1xf32>, !tosa.shape<4>) -> tensor<1x3x6x8xf32>
    %354 = tosa.mul %332, %221, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %355 = tosa.mul %339, %223, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %356 = tosa.add %354, %355 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %357 = tosa.mul %346, %226, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %358 = tosa.add %356, %357 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %359 = tosa.mul %353, %229, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x1x8xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %360 = tosa.add %358, %359 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %361 = tosa.reshape %142, %24 : (tensor<1x6x1xf32>, !tosa.shape<4>) -> tensor<1x1x6x1xf32>
    %362 = tosa.mul %231, %361, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x6x1xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %363 = tosa.reshape %144, %24 : (tensor<1x6x1xf32>, !tosa.shape<4>) -> tensor<1x1x6x1xf32>
    %364 = tosa.mul %274, %363, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x6x1xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %365 = tosa.add %362, %364 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %366 = tosa.reshape %145, %24 : (tensor<1x6x1xf32>, !tosa.shape<4>) -> tensor<1x1x6x1xf32>
    %367 = tosa.mul %317, %366, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x6x1xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %368 = tosa.add %365, %367 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %369 = tosa.reshape %143, %24 : (tensor<1x6x1xf32>, !tosa.shape<4>) -> tensor<1x1x6x1xf32>
    %370 = tosa.mul %360, %369, %3 : (tensor<1x3x6x8xf32>, tensor<1x1x6x1xf32>, tensor<1xi8>) -> tensor<1x3x6x8xf32>
    %371 = tosa.add %368, %370 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    %372 = tosa.add %arg0, %371 : (tensor<1x3x6x8xf32>, tensor<1x3x6x8xf32>) -> tensor<1x3x6x8xf32>
    return %372 : tensor<1x3x6x8xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_1_3_5_5_torch.float32: "0x040000000D9733BF27B2843F208A1ABF94AEA3BFB15CBE3D83852ABFFBA81B3F95E23ABF3E01B03F95DD283F4BFFF33E5D1682BF1FB2383E19DDDD3D193C41BFA32E7A3E03F7913F1714B8BDEDD33A3F6A33ECBF9EF6CCBCE047AF3FAB0C2A40C9307C3FFD1DC13E43F58C3F8B4692BF25F3193DCB8F2C40812D9E3FE5F60A3F2889063F635154BFFC20B4BF833CD03F6368303EB645CEBF2E7AF5BE9ECA12BE7174A2BE07DB123F6D787F3FFD290B3F3264A13D66E45C3FBAA89FBC43B57D3F9F1947BFEC4899BEE54840BE223CF53FA4B0303FC29614C0F82399BFC0C1493ECDB296BF018EE83DA7678D3FFF94B2BF3F07CA3E92A02F3E7844603F1FFD92BE1AC5823FBBD502BF6F5BDBBF9B9302BFDD32183FCB8A293F1E689ABF2B811B3F78120CBF84DC8CBF475A38BF2C78433C"
    }
  }
#-}
