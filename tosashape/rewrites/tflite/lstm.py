"""An LSTM, written out step by step. Each tensor has the sequence's two leading axes, a 1, and the channels."""

from __future__ import annotations

import struct
from functools import reduce
from math import prod

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.constants import Dense, read_constant
from tosashape.ir.errors import shorten
from tosashape.ir.program import Module, Operation, Value
from tosashape.ir.types import Type
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.tflite.lowering import CannotLower, Lowering, known_sizes
from tosashape.rules import tflite

_MOST_STEPS = 4096
_MOST_JOINED = 64  # by one concat, at level 8K
_EPSILON = 1e-8  # of TFLite's layer normalisation
_POSITIONS = tflite.lstm.positions(len(tflite.lstm.operands))


def lstm(at: Lowering) -> Value:
    at.require_floats(*at.operands)
    return _Lstm(at).unrolled()


def fit_states(new: NewOps, op: Operation) -> None:
    """Give an LSTM that stays the states for its batch."""
    dims = op.operands[0].type.dims or ()
    batch = dims[tflite.batch_axis(op.form.attributes)] if len(dims) == 3 else None
    for index in (_POSITIONS["output_state"], _POSITIONS["cell_state"]):
        state = _stand_in(new.patch.module, op.operands[index])
        if batch and state and len(state.sizes) == 2 and state.sizes[0] != batch:
            new.set_constant(index, Dense(state.type.with_dims((batch, state.sizes[1])), state.data[: state.width]))


def _stand_in(module: Module, state: Value) -> Dense | None:
    """TFLite's states are variables that start at 0. For each, the converter writes a constant of a serial number."""
    constant = read_constant(module, state)
    return constant if constant and constant.is_splat else None


