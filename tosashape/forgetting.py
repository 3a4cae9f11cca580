"""Erases declared types from a model's text, so that stale ones constrain nothing. Every line keeps its number."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.editor import Editor
from tosashape.ir.program import Function, Module, Operation, Span, Value
from tosashape.ir.source import Source
from tosashape.ir.types import Type
from tosashape.solver.calls import Calls
from tosashape.solver.state import Options

# In MLIR's own dialects a result's type is part of what the op means, and few ops take an unranked tensor.
_MEANINGFUL_TYPES = (
    *("affine", "arith", "bufferization", "builtin", "cf", "complex", "linalg", "math", "memref", "ml_program"),
    *("quant", "scf", "shape", "shapex", "sparse_tensor", "tensor", "vector"),
)


def forget_types(module: Module, entries: Sequence[Function], options: Options) -> Source:
    """Covers the entry functions and the private ones that they call, since write-back refines just those."""
    calls = Calls(module).callees
    reached = dict.fromkeys(entries)
    work = list(entries)
    for function in work:
        new = [
            each for each in dict.fromkeys(calls[function]) if each.has_body and not each.public and each not in reached
        ]
        reached.update(dict.fromkeys(new))
        work += new
    # A function that is not solved goes on calling others by their old signatures.
    fixed = {callee for caller in module.functions if caller not in reached for callee in calls[caller]}
    fixed.update(function for function in module.functions if function not in reached)
    editor = Editor(module)
    for function in reached:
        _Eraser(editor, function, options, fixed).erase(keep_inputs=function in entries or function in fixed)
    return editor.finish()


def _blank(type: Type) -> Type:
    """Only a ranked tensor can have an encoding."""
    if type.kind != "tensor" or type.dims is None:
        return type
    return type.with_dims((None,) * len(type.dims) if type.encoding else None)


class _Eraser:
    def __init__(self, editor: Editor, function: Function, options: Options, fixed: set[Function]) -> None:
        self.editor, self.function, self.options, self.fixed = editor, function, options, fixed
        self.kept: set[Value] = set()

    def erase(self, keep_inputs: bool) -> None:
        function, body = self.function, self.function.body
        self.kept.update(body.arguments if keep_inputs else ())
        loose = []
        for op in body.walk():
            if self._is_loose(op):
                loose.append(op)
            else:
                self.kept.update(op.operands + op.results)
        for block in (body, *(region for op in loose for region in op.regions)):
            for span, value in zip(block.argument_spans, block.arguments):
                self._write(span, value.type, self._type(value))
        for span, old, value in zip(function.input_spans, function.input_types, body.arguments):
            self._write(span, old, self._type(value))
        for op in loose:
            values, types = op.operands + op.results, op.form.operand_types + op.form.result_types
            for start, end, slot in op.form.mentions:
                self._write((op.end + start, op.end + end), types[slot], self._type(values[slot]))
        if function not in self.fixed:
            for span, old, value in zip(function.result_spans, function.result_types, function.results):
                self._write(span, old, self._type(value))

    def _is_loose(self, op: Operation) -> bool:
        """Whether all the op's tensor types are mere annotations, written where we can find them."""
        form = op.form
        types = form.operand_types + form.result_types
        written = {slot for _, _, slot in form.mentions}
        if any(type.kind == "tensor" and slot not in written for slot, type in enumerate(types)):
            return False
        if form.name == "func.call":
            callee = self.editor.module.callee(self.function, op)
            return callee is not None and callee not in self.fixed
        if form.name == "func.return":
            return self.function not in self.fixed
        if form.name.partition(".")[0] in _MEANINGFUL_TYPES and form.name != "tensor.cast":
            rule = self.options.rule_for(form)
            return bool(rule and rule.retypes) and all(type.kind != "tensor" for type in form.result_types)
        is_constant = not op.operands and "const" in form.name
        return not (is_constant or form.guessed)

    def _type(self, value: Value) -> Type:
        return value.type if value in self.kept else _blank(value.type)

    def _write(self, span: Span, old: Type, new: Type) -> None:
        if new != old:
            self.editor.replace(span, str(new) + "\n" * self.editor.text.count("\n", *span))
