// Most of what the text of today's dialect can hold.
#here = loc("net.py":3:1)
#halves = array<i64: 2, 2>
#sizes = dense<[-1, 16]> : tensor<2xindex>
!byte = !quant.uniform<i8:f32, 0.5:-3>
!image = tensor<?x?x8x4xf32>
module @net attributes {net.note = "a } and a // in a string"} {
  func.func private @declared(tensor<?xf32>) -> tensor<?xf32>
  func.func @main(%x: !image {tosa.tensor_name = "pixels"} loc(#here), %q: tensor<?x4x!byte>, %s: tensor<?x8x8xf32>, %e: tensor<?x3xf32, "tag">) -> (tensor<*xf32> {tosa.tensor_name = "rows"}, tensor<?x?x!byte>, tensor<?x?x?xf32>, tensor<?x?xf32, "tag">) {
    %pooled = tosa.max_pool2d %x {kernel = #halves, pad = array<i64: 0, 0, 0, 0>, stride = #halves} : (!image) -> tensor<?x?x?x?xf32> loc(#here)
    %shape = tosa.const_shape {values = #sizes} : () -> !tosa.shape<2>
    %rows = tosa.reshape %pooled, %shape : (tensor<?x?x?x?xf32>, !tosa.shape<2>) -> tensor<*xf32> loc(fused["a", "b (c"])
    %twice = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
    %tiled = tosa.tile %q, %twice : (tensor<?x4x!byte>, !tosa.shape<2>) -> tensor<?x?x!byte>
    %fft:2 = tosa.rfft2d %s : (tensor<?x8x8xf32>) -> (tensor<?x?x?xf32>, tensor<?x?x?xf32>)
    %sum = tosa.add %fft#0, %fft#1 : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %again = tosa.add %sum, %fft#1 : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
    %hex = tosa.const_shape {values = dense<"0x01000000000000000300000000000000"> : tensor<2xindex>} : () -> !tosa.shape<2>
    %tagged = tosa.tile %e, %hex : (tensor<?x3xf32, "tag">, !tosa.shape<2>) -> tensor<?x?xf32, "tag">
    %blob = "tosa.const"() <{values = dense_resource<weights> : tensor<2xf32>}> : () -> tensor<2xf32>
    return %rows, %tiled, %again, %tagged : tensor<*xf32>, tensor<?x?x!byte>, tensor<?x?x?xf32>, tensor<?x?xf32, "tag">
  } loc(#here)
}
{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F00000040"
    }
  }
#-}
