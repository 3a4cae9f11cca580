"""The second stage: what propagation left open decides which symbols and dims are fixed or equal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse

from tosashape.ir.errors import Undecided
from tosashape.ir.symbolic.conditions import Condition, Equal
from tosashape.ir.symbolic.dims import Atom, Broadcast, Dim, Max, Min, Poly, Symbol, atom_of
from tosashape.ir.symbolic.substitution import atoms_in, symbols_in
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Stage
from tosashape.solver.propagation.store import Store
from tosashape.solver.search.components import Component
from tosashape.solver.search.oracle import Oracle
from tosashape.solver.search.space import Empty, Space

_MOST_COMPARED = 8  # members of a maximum
_FEW_SYMBOLS = 16


class Refinement:
    """Brings the store to its most refined state. Raises `Contradiction`, or `Undecided` if even that is open."""

    def __init__(self, store: Store, dims: Iterable[Dim], oracle: Oracle, guess: bool, stage: Stage = Stage.Z3) -> None:
        self.store = store
        self.constants: dict[Dim, int] = {}
        self.members: dict[Atom, Dim] = {}  # each maximum or minimum that is always the same member
        self.undecided = False
        self._oracle, self._guess = oracle, guess
        self._taught: set[Condition] = set()
        dims = list(dims)
        store.finish()
        while stage == Stage.Z3 and (self._eliminate(dims) or self._inspect(dims)):
            store.finish()
            del self.space

    @cached_property
    def space(self) -> Space:
        try:
            return Space(self.store.open, self.store.range, self._oracle, self._guess)
        except Empty as empty:
            order = {condition: index for index, condition in enumerate(self.store.open)}
            raise Contradiction(self.store.open[max(empty.core, key=order.__getitem__)]) from None

    def _eliminate(self, dims: list[Dim]) -> bool:
        """Whether any symbol turned out to be fixed, or equal to another."""
        shown = set(symbols_in(map(self.store.resolve, dims))) if self.space.components else set()
        lessons = [
            (symbol, value, self.store.open[next(iter(component.conditions))])
            for component in self.space.components
            for symbol, value in self._equations(component, shown)
            if self._is_new(Equal(symbol.dim, value))
        ]
        for lesson in lessons:
            self.store.eliminate(*lesson)
        return bool(lessons)

    def _is_new(self, lesson: Condition) -> bool:
        """The store may be unable to use a lesson, and must not be taught it for ever."""
        new = lesson not in self._taught
        self._taught.add(lesson)
        return new

    def _always(self, claim: Condition) -> bool:
        try:
            return self.space.counterexample(claim) is None
        except Undecided:
            self.undecided = True
            return False

    def _equations(self, component: Component, shown: set[Symbol]) -> Iterator[tuple[Symbol, Dim]]:
        """Of many symbols, only those that the dims show: each region of a chain would ask about the whole chain."""
        asked = [each for each in component.symbols if each in shown or len(component.symbols) <= _FEW_SYMBOLS]
        varying: list[Symbol] = []
        for symbol in sorted(asked, key=self.store.symbols.seniority):
            size = component.example[symbol]
            seems_fixed = all(point[symbol] == size for point in self.space.samples())
            if seems_fixed and not self.space.moves_alone(symbol) and self._always(Equal(symbol.dim, size)):
                yield symbol, size
            else:
                varying.append(symbol)
        for group in self._alike(varying):
            distinct: list[Symbol] = []
            for symbol in filterfalse(self.space.moves_alone, group):
                if twin := next((other for other in distinct if self._always(Equal(symbol.dim, other.dim))), None):
                    yield symbol, twin.dim
                else:
                    distinct.append(symbol)

    def _alike(self, symbols: list[Symbol]) -> list[list[Symbol]]:
        """The groups of symbols that no sample tells apart."""
        groups = [symbols]
        for point in self.space.samples():
            parts: dict[tuple[int, Dim], list[Symbol]] = {}
            for index, group in enumerate(groups):
                for symbol in group:
                    parts.setdefault((index, point[symbol]), []).append(symbol)
            if not (groups := [part for part in parts.values() if len(part) > 1]):
                break
        return groups

    def _inspect(self, dims: list[Dim]) -> bool:
        """Finds the constants and the members. Whether that gave the store anything to simplify."""
        resolved = [dim for dim in dict.fromkeys(map(self.store.resolve, dims)) if isinstance(dim, Poly)]
        first = self.space.points[0]
        fixed = [dim for dim in resolved if not _follows_one_symbol(dim) and self._always(Equal(dim, first(dim)))]
        self.constants = {dim: first.number(dim) for dim in fixed}
        atoms = atoms_in(dim for dim in resolved if dim not in self.constants)
        self.members = {atom: member for atom in atoms if (member := self._only_member(atom)) is not None}
        if not self._guess or not self.store.open:
            return False
        lessons = [Equal(dim, number) for dim, number in self.constants.items() if _is_linear(dim)]
        lessons += [Equal(atom.dim, member) for atom, member in self.members.items()]
        lessons = list(filter(self._is_new, lessons))
        fact = next(reversed(self.store.open.values()))
        for lesson in lessons:
            self.store.add(lesson, fact)
        return bool(lessons)

    def _only_member(self, atom: Atom) -> Dim | None:
        if not isinstance(atom, Max | Min | Broadcast) or len(atom.args) > _MOST_COMPARED:
            return None
        if any(isinstance(atom_of(member), Broadcast) for member in atom.args):
            return None
        return next((member for member in atom.args if self._always(Equal(atom.dim, member))), None)


def _follows_one_symbol(dim: Poly) -> bool:
    """Such a dim is fixed only if its symbol is, which has been asked."""
    return len(dim.terms) == 1 and _is_linear(dim)


def _is_linear(dim: Dim) -> bool:
    return isinstance(dim, int) or all(len(m) == 1 and isinstance(m[0], Symbol) for m, _ in dim.terms)
