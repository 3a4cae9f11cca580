""".tosa files and job files. Arm's flatc, tosa-translate and reference model say what is in them."""

import json
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from arm_tools import as_json, evaluated, main_block, schema

import tosashape
from support import MODELS, ROOT, cli, needs_shared, one_op, texts, tool
from tosashape.ir.formats.flatbuffer import vocabulary

STATEFUL = """
tosa.variable @v = dense<1.0> : tensor<2xf32>
func.func @main(%p: tensor<i1>, %a: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %x = tosa.variable_read @v : tensor<2xf32>
  %j = tosa.concat %a, %x axis(0) : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  tosa.variable_write @v, %x : tensor<2xf32>
  %r = tosa.cond_if %p (%i = %j) : tensor<i1> (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%i: tensor<?xf32>):
    %b = tosa.abs %i : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %b : tensor<?xf32>
  } else {
  ^bb0(%i: tensor<?xf32>):
    %b = tosa.exp %i : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %b : tensor<?xf32>
  }
  %w = tosa.while_loop (%i = %a) : (tensor<?xf32>) -> tensor<?xf32> {
    %c = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%i: tensor<?xf32>):
    %b = tosa.abs %i : (tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %b : tensor<?xf32>
  }
  return %r, %w : tensor<?xf32>, tensor<?xf32>
}
"""
ODD = 'serving/x:0 é"%'


def from_json(path, graph):
    path.with_suffix(".json").write_text(json.dumps(graph))
    subprocess.run([tool("flatc"), "-b", "-o", path.parent, schema(), path.with_suffix(".json")], check=True)
    return path


def serialized(path, text):
    subprocess.run([tool("tosa-translate"), "--serialize", "-o", path], input=text.encode(), check=True)
    return path


def operator(name, table, inputs, outputs, **attribute):
    return {
        "op": name,
        "attribute_type": f"{table}Attribute",
        "attribute": attribute,
        "inputs": inputs,
        "outputs": outputs,
    }


def tiling():
    """Tiles its input three times, then adds a constant. The operators are not in running order."""
    block = {
        "name": "main",
        "operators": [
            operator("ADD", "Add", ["a/b", "a_b"], ["0"]),
            operator("TILE", "Tile", [ODD, "multiples"], ["a/b"]),
            operator("CONST", "Const", [], ["a_b"]),
            operator("CONST_SHAPE", "ConstShape", [], ["multiples"]),
        ],
        "tensors": [
            *[{"name": name, "shape": [-1, -1], "type": "INT32"} for name in (ODD, "a/b", "0")],
            {"name": "a_b", "shape": [1, 2], "type": "INT32", "data": list(np.int32([5, 7]).tobytes())},
        ],
        "shapes": [{"name": "multiples", "rank": 2, "data": list(np.int64([3, 1]).tobytes())}],
        "inputs": [ODD],
        "outputs": ["0"],
    }
    return {"version": {"_major": 1, "_minor": 1, "_patch": 0}, "regions": [{"name": "main", "blocks": [block]}]}


@pytest.fixture
def tiled(tmp_path):
    return from_json(tmp_path / "m.tosa", tiling())


def refined(path, *facts, **options):
    tosashape.solve(tosashape.load(path), *facts).apply(**options).save(out := path.with_name("out.tosa"))
    return out


def test_our_vocabulary_is_the_schemas():
    text = re.sub("//.*", "", schema().read_text())
    bodies = dict(re.findall(r"(?:enum|table|union) (\w+)[^{]*\{(.*?)\}", text, re.DOTALL))
    assert re.findall(r"[A-Z]\w+", bodies["Op"]) == [name.upper() for name in vocabulary.OPS]
    assert len(re.findall(r"[A-Z]\w+", bodies["DType"])) == len(vocabulary.ELEMENTS)
    tables = {"TosaTensor": "TENSOR", "TosaShape": "SHAPE", "TosaBasicBlock": "BLOCK", "TosaGraph": "GRAPH"}
    layouts = {name: getattr(vocabulary, ours) for name, ours in tables.items()}
    for op, name in zip(vocabulary.OPS[1:], re.findall(r"\w+", bodies["Attribute"]), strict=True):
        layouts[name] = vocabulary.ATTRIBUTES.get(op, {})
    for name, layout in layouts.items():
        assert re.findall(r"(\w+)\s*:[^;]*;", bodies[name]) == list(layout), name


