"""Where values enter and leave the regions of a branch or a loop."""

from __future__ import annotations

from typing import NamedTuple

from tosashape.ir.program import Block, Operation, Value

Use = tuple[Operation, int]  # an op, and the position of one of its operands


class Passage(NamedTuple):
    """Whatever one of the uses gives goes to one of the receivers. In scf they all have the very same type."""

    uses: list[Use]
    receivers: list[Value]

    @property
    def given(self) -> list[Value]:
        return [op.operands[index] for op, index in self.uses]


def passages(op: Operation) -> list[Passage]:
    """Of an op that is malformed, those that it has."""
    match op.name, op.regions:
        case "tosa.cond_if" | "scf.if", [first, second]:
            entering = _joined([_uses(op, 1)], [first.arguments, second.arguments])
            return entering + _joined([_yields(first), _yields(second)], [list(op.results)])
        case "tosa.while_loop", [test, body]:
            return _joined([_uses(op), _yields(body)], [test.arguments, body.arguments, list(op.results)])
        case "scf.for", [body]:
            return _joined([_uses(op, 3), _yields(body)], [body.arguments[1:], list(op.results)])
        case "scf.while", [test, body]:
            entering = _joined([_uses(op), _yields(body)], [test.arguments])
            return entering + _joined([_yields(test)[1:]], [body.arguments, list(op.results)])
    return []


def _uses(op: Operation, first: int = 0) -> list[Use]:
    return [(op, index) for index in range(first, len(op.operands))]


def _yields(block: Block) -> list[Use]:
    return _uses(block.terminator) if block.terminator else []


def _joined(uses: list[list[Use]], receivers: list[list[Value]]) -> list[Passage]:
    """Position by position. A region of TOSA may do without arguments."""
    return [Passage(list(given), list(taken)) for given, taken in zip(zip(*uses), zip(*filter(None, receivers)))]
