// tosashape infer aligned_integer_resize.mlir --resize -i arg0:1x3x4x2 --interpolation factor
// Right: 1x33x49x2 with the three constants unchanged, as TFLite's converter writes DeepLab at another size.
func.func @main(%x: tensor<1x5x5x2xi8>) -> tensor<1x65x65x2xi32> {
  %s = tosa.const_shape {values = dense<[32, 2, 32, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %z = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %s, %z, %z {mode = BILINEAR} : (tensor<1x5x5x2xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x65x65x2xi32>
  return %0 : tensor<1x65x65x2xi32>
}
