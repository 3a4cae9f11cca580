"""Where a model conflicts with itself: whether one constant or attribute is wrong, and all its types are right.

Each suspect is left open in a solve of its own. The numbers that come nearest to the old ones are solved again
before they are offered.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import NamedTuple

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.dialect import OLD_ATTRIBUTES
from tosashape.ir.errors import Error, shorten
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.rules.op import Dims, as_entries, as_values
from tosashape.solver.explanation.nearest import Wish, nearest
from tosashape.solver.explanation.rerun import Rerun
from tosashape.solver.explanation.templates import is_literal
from tosashape.solver.explanation.trace import Premise, Traced
from tosashape.solver.explanation.wording import quoted
from tosashape.solver.facts import Gap
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result
from tosashape.solver.scope import Scope
from tosashape.solver.search.runs import Runs

_MOST_SOLVES = 16
_MOST_OFFERED = 2
_HIGHEST_RANK = 7  # of a transpose whose other orders are tried
_WINDOW = ("stride", "pad", "out_pad", "dilation", "kernel")
_LISTS = (*_WINDOW, *OLD_ATTRIBUTES.values(), "start", "size", "multiples", "scale", "offset", "border")
# Enough padding gives a window any size of result, so only a small slip is looked for there.
_LARGEST_SLIP = 3

_Numbers = tuple[int, ...]


class _Suspect(NamedTuple):
    """A constant, for all its users or for one; or an op's attribute."""

    op: Operation | None
    held: Value | str
    old: _Numbers
    choices: Sequence[_Numbers] | None = None  # where a rule cannot take symbols


class _Fix(NamedTuple):
    suspect: _Suspect
    new: _Numbers
    is_only: bool  # no other numbers would do in its place

    @property
    def distance(self) -> tuple[int, bool]:
        return sum(abs(old - new) for old, new in zip(self.suspect.old, self.new)), not self.is_only


def constant_advice(problem: Problem, core: Sequence[Premise], path: Sequence[Traced]) -> list[str]:
    """`core` and `path` are those of the model's first conflict."""
    problem = problem._replace(givens=[])
    is_remainder = any(each.fact.name.endswith(".stride") for each in core) and _fits_if_floored(problem)
    search, fixes = _Search(problem), dict[object, _Fix]()
    for suspect in _suspects(core, path):
        key = suspect[:2] if isinstance(suspect.held, str) else suspect.held
        if key in fixes or (is_remainder and suspect.held in _WINDOW and suspect.held != "pad"):
            continue
        if (fix := search.fix(suspect)) and (fix.is_only or not is_remainder):
            fixes[key] = fix
    best = sorted(fixes.values(), key=lambda fix: fix.distance)[:_MOST_OFFERED]
    return [problem.module.source.shown(_in_words(problem, fix)) for fix in best]


def _fits_if_floored(problem: Problem) -> bool:
    """Then a framework may have left a remainder, which is for `--padding` to mend, and no slip is guessed at."""
    spec = problem.options.spec._replace(exact_division=False, padding=None)
    return Rerun(problem._replace(options=problem.options._replace(spec=spec))).answer is not None


def _in_words(problem: Problem, fix: _Fix) -> str:
    module, (op, held, old, _) = problem.module, fix.suspect

    def line(site: Operation | Value) -> str:
        number = module.locate(site).line
        return f" (line {number})" if number else ""

    is_scalar = held == "axis" or (isinstance(held, Value) and held.type.kind == "scalar")
    before, after = (shorten(str(each[0] if is_scalar else list(each)), 200) for each in (old, fix.new))
    if op is None:
        assert isinstance(held, Value)
        subject = f"{shorten(held.name)}{line(held)} held"
    elif isinstance(held, Value):
        subject = f"the {quoted(op)}{line(op)} had, in place of {shorten(held.name)},"
    else:
        subject = f"'{held}' of the {quoted(op)}{line(op)} were"
    return f"every type would fit if {subject} {after}{'' if fix.is_only else ', for example'}, not {before}"


def _suspects(core: Sequence[Premise], path: Sequence[Traced]) -> Iterator[_Suspect]:
    """Nearest to where it breaks first."""
    sites = [(each.scope, each.fact.site) for each in reversed(core)]
    sites += [(node.place.scope, node.place.value) for node in reversed(path)]
    owners = [(scope, site.owner if isinstance(site, Value) else site) for scope, site in sites]
    ops = {op: scope for scope, op in owners if isinstance(op, Operation)}
    seen: set[Value] = set()
    for op, scope in ops.items():
        with suppress(BadAttribute):
            yield from _attributes(scope, op)
        for index, value in enumerate(op.operands):
            if (entries := scope.contents(value)) and is_literal(value) and _bears_on_shapes(op, value):
                old = tuple([entry for entry in as_values(entries) if isinstance(entry, int)])
                choices = _orders(scope, op, old) if (op.name, index) == ("tosa.transpose", 1) else None
                if value not in seen:
                    seen.add(value)
                    yield _Suspect(None, value, old, choices)
                yield _Suspect(op, value, old, choices)


