"""Each generator of tables: the resized export gives what the source's own export at the new size does."""

import subprocess
import sys
from math import prod
from pathlib import Path

import numpy as np
import pytest

import tosashape
from support import verified

ELEMENTS = {"float32": "f32", "float16": "f16", "int8": "i8", "int32": "i32"}
# By `mode:variant:HxW`, what PyTorch 2.13's interpolate makes of `x`, which is 1x2x4x5.
INTERPOLATED = dict(np.load(Path(__file__).parents[1] / "data/tables/interpolate.npz"))


class Program:
    """A value is its name and its type."""

    def __init__(self):
        self.inputs, self.lines = [], []

    def input(self, *sizes, element="f32"):
        self.inputs.append((f"%arg{len(self.inputs)}", tensor(sizes, element)))
        return self.inputs[-1]

    def op(self, name, operands, type, attributes=""):
        names, types = (", ".join(each[at] for each in operands) for at in (0, 1))
        self.lines.append(f'%{len(self.lines)} = "tosa.{name}"({names}) {{{attributes}}} : ({types}) -> {type}')
        return f"%{len(self.lines) - 1}", type

    def constant(self, array):
        array = np.asarray(array, "f4" if array.dtype == float else array.dtype)
        type = tensor(array.shape, ELEMENTS[array.dtype.name])
        return self.op("const", [], type, f'values = dense<"0x{array.tobytes().hex()}"> : {type}')

    def reshape(self, x, *sizes):
        values = f"values = dense<{list(sizes)}> : tensor<{len(sizes)}xindex>"
        return self.op("reshape", [x, self.op("const_shape", [], f"!tosa.shape<{len(sizes)}>", values)], tensor(sizes))

    def rows(self, *parts):
        """Concatenated along the first of two axes."""
        sizes = [[int(size) for size in type[7:].split("x")[:-1]] for _, type in parts]
        return self.op("concat", parts, tensor([sum(rows for rows, _ in sizes), sizes[0][1]]), "axis = 0 : i32")

    def plus(self, x, table):
        return self.op("add", [x, self.constant(table)], x[1])

    def times(self, x, table):
        return self.op("mul", [x, self.constant(table), self.constant(np.zeros(1, "i1"))], x[1])

    def model(self, *results):
        names, types = (", ".join(each[at] for each in results) for at in (0, 1))
        arguments, body = ", ".join(map(": ".join, self.inputs)), "\n".join(self.lines)
        return tosashape.parse(f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}")