@needs_shared
@pytest.mark.parametrize("path", sorted(MODELS.glob("*/*.tosa")), ids=lambda path: path.name)
def test_a_file_gives_its_text_twins_answer(path):
    ours, twin = (tosashape.solve(tosashape.load(each)) for each in (path, path.with_suffix(".mlir")))
    names = ours.input_names if len(ours.inputs) > 1 else twin.input_names
    # Symbols are named by position, so give each dim of ours the twin's name for it.
    by_name = dict(zip(twin.input_names, twin.inputs))
    renamed = tosashape.solve(ours.model, [by_name[name].dims for name in names])
    assert ours.exact
    assert len({str(dim) for shape in ours.inputs for dim in shape}) == len({str(d) for s in twin.inputs for d in s})
    assert sorted(texts(renamed.results)) == sorted(texts(twin.results))
    assert len(ours.conditions) == len(twin.conditions)
    assert sorted(texts(renamed.conditions)) == sorted(texts(twin.conditions))


@needs_shared
@pytest.mark.parametrize("path", sorted(MODELS.glob("*/*.tosa")), ids=lambda path: path.name)
def test_the_reference_model_runs_what_we_write(path, tmp_path):
    solution = tosashape.solve(tosashape.load(path))
    sizes = {str(dim): 1 for shape in solution.inputs for dim in shape if str(dim).isidentifier()}
    solution = solution.at(sizes | {name: 32 for name in sizes if name in ("H", "W")})
    solution.apply().save(tmp_path / "m.tosa")
    dtypes = [{"i1": bool, "f32": np.float32}[type.element] for type in solution.answer.function.input_types]
    inputs = dict(zip(solution.input_names, map(np.ones, [shape.dims for shape in solution.inputs], dtypes)))
    assert [each.shape for each in evaluated(tmp_path / "m.tosa", inputs)] == [each.dims for each in solution.results]


def test_only_the_shapes_change(tiled):
    out = refined(tiled, {ODD: (2, 2)})
    before, after = as_json(tiled), as_json(out)
    assert [each.pop("shape") for each in main_block(after)["tensors"]] == [[2, 2], [6, 2], [6, 2], [1, 2]]
    for each in main_block(before)["tensors"]:
        del each["shape"]
    for graph in (before, after):
        main_block(graph)["operators"].sort(key=str)
    assert after == before
    assert evaluated(out, {ODD: np.zeros((2, 2), np.int32)})[0].tolist() == [[5, 7]] * 6
    assert b"".join(tosashape.solve(tosashape.load(out)).apply().chunks()) == out.read_bytes()


def test_values_go_by_their_tensors_names(tiled):
    solution = tosashape.solve(tosashape.load(tiled), {ODD: ("N", 2)})
    assert texts(solution[name] for name in (ODD, "a/b", "a_b", "0")) == ["(N, 2)", "(3*N, 2)", "(1, 2)", "(3*N, 2)"]
    (function,) = json.loads(cli("show", tiled, "--json").stdout)["functions"]
    assert {(value["name"], value["line"]) for value in function["values"]} == {
        (name, None) for name in (ODD, "a/b", "a_b", "0")
    }


def test_a_conflict_names_the_operator_and_the_tensor(tiled):
    done = cli("show", tiled, "-i", "arg0:2x3", "--json")
    assert done.returncode == 1
    assert done.stderr.startswith(f"{tiled}: ADD '0': error:")
    assert {(step["line"], step["column"]) for step in json.loads(done.stdout)["conflicts"][0]["steps"]} == {
        (None, None)
    }


def without_attributes(path, name, inputs):
    graph = tiling()
    main_block(graph)["operators"][0] = {"op": name, "inputs": inputs, "outputs": ["0"]}
    return from_json(path, graph)


@pytest.mark.parametrize(
    ("name", "inputs"), [("CAST", ["a/b"]), ("MAXIMUM", ["a/b", "a_b"]), ("ARITHMETIC_RIGHT_SHIFT", ["a/b", "a_b"])]
)
def test_a_table_of_defaults_may_be_absent(tmp_path, name, inputs):
    block = main_block(as_json(refined(without_attributes(tmp_path / "m.tosa", name, inputs), "arg0:1x2")))
    assert {"op": name, "inputs": inputs, "outputs": ["0"]} in block["operators"]
    assert [tensor["shape"] for tensor in block["tensors"] if tensor["name"] == "0"] == [[3, 2]]


def test_a_table_with_an_axis_must_be_there(tmp_path):
    with pytest.raises(tosashape.ReadError, match="REVERSE '0' lacks its attributes"):
        tosashape.load(without_attributes(tmp_path / "m.tosa", "REVERSE", ["a/b"]))


def test_a_negative_dim_is_a_conflict(tmp_path):
    graph = tiling()
    main_block(graph)["tensors"][1]["shape"] = [-5, 2]
    with pytest.raises(tosashape.ShapeConflict, match="written as -5x2"):
        tosashape.solve(tosashape.load(from_json(tmp_path / "m.tosa", graph)))


