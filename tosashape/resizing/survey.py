"""Every site of a function that holds an old size, and the questions that they make. No new size has a say in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from functools import cache, cached_property
from math import lcm, prod

from tosashape.ir.program import Operation
from tosashape.readings import InputAxis
from tosashape.resizing.constants import Constants
from tosashape.resizing.factors import Axes, Factor, leaves_of
from tosashape.resizing.question import Question, Site, questions_of
from tosashape.resizing.questions import common, edges, links, pads, pools, resizes, splits, tables
from tosashape.resizing.questions.gathered import GatheredSites
from tosashape.resizing.questions.gathers import Gathers
from tosashape.resizing.questions.paddings import Windows
from tosashape.resizing.questions.positions import Positions
from tosashape.resizing.questions.scales import Scales
from tosashape.resizing.questions.slices import Slices, piece_sites
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation, Structure
from tosashape.solver.result import Result

_FATE_DEPTH = 3
_ROUND = lcm(*range(1, 17))


class Survey:
    def __init__(self, own: Result, cells: Collection[InputAxis], parted: Collection[str]) -> None:
        """`cells` are the inputs' 1s that grow, and `parted` the ids of questions whose ops are answered one by one."""
        self.structure = Structure(own, cells)
        self.reach = reach = Reach(self.structure)
        self._slices, self._windows, self._resize = (
            Slices(reach),
            Windows(reach),
            cache(lambda op: resizes.Resize.of(reach, op)),
        )
        self._gathered = GatheredSites(reach, self._windows)
        changing = [each for each in reach.derivations if any(map(reach.may_change, (*each.sources, each.factor)))]
        self.steps = list(map(self._step, changing))  # the sites that size a factor, in order
        self.pieces: dict[Site, Axes] = {
            site: each.sources for site, each in zip(self.steps, changing) if self._is_sum(each)
        }
        self.splits = splits.Splits(reach)
        self.constants, self.gathers = Constants(reach), Gathers(reach)
        self.needs = {site: set(reach.changing([*site.over, *site.awaits])) for site in self.steps}
        self.readers: dict[Factor, list[int]] = defaultdict(list)  # by leaf, the positions of the steps that it wakes
        self.first_makers: dict[Factor, int] = {}  # by leaf, the position of the first step that sizes it
        for position, site in enumerate(self.steps):
            for leaf in site.factor.leaves() if site.factor else ():
                self.first_makers.setdefault(leaf, position)
            for leaf in self.needs[site].union(site.factor.leaves() if site in self.pieces and site.factor else ()):
                self.readers[leaf].append(position)
        self._fate = cache(self._fate_of)
        self.outer: dict[Site, list[Site]] = defaultdict(list)
        for site in self.steps:
            for inner in site.inner:
                self.outer[inner].append(site)
        sizing = dict.fromkeys([*self.steps, *self.outer, *self.splits.sites.values()])
        order = {op: position for position, op in enumerate(self.structure.operands)}
        sites = sorted([*sizing, *self._value_sites()], key=lambda site: order[site.op])
        questions = questions_of(sites, lambda site: self._surroundings(site) if site in sizing else None)
        questions = [part for each in questions for part in (each.parts() if each.id in parted else [each])]
        self.of_sizes = [each for each in questions if each.sites[0] in sizing]
        self.of_values = [each for each in questions if each.sites[0] not in sizing]
        self.question_of: dict[Site, Question] = {site: each for each in questions for site in each.sites}

    @cached_property
    def period(self) -> int:
        """A size that grows by this keeps every remainder, all through the function."""
        factors = [*self.reach.inputs.values(), *[site.factor for site in self.steps if site.factor]]
        strides = {(slide.size, slide.stride) for slide in self._windows.slides.values()}
        return _ROUND * lcm(*{factor.size for factor in factors}) ** 2 * prod(stride for _, stride in strides)

    def _is_sum(self, derivation: Derivation) -> bool:
        op = derivation.op
        return op.name == "tosa.concat" and derivation.factor is self.structure.axes[op.results[0]][derivation.axis]

    def _step(self, derivation: Derivation) -> Site:
        reach, (op, axis, sources, factor) = self.reach, derivation
        slide, behind = self._windows.slides.get((op, axis)), self._windows.behind.get((op, axis))
        if op in self.structure.ruled:
            return common.by_rule(reach, derivation)
        if op in self.structure.gathering.idioms:
            return self._gathered.site(derivation)
        match op.name:
            case "tosa.slice":
                alone = self._slices.site(derivation)
                return links.cut_site(alone, axis, behind) if behind else alone
            case "tosa.pad":
                alone = pads.pad_site(reach, derivation, op in self._windows.restored)
                return links.pad_site(alone, axis, behind) if behind else alone
            case "tosa.concat" if self._is_sum(derivation):
                return edges.joining_site(reach, derivation, self._windows) or common.concatenation(reach, derivation)
            case "tosa.concat":
                return pads.filling_site(reach, derivation)
            case "tosa.tile":
                return resizes.loose_tile_site(reach, derivation)
            case "tosa.resize":
                return self._resize(op).site(derivation)
            case "tosa.reduce_sum":
                return pools.lowered_site(reach, derivation)
        if not any(map(reach.may_change, sources)):
            return common.of_constants(derivation)
        if slide is None:
            return common.by_rule(reach, derivation)
        slides = [self._windows.slides[op, at] for at in range(1, len(self.structure.operands[op][0]) - 1)]
        if pools.tiles(slides):
            before = op.operands[0].owner
            is_cell = isinstance(before, Operation) and self._slices.is_cell(before)
            return pools.pool_site(reach, derivation, slides, is_cell, self._windows.is_repeated(slide))
        if not slide.is_padded_as_usual:
            return pads.merged_site(reach, derivation, slide)
        if factor.is_cell and sources[0].size > 1:
            return pools.one_site(derivation, slide)
        return common.settled(derivation, slide.meaning, inner=[slide.site], over=slide.sources)

    def _value_sites(self) -> Iterator[Site]:
        """Of two that would write the same operand, the first has it."""
        positions = Positions(self.constants, self.gathers)
        claimed = {(site.op, site.operand) for site in self.gathers.sites}
        found = positions.sites(), tables.sites(self.constants, self.gathers), Scales(self.reach, positions).sites()
        for site in [site for each in found for site in each]:
            if site.operand is None or (site.op, site.operand) not in claimed:
                claimed.add((site.op, site.operand))
                yield site
        yield from self.gathers.sites
        yield from piece_sites(self.reach)
        yield from splits.lone_windows(self.reach, self.splits)

    def _surroundings(self, site: Site) -> Hashable:
        """An option may fit one op and not its like, if what follows them differs. Padding is the framework's."""
        if site.kind in ("", "padding") or site.is_one_of_many:
            return None
        return tuple([self._fate(leaf, _FATE_DEPTH) for leaf in leaves_of([site.factor] if site.factor else site.over)])

    def _fate_of(self, leaf: Factor, depth: int) -> Hashable:
        if not self.reach.may_change(leaf):
            return "fixed"
        if depth == 0 or self.reach.is_made_twice(leaf):
            return "joined" if depth else None
        readers = [self.steps[at] for at in self.readers.get(leaf, ())]
        later = [(site.op.name, each) for site in readers if site.factor for each in site.factor.leaves()]
        return frozenset([(name, fate) for name, each in later if (fate := self._fate(each, depth - 1))]) or None
