"""Follows a dim back to where it comes from, visiting only the slice of the program that it depends on.

The walk folds the user's numbers into everything after them. Here each of those numbers is a symbol again, with a
fact that gives its value, and every other dim is an expression in such symbols. So an op that only carries a dim
along adds nothing for the solver to do.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from tosashape.ir.errors import TooComplex
from tosashape.ir.passages import passages
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import Equal, as_condition
from tosashape.ir.symbolic.dims import Atom, Broadcast, Dim, Symbol, atom_of
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.explanation.rerun import Rerun
from tosashape.solver.explanation.templates import RANK, Slot, Template, is_literal, template_key, template_of
from tosashape.solver.facts import Fact, Site
from tosashape.solver.problem import Given, GivenShape, inner_name
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Symbols, Tier
from tosashape.solver.scope import Scope, declared


class Place(NamedTuple):
    scope: Scope
    value: Value
    slot: Slot

    @property
    def site(self) -> Operation | Value:
        """The op that gives the value: its own, or the one that passes it in. An input has none."""
        owner = self.value.owner
        return owner if isinstance(owner, Operation) else self.scope.caller[1] if self.scope.caller else self.value

    @property
    def found(self) -> Dim | None:
        """What the walk made of it."""
        return self.slot.of(self.scope.states.get(self.value))


# "untraced": the walk knows the dim, but no rule tells from what.
Role = Literal["input", "constant", "carried", "computed", "untraced"]


class Traced:
    __slots__ = ("depth", "dim", "formula", "place", "premises", "role", "sources")

    def __init__(self, place: Place, role: Role, dim: Dim, sources: dict[Atom, Traced] | None = None) -> None:
        self.place = place
        self.role = role
        self.dim = dim  # in the trace's symbols
        self.formula = dim  # in the symbols that stand for its sources
        self.sources = sources or {}
        self.premises: list[Premise] = []  # what the user and the signature say of an input
        self.depth: int = 1 + max([source.depth for source in self.sources.values()], default=0)


class Premise(NamedTuple):
    """A fact in the trace's symbols, and the dims that it speaks of."""

    fact: Fact
    scope: Scope
    subject: Value | None
    nodes: tuple[Traced, ...] = ()
    alone: tuple[Traced, ...] = ()  # those that are a whole dim of the condition, not just a term

    @property
    def is_root(self) -> bool:
        """Whether it gives an input its dim."""
        return any(self is premise for node in self.nodes for premise in node.premises)


_SOURCE = Symbol.named("#source")
_Recipe = tuple[Dim, dict[Atom, Place]]


