"""Each kind of step in words, with the actual numbers."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from tosashape.ir.errors import TooComplex, shorten
from tosashape.ir.program import Function, Operation, Value
from tosashape.ir.symbolic.conditions import AnyOf, Broadcastable, Condition, Equal, SameProduct
from tosashape.ir.symbolic.dims import Dim, product, symbol
from tosashape.ir.symbolic.substitution import Flattening, Substitution, symbols_in
from tosashape.rules.op import as_values
from tosashape.solver.explanation.templates import RANK
from tosashape.solver.explanation.trace import Premise, Trace, Traced, parameters
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import input_name
from tosashape.solver.propagation.symbols import image_names

_IMAGE_DIMS = {"N": "batch size", "H": "height", "W": "width"}
_LONGEST = 200


def listed(items: Sequence[object]) -> str:
    texts = [str(item) for item in items]
    return " and ".join([", ".join(texts[:-1]), texts[-1]] if len(texts) > 1 else texts)


def quoted(op: Operation) -> str:
    return f"'{shorten(op.form.written_name)}'"


def would_fit(value: Value, choices: Sequence[Sequence[int | None]]) -> str:
    types = [shorten(str(value.type.with_dims(tuple(dims))), _LONGEST) for dims in choices]
    return f"{shorten(value.name)} would fit as {' or '.join(dict.fromkeys(types))}"


class Wording:
    def __init__(self, trace: Trace, core: Sequence[Premise], failing: Premise | None) -> None:
        self.trace = trace
        self.failing = failing
        settings = _settings(trace, [premise for premise in core if premise is not failing])
        self.actual = Flattening({atom: settings(dim) for atom, dim in trace.numbers.items()} | settings)

    def size(self, dim: Dim) -> str:
        return shorten(str(self.actual(dim)), _LONGEST)

    @staticmethod
    def spot(node: Traced) -> str:
        _, value, slot = node.place
        part = "the rank" if slot == RANK else f"{'entry' if slot.is_entry else 'dim'} {slot.position}"
        return f"{part} of {shorten(value.name)}"

    def input_dim(self, node: Traced) -> str:
        """As a headline names it: "input height 224", or "arg3[0] = 2"."""
        function = self.trace.rerun.problem.function
        _, value, slot = node.place
        if slot == RANK:
            return f"rank {self.size(node.dim)} of {shorten(value.name)}"
        if value not in function.body.arguments or slot.is_entry:
            return f"{self.size(node.dim)} as {self.spot(node)}"
        index = function.body.arguments.index(value)
        if letter := image_names(function).get(input_name(index, slot.position)):
            return f"input {_IMAGE_DIMS[letter]} {self.size(node.dim)}"
        return f"arg{index}[{slot.position}] = {self.size(node.dim)}"

    @staticmethod
    def claim(premise: Premise) -> str:
        fact = premise.fact
        if fact.declared and premise.subject and fact.site is not premise.subject:
            verb = "returned" if isinstance(fact.site, Function) else "used"
            return f"{shorten(str(premise.subject), 100)} is {verb} as {shorten(str(fact.declared), 100)}"
        return f"{fact.text} (from {fact.name})" if fact.kind == "user" else fact.text

    def premise(self, premise: Premise) -> str:
        fact = premise.fact
        text = self.claim(premise)
        if premise is self.failing:
            return f"{text}, but {self.breach(premise)}"
        if fact.kind == "requirement":
            return f"{text}, so {self._condition(fact.condition)}"
        return text

    def breach(self, premise: Premise) -> str:
        """What goes wrong."""
        condition, detail = premise.fact.condition.map(self.actual), premise.fact.detail
        if detail:
            return shorten(detail[0].format(*map(self.size, detail[1:])), 2 * _LONGEST)
        for node in premise.nodes:
            if premise in node.premises[1:]:
                first = node.premises[0].fact
                said = "declared" if first.kind == "declared" else "also given"
                return f"{self.spot(node)} is {said} as {self.size(first.condition.dims[1])}"
        match condition:
            case SameProduct():
                sides = [" x ".join(map(_factor, side)) or "1" for side in (condition.left, condition.right)]
                counts = product(condition.left), product(condition.right)
                return shorten(f"{sides[0]} is {counts[0]} and {sides[1]} is {counts[1]}", 2 * _LONGEST)
            case Broadcastable() | Equal() if premise.fact.kind == "requirement":
                return f"here they are {listed([self.size(dim) for dim in condition.dims])}"
            case AnyOf(parts=()):
                return "that is not so here"
        return f"{self._condition(condition)} cannot hold"

    def needs(self, premise: Premise) -> str:
        return f"it also needs {self._condition(premise.fact.condition)}"

    def _condition(self, condition: Condition) -> str:
        return shorten(str(condition.map(self.actual)), _LONGEST)

    def nodes(self, nodes: Sequence[Traced]) -> str:
        """What one op, constant or input makes of the dims on the path."""
        first = nodes[0]
        value = first.place.value
        if first.role == "constant":
            state = first.place.scope.states[value]
            if state.entries and (first.place.slot.is_entry or value.type.kind == "shape"):
                return f"{shorten(value.name)} holds {shorten(str(list(as_values(state.entries))), _LONGEST)}"
            return f"{shorten(value.name)} is a constant of type {shorten(str(value.type), _LONGEST)}"
        return "; ".join(f"{self.spot(node)} {self._outcome(node)}" for node in nodes[:4])

    def _outcome(self, node: Traced) -> str:
        size = self.size(node.dim)
        if node.role == "carried":
            return f"stays {size}" if isinstance(node.place.value.owner, Operation) else f"is passed in as {size}"
        if node.premises:
            fact = node.premises[-1].fact
            return f"is {size} ({f'from {fact.name}' if fact.kind == 'user' else 'as declared'})"
        numbers = {atom: self.actual(source.dim) for atom, source in node.sources.items()}
        if node.role == "computed" and all(isinstance(number, int) for number in numbers.values()):
            # A symbol that is named after its number keeps the formula from being worked out.
            shown = {atom: symbol(str(n)) for atom, n in numbers.items()} | parameters(node.place, node.sources)
            if (formula := shorten(str(Flattening()(Substitution(shown)(node.formula))), _LONGEST)) != size:
                return f"is {formula} = {size}"
        return f"is {size}"

    def run_back(self, nodes: Sequence[Traced], count: int) -> str:
        """The ops before a value that the user has spoken of."""
        manner = "unchanged " * all(node.role == "carried" for node in nodes)
        source = self.spot(next(iter(nodes[0].sources.values())))
        return f"{self.spot(nodes[-1])} comes {manner}from {source}, through {_ops(count)}"

    def run(self, nodes: Sequence[Traced], count: int) -> str:
        """Ops that are passed over."""
        last = nodes[-1]
        if all(node.role == "carried" for node in nodes):
            verb, size = "carry" if count > 1 else "carries", self.size(last.dim)
            if last.place.slot == RANK:
                return f"{_ops(count)} {verb} rank {size} along, to {shorten(last.place.value.name)}"
            return f"{_ops(count)} {verb} {size} along, to {self.spot(last)}"
        return f"after {_ops(count)}, {self.spot(last)} is {self.size(last.dim)}"


def _settings(trace: Trace, premises: Sequence[Premise]) -> Flattening:
    """The symbols that these leave one number."""
    store = trace.ranges.fork()
    with suppress(Contradiction, TooComplex):
        for premise in premises:
            store.add(premise.fact.condition, premise.fact)
    symbols = symbols_in(dim for premise in premises for dim in premise.fact.condition.dims)
    return Flattening({each: size for each in symbols if isinstance(size := store.resolve(each.dim), int)})


def _ops(count: int) -> str:
    return f"{count} ops" if count > 1 else f"{count} op"


def _factor(dim: Dim) -> str:
    return f"({dim})" if " " in str(dim) else str(dim)
