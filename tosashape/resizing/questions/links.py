"""The slice and the pad before a window that are taken for its own.

They are the model's only by coincidence, but for a pool over the whole map, where any crop or pad looks like that.
"""

from __future__ import annotations

from tosashape.resizing.question import Meaning, Odds, Option, Site, Sizes
from tosashape.resizing.questions.paddings import Slide


def cut_site(alone: Site, axis: int, slides: list[Slide]) -> Site:
    """`alone` is what the op would be with no window after it."""
    source, factor = alone.over[0], alone.factor
    rows = source.size - (factor or source).size

    def own(sizes: Sizes) -> Meaning:
        *_, is_cut = amounts = slides[0].link_amounts(sizes)
        size = sizes.of(source) - (rows if is_cut else 0)
        return Meaning(size, 0, lambda writer: writer.edit("size", {axis: size}), parts=amounts)

    text = "the exporter's cut of rows that no window reads"
    return _site("slice", alone, slides, Option("margins:cut", text, own, reading="crop"))


def pad_site(alone: Site, axis: int, slides: list[Slide]) -> Site:
    def own(sizes: Sizes) -> Meaning:
        before, after, _ = amounts = slides[0].link_amounts(sizes)
        entries = {2 * axis: before, 2 * axis + 1: after}
        size = sizes.of(alone.over[0]) + before + after
        return Meaning(size, before, lambda writer: writer.edit("padding", entries), parts=amounts)

    return _site(
        "pad", alone, slides, Option("fixed", "padding before a window is that window's own", own, reading="pad")
    )


def _site(kind: str, alone: Site, slides: list[Slide], own: Option) -> Site:
    slide = slides[0]
    least = Odds.USUAL if slide.is_whole_pool else Odds.COINCIDENCE
    others = [each for each in alone.options.values() if each.name not in (own.name, "only") and each.family != "match"]
    others = [each._replace(name="margins:kept") if each.name == "margins" else each for each in others]
    options = [own, *[each._replace(odds=max(each.odds, least)) for each in others]]
    over, likeness = [slide.source, alone.over[0]], ("link", least, alone.likeness)
    site = Site(kind, alone.op, over, alone.text, options, likeness, factor=alone.factor, inner=[slide.site])
    for each in slides:
        each.link_sites.append(site)
    return site