def test_a_dim_past_int32_is_refused(tiled):
    with pytest.raises(tosashape.UsageError, match=r"'a/b'.*cannot hold 3221225472"):
        refined(tiled, {ODD: (2**30, 2)})
    assert not tiled.with_name("out.tosa").exists()


def test_a_kept_signature_keeps_the_outputs_names(tiled):
    block = main_block(as_json(refined(tiled, {ODD: (2, 2)}, keep_signature=True)))
    shapes = {each["name"]: each["shape"] for each in block["tensors"]}
    assert (block["outputs"], shapes[ODD], shapes["0"], shapes["a/b"]) == (["0"], [-1, -1], [-1, -1], [6, 2])
    assert block["operators"][-1]["op"] == "IDENTITY"


def test_a_kept_signature_still_holds_an_input_to_the_size_that_was_given(tiled):
    block = main_block(as_json(refined(tiled, {ODD: (2, 2)}, keep_signature=True)))
    (user,) = [each for each in block["operators"] if ODD in each["inputs"]]
    (result,) = [each for each in block["tensors"] if each["name"] in user["outputs"]]
    assert (user["op"], result["shape"]) == ("IDENTITY", [2, 2])


def test_data_outside_the_buffer_moves_with_it(tmp_path):
    graph, start = tiling(), 8 << 20  # far enough for the file to be mapped
    constant = main_block(graph)["tensors"][-1]
    data = bytes(constant.pop("data"))
    constant |= {"offset": start, "size": len(data)}
    path = from_json(tmp_path / "m.tosa", graph)
    path.write_bytes(path.read_bytes().ljust(start, b"\0") + data)
    out = refined(path, {ODD: (1, 2)})
    assert out.read_bytes()[main_block(as_json(out))["tensors"][-1]["offset"] :] == data
    assert evaluated(out, {ODD: np.ones((1, 2), np.int32)})[0].tolist() == [[6, 8]] * 3
    model = tosashape.load(path)
    path.write_bytes(b"")
    with pytest.raises(tosashape.ReadError, match="changed"):
        model.save(out)


def test_a_cut_takes_along_only_its_data_from_outside_the_buffer(tmp_path):
    graph, start = tiling(), 8 << 20
    constant = main_block(graph)["tensors"][-1]
    data = bytes(constant.pop("data"))
    constant |= {"offset": start, "size": len(data)}
    path = from_json(tmp_path / "m.tosa", graph)
    path.write_bytes(path.read_bytes().ljust(start, b"\0") + data)
    tosashape.solve(tosashape.load(path).cut(from_="a/b"), {"a/b": (3, 2)}).apply().save(out := tmp_path / "out.tosa")
    assert out.stat().st_size < 1000
    assert evaluated(out, {"a/b": np.ones((3, 2), np.int32)})[0].tolist() == [[6, 8]] * 3


def test_a_cut_keeps_what_a_job_file_says(tiled):
    (job := tiled.with_name("job.json")).write_text(json.dumps({"tosa_file": "m.tosa", "shapes": {ODD: [4, 2]}}))
    assert tosashape.solve(tosashape.load(job).cut("a/b")).results == [(12, 2)]
    assert tosashape.solve(tosashape.load(job).cut(from_="a/b")).inputs == [(12, 2)]


def test_regions_and_variables(tmp_path):
    out = refined(serialized(tmp_path / "m.tosa", STATEFUL), {"arg1": (3,)})
    results = evaluated(out, {"TosaInput_0": np.array(True), "TosaInput_1": np.float32([-1, 2, -3])})
    assert [each.tolist() for each in results] == [[1, 2, 3, 1, 1], [-1, 2, -3]]


def test_a_shared_region_is_copied_where_its_uses_differ(tmp_path):
    graph = as_json(serialized(tmp_path / "m.tosa", STATEFUL))
    branch, loop = (each["attribute"] for each in main_block(graph)["operators"][-2:])
    branch["then_graph"] = loop["body_graph"]
    out = refined(from_json(tmp_path / "m.tosa", graph), {"arg1": (3,)})
    results = evaluated(out, {"TosaInput_0": np.array(True), "TosaInput_1": np.float32([-1, 2, -3])})
    assert results[0].tolist() == [1, 2, 3, 1, 1]
    branch["then_graph"] = "main"
    with pytest.raises(tosashape.ReadError, match="holds itself"):
        tosashape.load(from_json(tmp_path / "m.tosa", graph))


