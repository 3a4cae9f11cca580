// x[:, torch.tensor([0, x.shape[1] - 1])]
module {
  func.func @main(%arg0: tensor<1x18x5xf32>) -> tensor<1x2x5xf32> {
    %0 = tosa.const_shape  {values = dense<[1, 2, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %1 = tosa.const_shape  {values = dense<[1, 1, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %2 = tosa.const_shape  {values = dense<[1, 2, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %3 = tosa.const_shape  {values = dense<[1, 90, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %4 = tosa.const_shape  {values = dense<[10, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %6 = tosa.const_shape  {values = dense<[1, 10]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<[1, 2, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %cst = arith.constant dense_resource<torch_tensor_2_torch.int64> : tensor<2x1xi64>
    %cst_0 = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi64>
    %8 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %9 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %10 = "tosa.const"() <{values = dense<18> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %11 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %12 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %13 = "tosa.const"() <{values = dense<[[90, 5, 1]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
    %14 = tosa.cast %cst : (tensor<2x1xi64>) -> tensor<2x1xi32>
    %15 = tosa.add %14, %10 : (tensor<2x1xi32>, tensor<1x1xi32>) -> tensor<2x1xi32>
    %16 = tosa.greater %9, %14 : (tensor<1x1xi32>, tensor<2x1xi32>) -> tensor<2x1xi1>
    %17 = tosa.select %16, %15, %14 : (tensor<2x1xi1>, tensor<2x1xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
    %18 = tosa.cast %cst_0 : (tensor<5xi64>) -> tensor<5xi32>
    %19 = tosa.add %18, %12 : (tensor<5xi32>, tensor<1xi32>) -> tensor<5xi32>
    %20 = tosa.greater %11, %18 : (tensor<1xi32>, tensor<5xi32>) -> tensor<5xi1>
    %21 = tosa.select %20, %19, %18 : (tensor<5xi1>, tensor<5xi32>, tensor<5xi32>) -> tensor<5xi32>
    %22 = tosa.reshape %17, %0 : (tensor<2x1xi32>, !tosa.shape<4>) -> tensor<1x2x1x1xi32>
    %23 = tosa.reshape %21, %1 : (tensor<5xi32>, !tosa.shape<4>) -> tensor<1x1x5x1xi32>
    %24 = tosa.tile %8, %2 : (tensor<1x1x1x1xi32>, !tosa.shape<4>) -> tensor<1x2x5x1xi32>
    %25 = tosa.tile %22, %1 : (tensor<1x2x1x1xi32>, !tosa.shape<4>) -> tensor<1x2x5x1xi32>
    %26 = tosa.tile %23, %0 : (tensor<1x1x5x1xi32>, !tosa.shape<4>) -> tensor<1x2x5x1xi32>
    %27 = tosa.concat %24, %25, %26 {axis = 3 : i32} : (tensor<1x2x5x1xi32>, tensor<1x2x5x1xi32>, tensor<1x2x5x1xi32>) -> tensor<1x2x5x3xi32>
    %28 = tosa.reshape %arg0, %3 : (tensor<1x18x5xf32>, !tosa.shape<3>) -> tensor<1x90x1xf32>
    %29 = tosa.reshape %27, %4 : (tensor<1x2x5x3xi32>, !tosa.shape<2>) -> tensor<10x3xi32>
    %30 = tosa.mul %29, %13, %5 : (tensor<10x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<10x3xi32>
    %31 = tosa.reduce_sum %30 {axis = 1 : i32} : (tensor<10x3xi32>) -> tensor<10x1xi32>
    %32 = tosa.reshape %31, %6 : (tensor<10x1xi32>, !tosa.shape<2>) -> tensor<1x10xi32>
    %33 = tosa.gather %28, %32 : (tensor<1x90x1xf32>, tensor<1x10xi32>) -> tensor<1x10x1xf32>
    %34 = tosa.reshape %33, %7 : (tensor<1x10x1xf32>, !tosa.shape<3>) -> tensor<1x2x5xf32>
    return %34 : tensor<1x2x5xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_2_torch.int64: "0x0800000000000000000000001100000000000000"
    }
  }
#-}
