"""The values of one function or region, each with its dims, tied to a store of constraints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from math import inf
from typing import NamedTuple

from tosashape.ir.errors import shorten
from tosashape.ir.limits import MAX_NESTING
from tosashape.ir.program import Block, Function, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, Condition, Equal, as_condition, equal
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.ir.types import Type
from tosashape.rules.op import Detail, Dims, Entries
from tosashape.solver.facts import Contradiction, Fact, Gap, Kind, Site
from tosashape.solver.problem import Problem, inner_name
from tosashape.solver.propagation.store import Store
from tosashape.solver.propagation.symbols import Symbols, Tier

DIM_DIFFERS = "its dim {} is {}, not {}"  # explanations know a fact about one dim by this detail


class State:
    """A value's dims and contents. Equal states are one object, so a rule's outcome can be looked up by them."""

    __slots__ = ("dims", "entries", "numbers")

    def __init__(self, dims: Dims, entries: Entries | None) -> None:
        self.dims = dims
        self.entries = entries
        # The dims again, if they are all numbers and so can never be refined.
        self.numbers: tuple[int, ...] | None = None if Poly in map(type, dims) else dims  # type: ignore[assignment]


class States(dict[tuple[Dims, "Entries | None"], State]):
    def __missing__(self, key: tuple[Dims, Entries | None]) -> State:
        return self.setdefault(key, State(*key))


class Reason:
    """Everything of a fact but its condition."""

    __slots__ = ("kind", "name", "site", "text")

    def __init__(self, kind: Kind, site: Site, name: str, text: str | tuple[Value, Type]) -> None:
        self.kind, self.site, self.name, self.text = kind, site, name, text

    @property
    def subject(self) -> Value | None:
        subject = self.site if isinstance(self.text, str) else self.text[0]
        return subject if isinstance(subject, Value) else None

    def fact(self, claim: Claim, detail: Detail | None) -> Fact:
        # Most declared types just agree, so they are put into words only here.
        text = self.text if isinstance(self.text, str) else "{} is declared as {}".format(*map(_quoted, self.text))
        type = None if isinstance(self.text, str) else self.text[1]
        return Fact(as_condition(claim), self.kind, self.site, self.name, text, detail, type)


def _quoted(item: object) -> str:
    return shorten(str(item), 100)


def declared(value: Value, type: Type, site: Site) -> Reason:
    return Reason("declared", site, "declared", (value, type))


def requirement(op: Operation, name: str, text: str) -> Reason:
    return Reason("requirement", op, f"{op.name.removeprefix('tosa.')}.{name}", text)


class Observer:
    """Watches a walk, and may keep things out of it. This one leaves it as it is."""

    def entered(self, scope: Scope) -> None:
        """The walk of a region or a callee begins."""

    def admits(self, scope: Scope, condition: Condition, fact: Fact, subject: Value | None) -> bool:
        """Whether the store is to take the fact. `subject` is the value of a declared type or a user's shape."""
        return True

    def trusts(self, value: Value, type: Type, site: Site) -> bool:
        """Whether a type that is written at `site` binds the value."""
        return True

    def applies(self, scope: Scope, op: Operation, apply: Callable[[Operation], bool]) -> bool:
        """Called for each op that does not merely repeat an earlier one."""
        return apply(op)


Changing = set[tuple[int, int | None]]  # of a loop: a carried value and an axis, or None for its rank


class Summary(NamedTuple):
    """What a function makes of any arguments of given ranks, in terms of symbols that stand for their dims."""

    parameters: list[State | None]
    states: list[State | None]  # of the arguments, then the results
    conditions: dict[Condition, Fact]
    gaps: list[Gap]
    symbols: Symbols


class Callees:
    """What is known of a module's functions whatever they are given, so that several solves may share it."""

    def __init__(self) -> None:
        self.called: dict[Function, list[Function]] = {}  # one for each call
        self.sites: Counter[Function] = Counter()
        self.heights: dict[Function, int] = {}  # the longest chain of calls that starts there
        self.summaries: dict[tuple[object, ...], Summary] = {}


