"""The pieces of one op, gathered while it is read."""

from __future__ import annotations

from tosashape.ir.errors import shorten
from tosashape.ir.formats.text.scanner import Mention, Scanner
from tosashape.ir.program import VALUE_NAME, Block, Form, Span, Value
from tosashape.ir.syntax import COMMENT, VERBATIM, compiled

_USE = rf"{VERBATIM}|{COMMENT}|({VALUE_NAME.pattern})"


class OpParts:
    def __init__(self, scanner: Scanner, scope: dict[str, Value], form: Form, result_count: int) -> None:
        self.scanner = scanner
        self.scope = scope
        self.form = form
        self.result_count = result_count
        self.operands: list[Value] = []
        self.uses: list[Span] = []
        self.captured: dict[Span, Value] = {}
        self.operand_types: dict[int, Mention] = {}
        self.result_types: list[Mention] = []  # with an empty span where the type is implied
        self.regions: list[Block] = []

    def find(self, name: str) -> Value | None:
        """`%0` and `%0#0` are two names for an op's first result."""
        return self.scope.get(name) or self.scope.get(name[:-2] if name.endswith("#0") else name + "#0")

    def operand(self) -> None:
        name = self.scanner.require(VALUE_NAME, "an operand such as '%0'")
        value = self.find(name[0])
        if value is None:
            raise self.scanner.error(f"'{shorten(name[0])}' is not defined", name.start())
        self.operands.append(value)
        self.uses.append(name.span())

    def operand_list(self) -> None:
        if self.scanner.at("%"):
            self.operand()
            while self.scanner.take(","):
                self.operand()

    def bound_names(self) -> list[str]:
        """Read `(%inner = %outer, ...)`."""
        scanner, names = self.scanner, []
        if scanner.take("("):
            while name := scanner.match(VALUE_NAME):
                names.append(name[0])
                scanner.expect("=")
                self.operand()
                scanner.take(",")
            scanner.expect(")")
        return names

    def signature(self) -> None:
        self.scanner.expect(":")
        self.typed(*self.scanner.function_type())

    def typed(self, inputs: list[Mention], results: list[Mention]) -> None:
        if len(inputs) != len(self.operands):
            message = f"'{self.form.written_name}' has {len(self.operands)} operands, but {len(inputs)} operand types"
            raise self.scanner.error(message, inputs[0][0] if inputs else self.scanner.position)
        self.operand_types = dict(enumerate(inputs))
        self.result_types = results

    def step_over_region(self) -> None:
        start = self.scanner.ahead()
        self.scanner.group()
        self.capture(start)

    def capture(self, start: int) -> None:
        """Note the outer values that the unread text up to the cursor uses: they must keep their types there."""
        for use in compiled(_USE).finditer(self.scanner.text, start, self.scanner.position):
            if use[1] and (value := self.find(use[1])):
                self.captured[use.span()] = value
