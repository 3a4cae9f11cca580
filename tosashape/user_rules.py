"""Users' own rules, each behind a check that turns its faults into located errors."""

from __future__ import annotations

import operator
import os
import runpy
import traceback
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from types import ModuleType
from typing import Any, SupportsIndex, cast

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import Error, Location, UsageError, shorten
from tosashape.ir.limits import MAX_DIM, MAX_RANK
from tosashape.ir.symbolic.conditions import Condition, at_least
from tosashape.ir.symbolic.dims import Dim, Poly, product
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules import BUILTIN_RULES
from tosashape.rules.op import Blocked, Detail, Dims, Known, Op, Outcome
from tosashape.rules.registry import Rule, RuleSource
from tosashape.shape import Shape
from tosashape.solver.facts import Contradiction
from tosashape.solver.rule_run import RuleRun
from tosashape.vocabulary import taking_numpy


def with_builtin(sources: RuleSource | Iterable[RuleSource]) -> dict[str, Rule]:
    """A new table of rules, in which the user's come before ours."""
    listed: Iterable[object] = sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    own: dict[str, Rule] = {}
    for each in (each for source in listed for each in _rules_of(source)):
        for name in each.names:
            if name == "tosa.custom":
                raise UsageError("a rule for a 'tosa.custom' goes by its operator's name: write 'tosa.custom:NAME'")
            if own.setdefault(name, each) is not each:
                raise UsageError(f"there are two rules for '{shorten(name)}'")
    return BUILTIN_RULES | {name: _checked(each, name) for name, each in own.items()}


def _rules_of(source: object) -> Iterator[Rule]:
    if isinstance(source, Rule):
        yield source
        return
    if isinstance(source, ModuleType):
        name, items = source.__name__, vars(source)
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        items = _run_file(name)
    else:
        raise UsageError(f"expected a function under @rule(...), a module or a file, not {shorten(repr(source))}")
    found = [item for item in items.values() if isinstance(item, Rule) and item not in BUILTIN_RULES.values()]
    if not found:
        raise UsageError("there is no function under @rule(...) here", Location(name))
    yield from found


def _run_file(path: str) -> dict[str, Any]:
    os.stat(path)  # so that a missing file is reported as any other is
    try:
        return runpy.run_path(path, run_name="tosashape_rules")
    except SyntaxError as error:
        where = Location(error.filename or path, error.lineno, error.offset or 1)
        raise UsageError(f"cannot load these rules: {shorten(error.msg, 200)}", where) from error
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load these rules: {_describe(error)}", _last_place(error, path)) from error


def _describe(error: BaseException) -> str:
    return shorten(error.message if isinstance(error, Error) else f"{type(error).__name__}: {error}", 300)


def _last_place(error: BaseException, file: str, line: int | None = None) -> Location:
    """The innermost line of the user's file on the way to an error."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return Location(file, frames[-1].lineno, (frames[-1].colno or 0) + 1) if frames else Location(file, line, 1)


def _checked(rule: Rule, name: str) -> Rule:
    checked = copy(rule)
    checked.function = partial(_run, rule, name)
    # Any tensor type is valid in a tosa.custom. Another dialect may hold its types to rules that we do not know.
    checked.retypes = rule.retypes and (rule.says_retypes or name.startswith("tosa."))
    return checked


def _run(rule: Rule, name: str, op: Op) -> Outcome:
    assert isinstance(op, RuleRun)
    checker = _Checker(op)
    try:
        return checker.outcome(rule.function(cast(Op, checker)))
    except (Blocked, BadAttribute, Contradiction):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, Error) and not isinstance(error, _Nonsense):
            raise
        code = getattr(rule.function, "__code__", None)
        where = f" ({_last_place(error, code.co_filename, code.co_firstlineno)})" if code else ""
        verb = "" if isinstance(error, _Nonsense) else "raised "
        hint = "; compare dims with at_most, equal and the like" if _compares_dims(error) else ""
        message = f"the rule for '{shorten(name)}'{where} {verb}{_describe(error)}{hint}"
        raise UsageError(message) from error


def _compares_dims(error: BaseException) -> bool:
    return isinstance(error, TypeError) and "not supported between" in str(error) and "'Poly'" in str(error)


class _Nonsense(Error):
    """A rule gave the solver something that it cannot use."""


class _Checker:
    """Stands in for the op, and checks all that a rule hands over."""

    def __init__(self, op: RuleRun) -> None:
        self._op = op

    def __getattr__(self, name: str) -> object:
        member = getattr(self._op, name)
        return taking_numpy(member) if callable(member) else member

    @taking_numpy
    def require(self, name: str, claim: object, detail: Detail | None = None) -> None:
        if not isinstance(name, str) or not isinstance(claim, bool | Condition):
            raise _Nonsense(f"requires {shorten(repr(claim))}: write op.require('id', equal(a, b)) or the like")
        if detail is not None:
            detail[0].format(*detail[1:])  # fails here if it is malformed, and not while a conflict is worded
        elif claim is False and self._op.symbols:
            detail = ("the rule gave False; if it compares symbolic dims with ==, it must use equal(a, b)",)
        self._op.require(name, claim if isinstance(claim, bool) else claim.map(self._dim), detail)

    def _dim(self, item: object) -> Dim:
        if isinstance(item, Poly):
            for each in symbols_in([item]):
                if each not in self._op.symbols:
                    raise _Nonsense(f"made up the symbol '{shorten(each.name)}': get a new one from op.unknown(...)")
            return item
        if isinstance(item, bool) or not isinstance(item, SupportsIndex):
            raise _Nonsense(f"gave {shorten(repr(item))} as a dim, which must be an integer or an expression")
        if not -MAX_DIM - 1 <= (number := operator.index(item)) <= MAX_DIM:
            raise _Nonsense("gave a number that does not fit a signed 64-bit integer")
        return number

    def _shape(self, shape: object) -> Dims:
        if not isinstance(shape, tuple | list | Shape) or len(shape) > MAX_RANK:
            raise _Nonsense(f"returned {shorten(repr(shape))}, where a tuple of at most {MAX_RANK} dims is expected")
        dims = [self._op.unknown("its rule leaves a dim open") if dim is None else self._dim(dim) for dim in shape]
        for dim in dims:
            self._op.require("size", at_least(dim, 0), ("a dim of the result is {}", dim))
        return tuple(dims)

    def _result(self, result: object) -> Dims | Known | None:
        if not isinstance(result, Known):
            return None if result is None else self._shape(result)
        entries = result.entries and tuple([None if entry is None else self._dim(entry) for entry in result.entries])
        dims = self._shape(result.dims)
        if entries is not None and product(dims) != len(entries):
            raise _Nonsense(f"gave {len(entries)} entries for a result of shape {shorten(str(dims))}")
        return Known(dims, entries)

    def outcome(self, outcome: object) -> Outcome:
        if outcome is None:
            return None
        count = len(self._op.operation.results)
        # A list holds one shape for each result, unless it plainly holds the dims of the only one.
        several = isinstance(outcome, list) and all(isinstance(each, tuple | list | Shape | None) for each in outcome)
        results = outcome if isinstance(outcome, list) and several else [outcome]
        if len(results) != count:
            raise _Nonsense(f"must return a list of {count} shapes, one for each result, not {shorten(repr(outcome))}")
        return [self._result(result) for result in results]