def tensor(sizes, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"


def added(*tables):
    p = Program()
    x = p.input(*tables[0].shape, element=ELEMENTS.get(tables[0].dtype.name, "f32"))
    return p.model(*[p.plus(x, each) for each in tables])


def scores(table):
    """A table over pairs of the same positions."""
    p, n = Program(), table.shape[-1]
    x = p.input(n)
    pairs = p.op("sub", [p.reshape(x, 1, n, 1), p.reshape(x, 1, 1, n)], tensor([1, n, n]))
    table = table.reshape(-1, n, n)
    return p.model(p.op("add", [pairs, p.constant(table)], tensor(table.shape)))


def shapes_of(model):
    return [tuple(each.dims) for each in tosashape.solve(model).inputs]


def resized(old, new, *choose):
    return tosashape.solve(old, shapes_of(new), resize=True, choose=choose).apply()


def assert_becomes(old, new, *choose, tolerance=2e-5):
    verified((model := resized(old, new, *choose)).text)
    inputs = [np.random.default_rng(0).normal(size=shape).round() for shape in shapes_of(new)]
    for got, wanted in zip(model.run(*inputs), new.run(*inputs), strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-6, atol=tolerance, strict=True)


def asked(old, new):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        resized(old, new)
    return [[option.name for option in question.options] for question in caught.value.questions]


def sines(positions, count=8, base=1e4):
    """In f32, as a framework computes them."""
    angles = np.asarray(positions, "f4")[:, None] * (base ** -(np.arange(count) / count)).astype("f4")
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(len(angles), -1)


def grid(h, w):
    return np.indices((h, w), float)[::-1].transpose(1, 2, 0)


def detr(h, w):
    y, x = (sines(np.arange(1, n + 1) / (n + 1e-6) * 2 * np.pi) for n in (h, w))
    return np.concatenate(np.broadcast_arrays(y[:, None], x[None]), -1)


def shifted_windows(h, w):
    return np.equal(np.arange(h), h - 1)[:, None] * -100.0 + np.equal(np.arange(w), w - 1) * -7.0


def t5(distances, count=16, reach=128):
    far = np.abs(distances)
    coarse = count // 2 + (
        np.log(np.maximum(far, 1) / (count // 2)) / np.log(reach / (count // 2)) * (count // 2) + 1e-6
    )
    return np.where(far < count // 2, far, np.minimum(coarse, count - 1)).astype("i4") + count * (distances < 0)


def learned(*sizes):
    return np.random.default_rng(1).normal(size=sizes).astype("f4")


FREQUENCIES = np.array([1, 0.3, 0.21, 0.02, 0.0013], "f4")
LINES = {
    "steps": ("extend", lambda n: np.arange(n) / 8 - 1),
    "linspace": ("stretch", lambda n: np.linspace(-1, 1, n)),
    "centres": ("stretch", lambda n: (np.arange(n) + 0.5) / n),
    "over n": ("stretch", lambda n: np.arange(n) / n),
    "centred": ("extend:centre", lambda n: np.arange(n) - (n - 1) / 2),
    "recency": ("extend:end", lambda n: 0.9 ** np.arange(n)[::-1]),
    "running mean": ("extend", lambda n: 1 / np.arange(1, n + 1)),
    "hann": ("stretch", np.hanning),
    "sines": ("extend", lambda n: sines(np.arange(n) + 2)),
    "sines and a bias": ("extend", lambda n: sines(np.arange(n)) + learned(16)),
    "squeezed sines": ("stretch", lambda n: sines(np.arange(n) * 12 / n)),
    "any frequencies": ("extend", lambda n: np.tile(np.cos(np.arange(n, dtype="f4")[:, None] * FREQUENCIES), 2)),
}
MAPS = {
    "coordinates": ("stretch", lambda h, w: grid(h, w) / (w - 1, h - 1) * 2 - 1),
    "priors": ("stretch", lambda h, w: (grid(h, w) + 0.5) / (w, h)),
    "detr": ("stretch", detr),
    "swin": ("extend", shifted_windows),
}
PAIRS = {
    "band": ("extend", lambda i, j, n: np.where((j <= i) & (i - j < 6), 0, -np.inf)),
    "half": ("stretch:starts", lambda i, j, n: np.where((j <= i) & (i - j < n // 2), 0, -1e4)),
    "quarter": ("stretch:ends", lambda i, j, n: np.where(abs(i - j) <= n // 4, 0, -1e4)),
    "alibi": ("extend", lambda i, j, n: np.where(j <= i, np.multiply.outer([0.5, 0.3], j - i), -1e9)),
    "decay": ("extend", lambda i, j, n: np.tril(0.9 ** (i - j))),
    "clipped": ("extend", lambda i, j, n: learned(2, 9)[:, (i - j).clip(-4, 4) + 4]),
    "blocks": ("extend", lambda i, j, n: np.where(j // 4 <= i // 4, 0, -1e4)),
    "three blocks": ("stretch", lambda i, j, n: np.where(j // -(-n // 3) <= i // -(-n // 3), 0, -1e4)),
    "prefix": ("extend", lambda i, j, n: np.where((j <= i) | (j < 3), 0, -1e4)),
    "global token": ("extend", lambda i, j, n: np.where((abs(i - j) < 3) | (i * j == 0), 0, -1e4)),
}


@pytest.mark.parametrize("n", [7, 41])
@pytest.mark.parametrize("name", LINES)
def test_a_formula_along_one_axis(name, n):
    answer, table = LINES[name]
    assert_becomes(added(table(12)), added(table(n)), f"table={answer}")


@pytest.mark.parametrize("size", [(9, 5), (6, 13)])
@pytest.mark.parametrize("name", MAPS)
def test_a_formula_over_a_map(name, size):
    answer, table = MAPS[name]
    assert_becomes(added(table(6, 8)), added(table(*size)), f"table={answer}")


@pytest.mark.parametrize("n", [9, 41])
@pytest.mark.parametrize("name", PAIRS)
def test_a_function_of_two_positions(name, n):
    answer, entry = PAIRS[name]
    assert_becomes(*[scores(entry(*np.indices((each, each)), each)) for each in (12, n)], f"table={answer}")


def test_extend_against_stretch_is_a_question():
    old, new = (added(np.linspace(0, 1, n)) for n in (11, 21))
    assert asked(old, new) == [["extend", "stretch", "file"]]
    assert asked(added(sines(range(12))), added(sines(range(30)))) == [["extend", "stretch", "file"]]


def test_a_generator_that_misses_one_entry_is_not_offered():
    for table in sines(range(40)), np.arange(40, dtype="f4")[:, None] * FREQUENCIES:
        table[37, 1] += 1e-3
        [options] = asked(added(table), added(np.zeros((50, table.shape[1]))))
        assert not {"extend", "stretch"}.intersection(options)


def test_one_answer_serves_a_cosine_and_its_sine_far_beyond_the_export():
    old, new = (added(*sines(range(n), 32, 1e5).reshape(n, 32, 2).transpose(2, 0, 1)) for n in (24, 2048))
    assert_becomes(old, new, "table=extend", tolerance=3e-4)  # f32 rounds an angle of 2048 by 1.2e-4


def test_too_few_positions_to_tell_the_frequencies_are_refused():
    old, new = (added(LINES["any frequencies"][1](n)) for n in (12, 5000))
    with pytest.raises(tosashape.ShapeConflict, match="too few to tell its formula that far"):
        resized(old, new, "table=extend")


@pytest.mark.parametrize(
    ("stored", "tolerance"), [(lambda t: t.astype("f2"), 4e-3), (lambda t: np.rint(t * 99).astype("i1"), 1)]
)
def test_sines_in_a_coarse_type(stored, tolerance):
    def exported(n):
        p, table = Program(), stored(sines(range(n)))
        x = p.input(n, 16)
        return p.model(p.op("add", [x, p.op("cast", [p.constant(table)], x[1])], x[1]))

    assert_becomes(exported(24), exported(64), "table=extend", tolerance=tolerance)


def detector(h, w, is_folded, scale=1.0):
    p, sizes = Program(), [(h, w), (h // 2, w // 2)]
    boxes = p.rows(*[p.reshape(p.input(*each, 2), prod(each), 2) for each in sizes])
    grids = [(grid(*each) + 0.5).reshape(-1, 2) for each in sizes]
    anchors = p.constant(np.concatenate(grids)) if is_folded else p.rows(*map(p.constant, grids))
    strides = np.repeat([8 * scale, 16 * scale], list(map(prod, sizes)))[:, None]
    return p.model(p.times(p.op("add", [boxes, anchors], boxes[1]), strides))


@pytest.mark.parametrize("is_folded", [True, False])
@pytest.mark.parametrize("size", [(10, 14), (4, 4)])
def test_anchors_and_strides_need_no_answer(size, is_folded):
    assert_becomes(detector(6, 8, is_folded), detector(*size, is_folded))


def test_strides_that_may_be_normalised_are_asked_about():
    assert asked(detector(6, 8, True, 1 / 64), detector(10, 14, True)) == [["extend", "file"]]


@pytest.mark.parametrize("key", [key for key in INTERPOLATED if key != "x"])
def test_a_vit_is_interpolated_past_its_class_token_as_pytorch_does(key):
    def vit(table):
        p, (h, w) = Program(), table.shape[2:]
        tokens = p.rows(p.constant(learned(1, 2)), p.reshape(p.input(h, w, 2), h * w, 2))
        tokens = p.reshape(p.plus(tokens, np.concatenate([learned(2, 2)[1:], table.reshape(2, -1).T])), 1, h * w + 1, 2)
        return p.model(p.op("matmul", [tokens, p.constant(np.eye(2)[None]), *[p.constant(np.zeros(1))] * 2], tokens[1]))

    assert_becomes(vit(INTERPOLATED["x"]), vit(INTERPOLATED[key]), f"table={key.rpartition(':')[0]}")


@pytest.mark.parametrize(("rows", "index"), [(49, lambda d: (d.clip(-24, 24) + 24).astype("i4")), (32, t5)])
def test_an_index_of_relative_positions_stays_within_its_table(rows, index):
    def exported(n):
        p = Program()
        x, indices = p.input(n), index(np.subtract(*np.indices((n, n)))).astype("i4").reshape(1, -1)
        pairs = p.op("sub", [p.reshape(x, n, 1), p.reshape(x, 1, n)], tensor([n, n]))
        bias = p.op("gather", [p.constant(learned(1, rows, 1)), p.constant(indices)], tensor([1, n * n, 1]))
        return p.model(p.op("add", [pairs, p.reshape(bias, n, n)], pairs[1]))

    assert_becomes(exported(20), exported(150), "table=extend")


def rope_step(past, count=1, first=None, amplitude=1):
    p, first = Program(), past if first is None else first
    x, cache = p.input(count, 16), p.input(past, 16)
    halves = sines(np.arange(count) + first).reshape(count, 8, 2) * np.float32(amplitude)
    sin, cos = (p.times(x, np.tile(halves[..., at], 2)) for at in (0, 1))
    return p.model(p.rows(cache, p.op("add", [sin, cos], x[1])))


@pytest.mark.parametrize("amplitude", [1, 1.2])
@pytest.mark.parametrize("past", [5, 300])
def test_a_decode_step_takes_the_sines_of_its_new_position(past, amplitude):
    old, new = (rope_step(each, amplitude=amplitude) for each in (13, past))
    assert asked(old, new) == [["fixed", "length"]]
    assert_becomes(old, new, "position=length", tolerance=1e-4)
    assert_becomes(old, rope_step(past, first=13, amplitude=amplitude), "position=fixed")


@pytest.mark.parametrize("count", [6, 11])
def test_a_chunk_counts_on_from_its_cache(count):
    assert all("extend" in options for options in asked(rope_step(13, 6), rope_step(40, count)))
    assert_becomes(rope_step(13, 6), rope_step(40, count), "table=extend")


def test_a_table_from_a_file(tmp_path):
    np.save(path := tmp_path / "T.npy", learned(1, 9, 3).astype(float))
    assert_becomes(added(learned(5, 3)), added(learned(9, 3)), f"table=file:{path}")


def test_a_file_passes_over_a_table_of_another_shape_and_never_serves_two(tmp_path):
    np.save(path := tmp_path / "T.npy", learned(7, 9, 1))
    old, new = (added(grid(h, w), learned(h, w, 1)) for h, w in ((3, 4), (7, 9)))
    assert_becomes(old, new, f"table=file:{path}")
    with pytest.raises(tosashape.Error, match="answer each by its id"):
        resized(added(learned(3, 4, 1), -learned(3, 4, 1)), added(learned(7, 9, 1)), f"table=file:{path}")


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda file: np.save(file, learned(3, 9)), "has to be 9x3, and .* holds 3x9"),
        (
            lambda file: np.save(file, np.ones((9, 3), int)),
            "is of f32, which the int64 in .* does not fit: save floats",
        ),
        (lambda file: np.save(file, np.full((9, 3), 1e300)), "does not fit"),
        (lambda file: np.save(file, np.full((9, 3), None)), "one array of numbers"),
        (lambda file: np.savez(file, learned(9, 3)), "one array of numbers"),
        (lambda file: None, "one array of numbers"),
        (lambda file: Path(file.name).unlink(), "No such file"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, save, message):
    with (path := tmp_path / "T.npy").open("wb") as file:
        save(file)
    with pytest.raises(tosashape.Error, match=message):
        resized(added(learned(5, 3)), added(learned(9, 3)), f"table=file:{path}")


def test_a_symbol_has_its_shapes_but_no_table():
    solution = tosashape.solve(added(sines(range(12))), [("L", 16)], resize=True, choose="table=extend")
    assert str(solution.results[0].dims[0]) == "L"
    with pytest.raises(tosashape.Error, match="only for a size that is a number"):
        solution.apply()


def test_numpy_is_not_loaded_for_a_table_that_stays():
    p = Program()
    text = p.model(p.plus(p.input(4, 12, 16), sines(range(12))[None])).text
    code = "import sys, tosashape as t; t.solve(t.parse(sys.argv[1]), [(7, 12, 16)], resize=True).apply()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numpy' not in sys.modules", text], check=True)
