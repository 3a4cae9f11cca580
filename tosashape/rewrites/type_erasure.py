"""Erases declared types from a model's text, so that stale ones constrain nothing. Every line keeps its number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from operator import methodcaller

from tosashape.ir.errors import shorten
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Form, Function, Module, Operation, Span, Value
from tosashape.ir.source import Source
from tosashape.ir.types import Type
from tosashape.rules.indexing_maps import indexing_maps
from tosashape.rules.linalg import destinations
from tosashape.rules.registry import Rule, rule
from tosashape.solver.calls import Calls
from tosashape.solver.problem import Options

# In MLIR's own dialects few ops take an unranked tensor, and a type may be part of what an op means.
_MEANINGFUL_TYPES = (
    *("affine", "arith", "bufferization", "builtin", "cf", "complex", "linalg", "math", "memref", "ml_program"),
    *("quant", "scf", "shape", "shapex", "sparse_tensor", "tensor", "vector"),
)
# Of those, the ops that take any sizes at their ranks; for each, the slots whose types do say what it computes.
_ANY_SIZES: dict[str, tuple[int, ...]] = {
    **{
        f"tensor.{name}": ()
        for name in ("bitcast", "collapse_shape", "concat", "dim", "extract", "insert", "pad", "rank")
    },
    "tensor.extract_slice": (-1,),
    "tensor.insert_slice": (0,),
    "tensor.reshape": (1,),
}


def forget_types(module: Module, entries: Sequence[Function], options: Options) -> tuple[Source, Options]:
    """The erased text, and the options to solve it with.

    Covers the entry functions and the private ones that they call, since write-back refines just those.
    """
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
    erased: set[Form] = set()
    for function in reached:
        loose = _Eraser(editor, function, options, fixed).erase(keep_inputs=function in entries or function in fixed)
        erased.update(op.form for op in loose if op.operands and not op.regions)
    rules = {**options.rules, **dict(_retyping_rules(module, erased, options))}
    return editor.finish(), options._replace(rules=rules, forgotten=True)


def _retyping_rules(module: Module, erased: set[Form], options: Options) -> Iterator[tuple[str, Rule]]:
    """Write-back would keep the types of an op that it does not know, behind casts. Erased ones are not worth that."""
    unknown = {
        _rule_name(form): form
        for form in erased
        if form.name == "tosa.custom" or form.name.partition(".")[0] not in ("func", "tosa", *_MEANINGFUL_TYPES)
    }
    for form in module.forms:
        if form.guessed:
            unknown.pop(form.name, None)
    for name, form in unknown.items():
        own = options.rule_for(form)
        reason = f"there is no rule for '{shorten(form.written_name)}'"
        retyping = copy(own) if own else rule(name)(methodcaller("inexact", reason))
        retyping.retypes = not (own and own.says_retypes) or retyping.retypes
        yield name, retyping


def _rule_name(form: Form) -> str:
    return f"tosa.custom:{form.attributes.string('operator_name')}" if form.name == "tosa.custom" else form.name


def _blank(type: Type, keep_rank: bool) -> Type:
    """Only a ranked tensor can have an encoding."""
    if type.kind != "tensor" or type.dims is None:
        return type
    return type.with_dims((None,) * len(type.dims) if keep_rank or type.encoding else None)


class _Eraser:
    def __init__(self, editor: Editor, function: Function, options: Options, fixed: set[Function]) -> None:
        self.editor, self.function, self.options, self.fixed = editor, function, options, fixed
        self.kept: set[Value] = set()
        self.ranked: set[Value] = set()  # these lose their sizes only

    def erase(self, keep_inputs: bool) -> list[Operation]:
        """Gives the ops that lost their ranks too."""
        function, body = self.function, self.function.body
        self.kept.update(body.arguments if keep_inputs else ())
        loose = []
        for op in reversed(list(body.walk())):
            if self._is_loose(op):
                loose.append(op)
            elif not (self._takes_any_sizes(op) and self._erase_sizes(op)):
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
        return loose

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

    def _takes_any_sizes(self, op: Operation) -> bool:
        form = op.form
        if form.guessed or not op.operands or self.options.rule_for(form) is None:
            return False
        if form.name.startswith("linalg."):
            return indexing_maps(form, destinations(form)) is not None
        return form.name in _ANY_SIZES or form.name.startswith(("arith.", "math."))

    def _erase_sizes(self, op: Operation) -> bool:
        """One mention may stand for several values, so it is erased even where an operand keeps its type."""
        form, values = op.form, op.operands + op.results
        meaningful = {slot % len(values) for slot in _ANY_SIZES.get(form.name, ())}
        if form.name == "tensor.pad" or form.name.startswith("linalg."):
            # What is left unmentioned is used inside the region, whose text stays.
            meaningful |= set(range(len(op.operands))) - {slot for _, _, slot in form.mentions}
        for slot, value in enumerate(op.results, len(op.operands)):
            if value in self.kept and value.type.kind == "tensor" and slot not in meaningful:
                return False
        self.kept.update(values[slot] for slot in meaningful)
        self.ranked.update(values)
        types = form.operand_types + form.result_types
        for start, end, slot in form.mentions:
            if slot not in meaningful:
                self._write((op.end + start, op.end + end), types[slot], _blank(types[slot], keep_rank=True))
        return True

    def _type(self, value: Value) -> Type:
        return value.type if value in self.kept else _blank(value.type, value in self.ranked)

    def _write(self, span: Span, old: Type, new: Type) -> None:
        if new != old:
            self.editor.replace(span, str(new) + "\n" * self.editor.text.count("\n", *span))