class Shared:
    """What all the scopes of one solve have in common."""

    def __init__(self, problem: Problem, observer: Observer, input_dim: Callable[[Value, int], Dim | None]) -> None:
        self.problem = problem
        self.observer = observer
        self.input_dim = input_dim  # the symbol for a dim, if the value is an input
        self.interned = States()
        self.unknowns = 0  # symbols made for what the inputs do not fix
        self.variables: dict[str, Dims] | None = None
        self.supposed: dict[Block, list[Callable[[Scope], None]]] = {}  # users' facts about a region's values
        self.changing: dict[Operation, Changing] = {}  # by each loop that is being walked
        self.origins: dict[Function, dict[Value, int]] = {}  # what each value's contents depend on, if a body asked
        self.attributes: dict[tuple[Operation, str], Dims] = {}  # what an explanation tries in their place
        self.callees = Callees()
        self.most_walked = MAX_NESTING  # calls in a chain; a longer one goes through summaries
        self.summarizing: set[Function] = set()  # begun, or put off until a deeper one is done


class Memory:
    """Deep models repeat themselves. Under one store, an op's form and its values' states say what it comes to."""

    def __init__(self) -> None:
        self.outcomes: dict[tuple[object, ...], State] = {}
        self.settled: dict[tuple[object, ...], dict[int, Dims]] = {}
        self.calls: dict[tuple[object, ...], tuple[list[State | None], list[Gap]]] = {}


