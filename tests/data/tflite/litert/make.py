"""Writes the files beside it. It needs TensorFlow, Keras 3, ai-edge-litert and tosa-converter-for-tflite.

Most models are built op by op, since no converter writes all of these options. NAME.mlir is the TOSA at the first size,
and outputs.npz has what LiteRT computes at each size, as NAME.SIZE.in and NAME.SIZE.out.
"""

import struct
import tempfile
from functools import partial
from pathlib import Path

import flatbuffers
import keras
import numpy as np
import tensorflow as tf
import tosa_converter_for_tflite as converter
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

HERE = Path(__file__).parent
OPS, ACTIVATIONS = schema.BuiltinOperator, schema.ActivationFunctionType
TYPES = {"float32": schema.TensorType.FLOAT32, "float16": schema.TensorType.FLOAT16, "int8": schema.TensorType.INT8}
ABSENT = -1


def made(kind, **fields):
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


class Graph:
    def __init__(self, shape):
        self.tensors, self.buffers, self.ops, self.codes = [], [made("Buffer")], [], []
        self.random = np.random.default_rng(0)
        self.input = self.tensor(shape)

    def tensor(self, shape, dtype="float32", **fields):
        name = f"t{len(self.tensors)}"
        self.tensors.append(made("Tensor", shape=list(shape), type=TYPES[dtype], name=name, **fields))
        return len(self.tensors) - 1

    def constant(self, array, shape=None, **fields):
        self.buffers.append(made("Buffer", data=np.frombuffer(array.tobytes(), "u1")))
        return self.tensor(shape or array.shape, array.dtype.name, buffer=len(self.buffers) - 1, **fields)

    def weights(self, *shape):
        return self.constant(self.random.uniform(-1, 1, shape).astype("f4"))

    def op(self, code, inputs, output, options=None, custom=None, **fields):
        self.codes.append(made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, customCode=custom))
        if options:
            kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
            fields |= {"builtinOptions": options, "builtinOptionsType": kind}
        self.ops.append(made("Operator", opcodeIndex=len(self.ops), inputs=inputs, outputs=[output], **fields))
        return output

    def packed(self, output):
        graph = made("SubGraph", tensors=self.tensors, inputs=[self.input], outputs=[output], operators=self.ops)
        model = made("Model", version=3, operatorCodes=self.codes, subgraphs=[graph], buffers=self.buffers)
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def lstm(graph, shape, has="", layers=1, activation="TANH", **options):
    has, value, cells = has.split(), graph.input, 4
    batch, units = shape[options.get("timeMajor", 0)], 2 if "projection" in has else cells

    def for_gates(*shape, gates="ifco", wanted=True):
        absent = "i" * ("coupled" in has) if wanted else gates
        return [ABSENT if gate in absent else graph.weights(*shape) for gate in gates]

    for layer in range(layers):
        inputs = [value, *for_gates(cells, units if layer else shape[2])]
        inputs += for_gates(cells) if "diagonal" in has else for_gates(cells, units)
        inputs += for_gates(cells, gates="ifo", wanted="peepholes" in has) + for_gates(cells)
        inputs.append(graph.weights(units, cells) if "projection" in has else ABSENT)
        inputs.append(graph.weights(units) if "bias" in has else ABSENT)
        inputs += [graph.tensor([batch, size], isVariable=True) for size in (units, cells)]
        inputs += for_gates(cells, wanted="norm" in has)
        options |= {"fusedActivationFunction": getattr(ACTIVATIONS, activation)}
        table = made("UnidirectionalSequenceLSTMOptions", diagonalRecurrentTensors="diagonal" in has, **options)
        value = graph.op(OPS.UNIDIRECTIONAL_SEQUENCE_LSTM, inputs, graph.tensor([*shape[:2], units]), table)
    return value


def transposed(graph, shape, kernel, strides, same):
    N, *sizes, C = shape
    sizes = [size * s if same else (size - 1) * s + k for size, k, s in zip(sizes, kernel, strides)]
    inputs, output = [graph.input, graph.weights(2, *kernel, C), graph.weights(2)], graph.tensor([N, *sizes, 2])
    options = list(struct.pack("<3i", 1 if same else 2, *strides[::-1]))
    return graph.op(OPS.CUSTOM, inputs, output, custom="Convolution2DTransposeBias", customOptions=options)


