"""The second stage: what propagation left open decides which symbols and dims are fixed or equal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tosashape.ir.conditions import Condition, Equal
from tosashape.ir.dims import Atom, Broadcast, Dim, Max, Min, Poly, Symbol, atom_of, atoms_in
from tosashape.ir.errors import Undecided
from tosashape.solver.facts import Contradiction
from tosashape.solver.oracle import Oracle
from tosashape.solver.space import Component, Empty, Space
from tosashape.solver.store import Store

_MOST_COMPARED = 8  # members of a maximum


class Refinement:
    """Brings the store to its most refined state. Raises `Contradiction`, or `Undecided` if even that is open."""

    def __init__(self, store: Store, dims: Iterable[Dim], oracle: Oracle, guess: bool) -> None:
        self.store = store
        self.constants: dict[Dim, int] = {}
        self.members: dict[Atom, Dim] = {}  # each maximum or minimum that is always the same member
        self.undecided = False
        while True:
            store.finish()
            try:
                self.space = Space(store.open, store.range, oracle, guess)
            except Empty as empty:
                order = {condition: index for index, condition in enumerate(store.open)}
                raise Contradiction(store.open[max(empty.core, key=order.__getitem__)]) from None
            lessons = [
                (symbol, value, store.open[next(iter(component.conditions))])
                for component in self.space.components
                for symbol, value in self._equations(component)
            ]
            if not lessons:
                break
            for lesson in lessons:
                store.eliminate(*lesson)
        self._inspect(list(dict.fromkeys(map(store.resolve, dims))))

    def _always(self, claim: Condition) -> bool:
        try:
            return self.space.counterexample(claim) is None
        except Undecided:
            self.undecided = True
            return False

    def _equations(self, component: Component) -> Iterator[tuple[Symbol, Dim]]:
        varying: list[Symbol] = []
        for symbol in sorted(component.symbols, key=self.store.symbols.seniority):
            if self._always(Equal(symbol.dim, component.example[symbol])):
                yield symbol, component.example[symbol]
            else:
                varying.append(symbol)
        if len(varying) < 2:
            return
        points = list(self.space.samples())
        alike: dict[tuple[Dim, ...], list[Symbol]] = {}
        for symbol in varying:
            others = alike.setdefault(tuple([point[symbol] for point in points]), [])
            if twin := next((other for other in others if self._always(Equal(symbol.dim, other.dim))), None):
                yield symbol, twin.dim
            else:
                others.append(symbol)

    def _inspect(self, dims: list[Dim]) -> None:
        first = self.space.points[0]
        for dim in dims:
            if isinstance(dim, Poly) and not isinstance(dim.atom, Symbol) and self._always(Equal(dim, first(dim))):
                self.constants[dim] = first.number(dim)
        for atom in atoms_in(dim for dim in dims if dim not in self.constants):
            if isinstance(atom, Max | Min | Broadcast) and len(atom.args) <= _MOST_COMPARED:
                members = [member for member in atom.args if not isinstance(atom_of(member), Broadcast)]
                if len(members) == len(atom.args):
                    for member in members:
                        if self._always(Equal(atom.dim, member)):
                            self.members[atom] = member
                            break
