"""Walks a function from its inputs, with the facts that the user gave."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from math import inf

from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_SHAPE_LENGTH
from tosashape.ir.program import Block, Operation, Value
from tosashape.ir.symbolic.conditions import AtMost, Condition, equal
from tosashape.ir.symbolic.dims import Atom, Dim, Symbol, atom_of
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.rules.op import Dims, as_entries, as_values
from tosashape.solver.facts import Fact
from tosashape.solver.problem import GivenCondition, GivenShape, Problem, input_name
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.store import PlainStore, Store
from tosashape.solver.propagation.symbols import Symbols, Tier, image_names
from tosashape.solver.scope import Observer, Reason, Scope, Shared
from tosashape.solver.walk import Walker

_REFERENCE = r"(%.+)\[(-?[0-9]{1,9})\]"
_INPUT_DIM = "arg(0|[1-9][0-9]{0,8})_(0|[1-9][0-9]{0,8})"


def _follow(walker: Walker, op: Operation) -> bool:
    from tosashape.solver.control_flow import follow  # most models have no op without a rule

    return follow(walker, op)


def _untouched(block: Block, values: set[Value]) -> set[Value]:
    """Those of the values that no TOSA op takes or gives, and that may therefore be empty."""
    for op in block.ops:
        if not values:
            break
        if op.form.name.startswith("tosa."):
            values.difference_update(op.operands, op.results)
            for region in op.regions:
                _untouched(region, values)
    return values


def _reason(given: GivenShape) -> Reason:
    return Reason("user", given.value, given.flag, given.text)


def _symbols_of(given: GivenShape) -> list[Symbol]:
    return symbols_in(dim for dim in given.dims + (given.entries or ()) if dim is not None)


def _suppose(given: GivenShape, walker: Scope) -> None:
    reason = _reason(given)
    state = walker.give(given.value, given.dims, reason)
    if given.entries is not None:
        pairs = list(zip(_contents(walker, given.value, len(given.entries)), given.entries))
        for index, (found, entry) in enumerate(pairs):
            if entry is not None:
                walker.state(equal(found, entry), reason, ("its entry {} is {}, not {}", index, found, entry))
        walker.set(given.value, state.dims, as_entries(found if entry is None else entry for found, entry in pairs))


def _contents(scope: Scope, value: Value, count: int) -> Dims:
    entries = scope.contents(value)
    return scope.invent(value, count) if entries is None else as_values(entries)


class Entry:
    """The walk of a problem's function, with the user's facts and names."""

    def __init__(self, problem: Problem, store: Store | None = None, observer: Observer | None = None) -> None:
        options = problem.options
        store = store or (PlainStore(Symbols()) if options.engine == "z3" else Propagator(Symbols(), options.stage))
        self.problem = problem
        self.module, self.function = problem.module, problem.function
        function = self.function
        self.walker = Walker(function, store, Shared(problem, observer or Observer(), self._input_symbol), _follow)
        self.names: dict[str, Dim] = {}  # what users may call the inputs' dims, eliminated or not
        self._aliases: dict[str, GivenShape] = {}  # names in shape facts that an input's dim goes by already
        self._letters = image_names(function)
        self._positions = {value: index for index, value in enumerate(function.body.arguments)}
        shaped = [given.value for given in problem.givens if isinstance(given, GivenShape) and _symbols_of(given)]
        dynamic = [value for value in self._positions if not value.type.is_static]
        self._may_be_empty = _untouched(function.body, {*shaped, *dynamic})

    def _least(self, value: Value) -> int:
        return 0 if value in self._may_be_empty else 1

    def run(self) -> None:
        """Facts about the inputs come first, so that concrete sizes flow as numbers."""
        givens, walker = self.problem.givens, self.walker
        shapes = [given for given in givens if isinstance(given, GivenShape)]
        self._declare_names(shapes)
        if self.problem.options.spec.level:
            walker.walk(op for op in self.module.ops if op.name == "tosa.variable")
        early = [given for given in shapes if given.value in self._positions]
        for given in early:
            self._suppose_input(given)
        for value in self._positions:
            walker.hold_to(value, value.type, value)
        conditions = [given for given in givens if isinstance(given, GivenCondition)]
        late = [given for given in conditions if not self._names_inputs(given.condition)]
        for assumption in conditions:
            if assumption not in late:
                walker.add(*self.assumption(assumption))
        supposed = [given for given in shapes if given.value not in self._positions]
        self._walk_with([given for given in supposed if given.flag != "--result"])
        for value, type in zip(self.function.results, self.function.result_types):
            walker.hold_to(value, type, self.function)
        for given in supposed:
            if given.flag == "--result":
                _suppose(given, walker)
        walker.resume()
        for name, given in self._aliases.items():
            if (dim := self._input_dim(name)) is not None:
                walker.state(equal(self.names[name], dim), _reason(given))
        for assumption in late:
            walker.add(*self.assumption(assumption))
        walker.store.finish()
        walker.revisit()

    def _walk_with(self, givens: Sequence[GivenShape]) -> None:
        """Each fact holds as soon as its value is defined, so that all its users see it."""
        ops, done = self.function.body.ops, 0
        by_owner: dict[object, list[Callable[[Scope], None]]] = {}
        for given in givens:
            by_owner.setdefault(given.value.owner, []).append(partial(_suppose, given))
        for block in [region for op in self.function.body.walk() for region in op.regions] if givens else ():
            self.walker.shared.supposed[block] = [
                each for owner in (block, *block.ops) for each in by_owner.get(owner, ())
            ]
        for end in [index + 1 for index, op in enumerate(ops) if op in by_owner] if givens else ():
            self.walker.walk(ops[done:end])
            for suppose in by_owner[ops[end - 1]]:
                suppose(self.walker)
            done = end
        self.walker.walk(ops[done:])

    def _declare_names(self, shapes: Sequence[GivenShape]) -> None:
        """A name that stands for a whole dim has that dim's lower end. Others may be 0, as in 32*k + 1."""
        dims = [(dim, given.value) for given in shapes for dim in given.dims if dim is not None]
        positive = {atom_of(dim) for dim, value in dims if self._least(value)}
        sizes = set(symbols_in(dim for dim, _ in dims))
        # An input's fact may give N, H or W a new meaning. In any other they mean what `show` prints.
        rebound = {symbol.name for given in shapes if given.flag == "--input" for symbol in _symbols_of(given)}
        self._letters = {place: letter for place, letter in self._letters.items() if letter not in rebound}
        for given in shapes:
            for symbol in _symbols_of(given):
                if symbol.name not in self.names:
                    low = 1 if symbol in positive else 0 if symbol in sizes else -inf
                    if place := self.place(symbol.name):
                        self._aliases[symbol.name] = given
                        low = max(low, self._least(place[0]))
                    self.names[symbol.name] = self.walker.store.symbols.new(symbol.name, Tier.NAMED, low).dim

    def _suppose_input(self, given: GivenShape) -> None:
        for dim in given.dims:
            if dim is not None and not isinstance(dim, int):
                self.walker.state(AtMost(self._least(given.value), dim), _reason(given))
        declared = given.value.type.dims
        if declared is not None and given.value not in self.walker.states:
            self.walker.agree(declared, given.dims, _reason(given))
        _suppose(given, self.walker)

    def _input_symbol(self, value: Value, axis: int) -> Dim | None:
        if value not in self._positions:
            return None
        name = input_name(self._positions[value], axis)
        name = self._letters.get(name, name)
        if name not in self.names:
            self.names[name] = self.walker.store.symbols.new(name, Tier.INPUT, self._least(value)).dim
        return self.names[name]

    def named(self, name: str) -> Dim | None:
        """The dim that a symbol's name, the name of an input's dim, or `%42[1]` stands for."""
        if name in self.names:
            return self.names[name]
        if place := self.place(name):
            return self._dim_of(*place) if name.startswith("%") else self._input_dim(name)
        return Symbol.named(name).dim if Symbol.named(name) in self.walker.store.symbols else None

    def place(self, name: str) -> tuple[Value, int] | None:
        """The value and the axis, or the entry, that a name such as `arg0_1`, `H` or `%42[1]` stands for."""
        if reference := re.fullmatch(_REFERENCE, name):
            return self.module.value(self.function, reference[1]), int(reference[2])
        position = next((place for place, letter in self._letters.items() if letter == name), name)
        match, arguments = re.fullmatch(_INPUT_DIM, position), self.function.body.arguments
        if match is None or int(match[1]) >= len(arguments):
            return None
        return arguments[int(match[1])], int(match[2])

    def _input_dim(self, name: str) -> Dim | None:
        place = self.place(name)
        dims = self.walker.dims(place[0]) if place else None
        return dims[place[1]] if place and dims and place[1] < len(dims) else None

    def _dim_of(self, value: Value, axis: int) -> Dim:
        dims = self.walker.dims(value)
        if dims is None:
            raise UsageError(f"the rank of {value.name} is unknown here", self.module.locate(value))
        if value.type.kind == "shape" and value.type.dims and value.type.dims[0] is not None:
            dims = _contents(self.walker, value, min(value.type.dims[0], MAX_SHAPE_LENGTH))
        if not -len(dims) <= axis < len(dims):
            raise UsageError(f"{value.name} has no dim {axis}: it has {len(dims)}", self.module.locate(value))
        return dims[axis]

    def _names_inputs(self, condition: Condition) -> bool:
        return all(not s.name.startswith("%") and self.named(s.name) is not None for s in symbols_in(condition.dims))

    def meanings(self, dims: Sequence[Dim]) -> Substitution:
        """Takes the user's names in these dims to the solver's own dims."""
        meanings: dict[Atom, Dim] = {}
        for symbol in symbols_in(dims):
            if (dim := self.named(symbol.name)) is None:
                known = shorten(", ".join(self.names), 200) or "none"
                raise UsageError(f"there is no symbol '{shorten(symbol.name)}'; the inputs' symbols are: {known}")
            meanings[symbol] = dim
        return Substitution(meanings)

    def assumption(self, given: GivenCondition) -> tuple[Condition, Fact]:
        condition = given.condition.map(self.meanings(given.condition.dims))
        return condition, Fact(condition, "user", self.function, given.flag, given.text)