def test_a_rewrite_adds_operators_and_changes_attributes(tmp_path):
    window = "kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 1, 0, 0>"
    path = serialized(tmp_path / "m.tosa", one_op("max_pool2d", ["1x?x?x1xf32"], "1x?x?x1xf32", window))
    out = tmp_path / "out.tosa"
    assert cli("infer", path, "-i", "arg0:1x4x5x1", "--padding=as-written", "--spec", "1.0", "-o", out).returncode == 0
    (result,) = evaluated(out, {"TosaInput_0": np.arange(20, dtype=np.float32).reshape(1, 4, 5, 1)})
    assert result.ravel().tolist() == [6, 8, 16, 18]
    assert as_json(out)["version"] == {"_major": 1, "_minor": 0, "_patch": 0, "_draft": False}


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["-o", "out.onnx"], "cannot be written as .onnx"), (["--annotate", "-o", "out.tosa"], "cannot hold")],
)
def test_what_cannot_be_written_is_refused(tiled, flags, message):
    done = cli("infer", tiled, *flags, cwd=tiled.parent)
    assert (done.returncode, list(tiled.parent.glob("out.*"))) == (2, [])
    assert message in done.stderr


def test_a_job_file_gives_the_model_and_its_inputs(tiled):
    job = tiled.with_name("job.json")
    job.write_text(json.dumps({"tosa_file": "m.tosa", "shapes": {ODD: [4, 2]}}))
    done = cli("infer", "-", stdin=job.read_bytes(), cwd=tiled.parent)
    assert tosashape.solve(tosashape.parse(done.stdout)).results == [(12, 2)]
    assert tosashape.solve(tosashape.load(job)).results == [(12, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tosa_file": 3}', "no job such as"),
        ('{"tosa_file": "m.tosa", "shapes": {"x": [1.5]}}', "list of integers"),
        ('{"tosa_file": "m.tosa", "shapes": {"x": [1]}}', "there is no input 'x'"),
        ('{"tosa_file": "job.json"}', "another job file"),
        ('{"tosa_file": ', "job.json:1:15: error: this is not valid JSON"),
        ('{"regions": []}', "flatc -b"),
    ],
)
def test_a_bad_job_file(tiled, text, message):
    tiled.with_name("job.json").write_text(text)
    with pytest.raises(tosashape.Error, match=message):
        tosashape.solve(tosashape.load(tiled.with_name("job.json")))


def test_a_file_from_before_1_0_is_refused(tmp_path):
    graph = tiling() | {"version": {"_major": 0, "_minor": 80, "_patch": 0}}
    with pytest.raises(tosashape.ReadError, match=r"version 0\.80"):
        tosashape.load(from_json(tmp_path / "m.tosa", graph))


def damaged(data, count):
    chance = random.Random(1)
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(chance.randint(1, 3)):
            copy[chance.randrange(len(copy))] = chance.choice([0, 1, 4, 255, chance.randrange(256)])
        yield bytes(copy)


def test_a_damaged_file_gives_an_answer_or_a_short_error(tmp_path, count=120):
    outcomes = set()
    for path in (from_json(tmp_path / "a.tosa", tiling()), serialized(tmp_path / "b.tosa", STATEFUL)):
        data = path.read_bytes()
        for variant in (*[data[:end] for end in range(1, len(data), 23)], *damaged(data, count)):
            try:
                outcomes.add(type(b"".join(tosashape.solve(tosashape.parse(variant)).apply().chunks())))
            except tosashape.Error as error:
                assert len(str(error)) < 3000
                outcomes.add(type(error))
    assert {bytes, tosashape.ReadError} <= outcomes


def test_reading_loads_no_numpy(tiled):
    script = "import sys; sys.modules['numpy'] = None; from tosashape.cli import run; run()"
    done = subprocess.run([sys.executable, "-c", script, "show", tiled], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, cli("show", tiled).stdout)


def test_a_second_run_under_a_kept_signature_changes_nothing(tiled):
    once = refined(tiled, [[4, 2]], keep_signature=True)
    written = once.read_bytes()
    assert refined(once, [[4, 2]], keep_signature=True).read_bytes() == written


def test_a_loop_that_changes_a_size_stays_valid(tmp_path):
    growing = STATEFUL.replace(
        "%b = tosa.abs %i : (tensor<?xf32>) -> tensor<?xf32>\n    tosa.yield %b : tensor<?xf32>\n  }\n  return",
        "%b = tosa.reduce_sum %i axis(0) : (tensor<?xf32>) -> tensor<?xf32>\ntosa.yield %b : tensor<?xf32>\n}\nreturn",
    )
    out = refined(serialized(tmp_path / "m.tosa", growing), {1: [3]})
    done = subprocess.run([tool("tosa-translate"), "--deserialize", out], capture_output=True, text=True)
    assert "tensor<1xf32>" in done.stdout, done.stderr
