"""The fast path, for an op of one result on a line of its own. Whatever it is unsure of, it leaves to `op_reader`.

A property test and the fuzzer hold the two to the same reading.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import attrgetter

from tosashape.ir.dialect import TODAYS_NAMES, rule_name
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Form, Module, Operation, Value
from tosashape.ir.syntax import BadSyntax, compiled, group_end
from tosashape.ir.types import Type

# The result, the head, the first, second and further operands, and the tail, which is the rest of the line.
_USE = r"%[0-9A-Za-z_$.#-]++"
_LINE = re.compile(
    rf'[ \n\t\r]*+(%[0-9A-Za-z_$.-]++) = ([0-9A-Za-z_."]++[ (]?)(?:({_USE})(?:, ({_USE})((?>, {_USE})*+)|)|)(.*+)'
)
_TOSA_HEAD = re.compile(r'(")?(tosa\.(?!cond_if|while_loop|yield|variable)\w++)(?(1)"\(| )')
_CLAUSE = re.compile(r" *+(?:\w++(?=[(<])|(?=\{))")
_LOCATION = r'(?:#\w++|"[^"\\]*+"[0-9:]*+|unknown)\)\s*+'
_TYPE = attrgetter("type")

_Signature = tuple[tuple[Type, ...], tuple[Type, ...], Sequence[tuple[int, int, int]]]


class LineReader:
    def __init__(self, scanner: Scanner, module: Module) -> None:
        self._scanner = scanner
        self._module = module
        self._forms: dict[tuple[str, str], Form] = {}  # by head and tail
        self._signatures: dict[str, _Signature] = {}
        # The line that was last left to the general grammar. Trying it again for each op on it would be quadratic.
        self._left: re.Match[str] | None = None

    def read(self, scope: dict[str, Value], ops: list[Operation]) -> None:
        """Add ops for as long as they are simple. Most of the time of reading is spent here, so calls are inlined."""
        scanner, known, match = self._scanner, self._forms.get, _LINE.match
        text, position = scanner.text, scanner.position
        if self._left and position < self._left.end() - len("\r"):
            return
        operands: tuple[Value, ...]
        types: tuple[Type, ...]
        while line := match(text, position):
            name, head, first, second, others, tail = line.groups()
            try:
                if first is None:
                    operands = types = ()
                elif second is None:
                    operands = (one := scope[first],)
                    types = (one.type,)
                elif not others:
                    operands = (one := scope[first], other := scope[second])
                    types = (one.type, other.type)
                else:
                    operands = (scope[first], scope[second], *map(scope.__getitem__, others[2:].split(", ")))
                    types = tuple(map(_TYPE, operands))
            except KeyError:
                break
            end = line_end = line.end()
            if (form := known((head, tail))) is None:
                bare = _without_location(tail)
                end -= len(tail) - len(bare)
                if (form := known((head, bare)) or self._new_form(head, bare, types)) is None:
                    break
            if types != form.operand_types or name in scope:
                break
            op = Operation(form, operands, line.start(1), end)
            value = scope[name] = Value(name, form.result_types[0], op)
            op.results = (value,)
            ops.append(op)
            position = line_end
        scanner.position, self._left = position, line

    def learn(self, op: Operation) -> None:
        """Remember the spelling of an op that the general grammar has read, if it filled the line left to it."""
        line = self._left
        if line and line.start(1) == op.start and len(op.results) == 1 and not op.regions and op.form.is_typed:
            tail = _without_location(line[6])
            if line.start(6) + len(tail) == op.end and "%" not in tail and "//" not in tail and tail:
                self._forms[line[2], tail] = op.form

    def _new_form(self, head: str, tail: str, types: tuple[Type, ...]) -> Form | None:
        middle, _, written_types = tail.rpartition(" : (")
        if not (named := _TOSA_HEAD.fullmatch(head)) or len(written_types) == len(tail):
            return None
        generic = bool(named[1])
        text = _attribute_text(middle if generic or types else f" {middle}", generic)
        if text is None:
            return None
        signature = self._signatures.get(written_types) or self._signature(written_types)
        if signature is None or signature[0] != types:
            return None
        form = self._forms[head, tail] = Form(TODAYS_NAMES.get(named[2], named[2]), named[2], generic)
        form.operand_types, form.result_types, form.mentions = signature
        form.text = text
        self._module.add_form(form)
        form.name = rule_name(form)
        return form

    def _signature(self, text: str) -> _Signature | None:
        """Read `a, b) -> c`."""
        inputs, _, result = text.partition(") -> ")
        pieces = [*inputs.split(", "), result] if inputs else [result]
        types, mentions, offset = [], [], -len(text)
        for slot, piece in enumerate(pieces):
            if slot == len(pieces) - 1:
                offset = -len(result)
            if (type := self._scanner.known_type(piece)) is None:
                return None
            types.append(type)
            mentions.append((offset, offset + len(piece), slot))
            offset += len(piece) + 2
        signature = self._signatures[text] = tuple(types[:-1]), (types[-1],), mentions
        return signature


def _without_location(tail: str) -> str:
    bare, found, location = tail.rpartition(" loc(")
    return bare if found and compiled(_LOCATION).fullmatch(location) else tail.rstrip()


def _attribute_text(middle: str, generic: bool) -> str | None:
    """What stands between an op's operands and its types, if that is nothing but attributes."""
    try:
        if generic:
            whole = middle == ")" or (middle.startswith((") <", ") {")) and group_end(middle, 2) == len(middle))
            return middle[2:] if whole else None
        position = 0
        while position < len(middle) and (clause := _CLAUSE.match(middle, position)):
            position = group_end(middle, clause.end())
        return middle if position == len(middle) else None
    except BadSyntax:
        return None
