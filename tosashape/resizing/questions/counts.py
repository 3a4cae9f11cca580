"""Numbers that a source may have computed from a count of elements, and the same for the new count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import exp, inf, log, pi, prod, tau
from typing import NamedTuple

from tosashape.idioms.means import is_near
from tosashape.ir.constants import Dense, is_float
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.dims import Dim, product
from tosashape.ir.types import Type
from tosashape.resizing import families
from tosashape.resizing.factors import Axes
from tosashape.resizing.question import Meaning, Misfit, Sizes
from tosashape.resizing.reach import Reach
from tosashape.resizing.structure import Structure
from tosashape.resizing.writer import Unwritable, Writer

Counts = dict[int, list[Axes]]  # by their old number of elements
MOST_ALIKE = 4  # counts of one size
_MOST_VISITED = 200  # ops between a softmax's sum and the matmul that it weights
_MOST_COUNT = 2**31


class Formula(NamedTuple):
    """`times * (n + offset)**power`, or the same of the logarithm."""

    code: str
    power: float
    offset: int = 0
    times: float = 1
    is_log: bool = False

    def at(self, n: int) -> float:
        if n + self.offset < 1 + self.is_log and (self.power < 0 or self.is_log or n + self.offset < 0):
            raise Misfit(f"it would compute {self.code} of {n}")
        return float(self.times * (log(n + self.offset) if self.is_log else n + self.offset) ** self.power)

    def count_for(self, number: float, element: str) -> int | None:
        """The count that gives this number, or its negative."""
        if not 1 / _MOST_COUNT < abs(number) < _MOST_COUNT:
            return None
        base = (abs(number) / self.times) ** (1 / self.power)
        count = round(min(exp(base) if base < log(_MOST_COUNT) else inf, _MOST_COUNT) if self.is_log else base)
        return (
            count - self.offset if count > 1 and is_near(abs(number), self.at(count - self.offset), element) else None
        )


COUNT, INVERSE, ROOT = Formula("n", 1), Formula("1/n", -1), Formula("1/sqrt(n)", -0.5)
LINEAR = (COUNT, INVERSE)
LENGTHS = (COUNT, Formula("n - 1", 1, -1), Formula("n + 1", 1, 1))
OF_SUMS = (*LINEAR, Formula("1/(n - 1)", -1, -1))
CURVED = (
    *(Formula("sqrt(n)", 0.5), ROOT, Formula("n**-0.25", -0.25)),
    *(Formula("log(n)", 1, is_log=True), Formula("1/log(n)", -1, is_log=True)),
    *(Formula("log(n + 1)", 1, 1, is_log=True), Formula("1/sqrt(n - 1)", -0.5, -1)),
    *(Formula("log2(n)", 1, 0, 1 / log(2), True), Formula("1/log2(n)", -1, 0, log(2), True)),
)
OF_POSITIONS = (
    *LENGTHS,
    *(
        Formula(f"{name}/{n}", -1, offset, times)
        for name, times in (("1", 1), ("2", 2), ("pi", pi), ("2*pi", tau))
        for n, offset in (("n", 0), ("(n - 1)", -1), ("(n + 1)", 1))
    ),
    *(
        Formula("n/2", 1, 0, 0.5),
        Formula("(n - 1)/2", 1, -1, 0.5),
        Formula("n/pi", 1, 0, 1 / pi),
        Formula("n/(2*pi)", 1, 0, 1 / tau),
    ),
)


class Reckoning(NamedTuple):
    """A number as a formula of the count of these axes' elements, times whatever else it holds."""

    formula: Formula
    axes: Axes

    @property
    def old(self) -> int:
        return prod(axis.size for axis in self.axes)

    def new(self, sizes: Sizes) -> Dim:
        return product(map(sizes.of, self.axes))

    def text(self, reach: Reach, reading: str = "") -> str:
        names = " and ".join(dict.fromkeys(reach.named([axis]) for axis in reach.changing(self.axes)))
        return f"a {reading}: " * bool(reading) + f"{self.formula.code}, where n is the {self.old} that follows {names}"

    def renewed(self, number: float, count: int) -> float:
        return float(f"{number * self.formula.at(count) / self.formula.at(self.old):.15g}")

    def exactly(self, number: float, count: int, element: str) -> float:
        """Without the rounding of the old number, where that was the formula alone."""
        whole = self.formula.at(self.old) * (1 if number > 0 else -1)
        return self.renewed(whole if is_near(number, whole, element) else number, count)

    def meaning(self, index: int, number: float, type: Type) -> Callable[[Sizes], Meaning]:
        """For an operand that holds this number all over."""

        def meaning(sizes: Sizes) -> Meaning:
            if (count := self.new(sizes)) == self.old:
                return Meaning()
            if not isinstance(count, int):
                computed = lambda writer: writer.give_uniform(index, self._computed(writer, number, count, type))  # noqa: E731
                return Meaning(
                    detail=(self.formula.power, self.formula.is_log, count + self.formula.offset), write=computed
                )
            new = self.exactly(number, count, type.element)
            return Meaning(detail=new, write=lambda writer: writer.give_uniform(index, numbers_as([new], type)))

        return meaning

    def as_gain(self, sizes: Sizes) -> Meaning:
        """For an op whose weights hold the number. Its first operand is scaled by what that changes by."""
        if (count := self.new(sizes)) == self.old:
            return Meaning()

        def write(writer: Writer) -> None:
            value, run_time = writer.patch.operands(writer.op)[0], writer.run_time
            type = writer.patch.type(value)
            if isinstance(count, int):
                gain = run_time.scalar(self.renewed(1, count), type.element, len(type.dims or ()))
            else:
                gain = self._computed(writer, 1, count, type)
            writer.new.set_operand(0, run_time.multiply(value, gain, type.dims or ()))

        return Meaning(detail=(self.formula, count), write=write)

    def _computed(self, writer: Writer, number: float, count: Dim, type: Type) -> Value:
        run_time, formula, rank = writer.run_time, self.formula, len(type.dims or ())
        whole = formula.at(self.old) / formula.times
        times = next((sign for sign in (1, -1) if is_near(number, sign * whole, type.element)), number / whole)
        value, ones = run_time.count(count + formula.offset, rank), (1,) * rank
        if is_float(type.element):
            working = "f64" if type.element == "f64" else "f32"
            value = run_time.cast(value, working)
            value = writer.new.like("tosa.log", [value], ones) if formula.is_log else value
            if formula.power == -1:
                value = writer.new.like("tosa.reciprocal", [value], ones)
            elif formula.power != 1:
                value = writer.new.like("tosa.pow", [value, run_time.scalar(formula.power, working, rank)], ones)
        elif formula.power != 1 or times % 1 or (type.integer_bits or 0) < 32:
            raise Unwritable(f"its {type.element} number can be written only for a size that is a number")
        if times != 1:
            value = run_time.multiply(value, run_time.scalar(times, writer.patch.type(value).element, rank), ones)
        return run_time.cast(value, type.element)