class Scope:
    def __init__(self, function: Function, store: Store, shared: Shared) -> None:
        self.function = function
        self.store = store
        self.shared = shared
        self.module, self.options = shared.problem.module, shared.problem.options
        self.states: dict[Value, State] = {}  # a value whose rank is unknown has none
        self.invented: dict[Value, Dims] = {}  # symbols for contents that only a run can tell
        self.positive: set[Dim] = set()  # dims already required to be at least 1
        self.memory = Memory()
        self.gaps: dict[Operation, list[Gap]] = {}
        # The ops that might say more if more were known, with what was known of their values.
        self.unsettled: dict[Operation, object] = {}
        self.blocked: set[Operation] = set()  # those of them that lack a rank or a number
        self.waiting: dict[Value, list[Operation]] = {}
        self.ready: list[Operation] = []  # ops that waited for a value which now has a rank
        self.choices: list[tuple[Dim, Dim, Reason]] = []  # symbols for branches' dims, each with its formula
        self.regions: dict[Block, Scope] = {}
        self.caller: tuple[Scope, Operation] | None = None
        self.callers: tuple[Function, ...] = (function,)  # one for each enclosing region and call
        # The rest is for the scope of a region.
        self.role = ""  # such as "then branch"
        self.captured: list[Value] = []  # the values from outside that it uses
        self.needs: dict[Condition, Fact] = {}  # what it requires that is not known outside it
        self.is_decided = False  # whether the sizes tell when it runs, so that it is no news if it cannot
        self.failure: Fact | None = None  # what keeps it from running

    @property
    def nesting(self) -> int:
        """A call adds a new function to the callers, and a region the same one again."""
        return len(self.callers) - len(set(self.callers))

    def dims(self, value: Value) -> Dims | None:
        return state.dims if (state := self.states.get(value)) else None

    def contents(self, value: Value) -> Entries | None:
        state = self.states.get(value)
        return state.entries if state and state.entries is not None else self.invented.get(value)

    def settled_key(self, op: Operation) -> tuple[object, ...]:
        return op.form, *map(self.states.get, op.operands + op.results)

    def symbolic_dims(self) -> dict[Dim, None]:
        """Every dim and entry that is no number."""
        if not self.store.symbols:
            return {}
        stated = [dim for state in dict.fromkeys(self.states.values()) for dim in state.dims + (state.entries or ())]
        stated += [dim for operands in self.memory.settled.values() for dims in operands.values() for dim in dims]
        return dict.fromkeys(dim for dim in stated if isinstance(dim, Poly))

    def all_gaps(self) -> list[Gap]:
        return list(dict.fromkeys(gap for gaps in self.gaps.values() for gap in gaps))

    def unsettle(self, op: Operation) -> None:
        self.unsettled[op] = None

    def inexact(self, op: Operation, reason: str) -> None:
        self.gaps.setdefault(op, []).append(Gap(op, reason))
        self.unsettle(op)

    def inherit(self, op: Operation, walks: Sequence[Scope]) -> None:
        """The op is as inexact and as unsettled as its regions."""
        for inner in walks:
            self.gaps.setdefault(op, []).extend(inner.all_gaps())
            if inner.unsettled:
                self.unsettle(op)

    def add(self, condition: Condition, fact: Fact, subject: Value | None = None) -> None:
        if self.shared.observer.admits(self, condition, fact, subject):
            self.store.state(condition, fact)

    def state(self, claim: Claim, reason: Reason, detail: Detail | None = None) -> None:
        if claim is not True:
            fact = reason.fact(claim, detail)
            self.add(fact.condition, fact, reason.subject)
            if claim is False:
                raise Contradiction(fact)

    def restate(self, claim: Claim, fact: Fact) -> None:
        """State a claim for the reason, and in the words, of a fact from a region or a callee."""
        self.state(claim, Reason(fact.kind, fact.site, fact.name, fact.text), fact.detail)

    def unknown(self, name: str, gap: Gap, low: int | None = 0) -> Poly:
        self.shared.unknowns += 1
        return self.store.symbols.new(name, Tier.INNER, -inf if low is None else low, gap).dim

    def unknown_dim(self, value: Value, axis: int, reason: str) -> Dim:
        return self.shared.input_dim(value, axis) or self.unknown(inner_name(value, axis), Gap(value, reason))

    def invent(self, value: Value, count: int) -> Dims:
        """Symbols for contents that only a run can tell, the same ones each time."""
        if value not in self.invented:
            gap = Gap(value, f"the contents of {value.name} are known only at run time")
            self.invented[value] = tuple([self.unknown(inner_name(value, at) + "v", gap, None) for at in range(count)])
        return self.invented[value]

    def rests_on_data(self, dims: Iterable[Dim]) -> bool:
        """Whether they hold an invented symbol. One that stood in while a rank was awaited counts as what it became."""
        became: dict[Dim, Dim | None] = {}
        for value, invented in self.invented.items():
            state = self.states.get(value)
            became.update(zip_longest(invented, (state.entries if state else None) or ()))
        work = symbols_in(dims)
        for symbol in work:
            entry = became.pop(symbol.dim, 0)
            if entry is None or entry is symbol.dim:
                return True
            work += symbols_in([entry])
        return False

    def set(self, value: Value, dims: Dims, entries: Entries | None = None) -> State:
        state = self.states[value] = self.shared.interned[dims, entries]
        if self.waiting:
            self.ready += self.waiting.pop(value, ())
        return state

    def give(
        self, value: Value, dims: Sequence[Dim | None], reason: Reason, entries: Entries | None = None, why: str = ""
    ) -> State:
        """State a value's dims. None says nothing of a dim; `why` is then the reason that it is unknown."""
        # Before they were known, the value's users may have made symbols for the contents.
        for old, entry in zip(self.contents(value) or (), entries) if entries else ():
            self.state(old is None or entry is None or equal(old, entry), reason)
        if state := self.states.get(value):
            self.agree(state.dims, dims, reason)
            return self.set(value, state.dims, entries) if entries else state
        return self.define(value, dims, entries, why)

    def define(self, value: Value, dims: Sequence[Dim | None], entries: Entries | None, why: str = "") -> State:
        """As `give`, for a value of which only its type has said anything."""
        sizes = value.type.dims
        if sizes is not None and sizes != dims:
            found, dims = dims, tuple([dim if size is None else size for dim, size in zip(dims, sizes)])
            if dims != found or len(dims) != len(sizes):
                self.agree(found, sizes, declared(value, value.type, value))
        if None in dims:
            why = why or ("it is an argument of a region" if isinstance(value.owner, Block) else "nothing fixes it")
            dims = [self.unknown_dim(value, axis, why) if dim is None else dim for axis, dim in enumerate(dims)]
        return self.set(value, tuple(dims), entries)  # type: ignore[arg-type]

    def hold_to(self, value: Value, type: Type, site: Site, why: str = "") -> None:
        """A declared type is a constraint like any other."""
        if type.dims is not None and self.shared.observer.trusts(value, type, site):
            self.give(value, type.dims, declared(value, type, site), why=why)

    def agree(self, found: Sequence[Dim | None], wanted: Sequence[Dim | None], reason: Reason) -> None:
        if len(found) != len(wanted):
            self.state(False, reason, ("its rank is {}, not {}", len(found), len(wanted)))
        for axis, (dim, size) in enumerate(zip(found, wanted)):
            if size is not None and dim is not None and dim != size:
                self.state(Equal(dim, size), reason, (DIM_DIFFERS, axis, dim, size))
