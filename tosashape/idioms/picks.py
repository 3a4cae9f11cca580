"""What the elements that a gather picks along one axis stand for. Each reading gives those picks back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tosashape.idioms.pools import adaptive_cells
from tosashape.idioms.sampling_grid import SamplingGrid
from tosashape.ir.symbolic.dims import Dim, floordiv


class Strided(NamedTuple):
    start: Dim
    step: Dim


class Rolled(NamedTuple):
    start: Dim  # the element that comes first


class Edges(NamedTuple):
    mode: Literal["reflect", "replicate", "circular"]
    before: Dim
    after: Dim


class Unfolded(NamedTuple):
    """Windows, as far as they fit. The result has two axes for this one."""

    size: int
    step: int
    dilation: int = 1
    is_size_first: bool = False

    def count_in(self, length: Dim) -> Dim:
        return floordiv(length - self.dilation * (self.size - 1) - 1, self.step) + 1

    def picks(self, length: int) -> list[int]:
        offsets = range(0, self.size * self.dilation, self.dilation)
        starts = range(0, length - offsets[-1], self.step)
        outer, inner = (offsets, starts) if self.is_size_first else (starts, offsets)
        return [one + other for one in outer for other in inner]


class Resampled(NamedTuple):
    grid: SamplingGrid
    taps: int  # the elements that make one sample: 1 for the nearest, 2 for linear and 4 for cubic


class Listed(NamedTuple):
    picks: tuple[int, ...]


Reading = Listed | Strided | Rolled | Edges | Unfolded | Resampled


def along_a_line(picks: Sequence[int], length: int) -> Reading | None:
    """Two picks would fit anything, and a run without gaps may be as long as anything else."""
    if len(picks) > length:
        return _edges(picks, length)
    if len(picks) < 2:
        return None
    start, step = picks[0], picks[1] - picks[0]
    if start and len(picks) == length and list(picks) == [*range(start, length), *range(start)]:
        return Rolled(start)
    is_even = step > 1 and list(picks) == list(range(start, picks[-1] + 1, step))
    return (
        Strided(start, step)
        if is_even and (len(picks) > 2 or (length // 2 == step > start and picks[-1] + step >= length))
        else None
    )


def _edges(picks: Sequence[int], length: int) -> Edges | None:
    """On two elements, a mirror is also a circle, so that neither is known."""
    last, whole, found = length - 1, list(range(length)), []
    for before in range(len(picks) - last) if last else ():
        if picks[before] == 0 and picks[before + 1] == 1 and list(picks[before : before + length]) == whole:
            after, places = len(picks) - length - before, range(-before, len(picks) - before)
            made = {
                Edges("reflect", before, after): [last - abs(last - abs(at)) for at in places],
                Edges("replicate", before, after): [min(max(at, 0), last) for at in places],
                Edges("circular", before, after): [at % length for at in places] * (max(before, after) < length),
            }
            found += [edges for edges, each in made.items() if each == list(picks)]
            if before >= length:
                break
    return found[0] if len(found) == 1 else None


def in_windows(picks: Sequence[int], length: int, split: Sequence[int]) -> Unfolded | None:
    """As `Tensor.unfold` lists them. Windows that touch show only in how a reshape then splits them."""
    size = next((at for at, pick in enumerate(picks) if pick != at), split[-1] if split else len(picks))
    if (
        1 < size < len(picks)
        and picks[size] > 0
        and (found := Unfolded(size, picks[size])).picks(length) == list(picks)
    ):
        return found
    return None


def in_a_grid(picks: Sequence[int], length: int, shape: Sequence[int], is_image: bool) -> Unfolded | None:
    """Either axis may count the windows. Where both could, `F.unfold` on an image has the shorter kernel first."""
    (rows, columns), down, across = shape, picks[shape[1]], picks[1]
    cells = adaptive_cells(length, rows)
    is_pool = [start for start, _ in cells] == list(picks[::columns]) and columns <= max(size for _, size in cells) + 1
    if is_pool or min(down, across) < 1:
        return None
    readings = Unfolded(rows, across, down, is_size_first=True), Unfolded(columns, down, across)
    found = [each for each in readings if each.picks(length) == list(picks)]
    return found[0] if len(found) == 1 or (found and is_image and rows < columns) else None
