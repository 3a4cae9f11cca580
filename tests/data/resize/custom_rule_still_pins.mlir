// tosashape infer custom_rule_still_pins.mlir --rules custom_rule_still_pins.py --resize -i arg0:1x6x8x4
// Right: result 1x12x16x1, and batch 3 works too.
func.func @main(%x: tensor<1x5x7x4xf32>) -> tensor<1x10x14x1xf32> {
  %w = "tosa.const"() <{values = dense<0.5> : tensor<1x2x2x4xf32>}> : () -> tensor<1x2x2x4xf32>
  %b = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.custom %x, %w, %b {domain_name = "TFL", implementation_attrs = "\01\00\00\00\02\00\00\00\02\00\00\00", operator_name = "Convolution2DTransposeBias"} : (tensor<1x5x7x4xf32>, tensor<1x2x2x4xf32>, tensor<1xf32>) -> tensor<1x10x14x1xf32>
  return %0 : tensor<1x10x14x1xf32>
}
