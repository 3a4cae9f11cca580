"""One call of `solve`: the model is padded and resized as asked, and a conflict names the options that would help."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from tosashape.conflict import ShapeConflict, solved_each
from tosashape.facts import GivenReader, entry_functions
from tosashape.ir.errors import Error, UsageError
from tosashape.ir.program import Function, Module
from tosashape.model import Model
from tosashape.rules.spec import Padding, Spec
from tosashape.solution import Solution
from tosashape.solver.facts import Contradiction
from tosashape.solver.problem import Given, GivenShape, Options, Problem
from tosashape.solver.result import Result

if TYPE_CHECKING:
    from tosashape.evaluation.data import Data
    from tosashape.rewrites.padding.restoring import Export

_SOURCES: dict[Padding, str] = {
    "symmetric": "if the model is from PyTorch, or from Keras with VALID or ZeroPadding",
    "same": "if the model is from TensorFlow or Keras with SAME",
}
_FORGET_ADVICE = "--forget is for stale types: for another size, give the model as it was exported, with --resize"


class Resizing(NamedTuple):
    """The options of `solve` that say how to resize."""

    choose: Mapping[str, str] | str | Iterable[str] = ()
    interpolation: str | None = None
    padding: str | None = None
    strict: bool = False
    check: Data | None = None
    tolerance: float | None = None
    progress: Callable[[str], None] | None = None


class Job(NamedTuple):
    model: Model
    function: str | None
    facts: Callable[[Module, Function], list[Given]]  # as they read for the function, or for an edited twin of it
    options: Options
    resize: Resizing | None
    declared: Module | None  # under `--forget`, the module with its old types

    def run(self) -> Solution:
        if self.resize and self.resize.padding and self._is_static():
            # In a static file, the mode is an answer like any other.
            spec = self.options.spec._replace(exact_division=True, padding=None)
            return self._with(self.model, spec)._run()
        return self._replace(resize=self.resize and self.resize._replace(padding=None))._run()

    def _is_static(self) -> bool:
        from tosashape.resizing.driver import is_static

        return all(is_static(self.model.module, each) for each in entry_functions(self.model.module, self.function))

    def _run(self) -> Solution:
        padded = self._padded()
        try:
            solution = padded._solve(explained=True)
        except ShapeConflict as conflict:
            self._advise(conflict)
            raise
        # Where the facts leave every remainder as it was, so is the file.
        unpadded = None if padded.model is self.model else self._solution_if_any()
        if unpadded and _accepted(unpadded) == _accepted(solution):
            return unpadded
        if (
            "same" in (self.options.spec.padding, self.resize and self.resize.padding)
            and solution.model is not self.model
        ):
            from tosashape.rewrites.padding.restoring import doubtful_readings

            readings = [*solution.readings, *doubtful_readings(solution.answers)]
            return Solution(solution.model.replaced(readings=readings), solution.answers)
        return solution

    def _padded(self) -> Job:
        mode = self.options.spec.padding
        return self._with(*self._export().restored(mode)) if mode else self

    def _export(self, at_hand: Iterable[Result] = ()) -> Export:
        from tosashape.rewrites.padding.restoring import Export

        return Export(self.model, entry_functions(self.model.module, self.function), self.options, at_hand)

    def _with(self, model: Model, spec: Spec) -> Job:
        return self._replace(model=model, options=self.options._replace(spec=spec))

    def _problems(self) -> list[Problem]:
        module = self.model.module
        entries = entry_functions(module, self.function)
        return [Problem(module, entry, self.facts(module, entry), self.options) for entry in entries]

    def _solve(self, explained: bool) -> Solution:
        problems = self._problems()
        if not self.resize:
            answers = solved_each(problems) if explained else list(map(Result.of, problems))
            if self.declared:
                from tosashape.rewrites.forgetting.stale_constants import refuse_stale_constants

                for answer in answers:
                    refuse_stale_constants(self.declared, answer)
            return Solution(self.model, answers)
        if len(problems) > 1:
            location = self.model.module.locate(problems[1].function)
            raise UsageError("--resize takes one function: name it with --function", location)
        return self._resized(problems[0], self.resize, explained)

    def _resized(self, problem: Problem, how: Resizing, explained: bool) -> Solution:
        from tosashape.resizing.answers import Answers, read_answers
        from tosashape.resizing.driver import Resizer
        from tosashape.resizing.question import Odds

        words = [f"{kind}={word}" for kind, word in (("resize", how.interpolation), ("padding", how.padding)) if word]
        given = read_answers([*words, *map("=".join, read_answers(how.choose).items())])
        answers, resizer = Answers(given, Odds(how.strict)), Resizer(self.model, problem, explained)
        if how.check is None:
            model, answer = resizer.resize(resizer.request(self.facts, answers))
        else:
            from tosashape.resizing.evidence import checked

            progress = how.progress or (lambda stage: None)
            model, answer = resizer.resize(*checked(resizer, self.facts, answers, how.check, how.tolerance, progress))
        if not all(type.is_static for type in answer.function.input_types):
            model = model.replaced(resized_from=problem.function)
            if model.unfinished or not (problem.givens or how.check is not None):
                model = model.replaced(finish=partial(self._finished, answer, bool(problem.givens)))
        return Solution(model, [answer])

    def _finished(self, whole: Result, has_facts: bool, answer: Result) -> tuple[Model, Sequence[Result]] | None:
        """No model is made dynamic unasked. One that cannot be written with symbols is made again for numbers."""
        shapes = [answer.sizes(value) for value in answer.function.body.arguments]
        if answer is whole and not has_facts:
            solution = self._replace(resize=None).run()
        elif answer is not whole and all(sizes is not None and None not in sizes for sizes in shapes):
            solution = self._replace(facts=lambda module, entry: list(GivenReader(module, entry).inputs(shapes)))._run()
        else:
            return None
        return solution.model, solution.answers

    def _solution_if_any(self) -> Solution | None:
        with suppress(Contradiction, Error):
            return self._solve(explained=False)
        return None

    def _works(self, trial: tuple[Model, Spec] | None) -> bool:
        return trial is not None and self._with(*trial)._solution_if_any() is not None

    def _advise(self, error: ShapeConflict) -> None:
        """Nothing is offered before it has been solved."""
        strided = [each for each in error.conflicts if each.breaks("stride")]
        first = error.conflicts[0]
        is_stale = first.steps[0].rule == "forget.stale"
        if self.declared and (is_stale or _has_edited_inputs(self.declared)):
            first.advice.append(_FORGET_ADVICE)
        if strided and not (self.resize and self.resize.padding):
            strided[0].advice.extend(self._padding_advice("", error))
        elif not (strided or self.resize or self.declared) and first.blame == "override" and self._may_be_baked(error):
            resizing = self._replace(resize=Resizing())
            if resizing._padded()._solution_if_any():
                first.advice.append("the shapes fit with --resize, which rewrites the model for them")
            else:
                first.advice.extend(resizing._padding_advice("--resize ", error))

    def _may_be_baked(self, error: ShapeConflict) -> bool:
        """Whether a fact clashes with a size that an input's type or a reshape holds."""
        shapes = [given for each in self._problems() for given in each.givens if isinstance(given, GivenShape)]
        pairs = [pair for given in shapes for pair in zip(given.dims, given.value.type.dims or ())]
        is_reshaped = any(fact.name == "reshape.count" for each in error.conflicts for fact in each.core)
        return is_reshaped or any(isinstance(dim, int) and size not in (None, dim) for dim, size in pairs)

    def _padding_advice(self, flags: str, error: ShapeConflict) -> Iterator[str]:
        spec = self.options.spec
        if not spec.exact_division:
            return
        if self.resize and self._is_static():
            for mode, source in [*_SOURCES.items(), ("as-written", "if the model pads by the amounts in the file")]:
                if self._replace(resize=self.resize._replace(padding=mode))._solution_if_any():
                    yield f"the shapes fit with {flags}--padding {mode}, {source}"
            return
        export = self._export([each.without_facts for each in error.conflicts if each.without_facts])
        works = cache(self._works)  # two modes may come to the same
        modes = [mode for mode in _SOURCES if mode != spec.padding and works(export.trial(mode))]
        yield from (f"the shapes fit with {flags}--padding {mode}, {_SOURCES[mode]}" for mode in modes)
        # Flooring is harmless where no padding shows a cut. One who asked for it may also know better than the file.
        floored = self.model, spec._replace(exact_division=False, padding=None)
        is_fixed = export.has_fixed_padding
        if not modes and works(floored if is_fixed or spec.padding == "equal" else export.trial("equal")):
            source = "pads by fixed amounts, as Keras's ZeroPadding does" if is_fixed else "was written by hand"
            yield f"the shapes fit with {flags}--padding as-written, if the model {source}"


def _has_edited_inputs(module: Module) -> bool:
    """Whether an op still gives an input another static type than the signature does."""
    bodies = [function.body for function in module.functions]
    uses = [use for body in bodies for op in body.ops for use in zip(op.operands, op.form.operand_types)]
    return any(value.owner in bodies and type.is_static and type != value.type for value, type in uses)


def _accepted(solution: Solution) -> list[str]:
    """A region that cannot run rules out data, where a condition rules out sizes."""
    return [
        str((each.inputs, list(map(str, each.conditions)), len(each.answer.dead_regions)))
        for each in solution.functions
    ]