def numbers_as(numbers: Sequence[float], type: Type) -> Dense:
    try:
        dense = Dense.of(type, numbers if is_float(type.element) else [number // 1 for number in numbers])
    except OverflowError:
        dense = None
    if dense is None or (not is_float(type.element) and dense.first() != numbers[0] // 1):
        raise Unwritable(f"{numbers[0]:g} does not fit its {type.element}")
    return dense


def reckonings(
    number: float, element: str, formulas: Iterable[Formula], counts: Mapping[int, Sequence[Axes]]
) -> Iterator[Reckoning]:
    for formula in formulas:
        yield from (Reckoning(formula, axes) for axes in counts.get(formula.count_for(number, element) or 0, ()))


def is_weighted(structure: Structure, matmul: Operation) -> bool:
    """Whether one operand was divided by its own sum, as a softmax is. Then it is a mean already."""
    leaves = structure.along(matmul).leaves()
    work: list[Value] = list(matmul.operands[:2])
    seen = set(work)
    for value in work:
        if isinstance(op := value.owner, Operation) and op in structure.operands and op not in structure.opaque:
            if op.name == "tosa.reduce_sum":
                return structure.along(op).leaves() == leaves
            if op.name not in families.MATMULS + families.CONVOLUTIONS and len(work) < _MOST_VISITED:
                work += [each for each in op.operands if each not in seen and each in structure.dependent]
                seen.update(op.operands)
    return False
