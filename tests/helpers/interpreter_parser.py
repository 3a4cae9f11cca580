"""Reads MLIR text with one op to a line, for the interpreter. It shares no code with the product's reader."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

_VALUE = r"%[\w$.-]+(?:#\d+)?"
_TYPE = r"(?:tensor|memref|!tosa\.shape)<[^<>]*>|\b(?:index|u?i\d+|f\d+)\b"
_OP = re.compile(r'(?:(%[^=]*)=\s*)?"?([a-z_]\w*(?:\.\w+)+|return|call|module)\b"?(.*)')
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_LOCATION = re.compile(r"\bloc\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_QUANTISED = re.compile(r"!quant\.uniform<([iu]\d+)(?:<[^>]*>)?[^>]*>")
_SHORT_NAMES = {"return": "func.return", "call": "func.call", "module": "builtin.module"}
_ELEMENTS = {"i1": "bool", "index": "int64", "i48": "int64", "f16": "float16", "f32": "float32", "f64": "float64"}
_ELEMENTS |= {f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)}
_ELEMENTS |= {f"{prefix}{bits}": f"uint{bits}" for prefix in ("u", "ui") for bits in (8, 16, 32)}


class Unreadable(Exception):
    """The text holds something that the interpreter does not know. This says nothing of the inputs."""


class Type(NamedTuple):
    text: str
    dims: tuple | None  # None if unranked; a dim is None for `?`
    dtype: np.dtype

    def admits(self, shape):
        if self.dims is None:
            return True
        return len(shape) == len(self.dims) and all(dim in (None, size) for dim, size in zip(self.dims, shape))


def read_type(text):
    if found := re.fullmatch(r"!tosa\.shape<(\d+)>", text):
        return Type(text, (int(found[1]),), np.dtype("int64"))
    found = re.fullmatch(r"(?:\w+<)?((?:[\d?*]+x)*)(\w+)(?:,.*)?>?", text)
    if not found or found[2] not in _ELEMENTS:
        raise Unreadable(f"the type {text}")
    sizes = found[1].split("x")[:-1]
    dims = None if sizes == ["*"] else tuple(None if size == "?" else int(size) for size in sizes)
    return Type(text, dims, np.dtype(_ELEMENTS[found[2]]))


def _types(text):
    return [read_type(each) for each in re.findall(_TYPE, text)]


def _arguments(text):
    return [(name, read_type(kind)) for name, kind in re.findall(rf"({_VALUE})\s*:\s*({_TYPE})", text)]


def _without_dictionaries(text):
    while (shorter := re.sub(r"\{[^{}]*\}", "", text)) != text:
        text = shorter
    return text


def read_number(word, dtype):
    if word in ("true", "false"):
        return word == "true"
    if dtype.kind != "f":
        return int(word, 0)
    return np.array(int(word, 16), f"u{dtype.itemsize}").view(dtype)[()] if word.startswith("0x") else float(word)


@dataclass
class Block:
    arguments: list = field(default_factory=list)  # (name, type) pairs
    ops: list = field(default_factory=list)


@dataclass
class Op:
    name: str
    results: list
    text: str  # all that follows the name, but for the regions
    line: int
    resources: dict
    regions: list = field(default_factory=list)
    _integers: dict = field(default_factory=dict)

    @cached_property
    def operands(self):
        unbound = re.sub(rf"{_VALUE}\s*=", "", self.text)
        return [name.removesuffix("#0") for name in re.findall(_VALUE, unbound)]

    @cached_property
    def result_types(self):
        """Empty where the op's form does not plainly show them."""
        text = _without_dictionaries(self.text)
        if self.name == "func.func" and "function_type" in self.text:
            text = self.text.partition("function_type")[2].partition("sym_name")[0]
            text = _without_dictionaries(text).partition("res_attrs")[0]
        if "->" in text:
            return _types(text.rpartition("->")[2])
        if self.name.startswith(("tensor.", "arith.")) and self.name not in ("tensor.dim", "arith.cmpi"):
            return _types(text)[-1:]
        return []

    @cached_property
    def symbol(self):
        """The function that the op defines or calls."""
        return re.search(r'(?:@"?|sym_name = ")([\w$.]+)', self.text)[1]

    def _attribute(self, key, pattern):
        """What follows `key = ` in a dictionary, or `key` in a clause."""
        if found := re.search(rf"(?<![\w.%]){key}(?:\s*=\s*|(?=[(<])){pattern}", self.text):
            return found[1]
        raise Unreadable(f"line {self.line}: {self.name} has no {key}")

    def integers(self, key):
        if key not in self._integers:
            listed = self._attribute(key, r"(?:array<i\d+:?|\(?\[|\()?([-\d,\s]*)")
            self._integers[key] = [int(each) for each in re.findall(r"-?\d+", listed)]
        return self._integers[key]

    def integer(self, key):
        return self.integers(key)[0]

    def word(self, key):
        return self._attribute(key, r'(?:#tosa\.\w+)?[(<"]*([-+\w.]*)')

    def flag(self, key):
        return key in self.text and self.word(key) == "true"

    @cached_property
    def constant(self):
        found = re.search(rf"\bdense(_resource)?<([^<>]*)>\s*:\s*({_TYPE})", self.text)
        if not found:
            (kind,) = self.result_types or [read_type("i1")]
            return np.array(read_number(re.search(r"(?:value = |^\s*)([-+\w.]+)", self.text)[1], kind.dtype))
        body, (_, dims, dtype) = found[2].strip('"'), read_type(found[3])
        if found[1]:
            if body not in self.resources:
                raise Unreadable(f"line {self.line}: the resource {body} is absent")
            entries = np.frombuffer(bytes.fromhex(self.resources[body]), dtype, offset=4)  # after the alignment
        elif found[2].startswith('"'):
            entries = np.frombuffer(bytes.fromhex(body[2:]), dtype)
            if dtype.kind == "b" and len(entries) < prod(dims):
                entries = np.resize(np.unpackbits(entries.view("uint8"), bitorder="little"), prod(dims))
        else:
            entries = np.array([read_number(word, dtype) for word in re.findall(r"[-+\w.]+", body)])
        entries = entries.astype(dtype)
        return np.full(dims, entries[0]) if len(entries) == 1 else entries.reshape(dims)


