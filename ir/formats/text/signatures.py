"""Gives a function other inputs and results. Those that it had keep their attributes and locations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from tosashape.ir.formats.text.attribute_edits import entries_in, pieces, update_dictionary
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.patch import Patch, Port, Signature
from tosashape.ir.program import Function, Span, Value
from tosashape.ir.syntax import quote

_ENTRY_FUNCTION = "tf.entry_function"  # where TFLite's converter lists the names


def write_signature(splicer: Splicer, patch: Patch, function: Function, name_of: Callable[[Value], str]) -> None:
    """The function's return is written here too, so the patch has removed the old one."""
    writer = _Writer(splicer, function, patch.signatures[function])
    attributes = writer.generic() if function.generic else writer.custom()
    writer.update(attributes | dict.fromkeys(patch.attributes.get(function, ())))
    terminator, values = function.body.ops[-1], [port.value for port in writer.results]
    uses, types = ", ".join(map(name_of, values)), ", ".join([str(value.type) for value in values])
    name = terminator.form.written_name
    text = f'"{name}"({uses}) : ({types}) -> ()' if terminator.form.generic else f"{name} {uses} : {types}"
    splicer.insert_before(terminator, text + splicer.text[terminator.end : splicer.end_of(terminator)])


class _Writer:
    def __init__(self, splicer: Splicer, function: Function, signature: Signature) -> None:
        self.splicer, self.text, self.function = splicer, splicer.text, function
        self.inputs, self.results = signature
        self._head = list(
            pieces(self.text, function.start, function.attributes_span[0])
        )  # a generic one's has its body
        self._dictionaries = [function.attributes_span]

    def custom(self) -> dict[str, str | None]:
        function, text = self.function, self.text
        at = next(index for index, (start, _) in enumerate(self._head) if text[start] == "(")
        start, end = self._head[at]
        has_label = bool(function.body.arguments) and function.body.argument_spans[0][0] > end
        old_inputs, old_results = self._items((start, end)), list[str]()
        if has_label:
            old_inputs = [f"{value.name}: {item}" for value, item in zip(function.body.arguments, old_inputs)]
            self._label(function.attributes_span[1], "")
        if function.result_spans:
            is_listed = text[self._head[at + 2][0]] == "("
            end = self._head[at + 2][1] if is_listed else function.result_spans[0][1]
            old_results = self._items(self._head[at + 2]) if is_listed else [text[slice(*function.result_spans[0])]]
        inputs = _listed(self.inputs, old_inputs, lambda port: f"{_argument(port)} {_dictionary(port)}")
        results = _listed(self.results, old_results, lambda port: f"{port.value.type} {_dictionary(port)}")
        self.splicer.replace((start, end), f"({inputs}) -> ({results})")
        return self._names()

    def generic(self) -> dict[str, str | None]:
        text, function = self.text, self.function
        self._dictionaries += [(start + 1, end - 1) for start, end in self._head if text[start] == "<"]
        region = [start for start, _ in self._head if text[start] == "("][-1]
        brace = self._brace(region + 1)
        labelled = [span for span in pieces(text, brace + 1, function.body.start) if text[span[0]] == "("]
        arguments = _listed(self.inputs, self._items(labelled[0]) if labelled else [], _argument)
        self._label(region + 1, f"\n  ^bb0({arguments}):" if arguments else "")
        types = [", ".join([str(port.value.type) for port in ports]) for ports in (self.inputs, self.results)]
        key = "function_type" if self._value("function_type") else "type"
        attributes = self._names() | {key: "({}) -> ({})".format(*types)}
        for key, ports in (("arg_attrs", self.inputs), ("res_attrs", self.results)):
            old = (
                self._items(span)
                if (span := self._value(key))
                else ["{}"] * len(function.input_types + function.result_types)
            )
            attributes[key] = f"[{_listed(ports, old, _dictionary)}]" if ports else None
        return attributes

    def _label(self, before_body: int, label: str) -> None:
        self.splicer.replace((self._brace(before_body) + 1, self.function.body.start), label)

    def _brace(self, before_body: int) -> int:
        return next(pieces(self.text, before_body, self.function.body.start))[0]

    def _items(self, group: Span) -> list[str]:
        """The text between the commas in a bracket."""
        inside = pieces(self.text, group[0] + 1, group[1] - 1)
        runs = [list(run) for is_comma, run in groupby(inside, lambda span: self.text[span[0]] == ",") if not is_comma]
        return [self.text[run[0][0] : run[-1][1]] for run in runs]

    def _entries(self, dictionary: Span) -> dict[str, Span]:
        return dict(entries_in(self.text, dictionary)) if dictionary[0] < dictionary[1] else {}

    def _value(self, key: str) -> Span | None:
        """The last piece of an attribute, which is all of one that is a bracket."""
        found = [entries[key] for entries in map(self._entries, self._dictionaries) if key in entries]
        return list(pieces(self.text, *found[-1]))[-1] if found else None

    def _names(self) -> dict[str, str | None]:
        if not (span := self._value(_ENTRY_FUNCTION)):
            return {}
        old = self.splicer.module.attributes_of(f"{{names = {self.text[slice(*span)]}}}").dictionary("names").entries
        new = {
            key: quote(",".join([(port.name or "").replace(",", "_") for port in ports]))
            for key, ports in (("inputs", self.inputs), ("outputs", self.results))
        }
        return {_ENTRY_FUNCTION: "{" + ", ".join([f"{key} = {value}" for key, value in (old | new).items()]) + "}"}

    def update(self, attributes: Mapping[str, str | None]) -> None:
        """Each stays in the dictionary that has it. A new one is among the properties, if the function has those."""
        left = dict(attributes)
        for place in self._dictionaries:
            is_last = place is self._dictionaries[-1]
            own = {key: left.pop(key) for key in list(left) if is_last or key in self._entries(place)}
            update_dictionary(self.splicer, place, "" if self.function.generic else "attributes ", own)


def _listed(ports: Sequence[Port], old: Sequence[str], new: Callable[[Port], str]) -> str:
    return ", ".join([new(port) if port.position is None else old[port.position] for port in ports])


def _argument(port: Port) -> str:
    return f"{port.value.name}: {port.value.type}"


def _dictionary(port: Port) -> str:
    return f"{{tosa.tensor_name = {quote(port.name or '')}}}"
