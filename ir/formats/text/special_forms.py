"""The generic form of the TOSA ops that have a syntax of their own: control flow and variables."""

from __future__ import annotations

from collections.abc import Iterable

from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.formats.text.splicer import Splicer
from tosashape.ir.program import Block, Function, Operation, Span
from tosashape.ir.syntax import COMMENT, SYMBOL, VERBATIM, compiled, quote, without_comments
from tosashape.ir.variables import variable_name

_TOKEN = r"->|\w++|\S"


class SpecialForms:
    def __init__(self, splicer: Splicer, is_before_1_0: bool) -> None:
        self._splicer, self._module = splicer, splicer.module
        self._scanner = Scanner(splicer.module.source)
        self._is_before_1_0 = is_before_1_0

    def write(self, op: Operation, function: Function | None) -> bool:
        """Whether the op is one of these."""
        if op.name == "tosa.variable":
            self._variable(op, function)
        elif op.form.generic:
            return False
        elif op.regions:
            self._control_flow(op)
        elif op.name == "tosa.yield":
            self._plain(op, [])
        elif op.name in ("tosa.variable_read", "tosa.variable_write"):
            self._plain(op, [f"name = {quote(variable_name(op.form))}"])
        else:
            return False
        return True

    def _replace(self, span: Span, text: str) -> None:
        self._splicer.replace(span, self._comments(span) + text)

    def _comments(self, span: Span) -> str:
        found = compiled(rf"{VERBATIM}|({COMMENT}\s*+)").finditer(self._splicer.text, *span)
        return "".join([each[1] for each in found if each[1]])

    def _skip_to(self, marks: tuple[str, ...], end: int) -> None:
        scanner = self._scanner
        while scanner.ahead() < end and not scanner.at(marks):
            _ = scanner.group() if scanner.at(("(", "<", "[")) else scanner.match(_TOKEN)

    def _dictionary(self, entries: Iterable[str]) -> str:
        """These entries, and those of the dictionary that may come next."""
        written = without_comments(self._scanner.optional_group("{"))[1:-1].strip()
        listed = ", ".join(filter(None, [*entries, written]))
        return listed and f" {{{listed}}}"

    def _head(self, op: Operation) -> str:
        uses = ", ".join([self._splicer.text[start:end] for start, end in self._module.uses(op)])
        return f'"{op.form.written_name}"({uses})'

    def _signature(self, op: Operation) -> str:
        """A type keeps its spelling, where the op has written it."""
        form, text = op.form, self._splicer.text
        types = list(map(str, form.operand_types + form.result_types))
        for start, end, slot in form.mentions:
            types[slot] = without_comments(text[op.end + start : op.end + end])
        inputs, results = ", ".join(types[: len(op.operands)]), ", ".join(types[len(op.operands) :])
        return f" : ({inputs}) -> {results if len(op.results) == 1 else f'({results})'}"

    def _plain(self, op: Operation, entries: list[str]) -> None:
        scanner, start = self._scanner, self._module.place(op)
        scanner.position = start + len(op.form.written_name)
        scanner.match(SYMBOL)
        self._skip_to(("{", ":"), op.end)
        self._replace((start, op.end), self._head(op) + self._dictionary(entries) + self._signature(op))

    def _control_flow(self, op: Operation) -> None:
        scanner = self._scanner
        start = scanner.position = self._module.place(op)
        for index, region in enumerate(op.regions):
            self._skip_to(("{",), op.end)
            scanner.expect("{")
            self._replace((start, scanner.position), (", {" if index else f"{self._head(op)} ({{") + _label(region))
            start = self._close(region)
        scanner.take_word("attributes")
        absent = ", {}" * (2 - len(op.regions))
        self._replace((start, op.end), f"{absent}){self._dictionary([])}{self._signature(op)}")

    def _close(self, region: Block) -> int:
        """Step past the region's end. Only a custom form may leave out a yield of nothing."""
        scanner = self._scanner
        scanner.position = region.ops[-1].end if region.ops else region.start
        scanner.skip_location()
        scanner.expect("}")
        if region.terminator is None:
            self._splicer.replace((scanner.position - 1, scanner.position - 1), '"tosa.yield"() : () -> () ')
        return scanner.position

    def _variable(self, op: Operation, function: Function | None) -> None:
        splicer, span, attributes = self._splicer, (op.start, op.end), op.form.attributes
        text = splicer.text[op.start : op.end]
        if not op.form.generic:
            text = self._comments(span) + self._declaration(op)
        elif not self._is_before_1_0 and "sym_name" not in attributes:  # LLVM 21 called the symbol `name`
            key = compiled(rf"(?<![\w.])name(?=\s*+=)|{VERBATIM}")
            text = key.sub(lambda found: "sym_name" if found[0] == "name" else found[0], text)
        if function is None or self._is_before_1_0:
            splicer.replace(span, text)
            return
        # From LLVM 22 a variable stands in the module.
        splicer.replace((function.start, function.start), f"{text}{splicer.text[op.end : splicer.end_of(op)]}\n")
        splicer.remove(op)

    def _declaration(self, op: Operation) -> str:
        scanner, type = self._scanner, op.form.attributes.type("type")
        name, sizes = quote(variable_name(op.form)), [-1 if size is None else size for size in type.dims or ()]
        if self._is_before_1_0:
            entries = [f"name = {name}", f"type = {type}"]
        else:
            shape = f"dense<{sizes or ''}> : tensor<{len(sizes)}xindex>"
            entries = [f"sym_name = {name}", f"var_shape = {shape}", f"type = {type.element}"]
        scanner.position = op.start + len(op.form.written_name)
        scanner.match(SYMBOL)
        dictionary = scanner.position
        scanner.optional_group("{")
        if scanner.take("="):
            entries.append(f"initial_value = {without_comments(scanner.text[scanner.ahead() : op.end])}")
        scanner.position = dictionary
        return f'"tosa.variable"(){self._dictionary(entries)} : () -> ()'


def _label(region: Block) -> str:
    """For a region whose arguments only its op has named."""
    if region.argument_spans or not region.arguments:
        return ""
    return f" ^bb0({', '.join([f'{value.name}: {value.type}' for value in region.arguments])}):"
