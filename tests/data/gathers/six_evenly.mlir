// x[:, torch.arange(6) * x.shape[1] // 6]
module {
  func.func @main(%arg0: tensor<1x18x5xf32>) -> tensor<1x6x5xf32> {
    %0 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi64>}> : () -> tensor<6xi64>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.const_shape  {values = dense<[6, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.const_shape  {values = dense<[1, 6, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %4 = tosa.const_shape  {values = dense<[1, 1, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %5 = tosa.const_shape  {values = dense<[1, 6, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %6 = tosa.const_shape  {values = dense<[1, 90, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %7 = tosa.const_shape  {values = dense<[30, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<[1, 30]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[1, 6, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %10 = "tosa.const"() <{values = dense<18> : tensor<1xi64>}> : () -> tensor<1xi64>
    %11 = "tosa.const"() <{values = dense<6> : tensor<1xi64>}> : () -> tensor<1xi64>
    %12 = "tosa.const"() <{values = dense<1> : tensor<1xi64>}> : () -> tensor<1xi64>
    %13 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %cst = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi64>
    %14 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %15 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %16 = "tosa.const"() <{values = dense<18> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %17 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %18 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %19 = "tosa.const"() <{values = dense<[[90, 5, 1]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
    %20 = tosa.mul %0, %10, %1 : (tensor<6xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<6xi64>
    %21 = tosa.intdiv %20, %11 : (tensor<6xi64>, tensor<1xi64>) -> tensor<6xi64>
    %22 = tosa.mul %20, %11, %1 : (tensor<6xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<6xi64>
    %23 = tosa.greater %13, %22 : (tensor<1xi64>, tensor<6xi64>) -> tensor<6xi1>
    %24 = tosa.mul %21, %11, %1 : (tensor<6xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<6xi64>
    %25 = tosa.equal %24, %20 : (tensor<6xi64>, tensor<6xi64>) -> tensor<6xi1>
    %26 = tosa.logical_not %25 : (tensor<6xi1>) -> tensor<6xi1>
    %27 = tosa.sub %21, %12 : (tensor<6xi64>, tensor<1xi64>) -> tensor<6xi64>
    %28 = tosa.logical_and %23, %26 : (tensor<6xi1>, tensor<6xi1>) -> tensor<6xi1>
    %29 = tosa.select %28, %27, %21 : (tensor<6xi1>, tensor<6xi64>, tensor<6xi64>) -> tensor<6xi64>
    %30 = tosa.reshape %29, %2 : (tensor<6xi64>, !tosa.shape<2>) -> tensor<6x1xi64>
    %31 = tosa.cast %30 : (tensor<6x1xi64>) -> tensor<6x1xi32>
    %32 = tosa.add %31, %16 : (tensor<6x1xi32>, tensor<1x1xi32>) -> tensor<6x1xi32>
    %33 = tosa.greater %15, %31 : (tensor<1x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi1>
    %34 = tosa.select %33, %32, %31 : (tensor<6x1xi1>, tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x1xi32>
    %35 = tosa.cast %cst : (tensor<5xi64>) -> tensor<5xi32>
    %36 = tosa.add %35, %18 : (tensor<5xi32>, tensor<1xi32>) -> tensor<5xi32>
    %37 = tosa.greater %17, %35 : (tensor<1xi32>, tensor<5xi32>) -> tensor<5xi1>
    %38 = tosa.select %37, %36, %35 : (tensor<5xi1>, tensor<5xi32>, tensor<5xi32>) -> tensor<5xi32>
    %39 = tosa.reshape %34, %3 : (tensor<6x1xi32>, !tosa.shape<4>) -> tensor<1x6x1x1xi32>
    %40 = tosa.reshape %38, %4 : (tensor<5xi32>, !tosa.shape<4>) -> tensor<1x1x5x1xi32>
    %41 = tosa.tile %14, %5 : (tensor<1x1x1x1xi32>, !tosa.shape<4>) -> tensor<1x6x5x1xi32>
    %42 = tosa.tile %39, %4 : (tensor<1x6x1x1xi32>, !tosa.shape<4>) -> tensor<1x6x5x1xi32>
    %43 = tosa.tile %40, %3 : (tensor<1x1x5x1xi32>, !tosa.shape<4>) -> tensor<1x6x5x1xi32>
    %44 = tosa.concat %41, %42, %43 {axis = 3 : i32} : (tensor<1x6x5x1xi32>, tensor<1x6x5x1xi32>, tensor<1x6x5x1xi32>) -> tensor<1x6x5x3xi32>
    %45 = tosa.reshape %arg0, %6 : (tensor<1x18x5xf32>, !tosa.shape<3>) -> tensor<1x90x1xf32>
    %46 = tosa.reshape %44, %7 : (tensor<1x6x5x3xi32>, !tosa.shape<2>) -> tensor<30x3xi32>
    %47 = tosa.mul %46, %19, %1 : (tensor<30x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<30x3xi32>
    %48 = tosa.reduce_sum %47 {axis = 1 : i32} : (tensor<30x3xi32>) -> tensor<30x1xi32>
    %49 = tosa.reshape %48, %8 : (tensor<30x1xi32>, !tosa.shape<2>) -> tensor<1x30xi32>
    %50 = tosa.gather %45, %49 : (tensor<1x90x1xf32>, tensor<1x30xi32>) -> tensor<1x30x1xf32>
    %51 = tosa.reshape %50, %9 : (tensor<1x30x1xf32>, !tosa.shape<3>) -> tensor<1x6x5xf32>
    return %51 : tensor<1x6x5xf32>
  }
}
