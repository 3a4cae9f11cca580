"""Writes docs/reference/ops.md from the rules: `python tests/helpers/op_reference.py`."""

import sys
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tosashape.rules.registry import COMMON_REQUIREMENTS, rules_in  # noqa: E402
from tosashape.rules.spec import LEVELS  # noqa: E402
from tosashape.solver.control_flow import calls, regions, variables  # noqa: E402

PAGE = ROOT / "docs" / "reference" / "ops.md"
MODULES = [import_module(f"tosashape.rules.{path.stem}") for path in sorted(ROOT.glob("tosashape/rules/[a-z]*.py"))]
FAMILIES = [(module, rules) for module in MODULES if (rules := rules_in(module))]
RULES = [rule for _, rules in FAMILIES for rule in rules]
STRUCTURAL = {
    ("tosa.cond_if", "tosa.while_loop", "scf.if", "scf.for", "scf.while"): regions.REQUIREMENTS,
    ("tosa.variable_read", "tosa.variable_write"): {"shape": variables.REQUIREMENT},
    ("func.call",): {"signature": calls.REQUIREMENT},
}
INTRODUCTION = """# Ops and their requirements

A diagnostic names the requirement that failed as `[op.id]`, such as `[conv2d.stride]`. Under each family's ops and
ids stands what the ids mean. Some differ [by version](versions.md). `python tests/helpers/op_reference.py` writes this
page from the rules.
"""


def table(head, rows):
    lines = [f"| {' | '.join(map(str, row))} |\n" for row in [head, *rows]]
    return "".join([lines[0], "|---" * len(head) + "|\n", *lines[1:]])


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def family(title, entries):
    """Ops with the same requirements share a row, and each requirement is worded once."""
    ops_by_requirements, ops_by_wording = {}, {}
    for names, requirements in entries:
        ops_by_requirements.setdefault(tuple(requirements), []).extend(names)
        for name, text in requirements.items():
            ops_by_wording.setdefault(name, {}).setdefault(text, []).extend(names)
    meanings = []
    for name, wordings in ops_by_wording.items():
        commonest = max(wordings, key=lambda text: len(wordings[text]))
        for text, ops in wordings.items():
            label = f"`{name}`" if text == commonest else f"`{name}` of {quoted(ops)}"
            meanings.append(f"- {label}: {text}\n".replace("*", "\\*"))
    rows = [(quoted(names), quoted(ids)) for ids, names in ops_by_requirements.items()]
    if not meanings:
        return [f"## {title}\n", rows[0][0] + "\n"]
    return [f"## {title}\n", table(["Ops", "Ids"], rows), "".join(meanings)]


def page():
    fields = [name for name in next(iter(LEVELS.values()))._fields if name not in ("name", "nesting")]
    limits = [(name.replace("_", " "), *[getattr(level, name) for level in LEVELS.values()]) for name in fields]
    parts = [
        INTRODUCTION,
        "## Any op\n",
        "".join(f"- `{name}`: {text}\n" for name, text in COMMON_REQUIREMENTS.items()),
        "With `--level`, these are the limits. A tensor must take fewer bytes than 2 to the power of the log2 size.\n",
        table(["Limit", *[f"`{name}`" for name in LEVELS]], limits),
    ]
    for module, rules in FAMILIES:
        title = module.__name__.rpartition(".")[2].replace("1_0", "1.0").replace("_", " ").capitalize()
        title = title.replace("Tflite", "TensorFlow Lite")
        parts += family(title, [(rule.names, rule.requires) for rule in rules])
    return "\n".join([*parts, *family("Control flow, variables and calls", STRUCTURAL.items())])


if __name__ == "__main__":
    PAGE.write_text(page())