class Trace:
    def __init__(self, rerun: Rerun) -> None:
        self.rerun = rerun
        self.symbols = Symbols(rerun.walker.store.symbols)
        self.ranges = Propagator(self.symbols)  # it knows no fact, only that dims are positive
        self.numbers: dict[Atom, Dim] = {}  # what each symbol made here stands for
        self.nodes: dict[Place, Traced | None] = {}
        self._templates: dict[tuple[object, ...], Template | None] = {}
        self._shapes: dict[Value, list[GivenShape]] = {}
        for given in rerun.problem.givens:
            if isinstance(given, GivenShape):
                self._shapes.setdefault(given.value, []).append(given)

    def is_input(self, scope: Scope, value: Value) -> bool:
        return scope is self.rerun.walker and value.owner is scope.function.body

    def node(self, start: Place) -> Traced | None:
        """None if neither the walk nor a rule says what the dim is. A path may be as long as the program."""
        recipes: dict[Place, _Recipe | None] = {}
        work = [start]
        while work:
            if (place := work[-1]) in self.nodes:
                work.pop()
            elif place in recipes:
                self.nodes[work.pop()] = self._build(place, recipes[place])
            else:
                recipe = recipes[place] = self._recipe(place)
                work += [source for source in recipe[1].values() if source not in recipes] if recipe else ()
        return self.nodes[start]

    def _recipe(self, place: Place) -> _Recipe | None:
        """The dim as a formula, and the places that its symbols stand for."""
        scope, value, slot = place
        if self.is_input(scope, value) or is_literal(value) or (slot.is_entry and self._said_of(place)):
            return None
        found = place.found
        if found is not None and (link := next((each for each in self._links(place) if each.found == found), None)):
            return _SOURCE.dim, {_SOURCE: link}
        op = value.owner  # the last op also owns the stand-ins for results that cannot be followed
        if slot == RANK or not isinstance(op, Operation) or value not in op.results or op in self.rerun.faults.ops:
            return None
        key = template_key(scope, op)
        if key not in self._templates:
            self._templates[key] = template_of(scope, op)
        template = self._templates[key]
        formula = slot.of(template.results[op.results.index(value)]) if template else None
        if template is None or formula is None:
            return None
        sources = self.places(scope, op, template, [formula])
        if sources and isinstance(atom := atom_of(formula), Broadcast) and len(sources) == len(atom.args):
            # An operand above 1 is the result, whatever the others are.
            fixed = {symbol: each for symbol, each in sources.items() if isinstance(n := each.found, int) and n > 1}
            if fixed:
                symbol = min(fixed, key=lambda each: fixed[each].value.owner.start)
                return symbol.dim, {symbol: fixed[symbol]}
        return None if sources is None else (formula, sources)

    @staticmethod
    def places(scope: Scope, op: Operation, template: Template, dims: list[Dim]) -> dict[Atom, Place] | None:
        """The operands' dims that some of a template's dims mention. None if they mention an unknown."""
        places: dict[Atom, Place] = {}
        for symbol in symbols_in(dims):
            if symbol not in template.parameters:
                return None
            operand, slot = template.parameters[symbol]
            places[symbol] = Place(scope, op.operands[operand], slot)
        return places

    def _links(self, place: Place) -> Iterator[Place]:
        """Where the dim may come from with no rule in between: across a region's or a callee's edge, or for a rank."""
        scope, value, slot = place
        owner = value.owner
        if scope.caller:
            outer, op = scope.caller
            if isinstance(owner, Block) and owner is scope.function.body and not op.regions:
                yield Place(outer, op.operands[owner.arguments.index(value)], slot)
            elif isinstance(owner, Block) and owner in op.regions:
                yield from (Place(outer, each, slot) for each in _entering(op, value))
            elif op.regions and value in outer.states:
                yield Place(outer, value, slot)
        if isinstance(owner, Operation) and value in owner.results:
            index = owner.results.index(value)
            yield from (Place(scope, each, slot) for each in _entering(owner, value))
            for inner in reversed(self.rerun.inner.get((scope, owner), ())):
                given = _passed_to(owner, value) if owner.regions else inner.function.body.yielded[index : index + 1]
                yield from (Place(inner, each, slot) for each in given)
            if slot == RANK:
                yield from (Place(scope, operand, slot) for operand in owner.operands[:1])

    def _build(self, place: Place, recipe: _Recipe | None) -> Traced | None:
        if recipe is None:
            return self._leaf(place)
        formula = recipe[0]
        sources = {symbol: node for symbol, each in recipe[1].items() if (node := self.nodes.get(each))}
        if len(sources) < len(recipe[1]):
            return self._leaf(place)
        if _SOURCE in sources and sources[_SOURCE].place.value is place.value:  # a region uses an outer value
            return sources[_SOURCE]
        dim = None
        if (atom := atom_of(formula)) in sources:
            dim = sources[atom].dim
        else:
            with suppress(TooComplex):
                dim = self.ranges.resolve(Substitution({atom: node.dim for atom, node in sources.items()})(formula))
        if dim is None:
            return None if place.found is None else Traced(place, "untraced", place.found, sources)
        same = [node for node in sources.values() if node.dim == dim]
        if isinstance(dim, int) and not (atom in sources or isinstance(atom, Broadcast)):
            reduced = Substitution(parameters(place, sources))(formula)
            same = [node for each, node in sources.items() if each.dim == reduced]
        if same:
            return Traced(place, "carried", dim, {_SOURCE: min(same, key=lambda node: node.depth)})
        node = Traced(place, "computed", dim, sources)
        node.formula = formula
        return node

    def _said_of(self, place: Place) -> list[tuple[GivenShape, Dim]]:
        givens = self._shapes.get(place.value, ())
        return [(given, dim) for given in givens if (dim := place.slot.of(given)) is not None]

    def _leaf(self, place: Place) -> Traced | None:
        scope, value, slot = place
        is_input = self.is_input(scope, value)
        said: list[tuple[Fact, Dim]] = []
        if is_input and not slot.is_entry and (dims := value.type.dims) is not None:
            size = len(dims) if slot == RANK else dims[slot.position]
            said += [] if size is None else [(declared(value, value.type, value).fact(True, None), size)]
        if is_input or slot.is_entry:
            said += [(user_fact(given, value), dim) for given, dim in self._said_of(place)]
        if said:
            name = inner_name(value, max(slot.position, 0))
            symbol = self.symbols.new(name, Tier.INNER, min([1, *[dim for _, dim in said if isinstance(dim, int)]]))
            self.numbers[symbol] = said[-1][1]
            node = Traced(place, "input", symbol.dim)
            for fact, dim in said:
                node.premises.append(Premise(fact._replace(condition=Equal(symbol.dim, dim)), scope, value, (node,)))
            return node
        if place.found is None:
            return None
        return Traced(place, "input" if is_input else "constant" if is_literal(value) else "untraced", place.found)


def user_fact(given: Given, site: Site) -> Fact:
    """Its words, with a condition that says nothing."""
    return Fact(as_condition(True), "user", site, given.flag, given.text)


def parameters(place: Place, sources: dict[Atom, Traced]) -> dict[Atom, Dim]:
    """The fixed numbers that set an op up, as a kernel's size or a padding does, and are no size of its data."""
    data = place.value.owner.operands[:1] if isinstance(place.value.owner, Operation) else ()
    fixed = {atom: node for atom, node in sources.items() if isinstance(node.dim, int)}
    return {atom: node.dim for atom, node in fixed.items() if node.place.slot.is_entry or node.place.value not in data}


def ancestry(nodes: Iterable[Traced]) -> list[Traced]:
    """These nodes and all that they come from, sources first. To import networkx would double a conflict's time."""
    seen = dict.fromkeys(nodes)
    work = list(seen)
    for node in work:
        for source in node.sources.values():
            if source not in seen:
                seen[source] = None
                work.append(source)
    return sorted(work, key=lambda node: node.depth)


def _passed_to(op: Operation, receiver: Value) -> list[Value]:
    """What a region's argument, or a result of its op, may be."""
    return [value for passage in passages(op) if receiver in passage.receivers for value in passage.given]


def _entering(op: Operation, receiver: Value) -> list[Value]:
    """The op's own operands among those, also where an `scf.while` passes them on through its test."""
    given = _passed_to(op, receiver)
    given += [value for each in given if each.owner in op.regions for value in _passed_to(op, each)]
    return [value for value in dict.fromkeys(given) if value in op.operands]
