"""The contents of tensor constants. They are decoded only for the rewrites that must look inside one."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from functools import lru_cache
from math import prod
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import values_attribute
from tosashape.ir.program import Module, Value, producer
from tosashape.ir.syntax import compiled
from tosashape.ir.types import Type, shape_type

CONSTANT_OPS = ("tosa.const", "tosa.const_shape", "arith.constant")

_FLOAT_CODES = {"f16": "<e", "f32": "<f", "f64": "<d"}
_WHOLE_BYTES = {"i1": 1, "index": 8, "bf16": 2, "f16": 2, "f32": 4, "f64": 8} | {
    f"{sign}i{bits}": bits // 8 for sign in ("", "s", "u") for bits in (8, 16, 32, 48, 64)
}
_QUANTISED = r"!quant\.\w+<\s*(?:u|(i))([0-9]+)"


def is_constant(value: Value) -> bool:
    return producer(value, *CONSTANT_OPS) is not None


def storage(element: str) -> str:
    """The type that a constant's entries are written in."""
    quantised = element.startswith("!") and compiled(_QUANTISED).match(element)
    return f"{quantised[1] or 'ui'}{quantised[2]}" if quantised else element


class Dense(NamedTuple):
    """A constant of a static type. `data` is little-endian, in whole bytes for each element, or one for a splat."""

    type: Type
    data: bytes

    @classmethod
    def of(cls, type: Type, numbers: Iterable[float]) -> Dense:
        element = storage(type.element)
        return cls(type, b"".join([_encode(number, element) for number in numbers]))

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.type.sizes

    @property
    def width(self) -> int:
        return _WHOLE_BYTES[storage(self.type.element)]

    @property
    def is_splat(self) -> bool:
        width = self.width
        return bool(self.data) and self.data[width:] == self.data[:-width]

    def in_full(self) -> bytes:
        return self.data * prod(self.sizes) if len(self.data) == self.width else self.data

    def first(self) -> float:
        return _decode(self.data[: self.width], storage(self.type.element))

    def numbers(self) -> list[float]:
        """Integers come as `int`."""
        data, width, element = self.in_full(), self.width, storage(self.type.element)
        return [_decode(data[at : at + width], element) for at in range(0, len(data), width)]


@lru_cache(1024)  # a format remembers its work by identity
def shape_constant(numbers: tuple[int, ...]) -> Dense:
    return Dense.of(shape_type(len(numbers)), numbers)


def is_float(element: str) -> bool:
    return element in _FLOAT_CODES or element == "bf16"


def _encode(number: float, element: str) -> bytes:
    if element == "bf16":
        bits = int.from_bytes(struct.pack("<f", number), "little")
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to_bytes(2, "little")  # to the nearest, ties to even
    if element in _FLOAT_CODES:
        return struct.pack(_FLOAT_CODES[element], number)
    return int(number).to_bytes(_WHOLE_BYTES[element], "little", signed=number < 0)


def _decode(data: bytes, element: str) -> float:
    if element == "bf16":
        data, element = b"\0\0" + data, "f32"
    if element in _FLOAT_CODES:
        number: float = struct.unpack(_FLOAT_CODES[element], data)[0]
        return number
    return int.from_bytes(data, "little", signed=element[0] != "u")


def read_constant(module: Module, value: Value) -> Dense | None:
    """None if the value is no constant, if its data is elided, or if its elements do not fill whole bytes."""
    op, type, element = producer(value, *CONSTANT_OPS), value.type, storage(value.type.element)
    if not (op and type.is_static and element in _WHOLE_BYTES):
        return None
    count, width = prod(type.sizes), _WHOLE_BYTES[element]
    try:
        data = _written(module, op.form.attributes[values_attribute(op.form)], element, count)
    except (BadAttribute, ValueError, OverflowError):
        return None
    if data is None:
        data = module.source.stored(value.name, count * width)
    return Dense(type, data) if data is not None and len(data) in (width, count * width) else None


def _written(module: Module, text: str, element: str, count: int) -> bytes | None:
    literal = module.definitions.literal(text, count * _WHOLE_BYTES[element])
    if isinstance(literal, str):
        return b"".join([_from_word(word, element) for word in compiled(r"[-+\w.]+").findall(literal)])
    if literal and element == "i1" and len(literal) < count and not text.startswith("dense_resource"):
        return _unpacked(literal, count)
    return literal


def _unpacked(bits: bytes, count: int) -> bytes:
    """Booleans were bits before LLVM 23, and a splat one byte of all bits alike."""
    if len(bits) * 8 < count:
        return bytes([bits[0] & 1])
    return bytes([bits[at >> 3] >> (at & 7) & 1 for at in range(count)])


def _from_word(word: str, element: str) -> bytes:
    if word.startswith("0x"):  # of a float, these are its bits
        return int(word, 16).to_bytes(_WHOLE_BYTES[element], "little")
    if word in ("true", "false"):
        return _encode(word == "true", element)
    return _encode(float(word) if is_float(element) else int(word), element)
