"""Writes a random program op by op, and runs each op as it goes, so that the program accepts one known input."""

from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

import numpy as np
from interpreter import Interpreter, Refused
from interpreter_ops import need
from interpreter_parser import parse, read_type

# The forms that a program is written in, and the tool that reads each.
TOOLS = {"LLVM 22": "mlir-opt-22", "LLVM 24": "tosa-opt", "generic": "tosa-opt"}
UNRANKED = "tensor<*xf32>"


class Attribute(NamedTuple):
    key: str
    in_dictionary: str
    in_clause: str
    in_generic: str | None = None


def axis_attribute(axis):
    return Attribute("axis", f"{axis} : i32", f"({axis})")


def list_attribute(key, numbers, bits=64):
    return Attribute(key, f"array<i{bits}: {', '.join(map(str, numbers))}>", f"({list(numbers)})")


def plain_attribute(key, text):
    return Attribute(key, text, f"({text})")


def tensor_type(dims, element="f32"):
    return f"tensor<{'x'.join([*map(str, dims), element])}>"


def sample(shape):
    """Small whole numbers, the same for the same shape, in an order that shows a misplaced element."""
    return (np.arange(np.prod(shape, dtype=int)) * 37 % 101 - 50).astype("float32").reshape(shape)


class Writer:
    highest_rank, most_elements = 5, 400

    def __init__(self, random, laxness):
        self.random, self.laxness = random, laxness
        self.form = random.choice(list(TOOLS))
        self.inputs, self.lines, self.callees = [], [], []
        self.tensors, self.scalars = [], []  # the float tensors and the shapes of length 1 that are in scope
        self.types, self.known = {}, {}
        self.depth, self.in_callee = 0, False
        self._numbers = count()
        self._interpreter = Interpreter("", **laxness)

    def one_in(self, odds):
        return self.random.randrange(odds) == 0

    def new_name(self):
        return f"%v{next(self._numbers)}"

    def shape_of(self, name):
        return self.known[name].shape

    def some_tensor(self):
        return self.random.choice(self.tensors[-2:] if self.one_in(2) else self.tensors)

    def typed(self, names):
        return ", ".join(f"{name}: {self.types[name]}" for name in names)

    def types_of(self, names):
        return ", ".join(self.types[name] for name in names)

    def loose_type(self, shape, static_odds=5):
        """A type that holds for the known run, and says only part of it."""
        if self.one_in(12):
            return UNRANKED
        return tensor_type([size if self.one_in(static_odds) else "?" for size in shape])

    def bind(self, name, declared, value):
        self.types[name], self.known[name] = declared, value
        if declared.startswith("tensor") and declared.endswith("f32>"):
            self.tensors.append(name)
        return name

    def new_input(self, value, declared=None):
        need(not self.in_callee and len(self.inputs) < 4, "no room for another input")
        need(not declared or read_type(declared).admits(value.shape), "an input must fit its type")
        self.inputs.append(name := f"%arg{len(self.inputs)}")
        return self.bind(name, declared or self.loose_type(value.shape), value)

    @contextmanager
    def attempt(self):
        """Takes back what was written if the known run does not survive it."""
        lists = (self.inputs, self.lines, self.callees, self.tensors, self.scalars)
        lengths = list(map(len, lists))
        try:
            yield
        except Refused:
            for each, length in zip(lists, lengths):
                del each[length:]

    @contextmanager
    def region(self, isolated=False):
        """Gives the list that the region's lines go to."""
        outer = self.lines, self.tensors, self.scalars, self.in_callee, self.depth
        self.lines, self.in_callee, self.depth = [], self.in_callee or isolated, self.depth + 1
        self.tensors, self.scalars = ([], []) if isolated else (list(self.tensors), list(self.scalars))
        try:
            yield self.lines
        finally:
            self.lines, self.tensors, self.scalars, self.in_callee, self.depth = outer

    def add_callee(self, text):
        self.callees.append(text)
        self._interpreter.functions |= Interpreter(text).functions

    def write(self, text):
        """Adds one op, if the known run survives it."""
        (op,) = parse(text)
        self._interpreter.execute(op, self.known)
        results = [self.known[name] for name in op.results]
        need(all(each.size <= self.most_elements and each.ndim <= self.highest_rank for each in results), "large")
        self.lines += text.splitlines()

    def define(self, text, declared=None):
        """Adds an op of one result. Without `declared`, `text` ends where the result's type is to follow."""
        name = self.new_name()
        if declared:
            self.write(f"{name} = {text}")
            self.types[name] = declared
            return name
        self.write(f"{name} = {text}{UNRANKED}")
        shape = self.shape_of(name)
        stale = self.laxness.get("forget") and self.one_in(5)
        declared = self.loose_type([size + 1 for size in shape], 1) if stale else self.loose_type(shape, 7)
        self.lines[-1] = self.lines[-1].removesuffix(UNRANKED) + declared
        return self.bind(name, declared, self.known[name])

    def spelled(self, op, operands, *attributes):
        """A TOSA op in the program's form, up to its result's type."""
        uses, signature = ", ".join(operands), f" : ({self.types_of(operands)}) -> "
        if self.form == "generic" or (self.form, op) == ("LLVM 22", "const"):
            entries = ", ".join(f"{each.key} = {each.in_generic or each.in_dictionary}" for each in attributes)
            return f'"tosa.{op}"({uses}){f" <{{{entries}}}>" if entries else ""}{signature}'
        if self.form == "LLVM 24":
            said = " ".join(each.key + each.in_clause for each in attributes)
        else:
            said = ", ".join(f"{each.key} = {each.in_dictionary}" for each in attributes)
            said = said and f"{{{said}}}"
        return " ".join(filter(None, [f"tosa.{op}", uses, said])) + signature

    def op(self, op, operands, *attributes, declared=None):
        return self.define(self.spelled(op, operands, *attributes) + (declared or ""), declared)

    def constant(self, value, element="f32"):
        declared = tensor_type(np.shape(value), element)
        literal = str(np.asarray(value).tolist()).lower()
        return self.op("const", [], plain_attribute("values", f"dense<{literal}> : {declared}"), declared=declared)

    def shape_op(self, op, operands, *attributes, length=1):
        return self.op(op, operands, *attributes, declared=f"!tosa.shape<{length}>")

    def const_shape(self, *entries):
        values = f"dense<{list(map(int, entries))}> : tensor<{len(entries)}xindex>"
        return self.shape_op("const_shape", [], plain_attribute("values", values), length=len(entries))

    def function(self, heading, arguments, lines, results):
        body = [*lines, f"return {', '.join(results)} : {self.types_of(results)}"]
        return f"func.func {heading}({self.typed(arguments)}) -> ({self.types_of(results)}) {{\n{indented(body)}\n}}\n"


def indented(lines):
    return "\n".join(f"  {line}" for line in lines)
