"""From a core and the dims that it speaks of to a few steps, from cause to effect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from tosashape.ir.program import Operation
from tosashape.ir.symbolic.conditions import SameProduct
from tosashape.ir.symbolic.dims import Broadcast, atom_of
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.explanation.layers import LayerNames
from tosashape.solver.explanation.records import Step
from tosashape.solver.explanation.trace import Premise, Trace, Traced, ancestry
from tosashape.solver.explanation.wording import Wording
from tosashape.solver.facts import Site

MOST_STEPS = 8
_FIRST, _BY_DEPTH, _LAST = range(3)  # the user's facts, the path, and where it breaks


class Interest(IntEnum):
    """Which parts of a long path keep a step of their own: the lowest."""

    CAUSE = 0  # the failure, and what the user or a type says
    REQUIREMENT = 1
    ORIGIN = 2  # a constant or an input that the failing condition compares directly
    BRANCH = 3  # it changes the dim on just one of two paths that disagree
    WINDOW = 4  # on such a path, it keeps a dim that another stride would change
    COMPUTED = 5
    ARITHMETIC = 6  # on shape values, or a broadcast
    DETAIL = 7  # a constant that goes into a computation
    NONE = 8


class Part:
    """What the story has at one site."""

    def __init__(self, site: Site, order: tuple[int, ...]) -> None:
        self.site = site
        self.order = order
        self.premises: list[Premise] = []
        self.nodes: list[Traced] = []
        self.interest = Interest.NONE
        self.passed: list[Traced] = []  # on the way here from the parts before


def path_of(core: Sequence[Premise]) -> list[Traced]:
    """The dims that matter, sources first: a product also mentions those that cancel, which no other fact does."""
    mentions = Counter(symbol for premise in core for symbol in symbols_in(premise.fact.condition.dims))
    shared = {symbol for symbol, count in mentions.items() if count > 1} or set(mentions)
    kept = {node for premise in core for node in premise.nodes}
    nodes = ancestry([node for premise in core for node in premise.nodes])
    verdicts = {dim: isinstance(dim, int) or not shared.isdisjoint(symbols_in([dim])) for dim in {n.dim for n in nodes}}
    path = []
    for node in reversed(nodes):
        if node in kept and (verdicts[node.dim] or len(core) == 1):
            kept.update(node.sources.values())
            path.append(node)
    return path[::-1]


class Story:
    def __init__(self, trace: Trace, core: Sequence[Premise], failing: Premise | None) -> None:
        """Without a failing premise, the core's last is a question, and only its dims are told."""
        self.module = trace.rerun.problem.module
        self.layers = LayerNames(self.module.source)
        self.core = core
        self.failing = failing
        self.wording = Wording(trace, core if failing else core[:-1], failing)
        self.path = path_of(core)
        self._parts: dict[object, Part] = {}
        self._part_of: dict[Traced, Part] = {}
        self._gather_nodes()
        for premise in core if failing else core[:-1]:
            self._gather_premise(premise)
        for node in () if failing else self._part_of.keys() & core[-1].nodes:
            self._part_of[node].interest = Interest.CAUSE

    def _gather_nodes(self) -> None:
        self.branches = self._branches()
        compared = self._compared()
        said = {dim for each in self.core if each.fact.name == "--set" for dim in each.fact.condition.dims}
        # A constant is told just before its first use.
        first_use = {source: 2 * node.depth for node in reversed(self.path) for source in node.sources.values()}
        last_depth = 2 * max([node.depth for node in self.path], default=0) + 2
        for node in self.path:
            scope, site = node.place.scope, node.place.site
            depth = first_use.get(node, last_depth) - 1 if node.role == "constant" else 2 * node.depth
            part = self._parts.setdefault((scope, site), Part(site, (_BY_DEPTH, depth, len(self._parts))))
            part.order = max(part.order, (_BY_DEPTH, depth, part.order[2]))
            part.nodes.append(node)
            self._part_of[node] = part
            if node.role != "input" or node.dim not in said:
                part.interest = min(part.interest, _interest(node, node in compared, node in self.branches))

    def _branches(self) -> set[Traced]:
        """Where a requirement compares two dims of one origin: the nodes that lead to just one of them."""
        on_path = set(self.path)
        for premise in sorted(self.core, key=lambda premise: premise is not self.failing):
            reach = Counter(node for end in on_path.intersection(premise.nodes) for node in ancestry([end]))
            if any(count > 1 and not isinstance(node.dim, int) for node, count in reach.items()):
                return {node for node, count in reach.items() if count == 1 and not isinstance(node.dim, int)}
        return set()

    def _compared(self) -> set[Traced]:
        """The nodes whose dim reaches a condition unchanged, and the lists that a failing op is given."""
        work = [node for premise in self.core for node in premise.alone if not self._cancels(node, premise)]
        for node in self.failing.nodes if self.failing else ():
            work += [node] if node.role == "constant" and node.place.slot.is_entry and node.dim not in (0, 1) else []
        for node in work:
            work += node.sources.values() if node.role == "carried" else ()
        return set(work)

    def _cancels(self, node: Traced, premise: Premise) -> bool:
        """Whether it is a factor that makes no difference between two products."""
        if not isinstance(products := premise.fact.condition, SameProduct) or node.role == "constant":
            return False
        left, right = (list(map(self.wording.actual, side)) for side in (products.left, products.right))
        return node.dim == 1 or left.count(node.dim) == right.count(node.dim)

    def _gather_premise(self, premise: Premise) -> None:
        fact = premise.fact
        depth = max([node.depth for node in premise.nodes], default=0)
        order = (_FIRST, 0) if fact.kind == "user" else (_BY_DEPTH, 2 * depth + (fact.kind == "requirement"))
        key: object = (premise.scope, fact.site, fact.kind, fact.text if fact.kind != "requirement" else None)
        if fact.kind == "requirement" and premise is not self.failing and (premise.scope, fact.site) in self._parts:
            key = premise.scope, fact.site
        part = self._parts.setdefault(key, Part(fact.site, (*order, len(self._parts))))
        part.premises.append(premise)
        if premise is self.failing:
            part.order = (_LAST,)
        cause = premise is self.failing or fact.kind != "requirement"
        part.interest = min(part.interest, Interest.CAUSE if cause else Interest.REQUIREMENT)
        # The step of a fact stands for the input that it is about, or for the value whose own type it is.
        for node in premise.nodes:
            absorbs = node.role == "input" or (fact.kind == "declared" and premise is self.failing)
            if absorbs and (own := self._part_of.get(node)) and node.place.value is fact.site and not own.premises:
                self._part_of[node], own.interest = part, Interest.NONE
                own.nodes.remove(node)
                part.nodes.append(node)

    def steps(self) -> list[Step]:
        """Steps go to the notable parts, last ones first; then to the runs between them; then to details."""
        parts = sorted((part for part in self._parts.values() if part.nodes or part.premises), key=lambda p: p.order)
        ranked = sorted(parts, key=lambda part: (part.interest, -getattr(part.site, "start", 0)))
        notable = [part for part in ranked if part.interest < Interest.DETAIL]
        # One step is kept free to say what the others leave out.
        told = set(notable[: MOST_STEPS - (len(notable) > MOST_STEPS)] or parts[:1])
        self._pass_over(parts, told)
        runs = [part for part in parts if _ops_among(part.passed)]
        runs.sort(key=lambda part: (any(node.role == "computed" for node in part.passed), len(part.passed)))
        spoken = set(runs[::-1][: MOST_STEPS - len(told)])
        details = [part for part in ranked if part.interest == Interest.DETAIL]
        told.update(details[: MOST_STEPS - len(told) - len(spoken)])
        steps = []
        for part in parts:
            own = [self._step(part, [] if part in spoken else part.passed)] if part in told else []
            backwards = part.order[0] == _FIRST
            run = [self._run(part.passed, backwards)] if part in spoken else []
            steps += own + run if backwards else run + own
        return steps

    def _pass_over(self, parts: list[Part], told: set[Part]) -> None:
        """Hand each untold node to the step that it leads to."""
        leads_to = {node: part for part in parts if part in told for each in part.premises for node in each.nodes}
        last = [part for part in parts if part in told][-1:]
        for node in reversed(self.path):
            part = self._part_of[node]
            if part not in told:
                part = leads_to.get(node) or last[0]
                part.passed.append(node)
            for source in node.sources.values():
                leads_to[source] = part
        for part in parts:
            part.passed.reverse()

    def _run(self, nodes: list[Traced], backwards: bool) -> Step:
        moving = [node for node in nodes if node.sources]
        text = (self.wording.run_back if backwards else self.wording.run)(moving, len(_ops_among(nodes)))
        return self._record(moving[-1].place.site, None, text, nodes)

    def _step(self, part: Part, passed: list[Traced]) -> Step:
        if not part.premises:
            return self._record(part.site, None, self.wording.nodes(part.nodes), passed + part.nodes)
        premise = next((each for each in part.premises if each is self.failing), part.premises[0])
        text = self.wording.premise(premise)
        others = [each for each in part.premises if each is not premise and each.fact.kind == "requirement"]
        text = "; ".join([text, *map(self.wording.needs, others[:2])])
        if any(node.role == "computed" for node in part.nodes) and premise.fact.kind == "requirement":
            text += f"; {self.wording.nodes(part.nodes)}"
        return self._record(part.site, premise.fact.name, text, passed + part.nodes)

    def _record(self, site: Site, rule: str | None, text: str, nodes: list[Traced]) -> Step:
        owner = getattr(site, "owner", site)
        op = owner if isinstance(owner, Operation) else None
        values = tuple(dict.fromkeys(node.place.value for node in nodes))
        owners = [value.owner for value in values if isinstance(value.owner, Operation)]
        ops = tuple(dict.fromkeys([*owners, op] if op else owners))
        name, layer = (op.name, self.layers.of(op)) if op else (None, None)
        return Step(self.module.locate(site), site, name, rule, self.module.source.shown(text), layer, ops, values)


def _ops_among(nodes: Sequence[Traced]) -> set[object]:
    return {(node.place.scope, node.place.site) for node in nodes if node.sources}


def _interest(node: Traced, compared: bool, on_branch: bool) -> Interest:
    op = node.place.value.owner
    if node.role == "constant" and not compared:
        return Interest.DETAIL if node.place.slot.is_entry and node.dim not in (0, 1) else Interest.NONE
    if not node.sources:
        return Interest.ORIGIN if compared or node.role != "computed" else Interest.NONE
    if node.role == "carried":
        if not isinstance(op, Operation):  # which call it was
            return Interest.COMPUTED
        is_window = "conv" in op.name or "pool" in op.name
        return Interest.WINDOW if on_branch and is_window else Interest.NONE
    if node.place.slot.is_entry or isinstance(atom_of(node.formula), Broadcast):
        return Interest.ARITHMETIC
    return Interest.BRANCH if on_branch else Interest.COMPUTED
