"""The way out of a conflict: what the model accepts, the nearest valid inputs, and options that would help.

Nothing is offered before it has been solved.
"""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tosashape.ir.eras import version_of
from tosashape.ir.errors import Error, Undecided, UsageError, shorten
from tosashape.ir.symbolic.conditions import Equal
from tosashape.ir.symbolic.dims import Dim, Poly
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.rules.spec import SPECS, Spec
from tosashape.solver.explanation.nearest import Wish, nearest
from tosashape.solver.explanation.records import Conflict, InputShapes, input_flag
from tosashape.solver.explanation.wording import listed
from tosashape.solver.facts import Contradiction
from tosashape.solver.leaks import leaks
from tosashape.solver.problem import Given, GivenCondition, GivenShape, Problem, default_functions, format_shape
from tosashape.solver.result import Result
from tosashape.solver.search.inquiry import Inquiry
from tosashape.solver.search.runs import Runs

_MOST_LISTED = 4  # conditions, shapes or flags in one note


def _answer_to(problem: Problem) -> Result | None:
    try:
        return Result.of(problem)
    except (Contradiction, Error):  # a fact may name a symbol that only another fact brings in
        return None


def option_advice(problem: Problem, conflicts: Sequence[Conflict]) -> list[str]:
    """Only an option that loosens a requirement of the core can help, so few are tried.

    A mode of padding changes the model, so the caller tries those.
    """
    spec = problem.options.spec
    trials: dict[str, Spec] = {}
    if any(each.breaks("rank") for each in conflicts) and spec.equal_ranks:
        trials["with --equalize-ranks, which lets ranks broadcast"] = spec._replace(equal_ranks=False)
    if any(each.breaks("level") for each in conflicts):
        trials["without --level"] = spec._replace(level=None)
    is_matmul = any(fact.name.startswith("matmul") for each in conflicts for fact in each.core)
    for version in [version_of(problem.module), *["1.1"] * is_matmul]:
        if version != spec.version:
            trials[f"with --spec {version}"] = SPECS[version]._replace(level=spec.level, padding=spec.padding)
    changed = {text: problem._replace(options=problem.options._replace(spec=each)) for text, each in trials.items()}
    return [f"the shapes fit {text}" for text, each in changed.items() if _answer_to(each)]


def _is_setting(given: Given) -> bool:
    """A condition that gives one dim a number."""
    if isinstance(given, GivenShape) or not isinstance(given.condition, Equal):
        return False
    return isinstance(given.condition.dims[0], Poly) and isinstance(given.condition.dims[1], int)


