"""Other ways to write one program, and what the reader must make of them all."""

import re

_TOKEN = re.compile(
    r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|\{-#|#-\}|->|[!#][\w.]+<[^<>]*(?:<[^<>]*>[^<>]*)*>|-?[0-9.]+[eE][-+][0-9]+'
    r"|[%#@^!][\w$.-]+|-?[\w$.?*]+|\S"
)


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
