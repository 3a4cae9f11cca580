"""Finds each independent cause: explain the first failure, take its cause away, and solve again.

The model's own faults come first, so that what fails only with the user's facts can be blamed on those.
"""

from __future__ import annotations

from tosashape.ir.dialect import BRANCHES
from tosashape.ir.program import Operation, Value
from tosashape.ir.symbolic.substitution import Substitution
from tosashape.solver.explanation.constants import constant_advice
from tosashape.solver.explanation.premises import Premises, is_structural
from tosashape.solver.explanation.records import Blame, Conflict
from tosashape.solver.explanation.refitting import refit_inputs
from tosashape.solver.explanation.remedies import Alternatives, option_advice
from tosashape.solver.explanation.rerun import KnownFaults, Rerun, Stated
from tosashape.solver.explanation.story import Story, path_of
from tosashape.solver.explanation.templates import RANK, Slot, is_literal
from tosashape.solver.explanation.trace import Place, Premise, Trace, user_fact
from tosashape.solver.explanation.wording import listed, quoted, would_fit
from tosashape.solver.facts import Fact
from tosashape.solver.problem import Given, Problem

MOST_CONFLICTS = 20  # each costs a solve
_MOST_SUSPECTS = 3


def find_conflicts(problem: Problem, fact: Fact) -> list[Conflict]:
    """`fact` is the one at which the solve stopped."""
    faults = KnownFaults()
    found: dict[object, Conflict] = {}
    causes: list[Cause] = []
    free = _until_it_passes(problem._replace(givens=[]), faults, found, causes)
    constants = constant_advice(problem, causes[0].core, causes[0].story.path) if causes else []
    if problem.givens and not free.failure:
        _until_it_passes(problem, faults, found, causes)
    # The rerun always propagates, so it may leave undecided what `engine="z3"` has settled.
    conflicts = list(found.values()) or [Cause(free, Stated(fact, free.walker, None)).conflict()]
    if free.answer and all(conflict.blame == "override" for conflict in conflicts):
        conflicts = list(map(Alternatives(problem, free.answer).added_to, conflicts))
    elif all(conflict.blame == "program" for conflict in conflicts):
        conflicts = refit_inputs(problem, conflicts)
    conflicts[0].advice[:0] = constants
    conflicts[0].advice.extend(option_advice(problem, conflicts))
    inputs = problem.function.body.arguments
    stale = [each for each in conflicts if any(f.kind == "declared" and f.site not in inputs for f in each.core)]
    if stale:
        caveat = ", so if that constant is wrong, its model computes other values" * bool(constants)
        stale[-1].advice.append(f"--forget ignores the types that ops and results declare{caveat}")
    if len(conflicts) == MOST_CONFLICTS:
        conflicts[-1].advice.append(f"the search stopped here, after {MOST_CONFLICTS} conflicts")
    return conflicts


def _until_it_passes(
    problem: Problem, faults: KnownFaults, found: dict[object, Conflict], causes: list[Cause]
) -> Rerun:
    rerun = Rerun(problem, faults)
    while rerun.failure and len(found) < MOST_CONFLICTS:
        cause, known = Cause(rerun, rerun.failure), len(faults)
        conflict = cause.conflict()
        causes += [] if causes else [cause]  # the first alone, since each holds a whole walk
        found.setdefault((cause.failing.fact.site, conflict.message), conflict)
        if cause.blame == "override":
            problem = problem._replace(givens=cause.other_givens())
            if not problem.givens:
                break
        else:
            cause.set_aside(faults)
            if len(faults) == known:
                break
        rerun = Rerun(problem, faults)
    return rerun


