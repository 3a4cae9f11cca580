"""Erases declared types, so that stale ones constrain nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from operator import methodcaller

from tosashape.ir.dialect import SCF_OPS
from tosashape.ir.errors import shorten
from tosashape.ir.passages import Passage, passages
from tosashape.ir.patch import Patch
from tosashape.ir.program import Form, Function, Module, Operation, Value
from tosashape.ir.types import Type
from tosashape.readings import Reading
from tosashape.rewrites.building.coverage import covered
from tosashape.rules.registry import Rule, rule
from tosashape.solver.problem import Options
from tosashape.solver.result import Result

# In MLIR's own dialects few ops take an unranked tensor, and a type may be part of what an op means.
_MEANINGFUL_TYPES = (
    *("affine", "arith", "bufferization", "builtin", "cf", "complex", "index", "linalg", "math", "memref"),
    *("ml_program", "quant", "scf", "shape", "shapex", "sparse_tensor", "tensor", "vector"),
)
# Of those, the ops that take any sizes at their ranks; for each, the slots whose types do say what it computes.
_ANY_SIZES: dict[str, tuple[int, ...]] = {
    **{
        f"tensor.{name}": ()
        for name in ("bitcast", "collapse_shape", "concat", "dim", "extract", "insert", "pad", "rank")
    },
    "tensor.extract_slice": (-1,),
    "tensor.insert_slice": (0,),
    "tensor.reshape": (1,),
}


def forget_types(entries: Sequence[Function], options: Options, patch: Patch) -> Options:
    """Gives the options to solve the erased model with."""
    reached, fixed = _reach(patch.module, entries)
    erased: set[Form] = set()
    for function in reached:
        eraser = _Eraser(patch, function, options, fixed)
        erased |= eraser.erase(keep_inputs=function in entries or function in fixed)
    rules = {**options.rules, **dict(_retyping_rules(patch.module, erased, options))}
    return options._replace(rules=rules, forgotten=True)


def changed_types(declared: Module, answers: Sequence[Result]) -> list[Reading]:
    """A note on the types that the answers contradict, if there are any. One that is only refined does not count."""
    changed: list[tuple[Value, Type]] = []
    originals = dict(zip(answers[0].module.functions, declared.functions))
    for answer in covered(answers, "called"):
        for name, values in originals[answer.function].values_by_name.items():
            for old, new in zip(values, answer.function.values_by_name.get(name, ())):
                solved = old.type.with_dims(answer.owner(new).sizes(new))
                if (
                    old.type.kind == "tensor"
                    and isinstance(old.owner, Operation)
                    and not solved.is_compatible(old.type)
                ):
                    changed.append((old, solved))
    if not changed:
        return []
    first, type = min(changed, key=lambda each: each[0].owner.start)
    count = f"{len(changed)} types, first" if len(changed) > 1 else "1 type,"
    text = f"--forget changed {count} {shorten(first.name)} from {shorten(str(first.type))} to {shorten(str(type))}"
    assert isinstance(first.owner, Operation)
    return [Reading("forget", declared.source.shown(text), [(declared, first.owner)])]


def _reach(module: Module, entries: Sequence[Function]) -> tuple[set[Function], set[Function]]:
    """The functions that write-back refines, and those whose signatures must stay."""
    if not module.has_calls:
        return set(entries), set()
    import networkx as nx

    from tosashape.solver.graph import call_graph

    calls = call_graph(module)
    refined = calls.subgraph([*entries, *[each for each in calls if each.has_body and not each.public]])
    reached = {function for layer in nx.bfs_layers(refined, list(entries)) for function in layer}
    # A function that is not solved goes on calling others by their old signatures.
    others = set(calls) - reached
    return reached, others | nx.node_boundary(calls, others)


def _retyping_rules(module: Module, erased: set[Form], options: Options) -> Iterator[tuple[str, Rule]]:
    """Write-back would keep the types of an op that it does not know, behind casts. Erased ones are not worth that."""
    known = ("func", "tosa", *_MEANINGFUL_TYPES)
    unknown = {form.name: form for form in erased if form.name.partition(".")[0] not in known}
    for form in module.forms:
        if form.guessed:
            unknown.pop(form.name, None)
    for name, form in unknown.items():
        own = options.rule_for(form)
        reason = f"there is no rule for '{shorten(form.written_name)}'"
        retyping = copy(own) if own else rule(name)(methodcaller("inexact", reason))
        retyping.retypes = not (own and own.says_retypes) or retyping.retypes
        yield name, retyping


def _blank(type: Type, keep_rank: bool) -> Type:
    """Only a ranked tensor can have an encoding."""
    if type.kind != "tensor" or type.dims is None:
        return type
    return type.with_dims((None,) * len(type.dims) if keep_rank or type.encoding else None)


class _Eraser:
    def __init__(self, patch: Patch, function: Function, options: Options, fixed: set[Function]) -> None:
        self.patch, self.function, self.options, self.fixed = patch, function, options, fixed
        self.kept: set[Value] = set()
        self.ranked: set[Value] = set()  # these lose their sizes only
        self.disputed: set[Value] = set()  # a type that must stay calls them something else, which is a conflict

    def erase(self, keep_inputs: bool) -> set[Form]:
        """Gives the forms of the plain ops whose operands lost their ranks too."""
        function, body = self.function, self.function.body
        self.kept.update(body.arguments if keep_inputs else ())
        if function in self.fixed:
            self._keep(zip(function.results, function.result_types))
        ops = list(body.walk())
        exact = [passage for op in ops if op.name in SCF_OPS for passage in passages(op)]
        loose = self._mark(ops)
        while self._spread([passage.receivers for passage in exact]):
            loose = self._mark(ops)
        blank = cache(_blank)
        for value in body.values():
            if value not in self.disputed:  # a value that keeps its type may have stale mentions too
                self.patch.retype(value, value.type if value in self.kept else blank(value.type, value in self.ranked))
        for passage in exact:
            self._cast_for(passage)
        return loose

    def _cast_for(self, passage: Passage) -> None:
        """scf wants one type, but only some of the values may have kept theirs."""
        wanted = self.patch.type(passage.receivers[0])
        for (user, index), value in zip(passage.uses, passage.given):
            if wanted.kind == "tensor" and self.patch.type(value).dims != wanted.dims:
                cast = self.patch.insert(user, "tensor.cast", [value], wanted, hint=f"cast_{value}")
                self.patch.set_operand(user, index, cast)

    def _mark(self, ops: Sequence[Operation]) -> set[Form]:
        """Note what must keep its type or its rank. Gives the forms of the plain ops that ask for neither."""
        loose = set()
        for op in reversed(ops):
            if self._is_loose(op):
                if op.operands and not op.regions:
                    loose.add(op.form)
            elif not (self._takes_any_sizes(op) and self._erase_sizes(op)):
                self._keep(_typed_values(op))
                self.kept.update(value for region in op.regions for value in region.arguments)
        return loose

    def _spread(self, groups: Sequence[list[Value]]) -> bool:
        """What one value of a group keeps, all do. Whether that was news."""
        count = len(self.kept) + len(self.ranked)
        for marked in (self.kept, self.ranked):
            marked.update(*[group for group in groups if not marked.isdisjoint(group)])
        return len(self.kept) + len(self.ranked) > count

    def _keep(self, mentions: Iterable[tuple[Value, Type]]) -> None:
        for value, written in mentions:
            self.kept.add(value)
            if written != value.type:
                self.disputed.add(value)

    def _is_loose(self, op: Operation) -> bool:
        """Whether all the op's tensor types are mere annotations, written where we can find them."""
        form = op.form
        if form.name in (*SCF_OPS, "scf.yield", "scf.condition"):
            return True
        types = form.operand_types + form.result_types
        written = {slot for _, _, slot in form.mentions}
        if any(type.kind == "tensor" and slot not in written for slot, type in enumerate(types)):
            return False
        if form.name == "func.call":
            callee = self.patch.module.callee(self.function, op)
            return callee is not None and callee not in self.fixed
        if form.name == "func.return":
            return self.function not in self.fixed
        if form.name.partition(".")[0] in _MEANINGFUL_TYPES and form.name != "tensor.cast":
            rule = self.options.rule_for(form)
            return bool(rule and rule.retypes) and all(type.kind != "tensor" for type in form.result_types)
        is_constant = not op.operands and "const" in form.name
        return not (is_constant or form.guessed)

    def _takes_any_sizes(self, op: Operation) -> bool:
        form = op.form
        if form.guessed or not op.operands or self.options.rule_for(form) is None:
            return False
        if form.name.startswith("linalg."):
            from tosashape.rules.indexing_maps import indexing_maps
            from tosashape.rules.linalg import destinations

            return indexing_maps(form, destinations(form)) is not None
        return form.name in _ANY_SIZES or form.name.startswith(("arith.", "math."))

    def _erase_sizes(self, op: Operation) -> bool:
        """Whether it could: a result that must keep its type holds the op to all of its types."""
        form, values = op.form, op.operands + op.results
        meaningful = {slot % len(values) for slot in _ANY_SIZES.get(form.name, ())}
        if form.name == "tensor.pad" or form.name.startswith("linalg."):
            # What is left unmentioned is used inside the region, whose text stays.
            meaningful |= set(range(len(op.operands))) - {slot for _, _, slot in form.mentions}
        for slot, value in enumerate(op.results, len(op.operands)):
            if value in self.kept and value.type.kind == "tensor" and slot not in meaningful:
                return False
        self._keep(each for slot, each in enumerate(_typed_values(op)) if slot in meaningful)
        self.ranked.update(values)
        return True


def _typed_values(op: Operation) -> Iterable[tuple[Value, Type]]:
    return zip(op.operands + op.results, op.form.operand_types + op.form.result_types)
