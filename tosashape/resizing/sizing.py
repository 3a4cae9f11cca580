"""The new size of each factor, from the inputs' new sizes and one option for each question. It decides nothing."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from math import prod
from typing import NamedTuple

from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, floordiv, total
from tosashape.readings import InputAxis
from tosashape.resizing.factors import Factor, leaves_of
from tosashape.resizing.question import Choices, Meaning, Misfit, Obstacle, Question, Site
from tosashape.resizing.survey import Survey

Because = frozenset[Question]  # the questions whose options a size follows from
_ONE = "it gives a 1 here, and a 1 fits anywhere, so the file does not show what would depend on it"


class Target(NamedTuple):
    """Input dims that are not listed keep their sizes, unless the graph ties them to one that changes."""

    sizes: Mapping[InputAxis, Dim]
    soft: Collection[InputAxis] = ()  # symbols, which follow the others where they are tied to them
    is_generic: bool = False  # numbers stand in for those symbols


class Sizing:
    def __init__(
        self, survey: Survey, target: Target, choices: Choices, rivals: Mapping[Question, Sequence[str]]
    ) -> None:
        """`rivals` are the options whose meanings are noted in `weighed`."""
        self.survey, self.choices, self.is_generic = survey, choices, target.is_generic
        self.misfits: list[Obstacle] = []  # these rule the choices out
        self.obstacles: list[Obstacle] = []  # these only keep them from being written
        self.meanings: dict[Site, Meaning] = {}
        self.weighed: dict[Site, dict[str, Meaning | None]] = {}
        self._reach, self._target, self._rivals = survey.reach, target, rivals
        self.changed = frozenset([at for at, dim in target.sizes.items() if dim != survey.reach.inputs[at].size])
        self._sizes: dict[Factor, Dim] = {}  # of leaves
        self._wholes: dict[tuple[Factor, ...], Dim] = {}  # of axes that are split: H, where the leaves give 2*(H//2)
        self._because: dict[Factor, Because] = {}
        self._moved: set[Factor] = set()
        self._spoiled: set[Factor] = set()  # leaves that a misfit has left without a true size
        self._asked: set[Question] = set()  # while a meaning is worked out
        self._is_weighing = False
        self._missing = [len(survey.needs[site]) for site in survey.steps]
        self._is_done = [False] * len(survey.steps)
        self._woken = [at for at, count in enumerate(self._missing) if not count]
        self._stuck: list[int] = []  # steps that have a source which changed, and may wait in vain for another
        self._soft = {tuple(survey.reach.inputs[at].leaves()): at for at in reversed(list(target.soft))}
        self._run_all()

    def of(self, factor: Factor) -> Dim:
        leaves = tuple(factor.leaves())
        return self._wholes.get(leaves) or prod([self._sizes.get(leaf, leaf.size) for leaf in leaves])

    def moves(self, factor: Factor) -> bool:
        return not self._moved.isdisjoint(factor.leaves())

    def is_known(self, factor: Factor) -> bool:
        return all(leaf in self._sizes or not self._reach.may_change(leaf) for leaf in factor.leaves())

    def is_sized(self, factor: Factor) -> bool:
        """Else an option that cannot be written, or a misfit, has left it without a true size."""
        return self._spoiled.isdisjoint(factor.leaves())

    def origins(self, factors: Iterable[Factor]) -> frozenset[InputAxis]:
        """The input dims that were asked to change, and that have changed these."""
        return self._reach.origins([leaf for leaf in leaves_of(factors) if leaf in self._moved]) & self.changed

    def because(self, factors: Iterable[Factor]) -> Because:
        return frozenset().union(*[self._because.get(leaf, ()) for leaf in leaves_of(factors)])

    def chosen(self, site: Site) -> str:
        if (question := self.survey.question_of[site]) not in self.choices:
            return next(iter(site.options))
        self._asked.add(question)
        return self.choices[question]

    def taken(self, site: Site) -> Meaning:
        question, name = self.survey.question_of[site], self.chosen(site)
        if self._is_weighing:
            return site.options[name].meaning(self)
        if site not in self.meanings:
            if len(rivals := self._rivals.get(question, ())) > 1:
                self._is_weighing = True
                self.weighed[site] = {each: self.meaning_if_any(site, each) for each in rivals}
                self._is_weighing = False
            self.meanings[site] = site.options[name].meaning(self)
        return self.meanings[site]

    def meaning_if_any(self, site: Site, name: str) -> Meaning | None:
        try:
            return site.options[name].meaning(self)
        except Misfit:
            return None

    def _run_all(self) -> None:
        """Numbers first, and those that change before those that stay, so that one of these gets the blame."""
        reach, (sizes, soft, _) = self._reach, self._target
        for place in sorted(sizes.keys() - set(soft), key=lambda place: (place not in self.changed, place)):
            self._size_input(place)
        derived = set(leaves_of(site.factor for site in self.survey.steps if site.factor))
        for is_last in False, True:
            for place in [at for at in soft if derived.isdisjoint(reach.inputs[at].leaves()) != is_last]:
                self._propagate(forces=is_last)
                if not self.is_known(factor := reach.inputs[place]) or not reach.may_change(factor):
                    self._size_input(place)
        self._propagate(forces=True)
        for position in range(len(self._is_done)):
            self._force(position)
            self._propagate(forces=True)

    def _size_input(self, place: InputAxis) -> None:
        value = self._reach.structure.arguments[place[0]]
        self._assign(value, self._reach.inputs[place], self._target.sizes[place], frozenset([place]), frozenset())

    def _propagate(self, forces: bool) -> None:
        while self._woken or (forces and self._stuck):
            if not self._woken:
                self._force(heappop(self._stuck))
            elif not self._is_done[position := heappop(self._woken)]:
                self._run(position) if not self._missing[position] else self._run_backwards(position)

    def _force(self, position: int) -> None:
        """An earlier step that would size what this one waits for goes first, although nothing of its own changed."""
        waiting = [position]
        while waiting:
            at = waiting[-1]
            needs = () if self._is_done[at] else self.survey.needs[self.survey.steps[at]]
            makers = [self.survey.first_makers.get(leaf, at) for leaf in needs if leaf not in self._sizes]
            if earlier := [each for each in makers if each < at and not self._is_done[each]]:
                waiting.append(min(earlier))
            else:
                self._run_regardless(waiting.pop())

    def _run_regardless(self, position: int) -> None:
        """What nothing has sized keeps its old size."""
        site = self.survey.steps[position]
        for factor in () if self._is_done[position] else site.over:
            if not set(factor.leaves()) <= set(leaves_of(site.awaits)) and not self.is_known(factor):
                if place := self._soft.get(tuple(factor.leaves())):
                    self._size_input(place)
                self._set({leaf: leaf.size for leaf in factor.leaves() if not self.is_known(leaf)}, frozenset())
        if not self._is_done[position]:
            self._run(position)

    def _run(self, position: int) -> None:
        self._is_done[position] = True
        site = self.survey.steps[position]
        assert site.factor
        because, origins = self.because(site.over), self.origins(site.over)
        size: Dim = site.factor.size
        if not self._spoiled.isdisjoint(leaves_of(site.over)):
            return self._spoil(site.factor)
        self._asked = set()
        if any(map(self.moves, site.over)):
            try:
                size = self.taken(site).size
            except Misfit as misfit:
                self.misfits.append(Obstacle(site.op, str(misfit), origins, because.union(self._asked)))
                return self._spoil(site.factor)
        # Pieces that change may add up to what they did before, and yet lie otherwise.
        is_laid_anew = site in self.survey.pieces and bool(origins)
        return self._assign(site.op, site.factor, size, origins, because.union(self._asked), is_laid_anew)

    def _run_backwards(self, position: int) -> None:
        """An input that is one piece of a known whole, as each of a decoder's caches is."""
        site = self.survey.steps[position]
        pieces = self.survey.pieces.get(site, ())
        if self._missing[position] > 2 or not site.factor or not self.moves(site.factor):
            return
        unknown = [piece for piece in pieces if not self.is_known(piece)]
        if len(unknown) == 1 and self.is_known(site.factor) and self._reach.is_input(unknown[0]):
            rest = total([self.of(piece) for piece in pieces if piece is not unknown[0]])
            known = [site.factor, *pieces]
            self._assign(site.op, unknown[0], self.of(site.factor) - rest, self.origins(known), self.because(known))

    def _assign(
        self,
        site: Operation | Value,
        factor: Factor,
        dim: Dim,
        origins: frozenset[InputAxis],
        because: Because,
        moves: bool = False,
    ) -> None:
        leaves = factor.leaves()
        fresh = [leaf for leaf in leaves if not self.is_known(leaf)]
        subject = "a dim of its result" if isinstance(site, Operation) else "it"
        if not self._spoiled.isdisjoint(leaves):
            return self._spoil(factor)
        because |= self.because(leaves)
        if isinstance(dim, int) and dim < 1:
            self.misfits.append(Obstacle(site, f"nothing would be left of {subject}", origins, because))
            return self._spoil(factor)
        if not leaves:
            return self.obstacles.extend([Obstacle(site, _ONE, origins)] * (dim != 1))
        stays = dim == factor.size and not self.moves(factor)
        parts: dict[Factor, Dim] | None = {leaf: leaf.size for leaf in fresh} if stays else None
        if parts is None and len(fresh) > 1:
            self._asked, self._wholes[tuple(leaves)] = set(), dim
            try:
                parts = dict(zip(leaves, self.taken(self.survey.splits.sites[tuple(leaves)]).parts))
            except Misfit as misfit:
                splitter = self.survey.splits.sites[tuple(leaves)].op
                self.misfits.append(Obstacle(splitter, str(misfit), origins, because.union(self._asked)))
                return self._spoil(factor)
            finally:
                del self._wholes[tuple(leaves)]
            because |= self._asked
            if self.meanings[self.survey.splits.sites[tuple(leaves)]].obstacle:
                self._spoiled.update(fresh)
                return self._set(parts, because, moves=True)
        elif parts is None:
            parts = {
                leaf: floordiv(dim, prod([self.of(each) for each in leaves if each is not leaf])) for leaf in fresh
            }
        self._set({leaf: parts[leaf] for leaf in fresh}, because, moves)
        if not isinstance(dim, int) and fresh and len(leaves) > 1:
            self._wholes[tuple(leaves)] = dim
        is_firm = not fresh and not self._reach.may_change(factor)
        if (
            isinstance(current := self.of(factor), int)
            and isinstance(dim, int)
            and (current != dim or (moves and is_firm))
        ):
            origins |= self.origins([factor])
            firm = [fixed for leaf in leaves for fixed in self._reach.firm.get(leaf, ())] if is_firm else []
            reason = f"{subject} would be {dim}, where the rest of the model needs {current}"
            found = [Obstacle(op, reason, origins, because) for op, _, reason in firm]
            self.misfits += found or [Obstacle(site, reason, origins, because)]
            self._spoiled.update(fresh)
        return None

    def _spoil(self, factor: Factor) -> None:
        fresh = [leaf for leaf in factor.leaves() if not self.is_known(leaf)]
        self._spoiled.update(fresh)
        self._set({leaf: leaf.size for leaf in fresh}, frozenset())

    def _set(self, sizes: Mapping[Factor, Dim], because: Because, moves: bool = False) -> None:
        for leaf, size in sizes.items():
            if leaf in self._sizes:
                continue
            self._sizes[leaf], self._because[leaf] = size, because
            if moves or size != leaf.size:
                self._moved.add(leaf)
            for position in self.survey.readers.get(leaf, ()):
                site = self.survey.steps[position]
                self._missing[position] -= leaf in self.survey.needs[site]
                if not self._missing[position] or site in self.survey.pieces:
                    heappush(self._woken, position)
                if leaf in self._moved and leaf in self.survey.needs[site]:
                    heappush(self._stuck, position)

    @property
    def shapes(self) -> Hashable:
        return frozenset(self._sizes.items()), frozenset(self._spoiled)

    def models(self, site: Site) -> dict[str, Hashable]:
        """What each rival option came to at this site."""
        return {name: meaning and meaning.model for name, meaning in self.weighed.get(site, {}).items()}
