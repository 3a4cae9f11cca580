// F.pad(x, (1, 2), "circular")
module {
  func.func @main(%arg0: tensor<1x2x6xf32>) -> tensor<1x2x9xf32> {
    %0 = "tosa.const"() <{values = dense<[[18, 9, 1]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1x2x6x1xi32>}> : () -> tensor<1x2x6x1xi32>
    %2 = "tosa.const"() <{values = dense<[[[[0], [0], [0], [0], [0], [0]], [[1], [1], [1], [1], [1], [1]]]]> : tensor<1x2x6x1xi32>}> : () -> tensor<1x2x6x1xi32>
    %3 = tosa.const_shape  {values = dense<[1, 12, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %4 = tosa.const_shape  {values = dense<[12, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %6 = tosa.const_shape  {values = dense<[1, 12]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %7 = tosa.const_shape  {values = dense<[1, 2, 9]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %8 = tosa.const_shape  {values = dense<[1, 2, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %9 = tosa.const_shape  {values = dense<[0, 0, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %10 = "tosa.const"() <{values = dense<0> : tensor<1x2x1x1xi32>}> : () -> tensor<1x2x1x1xi32>
    %11 = "tosa.const"() <{values = dense<[[[[0]], [[1]]]]> : tensor<1x2x1x1xi32>}> : () -> tensor<1x2x1x1xi32>
    %12 = tosa.const_shape  {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %13 = tosa.const_shape  {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %14 = tosa.const_shape  {values = dense<[1, 2, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %15 = tosa.const_shape  {values = dense<[0, 0, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %16 = "tosa.const"() <{values = dense<0> : tensor<1x2x2x1xi32>}> : () -> tensor<1x2x2x1xi32>
    %17 = "tosa.const"() <{values = dense<[[[[0], [0]], [[1], [1]]]]> : tensor<1x2x2x1xi32>}> : () -> tensor<1x2x2x1xi32>
    %18 = tosa.const_shape  {values = dense<[1, 4, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %19 = tosa.const_shape  {values = dense<[4, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %20 = tosa.const_shape  {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %21 = "tosa.const"() <{values = dense<[[[[1], [2], [3], [4], [5], [6]], [[1], [2], [3], [4], [5], [6]]]]> : tensor<1x2x6x1xi32>}> : () -> tensor<1x2x6x1xi32>
    %22 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x18x1xf32>}> : () -> tensor<1x18x1xf32>
    %23 = "tosa.const"() <{values = dense<[[[[7], [8]], [[7], [8]]]]> : tensor<1x2x2x1xi32>}> : () -> tensor<1x2x2x1xi32>
    %24 = tosa.concat %1, %2, %21 {axis = 3 : i32} : (tensor<1x2x6x1xi32>, tensor<1x2x6x1xi32>, tensor<1x2x6x1xi32>) -> tensor<1x2x6x3xi32>
    %25 = tosa.reshape %arg0, %3 : (tensor<1x2x6xf32>, !tosa.shape<3>) -> tensor<1x12x1xf32>
    %26 = tosa.reshape %24, %4 : (tensor<1x2x6x3xi32>, !tosa.shape<2>) -> tensor<12x3xi32>
    %27 = tosa.mul %26, %0, %5 : (tensor<12x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<12x3xi32>
    %28 = tosa.reduce_sum %27 {axis = 1 : i32} : (tensor<12x3xi32>) -> tensor<12x1xi32>
    %29 = tosa.reshape %28, %6 : (tensor<12x1xi32>, !tosa.shape<2>) -> tensor<1x12xi32>
    %30 = tosa.scatter %22, %29, %25 : (tensor<1x18x1xf32>, tensor<1x12xi32>, tensor<1x12x1xf32>) -> tensor<1x18x1xf32>
    %31 = tosa.reshape %30, %7 : (tensor<1x18x1xf32>, !tosa.shape<3>) -> tensor<1x2x9xf32>
    %32 = tosa.slice %31, %9, %8 : (tensor<1x2x9xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x2x1xf32>
    %33 = tosa.concat %10, %11, %10 {axis = 3 : i32} : (tensor<1x2x1x1xi32>, tensor<1x2x1x1xi32>, tensor<1x2x1x1xi32>) -> tensor<1x2x1x3xi32>
    %34 = tosa.reshape %33, %12 : (tensor<1x2x1x3xi32>, !tosa.shape<2>) -> tensor<2x3xi32>
    %35 = tosa.mul %34, %0, %5 : (tensor<2x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<2x3xi32>
    %36 = tosa.reduce_sum %35 {axis = 1 : i32} : (tensor<2x3xi32>) -> tensor<2x1xi32>
    %37 = tosa.reshape %36, %13 : (tensor<2x1xi32>, !tosa.shape<2>) -> tensor<1x2xi32>
    %38 = tosa.scatter %30, %37, %32 : (tensor<1x18x1xf32>, tensor<1x2xi32>, tensor<1x2x1xf32>) -> tensor<1x18x1xf32>
    %39 = tosa.reshape %38, %7 : (tensor<1x18x1xf32>, !tosa.shape<3>) -> tensor<1x2x9xf32>
    %40 = tosa.slice %39, %15, %14 : (tensor<1x2x9xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x2x2xf32>
    %41 = tosa.concat %16, %17, %23 {axis = 3 : i32} : (tensor<1x2x2x1xi32>, tensor<1x2x2x1xi32>, tensor<1x2x2x1xi32>) -> tensor<1x2x2x3xi32>
    %42 = tosa.reshape %40, %18 : (tensor<1x2x2xf32>, !tosa.shape<3>) -> tensor<1x4x1xf32>
    %43 = tosa.reshape %41, %19 : (tensor<1x2x2x3xi32>, !tosa.shape<2>) -> tensor<4x3xi32>
    %44 = tosa.mul %43, %0, %5 : (tensor<4x3xi32>, tensor<1x3xi32>, tensor<1xi8>) -> tensor<4x3xi32>
    %45 = tosa.reduce_sum %44 {axis = 1 : i32} : (tensor<4x3xi32>) -> tensor<4x1xi32>
    %46 = tosa.reshape %45, %20 : (tensor<4x1xi32>, !tosa.shape<2>) -> tensor<1x4xi32>
    %47 = tosa.scatter %38, %46, %42 : (tensor<1x18x1xf32>, tensor<1x4xi32>, tensor<1x4x1xf32>) -> tensor<1x18x1xf32>
    %48 = tosa.reshape %47, %7 : (tensor<1x18x1xf32>, !tosa.shape<3>) -> tensor<1x2x9xf32>
    return %48 : tensor<1x2x9xf32>
  }
}
