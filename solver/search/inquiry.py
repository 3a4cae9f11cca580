"""What every question about a result starts from: its runs, its inputs, and what the user's names mean."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.limits import MAX_DIM
from tosashape.ir.symbolic.conditions import AnyOf, AtMost, Equal
from tosashape.ir.symbolic.dims import MAX_EXPONENT, Dim, Exp2, Floor, Log2, Poly, Symbol
from tosashape.ir.symbolic.expressions import DIM_REFERENCE
from tosashape.ir.symbolic.substitution import Substitution, atoms_in, symbols_in
from tosashape.solver.result import Result
from tosashape.solver.search.answers import Example
from tosashape.solver.search.runs import Runs

_MOST_ORDERED = 64


class Inquiry:
    """A question about some dims in the user's names. Once made it works on a copy."""

    def __init__(self, answer: Result, asked: Sequence[Dim] = ()) -> None:
        arguments = enumerate(answer.function.body.arguments)
        tensors = {f"arg{index}": value for index, value in arguments if value.type.kind == "tensor"}
        self._dynamic = []
        self.inputs: dict[str, list[Dim]] = {}
        shown: list[Dim] = []
        for name, value in tensors.items():
            if (dims := answer.simplified_dims(value)) is not None:
                self.inputs[name] = list(dims)
                self._dynamic += [] if value.type.is_static else [name]
                shown += answer.dims(value) or ()
        self.symbols = symbols_in([*shown, *asked])
        scope, self.meaning = _meanings(answer, self.symbols)
        self.exact = not answer.gaps
        self.runs = Runs.of(scope)
        self.varying = list(dict.fromkeys(d for dims in self.inputs.values() for d in dims if isinstance(d, Poly)))
        for atom in atoms_in(asked):
            if isinstance(atom, Exp2):
                self._check_exponent(atom.args[0])
            elif isinstance(atom, Log2):
                self._check_logarithm(atom.args[0])
            elif isinstance(atom, Floor) and isinstance(atom.args[1], Poly):
                self._check_divisor(atom.args[1])

    def _check_divisor(self, divisor: Dim) -> None:
        if self.runs.where(Equal(self.meaning(divisor), 0)):
            raise UsageError(f"a divisor may be 0: assume '{shorten(str(divisor))} != 0'")

    def _check_exponent(self, exponent: Dim) -> None:
        """The solver's `2**n` stops growing where sizes end, so beyond that it would answer another question."""
        if self.runs.where(AnyOf([AtMost(exponent, -1), AtMost(MAX_EXPONENT + 1, exponent)]).map(self.meaning)):
            raise UsageError(f"an exponent needs limits: assume '0 <= {shorten(str(exponent))} <= {MAX_EXPONENT}'")

    def _check_logarithm(self, argument: Dim) -> None:
        """The solver's logarithm stops growing too, so keep to the inputs whose dims MLIR can hold."""
        self.runs = self.runs.where(*[AtMost(dim, MAX_DIM) for dim in self.varying]) or self.runs
        if self.runs.where(AnyOf([AtMost(argument, 0), AtMost(2 << MAX_EXPONENT, argument)]).map(self.meaning)):
            raise UsageError(f"a logarithm needs limits: assume '1 <= {shorten(str(argument))} <= 2**{MAX_EXPONENT}'")

    def example(self, runs: Runs) -> Example:
        shapes = {name: tuple(map(runs.number, dims)) for name, dims in self.inputs.items()}
        return Example(shapes, {each.name: runs.number(self.meaning[each]) for each in self.symbols}, self._dynamic)

    def plainest(self, runs: Runs, *leading: Dim) -> Example:
        """The first in order, unless there are so many dims that finding it would cost more than the answer."""
        return self.example(runs.first([*leading, *self.varying])[0] if len(self.varying) <= _MOST_ORDERED else runs)


def _meanings(answer: Result, symbols: Sequence[Symbol]) -> tuple[Result, Substitution]:
    """A question about a value in a branch or a loop is about the runs that get there."""
    scope, meaning = answer, Substitution()
    for each in symbols:
        dim: Dim = each.dim
        if reference := DIM_REFERENCE.fullmatch(each.name):
            value = answer.module.value(answer.function, reference[1])
            if (owner := answer.owner(value)) is not answer:
                if scope not in (answer, owner):
                    raise UsageError("a question may name the values of only one branch or loop")
                scope, dims, axis = owner, owner.simplified_dims(value) or (), int(reference[2])
                if not -len(dims) <= axis < len(dims):
                    raise UsageError(f"{shorten(reference[1])} has no dim {axis}: it has {len(dims)}")
                meaning[each] = dims[axis]
                continue
        meaning[each] = answer.meanings([dim])(dim)
    return scope, meaning
