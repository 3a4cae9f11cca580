"""Runs a function of one sample on N of them, as `jax.vmap` does. Nothing here is a guess.

N is outermost in every tensor that depends on a batched input, merged into its first dim. An op that works along that
dim, or broadcasts it, runs one rank higher. A reshape is added only where an op needs another shape than is at hand.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tosashape.ir.errors import shorten
from tosashape.ir.passages import passages
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.resizing import families
from tosashape.resizing.ledger import Ledger, Obstacle
from tosashape.rewrites.building.new_ops import new_ops
from tosashape.rewrites.building.run_time import NotComputable, RunTime
from tosashape.rewrites.building.sites import NotKnown, OpSite
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Dims, declared
from tosashape.solver.result import Result

_CONTROL_FLOW = ("tosa.cond_if", "tosa.while_loop")


class _Refused(Exception):
    """With the reason."""


class _Held(NamedTuple):
    """A value of the new function with all the samples' elements, in some shape."""

    value: Value
    dims: Dims


def batch(result: Result, inputs: Sequence[Value], size: Dim, patch: Patch) -> Ledger:
    """The first dim of each of these inputs is 1, and becomes `size`. If there are pins, the patch is of no use."""
    arguments = result.function.body.arguments
    places = {dim: (value, axis) for value in reversed(arguments) for axis, dim in enumerate(result.dims(value) or ())}
    with new_ops(patch, result.function) as new:
        batching = _Batching(result, RunTime(new, places | {size: (inputs[0], 0)}), size, inputs)
        batching.block(result.function.body)
    return batching.ledger


def _spread(ops: Sequence[Operation], batched: set[Value]) -> None:
    """Add each value that depends on one of these."""
    for op in ops:
        count = -1
        while op.name in _CONTROL_FLOW and count != len(batched):
            count = len(batched)
            for passage in passages(op):
                if not batched.isdisjoint(passage.given):
                    batched.update(passage.receivers)
            for region in op.regions:
                _spread(region.ops, batched)
        if op.name not in (*_CONTROL_FLOW, "tosa.dim") and not batched.isdisjoint(op.inputs()):
            batched.update(op.results)


