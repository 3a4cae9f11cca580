"""Constants as arrays, and arrays as constants. What is decoded is read-only, since it may be shared."""

from __future__ import annotations

import re
from binascii import unhexlify
from functools import lru_cache
from math import prod
from weakref import WeakKeyDictionary

import numpy as np

from tosashape.evaluation.elements import Array, CannotCompute, dtype_of, is_floating
from tosashape.ir.attributes import ALIGNMENT_BYTES
from tosashape.ir.constants import CONSTANT_OPS, Dense
from tosashape.ir.dialect import values_attribute
from tosashape.ir.errors import shorten
from tosashape.ir.program import Module, Operation, Value, producer
from tosashape.ir.types import Type, scalar_type
from tosashape.ir.weights import HOLE, Weights

_WORD = re.compile(r"[-+\w.]+")
_RESOURCE = re.compile(r'dense_resource\s*+<\s*+"?([^">]*?)"?\s*+>')
_DENSE = re.compile(r"(?<![\w@$.])dense(?:_resource)?\s*+<.*", re.DOTALL)
_SPARSE = re.compile(r"sparse\s*+<\s*+(?:(\[\s*+\[.*?\]\s*+\]|\[[^\]]*+\]|[0-9]++)\s*+,([^>]*+))?>", re.DOTALL)
# Edited models share their source's file, and so what is decoded from it, which goes when they do.
# A constant is kept only from its second decoding on, so that a single run never holds all the weights.
_DECODED: WeakKeyDictionary[Weights, dict[str, Array | None]] = WeakKeyDictionary()


def constant_array(module: Module, value: Value) -> Array:
    """Of a value that `is_constant`. A splat is a broadcast view. Raises `CannotCompute`, as for elided weights."""
    op = producer(value, *CONSTANT_OPS)
    assert op is not None
    text = op.form.attributes[values_attribute(op.form)]
    try:
        if value.type.kind == "scalar":
            return _number(text, value.type.element)
        return _dense(module, text, value)
    except CannotCompute as error:
        raise CannotCompute(f"cannot read this constant: {error.message}", module.locate(op)) from None


def initial_array(module: Module, declaration: Operation, read: Value) -> Array | None:
    """What a variable holds before it is written, if anything. `read` is a value that is read from it."""
    attributes = declaration.form.attributes
    if "initial_value" in attributes:
        return _dense(module, attributes["initial_value"], read)
    if written := _DENSE.search(declaration.form.text):
        return _dense(module, written[0], read)
    return _dense(module, "", read) if module.source.stored(read.name, 1) else None


def attribute_array(module: Module, op: Operation, name: str) -> Array:
    """An attribute that holds one number of the result's element type, as a clamp's bounds do."""
    type = scalar_type(op.results[0].type.element)
    if name in op.form.attributes or module.source.suffix != ".tosa":
        return _number(op.form.attributes[name], type.element)
    from tosashape.ir.formats.flatbuffer.file import OutlineSource
    from tosashape.ir.formats.flatbuffer.outline import ORIGIN

    source, origin = module.source, ORIGIN.match(module.source.text, op.end)
    assert isinstance(source, OutlineSource)
    record = origin and source.outline.origins[int(origin[1])].attribute
    data = source.current_graph().first_bytes(record[name], type.element_bytes) if record else b""
    if len(data) < type.element_bytes:
        raise CannotCompute(f"the attribute '{name}' is missing")
    return _elements(np.frombuffer(data, np.uint8), type).reshape(())


def dense_of(array: Array, type: Type) -> Dense:
    """The array as a constant of this type's kind and element, and of its own shape. Equal elements give a splat."""
    typed = type.with_dims(array.shape)
    distinct = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
    rows = _bytes_of(distinct, type)
    if (rows == rows[:1]).all():
        return Dense(typed, rows[:1].tobytes())
    return Dense(typed, (rows if distinct.shape == array.shape else _bytes_of(array, type)).tobytes())


def array_of(dense: Dense) -> Array:
    return _shaped(_elements(np.frombuffer(dense.data, np.uint8), dense.type), dense.sizes)


def _bytes_of(array: Array, type: Type) -> Array:
    flat = np.ascontiguousarray(array, dtype_of(type.element)).reshape(-1, 1)
    return flat.view(np.uint8)[:, : type.element_bytes]


def _dense(module: Module, text: str, value: Value) -> Array:
    type = _literal_type(module, text, value.type)
    if sparse := _SPARSE.match(text):
        return _scattered(module, sparse[1] or "", sparse[2] or "", type)
    return _decoded(module, text, value.name, type)


def _scattered(module: Module, indices: str, values: str, type: Type) -> Array:
    """What no index names is 0. An index without brackets stands for every axis."""
    array, places = np.zeros(type.sizes, dtype_of(type.element)), _from_words(indices, "i64")
    if not len(places):
        return array
    try:
        rows = (places if "[" in indices else places.repeat(array.ndim)).reshape(-1, array.ndim)
        flat = np.ravel_multi_index(tuple(rows.T), array.shape)
    except ValueError:
        raise CannotCompute(f"its indices do not fit {shorten(str(type))}") from None
    array.flat[flat] = _decoded(module, f"dense<{values.strip()}>", "", type.with_dims((len(flat),)))
    return array


