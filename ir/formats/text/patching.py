"""Applies a patch to a module's text. Whatever no edit touches stays byte for byte as it was."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from tosashape.ir.eras import Style, style_of
from tosashape.ir.formats.text.op_printer import OpPrinter
from tosashape.ir.formats.text.splicer import Splice, Splicer
from tosashape.ir.patch import Attribute, Patch
from tosashape.ir.program import Block, Function, Operation, Span, Value
from tosashape.ir.source import Source
from tosashape.ir.syntax import COMMENT, spliced
from tosashape.ir.types import Type

_Edit = tuple[Span, str]


def apply_patch(patch: Patch, keep_places: bool = False) -> Source:
    """With `keep_places`, diagnostics about the new text point into the old one."""
    splicer = Splicer(patch.module)
    patcher = _Patcher(patch, splicer)
    for function in patch.module.functions:
        patcher.function(function)
    if patch.signatures:
        from tosashape.ir.formats.text.orphans import remove_orphans

        remove_orphans(splicer)
    if patch.stamp:
        from tosashape.ir.formats.text.stamping import write_stamp  # a plain `infer` never needs it

        write_stamp(splicer, patch.stamp)
    if patcher.adds_tensor_ops and style_of(patch.module) == "clauses":  # as tosa-opt's files have
        return finish_for_tosa_opt(splicer, keep_places)
    return splicer.finish(keep_places)


def finish_for_tosa_opt(splicer: Splicer, keep_places: bool) -> Source:
    """That tool knows the ops of the tensor dialect only once it has met TOSA. An alias sees to that."""
    source = splicer.finish(keep_places)
    dialects = (found[1] for found in re.finditer(rf"{COMMENT}|(tosa|tensor)\.", source.text) if found[1])
    if next(dialects) == "tensor":
        start = splicer.module.top_level[0].span[0]
        splicer.replace((start, start), "#load_tosa = {tosa.loaded}  // lets tosa-opt read the first cast\n")
        source = splicer.finish(keep_places)
    return source


class _Patcher:
    def __init__(self, patch: Patch, splicer: Splicer) -> None:
        self._patch, self._splicer = patch, splicer
        self._printer = OpPrinter(patch.module)
        # Those of the inserted values. One that asks for the name of a value which it replaces gets that name.
        self._names = {
            new: old.name
            for old, new in patch.substitutes.items()
            if new.name == old.name and old.owner in patch.removed and "#" not in old.name
        }
        self._generic = False
        self._texts: dict[int, str] = {}  # of types, by identity
        self.adds_tensor_ops = False
        # Most ops only get types or attributes, and what was done to one serves for each that is like it.
        self._retypings: dict[tuple[object, ...], list[Splice]] = {}
        self._reshaped = {*patch.new_operands, *patch.before, *patch.after, *patch.removed}
        self._reshaped.update(patch.sizes, patch.entries)

    def function(self, function: Function) -> None:
        patch, body = self._patch, function.body
        self._generic = function.generic
        self._block(body)
        if function in patch.signatures:
            from tosashape.ir.formats.text.signatures import write_signature  # only a cut needs it

            write_signature(self._splicer, patch, function, self._name)
            return
        for span, old, value in zip(function.input_spans, function.input_types, body.arguments):
            self._mention(span, old, value, value)
        if terminator := body.terminator:
            returned = zip(terminator.operands, patch.operands(terminator))
            for span, old, values in zip(function.result_spans, function.result_types, returned):
                self._mention(span, old, *values)
        if attributes := patch.attributes.get(function):
            self._annotate(function.attributes_span, "" if function.generic else "attributes ", attributes)

    def _changed_type(self, old: Value, new: Value) -> Type | None:
        """None where the patch has nothing to say of a mention."""
        return self._patch.types.get(new) or (None if new is old else new.type)

    def _mention(self, span: Span, written: Type, old: Value, new: Value) -> None:
        if (type := self._changed_type(old, new)) and type != written:
            self._splicer.replace(span, str(type))

    def _block(self, block: Block) -> None:
        patch, edits, retypings = self._patch, self._splicer.edits, self._retypings
        type_of, reshaped = patch.types.get, self._reshaped
        substitutes, attributes = patch.substitutes, patch.attributes
        for span, value in zip(block.argument_spans, block.arguments):
            self._mention(span, value.type, value, value)
        for text in self._inserted(patch.after.get(block, ())):
            self._splicer.insert_after(block, text)
        for op in block.ops:
            if op in reshaped or op.regions or (substitutes and not substitutes.keys().isdisjoint(op.operands)):
                self._op(op)
                continue
            types = [*map(type_of, op.operands + op.results)]
            key = (op.form, *map(id, types))
            if attributes and op in attributes:
                key += (*attributes[op], *map(id, attributes[op].values()))
            if (splices := retypings.get(key)) is None:
                splices = retypings[key] = self._recorded(op) if op in attributes else self._retyping(op, types)
            elif len(splices) > 1 and op not in attributes:
                splices = retypings[key] = self._joined(op, splices)
            for start, end, text in splices:
                edits.append((op.end + start, op.end + end, text))

    def _recorded(self, op: Operation) -> list[Splice]:
        edits, count = self._splicer.edits, len(self._splicer.edits)
        self._edit(op)
        splices = [(start - op.end, end - op.end, text) for start, end, text in edits[count:]]
        del edits[count:]
        return splices

    def _joined(self, op: Operation, splices: list[Splice]) -> list[Splice]:
        """One edit is quicker to repeat than one for each type."""
        splices.sort()
        first, last = splices[0][0], splices[-1][1]
        inside = [(start - first, end - first, new) for start, end, new in splices]
        return [(first, last, spliced(self._splicer.text[op.end + first : op.end + last], inside))]

    def _op(self, op: Operation) -> None:
        patch, splicer = self._patch, self._splicer
        for text in self._inserted(patch.before.get(op, ())):
            splicer.insert_before(op, text)
        if op in patch.removed:
            splicer.remove(op)
        elif op in patch.rewritten:
            splicer.replace((op.start, op.end), self._printed(op))
        else:
            self._edit(op)
        for text in self._inserted(patch.after.get(op, ())):
            (splicer.insert_before if op in patch.removed else splicer.insert_after)(op, text)

    def _edit(self, op: Operation) -> None:
        patch, splicer = self._patch, self._splicer
        operands = patch.operands(op)
        types = list(map(self._changed_type, op.operands + op.results, (*operands, *op.results)))
        edits = [((op.end + start, op.end + end), text) for start, end, text in self._retyping(op, types)]
        renamed = [index for index, value in enumerate(operands) if value is not op.operands[index]]
        uses = patch.module.uses(op) if renamed else ()
        edits += [(uses[index], self._name(operands[index])) for index in renamed]
        if op in patch.sizes or op in patch.entries:
            edits = self._with_lists(op, operands, edits)
        for span, text in edits:
            splicer.replace(span, text)
        if op in patch.attributes:
            self._set_attributes(op, patch.attributes[op])
        for region in op.regions:
            self._block(region)

    def _set_attributes(self, op: Operation, attributes: Mapping[str, Attribute | None]) -> None:
        """A discardable attribute has its dictionary written anew, and with it the op's own that are in there."""
        from tosashape.ir.formats.text.attribute_edits import dictionary_of, value_of  # a plain `infer` sets none

        patch, changed = self._patch, {}
        discardable = {name: value for name, value in attributes.items() if "." in name}
        place = dictionary_of(patch.module, op) if discardable else None
        if discardable and place is None:
            raise patch.refusal(op, f"this form of '{op.name}' has no known place for attributes")
        for name, value in attributes.items():
            if "." not in name and value is not None:
                if (found := value_of(patch.module, op, name)) is None:
                    raise patch.refusal(op, f"the attribute '{name}' cannot be changed in this form of '{op.name}'")
                span, text = found[0], self._printer.attribute(name, value, found[1])
                if place and place[0][0] <= span[0] < place[0][1]:
                    changed[name] = text
                else:
                    self._splicer.replace(span, text)
        if place:
            self._annotate(*place, discardable, changed)

    def _annotate(
        self, place: Span, keyword: str, attributes: Mapping[str, Attribute | None], changed: Mapping[str, str] = {}
    ) -> None:
        from tosashape.ir.formats.text.attribute_edits import update_dictionary

        text_of = self._printer.attribute
        new = {name: None if value is None else text_of(name, value, "generic") for name, value in attributes.items()}
        update_dictionary(self._splicer, place, keyword, new, changed)

    def _with_lists(self, op: Operation, operands: Sequence[Value], edits: list[_Edit]) -> list[_Edit]:
        """An edit of a list takes the place of those inside it."""
        from tosashape.ir.formats.text.list_edits import entry_edits, size_edits  # today's TOSA never needs it

        patch, lists = self._patch, []
        if op in patch.sizes:
            names, types = list(map(self._name, operands)), [str(patch.type(value)) for value in operands]
            lists += size_edits(patch.module, op, patch.sizes[op], names, types)
        for name, entries in patch.entries.get(op, {}).items():
            if (found := entry_edits(patch.module, op, name, entries)) is None:
                raise patch.refusal(op, f"the entries of '{name}' cannot be changed in this form of '{op.name}'")
            lists += found
        return lists + [edit for edit in edits if not any(start <= edit[0][0] < end for (start, end), _ in lists)]

    def _retyping(self, op: Operation, types: Sequence[Type | None]) -> list[Splice]:
        """`types` are those of the operands and then the results, or None where the patch has nothing to say."""
        form, texts, splices = op.form, self._texts, []
        written = form.operand_types + form.result_types
        for start, end, slot in form.mentions:
            if (type := types[slot]) and type is not written[slot] and type != written[slot]:
                splices.append((start, end, texts.get(id(type)) or texts.setdefault(id(type), str(type))))
        if len(form.mentions) < len(written):
            changed = {slot: type for slot, type in enumerate(types) if type and type != written[slot]}
            splices += self._unmentioned(op, changed) if changed else []
        return splices

    def _unmentioned(self, op: Operation, changed: Mapping[int, Type]) -> Iterator[Splice]:
        """Most such types follow from another of the op's. That of a tensor which its region uses is written there."""
        from tosashape.ir.formats.text.unread import inner_mention, is_captured  # pure TOSA seldom needs it

        if op.form.guessed:
            raise self._patch.refusal(op, f"the types of '{op.name}' cannot be changed, since its grammar is unknown")
        for slot, type in changed.items():
            if slot < len(op.operands) and is_captured(op, slot):
                if (span := inner_mention(self._patch.module, op, slot)) is None:
                    raise self._patch.refusal(op, f"the region of this '{op.name}' needs {op.operands[slot]} as it is")
                yield span[0] - op.end, span[1] - op.end, str(type)

    def _name(self, value: Value) -> str:
        if value.owner in self._patch.removed:
            raise self._patch.refusal(value, f"{value.name} is still used, but its op is removed")
        if value.owner not in self._patch.inserted:
            return value.name
        if value not in self._names:
            self._names[value] = self._splicer.new_name(value.name)
        return self._names[value]

    def _inserted(self, ops: Sequence[Operation]) -> list[str]:
        return list(map(self._printed, self._patch.gather(ops)))

    def _printed(self, op: Operation) -> str:
        patch = self._patch
        name, attributes, keeps_others = patch.rewritten[op]
        operands = patch.operands(op)
        style: Style = self._printer.style if name.startswith("tosa.") else "generic" if self._generic else "dictionary"
        if keeps_others and op.form.text.strip():
            style = "generic" if op.form.generic else "clauses" if style == "generic" else style
        elif op.form.generic and op not in patch.inserted and not op.name.startswith("tosa."):
            style = "generic"  # the file's tools may not know its dialect
        self.adds_tensor_ops |= name.startswith("tensor.")
        types = list(map(patch.type, (*operands, *op.results)))
        uses, kept = list(map(self._name, operands)), op.form.text if keeps_others else ""
        results = ", ".join(map(self._name, op.results))
        return f"{results}{' = ' * bool(results)}{self._printer.op(name, uses, types, attributes, style, kept)}"
