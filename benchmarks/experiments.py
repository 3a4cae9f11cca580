"""Experiments on dynamic shapes, over any folder of models."""

from __future__ import annotations

import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from measure import MLIR_OPT, calls
from tables import Row

import tosashape
from tosashape.facts import GivenReader
from tosashape.ir.patch import Patch
from tosashape.ir.program import Function, Value
from tosashape.ir.symbolic.dims import Dim
from tosashape.ir.symbolic.substitution import symbols_in
from tosashape.solver.problem import Problem, Stage
from tosashape.solver.result import Result

KINDS = ("number", "expression", "unknown")
LARGEST = 1024
Shapes = Sequence[Sequence[int]]


def dynamic_models(folder: Path) -> Iterator[tuple[str, tosashape.Solution]]:
    for path in sorted(folder.rglob("*.mlir")):
        try:
            solution = tosashape.solve(tosashape.load(path))
        except tosashape.Error as error:
            print(f"left out: {str(error).splitlines()[0]}")
            continue
        if not all(shape.is_static for shape in solution.inputs):
            yield str(path.relative_to(folder)), solution


def _computed(function: Function) -> list[Value]:
    """The values that ops give, but for casts, which upstream's pass adds."""
    return [value for op in function.body.walk() if op.name != "tensor.cast" for value in op.results]


def _open_dims(function: Function) -> list[tuple[int, int]]:
    values = enumerate(_computed(function))
    return [(at, axis) for at, value in values for axis, dim in enumerate(value.type.dims or ()) if dim is None]


def _ours(answer: Result) -> Counter[str]:
    def kind(dim: Dim) -> str:
        if isinstance(dim, int):
            return "number"
        return "unknown" if any(answer.gap_of(each) for each in symbols_in([dim])) else "expression"

    shapes = [answer.dims(value) for value in _computed(answer.function)]
    return Counter(kind(dims[axis]) if (dims := shapes[at]) else "unknown" for at, axis in _open_dims(answer.function))


def _with_facts(solution: tosashape.Solution, inputs: Shapes, results: Shapes) -> str:
    """The model with these facts in its signature, which is the only way to tell upstream's pass."""
    function, patch = solution.answer.function, Patch(solution.model.module)
    for value, dims in zip(function.body.arguments, inputs):
        patch.retype(value, value.type.with_dims(tuple(dims)))
    end = function.body.ops[-1]
    for index, (value, dims) in enumerate(zip(end.operands, results)):
        patch.set_operand(end, index, patch.insert(end, "tensor.cast", [value], value.type.with_dims(tuple(dims))))
    return solution.model.patched(patch).text


def _tool(name: str, text: str, *flags: str) -> str | None:
    command = [shutil.which(name) or "false", "--allow-unregistered-dialect", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout


def _upstream(solution: tosashape.Solution, inputs: Shapes, results: Shapes) -> Counter[str] | None:
    """None if mlir-opt-22 cannot read the model, even in the generic form that tosa-opt makes of LLVM 24's syntax."""
    text = _with_facts(solution, inputs, results)
    inferred = _tool(MLIR_OPT, text, "--tosa-infer-shapes")
    if inferred is None and (generic := _tool("tosa-opt", text, "--mlir-print-op-generic")):
        inferred = _tool(MLIR_OPT, generic, "--tosa-infer-shapes")
    if inferred is None:
        return None
    function = next(each for each in tosashape.parse(inferred).module.functions if each.name == solution.name)
    shapes = [value.type.dims for value in _computed(function)]
    found = [shapes[at][axis] for at, axis in _open_dims(solution.answer.function)]
    return Counter("unknown" if dim is None else "number" for dim in found)


def _symbols(solution: tosashape.Solution) -> list[str]:
    return list(dict.fromkeys(str(dim) for shape in solution.inputs for dim in shape if str(dim).isidentifier()))


def _situations(solution: tosashape.Solution) -> dict[str, tuple[Shapes, Shapes]]:
    """Inputs and results to give. Sizes above 1 are used where the model allows, as a 1 hides broadcasts."""
    (example,) = solution.sample(1, where=[f"{name} > 1" for name in sorted(_symbols(solution))]) or solution.sample(1)
    results = solution.at(example.symbols).results
    situations: dict[str, tuple[Shapes, Shapes]] = {"no facts": ([], []), "an input": (list(example.values()), [])}
    if all(shape.is_static for shape in results):
        situations["only a result"] = [], [tuple(shape) for shape in results]
    return situations


def _shares(counts: Counter[str]) -> Row:
    return {"dims": counts.total(), **{kind: counts[kind] / counts.total() for kind in KINDS}}


def precision(folder: Path) -> Iterator[Row]:
    """What becomes of the `?` dims. Only models that both tools can read have rows."""
    for name, solution in dynamic_models(folder):
        for facts, (inputs, results) in _situations(solution).items():
            if theirs := _upstream(solution, inputs, results):
                ours = _ours(tosashape.solve(solution.model, inputs, results=results).answer)
                yield {"model": name, "facts": facts, "tool": "upstream", **_shares(theirs)}
                yield {"model": name, "facts": facts, "tool": "tosashape", **_shares(ours)}


def _conditions(problem: Problem) -> object:
    return Result.of(problem).conditions


def ablation(folder: Path) -> Iterator[Row]:
    """What each stage of the solver adds to those before it."""
    for name, solution in dynamic_models(folder):
        module, function = solution.model.module, solution.answer.function
        for facts, (inputs, results) in _situations(solution).items():
            for stage in () if inputs else Stage:
                givens = GivenReader(module, function).results(results)
                options = solution.answer.options._replace(stage=stage)
                problem = Problem(module, function, givens, options)
                found = tosashape.Solution(solution.model, [Result.of(problem)])
                (seconds,) = calls(partial(_conditions, problem), rounds=1)
                yield {
                    "model": name,
                    "facts": facts,
                    "stage": stage.name.lower(),
                    **_shares(_ours(found.answer)),
                    "conditions": len(found.conditions),
                    "constraints": found.statistics.constraints,
                    "eliminated": found.statistics.symbols_eliminated,
                    "z3 calls": found.statistics.z3_calls,
                    "ms": seconds * 1e3,
                }


def dynamism(folder: Path) -> Iterator[Row]:
    """For each input symbol, the share of sizes that it can take while the others are free."""
    for name, solution in dynamic_models(folder):
        symbols = _symbols(solution)
        shares = {each: sum(solution.accepts({each: n}) for n in range(1, LARGEST + 1)) / LARGEST for each in symbols}
        yield {
            "model": name,
            "exact": solution.exact,
            "inputs": " ".join(dict.fromkeys(map(str, solution.inputs))),
            "accepts": " and ".join(map(str, solution.conditions)) or "any size",
            "shares": ", ".join(f"{each} {share:.1%}" for each, share in shares.items()),
            "least share": min(shares.values()),
        }


def pooled(rows: Sequence[Row], by: str) -> Iterator[Row]:
    """One row for each kind of facts and each tool or stage: shares of all dims, and sums of the rest."""
    groups: dict[tuple[object, object], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["facts"], row[by]), []).append(row)
    for (facts, each), group in groups.items():
        counts = Counter({kind: round(sum(row[kind] * row["dims"] for row in group)) for kind in KINDS})
        sums = {key: sum(row[key] for row in group) for key in ("conditions", "z3 calls", "ms") if key in group[0]}
        yield {"facts": facts, by: each, "models": len(group), **_shares(counts), **sums}
