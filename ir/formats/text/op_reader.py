"""Reads the ops of a block, in generic form or in TOSA's custom forms."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tosashape.ir.dialect import SCF_OPS, TODAYS_NAMES, WITH_REGIONS, rule_name, todays_name
from tosashape.ir.errors import ReadError, shorten
from tosashape.ir.formats.text.one_line_ops import LineReader
from tosashape.ir.formats.text.op_parts import OpParts
from tosashape.ir.formats.text.scanner import Mention, Scanner
from tosashape.ir.limits import MAX_NESTING, MAX_RESULTS
from tosashape.ir.program import TERMINATORS, VALUE_NAME, Block, Form, Module, Operation, Value
from tosashape.ir.syntax import BLANK, OP_NAME, RESULTS, STRING, SYMBOL, without_comments
from tosashape.ir.types import UNKNOWN_TYPE, Type, scalar_type

_LABEL = r"\^[\w$.-]++"
_CLAUSE = rf"\w++(?={BLANK}[(<])"
_NOT_A_BRACKET = rf'{STRING}|->|[^][(){{}}<>"/\s-]++|[/-]'


class OpReader:
    def __init__(self, scanner: Scanner, module: Module, reuse_forms: bool = True) -> None:
        self.scanner = scanner
        self.module = module
        self.scope: dict[str, Value] = {}
        self.depth = 0
        self._lines = LineReader(scanner, module) if reuse_forms else None
        self._results_left = len(scanner.text)  # `%r:9999` is short, and what it makes is not
        self._untyped: list[Operation] = []  # ops that met a value whose type was not known yet

    def region(self, implied: Sequence[tuple[str, Type]] = (), block: Block | None = None) -> Block:
        """Read `{ ... }`. Without a label, the block has the `implied` arguments, or those that `block` came with."""
        scanner = self.scanner
        scanner.expect("{")
        self.enter()
        outer_names = len(self.scope)
        block = block or Block(0)
        if scanner.at("^") and scanner.match(_LABEL):
            for _ in scanner.bracketed_items() if scanner.at("(") else ():
                self.argument(block)
            scanner.expect(":")
        else:
            block.arguments += [self._define(name, type, block, scanner.position) for name, type in implied]
        block.start = scanner.position
        self._ops(block.ops)
        while len(self.scope) > outer_names:
            self.scope.popitem()
        self.depth -= 1
        return block

    def enter(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.scanner.error(f"regions may nest at most {MAX_NESTING} deep")

    def argument(self, block: Block) -> Value:
        name = self.scanner.require(VALUE_NAME, "an argument such as '%arg0: tensor<...>'")
        self.scanner.expect(":")
        start, end, type = self.scanner.type()
        self.scanner.skip_location()
        block.arguments.append(self._define(name[0], type, block, name.start()))
        block.argument_spans.append((start, end))
        return block.arguments[-1]

    def _define(self, name: str, type: Type, owner: Operation | Block, offset: int) -> Value:
        if name in self.scope:
            raise self.scanner.error(f"'{shorten(name)}' is defined twice", offset)
        value = self.scope[name] = Value(name, type, owner)
        return value

    def _ops(self, ops: list[Operation]) -> None:
        scanner = self.scanner
        while True:
            if self._lines:
                self._lines.read(self.scope, ops)
            if not scanner.at("%"):
                scanner.skip_location()
                if scanner.take("}"):
                    return
                if scanner.at("^"):
                    ops.append(self._further_blocks())
                    continue
            ops.append(self.op())
            if self._lines and not scanner.aliased_signatures:
                self._lines.learn(ops[-1])

    def op(self) -> Operation:
        scanner = self.scanner
        start = scanner.ahead()
        results = scanner.at("%") and scanner.match(RESULTS)
        head = scanner.peek(OP_NAME)
        if not head or (head[2] and "." not in head[2] and head[2] not in TODAYS_NAMES):
            raise scanner.expected("an op or '}'" if self.depth and not results else "an op")
        scanner.position, written = head.end(), head[1] or head[2]
        names = self._result_names(results) if results else []
        form = Form(todays_name(head), written, generic=bool(head[1]))
        parts = OpParts(scanner, self.scope, form, len(names))
        if form.generic:
            self._generic(parts)
        elif form.name in ("tosa.cond_if", "tosa.while_loop"):
            self._control_flow(parts)
        elif form.name in SCF_OPS:
            from tosashape.ir.formats.text.scf_forms import read_scf_form  # pure TOSA never gets here

            read_scf_form(parts, self.region)
        elif form.name in TERMINATORS:
            self._terminator(parts)
        elif form.name.startswith("tosa.") and form.name != "tosa.variable":
            self._tosa(parts)
        else:
            from tosashape.ir.formats.text.custom_forms import read_custom_form  # pure TOSA never gets here

            read_custom_form(parts)
        op = self._finish(parts, start, names)
        scanner.skip_location()
        return op

    def _result_names(self, results: re.Match[str]) -> list[str]:
        names: list[str] = []
        for result in "".join(without_comments(results[0]).split()).removesuffix("=").split(","):
            name, _, count = result.partition(":")
            if len(count) > 6 or len(names) + int(count or 1) > MAX_RESULTS:
                raise self.scanner.error(f"an op may have at most {MAX_RESULTS} results", results.start())
            if not int(count or 1):
                raise self.scanner.error("a name must stand for at least one result", results.start())
            names += [name] if int(count or 1) == 1 else [f"{name}#{index}" for index in range(int(count))]
        self._results_left -= len(names)
        if self._results_left < 0:
            raise self.scanner.error("the ops claim more results than the file has characters", results.start())
        return names

    def _finish(self, parts: OpParts, start: int, names: list[str]) -> Operation:
        form, end = parts.form, self.scanner.position
        names = names or [f"%unnamed{start}_{index}" for index in range(len(parts.result_types))]
        if len(parts.result_types) != len(names):
            counts = f"{len(names)} results, but has {len(parts.result_types)} result types"
            raise self.scanner.error(f"'{form.written_name}' names {counts}", start)
        operands = parts.operands + list(parts.captured.values())
        for index, (first, _, type) in parts.operand_types.items():
            if type != operands[index].type:
                self._reconcile(operands[index], type, first)
        stated = parts.operand_types | dict(enumerate(parts.result_types, len(operands)))
        if not form.guessed:
            form.mentions = [(a - end, b - end, slot) for slot, (a, b, _) in stated.items() if a < b]
        form.operand_types = tuple([stated[at][2] if at in stated else each.type for at, each in enumerate(operands)])
        form.result_types = tuple([type for _, _, type in parts.result_types])
        self.module.add_form(form)
        form.name = rule_name(form)
        op = Operation(form, tuple(operands), start, end)
        op.uses, op.regions = parts.uses + list(parts.captured), parts.regions
        op.results = tuple([self._define(name, type, op, start) for name, type in zip(names, form.result_types)])
        if not form.is_typed:
            self._untyped.append(op)
        return op

    def settle_types(self) -> None:
        """Tell each op the types that were learned only after it was read. No such op shares its form."""
        for op in self._untyped:
            form = op.form
            pairs = zip(op.operands, form.operand_types)
            form.operand_types = tuple([value.type if type is UNKNOWN_TYPE else type for value, type in pairs])
            form.result_types = tuple([value.type for value in op.results])

    def _reconcile(self, value: Value, used_as: Type, offset: int) -> None:
        """A use may claim other dims, which the solver then checks as it does any declared type."""
        if value.type is UNKNOWN_TYPE:
            value.type = used_as
        elif not _may_be_alike(value.type, used_as):
            message = f"'{shorten(value.name)}' is a {shorten(str(value.type))}, but is used as {shorten(str(used_as))}"
            raise self.scanner.error(message, offset)

    def _generic(self, parts: OpParts) -> None:
        scanner = self.scanner
        scanner.expect("(")
        parts.operand_list()
        scanner.expect(")")
        scanner.optional_group("[")
        parts.form.text = scanner.optional_group("<")
        if parts.form.name in WITH_REGIONS and scanner.take("("):
            parts.regions = [self.region()]
            while scanner.take(","):
                parts.regions.append(self.region())
            scanner.expect(")")
        elif scanner.at("("):
            parts.step_over_region()
        parts.form.text += scanner.optional_group("{")
        parts.signature()

    def _tosa(self, parts: OpParts) -> None:
        scanner = self.scanner
        parts.operand_list()
        start = scanner.position
        if scanner.at("@") and scanner.match(SYMBOL) and scanner.take(","):
            parts.operand()
        while not scanner.at(":"):
            if not scanner.at("{"):
                scanner.require(_CLAUSE, "an attribute, or ':' and the op's types")
            scanner.group()
        parts.form.text = scanner.text[start : scanner.position]
        if parts.form.name.startswith("tosa.variable_"):
            scanner.expect(":")
            types = scanner.type_list()
            parts.typed(*(([], types) if parts.result_count else (types, [])))
        else:
            parts.signature()

    def _terminator(self, parts: OpParts) -> None:
        scanner = self.scanner
        types: list[Mention] = []
        if parts.form.name == "scf.condition":
            scanner.expect("(")
            parts.operand()
            scanner.expect(")")
            types.append((scanner.position, scanner.position, scalar_type("i1")))
        scanner.optional_group("{")
        parts.operand_list()
        scanner.optional_group("{")
        if len(parts.operands) > len(types):
            scanner.expect(":")
            types += scanner.type_list()
        elif parts.form.name == "tosa.yield":
            scanner.take(":")  # LLVM prints it with no types to follow
        parts.typed(types, [])

    def _control_flow(self, parts: OpParts) -> None:
        scanner = self.scanner
        is_loop = parts.form.name == "tosa.while_loop"
        if not is_loop:
            parts.operand()
        names = parts.bound_names()
        inputs: list[Mention] = []
        if scanner.take(":"):
            inputs = [] if is_loop else [scanner.type()]
            inputs += scanner.bracketed_types() if scanner.at("(") else []
            parts.typed(inputs, [])
        parts.result_types = scanner.result_types() if scanner.take("->") else []
        implied = [(name, type) for name, (_, _, type) in zip(names, inputs[not is_loop :])]
        try:
            parts.regions.append(self.region(implied))
            if scanner.take_word("do" if is_loop else "else"):
                parts.regions.append(self.region(implied))
        except ReadError as error:
            if not is_loop and not inputs and error.message.endswith("is not defined"):
                hint = "LLVM 19 to 21 print a cond_if without its arguments; use --mlir-print-op-generic"
                raise ReadError(f"{error.message} ({hint})", error.location) from None
            raise
        scanner.take_word("attributes")
        scanner.optional_group("{")

    def _further_blocks(self) -> Operation:
        """Blocks after the first need not run, so they become one op that we step over."""
        scanner = self.scanner
        start = scanner.ahead()
        label = scanner.require(_LABEL, "a block's label")
        scanner.optional_group("(")
        scanner.expect(":")
        parts = OpParts(scanner, self.scope, Form(label[0], label[0], generic=False), 0)
        while not scanner.at("}"):
            if scanner.at(("(", "[", "{", "<")):
                scanner.group()
            else:
                scanner.require(_NOT_A_BRACKET, "'}'")
        parts.capture(start)
        return self._finish(parts, start, [])


def _may_be_alike(one: Type, other: Type) -> bool:
    """What a type holds in brackets has many spellings, such as aliases, or 0.1 for 1.0e-1, so it is not compared."""
    return one.kind == other.kind and one.element.partition("<")[0] == other.element.partition("<")[0]
