"""Turns the shape operands that became known into constants, and removes the shape ops that this leaves dead."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from operator import attrgetter

from tosashape.ir.formats.text import printing
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Form, Module, Operation, Value
from tosashape.ir.types import DYNAMIC
from tosashape.rewrites.writeback.old_lists import fill_open_list, has_open_list
from tosashape.rules.op import Entries
from tosashape.solver.result import Result

Numbers = tuple[int, ...]
_PLAIN_NUMBERS = re.compile(r"[^/#]*?\b(dense<[^/>]*+>)")
_KIND = attrgetter("kind")
_POOL_PARAMETERS = ("kernel", "stride", "pad")


def _computes_shape(form: Form) -> bool:
    return form.name.startswith("tosa.") and (form.name.endswith("_shape") or form.name == "tosa.dim")


def forms_to_fold(module: Module, everything: bool) -> set[Form]:
    """Those that compute or take a shape, and those whose regions may.

    A list that holds MLIR's mark for a `?` is always filled in, since it does not verify beside a static result.
    """
    return {
        form
        for form in module.forms
        if form.name in ("tosa.cond_if", "tosa.while_loop")
        or (everything and "shape" in map(_KIND, form.operand_types + form.result_types))
        or (has_open_list(form) and (everything or str(DYNAMIC) in form.text))
    }


class Folding:
    """Works from the last op to the first, so that each shape's users are known when its definition is reached."""

    def __init__(self, editor: Editor, answer: Result) -> None:
        self.editor = editor
        self.answer = answer
        self.rewritten: set[Operation] = set()
        self._pools: dict[Operation, list[Numbers]] = {}
        # The live uses of each shape, by the constant that they want; under None, those that need it as it is.
        self._uses: dict[Value, dict[Numbers | None, list[tuple[Operation, int]]]] = {}
        self._released: set[Value] = set()  # operands of ops that went

    def fold(self, involved: set[Form]) -> None:
        if involved:
            self._block(self.answer.function.body, self.answer, involved)

    def _block(self, block: Block, answer: Result | None, involved: set[Form]) -> None:
        """A region that cannot run has no answer, and stays as it is."""
        for op in [op for op in reversed(block.ops) if op.form in involved]:
            if answer is None:
                stays = True
            elif not _computes_shape(op.form):
                stays = not self._plain_pool(op, answer)
                self._split(op.results)
                if has_open_list(op.form):
                    fill_open_list(self.editor, op, answer)
            elif op.results:
                stays = self._shape_op(op, answer)
            elif not (stays := self._asserts_something(op, answer)):
                self._remove(op)
            for region in reversed(op.regions):
                self._block(region, answer and answer.region(region), involved)
            if stays:
                self._note_uses(op, answer)
            else:
                self._released.update(op.operands)
        self._split(block.arguments)

    def _asserts_something(self, op: Operation, answer: Result) -> bool:
        return any(self._numbers(value, answer) is None for value in op.operands)

    def _split(self, values: Sequence[Value]) -> None:
        for value in values:
            self._add_constants(value, list(self._uses.get(value, {})))

    def _numbers(self, value: Value, answer: Result, settled: Entries | None = None) -> Numbers | None:
        """A shape's contents, if constant. A -1 gives way to what it was settled as, where that is a number."""
        entries = answer.contents(value)
        if entries is None:
            return None
        numbers = [dim if isinstance(dim, int) else None for dim in settled or entries]
        known = all(number is not None or entry is None for number, entry in zip(numbers, entries))
        return tuple([-1 if number is None else number for number in numbers]) if known else None

    def _note_uses(self, op: Operation, answer: Result | None) -> None:
        rule = self.answer.options.rule_for(op.form)
        for index, value in enumerate(op.operands):
            if value.type.kind == "shape":
                wanted = None
                if answer and rule and rule.retypes:
                    wanted = self._numbers(value, answer, answer.settled(op, index))
                self._uses.setdefault(value, {}).setdefault(wanted, []).append((op, index))

    def _shape_op(self, op: Operation, answer: Result) -> bool:
        """Whether the op stays as it is."""
        value = op.results[0]
        own, wants = self._numbers(value, answer), list(reversed(self._uses.get(value, {})))
        if not wants:
            # An op that was dead before, and whose value is open, may be there for what it requires.
            if own is None and value not in self._released:
                return True
            self._remove(op)
            return False
        first = own if None in wants or own in wants else wants[0]
        self._add_constants(value, [wanted for wanted in wants if wanted != first])
        if first is None or (first == own and op.name == "tosa.const_shape"):
            return True
        self.rewritten.add(op)
        # A plain constant changes only in its numbers, so that the diff shows no more than that.
        if op.name == "tosa.const_shape" and (plain := _PLAIN_NUMBERS.match(self.editor.text, op.start, op.end)):
            self.editor.replace(plain.span(1), printing.dense(first))
        else:
            self.editor.replace_op(op, self._constant(value.name, first))
        return False

    def _remove(self, op: Operation) -> None:
        self.rewritten.add(op)
        self.editor.remove(op)

    def _constant(self, name: str, numbers: Numbers) -> str:
        return printing.const_shape(self.editor.style, name, numbers, self.editor.constant_attribute)

    def _add_constants(self, value: Value, wants: list[Numbers | None]) -> None:
        for wanted in wants:
            if wanted is not None:
                name = self.editor.new_name(f"shape_{value.name}")
                self.editor.define_after(value, self._constant(name, wanted))
                for user, index in self._uses[value][wanted]:
                    self.editor.set_operand(user, index, name)

    def _plain_pool(self, op: Operation, answer: Result) -> bool:
        if op.name not in ("tosa.max_pool2d_adaptive", "tosa.avg_pool2d_adaptive"):
            return False
        known = [numbers for value in op.operands[-3:] if (numbers := self._numbers(value, answer)) is not None]
        if len(known) == len(_POOL_PARAMETERS):
            self._pools[op] = known
            self.rewritten.add(op)
        return op in self._pools

    def write_plain_pools(self, typed: Callable[[Value], printing.Typed]) -> None:
        """An adaptive pool with constant parameters is the plain pool that TOSA 1.0 has."""
        for op, parameters in self._pools.items():
            style = "generic" if op.form.generic else "clauses" if self.editor.style == "generic" else self.editor.style
            name, operands = op.name.removesuffix("_adaptive"), [typed(value) for value in op.operands[:-3]]
            attributes = dict(zip(_POOL_PARAMETERS, parameters))
            self.editor.replace_op(
                op, printing.tosa_op(style, name, operands, typed(op.results[0]), attributes, op.form.text)
            )
