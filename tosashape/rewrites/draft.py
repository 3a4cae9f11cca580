"""A model between rewrites. Edits keep the names of values, so what was solved before them can still be looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from tosashape.ir.errors import Location
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Function, Module, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.model import Model
from tosashape.rewrites.constants import read_const_shape
from tosashape.rewrites.era import Era
from tosashape.rules.op import Dims, as_values
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result

_FunctionKey = tuple[int, str]


def is_constant(value: Value) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name == "tosa.const_shape"


def _regions(block: Block) -> list[Block]:
    return [region for op in block.ops for region in op.regions]


def _keys(module: Module) -> dict[Function, _FunctionKey]:
    scopes: dict[int, int] = {}
    return {each: (scopes.setdefault(each.scope, len(scopes)), each.name) for each in module.functions}


def _defined_in(block: Block) -> list[Value]:
    return [*block.arguments, *[value for op in block.ops for value in op.results]]


class Shapes:
    """The solved shapes of one function, for the values that it has now, as seen from one of its blocks."""

    def __init__(self, function: Function, answer: Result, era: Era, added: dict[str, Dims], is_entry: bool) -> None:
        self.function = function
        self.answer = answer
        self.era = era
        self.added = added  # the dims of the values that rewrites made, by name
        self.is_entry = is_entry
        self._here = answer  # inside a region, what it requires holds too
        self._runs = True
        self._answers: dict[Block, Result | None] = {}  # None for a region that cannot run
        self.originals: dict[Value, Value] = {}  # the values that were solved
        self._pair(function.body, answer.function.body, answer)

    def _pair(self, new: Block, old: Block, answer: Result | None) -> None:
        self._answers[new] = answer
        named = {value.name: value for value in _defined_in(old)}
        self.originals.update((value, named[value.name]) for value in _defined_in(new) if value.name in named)
        for new_region, old_region in zip(_regions(new), _regions(old)):
            self._pair(new_region, old_region, answer and answer.region(old_region))

    def enter(self, block: Block) -> None:
        self._runs = self._answers[block] is not None
        self._here = self._answers[block] or self.answer

    def blocks(self) -> Iterator[Block]:
        """Enters each in turn."""
        for block in self._answers:
            self.enter(block)
            yield block

    def dims(self, value: Value) -> Dims | None:
        """In the solver's own symbols. None if the rank is unknown, or for a `?` seen from a region that cannot run."""
        if value.type.is_static:
            return tuple([size for size in value.type.dims or () if size is not None])
        if not self._runs:
            return None
        if value in self.originals:
            original = self.originals[value]
            dims = self._here.simplified_dims(original)
            return self.answer.owner(original).simplified_dims(original) if dims is None else dims
        if isinstance(value.owner, Operation) and value.owner.name == "tensor.cast":
            return self.dims(value.owner.operands[0])
        return self.added.get(value.name)

    def contents(self, value: Value) -> Dims | None:
        """The entries of a shape."""
        if is_constant(value):
            assert isinstance(value.owner, Operation)
            return as_values(read_const_shape(value.owner))
        entries = self._here.contents(self.originals[value])
        return None if entries is None else as_values(entries)

    def public(self, dim: Dim) -> Dim:
        return self._here.public(dim)

    def locate(self, value: Value) -> Location:
        """Where the value stood in the model that was solved."""
        return self.answer.module.locate(self.originals.get(value) or self.answer.function)

    def always(self, claim: Claim) -> bool:
        """Whether it is proved for every valid run."""
        return self._here.always(claim)

    def equal(self, left: Dim, right: Dim) -> bool:
        return self.always(equal(left, right))

    def number(self, dim: Dim) -> int | None:
        """The one value that a dim has in every valid run."""
        return self._here.number(dim)


Rewrite = Callable[[Editor, Shapes], None]


class Draft:
    def __init__(self, model: Model, answers: Sequence[Result]) -> None:
        """`model` is the one that was solved, or that one with the solution's types written in."""
        self.model = model
        self.options = answers[0].options
        keys = _keys(answers[0].module)
        self._entries = {keys[each.function]: each for each in answers}
        self._callees: dict[_FunctionKey, Result] = {}
        self._added: dict[str, Dims] = {}

    def _functions(self, everywhere: bool) -> Iterator[Shapes]:
        """The functions that were solved, and those that they call or all others, each solved from its own types."""
        module = self.model.module
        keys, era = _keys(module), Era(module, self.options.spec.version)
        work = [
            function for function, key in keys.items() if key in self._entries or (everywhere and function.has_body)
        ]
        seen = set(work)
        for function in work:
            key = keys[function]
            if key not in self._entries and key not in self._callees:
                try:
                    self._callees[key] = Result.of(Problem(module, function, [], self.options))
                except Contradiction:
                    continue  # no valid run of what was solved reaches it
            yield Shapes(function, self._entries.get(key) or self._callees[key], era, self._added, key in self._entries)
            for op in function.body.walk():
                callee = module.callee(function, op) if op.name == "func.call" else None
                if callee and callee.has_body and callee not in seen:
                    seen.add(callee)
                    work.append(callee)

    def apply(self, rewrite: Rewrite, everywhere: bool = False) -> None:
        editor = Editor(self.model.module)
        for shapes in self._functions(everywhere):
            rewrite(editor, shapes)
        if editor.edits:
            self.model = self.model.with_source(editor.finish())
