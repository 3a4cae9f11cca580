func.func @main(%x: tensor<?x?x8x64xf32>, %p: tensor<i1>) -> tensor<?x?x?x?xf32> {
  %pooled = tosa.max_pool2d %x kernel([2, 2]) stride([2, 2]) pad([0, 0, 0, 0]) nan_mode<IGNORE> {note = "kept"} : (tensor<?x?x8x64xf32>) -> tensor<?x?x?x?xf32>
  %moved = tosa.transpose %pooled perms([0, 2, 1, 3]) : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %height = tosa.dim %x axis(1) : (tensor<?x?x8x64xf32>) -> !tosa.shape<1>
  %ones = tosa.const_shape values(dense<1> : tensor<3xindex>) : () -> !tosa.shape<3>
  %multiples = tosa.concat_shape %height, %ones : (!tosa.shape<1>, !tosa.shape<3>) -> !tosa.shape<4>
  %tiled = tosa.tile %moved, %multiples : (tensor<?x?x?x?xf32>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
  %packed = tosa.cast %tiled : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x64x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>>
  %chosen = tosa.cond_if %p (%inner = %tiled) : tensor<i1> (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  ^bb0(%inner: tensor<?x?x?x?xf32>):
    %clamped = tosa.clamp %inner min_val(0.0 : f32) max_val(6.0 : f32) : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
    tosa.yield %clamped : tensor<?x?x?x?xf32>
  } else {
  ^bb0(%inner: tensor<?x?x?x?xf32>):
    tosa.yield %inner : tensor<?x?x?x?xf32>
  }
  %looped = tosa.while_loop (%carried = %chosen) : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%carried: tensor<?x?x?x?xf32>):
    %next = tosa.abs %carried : (tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
    tosa.yield %next : tensor<?x?x?x?xf32>
  }
  return %looped : tensor<?x?x?x?xf32>
}
