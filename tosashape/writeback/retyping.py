"""Refines every mention of a type, with casts wherever an op must keep seeing the old one."""

from __future__ import annotations

from collections.abc import Container, Sequence

from tosashape.ir import printing
from tosashape.ir.editor import Editor
from tosashape.ir.program import Block, Form, Operation, Span, Value
from tosashape.ir.types import Type
from tosashape.solver.analysis import Analysis
from tosashape.solver.state import State

# An op's result types, and one edit that covers all its changed mentions, counted back from its end.
_Plan = tuple[list[str], "tuple[int, int, str] | None"]


class Retyping:
    """Types are handled as their printed text, which is what gets written and is quick to compare."""

    def __init__(
        self,
        editor: Editor,
        analysis: Analysis,
        rewritten: Container[Operation],
        keep_signature: bool,
        drop_casts: bool,
    ) -> None:
        self.editor = editor
        self.analysis = analysis
        self.function = analysis.function
        self.rewritten = rewritten  # ops whose text is someone else's to write
        self.keep_signature = keep_signature
        self.drop_casts = drop_casts
        self.types: dict[Value, str] = {}
        self._sources: dict[Value, Value] = {}  # for the result of each cast that was dropped
        self._casts: dict[tuple[Value, str], str] = {}
        self._plans: dict[tuple[object, ...], _Plan] = {}
        self._kept = self._casts_to_keep()

    def _is_flexible(self, form: Form) -> bool:
        rule = self.analysis.options.rule_for(form)
        return rule.retypes if rule else form.name == "func.return" and not self.keep_signature

    def _casts_to_keep(self) -> set[Value]:
        """A cast that already shields an op goes on doing so, or each run would add another."""
        if not any(form.name == "tensor.cast" for form in self.analysis.module.forms):
            return set()
        shielded = [
            value for op in self.function.body.walk() if not self._is_flexible(op.form) for value in op.operands
        ]
        return {value for value in shielded if isinstance(value.owner, Operation) and value.owner.name == "tensor.cast"}

    def typed(self, value: Value) -> printing.Typed:
        return self._sources.get(value, value).name, self.types[value]

    def _refined(self, state: State | None, type: Type) -> str:
        return str(type.with_dims(self.analysis.static_dims(state)) if state and type.kind == "tensor" else type)

    def _solved(self, value: Value) -> str:
        return self._refined(self.analysis.walker.states.get(value), value.type)

    def _mention(self, span: Span, old: Type, new: str) -> None:
        if new != str(old):
            self.editor.replace(span, new)

    def retype(self) -> None:
        function, body = self.function, self.function.body
        for index, value in enumerate(body.arguments):
            self.types[value] = new = str(value.type) if self.keep_signature else self._solved(value)
            self._mention(body.argument_spans[index], value.type, new)
            if function.input_spans:
                self._mention(function.input_spans[index], function.input_types[index], new)
        terminator = body.terminator
        self._ops(body.ops[:-1] if terminator else body.ops)
        if terminator:
            wanted = list(
                map(str, function.result_types) if self.keep_signature else map(self._solved, function.results)
            )
            self._with_operand_types(terminator, wanted, [])
            for span, old, new in zip(function.result_spans, function.result_types, wanted):
                self._mention(span, old, new)

    def _ops(self, ops: Sequence[Operation]) -> None:
        types, plans, edits, rewritten = self.types, self._plans, self.editor.edits, self.rewritten
        type_of, state_of, sources = types.__getitem__, self.analysis.walker.states.get, self._sources
        for op in ops:
            key = (op.form, *map(type_of, op.operands), *map(state_of, op.results))
            plan = plans.get(key)
            if plan is None:
                if op.name == "tensor.cast" or not self._is_flexible(op.form):
                    self._special(op)
                    continue
                results = list(map(self._solved, op.results))
                plan = plans[key] = results, self._edit(op, [*map(type_of, op.operands), *results])
            results, edit = plan
            if len(results) == 1:
                types[op.results[0]] = results[0]
            else:
                types.update(zip(op.results, results))
            if op not in rewritten:
                if edit:
                    edits.append((op.end + edit[0], op.end + edit[1], edit[2]))
                if sources:
                    for index, value in enumerate(op.operands):
                        if value in sources:
                            self.editor.set_operand(op, index, sources[value].name)

    def _edit(self, op: Operation, new: Sequence[str]) -> tuple[int, int, str] | None:
        old = op.form.operand_types + op.form.result_types
        changed = sorted(
            (start, end, new[slot]) for start, end, slot in op.form.mentions if new[slot] != str(old[slot])
        )
        if not changed:
            return None
        pieces, done = [], changed[0][0]
        for start, end, text in changed:
            pieces += [self.editor.text[op.end + done : op.end + start], text]
            done = end
        return changed[0][0], done, "".join(pieces)

    def _special(self, op: Operation) -> None:
        if op.name != "tensor.cast":
            self._keep(op)
            return
        (source,), (result,) = op.operands, op.results
        new = str(result.type) if result in self._kept else self._solved(result)
        if self.drop_casts and new == self.types[source] and op.form.operand_types != op.form.result_types:
            self.types[result] = new
            self._sources[result] = self._sources.get(source, source)
            self.editor.remove(op)
        else:
            self._with_operand_types(op, [self.types[source]], [new])

    def _keep(self, op: Operation) -> None:
        """The op stays as it is, with all that is in its regions."""
        self._with_operand_types(op, list(map(str, op.form.operand_types)), [str(value.type) for value in op.results])
        for region in op.regions:
            self._keep_block(region)

    def _keep_block(self, block: Block) -> None:
        self.types.update((value, str(value.type)) for value in block.arguments)
        for op in block.ops:
            self._keep(op)

    def _with_operand_types(self, op: Operation, operands: Sequence[str], results: Sequence[str]) -> None:
        for index, (value, wanted) in enumerate(zip(op.operands, operands)):
            source = self._sources.get(value, value)
            if self.types[value] != wanted and value.type.kind == "tensor":
                self.editor.set_operand(op, index, self._cast(source, wanted))
            elif source is not value:
                self.editor.set_operand(op, index, source.name)
        self.types.update(zip(op.results, results))
        if edit := self._edit(op, [*operands, *results]):
            self.editor.replace((op.end + edit[0], op.end + edit[1]), edit[2])

    def _cast(self, value: Value, type: str) -> str:
        """One cast for each value and type, right after the definition."""
        if (value, type) not in self._casts:
            name = self._casts[value, type] = self.editor.new_name(f"cast_{value.name}")
            self.editor.define_after(
                value, printing.tensor_cast(self.typed(value), (name, type), self.function.generic)
            )
        return self._casts[value, type]
