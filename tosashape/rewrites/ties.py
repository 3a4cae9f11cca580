"""Finds the reshapes that tie symbols together, such as one that takes its sizes from another input."""

from __future__ import annotations

from copy import copy

from tosashape.ir.program import Value
from tosashape.ir.symbolic.dims import Poly, product
from tosashape.ir.symbolic.factors import cancel
from tosashape.rules.op import Op, Outcome
from tosashape.solver.entry import Entry
from tosashape.solver.result import Result
from tosashape.solver.rule_run import RuleRun


def _ties_symbols(op: Op) -> bool:
    entries = op.entries("shape")
    source, given = map(product, cancel(op.operand(0), [entry for entry in entries if entry is not None]))
    return isinstance(given, Poly) and source != given and (isinstance(source, Poly) or None in entries)


def tying_reshapes(answer: Result) -> set[Value]:
    """Their results. Only a walk can tell, since in the answer each tie looks as if it had always held."""
    found: set[Value] = set()
    if not answer.statistics.symbols:
        return found
    rule = answer.options.rules["tosa.reshape"]

    def watch(op: Op) -> Outcome:
        if isinstance(op, RuleRun) and op.known_rank(0) is not None and _ties_symbols(op):
            found.update(op.operation.results)
        return rule.function(op)

    watching = copy(rule)
    watching.function = watch
    options = answer.options._replace(rules={**answer.options.rules, "tosa.reshape": watching}, engine="propagate")
    Entry(answer.problem._replace(options=options)).run()
    return found
