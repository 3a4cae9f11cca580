"""A random use of `infer`: a program, flags, facts that hold in its known run, and a grid of inputs to try."""

import shlex
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
import runnable_programs
from interpreter_parser import read_type
from program_writer import TOOLS, sample

LAXER = {"--floor-division": "floor_division", "--equalize-ranks": "equalize_ranks", "--forget": "forget"}
PADDINGS = ["--padding=as-written", "--padding=symmetric", "--padding=same"]
STRIDE_FLAGS = {"--floor-division", *PADDINGS}
# Each flag's keywords for `solve`, and for `apply`.
FLAGS = {flag: ({keyword: True}, {}) for flag, keyword in LAXER.items()} | {
    **{flag: ({"padding": flag.partition("=")[2]}, {}) for flag in PADDINGS},
    "--keep-signature": ({}, {"keep_signature": True}),
    "--no-fold": ({}, {"fold": False}),
    "--static": ({}, {"static": True}),
    "--reassociate": ({}, {"reassociate": True}),
    "--annotate": ({}, {"annotate": True}),
    "--spec=1.0": ({"spec": "1.0"}, {"stamp": True}),
    "--spec=1.1": ({"spec": "1.1"}, {"stamp": True}),
    "--level=8k": ({"level": "8k"}, {}),
}
FACT_KEYWORDS = {
    "--input": "inputs",
    "--result": "results",
    "--shape": "shapes",
    "--value": "values",
    "--assume": "assume",
    "--set": "set",
}
_EXCLUSIVE = [{"--forget", "--keep-signature"}, {"--spec=1.0", "--spec=1.1"}, STRIDE_FLAGS]
_FAVOURITE_STEPS = {
    **dict.fromkeys(STRIDE_FLAGS, (runnable_programs.window, runnable_programs.window, runnable_programs.resize)),
    "--equalize-ranks": [runnable_programs.broadcast],
    "--reassociate": [runnable_programs.reshape_chain, runnable_programs.round_trip],
    "--keep-signature": [runnable_programs.pinning_slice],
}
LARGEST_SIZE = 12


class Fact(NamedTuple):
    flag: str
    text: str
    holds: Callable  # of a run's values, by name
    is_in_types: bool = False  # whether the input types that are written say all of it


class Case(NamedTuple):
    seed: int
    text: str
    tool: str
    flags: tuple
    facts: tuple
    grid: list  # lists of inputs, of which the first is accepted and satisfies the facts

    @property
    def laxness(self):
        return _laxness(self.flags)

    @property
    def command(self):
        facts = [word for fact in self.facts for word in (fact.flag, fact.text)]
        return shlex.join(["infer", *self.flags, *facts])


def _laxness(flags):
    """The other modes of padding stand for a framework that a random program does not have."""
    floors = {"floor_division": True} if "--padding=as-written" in flags else {}
    return {keyword: True for flag, keyword in LAXER.items() if flag in flags} | floors


def _shape_fact(flag, key, name, dims):
    def holds(values):
        shape = values[name].shape
        return len(shape) == len(dims) and all(dim in ("?", size) for dim, size in zip(dims, shape))

    return Fact(flag, f"{key}:[{', '.join(map(str, dims))}]", holds, is_in_types=flag == "--input")


def _partly(w, name):
    return ["?" if w.one_in(3) else size for size in w.shape_of(name)]


def _input_numbers(w, name, dims):
    return _shape_fact("--input", name[1:], name, dims)


def _input_symbols(w, name):
    """One symbol, in each of some dims as `scale*k + rest`."""
    shape = w.shape_of(name)
    k = w.random.randint(1, min(max(shape), 3))
    forms = {axis: divmod(size, k) for axis, size in enumerate(shape) if size >= k and not w.one_in(3)}
    dims = ["{}*k + {}".format(*forms[axis]) if axis in forms else "?" for axis in range(len(shape))]

    def holds(values):
        sizes = values[name].shape
        fits = (all(sizes[axis] == a * k + b for axis, (a, b) in forms.items()) for k in range(max(sizes) + 1))
        return len(sizes) == len(shape) and any(fits)

    return Fact("--input", f"{name[1:]}:[{', '.join(dims)}]", holds)


def _assumption(w, places):
    (x, i), (y, j) = w.random.choice(places), w.random.choice(places)
    a, b, n = w.shape_of(x)[i], w.shape_of(y)[j], w.random.randint(2, 4)
    forms = [f"A % {n} == {a % n}"] * 3 + [f"A // {n} == {a // n}", f"A <= {a + n - 2}", f"A >= {a}", f"A == {a}"]
    form = w.random.choice([*forms, f"A + {b} == B + {a}"])

    def holds(values):
        return eval(form, {"A": values[x].shape[i], "B": values[y].shape[j]})

    return Fact("--assume", form.replace("A", f"{x}[{i}]").replace("B", f"{y}[{j}]"), holds)


