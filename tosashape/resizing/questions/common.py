"""What several kinds of question share: sites that leave nothing open, and sizes that match another's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase

from tosashape.ir.symbolic.dims import Dim, total
from tosashape.ir.symbolic.substitution import Flattening
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import Meaning, Misfit, Option, Site, Sizes
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation
from tosashape.rules.op import Known
from tosashape.solver.rule_run import run_rule


def settled(
    derivation: Derivation,
    meaning: Callable[[Sizes], Meaning],
    reading: str = "",
    text: str = "",
    inner: Sequence[Site] = (),
    over: Sequence[Factor] | None = None,
) -> Site:
    """A site with one meaning."""
    options = [Option("only", text, meaning, reading=reading)]
    return Site(
        "", derivation.op, over or derivation.sources, text, options, reading, factor=derivation.factor, inner=inner
    )


def concatenation(reach: Reach, derivation: Derivation) -> Site:
    if not any(map(reach.may_change, derivation.sources)):
        return of_constants(derivation)
    return settled(derivation, lambda sizes: Meaning(total(map(sizes.of, derivation.sources))))


def of_constants(derivation: Derivation) -> Site:
    """Its users size it, and its operands do not follow."""
    factor = derivation.factor
    reason = "it computes that dim from constants"
    return settled(derivation, lambda sizes: Meaning(sizes.of(factor), obstacle=reason), over=[factor])


def by_rule(reach: Reach, derivation: Derivation) -> Site:
    """Only the sources have their new sizes, so that no other axis can break the rule."""
    op, axis, sources, factor = derivation
    structure, result = reach.structure, reach.structure.result
    rule, spec = result.options.rule_for(op.form), result.options.spec._replace(level=None)
    position = next(at for at, value in enumerate(op.results) if factor in structure.axes[value])

    def meaning(sizes: Sizes) -> Meaning:
        operands = []
        for value, axes in zip(op.operands, structure.operands[op]):
            dims = [sizes.of(each) if each in sources else each.size for each in axes] or result.dims(value) or ()
            operands.append(Known(tuple(dims), result.contents(value)))
        if not (found := rule and run_rule(rule, op, spec, operands).results[position]):
            raise Misfit("its shape rule does not hold at that size")
        return Meaning(Flattening()(found.dims[axis]))

    return settled(derivation, meaning)


def matched(sizes: Sizes, matches: Iterable[Factor]) -> Dim:
    """The size of the first of these that anything else has sized."""
    for factor in matches:
        if sizes.is_known(factor):
            return sizes.of(factor)
    raise Misfit("there is no other map whose size it could take")


def as_variants(family: str, options: Sequence[Option]) -> list[Option]:
    """Options that differ in a way that has no name of its own get letters."""
    if len(options) == 1:
        return [options[0]._replace(name=family)]
    return [option._replace(name=f"{family}:{letter}") for letter, option in zip(ascii_lowercase, options)]


def is_merged(reach: Reach, factor: Factor) -> bool:
    """Whether several dims were merged into it, so that a step along it may stand for a row of the old width."""
    return not reach.is_made(factor) and any(map(reach.may_change, factor.leaves()[1:]))


def merge_obstacle(reach: Reach, factor: Factor) -> str:
    return "it works along an axis that several dims were merged into" if is_merged(reach, factor) else ""
