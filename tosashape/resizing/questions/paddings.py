"""`padding`: a stride at another remainder. Exporters fit the padding to the old one, and cut what no window reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property

from tosashape.idioms.cuts import Ends, is_own, own_links, would_write
from tosashape.idioms.windows import Link, Window
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.dims import Dim, floordiv
from tosashape.resizing import families
from tosashape.resizing.factors import Factor
from tosashape.resizing.question import NEEDS_NUMBER, Meaning, Misfit, Option, Site, Sizes, unless
from tosashape.resizing.reach import Reach
from tosashape.resizing.writer import Writer
from tosashape.rewrites.building.sites import OpSite
from tosashape.rules import windows
from tosashape.rules.spec import Padding

EXPORTED = "exported"  # the option that holds at the old remainder, where all the others come to the same
NOT_OWN = "its padding is not the window's own, so it cannot be fitted to another remainder"
_TEXTS: dict[Padding, str] = {
    "symmetric": "both ends alike, as in PyTorch, or in Keras with VALID or ZeroPadding",
    "same": "as TensorFlow's SAME",
    "as-written": "by the amounts in the file",
    "ceil": "a last window may hang over the end, as with ceil_mode",
}
_PASSED = ("tosa.transpose", "tosa.reshape", "tosa.cast", "tosa.rescale", "tosa.slice", "tosa.pad")


class Windows:
    """The convolutions and pools that change an axis, each with the cut and the pad before it that are its own."""

    def __init__(self, reach: Reach) -> None:
        structure = reach.structure
        body, spec = structure.result.function.body, structure.result.options.spec
        self._reach = reach
        self.slides: dict[tuple[Operation, int], Slide] = {}  # by the op and the axis of each window
        self.behind: dict[tuple[Operation, int], list[Slide]] = {}  # the same of each link, which several may share
        changing = [each for each in reach.derivations if each.op.name in families.PADDED]
        ops = {each.op: None for each in changing if reach.may_change(each.sources[0])}
        self._ops = ops
        self.restored: set[Operation] = set()  # the links of windows that have a mode already
        for op in ops:
            window = Window(OpSite(op, body, structure.result, runs=True))
            if windows.mode_at(spec, op.form.attributes):
                self.restored.update(link.op for at in range(len(window.axes)) for link in self._links(window, at))
                continue
            slides = [Slide(reach, window, at, self._links(window, at)) for at in range(len(window.axes))]
            for slide in slides:
                slide.ask(slides)
                self.slides[op, slide.at + 1] = slide
                for link in slide.links:
                    self.behind.setdefault((link.op, link.axes[slide.at]), []).append(slide)

    def _links(self, window: Window, at: int) -> list[Link]:
        """One that also feeds anything but windows is the model's own."""
        found = []
        for link in own_links(window, at):
            reached = self._reach.structure.reached(link.op.results[0], _PASSED)
            if not all(op.name in _PASSED or op in self._ops for op in reached):
                break
            found.append(link)
        return found

    def is_repeated(self, slide: Slide) -> bool:
        """Whether another op has the same windows, on a map of another size."""
        return len(self._sizes[slide.kind]) > 1

    def owns(self, factor: Factor, amount: int) -> bool:
        """Whether edges that add this much to an axis are the padding of a window along it, which has no other."""
        return amount < self._unpadded.get(tuple(factor.leaves()), 0)

    @cached_property
    def _unpadded(self) -> dict[tuple[Factor, ...], int]:
        slides = [each for each in self.slides.values() if not (each.before or each.after or any(each.pad))]
        return {tuple(slide.source.leaves()): slide.extent for slide in slides}

    @cached_property
    def _sizes(self) -> dict[Hashable, set[int]]:
        found = defaultdict(set)
        for slide in self.slides.values():
            found[slide.kind].add(slide.size)
        return found


