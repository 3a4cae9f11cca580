"""Turns the grounded shape operands into constants, and removes the shape ops that this leaves idle."""

from __future__ import annotations

from collections.abc import Container
from operator import attrgetter

from tosashape.ir.constants import shape_constant
from tosashape.ir.dialect import WITH_REGIONS
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Form, Module, Operation, Value
from tosashape.ir.types import DYNAMIC
from tosashape.rewrites.writeback.grounding import Grounding
from tosashape.rewrites.writeback.old_lists import fill_open_list, has_open_list
from tosashape.rules.op import as_values
from tosashape.rules.shape_values import arithmetic
from tosashape.solver.result import Result

Numbers = tuple[int, ...]
_KIND = attrgetter("kind")
_POOL_PARAMETERS = ("kernel", "stride", "pad")
_NEVER_FAIL = ("tosa.const_shape", "tosa.concat_shape", *arithmetic.names)


def _computes_shape(form: Form) -> bool:
    return form.name.startswith("tosa.") and (form.name.endswith("_shape") or form.name == "tosa.dim")


def forms_to_fold(module: Module, everything: bool) -> set[Form]:
    """Those that compute or take a shape, and those whose regions may.

    A list that holds MLIR's mark for a `?` is always filled in, since it does not verify beside a static result.
    """
    return {
        form
        for form in module.forms
        if form.name in WITH_REGIONS
        or (everything and "shape" in map(_KIND, form.operand_types + form.result_types))
        or (has_open_list(form) and (everything or str(DYNAMIC) in form.text))
    }


def fold_shapes(answer: Result, patch: Patch, involved: Container[Form]) -> None:
    """The patch has the function's new types."""
    _Folding(answer, patch, involved).block(answer.function.body, answer)