def _decoded(module: Module, text: str, name: str, type: Type) -> Array:
    count = prod(type.sizes)
    literal = _left_in_file(module, text)
    if literal is None:
        written = module.definitions.literal(text, max(count, 1) * 8)
        if isinstance(written, str):
            return _shaped(_from_words(written, type.element), type.sizes)
        literal = None if written is None else np.frombuffer(written, np.uint8)
    if literal is None:
        return _shaped(_from_flatbuffer(module, text, name, type), type.sizes)
    if type.element == "i1" and len(literal) < count and not text.startswith("dense_resource"):
        # Booleans were bits before LLVM 23, and a splat one byte of all bits alike.
        literal = np.unpackbits(literal, count=count if 8 * len(literal) >= count else 1, bitorder="little")
    return _shaped(_elements(literal, type), type.sizes)


def _literal_type(module: Module, text: str, result: Type) -> Type:
    """The result's type may be looser than the one that follows the literal."""
    if result.is_static:
        return result
    sizes = re.search(r">\s*+:\s*+tensor\s*+<((?>\s*+[0-9]++\s*+x)*+)\s*+[a-z!]", text)
    if sizes is None:
        raise CannotCompute("its shape is not given")
    return result.with_dims(tuple(map(int, sizes[1].split("x")[:-1])))


def _left_in_file(module: Module, text: str) -> Array | None:
    """The bytes of a long hex string, decoded a piece at a time."""
    resource, weights = _RESOURCE.match(text), module.source.weights
    hole = re.search(f"0x{HOLE}", module.definitions.resources.get(resource[1], "") if resource else text)
    if hole is None or weights is None or not text.startswith("dense"):
        return None
    decoded = _DECODED.setdefault(weights, {})
    if (data := decoded.get(hole[0])) is None:
        data = _from_hex(weights, int(hole[1]), int(hole[2]))
        decoded[hole[0]] = data if hole[0] in decoded else None
    return data[ALIGNMENT_BYTES if resource else 0 :]


def _from_hex(weights: Weights, offset: int, length: int) -> Array:
    data, end = np.empty(length // 2, np.uint8), 0
    for chunk in weights.read(offset, length):
        start, end = end, end + len(chunk) // 2
        try:
            data[start:end] = np.frombuffer(unhexlify(chunk), np.uint8)
        except ValueError:
            raise CannotCompute("its data is not hex") from None
    return data


def _from_flatbuffer(module: Module, text: str, name: str, type: Type) -> Array:
    count, is_packed = prod(type.sizes), type.storage_bits == 4
    size = (count + 1) // 2 if is_packed else count * type.element_bytes
    stored = module.source.stored(name, size)
    if not stored:
        is_absent = stored is not None or "elided" in text or _RESOURCE.match(text)
        raise CannotCompute("its data is not in the file" if is_absent else f"'{shorten(text)}' is no dense literal")
    if len(stored) < size:
        raise CannotCompute(f"it has {len(stored)} bytes of data, and its type takes {size}")
    data = np.frombuffer(stored, np.uint8)
    return _elements(np.stack([data & 15, data >> 4], 1).ravel()[:count] if is_packed else data, type)


def _elements(data: Array, type: Type) -> Array:
    """From bytes, of which each element has a whole number."""
    dtype, width = dtype_of(type.element), type.element_bytes
    if len(data) % width:
        raise CannotCompute(f"{len(data)} bytes are no whole number of {shorten(type.element)} elements")
    if dtype.kind == "b":
        return np.asarray(data != 0)
    if width < dtype.itemsize:
        data = np.pad(data.reshape(-1, width), [(0, 0), (0, dtype.itemsize - width)]).ravel()
    return _sign_extended(data.view(dtype), type.storage_bits)


def _sign_extended(numbers: Array, bits: int) -> Array:
    spare = 8 * numbers.itemsize - bits
    return numbers << spare >> spare if spare and numbers.dtype.kind in "iu" else numbers


def _shaped(flat: Array, sizes: tuple[int, ...]) -> Array:
    if len(flat) not in (1, prod(sizes)):
        raise CannotCompute(f"it has {len(flat)} elements, and its type {prod(sizes)}")
    return np.broadcast_to(flat.reshape(sizes if len(flat) != 1 else ()), sizes)


def _number(text: str, element: str) -> Array:
    return _shaped(_from_words(text.partition(":")[0], element), ())


@lru_cache(4096)
def _from_words(text: str, element: str) -> Array:
    dtype, words = dtype_of(element), _WORD.findall(text)
    try:
        if not is_floating(dtype):
            numbers = [int(word == "true") if word in ("true", "false") else _integer(word) for word in words]
            wrapped = np.array([number % 2**64 for number in numbers], np.uint64).astype(dtype)
            return _sign_extended(wrapped, scalar_type(element).storage_bits)
        with np.errstate(over="ignore"):
            floats = np.array([0 if word.startswith("0x") else float(word) for word in words]).astype(dtype)
        for index, word in enumerate(words if "0x" in text else ()):
            if word.startswith("0x"):  # these are its bits
                floats.view(f"u{dtype.itemsize}")[index] = int(word, 16)
        return floats
    except (ValueError, OverflowError):
        raise CannotCompute(f"'{shorten(text.strip())}' does not hold numbers of type {shorten(element)}") from None


def _integer(word: str) -> int:
    return int(word, 16 if "0x" in word else 10)
