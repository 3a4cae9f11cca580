// tosashape infer halving_an_odd_size.mlir --resize --interpolation factor -i x:1x18x22x2
// As ExecuTorch exports interpolate(scale_factor=0.5, mode="bilinear", recompute_scale_factor=True) at 9x11.
// Right: 1x9x11x2 (or a listed wrong reading).
func.func @main(%x: tensor<1x9x11x2xf32>) -> tensor<1x4x5x2xf32> {
  %scale = tosa.const_shape {values = dense<[8, 18, 10, 22]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[5, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[-5, -6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x9x11x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x5x2xf32>
  return %y : tensor<1x4x5x2xf32>
}
