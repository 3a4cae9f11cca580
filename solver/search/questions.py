"""Proofs, bounds, samples and the export: all that code outside the solver may use of its search."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf

from tosashape.ir.errors import Undecided, UsageError, shorten
from tosashape.ir.symbolic.conditions import AllOf, AtMost, Condition
from tosashape.ir.symbolic.dims import Dim
from tosashape.solver.result import Result
from tosashape.solver.search.answers import Bounds, Example, Extreme, Proof
from tosashape.solver.search.export import export
from tosashape.solver.search.inquiry import Inquiry
from tosashape.solver.search.sampling import at_random, in_order
from tosashape.solver.search.unbounded import falls_forever

__all__ = ["Bounds", "Example", "Proof", "bounds", "export", "first_sizes", "prove", "sample"]

_MOST_SAMPLES = 1_000_000
_MOST_LISTED = 8


def prove(answer: Result, claim: Condition, text: str) -> Proof:
    """The claim is in the user's names, and `text` is how they wrote it."""
    inquiry, text = Inquiry(answer, claim.dims), shorten(text, 200)
    meant = claim.map(inquiry.meaning)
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


def bounds(answer: Result, asked: Dim | None, text: str) -> Bounds:
    if asked is None:
        raise UsageError("bounds takes an expression, such as H*W or %42[1]")
    inquiry = Inquiry(answer, [asked])
    least, greatest = (_extreme(inquiry, inquiry.meaning(asked) * sign, sign) for sign in (1, -1))
    return Bounds(shorten(text, 200), least, greatest, inquiry.exact)


def _extreme(inquiry: Inquiry, dim: Dim, sign: int) -> Extreme:
    """The least value of a dim, which is the user's expression times `sign`."""
    inquiry.runs.space.oracle.renew_patience()
    runs, limit = inquiry.runs.least(dim)
    value = runs.number(dim)
    if limit == -inf and falls_forever(inquiry.runs, runs, dim):
        return Extreme("unbounded", None, None, None)
    if value == limit:
        return Extreme("reached", value * sign, value * sign, inquiry.plainest(runs, dim))
    return Extreme("undecided", value * sign, None if limit == -inf else int(limit) * sign, inquiry.example(runs))


def sample(
    answer: Result, count: int, seed: int | None, largest: int | None, where: Sequence[Condition] = ()
) -> Iterator[Example]:
    """Each is searched for when it is taken, which may raise `Undecided`."""
    if not 0 <= count <= _MOST_SAMPLES:
        raise UsageError(f"the number of samples must lie between 0 and {_MOST_SAMPLES}")
    wanted = AllOf(where)
    inquiry = Inquiry(answer, wanted.dims)
    dims = inquiry.varying
    limits = [] if largest is None else [AtMost(dim, operator.index(largest)) for dim in dims]
    if runs := inquiry.runs.where(wanted.map(inquiry.meaning), *limits):
        found = in_order(runs, dims) if seed is None else at_random(runs, dims, count, operator.index(seed))
        yield from map(inquiry.example, islice(found, count))


def first_sizes(answer: Result) -> list[tuple[str, list[int], bool]]:
    """Each symbol's least values and whether it has more, where that is certain, short and not just 1, 2, 3."""
    found = []
    with suppress(Undecided):
        inquiry = Inquiry(answer)
        for each in inquiry.symbols if inquiry.exact and len(inquiry.symbols) <= _MOST_LISTED else ():
            dim = inquiry.meaning[each]
            sizes = [runs.number(dim) for runs in islice(in_order(inquiry.runs, [dim]), _MOST_LISTED + 1)]
            found.append((each.name, sizes[:_MOST_LISTED], len(sizes) > _MOST_LISTED))
    return found if any(sizes != list(range(1, _MOST_LISTED + 1)) for _, sizes, _ in found) else []
