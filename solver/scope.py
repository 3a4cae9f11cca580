"""The values of one function or region, each with its dims, tied to a store of constraints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import TYPE_CHECKING, cast

from tosashape.ir.errors import shorten
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Equal, as_condition
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.types import Type
from tosashape.rules.op import Detail, Dims, Entries
from tosashape.solver.facts import Contradiction, Fact, Gap, Kind, Site
from tosashape.solver.problem import inner_name
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Tier

if TYPE_CHECKING:
    from tosashape.solver.calls import Calls


class State:
    """A value's dims and contents. Equal states are one object, so a rule's outcome can be looked up by them."""

    __slots__ = ("dims", "entries", "numbers")

    def __init__(self, dims: Dims, entries: Entries | None) -> None:
        self.dims = dims
        self.entries = entries
        # The dims again, if they are all numbers and so can never be refined.
        self.numbers = None if Poly in map(type, dims) else cast("tuple[int, ...]", dims)


class States(dict[tuple[Dims, "Entries | None"], State]):
    def __missing__(self, key: tuple[Dims, Entries | None]) -> State:
        return self.setdefault(key, State(*key))


class Reason:
    """Everything of a fact but its condition."""

    __slots__ = ("kind", "name", "site", "text")

    def __init__(self, kind: Kind, site: Site, name: str, text: str | tuple[Value, Type]) -> None:
        self.kind, self.site, self.name, self.text = kind, site, name, text

    def fact(self, claim: Claim, detail: Detail | None) -> Fact:
        # Most declared types just agree, so they are put into words only here.
        text = self.text if isinstance(self.text, str) else "{} is declared as {}".format(*map(_quoted, self.text))
        return Fact(as_condition(claim), self.kind, self.site, self.name, text, detail)


def _quoted(item: object) -> str:
    return shorten(str(item), 100)


def declared(value: Value, type: Type, site: Site) -> Reason:
    return Reason("declared", site, "declared", (value, type))


class Shared:
    """What all the scopes of one solve have in common."""

    def __init__(self) -> None:
        self.interned = States()
        self.unknowns = 0  # symbols made for what the inputs do not fix
        self.variables: dict[str, Dims] | None = None
        self.supposed: dict[Block, list[Callable[[Scope], None]]] = {}  # users' facts about a region's values
        self.calls: Calls | None = None
        self.changing: dict[Operation, set[tuple[int, int | None]]] = {}  # by each loop that is being walked


class Scope:
    def __init__(self, function: Function, store: Store, shared: Shared) -> None:
        self.function = function
        self.store = store
        self.shared = shared
        self.interned = shared.interned
        self.states: dict[Value, State] = {}  # a value whose rank is unknown has none
        self.invented: dict[Value, Dims] = {}  # symbols for contents that only a run can tell
        self.gaps: list[Gap] = []
        self.waiting: dict[Value, list[Operation]] = {}
        self.ready: list[Operation] = []  # ops that waited for a value which now has a rank

    def state(self, claim: Claim, reason: Reason, detail: Detail | None = None) -> None:
        if claim is False:
            raise Contradiction(reason.fact(claim, detail))
        if claim is not True:
            self.store.state(reason.fact(claim, detail))

    def unknown(self, name: str, gap: Gap, low: int | None = 0) -> Poly:
        self.shared.unknowns += 1
        return self.store.symbols.new(name, Tier.INNER, -inf if low is None else low, gap).dim

    def unknown_dim(self, value: Value, axis: int, reason: str) -> Dim:
        return self.unknown(inner_name(value, axis), Gap(value, reason))

    def contents(self, value: Value) -> Entries | None:
        state = self.states.get(value)
        return state.entries if state and state.entries is not None else self.invented.get(value)

    def set(self, value: Value, dims: Dims, entries: Entries | None = None) -> State:
        state = self.states[value] = self.interned[dims, entries]
        if self.waiting:
            self.ready += self.waiting.pop(value, ())
        return state

    def give(
        self, value: Value, dims: Sequence[Dim | None], reason: Reason, entries: Entries | None = None, why: str = ""
    ) -> State:
        """State a value's dims. None says nothing of a dim; `why` is then the reason that it is unknown."""
        if state := self.states.get(value):
            self.agree(state.dims, dims, reason)
            return self.set(value, state.dims, entries) if entries else state
        sizes = value.type.dims
        if sizes is not None and sizes != dims:
            self.agree(dims, sizes, declared(value, value.type, value))
            dims = [dim if size is None else size for dim, size in zip(dims, sizes)]
        if None in dims:
            why = why or ("it is an argument of a region" if isinstance(value.owner, Block) else "nothing fixes it")
            dims = [self.unknown_dim(value, axis, why) if dim is None else dim for axis, dim in enumerate(dims)]
        return self.set(value, tuple(cast("Sequence[Dim]", dims)), entries)

    def hold_to(self, value: Value, type: Type, site: Site, why: str = "") -> None:
        """A declared type is a constraint like any other."""
        if type.dims is not None:
            self.give(value, type.dims, declared(value, type, site), why=why)

    def agree(self, found: Sequence[Dim | None], wanted: Sequence[Dim | None], reason: Reason) -> None:
        if len(found) != len(wanted):
            self.state(False, reason, ("its rank is {}, not {}", len(found), len(wanted)))
        for axis, (dim, size) in enumerate(zip(found, wanted)):
            if size is not None and dim is not None and dim != size:
                self.state(Equal(dim, size), reason, ("its dim {} is {}, not {}", axis, dim, size))
