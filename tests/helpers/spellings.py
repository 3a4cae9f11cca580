"""Other ways to write one program, and what the reader must make of them all."""

import re
from pathlib import Path

import tosashape
from tosashape.ir.formats.text.reader import read_module

_TOKEN = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|\{-#|#-\}|->|[!#][\w.]+<[^<>]*(?:<[^<>]*>[^<>]*)*>|-?[0-9.]+[eE][-+][0-9]+'
    r"|[%#@^!][\w$.-]+(?:#[0-9]+)?|-?[\w$.?*]+|\S"
)


def sample(name):
    return (Path(__file__).parents[1] / "data" / "eras" / f"{name}.mlir").read_text()


def fault(name):
    return (Path(__file__).parents[1] / "data" / "faults" / f"{name}.mlir").read_text()


def tokens(text):
    """Between any two of these, MLIR allows blanks and comments."""
    return [token for token in _TOKEN.findall(text) if not token.startswith("//")]


def structure(module):
    """All that was read, as plain data."""

    def op_structure(op):
        form = op.form
        text = re.sub(r"%[\w$.#-]+", "%", form.text)  # a shared form holds the operand names of its first op
        return (
            (form.name, form.written_name, form.generic, form.guessed, text, form.outs, sorted(form.mentions)),
            (form.operand_types, form.result_types, op.start, op.end, list(module.uses(op)), len(op.regions)),
            [(value.name, value.type, value.owner.start) for value in op.operands + op.results],
        )

    return [op_structure(op) for ops in (module.ops, *(each.body.walk() for each in module.functions)) for op in ops]


def reading(source, reuse_forms):
    try:
        return structure(read_module(source, reuse_forms))
    except tosashape.ReadError as error:
        return str(error)


def answer(model, *args, **options):
    """What a solve says, without the names of values, which tools change."""
    solution = tosashape.solve(
        model if isinstance(model, tosashape.Model) else tosashape.parse(model), *args, **options
    )
    return [
        (each.name, each.spec, each.exact, each.input_names, str(each.inputs), str(each.results), str(each.conditions))
        for each in solution.functions
    ]


def rewritten(text, *args, **options):
    return tosashape.solve(tosashape.parse(text), *args, **options).apply().text
