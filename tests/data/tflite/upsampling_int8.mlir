module {
  func.func @main(%arg0: tensor<?x?x?x3xi8>) -> tensor<?x?x?x3xi8> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %2 = tosa.const_shape  {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
    %3 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %4 = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %5 = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
    %6 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xi8>) -> tensor<4xi32>
    %7 = tosa.slice %6, %3, %3 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %8 = tosa.reshape %7, %2 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %9 = tosa.mul %8, %5, %1 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %10 = tosa.slice %6, %0, %3 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xi32>
    %11 = tosa.reshape %10, %2 : (tensor<1xi32>, !tosa.shape<0>) -> tensor<i32>
    %12 = tosa.mul %11, %4, %1 : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    %13 = tosa.reshape %9, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %14 = tosa.reshape %12, %3 : (tensor<i32>, !tosa.shape<1>) -> tensor<1xi32>
    %15 = tosa.concat %13, %14 {axis = 0 : i32} : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
    %16 = "tfl.resize_bilinear"(%arg0, %15) <{align_corners = false, half_pixel_centers = true}> : (tensor<?x?x?x3xi8>, tensor<2xi32>) -> tensor<?x?x?x3xi8>
    return %16 : tensor<?x?x?x3xi8>
  }
}
