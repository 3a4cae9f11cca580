"""Solves an edited module under the facts that were given for the one before. Edits keep the names of values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosashape.conflict import solved
from tosashape.ir.program import Function, Module, Value
from tosashape.ir.symbolic.dims import Atom, Dim, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.problem import Given, GivenCondition, GivenShape, Problem, inner_name, input_name
from tosashape.solver.result import Result


def solve_again(answers: Sequence[Result], module: Module) -> list[Result]:
    functions = dict(zip(answers[0].module.functions, module.functions))
    found = []
    for answer in answers:
        function = functions[answer.function]
        problem = Problem(module, function, _Carrier(answer, module, function).givens(), answer.options)
        found.append(solved(problem))
    return found


class _Carrier:
    """Takes one function's facts over to its edited twin."""

    def __init__(self, answer: Result, module: Module, function: Function) -> None:
        self._answer, self._module, self._function = answer, module, function
        shapes = [given for given in answer.givens if isinstance(given, GivenShape)]
        self._shapes = [*map(self._shape, shapes), *self._input_names()]
        dims = [dim for given in self._shapes if given for dim in given.dims + (given.entries or ()) if dim is not None]
        self._declared = set(symbols_in(dims))

    def givens(self) -> list[Given]:
        """A fact about a value that went is replaced by the sizes that were solved for the inputs."""
        conditions = [self._condition(given) for given in self._answer.givens if isinstance(given, GivenCondition)]
        carried: list[Given | None] = [*self._shapes, *conditions]
        if None in carried:
            for old, new in zip(self._answer.function.body.arguments, self._function.body.arguments):
                if old.type.refinable and (sizes := self._answer.sizes(old)) is not None:
                    carried.append(GivenShape(new, sizes, "--input", "it follows from the facts"))
        return [given for given in carried if given]

    def _input_names(self) -> Iterator[GivenShape]:
        """A dim that went by a letter keeps it, although the refined type may no longer look like an image's."""
        for old, new in zip(self._answer.function.body.arguments, self._function.body.arguments):
            if old.type != new.type and (dims := self._answer.dims(old)):
                names = [dim if self._is_letter(str(dim), old) else None for dim in dims]
                if any(name is not None for name in names):
                    yield GivenShape(new, tuple(names), "--input", "these are the names of its dims")

    def _is_letter(self, name: str, argument: Value) -> bool:
        place = self._answer.place(name) if name.isalpha() else None
        return place is not None and place[0] is argument

    def _value(self, old: Value) -> Value | None:
        if old.owner is self._answer.function.body:  # which spares looking up every name
            return self._function.body.arguments[old.owner.arguments.index(old)]
        namesakes = self._answer.function.values_by_name.get(old.name, [])
        found = self._function.values_by_name.get(old.name, [])
        return found[namesakes.index(old)] if found and len(found) == len(namesakes) else None

    def _shape(self, given: GivenShape) -> GivenShape | None:
        if given.flag == "--result":
            return given._replace(value=self._function.results[self._answer.function.results.index(given.value)])
        value = self._value(given.value)
        return given._replace(value=value) if value else None

    def _condition(self, given: GivenCondition) -> GivenCondition | None:
        """Names such as `H` go with the `?` that they stood for, so each dim is named by its place."""
        names: dict[Atom, Dim] = {}
        for each in symbols_in(given.condition.dims):
            if each not in self._declared:
                if (name := self._name(each.name)) is None:
                    return None
                names[each] = symbol(name)
        return given._replace(condition=given.condition.map(Substitution(names)))

    def _name(self, name: str) -> str | None:
        place = self._answer.place(name) or self._inner_place(name)
        if place is None or (value := self._value(place[0])) is None:
            return None
        if not name.startswith("%") and value.owner is self._function.body:
            return input_name(self._function.body.arguments.index(value), place[1])
        is_shared = len(self._function.values_by_name[value.name]) > 1
        line = f"@{self._module.source.line(self._module.place(value))}" if is_shared else ""
        return f"{self._module.source.shown(value.name)}{line}[{place[1]}]"

    def _inner_place(self, name: str) -> tuple[Value, int] | None:
        for value in self._answer.function.body.values():
            for axis in range(len(self._answer.sizes(value) or ())):
                if inner_name(value, axis) == name:
                    return value, axis
        return None
