module {
  func.func @main(%arg0: tensor<?x?x?x3xf32>) -> tensor<?x?x?x3xf32> attributes {tf.entry_function = {inputs = "x0", outputs = "Identity"}} {
    %0 = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
    %2 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
    %3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %4 = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
    %5 = tosa.const_shape  {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
    %6 = tosa.const_shape  {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
    %7 = "tfl.shape"(%arg0) : (tensor<?x?x?x3xf32>) -> tensor<4xi32>
    %8 = tosa.slice %7, %6, %5 : (tensor<4xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
    %9 = tosa.mul %8, %4, %3 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
    %10 = tosa.intdiv %9, %0 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %11 = tosa.mul %9, %0, %3 : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi32>
    %12 = tosa.mul %0, %10, %3 : (tensor<1xi32>, tensor<2xi32>, tensor<1xi8>) -> tensor<2xi32>
    %13 = tosa.equal %9, %12 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %14 = tosa.logical_not %13 : (tensor<2xi1>) -> tensor<2xi1>
    %15 = tosa.greater %2, %11 : (tensor<1xi32>, tensor<2xi32>) -> tensor<2xi1>
    %16 = tosa.sub %10, %1 : (tensor<2xi32>, tensor<1xi32>) -> tensor<2xi32>
    %17 = tosa.logical_and %14, %15 : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
    %18 = tosa.select %17, %16, %10 : (tensor<2xi1>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %19 = "tfl.resize_nearest_neighbor"(%arg0, %18) <{align_corners = false, half_pixel_centers = true}> : (tensor<?x?x?x3xf32>, tensor<2xi32>) -> tensor<?x?x?x3xf32>
    return %19 : tensor<?x?x?x3xf32>
  }
}
