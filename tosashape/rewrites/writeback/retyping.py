"""Gives each value its solved type, with casts wherever an op must keep seeing the old one."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING

from tosashape.ir.dialect import SCF_OPS
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Form, Function, Operation, Value
from tosashape.ir.types import Type
from tosashape.rewrites.writeback.casts import Casts, Signature, agreed, loosened, refined
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.rewrites.writeback.dialects import OtherDialects

_CASTS = ("tensor.cast", "tosa.identity")  # a flatbuffer has only the latter


def signature(answer: Result, keep: bool) -> Signature:
    function = answer.function
    if keep or function.body.terminator is None:
        return Signature([value.type for value in function.body.arguments], function.result_types)
    ports = function.body.arguments, function.results
    return Signature(*[[refined(value.type, answer.sizes(value)) for value in values] for values in ports])


class Retyping(Casts):
    def __init__(self, patch: Patch, answer: Result, signatures: Mapping[Function, Signature], fold: bool) -> None:
        super().__init__(patch, answer.function, signatures)
        self.kept: Container[Value] = ()  # results of casts that keep their types
        self._answer = answer
        self._fold = fold
        self._interned: dict[Type, Type] = {}  # the format remembers its work by a type's identity
        self._dialects: OtherDialects | None = None

    def retype(self) -> None:
        body = self.function.body
        self.retype_all(body.arguments, self.signatures[self.function].inputs)
        if self._answer.givens:
            self._refine_kept_arguments()
        self._ops(body.ops, self._answer)

    def _solved(self, value: Value, view: Result) -> Type:
        type = refined(value.type, view.sizes(value))
        return type if type is value.type else self._interned.setdefault(type, type)

    def _refine_kept_arguments(self) -> None:
        """Under a kept signature, the user's facts reach the ops through a cast of each argument."""
        body = self.function.body
        solved = {value: self._solved(value, self._answer) for value in body.arguments}
        if vague := [value for value, type in solved.items() if type != self.type(value)]:
            uncast = {value for op in body.walk() if op.name not in _CASTS for value in op.operands}
            done = {(*op.operands, *op.form.result_types) for op in body.ops if op.name in _CASTS}
            for value in vague:
                if value in uncast and (value, solved[value]) not in done:
                    self.refine_by_cast(value, solved[value])

    def _ops(self, ops: Sequence[Operation], view: Result) -> None:
        types, key_of, replaced = self.patch.types, view.shape_key, self.sources.keys()
        known: dict[tuple[Form, object], Type] = {}  # the one result of an op that takes any types
        for op in ops:
            results = op.results
            if len(results) != 1 or (replaced and not replaced.isdisjoint(op.operands)):
                self._op(op, view)
            elif type := known.get(key := (op.form, key_of(results[0]))):
                types[results[0]] = type
            elif self._takes_any_types(op.form):
                types[results[0]] = known[key] = self._solved(results[0], view)
            else:
                self._op(op, view)

    def _takes_any_types(self, form: Form) -> bool:
        if rule := self._answer.options.rule_for(form):
            return rule.retypes and not form.guessed and form.name != "tensor.cast"
        return form.name.startswith(("tosa.variable_", "tosa.custom"))

    def _op(self, op: Operation, view: Result) -> None:
        if op.name == "tensor.cast":
            self._cast(op, view)
        elif self._takes_any_types(op.form):
            self.write(op, list(map(self.type, op.operands)), [self._solved(value, view) for value in op.results])
        elif view.follows(op) and op.name in SCF_OPS:
            self._scf(op, view)
        elif view.follows(op):
            self._control_flow(op, view)
        elif not (view.options.rule_for(op.form) and self._other_dialects.refine(op, view)):
            self.keep(op)

    @property
    def _other_dialects(self) -> OtherDialects:
        from tosashape.rewrites.writeback.dialects import OtherDialects  # pure TOSA never needs it

        self._dialects = self._dialects or OtherDialects(self, self._answer, self._fold)
        return self._dialects

    def _cast(self, op: Operation, view: Result) -> None:
        (source,), (result,) = op.operands, op.results
        new = result.type if result in self.kept else self._solved(result, view)
        if self._fold and new == self.type(source) and op.form.operand_types != op.form.result_types:
            self.sources[result] = self.source(source)
            self.patch.remove(op)
        else:
            self.write(op, [self.type(source)], [new])

    def _control_flow(self, op: Operation, view: Result) -> None:
        """An argument's type must hold whenever its region is entered, so it ignores what the region requires."""
        operands, results = list(map(self.type, op.operands)), [self._solved(value, view) for value in op.results]
        first_input = len(op.operands) - len(op.regions[0].arguments)
        for block in op.regions:
            arguments = list(map(refined, [value.type for value in block.arguments], view.sizes_on_entry(block)))
            if not block.argument_spans:
                operands[first_input : first_input + len(arguments)] = arguments
            self.retype_all(block.arguments, arguments)
        # The verifier holds the inputs to each region's arguments, and a loop's to its results and yields too.
        is_loop = op.name == "tosa.while_loop"
        for others in [list(map(self.type, block.arguments)) for block in op.regions] + [results] * is_loop:
            first = len(operands) - len(others)
            operands[first:] = map(loosened, operands[first:], others)
        self.write(op, operands, results)
        self.depth += 1
        for block in op.regions:
            if not block.argument_spans:
                self.retype_all(block.arguments, operands[first_input:])
            is_test = is_loop and block is op.regions[0]
            self._region(block, view.region(block), None if is_test else operands if is_loop else results)
        self.depth -= 1

    def _scf(self, op: Operation, view: Result) -> None:
        """All the values of a passage get one type, which must hold whenever a value passes."""
        from tosashape.ir.passages import Use, passages  # pure TOSA never needs it

        entered = {
            value: sizes for block in op.regions for value, sizes in zip(block.arguments, view.sizes_on_entry(block))
        }
        wanted: dict[Use, Type] = {}
        for uses, receivers in passages(op):
            # A body may require a rank of its argument, which says nothing of what the last round passes to the result.
            shapes = [entered[value] if value in entered else view.sizes(value) for value in receivers]
            type = refined(receivers[0].type, agreed(shapes))
            self.retype_all(receivers, [type] * len(receivers))
            wanted |= dict.fromkeys(uses, type)

        def pass_on(user: Operation) -> None:
            self.write(user, [wanted.get((user, at)) or self.type(each) for at, each in enumerate(user.operands)], [])

        pass_on(op)
        self.depth += 1
        for block in op.regions:
            self._contents(block, view.region(block))
            if terminator := block.terminator:
                pass_on(terminator)
        self.depth -= 1

    def _contents(self, block: Block, view: Result | None) -> None:
        """All but the terminator. A region that cannot run has no view, and stays as it is."""
        ops = block.ops[:-1] if block.terminator else block.ops
        if view:
            self._ops(ops, view)
        else:
            for op in ops:
                self.keep(op)

    def _region(self, block: Block, view: Result | None, receivers: Sequence[Type] | None) -> None:
        self._contents(block, view)
        terminator = block.ops[-1]
        yielded = list(map(self.type, terminator.operands)) if view else terminator.form.operand_types
        self.write(terminator, yielded if receivers is None else list(map(loosened, yielded, receivers)), [])
