"""The fast path, for an op of one result on a line of its own. Whatever it is unsure of, it leaves to `op_reader`.

A property test and the fuzzer hold the two to the same reading.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter

from tosashape.ir.dialect import TODAYS_NAMES, rule_name
from tosashape.ir.formats.text.scanner import Scanner
from tosashape.ir.program import Form, Module, Operation, Value
from tosashape.ir.syntax import BadSyntax, compiled, group_end, is_flat
from tosashape.ir.types import Type

# The result, the head, the first, second and further operands, and the tail, which is the rest of the line.
_USE = r"%[0-9A-Za-z_$.#-]++"
_LINE = re.compile(
    rf'[ \n\t\r]*+(%[0-9A-Za-z_$.-]++) = ([0-9A-Za-z_."]++[ (]?)(?:({_USE})(?:, ({_USE})((?>, {_USE})*+)|)|)(.*+)'
)
_TOSA_HEAD = re.compile(r'(")?(tosa\.(?!cond_if|while_loop|yield|variable)\w++)(?(1)"\(| )')
_CLAUSE = r" *+(?:\w++(?=[(<])|(?=\{))"
_AFTER_OPERANDS = r"\A\) (?=[<{])"
_LOCATION = r'(?:#\w++|"[^"\\]*+"[0-9:]*+|unknown)\)\s*+'
_TYPE = attrgetter("type")


class LineReader:
    def __init__(self, scanner: Scanner, module: Module) -> None:
        self._scanner = scanner
        self._module = module
        self._forms: dict[tuple[str, str], Form] = {}  # by head and tail
        self._heads = cache(_tosa_head)
        self._clauses = cache(_custom_attributes)  # many ops that differ in their types have the same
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
                if (bare := tail if tail.endswith(">") else _without_location(tail)) != tail:
                    end -= len(tail) - len(bare)
                    form = known((head, bare))
                if (form := form or self._new_form(head, bare, types)) is None:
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
        middle, found, signature = tail.rpartition(" : (")
        if not found or not (named := self._heads(head)):
            return None
        name, written_name, generic = named
        text = _generic_attributes(middle) if generic else self._clauses(middle if types else f" {middle}")
        if text is None:
            return None
        inputs, _, output = signature.partition(") -> ")
        pieces = inputs.split(", ") if inputs else []
        # The operands' types have been read where their values were defined.
        if tuple(map(self._scanner.types.get, pieces)) != types or not (result := self._scanner.known_type(output)):
            return None
        form = self._forms[head, tail] = Form(name, written_name, generic)
        form.text, form.operand_types, form.result_types = text, types, (result,)
        form.mentions = _mentions(len(output), *map(len, pieces))
        self._module.add_form(form)
        form.name = rule_name(form)
        return form


def _tosa_head(head: str) -> tuple[str, str, bool] | None:
    """Today's name, the written one, and whether the form is generic."""
    named = _TOSA_HEAD.fullmatch(head)
    return (TODAYS_NAMES.get(named[2], named[2]), named[2], bool(named[1])) if named else None


@lru_cache(maxsize=1024)
def _mentions(result: int, *operands: int) -> Sequence[tuple[int, int, int]]:
    """Where the types of these lengths stand in `a, b) -> c`."""
    mentions, end = [(-result, 0, len(operands))], -result - len(") -> ")
    for slot in reversed(range(len(operands))):
        mentions.append((end - operands[slot], end, slot))
        end -= operands[slot] + len(", ")
    return mentions[::-1]


def _without_location(tail: str) -> str:
    bare, found, location = tail.rpartition(" loc(")
    return bare if found and compiled(_LOCATION).fullmatch(location) else tail.rstrip()


def _generic_attributes(middle: str) -> str | None:
    """What stands between an op's operands and its types, if that is nothing but attributes."""
    is_plain = middle == ")" or is_flat(middle, ") <{", "}>")
    return middle[2:] if is_plain or (middle and _is_all_groups(middle, _AFTER_OPERANDS)) else None


def _custom_attributes(middle: str) -> str | None:
    """As `_generic_attributes`, for a custom form."""
    return middle if is_flat(middle, " {", "}") or _is_all_groups(middle, _CLAUSE) else None


def _is_all_groups(text: str, lead: str) -> bool:
    """Whether it is nothing but brackets with their contents, each after what `lead` matches."""
    position = 0
    try:
        while position < len(text) and (before := compiled(lead).match(text, position)):
            position = group_end(text, before.end())
    except BadSyntax:
        return False
    return position == len(text)
