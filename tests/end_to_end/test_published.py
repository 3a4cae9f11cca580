"""Published .tflite files at batch 3 and at other sizes, beside LiteRT."""

import os
import re
from typing import NamedTuple

import numpy as np
import pytest

import tosashape
from support import SHARED, cli, needs_shared, tool

pytestmark = needs_shared

PUBLISHED = SHARED / "upstream" / "published"
POSE_MAPS = "float_heatmaps,float_short_offsets,float_mid_offsets"


class Published(NamedTuple):
    input: tuple
    dtype: str
    answers: str
    sizes: list  # a larger, a smaller and an odd one
    results: object  # their shapes without the batch, by height and width
    cut: tuple = ()


def strided(size, stride):
    return -(-size // stride)


MODELS = {
    "kws_int8": Published((49, 10, 1), "int8", "--padding same", [(99, 20), (25, 6), (60, 13)], lambda h, w: [(12,)]),
    "vww_int8": Published(
        (96, 96, 3), "int8", "--padding same", [(128, 160), (64, 64), (101, 75)], lambda h, w: [(2,)]
    ),
    "deeplab_u8": Published(
        (513, 513, 3),
        "uint8",
        "--padding same --choose resize.1=factor --choose resize.2=match",
        [(641, 577), (257, 321), (300, 403)],
        lambda h, w: [(h, w)],
    ),
    "posenet_u8": Published(
        (353, 481, 3),
        "uint8",
        "--padding same",
        [(481, 641), (257, 321), (301, 403)],
        lambda h, w: [(strided(h, 16), strided(w, 16), channels) for channels in (17, 34, 64)],
        ("--to", POSE_MAPS),
    ),
    "selfie": Published(
        (256, 256, 3),
        "float32",
        "--padding same --choose pool=cells",
        [(320, 384), (144, 256), (250, 187)],
        lambda h, w: [(h + h % 2, w + w % 2, 1)],
    ),
    "face_sparse": Published(
        (192, 192, 3),
        "float32",
        "--padding symmetric",
        [(256, 320), (128, 96), (201, 155)],
        lambda h, w: [(4 * strided(h, 8) * strided(w, 8), channels) for channels in (16, 1)],
    ),
}
every_size = pytest.mark.parametrize(
    ("name", "shape"),
    [
        pytest.param(name, shape, id=f"{name}-{'x'.join(map(str, shape))}")
        for name, model in MODELS.items()
        for shape in [(3, *model.input), *[(1, *size, model.input[2]) for size in model.sizes]]
    ],
)


@pytest.fixture(autouse=True)
def converter(monkeypatch):
    folder = os.path.dirname(tool("tosa-converter-for-tflite"))
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def resized(name, out, *flags):
    done = cli("infer", PUBLISHED / f"{name}.tflite", "--resize", *flags, "-o", out)
    assert done.returncode == 0, done.stderr
    return done.stderr


def answered(name, shape, out):
    model = MODELS[name]
    answers = model.answers.split() if shape[1:] != model.input else []
    resized(name, out, *model.cut, "-i", f"arg0:{list(shape)}", *answers)
    return tosashape.load(out)


@every_size
def test_it_has_the_sources_shapes(name, shape, tmp_path):
    solution = tosashape.solve(answered(name, shape, tmp_path / "out.mlir"))
    assert solution.exact
    assert solution.results == [(shape[0], *dims) for dims in MODELS[name].results(*shape[1:3])]


@pytest.mark.parametrize(("shape", "flags"), [((3, 1, 257), []), ((1, 9, 257), ["--choose", "batch=length"])])
def test_the_int8_lstm_takes_a_batch_and_a_length(shape, flags, tmp_path):
    resized("dtln_int8", out := tmp_path / "out.mlir", "-i", f"arg0:{list(shape)}", *flags)
    assert tosashape.solve(tosashape.load(out)).results == [shape]


def test_the_cut_that_posenets_refusal_suggests_frees_it(tmp_path):
    flags = ["-i", "arg0:3x353x481x3"]
    refused = cli("infer", PUBLISHED / "posenet_u8.tflite", "--resize", *flags)
    resized("posenet_u8", out := tmp_path / "out.mlir", *flags, *re.search(r"--to \S+", refused.stderr)[0].split())
    assert set(map(tuple, tosashape.solve(tosashape.load(out)).results)) == {(3, 23, 31, n) for n in (17, 34, 64)}


def test_mediapipes_op_takes_a_batch_while_the_size_is_open():
    solution = tosashape.solve(tosashape.load(PUBLISHED / "selfie.tflite"), resize=True)
    assert list(map(str, solution.results[0])) == ["N", "H", "W", "1"]


def test_the_flags_that_check_prints_give_the_same_model(tmp_path):
    shape = (1, 250, 187, 3)
    x = picture(shape, "float32")
    np.savez(data := tmp_path / "data.npz", in0=x, out0=answered("selfie", shape, tmp_path / "out.mlir").run(x)[0])
    note = resized("selfie", checked := tmp_path / "checked.mlir", "--check", data, "--tolerance", "0.01%")
    flags = re.search(r"matches with (.*): largest", note)[1].split()
    resized("selfie", chosen := tmp_path / "chosen.mlir", "-i", f"arg0:{list(shape)}", *flags)
    assert chosen.read_bytes() == checked.read_bytes()


@every_size
def test_check_alone_finds_the_numbers_of_litert(name, shape, tmp_path):
    pytest.importorskip("ai_edge_litert")
    from litert_reference import outputs_at_any_size

    model = MODELS[name]
    x = picture(shape, model.dtype)
    if name == "kws_int8":  # features near their zero point, or one class takes all
        x = np.random.default_rng(1).normal(83, 4, shape).astype("int8")
    wanted = outputs_at_any_size(PUBLISHED / f"{name}.tflite", x)
    assert all(np.ptp(each.astype("float64")) > 0.5 for each in wanted), "a wrong model would match flat outputs too"
    wanted = [(each - 128).astype("int8") for each in wanted] if model.cut else wanted
    np.savez(data := tmp_path / "data.npz", in0=x, **{f"out{at}": each for at, each in enumerate(wanted)})
    exactly = [] if model.dtype == "float32" else ["--tolerance", "0"]
    resized(name, tmp_path / "checked.mlir", *model.cut, "--check", data, *exactly)
    answered(name, shape, chosen := tmp_path / "chosen.mlir")
    done = cli("run", chosen, data, *exactly)
    assert done.returncode == 0, done.stdout


def picture(shape, dtype):
    """A head and shoulders before a wall, which is enough for the segmenters to find a person."""
    y, x = np.meshgrid(*[np.linspace(0, 1, size) for size in shape[1:3]], indexing="ij")
    ovals = [  # the centre, the radii and the colour
        (1.0, 0.5, 0.42, 0.38, (0.15, 0.2, 0.45)),
        (0.56, 0.5, 0.1, 0.07, (0.75, 0.55, 0.45)),
        (0.29, 0.5, 0.2, 0.17, (0.2, 0.12, 0.08)),
        (0.36, 0.5, 0.19, 0.14, (0.87, 0.67, 0.56)),
        (0.33, 0.44, 0.013, 0.025, (0.15, 0.1, 0.1)),
        (0.33, 0.56, 0.013, 0.025, (0.15, 0.1, 0.1)),
        (0.41, 0.5, 0.012, 0.022, (0.7, 0.48, 0.4)),
        (0.47, 0.5, 0.014, 0.05, (0.65, 0.3, 0.3)),
    ]
    image = np.full(shape, 0.8)
    for shift, sample in enumerate(image):
        for row, column, height, width, colour in ovals:
            inside = ((y - row) / height) ** 2 + ((x - column - 0.05 * shift) / width) ** 2 < 1
            sample[inside] = colour[: shape[3]]
    image += np.random.default_rng(0).uniform(-0.02, 0.02, shape)
    return (image if dtype == "float32" else image * 255 + np.iinfo(dtype).min).astype(dtype)
