"""What the file leaves open, as data: sites that hold the old size, and each thing that they may have meant."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, Protocol

from tosashape.ir.program import Module, Operation, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.readings import InputAxis
from tosashape.resizing.factors import Factor

if TYPE_CHECKING:
    from tosashape.resizing.writer import Writer

OWN_TABLE = "file"  # an option that stands for any file, so that a question which has only it stays open
NEEDS_NUMBER = "it can be written only for a size that is a number"


class Misfit(Exception):
    """An option cannot be what the source does at this size. With the reason."""


class Sizes(Protocol):
    """The new sizes, as an option sees them."""

    is_generic: bool  # they stand for all the values of some symbols

    def of(self, factor: Factor) -> Dim: ...

    def moves(self, factor: Factor) -> bool: ...

    def is_known(self, factor: Factor) -> bool: ...

    def chosen(self, site: Site) -> str:
        """The name of the option that was selected for another site."""

    def taken(self, site: Site) -> Meaning:
        """What the option that was selected for another site means."""


class Meaning(NamedTuple):
    """What an option comes to at the new sizes."""

    size: Dim = 0  # of the site's factor
    detail: Hashable = None  # whatever else tells the model from another option's
    write: Callable[[Writer], None] | None = None  # None if the op needs only its new types
    obstacle: str = ""  # why it cannot be written, which does not rule it out
    parts: tuple[Dim, ...] = ()  # the sizes of other factors that come with it

    @property
    def model(self) -> Hashable:
        return self.size, self.detail, bool(self.obstacle)


class Odds(IntEnum):
    USUAL = 0
    COINCIDENCE = 1  # ordinary code does not give this file. `--strict` asks about it, and `--check` tries it
    SPARE = 2  # one of a long series, which only `--check` goes through


class Option(NamedTuple):
    name: str  # perhaps with a variant or a number after a colon
    text: str  # the code that it stands for
    meaning: Callable[[Sizes], Meaning]
    odds: Odds = Odds.USUAL
    reading: str = ""  # its kind in `Solution.readings`, if that is not the question's

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]


def unless(is_usual: object) -> Odds:
    return Odds.USUAL if is_usual else Odds.COINCIDENCE


def unwritable(name: str, text: str, reason: str, odds: Odds = Odds.USUAL) -> Option:
    return Option(name, text, lambda sizes: Meaning(detail=name, obstacle=reason), odds)


class Site:
    """One op along one axis, or one of its constants. Its options count only once one of `over` changes."""

    def __init__(
        self,
        kind: str,
        op: Operation,
        over: Sequence[Factor],
        text: str,
        options: Iterable[Option] | Callable[[], Iterable[Option]],
        likeness: Hashable = None,
        *,
        factor: Factor | None = None,
        awaits: Sequence[Factor] = (),
        inner: Sequence[Site] = (),
        is_one_of_many: bool = False,
        operand: int | None = None,
        by_name: Callable[[str], Option | None] | None = None,
        names_at: Callable[[Sizes], Mapping[str, Odds]] | None = None,
    ) -> None:
        self.kind, self.op, self.over = kind, op, over
        self.text = text  # what the file shows, and what it does not
        self.likeness = likeness  # sites that are alike in this share a question
        self.factor = factor  # the one that it sizes, if any
        self.awaits = awaits  # factors that an option would rather read than give up on
        self.inner = inner  # the sites whose meaning an option takes
        self.is_one_of_many = is_one_of_many  # that have one meaning together, as the parts of a roll do
        self.operand = operand  # the one that it writes anew, if any
        self.by_name, self.names_at = by_name, names_at  # for options with a number, and the numbers worth trying
        self._find = options if callable(options) else lambda: options
        self._options: dict[str, Option] | None = None

    @property
    def options(self) -> dict[str, Option]:
        """The likeliest comes first. A table's take time to find, so they are found only when it has to change."""
        if self._options is None:
            self._options = {option.name: option for option in self._find()}
        return self._options

    def option(self, name: str) -> Option | None:
        if name not in self.options and self.by_name and (option := self.by_name(name)):
            self.options[name] = option
        return self.options.get(name)


class Question:
    """Sites that are alike, and so get one answer."""

    def __init__(self, sites: list[Site], number: int | str) -> None:
        self.sites, self.kind = sites, sites[0].kind
        self.id = f"{self.kind}.{number}"

    @property
    def options(self) -> dict[str, Option]:
        return self.sites[0].options

    def parts(self) -> list[Question]:
        """One for each of its ops, such as `mask.1.2`, for a source that means something else in some layers."""
        by_op: dict[Operation, list[Site]] = {}
        for site in self.sites:
            by_op.setdefault(site.op, []).append(site)
        number = self.id.partition(".")[2]
        return [Question(sites, f"{number}.{part}") for part, sites in enumerate(by_op.values(), 1)]

    def offer(self, name: str, odds: Odds | None = None) -> bool:
        """Add an option with a number, if there is one of this name."""
        is_new = name not in self.options
        if not all(site.option(name) for site in self.sites):
            return False
        if odds is not None and (is_new or odds < self.options[name].odds):
            self.options[name] = self.options[name]._replace(odds=odds)
        return True


def questions_of(sites: Iterable[Site], surroundings: Callable[[Site], Hashable] = lambda site: None) -> list[Question]:
    """The sites of one op stay together. They are numbered in order, by kind."""
    by_op: dict[tuple[Hashable, ...], list[Site]] = {}
    for site in sites:
        names = tuple(site.options) if site.kind != "table" else ()
        by_op.setdefault((site.op, site.kind, site.likeness, names), []).append(site)
    groups: dict[Hashable, list[Site]] = {}
    for (_, *key), alike in by_op.items():
        groups.setdefault((*key, frozenset(map(surroundings, alike))), []).extend(alike)
    numbers = defaultdict[str, Iterator[int]](lambda: count(1))
    return [Question(alike, next(numbers[alike[0].kind])) for alike in groups.values()]


Choices = dict[Question, str]


class Obstacle(NamedTuple):
    """A pin, while its module is at hand."""

    site: Operation | Value
    reason: str
    axes: frozenset[InputAxis]
    because: frozenset[Question] = frozenset()  # the questions whose options lead to it
    module: Module | None = None  # if not the one that was given


def distinct_values(sites: Sequence[Site], names: Sequence[str], sizes: Sizes) -> dict[str, list[Meaning]]:
    """For a question that gives no size: one option for each model. Raises `Misfit` if none is left."""
    found: dict[Hashable, tuple[str, list[Meaning]]] = {}
    misfits = []
    for name in names:
        try:
            meanings = [site.options[name].meaning(sizes) for site in sites]
            model = tuple([each.model for each in meanings])
            if model not in found or name == "fixed":  # the plainest name for changing nothing
                found[model] = name, meanings
        except Misfit as misfit:
            misfits.append(misfit)
    if not found:
        raise misfits[0] if misfits else Misfit("the data has ruled out all that it may mean")
    return dict(found.values())