def _assumed_entry(w, name):
    number = w.known[name].item()
    return Fact("--assume", f"{name}[0] == {number}", lambda values: values[name].item() == number)


def _setting(w, x, axis):
    size = w.shape_of(x)[axis]
    return Fact("--set", f"{x[1:]}_{axis}={size}", lambda values: values[x].shape[axis] == size, is_in_types=True)


def _contents(w, name):
    entries = w.known[name].tolist()
    return Fact("--value", f"{name}:{entries}", lambda values: values[name].tolist() == entries)


def _dims(w, names):
    """Each (name, axis, declared size) of the ranked ones."""
    return [(x, axis, size) for x in names for axis, size in enumerate(read_type(w.types[x]).dims or ())]


def _random_fact(w, results, flag):
    """None if the program has nothing for this flag to speak of."""
    pick = w.random.choice
    inputs = [x for x in w.inputs if x in w.tensors]
    if flag == "--input":
        x = pick(inputs)
        return _input_symbols(w, x) if w.one_in(2) else _input_numbers(w, x, _partly(w, x))
    if flag == "--result":
        x = pick(results)
        return _shape_fact(flag, results.index(x), x, _partly(w, x))
    if flag == "--shape":
        x = pick(w.tensors)
        return _shape_fact(flag, x, x, _partly(w, x))
    if flag == "--value":
        return _contents(w, pick(w.scalars)) if w.scalars else None
    if flag == "--assume" and w.scalars and not w.one_in(3):
        return _assumed_entry(w, pick(w.scalars))
    # Under --forget only an input is sure to have a rank.
    named = inputs if flag == "--set" or w.laxness.get("forget") or w.one_in(2) else w.tensors
    places = [(x, axis) for x, axis, size in _dims(w, named) if size is None]
    if not places:
        return None
    return _setting(w, *pick(places)) if flag == "--set" else _assumption(w, places)


def _random_facts(w, results, flags):
    needs_sizes = "--static" in flags or (STRIDE_FLAGS & set(flags) and not w.one_in(3))
    if needs_sizes or w.one_in(10):
        return [_input_numbers(w, x, w.shape_of(x)) for x in w.inputs if x in w.tensors]
    kinds = w.random.sample(list(FACT_KEYWORDS), w.random.choice([0, 0, 1, 1, 1, 2]))
    if w.one_in(5):
        kinds.append("--assume")
    return [fact for flag in kinds if (fact := _random_fact(w, results, flag))]


def _grid(w):
    """The known input; each `?` varied alone, and with the dims that equal it; then all of them at random."""
    tensors = [x for x in w.inputs if x in w.tensors]
    known = {(x, axis): size for x in tensors for axis, size in enumerate(w.shape_of(x))}
    static = [(x, axis) for x, axis, size in _dims(w, tensors) if size]
    free = [place for place in known if place not in static]
    groups = [[place] for place in free]
    groups += [[place for place in free if known[place] == size] for size in sorted(set(known.values()))]
    changes = [dict.fromkeys(group, size) for group in groups for size in range(1, LARGEST_SIZE + 1)]
    changes = w.random.sample(changes, min(len(changes), 48))
    changes += [{place: w.random.choice([1, known[place], w.random.randint(2, 6)]) for place in free} for _ in range(8)]

    def point(change, flipped):
        sizes = known | change
        shapes = {x: tuple(sizes[x, axis] for axis in range(len(w.shape_of(x)))) for x in tensors}
        return tuple(shapes[x] if x in tensors else bool(w.known[x]) != flipped for x in w.inputs)

    points = dict.fromkeys(point(change, flipped) for change in [{}, *changes] for flipped in (False, True))
    return [[np.array(each) if isinstance(each, bool) else sample(each) for each in inputs] for inputs in points]


def _random_flags(random):
    while True:
        flags = random.sample(list(FLAGS), random.choice([0, 1, 1, 1, 2, 2, 3]))
        if all(len(group & set(flags)) < 2 for group in _EXCLUSIVE):
            return tuple(flags)


def random_case(seed):
    random = Random(seed)
    flags = _random_flags(random)
    favourites = [step for flag in flags for step in _FAVOURITE_STEPS.get(flag, [])]
    w, text, results = runnable_programs.random_program(random, _laxness(flags), favourites)
    return Case(seed, text, TOOLS[w.form], flags, tuple(_random_facts(w, results, flags)), _grid(w))