class Slide:
    """A window along one axis."""

    def __init__(self, reach: Reach, window: Window, at: int, links: list[Link]) -> None:
        self.op, self.at, self.links = window.op, at, links
        self.size, self.extent, self.stride, self.before, self.after = map(window.site.number, window.axes[at])
        self.pad: Ends = next((link.ends(at) for link in links if link.op.name == "tosa.pad"), (0, 0))
        self.cut = -sum(link.ends(at)[1] for link in links if link.op.name == "tosa.slice")
        first, axis = (links[-1].op, links[-1].axes[at]) if links else (self.op, at + 1)
        self.source = reach.structure.operands[first][0][axis]
        self.sources = list(dict.fromkeys([self.source, reach.structure.operands[self.op][0][at + 1]]))
        self.site: Site
        self.link_sites: list[Site] = []
        self.pool_site: Site | None = None
        self.is_whole_pool = False
        self._is_explicit = False  # a `tosa.pad` holds some of the op's padding, which no mode of the op can change

    @property
    def kind(self) -> Hashable:
        return self.op.name, self.at, self.extent, self.stride

    @property
    def ends(self) -> list[Ends]:
        return [(self.before, self.after), self.pad, (0, -self.cut)]

    @property
    def is_whole(self) -> bool:
        return (self.extent, self.before, self.after) == (self.size, 0, 0)

    @property
    def is_padded_as_usual(self) -> bool:
        return is_own(self.before, self.after, self.extent, self.stride)

    def ask(self, slides: list[Slide]) -> None:
        """A mode must fit every axis that has a stride."""
        strided = [each for each in slides if each.stride > 1]
        self.is_whole_pool = self.op.name in families.POOLS and all(each.is_whole for each in slides)
        self._is_explicit = any(any(each.pad) for each in slides)
        text = f"this '{self.op.name}' strides by {self.stride}, and the file shows its padding at one remainder only"
        likeness = self.op.name in families.POOLS, *[(each.extent, each.stride, *each.ends) for each in strided]
        options = self._options(strided) if self.stride > 1 else [Option(EXPORTED, "", self._exported)]
        self.site = Site(
            "padding" * (self.stride > 1), self.op, [self.source], text, options, (*likeness, self.stride > 1)
        )

    def _options(self, strided: list[Slide]) -> Iterator[Option]:
        yield Option(EXPORTED, "a strided op keeps its padding at the old remainder", self._exported, reading="stride")
        modes = [mode for mode in _TEXTS if all(would_write(mode, e.ends, e.extent, e.stride) for e in strided)]
        is_pool = self.op.name in families.POOLS
        overhangs = any(each.after + each.pad[1] > each.before + each.pad[0] for each in strided)
        for mode in modes:
            if mode == "symmetric" and not is_pool and any(each.pad[0] > each.pad[1] for each in strided):
                # Exporters cut a pad before a pool. Before a convolution, an uneven one is as likely to be meant.
                yield Option("symmetric:cut", f"{_TEXTS[mode]}, also in the pad before it", self._padded(mode))
                yield Option("symmetric:kept", f"{_TEXTS[mode]}, after an uneven pad", self._padded(mode, True))
            else:
                yield Option(mode, _TEXTS[mode], self._padded(mode), unless(mode != "ceil" or is_pool or overhangs))
        if modes == ["as-written"]:
            yield Option("other", "by amounts that the source computes from the size", self._unknown)

    def _steps(self, n: Dim, padding: Dim) -> Dim:
        return floordiv(n + padding - self.extent, self.stride) + 1

    def _keeps_remainder(self, n: Dim) -> bool:
        return isinstance(n, int) and (n - self.source.size) % self.stride == 0

    def _exported(self, sizes: Sizes) -> Meaning:
        n = sizes.of(self.source)
        if isinstance(n, int) and not self._keeps_remainder(n):
            raise Misfit(f"its stride of {self.stride} leaves another remainder of {n} than of {self.source.size}")
        size = self._steps(n, sum(map(sum, self.ends)))
        return Meaning(size, self.before + self.pad[0], parts=(*self.pad, self.cut))

    def _unknown(self, sizes: Sizes) -> Meaning:
        if self._keeps_remainder(sizes.of(self.source)):
            return self._exported(sizes)
        return self._padded("as-written")(sizes)._replace(obstacle="the file does not say how its source pads")

    def _padded(self, mode: Padding, keeps_pad: bool = False) -> Callable[[Sizes], Meaning]:
        def meaning(sizes: Sizes) -> Meaning:
            if self._keeps_remainder(n := sizes.of(self.source)):
                return self._exported(sizes)
            if self._is_explicit and mode in ("same", "ceil"):
                return self._in_the_pad(mode, n)
            pad = (self.pad[0],) * 2 if mode == "symmetric" and not keeps_pad else self.pad
            after = windows.source_end(mode, self.extent, self.stride, self.before, self.after)
            size = self._steps(n, sum(pad) + self.before + after)
            before = self._leading(mode, n, size) if isinstance(n, int) else mode
            return Meaning(size, before, _marking(mode), parts=(*pad, 0))

        return meaning

    def _leading(self, mode: Padding, n: int, size: Dim) -> int:
        """The padding before the first window. With the count of windows, it says what the op computes."""
        needed = (size - 1) * self.stride + self.extent - n
        return windows.same_start(needed) if mode == "same" and isinstance(needed, int) else self.before + self.pad[0]

    def _in_the_pad(self, mode: Padding, n: Dim) -> Meaning:
        leading = self.before + self.pad[0]
        size = self._steps(n, leading + windows.source_end(mode, self.extent, self.stride, leading, 0))
        if not isinstance(n, int) or self.before or self.after or not any(self.pad):
            return Meaning(
                size,
                mode,
                obstacle=NEEDS_NUMBER if any(self.pad) else "its axes are padded by different ops",
                parts=(*self.pad, 0),
            )
        before = self._leading(mode, n, size)
        after = (size - 1) * self.stride + self.extent - n - before
        return Meaning(
            size,
            before,
            _marking("as-written"),
            parts=(before, after if isinstance(after, int) and after > 0 else 0, 0),
        )

    def link_amounts(self, sizes: Sizes) -> tuple[Dim, ...]:
        """What its pad adds before and after, and what its slice cuts. A pool to a number of cells has no stride."""
        if self.pool_site and sizes.chosen(self.pool_site).startswith("cells"):
            return *self.pad, self.cut
        return sizes.taken(self.site).parts

    def meaning(self, sizes: Sizes) -> Meaning:
        """Of the window itself, whose writing is the inner site's."""
        links = [sizes.taken(site) for site in self.link_sites]
        if all(each.parts for each in links):  # as `link_amounts` gave them
            return Meaning(*sizes.taken(self.site)[:2])
        span = links[-1].size + self.before + self.after - self.extent  # a link was not its own after all
        obstacle = NOT_OWN if isinstance(span, int) and span % self.stride else ""
        return Meaning(floordiv(span, self.stride) + 1, self.before, obstacle=obstacle)


def _marking(mode: Padding) -> Callable[[Writer], None]:
    return lambda writer: writer.mark(mode)
