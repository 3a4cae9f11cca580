// x[:, (torch.arange(x.shape[1]) + 4) % x.shape[1]]
module {
  func.func @main(%arg0: tensor<1x18x5xf32>) -> tensor<1x18x5xf32> {
    %0 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]> : tensor<18xi64>}> : () -> tensor<18xi64>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.const_shape  {values = dense<[18, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %3 = tosa.const_shape  {values = dense<[1, 18, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %4 = tosa.const_shape  {values = dense<[1, 1, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %5 = tosa.const_shape  {values = dense<[1, 18, 5, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %6 = tosa.const_shape  {values = dense<[1, 90, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %7 = tosa.const_shape  {values = dense<[90, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %8 = tosa.const_shape  {values = dense<[1, 90]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[1, 18, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %10 = "tosa.const"() <{values = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    %11 = "tosa.const"() <{values = dense<18> : tensor<1xi64>}> : () -> tensor<1xi64>
    %12 = "tosa.const"() <{values = dense<1> : tensor<1xi64>}> : () -> tensor<1xi64>
    %13 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %cst = arith.constant dense<[0, 1, 2, 3, 4]> : tensor<5xi64>
    %14 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %15 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %16 = "tosa.const"() <{values = dense<18> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %17 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %18 = "tosa.const"() <{values = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %19 = "tosa.const"() <{values = dense<[[90, 5, 1]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
    %20 = tosa.cast %0 : (tensor<18xi64>) -> tensor<18xi32>
    %21 = tosa.add %20, %10 : (tensor<18xi32>, tensor<1xi32>) -> tensor<18xi32>
    %22 = tosa.cast %21 : (tensor<18xi32>) -> tensor<18xi64>
    %23 = tosa.intdiv %22, %11 : (tensor<18xi64>, tensor<1xi64>) -> tensor<18xi64>
    %24 = tosa.mul %22, %11, %1 : (tensor<18xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<18xi64>
    %25 = tosa.greater %13, %24 : (tensor<1xi64>, tensor<18xi64>) -> tensor<18xi1>
    %26 = tosa.mul %23, %11, %1 : (tensor<18xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<18xi64>
    %27 = tosa.equal %26, %22 : (tensor<18xi64>, tensor<18xi64>) -> tensor<18xi1>
    %28 = tosa.logical_not %27 : (tensor<18xi1>) -> tensor<18xi1>
    %29 = tosa.sub %23, %12 : (tensor<18xi64>, tensor<1xi64>) -> tensor<18xi64>
    %30 = tosa.logical_and %25, %28 : (tensor<18xi1>, tensor<18xi1>) -> tensor<18xi1>
    %31 = tosa.select %30, %29, %23 : (tensor<18xi1>, tensor<18xi64>, tensor<18xi64>) -> tensor<18xi64>
    %32 = tosa.mul %11, %31, %1 : (tensor<1xi64>, tensor<18xi64>, tensor<1xi8>) -> tensor<18xi64>
    %33 = tosa.sub %22, %32 : (tensor<18xi64>, tensor<18xi64>) -> tensor<18xi64>
    %34 = tosa.reshape %33, %2 : (tensor<18xi64>, !tosa.shape<2>) -> tensor<18x1xi64>
    %35 = tosa.cast %34 : (tensor<18x1xi64>) -> tensor<18x1xi32>
    %36 = tosa.add %35, %16 : (tensor<18x1xi32>, tensor<1x1xi32>) -> tensor<18x1xi32>
    %37 = tosa.greater %15, %35 : (tensor<1x1xi32>, tensor<18x1xi32>) -> tensor<18x1xi1>
    %38 = tosa.select %37, %36, %35 : (tensor<18x1xi1>, tensor<18x1xi32>, tensor<18x1xi32>) -> tensor<18x1xi32>
    %39 = tosa.cast %cst : (tensor<5xi64>) -> tensor<5xi32>
    %40 = tosa.add %39, %18 : (tensor<5xi32>, tensor<1xi32>) -> tensor<5xi32>
    %41 = tosa.greater %17, %39 : (tensor<1xi32>, tensor<5xi32>) -> tensor<5xi1>
    %42 = tosa.select %41, %40, %39 : (tensor<5xi1>, tensor<5xi32>, tensor<5xi32>) -> tensor<5xi32>
    %43 = tosa.reshape %38, %3 : (tensor<18x1xi32>, !tosa.shape<4>) -> tensor<1x18x1x1xi32>
    %44 = tosa.reshape %42, %4 : (tensor<5xi32>, !tosa.shape<4>) -> tensor<1x1x5x1xi32>
    %45 = tosa.tile %14, %5 : (tensor<1x1x1x1xi32>, !tosa.shape<4>) -> tensor<1x18x5x1xi32>
    %46 = tosa.tile %43, %4 : (tensor<1x18x1x1xi32>, !tosa.shape<4>) -> tensor<1x18x5x1xi32>
    %47 = tosa.tile %44, %3 : (tensor<1x1x5x1xi32>, !tosa.shape<4>) -> tensor<1x18x5x1xi32>
    %48 = tosa.concat %45, %46, %47 {axis = 3 : i32} : (tensor<1x18x5x1xi32>, tensor<1x18x5x1xi32>, tensor<1x18x5x1xi32>) -> tensor<1x18x5x3xi32>
    %49 = tosa.reshape %arg0, %6 : (tensor<1x18x5xf32>, !tosa.shape<3>) -> tensor<1x90x1xf32>
    %50 = tosa.reshape %48, %7 : (tensor<1x18x5x3xi32>, !tosa.shape<2>) -> tensor<90x3xi32>
    %51 = tosa.mul %50, %19, %1 : (tensor<90x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<90x3xi32>
    %52 = tosa.reduce_sum %51 {axis = 1 : i32} : (tensor<90x3xi32>) -> tensor<90x1xi32>
    %53 = tosa.reshape %52, %8 : (tensor<90x1xi32>, !tosa.shape<2>) -> tensor<1x90xi32>
    %54 = tosa.gather %49, %53 : (tensor<1x90x1xf32>, tensor<1x90xi32>) -> tensor<1x90x1xf32>
    %55 = tosa.reshape %54, %9 : (tensor<1x90x1xf32>, !tosa.shape<3>) -> tensor<1x18x5xf32>
    return %55 : tensor<1x18x5xf32>
  }
}
