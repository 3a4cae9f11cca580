"""The slices, means and paddings that a model's forgotten types show to be made for other sizes than it now has."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from tosashape.conflict import ShapeConflict
from tosashape.idioms.means import Scaling, has_weighted_terms, scalings
from tosashape.idioms.pools import is_whole
from tosashape.idioms.windows import Axis
from tosashape.ir.program import Function, Module, Operation, Value
from tosashape.resizing import families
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
                if (start, size) != (0, 1) or old == 1:  # any other slice is a question under --resize
                    yield f"it takes {size} of the {old} that dim {axis} had, and that is now {new}"

    def _mean(self, scaling: Scaling) -> Iterator[str]:
        def count_of(op: Operation) -> int:
            return self._old_size(op, op.form.attributes.integer("axis"))

        mean = scaling.mean(count_of)
        sums = mean.sums if mean else [op for op in scaling.path if op.name == "tosa.reduce_sum"]
        if any(op.form.attributes.integer("axis") in self._changes(op) for op in sums):
            count = prod(map(count_of, sums))
            if mean:
                yield f"it makes a mean of {count} elements, and there are now more or fewer"
            elif not has_weighted_terms(scaling.path):
                yield f"it scales a sum that had {count} elements"

    def _window(self, op: Operation) -> Iterator[str]:
        for axis, (old, new) in self._changes(op).items():
            strides, pad = self._list(op, "stride"), self._list(op, "pad")
            if not 0 < axis <= len(strides) or not isinstance(stride := strides[axis - 1], int):
                continue
            kernel = self._list(op, "kernel")[axis - 1] if op.name in families.POOLS else None
            if kernel and is_whole(Axis(old, kernel, stride, pad[2 * axis - 2] or 0, pad[2 * axis - 1] or 0)):
                yield f"it pools the whole {old} that dim {axis} had, and that is now {new}"
            elif isinstance(new, int) and (new - old) % stride and pad[2 * axis - 2] != pad[2 * axis - 1]:
                yield f"its padding was cut to fit the {old} that dim {axis} had, and that is now {new}"
