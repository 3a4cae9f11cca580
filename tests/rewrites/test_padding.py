"""`--padding`: models that were exported at one remainder, run at another beside NumPy or their source framework."""

import itertools
import random
import re

import numpy as np
import pytest
from interpreter import run
from windows_in_numpy import arrays, windows

import tosashape
from support import EXAMPLES, MODELS, ROOT, cli, needs_shared, solve, texts, verified
from tosashape.rewrites import MissingFacts
from tosashape.rewrites.padding.restoring import Export
from tosashape.solver.problem import Problem
from tosashape.solver.result import Result
from tosashape.solving import options_for

DATA = ROOT / "tests/data/padding"
SYMMETRIC = (
    "the shapes fit with --padding symmetric, if the model is from PyTorch, or from Keras with VALID or ZeroPadding"
)
SAME = "the shapes fit with --padding same, if the model is from TensorFlow or Keras with SAME"


class Program:
    """Float ops on values that are (name, dims) pairs. With `dynamic`, no type tells the sizes that were exported."""

    def __init__(self, dims, dynamic=False):
        self.lines, self.dynamic = [], dynamic
        self.input = "%x", tuple(dims)

    def type(self, value):
        name, dims = value
        if name.startswith("%s"):
            return f"!tosa.shape<{dims}>"
        hidden = self.dynamic and not name.startswith("%c")
        return "tensor<" + "".join("?x" if hidden else f"{size}x" for size in dims) + "f32>"

    def op(self, name, operands, dims, attributes="", kind="v"):
        value = f"%{kind}{len(self.lines)}", dims
        uses, types = ", ".join(use for use, _ in operands), ", ".join(map(self.type, operands))
        self.lines.append(f'{value[0]} = "tosa.{name}"({uses}) {{{attributes}}} : ({types}) -> {self.type(value)}')
        return value

    def constant(self, array):
        values = f"values = dense<{np.asarray(array, float).tolist()}> : {self.type(('%c', np.shape(array)))}"
        return self.op("const", [], np.shape(array), values, "c")

    def shape(self, entries):
        values = f"values = dense<{list(entries)}> : tensor<{len(entries)}xindex>"
        return self.op("const_shape", [], len(entries), values, "s")

    def size(self, value, axis):
        return self.op("dim", [value], 1, f"axis = {axis} : i32", "s")

    def less(self, value, cuts):
        dims = tuple(size - cut for size, cut in zip(value[1], cuts))
        sizes = self.shape(dims)
        if self.dynamic:
            whole = self.op("concat_shape", [self.size(value, at) for at in range(len(dims))], len(dims), kind="s")
            sizes = self.op("sub_shape", [whole, self.shape(cuts)], len(dims), kind="s")
        return self.op("slice", [value, self.shape([0] * len(dims)), sizes], dims)

    def pad(self, value, ends):
        dims = tuple(size + sum(pair) for size, pair in zip(value[1], ends))
        return self.op("pad", [value, self.shape([*itertools.chain(*ends)]), self.constant([0])], dims)

    def transpose(self, value, perms):
        listed = ", ".join(map(str, perms))
        return self.op("transpose", [value], tuple(value[1][at] for at in perms), f"perms = array<i32: {listed}>")

    def window(self, name, value, kernel, stride, pad, dilation=(1, 1), weight=None):
        axes = zip(value[1][1:], kernel, stride, pad[::2], pad[1::2], dilation)
        sizes = [(size + a + b - (k - 1) * gap - 1) // step + 1 for size, k, step, a, b, gap in axes]
        operands, lists = [value], {"kernel": kernel, "stride": stride, "pad": pad}
        if weight is not None:
            operands += [self.constant(weight), self.constant([0])]
            lists = {"dilation": dilation, "stride": stride, "pad": pad}
        attributes = [] if "max" in name else ["acc_type = f32"]
        operands += [self.constant([0]) for _ in range(2 * len(attributes))]
        if "adaptive" in name:
            operands += map(self.shape, lists.values())
        else:
            attributes.append(arrays(**lists))
        return self.op(name, operands, (value[1][0], *sizes, value[1][-1]), ", ".join(attributes))

    def text(self, *results):
        names, types = ", ".join(name for name, _ in results), ", ".join(map(self.type, results))
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {names} : {types}"])
        return f"func.func @main(%x: {self.type(self.input)}) -> ({types}) {{\n{body}}}\n"


class Layer:
    """A random convolution or pool on channels-first data, as a framework runs it and as an exporter writes it."""

    def __init__(self, name, mode, seed):
        self.name, self.mode, self.random = name, mode, random.Random(f"{name} {seed}")
        draw, is_pool = self.random.randint, "pool" in name
        self.axes = axes = range(3 if name == "conv3d" else 2)
        self.kernel, self.stride = [draw(1, 4) for _ in axes], [draw(1 + (at == 0), 4) for at in axes]
        self.dilation = [1 if is_pool else draw(1, 2) for _ in axes]
        self.extents = [(size - 1) * gap + 1 for size, gap in zip(self.kernel, self.dilation)]
        self.padding = [draw(0, extent // 2) for extent in self.extents]
        self.pads_first = mode == "symmetric" and draw(0, 1)  # as for count_include_pad or ZeroPadding
        dims = (*self.kernel, 2, 1) if name.startswith("depthwise") else (2, *self.kernel, 2)
        self.weight = None if is_pool else np.random.default_rng(seed).integers(-3, 4, dims)

    def image(self):
        dims = 1, 2, *[extent + self.random.randint(1, 9) for extent in self.extents]
        return np.random.default_rng(0).integers(-9, 9, dims).astype(np.float32)

    def ends(self, sizes):
        if self.mode == "symmetric":
            return [(amount, amount) for amount in self.padding]
        axes = zip(sizes, self.extents, self.stride)
        totals = [max((-(-size // step) - 1) * step + extent - size, 0) for size, extent, step in axes]
        return [(total // 2, total - total // 2) for total in totals]

    def in_the_framework(self, image):
        pad, fill = [*itertools.chain(*self.ends(image.shape[2:]))], np.nan
        fill = 0 if self.pads_first or self.weight is not None else fill
        view = windows(np.moveaxis(image, 1, -1), self.kernel, self.stride, pad, self.dilation, fill)
        if self.weight is None:
            return (np.nanmean if "avg" in self.name else np.nanmax)(view, axis=(-2, -1))
        if self.name.startswith("depthwise"):
            return np.einsum("nhwcij,ijc->nhwc", view, self.weight[..., 0])
        return np.tensordot(view, np.moveaxis(self.weight, [0, -1], [-1, 0]), len(self.kernel) + 1)

    def exported(self, dims, dynamic):
        program, ends, cuts = Program(dims, dynamic), self.ends(dims[2:]), []
        for at, (size, extent, step, (before, after)) in enumerate(zip(dims[2:], self.extents, self.stride, ends)):
            remainder = (size + before + after - extent) % step
            ends[at] = before, max(after - remainder, 0)
            cuts.append(max(remainder - after, 0))
        value = program.input
        for at, cut in enumerate(cuts):
            value = program.less(value, [0, 0, *[cut * (at == each) for each in self.axes]]) if cut else value
        if self.pads_first:
            value, ends = program.pad(value, [(0, 0), (0, 0), *ends]), [(0, 0)] * len(ends)
        value = program.transpose(value, [0, *[at + 2 for at in self.axes], 1])
        pad = [*itertools.chain(*ends)]
        return program.text(program.window(self.name, value, self.kernel, self.stride, pad, self.dilation, self.weight))


def restored(text, mode):
    model = tosashape.parse(text)
    options = options_for(model.module, padding=mode)
    model, spec = Export(model, model.module.functions, options).restored(mode)
    return model, options._replace(spec=spec)


def repaired(model, options):
    answer = Result.of(Problem(model.module, model.module.functions[0], [], options))
    return tosashape.Solution(model, [answer]).apply().text


def resized(text, mode, dims):
    """Restores a static model that holds no size but in its types, and then gives it another input."""
    model, options = restored(text, mode)
    lines = model.text.splitlines()
    constants = {each for line in lines if "tosa.const" in line for each in re.findall(r"tensor<[^>]*>", line)}
    text = re.sub(r"tensor<[^>]*>", lambda found: found[0] if found[0] in constants else "tensor<*xf32>", model.text)
    name, sized = re.search(r"%\w+", text)[0], "tensor<" + "".join(f"{size}x" for size in dims) + "f32>"
    text = re.sub(rf"({name}\b.*?)tensor<\*xf32>", rf"\1{sized}", text)
    return repaired(tosashape.parse(text), options)


OPS = "conv2d conv3d depthwise_conv2d max_pool2d avg_pool2d max_pool2d_adaptive avg_pool2d_adaptive"


@pytest.mark.parametrize(("name", "mode"), list(itertools.product(OPS.split(), ["symmetric", "same"])))
def test_an_export_at_one_remainder_computes_what_its_framework_does_at_another(name, mode):
    for seed in range(8):
        layer = Layer(name, mode, seed)
        old, new = layer.image(), layer.image()
        static, dynamic = layer.exported(old.shape, False), layer.exported(old.shape, True)
        for text, image in (
            (repaired(*restored(static, mode)), old),
            (resized(static, mode, new.shape), new),
            (solve(dynamic, [new.shape], padding=mode).apply(fold=seed % 2 == 0).text, new),
        ):
            assert "tosashape" not in text
            np.testing.assert_allclose(run(text, image)[0], layer.in_the_framework(image), rtol=1e-5, atol=1e-6)
        assert solve(static, padding=mode).apply().text == solve(static).apply().text
        assert solve(dynamic, [old.shape], padding=mode).apply().text == solve(dynamic, [old.shape]).apply().text


def assert_gives_the_frameworks_numbers(text, probe):
    case = np.load(DATA / f"{probe}.odd.npz")
    np.testing.assert_allclose(run(text, case["input"])[0], case["output"], atol=1e-5)


@pytest.mark.parametrize("probe", ["probe_avg", "probe_s2"])
def test_dynamic_exports_at_an_odd_size(probe, tmp_path):
    flags = "--padding", "symmetric", "-i", "x:1x3x33x33"
    text = cli("infer", DATA / f"{probe}.dynamic.mlir", *flags).stdout
    assert_gives_the_frameworks_numbers(text, probe)
    verified(text, "tosa-opt")
    assert cli("infer", DATA / f"{probe}.dynamic.tosa", *flags, "-o", tmp_path / "m.tosa").returncode == 0
    verified("", "tosa-translate", "--deserialize", tmp_path / "m.tosa", "-o", tmp_path / "m.mlir")
    assert_gives_the_frameworks_numbers((tmp_path / "m.mlir").read_text(), probe)


@pytest.mark.parametrize(
    ("probe", "mode", "dims"),
    [
        ("probe_pool", "symmetric", (1, 3, 33, 33)),
        ("probe_valid_s2", "symmetric", (1, 33, 33, 3)),
        ("probe_same_avgpool", "same", (1, 33, 33, 3)),
    ],
)
def test_static_exports_at_an_odd_size(probe, mode, dims):
    assert_gives_the_frameworks_numbers(resized((DATA / f"{probe}.static.mlir").read_text(), mode, dims), probe)


def conflict_of(text, *facts, **options):
    with pytest.raises(tosashape.ShapeConflict) as caught:
        solve(text, *facts, **options)
    return caught.value


def hints(error):
    return [text for text in error.conflicts[0].advice if "--padding" in text or "--floor" in text]


def pool(kernel, pad, stride=2):
    program = Program((1, 8, 8, 1), dynamic=True)
    return program.text(program.window("max_pool2d", program.input, [kernel] * 2, [stride] * 2, pad * 2))


@pytest.mark.parametrize(
    ("kernel", "pad", "size", "expected"),
    [
        (3, [1, 0], 9, [SYMMETRIC]),
        (3, [0, 1], 9, [SAME]),
        (3, [1, 1], 8, [SYMMETRIC, SAME]),
        (3, [0, 0], 8, [SYMMETRIC]),
        (3, [1, 2], 9, []),  # ceil mode
        (3, [2, 0], 8, []),  # causal
    ],
)
def test_hints_name_the_modes_that_fit(kernel, pad, size, expected):
    text, facts = pool(kernel, pad), [(1, size, size, 1)]
    assert hints(conflict_of(text, facts)) == expected
    for mode, hint in ("symmetric", SYMMETRIC), ("same", SAME):
        if hint not in expected:
            assert f"padding is not that of --padding {mode}" in str(conflict_of(text, facts, padding=mode))
            assert solve(text, [(1, size + 1, size + 1, 1)], padding=mode).exact


@pytest.mark.parametrize(
    ("kernel", "pad", "advised"), [(3, [0, 1], "as-written, if the model pads by fixed"), (2, [0, 0], "symmetric")]
)
def test_what_tflites_converter_lowered_at_an_open_size_is_not_same(kernel, pad, advised):
    """These are ZeroPadding and VALID, which give 4 rows for 9. SAME would give 5."""
    leftover = '  %dims = "tfl.shape"(%x) : (tensor<1x?x?x1xf32>) -> tensor<4xi32>\n'
    text, facts = re.sub(r"(?m)^(?= *return)", leftover, pool(kernel, pad)), [(1, 9, 9, 1)]
    (hint,) = hints(conflict_of(text, facts))
    assert f"--padding {advised}" in hint
    refusal = conflict_of(text, facts, padding="same")
    assert "padding is not that of --padding same" in str(refusal)
    assert hints(refusal) == [hint]


def test_floor_division_is_refused_where_the_padding_shows_a_cut():
    text = (DATA / "probe_avg.dynamic.mlir").read_text()
    error = conflict_of(text, "x:1x3x33x33", floor_division=True)
    assert "'tosa.avg_pool2d'" in error.message
    assert "--floor-division is refused here" in str(error)
    assert hints(error) == [SYMMETRIC]
    assert solve(text, "x:1x3x32x32", floor_division=True).results == [(1, 4, 16, 16)]
    assert solve(text, "x:1x3x33x33", padding="as-written").results == [(1, 4, 16, 16)]


def test_floor_division_is_as_written_where_the_padding_is_equal():
    text, facts = (EXAMPLES / "strided_pool.mlir").read_text(), "x:1x8x8x3"
    floored = solve(text, facts, floor_division=True).apply().text
    assert floored == solve(text, facts, padding="as-written").apply().text
    assert "--padding as-written" in hints(conflict_of(pool(3, [2, 0]), [(1, 8, 8, 1)], floor_division=True))[0]


@pytest.mark.parametrize("mode", ["symmetric", "same"])
def test_only_as_written_floors_a_resize(mode):
    program = Program((1, 4, 4, 1), dynamic=True)
    lists = map(program.shape, ([2, 3, 2, 3], [0, 0], [0, 0]))
    text = program.text(
        program.op("resize", [program.input, *lists], (1, 3, 3, 1), "mode = #tosa.resize_mode<BILINEAR>")
    )
    error = conflict_of(text, [(1, 5, 5, 1)], padding=mode)
    assert hints(error) == ["the shapes fit with --padding as-written, if the model was written by hand"]
    assert solve(text, [(1, 5, 5, 1)], floor_division=True).results == [(1, 3, 3, 1)]


def test_a_ceil_mode_pool_is_not_restored():
    text = (DATA / "probe_ceil.static.mlir").read_text()
    assert restored(text, "symmetric")[0].text == text


def test_a_pool_over_its_whole_input_is_not_restored():
    program = Program((1, 7, 7, 1))
    text = program.text(program.window("avg_pool2d", program.input, [7, 7], [7, 7], [0] * 4))
    assert restored(text, "symmetric")[0].text == text


def test_a_cut_that_two_windows_share():
    program = Program((1, 1, 8, 8), dynamic=True)
    cut = program.transpose(program.pad(program.input, [(0, 0), (0, 0), (1, 0), (1, 0)]), [0, 2, 3, 1])
    text = program.text(*[program.window(name, cut, [3, 3], [2, 2], [0] * 4) for name in ("max_pool2d", "avg_pool2d")])
    image = np.arange(90, dtype=np.float32).reshape(1, 1, 9, 10)
    view = windows(np.moveaxis(image, 1, -1), [3, 3], [2, 2], [1] * 4, [1, 1], 0)
    output = solve(text, [image.shape], padding="symmetric").apply().text
    np.testing.assert_allclose(run(output, image), [view.max((-2, -1)), view.mean((-2, -1))], rtol=1e-6)
    assert output.count("tosa.pad") == 1


def test_a_crop_that_is_used_elsewhere_is_the_models_own():
    program = Program((1, 8, 8, 1), dynamic=True)
    crop = program.less(program.input, [0, 1, 1, 0])
    text = program.text(program.window("max_pool2d", crop, [1, 1], [2, 2], [0] * 4), crop)
    assert "is not that of" in str(conflict_of(text, [(1, 9, 9, 1)], padding="symmetric"))


def test_a_cut_behind_a_reshape_keeps_its_remainder():
    program = Program((1, 8, 1))
    cut = program.op("reshape", [program.less(program.input, [0, 1, 0]), program.shape([1, 7, 1, 1])], (1, 7, 1, 1))
    text = program.text(program.window("max_pool2d", cut, [3, 1], [2, 1], [0] * 4))
    assert restored(text, "symmetric")[0].text == text


def with_half_the_height(use):
    """A pool at an even size, whose exporter writes its height as H // 2."""
    program = Program((1, 8, 8, 1), dynamic=True)
    pooled = program.window("max_pool2d", program.input, [3, 3], [2, 2], [1, 0, 1, 0])
    halves = [
        program.op("div_floor_shape", [program.size(program.input, at), program.shape([2])], 1, kind="s")
        for at in (1, 2)
    ]
    return program.text(use(program, pooled, program.op("concat_shape", halves, 2, kind="s")))


def summed(program, value, axes):
    for axis in axes:
        value = program.op("reduce_sum", [value], value[1], f"axis = {axis} : i32")
    return value


def mean_by_count(program, pooled, sizes):
    total = summed(program, pooled, [2, 1])
    count = summed(program, program.op("tile", [program.constant([[1]]), sizes], (4, 4)), [0, 1])
    factor = program.op("reshape", [program.op("reciprocal", [count], (1, 1)), program.shape([1] * 4)], (1,) * 4)
    program.lines.append('%shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>')
    type = program.type(total)
    program.lines.append(
        f'%mean = "tosa.mul"({total[0]}, {factor[0]}, %shift) : ({type}, {type}, tensor<1xi8>) -> {type}'
    )
    return "%mean", total[1]


def mean_by_pool(program, pooled, sizes):
    operands = [pooled, program.constant([0]), program.constant([0]), sizes, sizes, program.shape([0] * 4)]
    return program.op("avg_pool2d_adaptive", operands, (1,) * 4, "acc_type = f32")


@pytest.mark.parametrize("mean", [mean_by_count, mean_by_pool])
def test_a_mean_follows_the_new_size(mean):
    image = np.arange(9 * 13, dtype=np.float32).reshape(1, 9, 13, 1)
    expected = windows(image, [3, 3], [2, 2], [1] * 4, [1, 1], 0).max((-2, -1)).mean()
    output = solve(with_half_the_height(mean), [image.shape], padding="symmetric").apply().text
    np.testing.assert_allclose(run(output, image)[0].item(), expected, rtol=1e-6)


def test_another_use_of_a_simplified_size_keeps_every_remainder():
    text = with_half_the_height(lambda program, _, sizes: program.op("tile", [program.constant([[1]]), sizes], (4, 4)))
    assert "right only where that divides" in str(conflict_of(text, [(1, 9, 9, 1)], padding="symmetric"))
    assert solve(text, [(1, 12, 12, 1)], padding="symmetric").results == [(6, 6)]


@needs_shared
@pytest.mark.parametrize("suffix", ["mlir", "tosa"])
def test_the_mean_of_resnet18_counts_what_it_sums(suffix):
    model = tosashape.load(MODELS / f"executorch/resnet18.dynamic.{suffix}")
    output = tosashape.solve(model, "arg0:1x3x228x197", padding="symmetric").apply(static=True)
    assert re.search(r"tosa.tile.*-> \(?tensor<8x7xf32>", output.text)
    assert tosashape.solve(output).results == [(1, 10)]


def test_symbols_floor_as_in_the_framework():
    assert texts(solve(pool(3, [1, 0]), "x:1xHx8x1", padding="symmetric").results[0]) == ["1", "(H + 1) // 2", "4", "1"]
    assert texts(solve(pool(2, [0, 0]), "x:1xHx8x1", padding="same").results[0]) == ["1", "(H + 1) // 2", "4", "1"]


def test_a_called_function_is_padded_too():
    type = "tensor<?x?x?x?xf32>"
    text = pool(3, [1, 0]).replace("func.func @main", "func.func private @layer")
    text += f"func.func @main(%x: {type}) -> {type} {{\n  %0 = call @layer(%x) : ({type}) -> {type}\n"
    text += f"  return %0 : {type}\n}}\n"
    output = solve(text, [(1, 9, 8, 1)], padding="symmetric").apply().text
    assert "pad = array<i64: 1, 1, 1, 0>" in output
    assert solve(verified(output)).results == [(1, 5, 4, 1)]


@pytest.mark.parametrize("options", [{"padding": "valid"}, {"padding": "same", "floor_division": True}])
def test_bad_options(options):
    with pytest.raises(tosashape.UsageError, match="padding"):
        solve(pool(3, [1, 1]), **options)


def in_a_branch(text):
    """The program's one op, on a static input that leaves it a remainder."""
    whole, type = "tensor<1x8x8x1xf32>", "tensor<?x?x?x?xf32>"
    return f"""func.func @main(%in: {whole}, %flag: tensor<i1>) -> {type} {{
  %x = tensor.cast %in : {whole} to {type}
  %r = "tosa.cond_if"(%flag) ({{
  {text.splitlines()[1]}
    tosa.yield %v0 : {type}
  }}, {{
    tosa.yield %x : {type}
  }}) : (tensor<i1>) -> {type}
  return %r : {type}
}}
"""


def test_a_region_that_only_exact_division_rules_out_floors_too():
    image = np.arange(64, dtype=np.float32).reshape(1, 8, 8, 1)
    output = solve(in_a_branch(pool(3, [1, 1])), floor_division=True).apply().text
    expected = windows(image, [3, 3], [2, 2], [1] * 4, [1, 1], 0).max((-2, -1))
    np.testing.assert_array_equal(run(output, image, np.array(True))[0], expected)


def test_a_mode_that_does_not_fit_inside_a_region_is_refused():
    with pytest.raises(MissingFacts, match="the stride must divide"):
        solve(in_a_branch(pool(3, [2, 0])), floor_division=True).apply()


@pytest.mark.parametrize(
    ("kernel", "pad", "size", "is_doubtful"),
    [
        (2, [0, 0], 9, True),
        (2, [0, 0], "H", True),
        (2, [0, 0], 10, False),
        (3, [1, 1], 8, True),
        (3, [1, 1], 9, False),
        (3, [0, 1], 9, False),
        (1, [0, 0], 8, False),
    ],
)
def test_same_names_the_ops_that_valid_would_pad_otherwise(kernel, pad, size, is_doubtful):
    text, facts = pool(kernel, pad), [(1, size, size, 1)]
    readings = [each.to_json() for each in solve(text, facts, padding="same").readings]
    assert [(each["kind"], each["lines"]) for each in readings] == [("same", [2])] * is_doubtful


def test_infer_names_them_also_under_resize(tmp_path):
    program = Program((1, 8, 8, 1))
    (tmp_path / "m.mlir").write_text(program.text(program.window("max_pool2d", program.input, [2, 2], [2, 2], [0] * 4)))
    done = cli("infer", tmp_path / "m.mlir", "--resize", "--padding", "same", "-i", "x:1x9x9x1")
    assert re.search(r"note: .*VALID.*\(line 2\)", done.stderr)


def test_padding_that_is_made_anew_is_not_said_to_be_kept():
    program = Program((1, 8, 8, 1))
    text = program.text(program.window("max_pool2d", program.input, [3, 3], [2, 2], [1, 0] * 2))
    assert [each.kind for each in solve(text, [(1, 10, 10, 1)], resize=True).readings] == ["stride"]
    assert [each.kind for each in solve(text, [(1, 9, 9, 1)], resize=True, padding="symmetric").readings] == ["padding"]


def old_pool(pad):
    type = "tensor<1x?x?x1xf32>"
    return f"""func.func @main(%x: {type}) -> {type} {{
  %0 = "tosa.max_pool2d"(%x) {{kernel = [3, 3], stride = [2, 2], pad = {pad * 2}}} : ({type}) -> {type}
  return %0 : {type}
}}
"""


@pytest.mark.parametrize(("pad", "mode"), [([0, 1], "same"), ([1, 1], "same"), ([0, 1], "symmetric")])
def test_an_old_file_is_not_padded_anew(pad, mode):
    with pytest.raises(tosashape.UsageError, match=r":2:\d+: .*before TOSA 1.0"):
        solve(old_pool(pad), [(1, 9, 9, 1)], padding=mode)


def test_an_old_file_with_equal_padding_is_symmetric_already():
    assert solve(old_pool([1, 1]), [(1, 8, 9, 1)], padding="symmetric").results == [(1, 4, 5, 1)]
