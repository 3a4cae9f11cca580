"""Proofs, bounds and samples: questions about a solution."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from math import inf

from tosashape.analyses.answers import Bounds, Example, Extreme, Proof
from tosashape.facts import assumptions, read_condition
from tosashape.ir.errors import Undecided, UsageError, shorten
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic.conditions import AllOf, AnyOf, AtMost, Condition, Equal
from tosashape.ir.symbolic.dims import MAX_EXPONENT, Dim, Exp2, Floor, Log2, Poly, Symbol
from tosashape.ir.symbolic.expressions import DIM_REFERENCE
from tosashape.ir.symbolic.substitution import Substitution, atoms_in, symbols_in
from tosashape.shape_syntax import DimLike, read_dim
from tosashape.solver.result import Result
from tosashape.solver.search import sampling
from tosashape.solver.search.queries import Runs
from tosashape.solver.search.unbounded import falls_forever

MOST_SAMPLES = 1_000_000
_MOST_LISTED = 8
_MOST_ORDERED = 64


class Inquiry:
    """A question about some dims in the user's names. Once made it works on a copy."""

    def __init__(self, answer: Result, asked: Sequence[Dim] = ()) -> None:
        arguments = enumerate(answer.function.body.arguments)
        tensors = {f"arg{index}": value for index, value in arguments if value.type.kind == "tensor"}
        self._dynamic = []
        self.inputs: dict[str, list[Dim]] = {}
        shown: list[Dim] = []
        for name, value in tensors.items():
            if (dims := answer.simplified_dims(value)) is not None:
                self.inputs[name] = list(dims)
                self._dynamic += [] if value.type.is_static else [name]
                shown += answer.dims(value) or ()
        self.symbols = symbols_in([*shown, *asked])
        scope, self.meaning = _meanings(answer, self.symbols)
        self.exact = not answer.gaps
        self.runs = Runs.of(scope)
        self.varying = list(dict.fromkeys(d for dims in self.inputs.values() for d in dims if isinstance(d, Poly)))
        for atom in atoms_in(asked):
            if isinstance(atom, Exp2):
                self._check_exponent(atom.args[0])
            elif isinstance(atom, Log2):
                self._check_logarithm(atom.args[0])
            elif isinstance(atom, Floor) and isinstance(atom.args[1], Poly):
                self._check_divisor(atom.args[1])

    def _check_divisor(self, divisor: Dim) -> None:
        if self.runs.where(Equal(self.meaning(divisor), 0)):
            raise UsageError(f"a divisor may be 0: assume '{shorten(str(divisor))} != 0'")

    def _check_exponent(self, exponent: Dim) -> None:
        """The solver's `2**n` stops growing where sizes end, so beyond that it would answer another question."""
        if self.runs.where(AnyOf([AtMost(exponent, -1), AtMost(MAX_EXPONENT + 1, exponent)]).map(self.meaning)):
            raise UsageError(f"an exponent needs limits: assume '0 <= {shorten(str(exponent))} <= {MAX_EXPONENT}'")

    def _check_logarithm(self, argument: Dim) -> None:
        """The solver's logarithm stops growing too, so keep to the inputs whose dims MLIR can hold."""
        self.runs = self.runs.where(*[AtMost(dim, MAX_DIM) for dim in self.varying]) or self.runs
        if self.runs.where(AnyOf([AtMost(argument, 0), AtMost(2 << MAX_EXPONENT, argument)]).map(self.meaning)):
            raise UsageError(f"a logarithm needs limits: assume '1 <= {shorten(str(argument))} <= 2**{MAX_EXPONENT}'")

    def example(self, runs: Runs) -> Example:
        shapes = {name: tuple(map(runs.number, dims)) for name, dims in self.inputs.items()}
        return Example(shapes, {each.name: runs.number(self.meaning[each]) for each in self.symbols}, self._dynamic)

    def plainest(self, runs: Runs, *leading: Dim) -> Example:
        """The first in order, unless there are so many dims that finding it would cost more than the answer."""
        return self.example(runs.first([*leading, *self.varying])[0] if len(self.varying) <= _MOST_ORDERED else runs)

    def extreme(self, asked: Dim, sign: int) -> Extreme:
        dim = self.meaning(asked) * sign
        self.runs.space.oracle.renew_patience()
        runs, limit = self.runs.least(dim)
        value = runs.number(dim)
        if limit == -inf and falls_forever(self.runs, runs, dim):
            return Extreme("unbounded", None, None, None)
        if value == limit:
            return Extreme("reached", value * sign, value * sign, self.plainest(runs, dim))
        return Extreme("undecided", value * sign, None if limit == -inf else int(limit) * sign, self.example(runs))


