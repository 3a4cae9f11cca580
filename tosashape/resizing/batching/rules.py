"""One batching rule for each family of ops.

An op that works along the first dim, or broadcasts it, runs one rank higher. At the highest rank that level 8K allows,
it takes that dim apart from the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from tosashape.ir.errors import shorten
from tosashape.ir.passages import passages
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.dims import Dim, floordiv, product
from tosashape.resizing import families
from tosashape.resizing.batching.other_ops import by_its_rule
from tosashape.resizing.batching.samples import Refused, Samples
from tosashape.rewrites.building.new_ops import NewOps
from tosashape.rewrites.building.run_time import NotComputable, RunTime
from tosashape.rewrites.building.sites import NotKnown, OpSite
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Dims, declared
from tosashape.rules.spec import LEVELS
from tosashape.solver.result import Result

_CONTROL_FLOW = ("tosa.cond_if", "tosa.while_loop")
_HIGHEST_RANK = LEVELS["8k"].rank


def spread(ops: Sequence[Operation], batched: set[Value]) -> None:
    """Add each value that depends on one of these."""
    for op in ops:
        count = -1
        while op.name in _CONTROL_FLOW and count != len(batched):
            count = len(batched)
            for passage in passages(op):
                if not batched.isdisjoint(passage.given):
                    batched.update(passage.receivers)
            for region in op.regions:
                spread(region.ops, batched)
        if op.name not in (*_CONTROL_FLOW, "tosa.dim") and not batched.isdisjoint(op.inputs()):
            batched.update(op.results)


class Batching(Samples):
    def __init__(
        self, result: Result, new: NewOps, size: Dim, inputs: Mapping[Value, int], result_axes: Mapping[int, int]
    ) -> None:
        super().__init__(result, new, size)
        self.refusals: list[tuple[Operation, str]] = []
        self._inputs, self._result_axes = inputs, result_axes
        self._batched = set(inputs)
        self._crossing: dict[tuple[Operation, int], Value] = {}  # operands, with the batched value that receives each

    def function(self) -> None:
        body = self.result.function.body
        spread(body.ops, self._batched)
        with self._visiting(body.ops[0], body):
            for value, axis in self._inputs.items():
                self.receive(value, axis)
        self.run_time = self._sizes_from(body)
        self._block(body)

    def _sizes_from(self, block: Block) -> RunTime:
        places: dict[Dim, tuple[Value, int]] = {}
        for value in reversed(block.arguments):
            dims = list(self.result.dims(value) or ())
            if value in self._inputs:
                dims[self._inputs[value]] = self.size
            elif value in self.held:
                dims = list(self.held[value].dims)
            places |= {dim: (value, axis) for axis, dim in enumerate(dims)}
        return RunTime(self.new, places)

    @contextmanager
    def _visiting(self, op: Operation, block: Block) -> Iterator[None]:
        self.op = op
        self.new.at(op, block)
        try:
            yield
        except (Refused, NotKnown) as refusal:
            self.refusals.append((op, str(refusal)))
        except NotComputable:
            self.refusals.append((op, "a size here does not follow from the inputs'"))

    def _block(self, block: Block) -> None:
        for op in block.ops:
            with self._visiting(op, block):
                self._visit(op)

    def _visit(self, op: Operation) -> None:
        if op.name.startswith("tosa.variable_"):
            raise Refused("a variable would be shared by all the samples")
        if op.name in _CONTROL_FLOW:
            self._control_flow(op)
        elif op.name == "tosa.yield" or not self.held.keys().isdisjoint(op.inputs() if op.regions else op.operands):
            options = self.result.options
            rule = options.rule_for(op.form)
            is_users = op.name == "tosa.custom" or options.rules.get(op.name) is not BUILTIN_RULES.get(op.name)
            if rule and not op.regions and (is_users or op.name.startswith("tfl.")):
                by_its_rule(self, op, rule)
            elif op.name in _RULES and not op.regions:
                _RULES[op.name](self, op)
            else:
                raise Refused(f"there is no way to run '{shorten(op.form.written_name)}' on a batch")

    def _list(self, name: str) -> Dims:
        site = OpSite(self.op, self.result.function.body, self.result.owner(self.op.results[0]), runs=True)
        return tuple(map(self.result.public, site.parameter(name)))

    def _set_list(self, name: str, dims: Sequence[Dim]) -> None:
        self.new.set_list(name, self.run_time.entries(dims))

    def elementwise(self, op: Operation) -> None:
        count = families.ELEMENTWISE[op.name]
        per_channel = op.name == "tosa.rescale" and op.form.attributes.flag("per_channel")
        self._broadcast(count, raised=per_channel and len(self.dims(op.operands[0])) == 1)

    def _broadcast(self, count: int, raised: bool) -> None:
        operands, whole = self.op.operands[:count], self.dims(self.op.results[0])
        shapes = [(1,) * (len(whole) - len(dims)) + dims for dims in map(self.dims, operands)]
        firsts = [(whole if value in self.held else (1,))[:1] for value in operands]
        is_apart = [shape[:1] != first for shape, first in zip(shapes, firsts)]
        raised = (raised or not whole or any(is_apart)) and len(whole) < _HIGHEST_RANK
        for index, (value, dims) in enumerate(zip(operands, shapes)):
            if raised:
                self.take(index, (self.size if value in self.held else 1, *dims))
            elif is_apart[index]:
                self._take_repeated(index, dims, whole[0])
            else:
                self.take(index, self.merged(dims) if value in self.held else dims)
        self.require_shared(count)
        self.give(raised)

    def _take_repeated(self, index: int, dims: Dims, first: Dim) -> None:
        """With the broadcast along the samples and the first dim carried out."""
        value = self.op.operands[index]
        is_held = value in self.held
        flat = (self.size if is_held else 1, *_flattened(dims))
        multiples = [1 if is_held else self.size, 1 if dims[0] == first else floordiv(first, dims[0]), 1]
        tiled = self.run_time.tile(self.view(value, flat), flat, multiples)
        self.new.set_operand(index, self.run_time.reshape(tiled, self.merged((first, *dims[1:]))))

    def per_image(self, op: Operation) -> None:
        self.take_each(2 if op.name == "tosa.fft2d" else 3 if op.name == "tosa.scatter" else 1)
        self.give()

    def along_axis(self, op: Operation) -> None:
        if op.form.attributes.integer("axis") != 0:
            self.take_each(len(op.operands))
            return self.give()
        shapes, whole = [self.dims(value) for value in op.operands], self.dims(op.results[0])
        if len(shapes[0]) >= _HIGHEST_RANK:
            whole = _flattened(whole) if len(whole) == len(shapes[0]) else (product(whole),)
            shapes = list(map(_flattened, shapes))
        for index, dims in enumerate(shapes):
            self.take_all_as(index, (1, *dims))
        self.patch.set_attribute(op, "axis", 1)
        return self.hold(op.results[0], (self.size, *whole))

    def reshape(self, op: Operation) -> None:
        self.require_shared(1)
        source, result = op.operands[0], op.results[0]
        held, dims = self.held[source], self.merged(self.dims(result))
        if self.patch.type(held.value).element != source.type.element:
            self.take_all(0)
        elif held.value is not source:
            self.new.set_operand(0, held.value)
        self.new.set_list("shape", self.run_time.new_shape(dims))
        self.hold(result, dims)
        if self.patch.type(held.value).element == result.type.element:
            self.reshaped[result] = held

    def transpose(self, op: Operation) -> None:
        source, perms = op.operands[0], op.form.attributes.integers("perms")
        dims = self.dims(source)
        if perms[:1] == (0,):
            self.take_each(1)
            return self.give()
        kept = [axis for axis, dim in enumerate(dims) if dim != 1]
        if len(kept) < _HIGHEST_RANK:
            self.take(0, (self.size, *[dims[axis] for axis in kept]))
            self.patch.set_attribute(op, "perms", [0, *[1 + kept.index(axis) for axis in perms if axis in kept]])
            self.hold(op.results[0], (self.size, *[dims[axis] for axis in perms if axis in kept]))
            return self.require_element(self.patch.operands(op)[0], self.patch.type(op.results[0]))
        # The axis that is to be first goes there by a transpose of its own, and then takes in the samples.
        first = perms[0]
        before, after = product(dims[:first]), product(dims[first + 1 :])
        grouped = self.view(source, (self.size, before, dims[first], after))
        swapped = declared((self.size, dims[first], before, after))
        moved = self.new.like("tosa.transpose", [grouped], swapped, perms=[0, 2, 1, 3])
        order = [first, *[axis for axis in range(len(dims)) if axis != first]]
        self.new.set_operand(0, self.run_time.reshape(moved, self.merged(tuple([dims[axis] for axis in order]))))
        self.patch.set_attribute(op, "perms", list(map(order.index, perms)))
        return self.give()

    def slice(self, op: Operation) -> None:
        dims, sizes, starts = self.dims(op.operands[0]), self.dims(op.results[0]), self._list("start")
        if sizes[0] == dims[0]:
            self.take_each(1)
            whole = self.merged(sizes)
        else:
            whole = self._along_first(lambda source, dims: self.run_time.slice(source, (0, *starts[1:]), dims))
            self._set_list("start", [0, *(starts if len(whole) > len(dims) else (starts[0], 0))])
        self._set_list("size", [whole[0] if isinstance(whole[0], int) else -1, *whole[1:]])
        self.hold(op.results[0], whole)

    def pad_or_tile(self, op: Operation) -> None:
        name, neutral = ("padding", (0, 0)) if op.name == "tosa.pad" else ("multiples", (1,))
        entries = self._list(name)
        first, others = entries[: len(neutral)], entries[len(neutral) :]
        if first == neutral:
            self.take_each(1)
            return self.give()

        def along_others(source: Value, dims: Dims) -> Value:
            shape = self.new.shape(self.run_time.entries(neutral + others))
            return self.new.like(op.name, [source, shape, *op.operands[2:]], declared(dims))

        whole = self._along_first(along_others)
        self._set_list(name, neutral + first + (others if len(whole) > len(self.dims(op.operands[0])) else neutral))
        return self.hold(op.results[0], whole)

    def _along_first(self, along_others: Callable[[Value, Dims], Value]) -> Dims:
        """Takes the operand of an op that changes the first dim, and gives its result's dims.

        At the highest rank, a new op does the work along the other dims, which are then merged.
        """
        source = self.op.operands[0]
        dims, whole = self.dims(source), self.dims(self.op.results[0])
        if len(dims) < _HIGHEST_RANK:
            self.take_each(1, raised=True)
            return self.size, *whole
        halfway = (dims[0], *whole[1:])
        if halfway == dims:
            self.take_all_as(0, (1, *_flattened(dims)))
        else:
            done = along_others(self.view(source, self.merged(dims)), self.merged(halfway))
            self.new.set_operand(0, self.run_time.reshape(done, (self.size, *_flattened(halfway))))
        self.require_shared(1)
        return self.size, *_flattened(whole)

    def matmul(self, op: Operation) -> None:
        left, right = map(self.dims, op.operands[:2])
        if len(left) != 3 or len(right) != 3 or left[0] != right[0]:
            self._broadcast(2, raised=True)  # which only TOSA 1.1 allows, as it does such operands
        else:
            self._into_rows(0, shared=1)

    def gather(self, op: Operation) -> None:
        self._into_rows(1, shared=0)

    def _into_rows(self, index: int, shared: int) -> None:
        """Where one operand is the same for all samples, the other's rows can hold them, and nothing is copied."""
        op = self.op
        (batch, rows, *rest), (_, _, columns) = self.dims(op.operands[index]), self.dims(op.results[0])
        if op.operands[shared] in self.held or batch != 1:
            self.take_each(2)
            self.give()
        else:
            self.require_shared(2)
            self.take(index, (1, self.size * rows, *rest))
            self.hold(op.results[0], (1, self.size * rows, columns))

    def dim(self, op: Operation) -> None:
        dim = self.dims(op.operands[0])[op.form.attributes.integer("axis")]
        self.patch.replace_uses(op.results[0], self.new.shape(self.run_time.entries([dim])))
        self.patch.remove(op)

    def returned(self, op: Operation) -> None:
        for index, value in enumerate(op.operands):
            if value in self.held and index in self._result_axes:
                self.hand_over(index, self._result_axes[index])
            elif value in self.held:
                self.take_all(index)

    def passed_on(self, op: Operation) -> None:
        for index in range(len(op.operands)):
            if receiver := self._crossing.get((op, index)):
                given, taken = self.dims(op.operands[index]), self.dims(receiver)
                if len(given) != len(taken) or any(isinstance(b, int) and a != b for a, b in zip(given, taken)):
                    raise Refused(f"{receiver.name} does not have the shape of all that may be passed to it")
                self.take_all(index)

    def _control_flow(self, op: Operation) -> None:
        if (op.regions[0].ops[-1] if op.name == "tosa.while_loop" else op).operands[0] in self._batched:
            raise Refused("its condition differs from sample to sample")
        self._crossing.update(
            (use, receivers[-1]) for uses, receivers in passages(op) if receivers[0] in self._batched for use in uses
        )
        self.passed_on(op)
        for value in [*[value for region in op.regions for value in region.arguments], *op.results]:
            if value in self._batched:
                self.hold(value, self.merged(self.dims(value)))
        # In a loop's custom form, the first region's arguments have the operands' types, which must fit every round.
        for index, value in enumerate(() if op.regions[0].argument_spans else op.regions[0].arguments):
            if value in self.held and op.name == "tosa.while_loop":
                given, type = self.patch.operands(op)[index], self.patch.type(value)
                if self.patch.type(given) != type:
                    self.new.set_operand(index, self.new.op("tensor.cast", [given], type))
        # The specification's regions see only their own arguments, so those that did so stay that way.
        outer, is_isolated = self.run_time, len(op.inputs()) == len(op.operands)
        for region in op.regions:
            self.run_time = self._sizes_from(region) if is_isolated else outer
            self._block(region)
        self.run_time = outer


def _flattened(dims: Dims) -> Dims:
    return dims[0], product(dims[1:])


_RULES: dict[str, Callable[[Batching, Operation], None]] = {
    **dict.fromkeys(families.ELEMENTWISE, Batching.elementwise),
    **dict.fromkeys([*families.WINDOWS, "tosa.fft2d", "tosa.rfft2d", "tosa.scatter"], Batching.per_image),
    **dict.fromkeys([*families.REDUCTIONS, "tosa.reverse", "tosa.concat"], Batching.along_axis),
    **dict.fromkeys(["tosa.pad", "tosa.tile"], Batching.pad_or_tile),
    **dict.fromkeys(families.MATMULS, Batching.matmul),
    "tosa.reshape": Batching.reshape,
    "tosa.transpose": Batching.transpose,
    "tosa.slice": Batching.slice,
    "tosa.gather": Batching.gather,
    "tosa.dim": Batching.dim,
    "tosa.yield": Batching.passed_on,
    "func.return": Batching.returned,
}
