"""What tests share: where the outside material and the real tools are, and short ways to build and run programs."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tosashape

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SHARED = ROOT.parent / "shared"
MODELS = SHARED / "models"
MANIFEST = json.loads((MODELS / "manifest.json").read_text()) if MODELS.is_dir() else []

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")

VALIDATE_1_0 = (
    "--tosa-attach-target=specification_version=1.0 profiles=pro_int,pro_fp level=none "
    "extensions=int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround",
    "--tosa-validate=strict-op-spec-alignment",
)


def tool(name):
    """The path of a real tool. The test skips without it."""
    package = importlib.util.find_spec("tosa_tools")
    folders = [os.path.join(folder, "bin") for folder in package.submodule_search_locations] if package else []
    folders.append(os.path.dirname(sys.executable))  # the environment need not be activated
    return shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name) or pytest.skip(f"{name} is absent")


def run_tool(name, text, *flags):
    return subprocess.run([tool(name), *flags], input=text, capture_output=True, text=True, check=False)


def verified(text, name="mlir-opt-22", *flags):
    """What the tool prints for a program that it accepts."""
    done = run_tool(name, text, "--allow-unregistered-dialect", *flags)
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout


def toolchain(entry):
    """The tool that reads a manifest entry's syntax."""
    return "tosa-opt" if entry["file"].startswith("executorch") else "mlir-opt-22"


def cli(*args, stdin=None, **options):
    """Run the command line in a process of its own."""
    command = [sys.executable, "-m", "tosashape", *map(str, args)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **options.pop("env", {})}
    options.setdefault("text", not isinstance(stdin, bytes))
    return subprocess.run(command, input=stdin, capture_output=True, check=False, env=environment, **options)


def solve(text, *args, **options):
    return tosashape.solve(tosashape.parse(text), *args, **options)


def texts(items):
    return [str(item) for item in items]


def evaluate(expression, **symbols):
    """A printed dim or condition, judged by Python itself."""
    logs = {"log2_floor": lambda x: x.bit_length() - 1, "log2_ceil": lambda x: (x - 1).bit_length()}
    return eval(str(expression), logs | symbols)


def bind(solution, inputs):
    """The symbols' values at these input shapes, or None if the solution does not accept them."""
    pairs = [pair for shape, sizes in zip(solution.inputs, inputs) for pair in zip(shape, sizes)]
    symbols = {str(dim): size for dim, size in pairs if str(dim).isidentifier()}
    fits = all(evaluate(dim, **symbols) == size for dim, size in pairs)
    return symbols if fits and all(evaluate(each, **symbols) for each in solution.conditions) else None


def one_op(name, operands, results="*xf32", attributes="", module=""):
    """A program of one op, in generic form.

    An operand is a tensor type without its brackets, which becomes an input; a list, which becomes a `const_shape`;
    or a (type, literal) pair, which becomes a `const`. An int result is a shape of that length.
    """
    arguments, lines, types = [], [], []
    for index, operand in enumerate(operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            values = f"dense<{operand or ''}> : tensor<{len(operand)}xindex>"
            lines.append(f'%v{index} = "tosa.const_shape"() <{{values = {values}}}> : () -> {types[-1]}')
        elif isinstance(operand, tuple):
            types.append(f"tensor<{operand[0]}>")
            lines.append(
                f'%v{index} = "tosa.const"() <{{values = dense<{operand[1]}> : {types[-1]}}}> : () -> {types[-1]}'
            )
        else:
            types.append(f"tensor<{operand}>")
            arguments.append(f"%v{index}: {types[-1]}")
    results = results if isinstance(results, list) else [results]
    outputs = [f"!tosa.shape<{each}>" if isinstance(each, int) else f"tensor<{each}>" for each in results]
    names = ", ".join(f"%r{index}" for index in range(len(outputs)))
    uses = ", ".join(f"%v{index}" for index in range(len(operands)))
    name = name if "." in name else f"tosa.{name}"
    op = f'"{name}"({uses}) {{{attributes}}} : ({", ".join(types)}) -> ({", ".join(outputs)})'
    lines += [f"{names} = {op}", f"return {names} : {', '.join(outputs)}"] if outputs else [op, "return"]
    body = "".join(f"  {line}\n" for line in lines)
    function = f"func.func @main({', '.join(arguments)}) -> ({', '.join(outputs)}) {{\n{body}}}\n"
    return f"module attributes {{{module}}} {{\n{function}}}\n" if module else function
