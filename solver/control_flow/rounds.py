"""What a loop's rounds come to, where the sizes tell how each follows from the last and when they end."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from tosashape.ir.errors import TooComplex
from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Claim, Condition, Equal
from tosashape.ir.symbolic.dims import Atom, Dim, Symbol, floordiv, maximum
from tosashape.ir.symbolic.substitution import Flattening, Substitution, symbols_in
from tosashape.rules.integers import choose, less
from tosashape.solver.control_flow.regions import decided
from tosashape.solver.propagation.store import Store

_ROUND = Symbol.named("#round")  # counted from 0
_MOST_STEPS = 256  # rounds that are worked out one by one, for what has no closed form


class Rounds:
    """The loop's variables are symbols: `start` has their first values, and `after` what a round makes of them.

    A round runs if `goes_on` holds of them. `outside` are the unknowns that are the same in every round.
    """

    def __init__(
        self,
        store: Store,
        outside: Container[Symbol],
        start: Mapping[Atom, Dim],
        after: Mapping[Atom, Dim],
        goes_on: Condition | None,
    ) -> None:
        self._store, self._outside, self._start = store, outside, start
        self._after = {variable: self._plain(dim) for variable, dim in after.items() if variable in start}
        while lost := [variable for variable, dim in self._after.items() if not self._told_by(self._after, [dim])]:
            for variable in lost:
                del self._after[variable]
        self._goes_on = None if goes_on is None else goes_on.map(self._plain)
        self.first = Substitution(start)
        self.enters: Claim | None = None  # whether there is a first round
        if self._goes_on is not None and self._told_by(start, self._goes_on.dims):
            self.enters = decided(store, self._goes_on.map(self.first))

    def final(self, dim: Dim) -> Dim | None:
        """What it is once the loop has ended."""
        plain = self._plain(dim)
        if self._told_by((), [plain]):
            return dim
        if self.enters is False and self._told_by(self._start, [plain]):
            return self.first(plain)
        if self._count is not None and self._told_by(self._closed_forms, [plain]):
            return self._at(self._count)(plain)
        return self._steps[-1](plain) if self._steps and self._told_by(self._after, [plain]) else None

    def checks(self, need: Condition, after_last: bool) -> tuple[Sequence[Substitution], bool]:
        """The rounds in which to check what each requires, and whether that covers all.

        `after_last` is for a requirement of the loop's test, which runs once more than its body.
        """
        need = need.map(self._plain)
        if self._told_by((), need.dims):
            return [self.first], True
        rounds = [self.first] if self._told_by(self._start, need.dims) else []
        if self._count is not None and self._told_by(self._closed_forms, need.dims):
            rounds.append(self._at(self._count if after_last else self._count - 1))
            if _holds_between(need.map(Substitution(self._closed_forms))):
                return rounds, True
        if self._steps and self._told_by(self._after, need.dims):
            return self._steps if after_last else self._steps[:-1], True
        return rounds, False

    def _plain(self, dim: Dim) -> Dim:
        """A broadcast is no more than a maximum where it was not required."""
        return Flattening()(self._store.resolve(dim))

    def _told_by(self, variables: Container[Atom], dims: Iterable[Dim]) -> bool:
        """Whether these variables are all that the dims depend on, of what differs between rounds."""
        unknowns = [symbol for symbol in symbols_in(dims) if self._store.symbols[symbol].gap]
        return all(symbol in variables or symbol in self._outside for symbol in unknowns)

    @cached_property
    def _closed_forms(self) -> dict[Atom, Dim]:
        """Of the variables that each round raises by one amount, or sets to one value."""
        kept = Substitution({each: self._start[each] for each, dim in self._after.items() if dim == each.dim})
        forms: dict[Atom, Dim] = {}
        for variable, dim in self._after.items():
            start, after, growth = self._start[variable], kept(dim), kept(dim - variable.dim)
            if self._told_by((), [growth]):
                forms[variable] = start + growth * _ROUND.dim
            elif self._told_by((), [after]):
                forms[variable] = choose(less(0, _ROUND.dim), after, start)
        return forms

    def _at(self, round: Dim) -> Substitution:
        numbered = Substitution({_ROUND: round})
        return Substitution({variable: numbered(dim) for variable, dim in self._closed_forms.items()})

    @cached_property
    def _count(self) -> Dim | None:
        """Of a loop that goes on while something that falls steadily is not negative."""
        if not isinstance(self._goes_on, AtMost) or not self._told_by(self._closed_forms, self._goes_on.dims):
            return None
        low, high = self._goes_on.dims
        line = _as_line(Substitution(self._closed_forms)(high - low))
        if line is None or decided(self._store, AtMost(line[1], -1)) is not True:
            return None
        return self._store.resolve(maximum(0, floordiv(line[0], -line[1]) + 1))

    @cached_property
    def _steps(self) -> Sequence[Substitution]:
        """The variables before each round and after the last. Empty unless the loop is seen to end."""
        if self._goes_on is None or not self._told_by(self._after, self._goes_on.dims):
            return []
        steps, resolve = [self.first], self._store.resolve
        with suppress(TooComplex):
            while (verdict := decided(self._store, self._goes_on.map(steps[-1]))) is True and len(steps) <= _MOST_STEPS:
                steps.append(Substitution({each: resolve(steps[-1](dim)) for each, dim in self._after.items()}))
            return steps if verdict is False else []
        return []


def _as_line(dim: Dim) -> tuple[Dim, Dim] | None:
    """Its value in round 0, and what each round adds."""
    first, second = [Substitution({_ROUND: round})(dim) for round in (0, 1)]
    return (first, second - first) if dim == first + (second - first) * _ROUND.dim else None


def _holds_between(condition: Condition) -> bool:
    """Whether it holds in all the rounds between any two in which it does."""
    if isinstance(condition, AllOf | AnyOf):
        varying = [part for part in condition.parts if _ROUND in symbols_in(part.dims)]
        return (isinstance(condition, AllOf) or len(varying) <= 1) and all(map(_holds_between, varying))
    if isinstance(condition, AtMost | Equal):
        return _as_line(condition.dims[1] - condition.dims[0]) is not None
    return _ROUND not in symbols_in(condition.dims)
