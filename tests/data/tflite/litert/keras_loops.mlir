module attributes {tf_saved_model.semantics, tfl.description = "MLIR Converted.", tfl.metadata = {CONVERSION_METADATA = "\10\00\00\00\00\00\00\00\08\00\0E\00\08\00\04\00\08\00\00\00\10\00\00\00$\00\00\00\00\00\06\00\08\00\04\00\06\00\00\00\04\00\00\00\00\00\00\00\0C\00\18\00\14\00\10\00\0C\00\04\00\0C\00\00\00Z\C9\B2v\C3\86\DA\D9\02\00\00\00\02\00\00\00\04\00\00\00\06\00\00\002.21.0\00\00", min_runtime_version = "1.15.0\00\00\00\00\00\00\00\00\00\00"}, tfl.schema_version = 3 : i32} {
  func.func @main(%arg0: tensor<2x5x3xf32> {tf_saved_model.index_path = ["keras_tensor"]}) -> (tensor<2x5x4xf32> {tf_saved_model.index_path = ["output_0"]}) attributes {tf.entry_function = {inputs = "serving_default_keras_tensor:0", outputs = "StatefulPartitionedCall_1:0"}, tf_saved_model.exported_names = ["serving_default"]} {
    %0 = "tosa.const"() <{values = dense<[[[[-0.227667034, 0.576459348, -0.496484458]]], [[[3.499450e-01, -0.583058357, -0.0706818103]]], [[[-0.101898432, -0.567990661, -0.59363693]]], [[[-0.130634427, -0.0769822597, -0.22048825]]], [[[0.176179588, -0.47075808, -0.638821423]]], [[[-6.867880e-01, -0.279708028, 0.271786153]]], [[[0.390646517, 0.220589817, 0.72944647]]], [[[-0.196262479, 0.521734893, 0.21579349]]]]> : tensor<8x1x1x3xf32>}> : () -> tensor<8x1x1x3xf32>
    %1 = "tosa.const"() <{values = dense<[[[[0.588491082, -0.0600078218]]], [[[0.365716755, -0.0646844134]]], [[[-0.663663089, 0.120674692]]], [[[-0.061468333, -0.115829445]]], [[[0.165589511, 0.130939052]]], [[[0.0484071374, -0.432717472]]], [[[-0.198902503, -0.33684653]]], [[[0.0798561275, 0.803978323]]]]> : tensor<8x1x1x2xf32>}> : () -> tensor<8x1x1x2xf32>
    %2 = tosa.const_shape  {values = dense<[1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %3 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %5 = tosa.const_shape  {values = dense<[0, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %6 = tosa.const_shape  {values = dense<[0, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<[0, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %10 = "tosa.const"() <{values = dense<[[0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]> : tensor<1x8xf32>}> : () -> tensor<1x8xf32>
    %11 = "tosa.const"() <{values = dense<[[[[-0.108754635, 0.613408625, 0.372942507]]], [[[-0.321757734, -0.0976639986, -0.585684955]]], [[[0.383355916, 0.645788133, -0.0888772606]]], [[[0.617194116, -0.248472542, -0.452220321]]], [[[0.730178415, -0.0804709792, 0.00600659847]]], [[[-0.680921971, -0.318993926, -0.487585872]]], [[[-0.536881089, -0.345996886, 0.701625406]]], [[[0.389101803, -0.498935342, 0.310767472]]]]> : tensor<8x1x1x3xf32>}> : () -> tensor<8x1x1x3xf32>
    %12 = tosa.const_shape  {values = dense<[2, 1, 1, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %13 = tosa.const_shape  {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.const_shape  {values = dense<[1, 5, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %15 = tosa.const_shape  {values = dense<[2, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %16 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %17 = "tosa.const"() <{values = dense<[[[[-0.100939751, -0.616954982]]], [[[0.0700860098, -0.0662275106]]], [[[-0.1506356, -0.691911578]]], [[[-0.57464242, 0.0764940083]]], [[[-0.707867384, 0.0103245378]]], [[[-0.0781294703, 0.233939081]]], [[[-3.458550e-01, 0.238408118]]], [[[0.072096087, -0.136802524]]]]> : tensor<8x1x1x2xf32>}> : () -> tensor<8x1x1x2xf32>
    %18 = tosa.const_shape  {values = dense<[2, 1, 1, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %19 = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %20 = "tosa.const"() <{values = dense<-1> : tensor<2xi32>}> : () -> tensor<2xi32>
    %21 = "tosa.const"() <{values = dense<0> : tensor<3xi32>}> : () -> tensor<3xi32>
    %22 = "tosa.const"() <{values = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
    %23 = "tosa.const"() <{values = dense<-1> : tensor<3xi32>}> : () -> tensor<3xi32>
    %24 = "tosa.const"() <{values = dense<5> : tensor<i32>}> : () -> tensor<i32>
    %25 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
    %26 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<5x2x2xf32>}> : () -> tensor<5x2x2xf32>
    %27 = "tosa.const"() <{values = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %28 = tosa.transpose %arg0 {perms = array<i32: 1, 0, 2>} : (tensor<2x5x3xf32>) -> tensor<5x2x3xf32>
    %29 = tosa.reverse %28 {axis = 0 : i32} : (tensor<5x2x3xf32>) -> tensor<5x2x3xf32>
    %30:5 = tosa.while_loop (%arg1 = %27, %arg2 = %27, %arg3 = %26, %arg4 = %25, %arg5 = %25) : (tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) -> (tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
      %36 = tosa.greater %24, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %37 = tosa.greater %24, %arg1 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %38 = tosa.logical_and %37, %36 : (tensor<i1>, tensor<i1>) -> tensor<i1>
      tosa.yield %38 : tensor<i1>
    } do {
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>, %arg3: tensor<5x2x2xf32>, %arg4: tensor<2x2xf32>, %arg5: tensor<2x2xf32>):
      %36 = tosa.add %arg2, %19 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %37 = tosa.reshape %arg4, %18 : (tensor<2x2xf32>, !tosa.shape<4>) -> tensor<2x1x1x2xf32>
      %38 = tosa.conv2d %37, %17, %16, %16, %16 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x1x1x2xf32>, tensor<8x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1x1x8xf32>
      %39 = tosa.reshape %38, %15 : (tensor<2x1x1x8xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
      %40 = tosa.add %arg1, %19 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %41 = tosa.reshape %29, %14 : (tensor<5x2x3xf32>, !tosa.shape<3>) -> tensor<1x5x6xf32>
      %42 = tosa.reshape %arg2, %13 : (tensor<i32>, !tosa.shape<2>) -> tensor<1x1xi32>
      %43 = tosa.gather %41, %42 : (tensor<1x5x6xf32>, tensor<1x1xi32>) -> tensor<1x1x6xf32>
      %44 = tosa.reshape %43, %12 : (tensor<1x1x6xf32>, !tosa.shape<4>) -> tensor<2x1x1x3xf32>
      %45 = tosa.conv2d %44, %11, %16, %16, %16 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x1x1x3xf32>, tensor<8x1x1x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1x1x8xf32>
      %46 = tosa.reshape %45, %15 : (tensor<2x1x1x8xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
      %47 = tosa.add %46, %39 : (tensor<2x8xf32>, tensor<2x8xf32>) -> tensor<2x8xf32>
      %48 = tosa.add %47, %10 : (tensor<2x8xf32>, tensor<1x8xf32>) -> tensor<2x8xf32>
      %49 = tosa.slice %48, %9, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %50 = tosa.slice %48, %7, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %51 = tosa.slice %48, %6, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %52 = tosa.slice %48, %5, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %53 = tosa.sigmoid %49 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %54 = tosa.sigmoid %50 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %55 = tosa.mul %54, %arg5, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %56 = tosa.sigmoid %52 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %57 = tosa.tanh %51 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %58 = tosa.mul %53, %57, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %59 = tosa.add %55, %58 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
      %60 = tosa.tanh %59 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %61 = tosa.mul %56, %60, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %62 = tosa.reshape %arg2, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
      %63 = tosa.concat %62, %20 {axis = 0 : i32} : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
      %64 = "tfl.slice"(%arg3, %21, %63) : (tensor<5x2x2xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?x?xf32>
      %65 = tosa.reshape %36, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
      %66 = tosa.concat %65, %22 {axis = 0 : i32} : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
      %67 = "tfl.slice"(%arg3, %66, %23) : (tensor<5x2x2xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x2x2xf32>
      %68 = tosa.reshape %61, %2 : (tensor<2x2xf32>, !tosa.shape<3>) -> tensor<1x2x2xf32>
      %69 = tosa.concat %64, %68, %67 {axis = 0 : i32} : (tensor<?x?x?xf32>, tensor<1x2x2xf32>, tensor<?x2x2xf32>) -> tensor<5x2x2xf32>
      tosa.yield %40, %36, %69, %61, %59 : tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
    }
    %31 = tosa.transpose %30#2 {perms = array<i32: 1, 0, 2>} : (tensor<5x2x2xf32>) -> tensor<2x5x2xf32>
    %32 = tosa.reverse %31 {axis = 1 : i32} : (tensor<2x5x2xf32>) -> tensor<2x5x2xf32>
    %33:5 = tosa.while_loop (%arg1 = %27, %arg2 = %27, %arg3 = %26, %arg4 = %25, %arg5 = %25) : (tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) -> (tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
      %36 = tosa.greater %24, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %37 = tosa.greater %24, %arg1 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %38 = tosa.logical_and %37, %36 : (tensor<i1>, tensor<i1>) -> tensor<i1>
      tosa.yield %38 : tensor<i1>
    } do {
    ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>, %arg3: tensor<5x2x2xf32>, %arg4: tensor<2x2xf32>, %arg5: tensor<2x2xf32>):
      %36 = tosa.add %arg2, %19 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %37 = tosa.reshape %arg4, %18 : (tensor<2x2xf32>, !tosa.shape<4>) -> tensor<2x1x1x2xf32>
      %38 = tosa.conv2d %37, %1, %16, %16, %16 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x1x1x2xf32>, tensor<8x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1x1x8xf32>
      %39 = tosa.reshape %38, %15 : (tensor<2x1x1x8xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
      %40 = tosa.add %arg1, %19 : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %41 = tosa.reshape %28, %14 : (tensor<5x2x3xf32>, !tosa.shape<3>) -> tensor<1x5x6xf32>
      %42 = tosa.reshape %arg2, %13 : (tensor<i32>, !tosa.shape<2>) -> tensor<1x1xi32>
      %43 = tosa.gather %41, %42 : (tensor<1x5x6xf32>, tensor<1x1xi32>) -> tensor<1x1x6xf32>
      %44 = tosa.reshape %43, %12 : (tensor<1x1x6xf32>, !tosa.shape<4>) -> tensor<2x1x1x3xf32>
      %45 = tosa.conv2d %44, %0, %16, %16, %16 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<2x1x1x3xf32>, tensor<8x1x1x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x1x1x8xf32>
      %46 = tosa.reshape %45, %15 : (tensor<2x1x1x8xf32>, !tosa.shape<2>) -> tensor<2x8xf32>
      %47 = tosa.add %46, %39 : (tensor<2x8xf32>, tensor<2x8xf32>) -> tensor<2x8xf32>
      %48 = tosa.add %47, %10 : (tensor<2x8xf32>, tensor<1x8xf32>) -> tensor<2x8xf32>
      %49 = tosa.slice %48, %9, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %50 = tosa.slice %48, %7, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %51 = tosa.slice %48, %6, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %52 = tosa.slice %48, %5, %8 : (tensor<2x8xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x2xf32>
      %53 = tosa.sigmoid %49 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %54 = tosa.sigmoid %50 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %55 = tosa.mul %54, %arg5, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %56 = tosa.sigmoid %52 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %57 = tosa.tanh %51 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %58 = tosa.mul %53, %57, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %59 = tosa.add %55, %58 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
      %60 = tosa.tanh %59 : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %61 = tosa.mul %56, %60, %4 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<1xi8>) -> tensor<2x2xf32>
      %62 = tosa.reshape %arg2, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
      %63 = tosa.concat %62, %20 {axis = 0 : i32} : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
      %64 = "tfl.slice"(%arg3, %21, %63) : (tensor<5x2x2xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?x?xf32>
      %65 = tosa.reshape %36, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
      %66 = tosa.concat %65, %22 {axis = 0 : i32} : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
      %67 = "tfl.slice"(%arg3, %66, %23) : (tensor<5x2x2xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x2x2xf32>
      %68 = tosa.reshape %61, %2 : (tensor<2x2xf32>, !tosa.shape<3>) -> tensor<1x2x2xf32>
      %69 = tosa.concat %64, %68, %67 {axis = 0 : i32} : (tensor<?x?x?xf32>, tensor<1x2x2xf32>, tensor<?x2x2xf32>) -> tensor<5x2x2xf32>
      tosa.yield %40, %36, %69, %61, %59 : tensor<i32>, tensor<i32>, tensor<5x2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
    }
    %34 = tosa.transpose %33#2 {perms = array<i32: 1, 0, 2>} : (tensor<5x2x2xf32>) -> tensor<2x5x2xf32>
    %35 = tosa.concat %34, %32 {axis = 2 : i32} : (tensor<2x5x2xf32>, tensor<2x5x2xf32>) -> tensor<2x5x4xf32>
    return %35 : tensor<2x5x4xf32>
  }
}
