"""Writes docs/ops.md from the rules: `python tests/helpers/op_reference.py`."""

import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tosashape.rules.registry import COMMON_REQUIREMENTS, rules_in  # noqa: E402
from tosashape.rules.spec import LEVELS  # noqa: E402
from tosashape.solver.control_flow import calls, regions, variables  # noqa: E402

PAGE = ROOT / "docs" / "ops.md"
MODULES = [import_module(f"tosashape.rules.{path.stem}") for path in sorted(ROOT.glob("tosashape/rules/[a-z]*.py"))]
FAMILIES = [(module, rules) for module in MODULES if (rules := rules_in(module))]
RULES = [rule for _, rules in FAMILIES for rule in rules]
STRUCTURAL = {
    "`tosa.cond_if`, `tosa.while_loop`": regions.REQUIREMENTS,
    "`tosa.variable_read`, `tosa.variable_write`": {"shape": variables.REQUIREMENT},
    "`func.call`": {"signature": calls.REQUIREMENT},
}
INTRODUCTION = """# Ops and their requirements

A diagnostic names the requirement that failed as `[op.id]`, such as `[conv2d.stride]`. This page lists them all.
`python tests/helpers/op_reference.py` writes it from the rules. An op that is not here is stepped over and makes
the answer inexact, unless you [give it a rule](custom-rules.md). Some requirements differ
[by version](versions.md).
"""


def table(head, rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [head, ["---"] * len(head), *rows])


def listed(requirements):
    return "<br>".join(f"`{name}`: {text}".replace("*", "\\*") for name, text in requirements.items())


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def page():
    common = [(f"`{name}`", text) for name, text in COMMON_REQUIREMENTS.items()]
    fields = [name for name in next(iter(LEVELS.values()))._fields if name not in ("name", "nesting")]
    limits = [(name.replace("_", " "), *[getattr(level, name) for level in LEVELS.values()]) for name in fields]
    parts = [
        INTRODUCTION,
        "## Any op\n",
        table(["Id", "Requirement"], common),
        "With `--level`, these are the limits. A tensor must take fewer bytes than 2 to the power of the log2 size.\n",
        table(["Limit", *[f"`{name}`" for name in LEVELS]], limits),
    ]
    for module, rules in FAMILIES:
        title = module.__name__.rpartition(".")[2].replace("1_0", "1.0").replace("_", " ").capitalize()
        title = title.replace("Tflite", "TensorFlow Lite")
        rows = [(quoted(rule.names), ", ".join(rule.operands), listed(rule.requires)) for rule in rules]
        parts += [f"## {title}\n", module.__doc__.splitlines()[0] + "\n", table(["Ops", "Operands", "Requires"], rows)]
    rows = [(names, listed(requirements)) for names, requirements in STRUCTURAL.items()]
    return "\n".join([*parts, "## Control flow, variables and calls\n", table(["Ops", "Requires"], rows)])


if __name__ == "__main__":
    PAGE.write_text(page())