class _Lstm:
    def __init__(self, at: Lowering) -> None:
        self._at, self._new = at, at.new
        self._given = {name: each for name, each in zip(_POSITIONS, at.operands) if each.type.kind == "tensor"}
        self._time = 1 - tflite.batch_axis(at.attributes)
        (self._steps,) = known_sizes(at.operands[0].type, slice(self._time, self._time + 1))
        self._batch = (at.operands[0].type.dims or ())[1 - self._time]
        self._cell_clip, self._projection_clip = self._clip("cell_clip"), self._clip("proj_clip")
        for name, value in self._given.items():
            if name != "input" and not name.endswith("_state"):
                known_sizes(value.type)
        self._cells, self._features = self._given["input_to_output"].type.sizes
        self._units = self._given["recurrent_to_output"].type.sizes[-1]
        self._states = [self._state("output_state", self._units), self._state("cell_state", self._cells)]
        if at.activation == "NONE":
            raise CannotLower("TFLite's result for an LSTM without an activation is undefined")
        if self._steps == 1:
            raise CannotLower("it takes one step a call, so it lives on the state that TFLite keeps between calls")
        if self._steps > _MOST_STEPS:
            raise CannotLower(f"it takes more than {_MOST_STEPS} steps, and each is written out")

    def _clip(self, name: str) -> float:
        text = self._at.attributes[name].partition(":")[0] if name in self._at.attributes else "0"
        try:
            if (bound := float(text)) >= 0 and struct.pack("<f", bound):
                return bound
        except (ValueError, OverflowError):
            pass
        raise BadAttribute(f"'{name}' must be a decimal f32 of at least 0, not '{shorten(text.strip())}'")

    def _state(self, name: str, size: int) -> Value | None:
        """None for zeros."""
        state = self._given[name]
        if _stand_in(self._new.patch.module, state):
            return None
        if state.type.is_static and prod(state.type.sizes) != (self._batch or 0) * size:
            raise CannotLower(f"its '{name}' is given for another batch than its input")
        return state

    def unrolled(self) -> Value:
        at, given = self._at, self._given
        output, cell = (
            self._zeros(size) if state is None else self._laid_out(state, 1, size)
            for state, size in zip(self._states, (self._units, self._cells))
        )
        sequence = self._laid_out(given["input"], self._steps, self._features)
        # What each gate takes from the input is computed for all steps at once. A normalised one adds its bias later.
        self._inputs = {
            gate: self._dense(sequence, f"input_to_{gate}", None if "forget_norm" in given else f"{gate}_bias")
            for gate in tflite.LSTM_GATES
            if f"input_to_{gate}" in given
        }
        outputs = []
        for step in range(self._steps):
            output, cell = self._step(step, output, cell)
            outputs.append(output)
        for operand in at.operands:
            at.release(operand)
        joined = self._joined(outputs)
        return self._new.reshape(joined, [*[size or -1 for size in (joined.type.dims or ())[:2]], self._units])

    def _step(self, step: int, output: Value, cell: Value) -> tuple[Value, Value]:
        forget = self._sigmoid(self._gate("forget", step, output, cell))
        if "input" in self._inputs:
            admit = self._sigmoid(self._gate("input", step, output, cell))
        else:
            admit = self._both("sub", self._scalar(1), forget)
        candidate = self._at.activated(self._gate("cell", step, output, cell))
        cell = self._both("add", self._both("mul", forget, cell), self._both("mul", admit, candidate))
        cell = self._clipped(cell, self._cell_clip)
        output = self._both("mul", self._sigmoid(self._gate("output", step, output, cell)), self._at.activated(cell))
        if "projection" in self._given:
            output = self._clipped(self._dense(output, "projection", "projection_bias"), self._projection_clip)
        return output, cell

    def _gate(self, gate: str, step: int, output: Value, cell: Value) -> Value:
        recurrent = f"recurrent_to_{gate}"
        is_diagonal = len(self._given[recurrent].type.sizes) == 1
        terms = [self._at.part(self._inputs[gate], self._time, step, self._steps)]
        terms.append(self._both("mul", output, self._row(recurrent)) if is_diagonal else self._dense(output, recurrent))
        if f"cell_to_{gate}" in self._given:
            terms.append(self._both("mul", cell, self._row(f"cell_to_{gate}")))
        total = reduce(lambda left, right: self._both("add", left, right), terms)
        if "forget_norm" not in self._given:
            return total
        scaled = self._both("mul", self._normalised(total), self._row(f"{gate}_norm"))
        return self._both("add", scaled, self._row(f"{gate}_bias"))

    def _normalised(self, value: Value) -> Value:
        centred = self._both("sub", value, self._mean(value))
        variance = self._both("add", self._mean(self._both("mul", centred, centred)), self._scalar(_EPSILON))
        return self._both("mul", centred, self._new.op("tosa.rsqrt", [variance], variance.type))

    def _mean(self, value: Value) -> Value:
        total = self._new.like("tosa.reduce_sum", [value], (*(value.type.dims or ())[:3], 1), axis=3)
        return self._both("mul", total, self._scalar(1 / self._cells))

    def _dense(self, source: Value, weights: str, bias: str | None = None) -> Value:
        rows, columns = self._given[weights].type.sizes
        kernel = self._new.reshape(self._given[weights], [rows, 1, 1, columns])
        operands = [source, kernel, self._given.get(bias or "") or self._at.single(0)]
        dims = *(source.type.dims or ())[:3], rows
        return self._at.convolution("tosa.conv2d", operands, dims, pad=[0] * 4, stride=[1, 1], dilation=[1, 1])

    def _both(self, name: str, left: Value, right: Value) -> Value:
        dims = tuple([b if a == 1 else a for a, b in zip(left.type.dims or (), right.type.dims or ())])
        shift = [self._at.single(0, "i8")] if name == "mul" else []
        return self._new.like(f"tosa.{name}", [left, right, *shift], dims)

    def _sigmoid(self, value: Value) -> Value:
        return self._new.op("tosa.sigmoid", [value], value.type)

    def _clipped(self, value: Value, bound: float) -> Value:
        return self._at.clamped(value, -bound, bound) if bound else value

    def _scalar(self, number: float) -> Value:
        return self._at.single(number, rank=4)

    def _zeros(self, size: int) -> Value:
        """They broadcast, so the batch may stay open."""
        return self._new.constant(Dense.of(Type("tensor", (1, 1, 1, size), "f32"), [0]))

    def _row(self, name: str) -> Value:
        return self._new.reshape(self._given[name], [1, 1, 1, *self._given[name].type.sizes])

    def _laid_out(self, value: Value, steps: int, size: int) -> Value:
        shape = [self._batch or -1, 1, size]
        shape.insert(self._time, steps)
        return self._new.reshape(value, shape)

    def _joined(self, parts: list[Value]) -> Value:
        if len(parts) > _MOST_JOINED:
            starts = range(0, len(parts), _MOST_JOINED)
            return self._joined([self._joined(parts[start : start + _MOST_JOINED]) for start in starts])
        dims = list(parts[0].type.dims or ())
        dims[self._time] = sum(part.type.sizes[self._time] for part in parts)
        return self._new.like("tosa.concat", parts, tuple(dims), axis=self._time) if len(parts) > 1 else parts[0]
