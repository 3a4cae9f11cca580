"""Upstream's TOSA shape passes, as `opt` runs them: each on every function, from a model to a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from tosashape.cli.diagnostics import diagnose
from tosashape.conflict import ShapeConflict, solved
from tosashape.facts import GivenReader
from tosashape.ir.errors import Error, UsageError, shorten
from tosashape.ir.patch import Patch
from tosashape.ir.program import Block, Function, Module, Operation, Value, producer
from tosashape.ir.types import Type
from tosashape.model import Model
from tosashape.shape_syntax import read_shape, split_facts
from tosashape.solution import Solution
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result
from tosashape.solving import options_for


class PassFailure(Error):
    """What upstream's pass refuses too, in its words."""


class Passes:
    """`on_conflict` may raise. If it returns, the function stays as it was."""

    def __init__(self, model: Model, on_conflict: Callable[[ShapeConflict], None]) -> None:
        self.model = model
        self._on_conflict = on_conflict
        self._overridden: tuple[Module, str] | None = None  # what the last override started from

    def override_inputs(self, args: str) -> None:
        module = self.model.module
        patch, called = Patch(module), _called(module)
        for function in _defined(module):
            types = _requested_types(module, function, args)
            if types and function in called:
                message = f"@{shorten(function.name)} is called, and its callers would keep their old types"
                raise PassFailure(message, module.locate(function))
            _retype_arguments(patch, function, types)
        self._overridden = module, args
        self.model = self.model.patched(patch)

    def infer_shapes(self, convert_boundaries: bool, fold: bool, unequal_ranks: bool) -> None:
        """`unequal_ranks` are no fault where another pass is there to equalise them."""
        if answers := self._solve(equalize_ranks=unequal_ranks):
            self.model = Solution(self.model, answers).apply(keep_signature=True, fold=fold)
            for change in self.model.changes:
                diagnose(f"{self.model.source.name}: note: {change}")
        if fold or convert_boundaries:
            module = self.model.module
            patch, called = Patch(module), _called(module) if convert_boundaries else set()
            for function in _defined(module):
                if fold:
                    _merge_constants(patch, function.body)
                if convert_boundaries and function not in called:
                    _return_uncast(patch, function)
            self.model = self.model.patched(patch)

    def make_broadcastable(self) -> None:
        from tosashape.rewrites import equalize_ranks

        if answers := self._solve(equalize_ranks=True):
            self.model = equalize_ranks(Solution(self.model, answers))

    def _solve(self, equalize_ranks: bool) -> list[Result]:
        module = self.model.module
        options, answers = options_for(module, equalize_ranks=equalize_ranks), []
        for index, function in enumerate(_defined(module)):
            try:
                answers.append(solved(Problem(module, function, [], options)))
            except ShapeConflict as conflict:
                self._on_conflict(self._blamed_on_override(index, equalize_ranks) or conflict)
        return answers

    def _blamed_on_override(self, index: int, equalize_ranks: bool) -> ShapeConflict | None:
        """Told as a fact about the model as it came, the conflict can name the sizes that would work."""
        if self._overridden:
            module, args = self._overridden
            function, options = _defined(module)[index], options_for(module, equalize_ranks=equalize_ranks)
            try:
                solved(Problem(module, function, GivenReader(module, function).inputs(args), options))
            except ShapeConflict as conflict:
                return conflict
        return None


def _defined(module: Module) -> list[Function]:
    return [function for function in module.functions if function.has_body]


def _called(module: Module) -> set[Function]:
    if not module.has_calls:
        return set()
    from tosashape.solver.graph import call_graph  # networkx takes longer to import than most passes

    return {callee for _, callee in call_graph(module).edges}


def _requested_types(module: Module, function: Function, args: str) -> dict[Value, Type]:
    arguments, types = function.body.arguments, dict[Value, Type]()
    for key, shape in split_facts(args, (), "args=arg0:1x224x224x3,arg1:5x10") if args else ():
        digits = key.removeprefix("arg")
        if not (key.startswith("arg") and digits.isascii() and digits.isdigit() and len(digits) < 10):
            raise UsageError(f"expected 'arg' and an index, as in arg0:5x10, not '{shorten(key)}'")
        if int(digits) >= len(arguments):
            message = f"provided arg index {int(digits)} is larger than number of inputs {len(arguments)}."
            raise PassFailure(message, module.locate(function))
        value = arguments[int(digits)]
        old = types.get(value, value.type)
        if old.kind != "tensor":
            raise PassFailure(f"expected tensor type, got '{shorten(str(old))}'", module.locate(function))
        dims = read_shape(shape, old)
        sizes = tuple([dim for dim in dims if isinstance(dim, int) and dim > 0])
        if len(sizes) < len(dims):
            raise UsageError(f"this pass takes only positive integers, not '{shorten(shape)}'; see tosashape infer")
        types[value] = old.with_dims(sizes)
        if not types[value].implies(old):
            listed = ", ".join(map(str, sizes))
            message = (
                f"{key} has incompatible shape with requested input shape ({listed}), got '{shorten(str(old), 200)}'"
            )
            raise PassFailure(message, module.locate(function))
    return {value: type for value, type in types.items() if type != value.type}


def _retype_arguments(patch: Patch, function: Function, types: Mapping[Value, Type]) -> None:
    @cache
    def as_declared(value: Value) -> Value:
        return patch.insert(value, "tensor.cast", [value], value.type, hint=f"cast_{value.name}")

    for value, type in types.items():
        patch.retype(value, type)
    for op in function.body.walk():
        for slot, value in enumerate(op.operands):
            if value in types and not _takes_any_type(op, slot):
                patch.set_operand(op, slot, as_declared(value))


def _takes_any_type(op: Operation, slot: int) -> bool:
    """A region without a label of its own takes its types from the op's operands, so those must stay."""
    if not (op.name.startswith("tosa.") or op.name in ("func.return", "tensor.cast")):
        return False
    labelled = all(region.argument_spans or not region.arguments for region in op.regions)
    return labelled and any(mention[2] == slot for mention in op.form.mentions)


def _return_uncast(patch: Patch, function: Function) -> None:
    """Return the source of each cast that feeds the return, and drop the casts that this leaves dead."""
    if (terminator := function.body.terminator) is None:
        return
    bypassed = []
    for slot, value in enumerate(terminator.operands):
        while cast := producer(value, "tensor.cast"):
            bypassed.append(value)
            value = cast.operands[0]
            patch.set_operand(terminator, slot, value)
    if bypassed:
        patch.remove_unused(function.body, bypassed)


def _merge_constants(patch: Patch, block: Block) -> None:
    """Upstream's folder keeps one of each constant. Ours stay in their regions, as strict validation wants."""
    firsts: dict[tuple[Type, str], Value] = {}
    for op in block.ops:
        for value in op.results if op.name == "tosa.const_shape" else ():
            if (first := firsts.setdefault((value.type, op.form.text), value)) is not value:
                patch.replace_uses(value, first)
                patch.remove(op)
        for region in op.regions:
            _merge_constants(patch, region)
