"""Walks a function from its inputs, with the facts that the user gave."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tosashape.ir.conditions import AtMost, Condition
from tosashape.ir.dims import Atom, Dim, Substitution, Symbol, atom_of, symbols_in
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Function, Module, Value
from tosashape.solver.facts import Fact
from tosashape.solver.propagation import Propagator
from tosashape.solver.scope import Reason
from tosashape.solver.state import Given, GivenCondition, GivenShape, Options, States
from tosashape.solver.store import PlainStore, Store
from tosashape.solver.symbols import Symbols, Tier, image_names, input_name
from tosashape.solver.walk import Walker

_REFERENCE = re.compile(r"(%.+)\[(-?[0-9]+)\]")


def new_store(options: Options) -> Store:
    return (PlainStore if options.engine == "z3" else Propagator)(Symbols())


class EntryWalker(Walker):
    def __init__(self, module: Module, function: Function, options: Options, store: Store) -> None:
        super().__init__(module, function, options, store, States())
        self.names: dict[str, Dim] = {}  # what users may call the inputs' dims, eliminated or not
        self._letters = image_names(module, function)
        self._positions = {value: index for index, value in enumerate(function.body.arguments)}

    def run(self, givens: Sequence[Given]) -> None:
        """Facts about the inputs come first, so that concrete sizes flow as numbers."""
        shapes = [given for given in givens if isinstance(given, GivenShape)]
        self._declare_names(shapes)
        early = [given for given in shapes if given.value in self._positions]
        for given in early:
            self._suppose(given)
        for value in self._positions:
            self.hold_to(value, value.type, value)
        conditions = [given for given in givens if isinstance(given, GivenCondition)]
        late = [given for given in conditions if not self._names_inputs(given.condition)]
        for assumption in conditions:
            if assumption not in late:
                self.assume(assumption, self.store)
        self.walk(self.function.body.ops)
        for value, type in zip(self.function.results, self.function.result_types):
            self.hold_to(value, type, self.function)
        for given in shapes:
            if given.value not in self._positions:
                self._suppose(given)
        self.resume()
        for assumption in late:
            self.assume(assumption, self.store)
        self.store.finish()
        self.retry()

    def _declare_names(self, shapes: Sequence[GivenShape]) -> None:
        """A name that stands for a whole dim is at least 1, as every input dim is. Others may be 0, as in 32*k + 1."""
        dims = [dim for given in shapes for dim in given.dims if dim is not None]
        whole = {atom_of(dim) for dim in dims}
        for symbol in symbols_in(dims):
            self.names[symbol.name] = self.store.symbols.new(symbol.name, Tier.NAMED, int(symbol in whole)).dim

    def _suppose(self, given: GivenShape) -> None:
        reason = Reason("user", given.value, given.flag, given.text)
        if given.value in self._positions:
            for dim in given.dims:
                if dim is not None and not isinstance(dim, int):
                    self.state(AtMost(1, dim), reason)
            declared = given.value.type.dims
            if declared is not None and given.value not in self.states:
                self.agree(declared, given.dims, reason)
        self.give(given.value, given.dims, reason)

    def unknown_dim(self, value: Value, axis: int, reason: str) -> Dim:
        if value not in self._positions:
            return super().unknown_dim(value, axis, reason)
        name = input_name(self._positions[value], axis)
        letter = self._letters.get(name, name)
        symbol = self.store.symbols.new(name if letter in self.names else letter, Tier.INPUT, low=1)
        return self.names.setdefault(symbol.name, symbol.dim)

    def named(self, name: str) -> Dim | None:
        """The dim that a symbol's name, the name of an input's dim, or `%42[1]` stands for."""
        if name in self.names:
            return self.names[name]
        if reference := _REFERENCE.fullmatch(name):
            return self._dim_of(self.module.value(self.function, reference[1]), int(reference[2]))
        position = next((place for place, letter in self._letters.items() if letter == name), name)
        if match := re.fullmatch("arg([0-9]{1,9})_([0-9]{1,9})", position):
            arguments = self.function.body.arguments
            state = self.states.get(arguments[int(match[1])]) if int(match[1]) < len(arguments) else None
            return state.dims[int(match[2])] if state and int(match[2]) < len(state.dims) else None
        return Symbol.named(name).dim if Symbol.named(name) in self.store.symbols else None

    def _dim_of(self, value: Value, axis: int) -> Dim:
        state = self.states.get(value)
        if state is None:
            raise UsageError(f"the rank of {value.name} is unknown here", self.module.locate(value))
        dims = state.entries if value.type.kind == "shape" and state.entries else state.dims
        if not -len(dims) <= axis < len(dims):
            raise UsageError(f"{value.name} has no dim {axis}: it has {len(dims)}", self.module.locate(value))
        dim = dims[axis]
        return -1 if dim is None else dim

    def _names_inputs(self, condition: Condition) -> bool:
        return all(s.name[0] != "%" and self.named(s.name) is not None for s in symbols_in(condition.dims))

    def meanings(self, dims: Sequence[Dim]) -> Substitution:
        """Takes the user's names in these dims to the solver's own dims."""
        meanings: dict[Atom, Dim] = {}
        for symbol in symbols_in(dims):
            if (dim := self.named(symbol.name)) is None:
                known = shorten(", ".join(self.names), 200) or "none"
                raise UsageError(f"there is no symbol '{shorten(symbol.name)}'; the inputs' symbols are: {known}")
            meanings[symbol] = dim
        return Substitution(meanings)

    def assume(self, given: GivenCondition, store: Store) -> None:
        condition = given.condition.map(self.meanings(given.condition.dims))
        store.state(Fact(condition, "user", self.function, given.flag, given.text))