class _Folding:
    """Works from the last op to the first, so that each shape's users are known when its definition is reached."""

    def __init__(self, answer: Result, patch: Patch, involved: Container[Form]) -> None:
        self._patch, self._involved, self._rule_for = patch, involved, answer.options.rule_for
        self._grounding = Grounding(answer, patch)
        # The live uses of each shape, by the constant that they want; under None, those that need it as it is.
        self._uses: dict[Value, dict[Numbers | None, list[tuple[Operation, int]]]] = {}
        self._released: set[Value] = set()  # operands of ops that went
        self._known: dict[tuple[Result, object], Numbers | None] = {}
        self._blocks: list[Block] = []  # those around the op that is being folded
        self._touched: dict[Block, set[Value]] = {}

    def block(self, block: Block, view: Result | None) -> None:
        """A region that cannot run has no view, and stays as it is."""
        self._blocks.append(block)
        for op in [op for op in reversed(block.ops) if op.form in self._involved]:
            for region in reversed(op.regions):
                self.block(region, view and view.region(region))
            if view is None or self._stays(op, view):
                self._note_uses(op, view)
            else:
                self._released.update(op.operands)
        self._blocks.pop()

    def _stays(self, op: Operation, view: Result) -> bool:
        """Fold the op, and tell whether it still needs its shape operands."""
        if _computes_shape(op.form) and self._rule_for(op.form):
            return self._shape_op(op, view)
        if has_open_list(op.form):
            fill_open_list(self._patch, op)
        for value in op.results:
            self._add_constants(value, but=None)
        return not self._plain_pool(op, view)

    def _numbers(self, value: Value, view: Result) -> Numbers | None:
        """A grounded shape's contents."""
        if not self._grounding.holds(value):
            return None
        if (key := (view, view.shape_key(value))) not in self._known:
            entries = view.contents(value)
            numbers = [entry for entry in as_values(entries or ()) if isinstance(entry, int)]
            self._known[key] = tuple(numbers) if entries is not None and len(numbers) == len(entries) else None
        return self._known[key]

    def _note_uses(self, op: Operation, view: Result | None) -> None:
        rule = self._rule_for(op.form)
        for index, value in enumerate(op.operands):
            if value.type.kind == "shape":
                wanted = self._wanted(op, index, view) if view and rule and rule.retypes else None
                self._uses.setdefault(value, {}).setdefault(wanted, []).append((op, index))

    def _wanted(self, op: Operation, index: int, view: Result) -> Numbers | None:
        """A -1 gives way to the number that the op takes it for, if the op's types leave no other."""
        numbers = self._numbers(op.operands[index], view)
        if numbers is None or -1 not in numbers or not (settled := view.settled(op, index)):
            return numbers
        pairs = enumerate(zip(numbers, settled))
        return tuple([new if isinstance(new, int) and self._types_fix(op, at) else old for at, (old, new) in pairs])

    def _types_fix(self, op: Operation, position: int) -> bool:
        """A reshape's -1 is its result's dim. That of a slice also says that the input ends there."""
        types = [self._patch.type(value) for value in (*self._patch.operands(op), *op.results)]
        if op.name == "tosa.slice":
            has_end = types[0].dims is not None and types[0].dims[position] is not None
            starts = self._grounding.entries(op.operands[1])
            return has_end and starts[min(position, len(starts) - 1)]
        return op.name.startswith("tosa.reshape") or all(type.is_static for type in types)

    def _shape_op(self, op: Operation, view: Result) -> bool:
        if self._may_fail(op):
            for value in op.results:
                self._add_constants(value, but=None)
            return True
        if not op.results:
            self._patch.remove(op)
            return False
        (value,) = op.results
        own, wants = self._numbers(value, view), list(reversed(self._uses.get(value, {})))
        if None in wants and -1 in (view.contents(value) or ()):
            own = None  # a -1 that arithmetic gave is a number; in a constant it would ask the op to compute one
        if not wants and (own is not None or value in self._released):
            self._patch.remove(op)
            return False
        first = own if not wants or None in wants or own in wants else wants[0]
        self._add_constants(value, but=first)
        if first is None or (first == own and op.name == "tosa.const_shape"):
            return True
        if op.name == "tosa.const_shape":
            self._patch.set_constant(value, shape_constant(first))
        else:
            self._patch.replace(op, "tosa.const_shape", [], {"values": shape_constant(first)})
        return False

    def _may_fail(self, op: Operation) -> bool:
        """Whether the op refuses some run that the rest of the output accepts."""
        if op.name == "tosa.dim":
            return not self._is_sized(self._patch.operands(op)[0])
        checked = op.operands[1:] if op.name == "tosa.slice_shape" else op.operands
        return op.name not in _NEVER_FAIL and not all(map(self._grounding.holds, checked))

    def _is_sized(self, tensor: Value) -> bool:
        """Whether it has a rank, and its type or another TOSA op holds each of its dims to at least 1."""
        type = self._patch.type(tensor)
        if type.dims is None or type.is_static:
            return type.is_static
        return any(tensor in self._touched_in(block) for block in self._blocks)

    def _touched_in(self, block: Block) -> set[Value]:
        if block not in self._touched:
            ops = [op for op in block.ops if op.name.startswith("tosa.") and op.name != "tosa.dim"]
            ports = [(*self._patch.operands(op), *op.results) for op in ops if self._rule_for(op.form)]
            self._touched[block] = {value for values in ports for value in values}
        return self._touched[block]

    def _add_constants(self, value: Value, but: Numbers | None) -> None:
        """Each use that wants a constant gets one, unless the value itself is to be that."""
        for wanted, uses in reversed(self._uses.get(value, {}).items()):
            if wanted is not None and wanted != but:
                contents, hint = shape_constant(wanted), f"shape_{value}"
                constant = self._patch.insert(value, "tosa.const_shape", [], contents.type, {"values": contents}, hint)
                for user, index in uses:
                    self._patch.set_operand(user, index, constant)

    def _plain_pool(self, op: Operation, view: Result) -> bool:
        """An adaptive pool with constant parameters is the plain pool that TOSA 1.0 has."""
        if op.name not in ("tosa.max_pool2d_adaptive", "tosa.avg_pool2d_adaptive"):
            return False
        known = [numbers for value in op.operands[-3:] if (numbers := self._numbers(value, view)) is not None]
        if len(known) < len(_POOL_PARAMETERS):
            return False
        name, operands = op.name.removesuffix("_adaptive"), self._patch.operands(op)[:-3]
        self._patch.replace(op, name, operands, dict(zip(_POOL_PARAMETERS, known)), keep_others=True)
        return True