def _meanings(answer: Result, symbols: Sequence[Symbol]) -> tuple[Result, Substitution]:
    """A question about a value in a branch or a loop is about the runs that get there."""
    scope, meaning = answer, Substitution()
    for each in symbols:
        dim: Dim = each.dim
        if reference := DIM_REFERENCE.fullmatch(each.name):
            value = answer.module.value(answer.function, reference[1])
            if (owner := answer.owner(value)) is not answer:
                if scope not in (answer, owner):
                    raise UsageError("a question may name the values of only one branch or loop")
                scope, dims, axis = owner, owner.simplified_dims(value) or (), int(reference[2])
                if not -len(dims) <= axis < len(dims):
                    raise UsageError(f"{shorten(reference[1])} has no dim {axis}: it has {len(dims)}")
                meaning[each] = dims[axis]
                continue
        meaning[each] = answer.meanings([dim])(dim)
    return scope, meaning


def prove(answer: Result, claim: str | Condition) -> Proof:
    condition, text = read_condition(claim), shorten(str(claim), 200)
    inquiry = Inquiry(answer, condition.dims)
    meant = condition.map(inquiry.meaning)
    try:
        if not (failing := inquiry.runs.where(meant.negated())):
            return Proof(text, "proved")
        # An inexact answer admits runs that may not exist, so only a claim that fails in them all is refuted.
        certain = inquiry.exact or not inquiry.runs.where(meant)
    except Undecided:
        return Proof(text, "undecided", reason="Z3 could not settle it within its budget")
    example = inquiry.plainest(failing)
    if certain:
        return Proof(text, "refuted", example)
    return Proof(text, "undecided", example, "the shapes are inexact, so that may not be a real run")


def bounds(answer: Result, expression: DimLike) -> Bounds:
    if (asked := read_dim(expression)) is None:
        raise UsageError("bounds takes an expression, such as H*W or %42[1]")
    inquiry = Inquiry(answer, [asked])
    return Bounds(shorten(str(expression), 200), inquiry.extreme(asked, 1), inquiry.extreme(asked, -1), inquiry.exact)


def sample(
    answer: Result,
    count: int,
    seed: int | None,
    where: str | Condition | Iterable[str | Condition],
    largest: int | None,
) -> list[Example]:
    if not 0 <= count <= MOST_SAMPLES:
        raise UsageError(f"the number of samples must lie between 0 and {MOST_SAMPLES}")
    wanted = AllOf(given.condition for given in assumptions(where))
    inquiry = Inquiry(answer, wanted.dims)
    dims = inquiry.varying
    limits = [] if largest is None else [AtMost(dim, operator.index(largest)) for dim in dims]
    if not (runs := inquiry.runs.where(wanted.map(inquiry.meaning), *limits)):
        return []
    if seed is None:
        found = sampling.in_order(runs, dims)
    else:
        found = sampling.at_random(runs, dims, count, operator.index(seed))
    return list(map(inquiry.example, islice(found, count)))


def first_sizes(answer: Result) -> list[tuple[str, list[int], bool]]:
    """Each symbol's least values and whether it has more, where that is certain, short and not just 1, 2, 3."""
    found = []
    with suppress(Undecided):
        inquiry = Inquiry(answer)
        for each in inquiry.symbols if inquiry.exact and len(inquiry.symbols) <= _MOST_LISTED else ():
            dim = inquiry.meaning[each]
            sizes = [runs.number(dim) for runs in islice(sampling.in_order(inquiry.runs, [dim]), _MOST_LISTED + 1)]
            found.append((each.name, sizes[:_MOST_LISTED], len(sizes) > _MOST_LISTED))
    return found if any(sizes != list(range(1, _MOST_LISTED + 1)) for _, sizes, _ in found) else []
