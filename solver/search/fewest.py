"""The fewest symbols whose values fix all the others."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations, islice

from tosashape.ir.symbolic.conditions import AnyOf, Condition, Unequal
from tosashape.ir.symbolic.dims import Symbol, symbol
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.solver.propagation.intervals import Range, range_conditions
from tosashape.solver.search.components import components
from tosashape.solver.search.oracle import Oracle, Unsatisfiable

_MOST_SETS = 256  # to try among symbols that conditions tie together; it covers every set of 8


def fewest(
    symbols: list[Symbol], conditions: list[Condition], ranges: Mapping[Symbol, Range], oracle: Oracle
) -> list[Symbol]:
    implied: set[Symbol] = set()
    for component in components(conditions if len(symbols) > 1 else []):
        ranged = [each for each in component.symbols if each in ranges]
        valid = [*component.conditions]
        valid += [bound for each in ranged for bound in range_conditions(each, ranges[each])]
        wanted = [each for each in symbols if each in component.symbols]
        if len(ranged) > 1:
            fix_all = partial(_fix_all, oracle, valid, list(component.symbols), wanted)
            implied |= set(wanted) - set(_smallest(wanted, fix_all))
    return [each for each in symbols if each not in implied]


def _fix_all(
    oracle: Oracle, valid: list[Condition], symbols: list[Symbol], wanted: list[Symbol], given: Sequence[Symbol]
) -> bool:
    """Whether no two valid runs agree in the given symbols and differ in a wanted one."""
    other_run = Substitution({each: symbol(f"{each.name}'") for each in symbols if each not in given})
    differ = AnyOf(Unequal(each.dim, other_run(each.dim)) for each in wanted if each not in given)
    return isinstance(oracle.check([*valid, *[each.map(other_run) for each in valid], differ]), Unsatisfiable)


def _smallest(symbols: list[Symbol], suffice: Callable[[Sequence[Symbol]], bool]) -> Sequence[Symbol]:
    """Drop each that the rest fix, then try the smaller sets. Each of them holds all that nothing else fixes."""
    needed = [each for each in symbols if not suffice([other for other in symbols if other is not each])]
    optional = [each for each in symbols if each not in needed]
    kept = symbols
    for candidate in reversed(optional):
        if suffice(rest := [each for each in kept if each is not candidate]):
            kept = rest
    smaller = ([*needed, *more] for size in range(len(kept) - len(needed)) for more in combinations(optional, size))
    return next(filter(suffice, islice(smaller, _MOST_SETS)), None) or kept
