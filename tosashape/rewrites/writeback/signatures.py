"""Which functions get new types: those that were solved, and each private callee as far as its call sites agree."""

from __future__ import annotations

from collections.abc import Sequence

from tosashape.ir.errors import Undecided
from tosashape.ir.formats.text.unread import references_to_symbols
from tosashape.ir.program import Function
from tosashape.rewrites.building.sites import OpSite, sites
from tosashape.rewrites.writeback.casts import agreed
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import GivenShape
from tosashape.solver.result import Result


def with_callees(entries: Sequence[Result]) -> list[Result]:
    """Callers come first, so a callee is solved once, when all its sites are known. One in a cycle never is."""
    module = entries[0].module
    references = references_to_symbols(module)
    solved = {answer.function: answer for answer in entries}
    calls: dict[Function, list[OpSite]] = {}
    work = list(entries)
    for caller in work:
        for site in sites(caller, lambda form: form.name == "func.call"):
            callee = module.callee(caller.function, site.op)
            if callee and callee.has_body and not callee.public and callee not in solved:
                calls.setdefault(callee, []).append(site)
                is_last = len(calls[callee]) == references[callee.name] - (not callee.generic)
                if is_last and (answer := _solve_callee(callee, calls[callee], caller)):
                    solved[callee] = answer
                    work.append(answer)
    return work


def _solve_callee(callee: Function, calls: Sequence[OpSite], caller: Result) -> Result | None:
    live = [(call.op.operands + call.op.results, call.view) for call in calls if call.runs]
    givens = []
    for index, value in enumerate([*callee.body.arguments, *callee.results] if live else []):
        dims = agreed([answer.sizes(values[index]) for values, answer in live])
        if dims is not None and value.type.refinable:
            givens.append(GivenShape(value, dims, "call", "the call sites agree on it"))
    try:
        return caller.of_callee(callee, givens) if live else None
    except (Contradiction, Undecided):
        return None