def compressed(array, order, sparse_levels, blocks):
    """The stored entries, and TFLite's description of where they lie. `blocks` has a size for some axes."""
    split = [(size // blocks.get(axis, 1), blocks.get(axis, 1)) for axis, size in enumerate(array.shape)]
    array = array.reshape(np.ravel(split))
    axes = [2 * axis for axis in range(len(split))] + [2 * axis + 1 for axis in blocks]
    array = np.moveaxis(array, [axes[each] for each in order], range(len(order)))
    parts, levels = [array], []
    for level, size in enumerate(array.shape[: len(order)]):
        kept = [[at for at in range(size) if level not in sparse_levels or part[at].any()] for part in parts]
        parts = [part[at] for part, indices in zip(parts, kept) for at in indices]
        lists = {"arraySegments": np.cumsum([0, *map(len, kept)]), "arrayIndices": np.concatenate(kept)}
        fields = {name: made("Int32Vector", values=each.astype("i4")) for name, each in lists.items()}
        fields |= {f"{name}Type": schema.SparseIndexVector.Int32Vector for name in lists}
        fields = {"format": schema.DimensionType.SPARSE_CSR, **fields}
        levels.append(made("DimensionMetadata", **fields if level in sparse_levels else {"denseSize": size}))
    return np.ravel(parts), made("SparsityParameters", traversalOrder=order, blockMap=list(blocks), dimMetadata=levels)


def sparse(graph, shape, order, sparse_levels, blocks, dtype="float32", densified=True):
    """A dense layer of 24 units."""
    weights = graph.random.uniform(-1, 1, (24, shape[1])) * (graph.random.random((24, shape[1])) < 0.25)
    weights[4:8] = 0
    quantised = {"quantization": made("QuantizationParameters", scale=[1 / 127], zeroPoint=[0])}
    weights, fields = (weights * 127, quantised) if dtype == "int8" else (weights, {})
    stored, sparsity = compressed(weights.astype(dtype), order, sparse_levels, blocks)
    value = graph.constant(stored, weights.shape, sparsity=sparsity, **fields)
    if densified:
        value = graph.op(OPS.DENSIFY, [value], graph.tensor(weights.shape, dtype, **fields))
    if dtype != "float32":
        value = graph.op(OPS.DEQUANTIZE, [value], graph.tensor(weights.shape))
    inputs, options = [graph.input, value, graph.weights(24)], made("FullyConnectedOptions")
    return graph.op(OPS.FULLY_CONNECTED, inputs, graph.tensor([shape[0], 24]), options)


def from_keras(shape):
    """Keras 3 writes its recurrent layers as loops."""
    keras.utils.set_random_seed(0)
    layer = keras.layers.Bidirectional(keras.layers.LSTM(2, return_sequences=True))
    model = keras.Sequential([keras.Input(batch_shape=shape), layer])
    return tf.lite.TFLiteConverter.from_keras_model(model).convert()


def op_by_op(build, shape):
    graph = Graph(shape)
    return graph.packed(build(graph, shape))


SEQUENCES, IMAGES, ROWS = [(1, 5, 3), (3, 7, 3)], [(1, 4, 6, 3), (3, 5, 7, 3)], [(1, 8), (3, 8)]
MODELS = {
    "lstm_stacked": (partial(lstm, layers=2, cellClip=10.0), [*SEQUENCES, (1, 70, 3)]),
    "lstm_time_major": (partial(lstm, timeMajor=True, activation="RELU"), [(5, 1, 3), (7, 3, 3)]),
    "lstm_everything": (partial(lstm, has="peepholes projection bias norm", cellClip=0.6, projClip=0.5), SEQUENCES),
    "lstm_coupled": (partial(lstm, has="coupled peepholes projection", activation="RELU6"), SEQUENCES),
    "lstm_diagonal": (partial(lstm, has="diagonal", activation="RELU_N1_TO_1", projClip=0.1), SEQUENCES),
    "mediapipe_same": (partial(transposed, kernel=(4, 5), strides=(2, 3), same=True), IMAGES),
    "mediapipe_odd": (partial(transposed, kernel=(3, 4), strides=(2, 1), same=True), IMAGES),
    "mediapipe_valid": (partial(transposed, kernel=(3, 3), strides=(2, 3), same=False), IMAGES),
    "sparse_rows": (partial(sparse, order=[0, 1], sparse_levels=[1], blocks={}, dtype="float16"), ROWS),
    "sparse_columns": (partial(sparse, order=[1, 0], sparse_levels=[0, 1], blocks={}), ROWS),
    "sparse_blocks": (partial(sparse, order=[0, 1, 2, 3], sparse_levels=[0, 1], blocks={0: 4, 1: 2}), ROWS),
    "sparse_int8": (partial(sparse, order=[0, 1], sparse_levels=[1], blocks={}, dtype="int8"), ROWS),
    "sparse_layer": (partial(sparse, order=[0, 1, 2], sparse_levels=[1], blocks={1: 4}, densified=False), ROWS),
}


def computed(model, given):
    interpreter = Interpreter(model_content=model)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], given)
    interpreter.invoke()
    return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])


def convert(model, name):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.tflite")).write_bytes(model)
        text = converter.TosaConverterOutputFormat.Text
        converter.tflite_flatbuffer_to_tosa_mlir(str(path), str(HERE / f"{name}.mlir"), text)


if __name__ == "__main__":
    arrays = {}
    makers = {name: (partial(op_by_op, build), shapes) for name, (build, shapes) in MODELS.items()}
    for name, (make, shapes) in (makers | {"keras_loops": (from_keras, [(2, 5, 3)])}).items():
        for shape in shapes:
            model, random = make(shape), np.random.default_rng(1)
            if shape == shapes[0]:
                convert(model, name)
            case, given = f"{name}.{'x'.join(map(str, shape))}", random.normal(size=shape).astype("f4")
            arrays |= {f"{case}.in": given, f"{case}.out": computed(model, given)}
    np.savez_compressed(HERE / "outputs.npz", **arrays)