class Cause:
    def __init__(self, rerun: Rerun, failure: Stated) -> None:
        self.rerun = rerun
        self.trace = Trace(rerun)
        self.premises = premises = Premises(self.trace)
        if is_structural(failure.fact):
            traced: list[Premise] | None = premises.structural(failure)
        else:
            traced = premises.core(premises.restate(failure), rerun.in_force())
        self.core = traced or premises.core_as_stated([*rerun.in_force(), failure]) or [Premise(*failure)]
        self.users = [premise for premise in self.core if premise.fact.kind == "user"]
        self.failing = self._failing(failure.fact)
        self.annotations = [premise for premise in self.core if self._is_annotation(premise)]
        # A number that could not be traced may well be the user's.
        complete = traced and all(each.nodes for each in self.core) and not is_structural(failure.fact)
        hidden = not complete or any(node.role == "untraced" for node in path_of(self.core))
        self.blame: Blame = "annotation" if self.annotations else "program"
        if rerun.problem.givens and (self.users or hidden):
            self.blame = "override"
        suspects = self._inputs_given() if self.blame == "override" and not self.users else []
        self.story = Story(self.trace, suspects + self.core, self.failing)

    def _inputs_given(self) -> list[Premise]:
        """The story still starts from the user's facts where it cannot tell which of them is at fault."""
        _, function, givens, _ = self.rerun.problem
        facts = [user_fact(given, getattr(given, "value", function)) for given in givens[:_MOST_SUSPECTS]]
        return [Premise(fact, self.rerun.walker, None) for fact in facts]

    def _failing(self, fact: Fact) -> Premise:
        """Where it breaks. A user's fact is a cause, so it is the place only if no op or type has a part in it."""
        own = [premise for premise in self.core if premise.fact.kind != "user"]
        stopped = [premise for premise in own if premise.fact.site is fact.site and premise.fact.name == fact.name]
        inner = [premise for premise in own if not premise.is_root]
        return (stopped or inner or self.users or own)[-1]

    def _is_annotation(self, premise: Premise) -> bool:
        """The types of inputs and of constants are part of the program: nothing else says what they are."""
        fact, scope, subject = premise[:3]
        if fact.kind != "declared" or subject is None:
            return False
        return fact.site is not subject or not self.trace.is_input(scope, subject)

    def other_givens(self) -> list[Given]:
        blamed = {(premise.fact.name, premise.fact.text) for premise in self.users}
        others = [given for given in self.rerun.problem.givens if (given.flag, given.text) not in blamed]
        return others if len(others) < len(self.rerun.problem.givens) else []

    def set_aside(self, faults: KnownFaults) -> None:
        before = len(faults)
        for fact, _, subject, _, _ in self.annotations or [each for each in self.core if not each.is_root]:
            site = fact.site.owner if isinstance(fact.site, Value) else fact.site
            if subject and fact.site is not subject:
                faults.misused.add(subject)
            elif isinstance(site, Operation):
                faults.ops.add(site)
                if subject and is_structural(fact) and (rank := _found_rank(fact)) is not None:
                    faults.ranks[subject] = rank
                on_path = {node.place.value for node in self.story.path if node.place.slot.is_entry}
                faults.constants.update((fact.name, v) for v in site.operands if v in on_path and is_literal(v))
        if self.blame == "program":  # either of two paths that disagree may be the one at fault
            owners = [node.place.value.owner for node in self.story.branches if node.role == "computed"]
            faults.ops.update(owner for owner in owners if isinstance(owner, Operation))
        scope = self.failing.scope
        while len(faults) == before and scope.caller:
            scope, op = scope.caller
            faults.ops.add(op)

    def conflict(self) -> Conflict:
        module, function, _, _ = self.rerun.problem
        culprit = self.annotations[-1] if self.blame == "annotation" else self.failing
        advice = []
        if self.blame == "annotation":
            advice = self._fitting_type(culprit)
        elif self.blame == "program":
            inputs = "no input of the declared types" if any(each.is_root for each in self.core) else "no input"
            advice = [f"{inputs} can avoid this: the fault lies in the program"]
        advice = self._other_branches() + advice
        message, advice = module.source.shown(self._headline(culprit)), list(map(module.source.shown, advice))
        core = [premise.fact for premise in self.core]
        location = module.locate(culprit.fact.site)
        return Conflict(message, self.blame, location, function.name, self.story.steps(), core, None, [], advice)

    def _other_branches(self) -> list[str]:
        """A branch that cannot run is a conflict only if the other cannot, or is not taken."""
        notes, scope = [], self.failing.scope
        while scope.caller:
            inner, (scope, op) = scope, scope.caller
            for block in op.regions if op.name in BRANCHES and inner.role else ():
                if (region := scope.regions.get(block)) and region is not inner and region.failure:
                    fact, locate = region.failure, scope.module.locate
                    notes.append(f"the other branch cannot run either: {fact.text} [{fact.name}] ({locate(fact.site)})")
        return notes

    def _headline(self, culprit: Premise) -> str:
        wording, fact = self.story.wording, self.failing.fact
        op = quoted(fact.site) if fact.kind == "requirement" and isinstance(fact.site, Operation) else ""
        place = f"this {op}" if op else f"the declared type of {self.failing.subject}"
        if self.blame == "override" and self.users and fact.kind != "user":
            causes = sorted(set(map(self._named, self.users)))
            if len(self.users) == 1 and not self.users[0].is_root and self.users[0].fact.name != "--assume":
                return f"{wording.premise(self.users[0])}, which does not fit {place}"
            more = [f"{len(causes) - 2} more"] if len(causes) > 3 else causes[2:]
            return f"{listed(causes[:2] + more)} {'do' if len(causes) > 1 else 'does'} not fit {place}"
        if culprit is not self.failing:
            return f"{wording.claim(culprit)}, which does not fit {f'a {op}' if op else place}"
        return f"{op}: {wording.premise(self.failing)}" if op else wording.premise(self.failing)

    def _named(self, premise: Premise) -> str:
        if premise.is_root:
            return self.story.wording.input_dim(premise.nodes[0])
        return f"{premise.fact.name} '{premise.fact.text}'"

    def _fitting_type(self, culprit: Premise) -> list[str]:
        """A dim that the rest of the program leaves one value has that; any other is `?`."""
        fact, scope, value = culprit[:3]
        rank = _found_rank(fact) if is_structural(fact) else value and Place(scope, value, RANK).found
        rank = len(value.type.dims or ()) if value and rank is None else rank
        if value is None or not isinstance(rank, int):
            return []
        dims = [self._fitting_size(Place(scope, value, Slot(axis)), culprit) for axis in range(rank)]
        if fact.site is value and value.type.dims is not None and len(value.type.dims) == rank:
            dims = [None if old is None else new for old, new in zip(value.type.dims, dims)]
        return [would_fit(value, [dims])]

    def _fitting_size(self, place: Place, culprit: Premise) -> int | None:
        if (node := self.trace.node(place)) is None:
            return None
        size = Substitution(self.trace.numbers)(node.dim)
        if node not in culprit.nodes:
            size = place.scope.store.resolve(size)
        elif not isinstance(size, int):
            only = self.premises.only_value(node.dim, [premise for premise in self.core if premise is not culprit])
            size = size if only is None else only
        return size if isinstance(size, int) and size >= 0 else None


def _found_rank(fact: Fact) -> int | None:
    """Of a value whose type declares another."""
    match fact.kind, fact.detail:
        case "declared", (_, int(rank), _):
            return rank
    return None
