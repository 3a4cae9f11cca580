"""The slice and the pad before a window that are taken for its own. Only by coincidence are they the model's."""

from __future__ import annotations

from tosashape.resizing.question import Meaning, Odds, Option, Site, Sizes
from tosashape.resizing.questions import pads
from tosashape.resizing.questions.paddings import Slide
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Derivation


def cut_site(derivation: Derivation, slide: Slide) -> Site:
    op, axis, (source, *_), factor = derivation
    rows = source.size - factor.size

    def own(sizes: Sizes) -> Meaning:
        *_, is_cut = sizes.taken(slide.site).parts
        size = sizes.of(source) - (rows if is_cut else 0)
        return Meaning(size, write=lambda writer: writer.edit("size", {axis: size}))

    def fixed(sizes: Sizes) -> Meaning:
        size = min(n, factor.size) if isinstance(n := sizes.of(source), int) else factor.size
        return Meaning(size, "fixed", obstacle="a crop before a stride cannot be told from the stride's own cut")

    options = [
        Option("margins", "the exporter's cut of rows that no window reads", own, reading="crop"),
        Option("length", f"the first {factor.size}", fixed, Odds.COINCIDENCE),
    ]
    text = f"this slice takes {factor.size} of {source.size} before a stride"
    return Site("slice", op, [slide.source], text, options, ("cut", rows), factor=factor, inner=[slide.site])


def pad_site(reach: Reach, derivation: Derivation, slide: Slide) -> Site:
    op, axis, (source,), factor = derivation

    def own(sizes: Sizes) -> Meaning:
        before, after, _ = sizes.taken(slide.site).parts
        entries = {2 * axis: before, 2 * axis + 1: after}
        return Meaning(sizes.of(source) + before + after, write=lambda writer: writer.edit("padding", entries))

    alone = pads.pad_site(reach, derivation, is_restored=False)
    others = [each for each in alone.options.values() if each.family in ("multiple", "total")]
    options = [Option("fixed", "padding before a window is that window's own", own, reading="pad")]
    options += [each._replace(odds=Odds.COINCIDENCE) for each in others]
    likeness = "own", alone.likeness
    slide.pad_site = Site("pad", op, [slide.source], alone.text, options, likeness, factor=factor, inner=[slide.site])
    return slide.pad_site
