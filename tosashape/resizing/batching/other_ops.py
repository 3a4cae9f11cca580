"""An op that we know only by its shape rule takes a batch if that rule carries the first dim through."""

from __future__ import annotations

from collections.abc import Mapping

from tosashape.ir.attributes import BadAttribute
from tosashape.ir.errors import UsageError, shorten
from tosashape.ir.program import Operation
from tosashape.ir.symbolic.conditions import Claim, Equal
from tosashape.ir.symbolic.dims import Dim, symbol
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.resizing.batching.samples import Refused, Samples
from tosashape.rules.op import Blocked, Known
from tosashape.rules.registry import Rule
from tosashape.solver.rule_run import RuleAnswer, run_rule

_ANY_BATCH = symbol("any batch")


def by_its_rule(samples: Samples, op: Operation, rule: Rule) -> None:
    name = shorten(op.form.written_name)
    if op.form.guessed or (rule.says_retypes and not rule.retypes):
        raise Refused(f"the types of this '{name}' cannot change")
    batched = [index for index, value in enumerate(op.operands) if value in samples.held]
    for value in [*[op.operands[index] for index in batched], *op.results]:
        if samples.dims(value)[:1] != (1,):
            raise Refused(f"'{name}' can take a batch only in place of a first dim of 1, and {value.name} has none")
    if not _carries(samples, rule, batched):
        batched += _tied(samples, rule, batched)
        if not _carries(samples, rule, batched):
            raise Refused(f"the rule for '{name}' does not carry a batch to the first dim of each result")
    for index in batched:
        samples.take_all(index)
    samples.give()


def _carries(samples: Samples, rule: Rule, batched: list[int]) -> bool:
    answer, alone = _run(samples, rule, dict.fromkeys(batched, samples.size)), _run(samples, rule, {})
    if answer is None or alone is None or not answer.results:
        return False
    for value, batch, one in zip(samples.op.results, answer.results, alone.results):
        # The solver may know a dim in other terms than the rule gives it: H for 2 * (H // 2).
        forms = [samples.dims(value), *([one.dims] if one and one.dims[:1] == (1,) else [])]
        if batch is None or batch.dims not in map(samples.merged, forms):
            return False
    return all(_allows_several(each.claim, samples.size) for each in answer.requirements)


def _allows_several(claim: Claim, size: Dim) -> bool:
    """A requirement on other dims, or an upper limit, is left to the solve that follows."""
    if isinstance(claim, bool):
        return claim
    symbols, batch = list(symbols_in(claim.dims)), list(symbols_in([size]))
    return symbols != batch or claim.holds(Substitution(dict.fromkeys(batch, 2)))


def _tied(samples: Samples, rule: Rule, batched: list[int]) -> list[int]:
    """The shared operands whose first dim must be the batch, such as a recurrent op's first state."""
    firsts = {
        index: symbol(f"first {index}")
        for index, value in enumerate(samples.op.operands)
        if index not in batched and (samples.result.dims(value) or ())[:1] == (1,)
    }
    answer = _run(samples, rule, firsts | dict.fromkeys(batched, _ANY_BATCH))
    equations = [each.claim for each in answer.requirements if isinstance(each.claim, Equal)] if answer else []
    pairs = [set(each.dims) for each in equations]
    return [index for index, first in firsts.items() if {first, _ANY_BATCH} in pairs]


def _run(samples: Samples, rule: Rule, firsts: Mapping[int, Dim]) -> RuleAnswer | None:
    """With these first dims in place of its operands' own."""
    operands: list[Known | None] = []
    for index, value in enumerate(samples.op.operands):
        view = samples.result.owner(value)
        dims, entries = view.dims(value), view.contents(value)
        if dims is not None and index in firsts:
            dims, entries = (firsts[index], *dims[1:]), None
        public = entries and tuple([None if entry is None else view.public(entry) for entry in entries])
        operands.append(None if dims is None else Known(dims, public))
    try:
        return run_rule(rule, samples.op, samples.result.options.spec, operands)
    except (Blocked, BadAttribute, UsageError):  # the last is how a user's rule fails
        return None