class _Batching:
    def __init__(self, result: Result, run_time: RunTime, size: Dim, inputs: Sequence[Value]) -> None:
        self.result, self.run_time, self.size = result, run_time, size
        self.new, self.patch = run_time.new, run_time.new.patch
        self.ledger = Ledger()
        arguments = result.function.body.arguments
        self._axes = frozenset((arguments.index(value), 0) for value in inputs)
        self._batched = set(inputs)
        self._held: dict[Value, _Held] = {}
        self._reshaped: dict[Value, _Held] = {}  # the source of each reshape
        self._crossing: dict[tuple[Operation, int], Value] = {}  # operands, with the batched value that receives each
        self._op: Operation

    def block(self, block: Block) -> None:
        for value in filter(self._batched.__contains__, block.arguments):
            self._hold(value, self._merged(self._dims(value)))
        for op in block.ops:
            try:
                self._visit(op, block)
            except (_Refused, NotKnown) as refusal:
                self.ledger.pins.append(Obstacle(op, str(refusal), self._axes))
            except NotComputable:
                self.ledger.pins.append(Obstacle(op, "a size here does not follow from the inputs'", self._axes))

    def _visit(self, op: Operation, block: Block) -> None:
        if op.name.startswith("tosa.variable_"):
            raise _Refused("a variable would be shared by all the samples")
        self._op = op
        self.new.at(op, block)
        if op.name in _CONTROL_FLOW:
            self._control_flow(op)
        elif op.name == "tosa.yield" or not self._held.keys().isdisjoint(op.inputs() if op.regions else op.operands):
            rule = None if op.regions else _RULES.get(op.name)
            if rule is None or self.result.options.rules.get(op.name) is not BUILTIN_RULES.get(op.name):
                raise _Refused(f"there is no way to run '{shorten(op.form.written_name)}' on a batch")
            rule(self, op)

    def _dims(self, value: Value) -> Dims:
        """For one sample."""
        if (dims := self.result.dims(value)) is None:
            raise _Refused(f"the rank of {value.name} is unknown")
        return dims

    def _merged(self, dims: Dims) -> Dims:
        return (self.size * dims[0], *dims[1:]) if dims else (self.size,)

    def _hold(self, value: Value, dims: Dims) -> None:
        self._held[value] = _Held(value, dims)
        self._batched.add(value)
        self.patch.retype(value, value.type.with_dims(declared(dims)))

    def _give(self, raised: bool = False) -> None:
        for value in self._op.results:
            self._hold(value, (self.size, *self._dims(value)) if raised else self._merged(self._dims(value)))

    def _view(self, value: Value, dims: Dims) -> Value:
        """The same elements in this shape."""
        held = self._held.get(value) or _Held(value, self._dims(value))
        if held.dims != dims and value in self._reshaped:
            self.new.released.add(value)
            held = self._reshaped[value]
        return held.value if held.dims == dims else self.run_time.reshape(held.value, dims)

    def _take(self, index: int, dims: Dims) -> None:
        value = self._op.operands[index]
        if (view := self._view(value, dims)) is not value:
            self.new.set_operand(index, view)

    def _take_each(self, count: int, raised: bool = False) -> None:
        """The first operands, with all the samples. One that is the same for all is tiled."""
        for index in range(count):
            self._take_all(index, raised)
        self._require_shared(count)

    def _take_all(self, index: int, raised: bool = False) -> None:
        value = self._op.operands[index]
        dims = self._dims(value)
        if value in self._held:
            return self._take(index, (self.size, *dims) if raised else self._merged(dims))
        dims = (1, *dims) if raised or not dims else dims
        multiples = [self.size, *[1] * (len(dims) - 1)]
        return self.new.set_operand(index, self.run_time.tile(self._view(value, dims), dims, multiples))

    def _require_shared(self, first: int) -> None:
        for value in self._op.operands[first:]:
            if value in self._held:
                raise _Refused(f"{value.name} differs from sample to sample, and must be the same for all")

    def _list(self, name: str) -> Dims:
        site = OpSite(self._op, self.result.function.body, self.result.owner(self._op.results[0]), runs=True)
        return tuple(map(self.result.public, site.parameter(name)))

    def _set_list(self, name: str, dims: Sequence[Dim]) -> None:
        self.new.set_list(name, self.run_time.entries(dims))

    def elementwise(self, op: Operation) -> None:
        count = families.ELEMENTWISE[op.name]
        per_channel = op.name == "tosa.rescale" and op.form.attributes.flag("per_channel")
        self._broadcast(count, raised=per_channel and len(self._dims(op.operands[0])) == 1)

    def _broadcast(self, count: int, raised: bool) -> None:
        operands, whole = self._op.operands[:count], self._dims(self._op.results[0])
        shapes = [(1,) * (len(whole) - len(dims)) + dims for dims in map(self._dims, operands)]
        firsts = [(whole if value in self._held else (1,))[:1] for value in operands]
        raised = raised or not whole or [shape[:1] for shape in shapes] != firsts
        for index, (value, dims) in enumerate(zip(operands, shapes)):
            if raised:
                self._take(index, (self.size if value in self._held else 1, *dims))
            else:
                self._take(index, self._merged(dims) if value in self._held else dims)
        self._require_shared(count)
        self._give(raised)

    def per_image(self, op: Operation) -> None:
        self._take_each(2 if op.name == "tosa.fft2d" else 3 if op.name == "tosa.scatter" else 1)
        self._give()

    def along_axis(self, op: Operation) -> None:
        raised = op.form.attributes.integer("axis") == 0
        self._take_each(len(op.operands), raised)
        if raised:
            self.patch.set_attribute(op, "axis", 1)
        self._give(raised)

    def reshape(self, op: Operation) -> None:
        self._require_shared(1)
        held, dims = self._held[op.operands[0]], self._merged(self._dims(op.results[0]))
        self.new.set_list("shape", self.run_time.new_shape(dims))
        self._hold(op.results[0], dims)
        self._reshaped[op.results[0]] = held

    def transpose(self, op: Operation) -> None:
        dims, perms = self._dims(op.operands[0]), op.form.attributes.integers("perms")
        if perms[:1] == (0,):
            self._take_each(1)
            return self._give()
        kept = [axis for axis, dim in enumerate(dims) if dim != 1]  # so that the rank stays within the level's limit
        self._take(0, (self.size, *[dims[axis] for axis in kept]))
        self.patch.set_attribute(op, "perms", [0, *[1 + kept.index(axis) for axis in perms if axis in kept]])
        return self._hold(op.results[0], (self.size, *[dims[axis] for axis in perms if axis in kept]))

    def slice(self, op: Operation) -> None:
        dims, sizes, starts = self._dims(op.operands[0]), self._dims(op.results[0]), self._list("start")
        raised = sizes[0] != dims[0]
        self._take_each(1, raised)
        if raised:
            self._set_list("start", [0, *starts])
        whole = self.size if raised else self.size * sizes[0]
        self._set_list("size", [whole if isinstance(whole, int) else -1, *sizes[not raised :]])
        self._give(raised)

    def pad_or_tile(self, op: Operation) -> None:
        name, neutral = ("padding", (0, 0)) if op.name == "tosa.pad" else ("multiples", (1,))
        entries = self._list(name)
        raised = entries[: len(neutral)] != neutral
        self._take_each(1, raised)
        if raised:
            self._set_list(name, neutral + entries)
        self._give(raised)

    def matmul(self, op: Operation) -> None:
        left, right = map(self._dims, op.operands[:2])
        if len(left) != 3 or len(right) != 3 or left[0] != right[0]:
            self._broadcast(2, raised=True)  # which only TOSA 1.1 allows, as it does such operands
        else:
            self._into_rows(0, shared=1)

    def gather(self, op: Operation) -> None:
        self._into_rows(1, shared=0)

    def _into_rows(self, index: int, shared: int) -> None:
        """Where one operand is the same for all samples, the other's rows can hold them, and nothing is copied."""
        op = self._op
        (batch, rows, *rest), (_, _, columns) = self._dims(op.operands[index]), self._dims(op.results[0])
        if op.operands[shared] in self._held or batch != 1:
            self._take_each(2)
            self._give()
        else:
            self._require_shared(2)
            self._take(index, (1, self.size * rows, *rest))
            self._hold(op.results[0], (1, self.size * rows, columns))

    def dim(self, op: Operation) -> None:
        dim = self._dims(op.operands[0])[op.form.attributes.integer("axis")]
        self.patch.replace_uses(op.results[0], self.new.shape(self.run_time.entries([dim])))
        self.patch.remove(op)

    def returned(self, op: Operation) -> None:
        self.ledger.read("batch", op)
        for index, value in enumerate(op.operands):
            if value in self._held:
                self._take_all(index)
                if self._dims(value)[:1] != (1,):
                    self.ledger.read("samples", op)

    def passed_on(self, op: Operation) -> None:
        for index in range(len(op.operands)):
            if receiver := self._crossing.get((op, index)):
                given, taken = self._dims(op.operands[index]), self._dims(receiver)
                if len(given) != len(taken) or any(isinstance(b, int) and a != b for a, b in zip(given, taken)):
                    raise _Refused(f"{receiver.name} does not have the shape of all that may be passed to it")
                self._take_all(index)

    def _control_flow(self, op: Operation) -> None:
        _spread([op], self._batched)
        if (op.regions[0].ops[-1] if op.name == "tosa.while_loop" else op).operands[0] in self._batched:
            raise _Refused("its condition differs from sample to sample")
        self._crossing.update(
            (use, receivers[-1]) for uses, receivers in passages(op) if receivers[0] in self._batched for use in uses
        )
        self.passed_on(op)
        for region in op.regions:
            self.block(region)
        for value in filter(self._batched.__contains__, op.results):
            self._hold(value, self._merged(self._dims(value)))


_RULES: dict[str, Callable[[_Batching, Operation], None]] = {
    **dict.fromkeys(families.ELEMENTWISE, _Batching.elementwise),
    **dict.fromkeys([*families.WINDOWS, "tosa.fft2d", "tosa.rfft2d", "tosa.scatter"], _Batching.per_image),
    **dict.fromkeys([*families.REDUCTIONS, "tosa.reverse", "tosa.concat"], _Batching.along_axis),
    **dict.fromkeys(["tosa.pad", "tosa.tile"], _Batching.pad_or_tile),
    **dict.fromkeys(families.MATMULS, _Batching.matmul),
    "tosa.reshape": _Batching.reshape,
    "tosa.transpose": _Batching.transpose,
    "tosa.slice": _Batching.slice,
    "tosa.gather": _Batching.gather,
    "tosa.dim": _Batching.dim,
    "tosa.yield": _Batching.passed_on,
    "func.return": _Batching.returned,
}