class Alternatives:
    """The user's numbers may move. Their other facts stay, unless those conflict whatever the numbers are."""

    def __init__(self, problem: Problem, free: Result) -> None:
        self.problem = problem
        self.base = self.free = free
        firm = [each for given in problem.givens if (each := self._without_numbers(given))]
        shapes = [given for given in firm if isinstance(given, GivenShape)]
        for facts in (firm, shapes if len(shapes) < len(firm) else []):
            if facts and (answer := _answer_to(problem._replace(givens=facts))):
                self.base = answer
                break
        self.dropped = [given for given in firm if given not in self.base.givens]
        self._unmet = [given for given in self.dropped if isinstance(given, GivenCondition)]
        self.suggestions: list[InputShapes] = []
        self._flags: list[str] = []
        with suppress(Undecided, UsageError):
            self._suggest()

    def _without_numbers(self, given: Given) -> Given | None:
        if isinstance(given, GivenCondition):
            return None if _is_setting(given) else given
        dims = tuple([None if isinstance(dim, int) else dim for dim in given.dims])
        says_more = given.entries or any(dims) or self.base.sizes(given.value) is None
        return given._replace(dims=dims) if says_more else None

    def _wishes(self, given: Given) -> Iterator[Wish]:
        if isinstance(given, GivenShape):
            # A shape of the wrong rank most often lacks its batch, so the last dims are paired.
            pairs = zip(reversed(self._dims(given)), reversed(given.dims))
            yield from (Wish(dim, size) for dim, size in pairs if isinstance(size, int))
        elif _is_setting(given):
            dim, size = given.condition.dims
            assert isinstance(size, int)
            yield Wish(self.base.meanings([dim])(dim), size)

    def _least(self, given: GivenCondition) -> list[Wish]:
        """A condition that cannot be kept asks for the least sizes that would meet it."""
        named = symbols_in(given.condition.dims)
        dims = [each.dim for each in named]
        if not (runs := Runs.of(self.base).afresh(named, 1).where(given.condition)):
            return []
        least, meaning = runs.first(dims)[0], self.base.meanings(dims)
        return [Wish(meaning(dim), least.number(dim)) for dim in dims]

    def _dims(self, given: GivenShape) -> tuple[Dim, ...]:
        return self.base.simplified_dims(given.value) or ()

    def _suggest(self) -> None:
        problem, inquiry = self.problem, Inquiry(self.base)
        inputs = {f"arg{at}": value for at, value in enumerate(problem.function.body.arguments)}
        wishes = [wish for given in problem.givens for wish in self._wishes(given)]
        wishes += [wish for given in self._unmet for wish in self._least(given)]
        for runs in self._nearest(inquiry.runs, wishes):
            runs, _ = runs.first(inquiry.varying)
            shapes = dict(inquiry.example(runs))
            if shapes in self.suggestions:
                continue
            revised = [(given, self._revised(given, runs)) for given in problem.givens]
            whole = [GivenShape(inputs[name], dims, "--input", name) for name, dims in shapes.items()]
            if _answer_to(problem._replace(givens=[*whole, *[new for _, new in revised if new]])):
                self.suggestions.append(shapes)
                told = [new for old, new in revised if new and (len(revised) <= _MOST_LISTED or new != old)]
                if self._unmet:  # its numbers have no flag of their own to go into
                    told = [each for each in whole if not each.value.type.is_static]
                if flags := " ".join(dict.fromkeys(filter(None, map(self._flag, told)))):
                    self._flags.append(flags + self._function_flag())

    def _nearest(self, runs: Runs, wishes: list[Wish]) -> list[Runs]:
        """A size at which no -1 leaks into the batch comes first, however far it is."""
        traced = runs
        for condition in [each for leak in leaks(self.base) for each in leak.traced]:
            traced = traced.where(condition.map(self.base.meanings(condition.dims))) or traced
        return ([] if traced is runs else nearest(traced, wishes)[:1]) + nearest(runs, wishes)

    def _function_flag(self) -> str:
        """Facts apply to every entry function, and these were solved for one."""
        module, function, _, _ = self.problem
        return "" if default_functions(module) == [function] else f" --function {shlex.quote(function.name)}"

    def _revised(self, given: Given, runs: Runs) -> Given | None:
        if isinstance(given, GivenCondition):
            for dim, _ in self._wishes(given):
                return given._replace(condition=Equal(given.condition.dims[0], runs.number(dim)))
            return None if given in self.dropped else given
        sizes = tuple(map(runs.number, self._dims(given)))
        if len(sizes) != len(given.dims) or self._without_numbers(given) in self.dropped:
            return given._replace(dims=sizes)
        return given._replace(dims=tuple([new if isinstance(old, int) else old for old, new in zip(given.dims, sizes)]))

    def _flag(self, given: Given) -> str:
        if isinstance(given, GivenCondition):
            if given.flag == "--set":
                return "--set " + shlex.quote("{}={}".format(*given.condition.dims))
            return f"{given.flag} {shlex.quote(str(given.condition))}"
        function, shape = self.problem.function, format_shape(given.dims)
        if given.flag == "--input":
            return input_flag(f"arg{function.body.arguments.index(given.value)}", given.dims)
        if given.flag == "--result":
            return "--result " + shlex.quote(f"{function.results.index(given.value)}:{shape}")
        name = self.problem.module.source.shown(given.value.name)
        return "" if given.entries else f"{given.flag} {shlex.quote(f'{name}:{shape}')}"

    def added_to(self, conflict: Conflict) -> Conflict:
        base, arguments = self.base, self.problem.function.body.arguments
        accepted, blamed = list(map(str, base.conditions)), conflict.sites_among(arguments) or arguments[:1]
        shapes = [
            f"arg{arguments.index(value)} as {format_shape(dims)}"
            for value in blamed[:_MOST_LISTED]
            if (dims := base.dims(value)) is not None
        ]
        conditions = [f"({text})" if " or " in text and len(accepted) > 1 else text for text in accepted]
        more = f" (and {len(conditions) - _MOST_LISTED} more: see tosashape show)" * (len(conditions) > _MOST_LISTED)
        terms = [listed(shapes), shorten(" and ".join(conditions[:_MOST_LISTED]), 400) + more]
        subject = "with the other facts, this model" if base.givens else "this model"
        notes = [f"{subject} {'needs' if base.gaps else 'accepts'} {', where '.join(filter(None, terms))}"] * any(terms)
        unmet = [f"{given.flag} '{given.text}'" for given in self._unmet]
        conflict = conflict._replace(accepted=accepted, advice=conflict.advice + notes, without_facts=self.free)
        return conflict.suggesting(self.suggestions, self._flags, f" (without {listed(unmet)})" if unmet else "")
