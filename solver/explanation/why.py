"""Why a dim is what it is."""

from __future__ import annotations

import re
from typing import NamedTuple

from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.symbolic.conditions import Equal, Unequal
from tosashape.ir.symbolic.dims import Dim, Symbol, atom_of, symbol
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.explanation.premises import Premises
from tosashape.solver.explanation.records import InputShapes, Step, input_flag, shapes_json
from tosashape.solver.explanation.rerun import Rerun
from tosashape.solver.explanation.story import Story
from tosashape.solver.explanation.trace import Premise, Trace
from tosashape.solver.explanation.wording import listed
from tosashape.solver.facts import Fact
from tosashape.solver.result import Result
from tosashape.solver.search.inquiry import Inquiry

_MOST_LISTED = 4  # inputs of an example


class Witness(NamedTuple):
    inputs: InputShapes
    size: int  # of the dim, on these inputs


class Why(NamedTuple):
    """A fixed dim has `steps` that fix it. Any other also has two `examples`, and what it depends on."""

    name: str
    dim: Dim
    steps: list[Step]
    examples: list[Witness]
    inputs: list[str]  # the input dims that would fix it, such as "arg0[2]"
    unknowns: list[str]  # why the inputs may not be enough

    @property
    def fixed(self) -> bool:
        return isinstance(self.dim, int)

    def __str__(self) -> str:
        lines = [f"{self.name} is {shorten(str(self.dim), 400)}" + ("" if self.fixed else ", which is not fixed")]
        lines += map(str, self.steps)
        for example, other in zip(self.examples, reversed(self.examples)):
            few = len(example.inputs) <= _MOST_LISTED
            shown = [name for name, dims in example.inputs.items() if few or dims != other.inputs[name]]
            flags = [input_flag(name, example.inputs[name]) for name in shown[:_MOST_LISTED]]
            flags += [f"and {len(shown) - _MOST_LISTED} more"] * (len(shown) > _MOST_LISTED)
            verb = "may be" if self.unknowns else "is"
            lines.append(f"note: it {verb} {example.size}" + (f" with {' '.join(flags)}" if flags else ""))
        lines += [f"note: it depends on more than the inputs' shapes: {reason}" for reason in self.unknowns]
        if self.inputs:
            lines.append(f"note: {'it also depends on' if self.unknowns else 'to fix it, give'} {listed(self.inputs)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return str(self)

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "dim": self.dim if self.fixed else str(self.dim),
            "fixed": self.fixed,
            "steps": [step.to_json() for step in self.steps],
            "examples": [{"inputs": shapes_json(each.inputs), "size": each.size} for each in self.examples],
            "inputs": self.inputs,
            "unknowns": self.unknowns,
        }


def why(answer: Result, name: str) -> Why:
    """`name` is a dim such as `%42[1]` or `arg0[2]`, or a symbol. Raises `UsageError` or `Undecided`."""
    name = name.strip()
    if name.startswith("%") and not name.endswith("]"):
        raise UsageError(f"name one dim of the value, as in '{shorten(name)}[0]'")
    spelled = re.sub(r"^arg([0-9]+)\[([0-9]+)\]$", r"arg\1_\2", name)
    # A binary file's tensors are shown without a %.
    asked = symbol("%" + spelled.removeprefix("%") if spelled.endswith("]") else spelled)
    inquiry = Inquiry(answer, [asked])
    dim = inquiry.meaning(asked)
    least = inquiry.runs.first(inquiry.varying)[0]
    size = least.number(dim)
    others = inquiry.runs.where(Unequal(dim, size))
    steps = _steps(answer, str(asked), None if others else size)
    if others is None:
        return Why(shorten(name), size, steps, [], [], [])
    examples = [
        Witness(dict(inquiry.example(runs)), runs.number(dim)) for runs in (least, others.first(inquiry.varying)[0])
    ]
    place = answer.place(str(asked))
    public = (answer.owner(place[0]) if place else answer).public(dim)
    symbols = symbols_in([public])
    gaps = [gap for each in symbols if (gap := inquiry.runs.store.symbols[each].gap)]
    shown = answer.module.source.shown
    unknowns = [shown(f"{gap.reason} ({answer.module.locate(gap.site)})") for gap in dict.fromkeys(gaps)]
    return Why(shorten(name), public, steps, examples, _input_dims(answer, inquiry, symbols), unknowns)


def _input_dims(answer: Result, inquiry: Inquiry, symbols: list[Symbol]) -> list[str]:
    """For each symbol, the first input dim that is just that symbol, or else the first that tells it."""
    dims = [
        (f"{name}[{axis}]", answer.public(dim))
        for name, shape in inquiry.inputs.items()
        for axis, dim in enumerate(shape)
    ]
    places = {symbols_in([dim])[0]: place for place, dim in reversed(dims) if len(symbols_in([dim])) == 1}
    places |= {atom: place for place, dim in reversed(dims) if isinstance(atom := atom_of(dim), Symbol)}
    wanted = {places[each] for each in symbols if each in places}
    return [place for place, _ in dims if place in wanted]


def _steps(answer: Result, name: str, size: int | None) -> list[Step]:
    """What fixes a dim is what conflicts with its being anything else. One that is not fixed has only its path."""
    rerun = Rerun(answer.problem)
    premises = Premises(trace := Trace(rerun))
    place = premises.place(name)
    node = place and trace.node(place)
    dim = node.dim if node else rerun.entry.meanings([symbol(name)])(symbol(name))
    nodes = (node,) if node else ()
    claim = Equal(dim, dim) if size is None else Unequal(dim, size)
    question = Premise(Fact(claim, "user", answer.function, "why", name), rerun.walker, None, nodes, nodes)
    core = None if size is None else premises.core([question], rerun.in_force())
    return Story(trace, [*[each for each in core or () if each is not question], question], None).steps()
