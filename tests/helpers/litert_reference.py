"""LiteRT's outputs at another size, from a copy of a .tflite file that says what its source means at that size.

It is for networks that halve their maps, rounding up, whose pools are global and whose resizes match a map.
"""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

OPS = schema.BuiltinOperator
HALVINGS = 5


def outputs_at_any_size(path, samples):
    """Sample by sample. A model that ends in PoseNet's decoder gives that op's inputs."""
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    last = model.operatorCodes[graph.operators[-1].opcodeIndex]
    if last.customCode == b"PosenetDecoderOp":
        graph.outputs = graph.operators.pop().inputs
    _resize(model, samples.shape[1:3])
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    # Only the reference kernels round as TOSA does, and only the default ones have MediaPipe's op.
    kernels = OpResolverType.AUTO if samples.dtype.kind == "f" else OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_content=bytes(builder.Output()), experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    outputs = []
    for sample in samples:
        interpreter.set_tensor(graph.inputs[0], sample[None])
        interpreter.invoke()
        outputs.append([interpreter.get_tensor(index) for index in graph.outputs])
    return [np.concatenate(each) for each in zip(*outputs)]


def _is_a_map(model, op):
    """As opposed to weights, which are dequantised from a constant."""
    return model.buffers[model.subgraphs[0].tensors[op.inputs[0]].buffer].data is None


def _resize(model, size):
    graph = model.subgraphs[0]
    source = graph.tensors[graph.inputs[0]]
    levels = [
        {-(-old // 2**level): -(-new // 2**level) for level in range(HALVINGS + 1)}
        for old, new in zip(source.shape[1:3], size)
    ]

    def at_new_size(tensor):
        return [level.get(old, old) for level, old in zip(levels, tensor.shape[1:3])]

    shapes = [(source, size)]
    for at, op in enumerate(graph.operators):
        code, options = model.operatorCodes[op.opcodeIndex], op.builtinOptions
        kind, operand = max(code.builtinCode, code.deprecatedBuiltinCode), graph.tensors[op.inputs[0]]
        if kind == OPS.AVERAGE_POOL_2D:
            options.filterHeight, options.filterWidth = options.strideH, options.strideW = at_new_size(operand)
        elif kind == OPS.RESIZE_BILINEAR:
            buffer = schema.BufferT()
            buffer.data = np.array(at_new_size(graph.tensors[op.outputs[0]]), "int32").view("uint8")
            graph.tensors[op.inputs[1]].buffer = len(model.buffers)
            model.buffers.append(buffer)
        elif code.customCode == b"Convolution2DTransposeBias":  # with it, LiteRT goes by the declared shapes
            maps = [graph.tensors[each.outputs[0]] for each in graph.operators[:at] if _is_a_map(model, each)]
            shapes += [(each, at_new_size(each)) for each in maps]
            doubled = [2 * each for each in at_new_size(operand)]
            shapes += [(graph.tensors[each.outputs[0]], doubled) for each in graph.operators[at:]]
    for tensor, (height, width) in shapes:
        tensor.shape = [1, height, width, tensor.shape[3]]