def _bears_on_shapes(op: Operation, constant: Value) -> bool:
    """Zero points and shifts do not. Before 1.0, lists were tensors."""
    takes_lists = op.name in ("tosa.transpose", "tosa.pad", "tosa.tile") and constant in op.operands[1:2]
    return constant.type.kind != "tensor" or takes_lists or not op.name.startswith("tosa.")


def _attributes(scope: Scope, op: Operation) -> Iterator[_Suspect]:
    attributes = op.form.attributes
    if not (op.name.startswith("tosa.") and op.operands):
        return
    if "axis" in attributes:
        axis, rank = attributes.integer("axis"), len(scope.dims(op.operands[0]) or ())
        yield _Suspect(op, "axis", (axis,), [(each,) for each in range(rank) if each != axis])
    if "perms" in attributes:
        yield _Suspect(op, "perms", attributes.integers("perms"), _orders(scope, op, attributes.integers("perms")))
    # Where a window's result is left open, no type says that another window was meant.
    says_size = any(None not in (value.type.dims or (None, None))[1:] for value in op.results)
    names = [name for name in _LISTS if name in attributes and (says_size or name not in _WINDOW)]
    yield from (_Suspect(op, name, attributes.integers(name)) for name in names)


def _orders(scope: Scope, transpose: Operation, old: _Numbers) -> list[_Numbers]:
    """The other permutations that give its declared type, with the fewest changes first."""
    dims = list(map(scope.store.resolve, scope.dims(transpose.operands[0]) or ()))
    declared = transpose.results[0].type.dims or () if transpose.results else ()

    def fits(order: _Numbers) -> bool:
        return all(size in (None, dims[at]) or not isinstance(dims[at], int) for at, size in zip(order, declared))

    orders = permutations(range(len(dims))) if len(dims) <= _HIGHEST_RANK else iter(())
    others = [order for order in orders if order != old and fits(order)]
    return sorted(others, key=lambda order: sum(new != was for new, was in zip(order, old)))


class _Search:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._solves = problem, 0

    def fix(self, suspect: _Suspect) -> _Fix | None:
        with suppress(Error):
            if suspect.choices is None:
                return self._nearest(suspect)
            found = list(islice((each for each in suspect.choices if self._solved(suspect, each)[0]), 2))
            is_only = len(found) == 1 and self._solves < _MOST_SOLVES
            return _Fix(suspect, found[0], is_only) if found else None
        return None

    def _nearest(self, suspect: _Suspect) -> _Fix | None:
        answer, unknowns = self._solved(suspect, None)
        if answer is None or not unknowns:
            return None
        dims = list(map(answer.simplify, unknowns))
        for runs in nearest(Runs.of(answer), list(map(Wish, dims, suspect.old)))[:1]:
            new = tuple(map(runs.number, dims))
            slip = max(abs(old - number) for old, number in zip(suspect.old, new))
            if slip and (suspect.held not in _WINDOW or slip <= _LARGEST_SLIP) and self._solved(suspect, new)[0]:
                return _Fix(suspect, new, all(isinstance(dim, int) for dim in dims))
        return None

    def _solved(self, suspect: _Suspect, numbers: _Numbers | None) -> tuple[Result | None, Dims]:
        """The model's answer with these numbers or with unknowns, unless it has none, and what was put in."""
        self._solves += 1
        if self._solves > _MOST_SOLVES:
            return None, ()
        change = _Change(suspect, numbers)
        return Rerun(self._problem, meddle=change.applies).answer, change.entries or ()


class _Change:
    """Puts other entries into a walk in the suspect's place."""

    def __init__(self, suspect: _Suspect, entries: Dims | None) -> None:
        self._suspect, self.entries = suspect, entries
        self._op = suspect.op or (suspect.held.owner if isinstance(suspect.held, Value) else None)

    def applies(self, scope: Scope, op: Operation, apply: Callable[[Operation], bool]) -> bool:
        """No op that is spelled alike may lend its outcome to the changed one, or borrow it."""
        if op is not self._op:
            return apply(op) and not (isinstance(self._op, Operation) and op.form is self._op.form)
        held = self._suspect.held
        self.entries = entries = self.entries or tuple([self._unknown(scope, op, old) for old in self._suspect.old])
        if isinstance(held, str):
            scope.shared.attributes[op, held] = entries
            apply(op)
        elif op is held.owner:
            apply(op)
            scope.set(held, scope.states[held].dims, as_entries(entries))
        else:
            state = scope.states[held]
            scope.set(held, state.dims, as_entries(entries))
            apply(op)
            scope.states[held] = state
        return False

    @staticmethod
    def _unknown(scope: Scope, op: Operation, old: int) -> Dim:
        """A -1 goes on standing for a computed size."""
        return old if old == -1 else scope.unknown("entry", Gap(op, "this constant may be wrong"), None)
