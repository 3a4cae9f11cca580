"""Plants one fault in a model's text. Each planter gives the lines that it could change, with their changed text."""

import random
import re

import tosashape


def _changed(pattern, change, lines, chance, keep=lambda line: True):
    """The line and the text of one match, with its first group changed."""
    places = [(at, match) for at, line in enumerate(lines) if keep(line) for match in re.finditer(pattern, line[-600:])]
    if not places:
        return None
    at, match = chance.choice(places)
    start = max(len(lines[at]) - 600, 0)
    return at, lines[at][: start + match.start(1)] + str(change(int(match[1]))) + lines[at][start + match.end(1) :]


def declared_dim(lines, chance):
    pattern = r"(?<=[<x])([0-9]+)(?=x[^>]*>$)"
    return _changed(
        pattern, lambda size: size + 1, lines, chance, lambda line: "= tosa." in line and "const" not in line
    )


def stride(lines, chance):
    return _changed(r"stride(?: = array<i64: |\(\[)([0-9]+)", lambda step: 1 if step > 1 else 2, lines, chance)


def reshape_constant(lines, chance):
    used = set(re.findall(r"tosa\.reshape %\w+, (%\w+)", "\n".join(lines)))
    pattern = r"dense<\[[^]]*?\b(?<!-)([0-9]+)\]>"
    return _changed(pattern, lambda size: size + 1, lines, chance, lambda line: line.split(" = ")[0].strip() in used)


def weight_channels(lines, chance):
    """The weight's type changes at its uses too, as if it had been exported so."""
    weights = set(re.findall(r"tosa\.conv2d %\w+, (%\w+)", "\n".join(lines)))
    defined = [at for at, line in enumerate(lines) if line.split(" = ")[0].strip() in weights and "tosa.const" in line]
    if not defined:
        return None
    at = chance.choice(defined)
    name, old = lines[at].split(" = ")[0].strip(), re.search(r"tensor<[^>]*>$", lines[at])[0]
    new = re.sub(r"([0-9]+)(x\w?[a-z][0-9]+>)$", lambda match: f"{int(match[1]) + 1}{match[2]}", old)
    for use, line in enumerate(lines):
        if f"{name}," in line:
            lines[use] = line.replace(f", {old}", f", {new}", 1)
    return at, lines[at].replace(old, new)


PLANTERS = [declared_dim, stride, reshape_constant, weight_channels]


def plant(path, planter, seed):
    """The faulty model and the number of the changed line, or None if the model has no place for this fault."""
    lines = path.read_text().split("\n")
    lines = [line.partition(" loc(")[0] if line.startswith(" ") and "func" not in line else line for line in lines]
    if (found := planter(lines, random.Random(seed))) is None:
        return None
    lines[found[0]] = found[1]
    return tosashape.parse("\n".join(lines), path.name), found[0] + 1
