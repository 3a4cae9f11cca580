"""The slices, means and paddings that a model's forgotten types show to be made for other sizes than it now has."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from tosashape.conflict import ShapeConflict
from tosashape.idioms.means import Scaling, scalings
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.resizing import families
from tosashape.resizing.scalars import is_near
from tosashape.resizing.slice_kinds import slice_kind
from tosashape.rules import operand_index
from tosashape.rules.op import Entries
from tosashape.solver.result import Result


def refuse_stale_constants(declared: Module, answer: Result) -> None:
    """`declared` is the module before its types were erased."""
    function = declared.functions[answer.module.functions.index(answer.function)]
    if faults := list(_Comparison(declared, function, answer).faults()):
        from tosashape.solver.explanation.explain import Conflict, Step

        steps = [Step(declared.locate(op), None, op.name, "forget.stale", text) for op, text in faults]
        message = f"this '{steps[0].op}' was made for another size: {steps[0].text}"
        conflict = Conflict(message, "annotation", steps[0].location, function.name, steps, [], None, [], [])
        raise ShapeConflict([conflict], [answer.problem])


class _Comparison:
    def __init__(self, declared: Module, function: Function, answer: Result) -> None:
        self._module, self._function, self._answer = declared, function, answer

    def faults(self) -> Iterator[tuple[Operation, str]]:
        sums = self._module.forms_by_name.get("tosa.reduce_sum", ())
        means = {each.op: each for each in scalings(self._module, self._function, set(sums))}
        for op in self._function.body.ops:
            if op.name == "tosa.slice":
                yield from ((op, text) for text in self._slice(op))
            elif op in means:
                yield from ((op, text) for text in self._mean(means[op]))
            elif op.name in families.PADDED:
                yield from ((op, text) for text in self._window(op))

    def _twin(self, value: Value) -> Value:
        return self._answer.function.values_by_name.get(value.name, [value])[0]

    def _changes(self, op: Operation) -> dict[int, tuple[int, object]]:
        """By axis, the size that the op's own type gave its first operand, and the dim that this has now."""
        pairs = zip(op.form.operand_types[0].dims or (), self._answer.dims(self._twin(op.operands[0])) or ())
        return {axis: (old, new) for axis, (old, new) in enumerate(pairs) if old is not None and old != new}

    def _old_size(self, op: Operation, axis: int) -> int:
        """Of its first operand. Where the op's type left it open, it is taken not to have changed; 0 if unknown."""
        shapes = op.form.operand_types[0].dims, self._answer.sizes(self._twin(op.operands[0]))
        return next((size for sizes in shapes for size in (sizes or ())[axis : axis + 1] if size), 0)

    def _list(self, op: Operation, name: str) -> Entries:
        index = operand_index(op, name)
        if index is None:
            return op.form.attributes.integers(name)
        return self._answer.contents(self._twin(op.operands[index])) or ()

    def _slice(self, op: Operation) -> Iterator[str]:
        changes = self._changes(op)
        parts = zip(self._list(op, "start"), self._list(op, "size"), op.form.result_types[0].dims or ())
        for axis, (start, size, old_size) in enumerate(parts):
            if axis in changes and isinstance(start, int) and isinstance(size, int) and size == old_size:
                old, new = changes[axis]
                if size == old or slice_kind(old, start, size) in ("crop", "last"):
                    yield f"it takes {size} of the {old} that dim {axis} had, and that is now {new}"

    def _mean(self, mean: Scaling) -> Iterator[str]:
        sums = [(op, op.form.attributes.integer("axis")) for op in mean.path if op.name == "tosa.reduce_sum"]
        if any(axis in self._changes(op) for op, axis in sums):
            count, number = prod(self._old_size(op, axis) for op, axis in sums), mean.number or 0
            element = mean.op.operands[mean.position].type.element
            if mean.op.name == "tosa.rescale":
                yield f"it rescales a sum that had {count} elements"
            elif count and (number == count or any(is_near(number * n, 1, element) for n in (count, count - 1))):
                yield f"it makes a mean of {count} elements, and there are now more or fewer"

    def _window(self, op: Operation) -> Iterator[str]:
        for axis, (old, new) in self._changes(op).items():
            strides, pad = self._list(op, "stride"), self._list(op, "pad")
            if not 0 < axis <= len(strides) or not isinstance(stride := strides[axis - 1], int):
                continue
            if op.name in families.POOLS and self._list(op, "kernel")[axis - 1] == old:
                yield f"it pools the whole {old} that dim {axis} had, and that is now {new}"
            elif isinstance(new, int) and (new - old) % stride and pad[2 * axis - 2] != pad[2 * axis - 1]:
                yield f"its padding was cut to fit the {old} that dim {axis} had, and that is now {new}"
