"""Applies a patch to a module's text. Whatever no edit touches stays byte for byte as it was."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosashape.ir.dialect import Style
from tosashape.ir.formats.text.attribute_edits import dictionary_of, update_dictionary, value_of
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.formats.text.op_printer import OpPrinter
from tosashape.ir.patch import Attribute, Patch
from tosashape.ir.program import Block, Function, Operation, Span, Value
from tosashape.ir.source import Source
from tosashape.ir.types import Type

_Splice = tuple[int, int, str]  # counted back from an op's end


def apply_patch(patch: Patch, keep_places: bool = False) -> Source:
    """With `keep_places`, diagnostics about the new text point into the old one."""
    editor = Editor(patch.module)
    patcher = _Patcher(patch, editor)
    for function in patch.module.functions:
        patcher.function(function)
    if patch.stamp:
        from tosashape.ir.formats.text.stamping import write_stamp  # a plain `infer` never needs it

        write_stamp(editor, patch.stamp, OpPrinter(patch.module).shows_quoted_cases)
    return editor.finish(keep_places)


class _Patcher:
    def __init__(self, patch: Patch, editor: Editor) -> None:
        self._patch, self._editor = patch, editor
        self._printer = OpPrinter(patch.module)
        self._names: dict[Value, str] = {}  # of the inserted values
        self._generic = False
        # Most ops only get types or attributes, and what was done to one serves for each that is like it.
        self._retypings: dict[tuple[object, ...], list[_Splice]] = {}
        self._reshaped = {*patch.new_operands, *patch.before, *patch.after, *patch.removed}

    def function(self, function: Function) -> None:
        patch, body = self._patch, function.body
        self._generic = function.generic
        self._block(body)
        for span, old, value in zip(function.input_spans, function.input_types, body.arguments):
            self._mention(span, old, value, value)
        if terminator := body.terminator:
            returned = zip(terminator.operands, patch.operands(terminator))
            for span, old, values in zip(function.result_spans, function.result_types, returned):
                self._mention(span, old, *values)
        if function in patch.attributes:
            self._annotate(
                function.attributes_span, "" if function.generic else "attributes ", patch.attributes[function]
            )

    def _changed_type(self, old: Value, new: Value) -> Type | None:
        """None where the patch has nothing to say of a mention."""
        return self._patch.types.get(new) or (None if new is old else new.type)

    def _mention(self, span: Span, written: Type, old: Value, new: Value) -> None:
        if (type := self._changed_type(old, new)) and type != written:
            self._editor.replace(span, str(type))

    def _block(self, block: Block) -> None:
        patch, edits, retypings = self._patch, self._editor.edits, self._retypings
        type_of, reshaped, substitutes, attributes = (
            patch.types.get,
            self._reshaped,
            patch.substitutes,
            patch.attributes,
        )
        for span, value in zip(block.argument_spans, block.arguments):
            self._mention(span, value.type, value, value)
        for text in self._inserted(patch.after.get(block, ())):
            self._editor.insert_after(block, text)
        for op in block.ops:
            if op in reshaped or op.regions or (substitutes and not substitutes.keys().isdisjoint(op.operands)):
                self._op(op)
                continue
            key = (op.form, *map(id, map(type_of, op.operands + op.results)))
            if attributes and op in attributes:
                key += (*attributes[op], *map(id, attributes[op].values()))
            if (splices := retypings.get(key)) is None:
                splices = retypings[key] = self._splices(op)
            for start, end, text in splices:
                edits.append((op.end + start, op.end + end, text))

    def _splices(self, op: Operation) -> list[_Splice]:
        edits, count = self._editor.edits, len(self._editor.edits)
        self._edit(op)
        splices = [(start - op.end, end - op.end, text) for start, end, text in edits[count:]]
        del edits[count:]
        return splices

    def _op(self, op: Operation) -> None:
        patch, editor = self._patch, self._editor
        for text in self._inserted(patch.before.get(op, ())):
            editor.insert_before(op, text)
        if op in patch.rewritten and op not in patch.removed:
            editor.replace_op(op, self._printed(op))
        elif op not in patch.removed:
            self._edit(op)
        following = self._inserted(patch.after.get(op, ()))
        if op in patch.removed:
            for text in following:
                editor.insert_before(op, text)
            editor.remove(op)
        else:
            for text in following:
                editor.insert_after(op, text)

    def _edit(self, op: Operation) -> None:
        patch, editor = self._patch, self._editor
        operands = patch.operands(op)
        for index, (old, new) in enumerate(zip(op.operands, operands)):
            if new is not old:
                editor.set_operand(op, index, self._name(new))
        for start, end, text in self._retyping(op, operands):
            editor.replace((op.end + start, op.end + end), text)
        attributes = patch.attributes.get(op, {})
        for name, value in attributes.items():
            if "." not in name and value is not None:
                if (found := value_of(editor, op, name)) is None:
                    raise patch.refusal(op, f"the attribute '{name}' cannot be changed in this form of '{op.name}'")
                editor.replace(found[0], self._printer.attribute(name, value, found[1]))
        if discardable := {name: value for name, value in attributes.items() if "." in name}:
            if (place := dictionary_of(editor, op)) is None:
                raise patch.refusal(op, f"this form of '{op.name}' has no known place for attributes")
            self._annotate(*place, discardable)
        for region in op.regions:
            self._block(region)

    def _annotate(self, place: Span, keyword: str, attributes: Mapping[str, Attribute | None]) -> None:
        print_attribute = self._printer.attribute
        new = {name: print_attribute(name, value, "generic") for name, value in attributes.items() if value is not None}
        update_dictionary(self._editor, place, keyword, new, attributes.__contains__)

    def _retyping(self, op: Operation, operands: Sequence[Value]) -> list[_Splice]:
        form, results = op.form, op.results
        written = form.operand_types + form.result_types
        new = list(map(self._changed_type, op.operands + results, (*operands, *results)))
        if form.guessed and any(type and type != old for type, old in zip(new, written)):
            raise self._patch.refusal(op, f"the types of '{op.name}' cannot be changed, since its grammar is unknown")
        mentions = [(start, end, new[slot], written[slot]) for start, end, slot in form.mentions]
        return [(start, end, str(type)) for start, end, type, old in mentions if type and type != old]

    def _name(self, value: Value) -> str:
        if value.owner in self._patch.removed:
            raise self._patch.refusal(value, f"{value.name} is still used, but its op is removed")
        if value.owner not in self._patch.inserted:
            return value.name
        if value not in self._names:
            self._names[value] = self._editor.new_name(value.name)
        return self._names[value]

    def _inserted(self, ops: Sequence[Operation]) -> list[str]:
        found: list[Operation] = []
        self._patch.gather(ops, found)
        return list(map(self._printed, found))

    def _printed(self, op: Operation) -> str:
        patch = self._patch
        name, attributes, keeps_others = patch.rewritten[op]
        operands = patch.operands(op)
        style: Style = self._printer.style if name.startswith("tosa.") else "generic" if self._generic else "dictionary"
        if keeps_others and op.form.text.strip():
            style = "generic" if op.form.generic else "clauses" if style == "generic" else style
        types = list(map(patch.type, (*operands, *op.results)))
        uses, kept = list(map(self._name, operands)), op.form.text if keeps_others else ""
        results = ", ".join(map(self._name, op.results))
        return f"{results}{' = ' * bool(results)}{self._printer.op(name, uses, types, attributes, style, kept)}"
