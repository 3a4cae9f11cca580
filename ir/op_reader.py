"""Reads the ops of a block, in generic form or in TOSA's custom forms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import attrgetter

from tosashape.ir.attributes import Attributes
from tosashape.ir.eras import TODAYS_NAMES
from tosashape.ir.errors import shorten
from tosashape.ir.foreign import RESULTS, read_foreign
from tosashape.ir.limits import MAX_NESTING, MAX_RESULTS
from tosashape.ir.op_parts import OpParts
from tosashape.ir.program import VALUE_NAME, Block, Form, Module, Operation, Span, Value
from tosashape.ir.scanner import Mention, Scanner
from tosashape.ir.syntax import BLANK, STRING
from tosashape.ir.types import Type

HEAD = re.compile(rf'({RESULTS})?{BLANK}(?:"([\w$.-]++)"|([A-Za-z_][\w$.]*+))')
_RESULT = re.compile(r"//[^\n]*+|(%[\w$.-]++)(?:\s*+:\s*+([0-9]++))?")
_LABEL = re.compile(r"\^[\w$.-]++")
_CLAUSE = re.compile(rf"@(?:[\w$.-]++|{STRING})|\w++(?={BLANK}[(<])")
# An op on one line. Its length is bounded so that a file with all its ops on one line is still read in linear time.
_LINE = re.compile(
    r'\s*+(%[\w$.-]++) = ("?[\w.]++"?[ (]?)((?:%[\w$.#-]++(?:, %[\w$.#-]++)*+)?)([^\r\n]{0,2000}+)(?=[\r\n])'
)
_LOCATION_ALIAS = re.compile(r"\w++\)")
_TYPE = attrgetter("type")


class OpReader:
    def __init__(self, scanner: Scanner, module: Module, reuse_forms: bool = True) -> None:
        self.scanner = scanner
        self.module = module
        self.scope: dict[str, Value] = {}
        self.depth = 0
        self._reuse_forms = reuse_forms
        self._forms: dict[tuple[str, str], Form] = {}

    def region(self, implied: Sequence[tuple[str, Type]] = (), block: Block | None = None) -> Block:
        """Read `{ ... }`. Without a label, the block has the `implied` arguments, or those that `block` came with."""
        scanner = self.scanner
        scanner.expect("{")
        self.enter()
        outer_names = len(self.scope)
        block = block or Block(0)
        if scanner.match(_LABEL):
            if scanner.take("(") and not scanner.take(")"):
                while self.argument(block) and scanner.take(","):
                    pass
                scanner.expect(")")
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
        name = self.scanner.match(VALUE_NAME)
        if name is None:
            raise self.scanner.expected("an argument such as '%arg0: tensor<...>'")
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
            line = self._repeated_ops(ops) if self._reuse_forms else None
            if not scanner.at("%"):
                scanner.skip_location()
                if scanner.take("}"):
                    return
                if scanner.at("^"):
                    ops.append(self._further_blocks())
                    continue
            op = self.op()
            ops.append(op)
            if line and not op.regions and len(op.results) == 1 and line.end(3) < op.end <= line.end():
                tail = scanner.text[line.end(3) : op.end]
                if "%" not in tail and "//" not in tail and not op.form.guessed:
                    self._forms[line[2], tail] = op.form

    def _repeated_ops(self, ops: list[Operation]) -> re.Match[str] | None:
        """Read the one-line ops whose spelling `op` has seen before. Gives the first line that is new."""
        text, position = self.scanner.text, self.scanner.position
        scope, forms, match, lookup = self.scope, self._forms, _LINE.match, self.scope.__getitem__
        while line := match(text, position):
            name, head, names, tail = line.groups()
            form = forms.get((head, tail))
            end = line.end()
            if form is None:
                bare, _, location = tail.rpartition(" loc(#")
                form = forms.get((head, bare))
                if form is None or not _LOCATION_ALIAS.fullmatch(location):
                    break
                end -= len(tail) - len(bare)
            try:
                operands = tuple(map(lookup, names.split(", "))) if names else ()
            except KeyError:
                break
            if name in scope or tuple(map(_TYPE, operands)) != form.operand_types:
                break
            op = Operation(form, operands, line.start(1), end)
            value = scope[name] = Value(name, form.result_types[0], op)
            op.results = (value,)
            ops.append(op)
            position = line.end()
        self.scanner.position = position
        return line

    def op(self) -> Operation:
        scanner = self.scanner
        head = scanner.match(HEAD)
        written = head and (head[2] or head[3])
        if not head or not written or ("." not in written and not head[2] and written not in TODAYS_NAMES):
            scanner.position = head.start(3) if head else scanner.position
            raise scanner.expected("an op or '}'" if self.depth else "an op")
        names = self._result_names(head[1] or "", head.start())
        form = Form(TODAYS_NAMES.get(written, written), written, generic=bool(head[2]))
        parts = OpParts(scanner, self.scope, form, len(names))
        if form.generic:
            self._generic(parts)
        elif form.name in ("tosa.cond_if", "tosa.while_loop"):
            self._control_flow(parts)
        elif form.name.startswith("tosa.") and form.name not in ("tosa.yield", "tosa.variable"):
            self._tosa(parts)
        else:
            read_foreign(parts)
        op = self._finish(parts, head.start(), names)
        scanner.skip_location()
        return op

    def _result_names(self, text: str, start: int) -> list[str]:
        names: list[str] = []
        for name, count in _RESULT.findall(text):
            if len(count) > 6 or len(names) + int(count or 1) > MAX_RESULTS:
                raise self.scanner.error(f"an op may have at most {MAX_RESULTS} results", start)
            if name:
                names += [name] if count in ("", "1") else [f"{name}#{index}" for index in range(int(count))]
        return names

    def _finish(self, parts: OpParts, start: int, names: list[str]) -> Operation:
        form, end = parts.form, self.scanner.position
        if len(parts.result_types) != len(names):
            message = (
                f"'{form.written_name}' names {len(names)} results, but has {len(parts.result_types)} result types"
            )
            raise self.scanner.error(message, start)
        operands = parts.operands + parts.captured
        types = [value.type for value in operands]
        mentions: list[tuple[int, int, int]] = []
        for index, (first, last, type) in parts.operand_types.items():
            if type != types[index]:
                self._reconcile(operands[index], type, first)
                types[index] = type
            if first < last:
                mentions.append((first - end, last - end, index))
        mentions += [(a - end, b - end, slot) for slot, (a, b, _) in enumerate(parts.result_types, len(types)) if a < b]
        form.operand_types, form.mentions = tuple(types), mentions
        form.result_types = tuple([type for _, _, type in parts.result_types])
        form.attributes = Attributes(form.text, self.module.aliases)
        self.module.forms.append(form)
        op = Operation(form, tuple(operands), start, end)
        op.uses, op.regions = parts.uses + parts.captured_uses, parts.regions
        op.results = tuple([self._define(name, type, op, start) for name, type in zip(names, form.result_types)])
        return op

    def _reconcile(self, value: Value, used_as: Type, offset: int) -> None:
        """A use may claim other dims, which the solver then checks as it does any declared type."""
        if isinstance(value.owner, Operation) and value.owner.form.guessed:
            value.type = used_as
        elif "".join(str(used_as.with_dims(value.type.dims)).split()) != "".join(str(value.type).split()):
            message = f"'{shorten(value.name)}' is a {shorten(str(value.type))}, but is used as {shorten(str(used_as))}"
            raise self.scanner.error(message, offset)

    def _generic(self, parts: OpParts) -> None:
        scanner = self.scanner
        scanner.expect("(")
        parts.operand_list()
        scanner.expect(")")
        if scanner.at("["):
            scanner.group()
        if scanner.at("<"):
            parts.form.text = scanner.group()
        if parts.form.name in ("tosa.cond_if", "tosa.while_loop") and scanner.take("("):
            parts.regions.append(self.region())
            while scanner.take(","):
                parts.regions.append(self.region())
            scanner.expect(")")
        elif scanner.at("("):
            parts.step_over_region()
        if scanner.at("{"):
            parts.form.text += scanner.group()
        parts.signature()

    def _tosa(self, parts: OpParts) -> None:
        scanner = self.scanner
        parts.operand_list()
        start = scanner.position
        while not scanner.at(":"):
            clause = scanner.match(_CLAUSE)
            if clause is None and not scanner.at("{"):
                raise scanner.expected("an attribute, or ':' and the op's types")
            if clause is None or not clause[0].startswith("@"):
                scanner.group()
            elif scanner.take(","):
                parts.operand()
        parts.form.text = scanner.text[start : scanner.position]
        if parts.form.name.startswith("tosa.variable_"):
            scanner.expect(":")
            types = scanner.type_list()
            parts.typed(*(([], types) if parts.result_count else (types, [])))
        else:
            parts.signature()

    def _control_flow(self, parts: OpParts) -> None:
        scanner = self.scanner
        is_loop = parts.form.name == "tosa.while_loop"
        if not is_loop:
            parts.operand()
        names = self._bound_names(parts)
        inputs: list[Mention] = []
        if scanner.take(":"):
            inputs = [] if is_loop else [scanner.type()]
            inputs += scanner.bracketed_types() if scanner.at("(") else []
            parts.typed(inputs, [])
        parts.result_types = scanner.result_types() if scanner.take("->") else []
        implied = [(name, type) for name, (_, _, type) in zip(names, inputs[not is_loop :])]
        parts.regions.append(self.region(implied))
        if scanner.take_word("do" if is_loop else "else"):
            parts.regions.append(self.region(implied))
        scanner.take_word("attributes")
        if scanner.at("{"):
            scanner.group()

    def _bound_names(self, parts: OpParts) -> list[str]:
        """Read `(%inner = %outer, ...)`."""
        scanner, names = self.scanner, []
        if scanner.take("("):
            while name := scanner.match(VALUE_NAME):
                names.append(name[0])
                scanner.expect("=")
                parts.operand()
                scanner.take(",")
            scanner.expect(")")
        return names

    def _further_blocks(self) -> Operation:
        """Blocks after the first need not run, so they become one op that we step over."""
        scanner = self.scanner
        start = scanner.ahead()
        label = scanner.peek(_LABEL)
        if label is None:
            raise scanner.expected("a block's label")
        parts = OpParts(scanner, self.scope, Form(label[0], label[0], generic=False), 0)
        while not scanner.at("}"):
            if scanner.at(("(", "[", "{", "<")):
                scanner.group()
            elif not scanner.match(_OTHER):
                raise scanner.expected("'}'")
        span: Span = start, scanner.position
        parts.capture(span)
        return self._finish(parts, start, [])


_OTHER = re.compile(rf'{STRING}|->|[^][(){{}}<>"\s-]++|-')