def _plain(line):
    """The line without what could be mistaken for structure: free text, comments, locations and quantisation."""
    line = _STRING.sub(lambda found: found[0] if re.fullmatch(r'"[\w$.]*"', found[0]) else '""', line)
    return _QUANTISED.sub(r"\1", _LOCATION.sub("", line.partition("//")[0])).strip()


def _result_names(text):
    names = []
    for name, count in re.findall(rf"({_VALUE})(?::(\d+))?", text or ""):
        names += [name, *(f"{name}#{index}" for index in range(1, int(count or 1)))]
    return names


def _first_block(op):
    """A custom form names its first region's arguments in the op's own line."""
    if op.name == "func.func":
        return Block(_arguments(op.text))
    names = re.findall(rf"({_VALUE})\s*=", op.text)
    before, _, after = _without_dictionaries(op.text).partition("->")
    if op.name == "scf.for":
        return Block(list(zip(names, _types(f"index {after}"))))
    types = _types(before)
    return Block(list(zip(names, types[len(types) - len(names) :])))


def parse(text):
    """The ops at the top of the text."""
    text, _, trailer = text.partition("{-#")
    resources = dict(re.findall(r'([\w$.]+)"?\s*:\s*"0x(\w*)"', trailer))
    top = Op("builtin.module", [], "", 0, resources, [Block()])
    open_ops = [top]
    for number, line in enumerate(map(_plain, text.splitlines()), 1):
        block = open_ops[-1].regions[-1]
        if not line or line.startswith("#"):
            continue
        if line.startswith("^"):
            block.arguments = _arguments(line)
        elif line.startswith("}") and len(open_ops) > 1:
            if line.endswith("{"):
                open_ops[-1].regions.append(Block())
            else:
                open_ops.pop().text += line.lstrip("})")
        elif found := _OP.fullmatch(line):
            name = _SHORT_NAMES.get(found[2], found[2])
            op = Op(name, _result_names(found[1]), found[3].removesuffix("{").removesuffix("("), number, resources)
            block.ops.append(op)
            if line.endswith("{"):
                op.regions.append(_first_block(op))
                open_ops.append(op)
        else:
            raise Unreadable(f"line {number}: {line[:200]}")
    if len(open_ops) > 1:
        raise Unreadable(f"line {open_ops[-1].line}: this region is not closed")
    return top.regions[0].ops
