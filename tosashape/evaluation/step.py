"""An op as its kernel sees it. A kernel is a function of the step and the operands' arrays, and changes none."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from tosashape.evaluation.elements import Array, CannotCompute, DType, dtype_of
from tosashape.ir.attributes import Attributes
from tosashape.ir.dialect import OLD_ATTRIBUTES
from tosashape.ir.program import Module, Operation
from tosashape.ir.types import Type
from tosashape.rules import operand_index

Kernel: TypeAlias = Callable[..., "Array | list[Array]"]
KERNELS: dict[str, Kernel] = {}


class Step(NamedTuple):
    module: Module
    op: Operation
    operands: Sequence[Array]
    shape: tuple[int, ...]  # of the first result, as the op's rule gives it
    entries: tuple[int, ...] | None  # its contents, where the rule follows them

    @property
    def name(self) -> str:
        return self.op.name

    @property
    def attributes(self) -> Attributes:
        return self.op.form.attributes

    @property
    def type(self) -> Type:
        return self.op.results[0].type

    @property
    def dtype(self) -> DType:
        return dtype_of(self.type.element)

    def integers(self, name: str) -> list[int]:
        """A list of a TOSA op, whether the file has it as an attribute or as an operand."""
        index = operand_index(self.op, name)
        if index is None:
            return list(self.attributes.integers(OLD_ATTRIBUTES.get(name, name)))
        return list(self.operands[index].ravel().tolist())

    def has_case(self, name: str, case: str) -> bool:
        return name in self.attributes and self.attributes.word(name) == case

    @property
    def ignores_nan(self) -> bool:
        return self.has_case("nan_mode", "IGNORE")


def require(holds: object, message: str) -> None:
    """For what an op asks of its operands' values."""
    if not holds:
        raise CannotCompute(message)


def require_within(what: str, numbers: Array, low: int, high: int) -> None:
    for number in (numbers.min(), numbers.max()) if numbers.size else ():
        require(low <= int(number) <= high, f"{what} is {number}, and must lie between {low} and {high}")


def kernel(*names: str) -> Callable[[Kernel], Kernel]:
    """Floats of fewer than 32 bits reach a kernel as float32, and its result is converted to the declared type."""

    def register(function: Kernel) -> Kernel:
        KERNELS.update(dict.fromkeys(names, function))
        return function

    return register
