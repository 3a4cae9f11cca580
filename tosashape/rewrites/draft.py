"""A model between rewrites. Edits keep the names of values, so what was solved before them can still be looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from tosashape.ir.errors import Location, Undecided
from tosashape.ir.formats.text.editor import Editor
from tosashape.ir.program import Block, Function, Module, Operation, Value
from tosashape.ir.symbolic.conditions import Claim, equal
from tosashape.ir.symbolic.dims import Dim
from tosashape.model import Model
from tosashape.rewrites.constants import read_const_shape
from tosashape.rewrites.era import Era
from tosashape.rules.op import Dims, as_values
from tosashape.solver.analysis import Analysis, analyze
from tosashape.solver.facts import Contradiction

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

    def __init__(
        self, function: Function, analysis: Analysis, era: Era, added: dict[str, Dims], is_entry: bool
    ) -> None:
        self.function = function
        self.analysis = analysis
        self.era = era
        self.added = added  # the dims of the values that rewrites made, by name
        self.is_entry = is_entry
        self._here = analysis  # inside a region, what it requires holds too
        self._runs = True
        self._analyses: dict[Block, Analysis | None] = {}  # None for a region that cannot run
        self.originals: dict[Value, Value] = {}  # the values that were solved
        self._pair(function.body, analysis.function.body, analysis)

    def _pair(self, new: Block, old: Block, analysis: Analysis | None) -> None:
        self._analyses[new] = analysis
        named = {value.name: value for value in _defined_in(old)}
        self.originals.update((value, named[value.name]) for value in _defined_in(new) if value.name in named)
        for new_region, old_region in zip(_regions(new), _regions(old)):
            self._pair(new_region, old_region, analysis and analysis.region(old_region))

    def enter(self, block: Block) -> None:
        self._runs = self._analyses[block] is not None
        self._here = self._analyses[block] or self.analysis

    def blocks(self) -> Iterator[Block]:
        """Enters each in turn."""
        for block in self._analyses:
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
            state = self._here.scope.states.get(original) or self.analysis.owner(original).scope.states.get(original)
            return None if state is None else tuple(map(self._here.resolve, state.dims))
        if isinstance(value.owner, Operation) and value.owner.name == "tensor.cast":
            return self.dims(value.owner.operands[0])
        return self.added.get(value.name)

    def contents(self, value: Value) -> Dims | None:
        """The entries of a shape."""
        if is_constant(value):
            assert isinstance(value.owner, Operation)
            return as_values(read_const_shape(value.owner))
        scope, original = self._here.scope, self.originals[value]
        state = scope.states.get(original)
        entries = state.entries if state and state.entries is not None else scope.invented.get(original)
        return None if entries is None else tuple(map(self._here.resolve, as_values(entries)))

    def public(self, dim: Dim) -> Dim:
        return self._here.public(dim)

    def locate(self, value: Value) -> Location:
        """Where the value stood in the model that was solved."""
        return self.analysis.module.locate(self.originals.get(value) or self.analysis.function)

    def always(self, claim: Claim) -> bool:
        """Whether it is proved for every valid run."""
        try:
            return claim if isinstance(claim, bool) else self._here.refinement.space.counterexample(claim) is None
        except Undecided:
            return False

    def equal(self, left: Dim, right: Dim) -> bool:
        return self.always(equal(left, right))

    def number(self, dim: Dim) -> int | None:
        """The one value that a dim has in every valid run."""
        if isinstance(dim := self._here.resolve(dim), int):
            return dim
        example = self._here.refinement.space.points[0].number(dim)
        return example if self.equal(dim, example) else None


Rewrite = Callable[[Editor, Shapes], None]


class Draft:
    def __init__(self, model: Model, analyses: Sequence[Analysis]) -> None:
        """`model` is the one that was solved, or that one with the solution's types written in."""
        self.model = model
        self.options = analyses[0].options
        keys = _keys(analyses[0].module)
        self._entries = {keys[each.function]: each for each in analyses}
        self._callees: dict[_FunctionKey, Analysis] = {}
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
                    self._callees[key] = analyze(module, function, [], self.options)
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
