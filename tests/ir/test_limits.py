"""Input past a limit is refused, and input below it is read, under a cap on memory and on processor time."""

import sys

import pytest

import tosashape
from support import cli, one_op
from tosashape.ir import limits

resource = pytest.importorskip("resource")
T = "tensor<?xf32>"
MANY = 20_000  # so many that quadratic work would not end within the cap


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def infer(text, *facts):
    return cli("infer", "-", *facts, stdin=text, preexec_fn=capped)


def function(body):
    return f"func.func @main(%v0: {T}, %p: tensor<i1>) {{\n{body}\nreturn\n}}\n"


def chain(count, between="\n", attributes=""):
    return between.join(f"%v{i + 1} = tosa.abs %v{i}{attributes} : ({T}) -> {T}" for i in range(count))


def branches(depth):
    return "tosa.cond_if %p {\n" * depth + chain(1) + "\ntosa.yield\n} else { tosa.yield }" * depth


def shape(values, length):
    return function(
        f"%s = tosa.const_shape {{values = dense<{values}> : tensor<{length}xindex>}} : () -> !tosa.shape<2>"
    )


PAST = {
    "nested regions": (lambda: function(branches(MANY)), f"nest at most {limits.MAX_NESTING} deep"),
    "nested modules": (lambda: "module {" * MANY + "}" * MANY, f"nest at most {limits.MAX_NESTING} deep"),
    "rank": (lambda: one_op("abs", ["1x" * MANY + "f32"]), f"at most {limits.MAX_RANK} dims"),
    "rank of a reshape": (lambda: one_op("reshape", ["1xf32", [1] * 65]), f"at most {limits.MAX_RANK} dims"),
    "dim": (lambda: one_op("abs", [f"{2**63}xf32"]), "64-bit"),
    "digits of a dim": (lambda: one_op("abs", ["9" * 10**6 + "xf32"]), "64-bit"),
    "digits": (lambda: one_op("reverse", ["1xf32"], attributes="axis = " + "9" * 10**6), "must be an integer"),
    "list": (lambda: shape([1] * MANY, 2), f"at most {limits.MAX_SHAPE_LENGTH} entries"),
    "splat": (lambda: shape(1, 9 * 10**9), f"at most {limits.MAX_SHAPE_LENGTH} entries"),
    "shape type": (lambda: one_op("dim", ["1xf32"], 9 * 10**9), f"at most {limits.MAX_SHAPE_LENGTH}"),
    "results": (lambda: function("%r:9000000000 = my.op"), f"at most {limits.MAX_RESULTS} results"),
    "results in all": (lambda: function("\n".join(f"%r{i}:60000 = my.op" for i in range(MANY))), "more results than"),
}


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(name):
    text, message = PAST[name]
    done = infer(text())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("<stdin>:")
    assert message in done.stderr
    assert len(done.stderr) < 500


BELOW = {
    "a chain of 100,000 ops": lambda: chain(100_000),
    "all on one line": lambda: chain(MANY, between=" ", attributes=f' {{w = "0x{"A" * 300}"}}'),
    "nested regions": lambda: branches(limits.MAX_NESTING - 1),
    "nested brackets": lambda: chain(1, attributes=f" {{a = {'[<' * MANY}{'>]' * MANY}}}"),
    "many operands": lambda: "my.op " + ",\n".join(["%p"] * MANY),
    "many comments": lambda: '// "0x\\"\n' * 10 * MANY,
    "a huge splat": lambda: (
        '%c = "tosa.const"() <{values = dense<1> : tensor<9000000000xi32>}> : () -> tensor<9000000000xi32>'
    ),
}


@pytest.mark.parametrize("name", BELOW)
def test_below_the_limits(name):
    text = function(BELOW[name]())
    done = infer(text, "-i", "arg0:3")
    assert done.returncode == 0, done.stderr[-500:]
    unchanged = done.stdout == text.replace("?", "3")  # too long for pytest to show a difference
    assert unchanged


def test_deep_nesting_leaves_pythons_recursion_limit_as_it_was():
    before, model = sys.getrecursionlimit(), tosashape.parse(function(branches(limits.MAX_NESTING - 1)))
    assert "?" not in tosashape.solve(model, "arg0:3").apply(generic=True).text
    with pytest.raises(tosashape.ReadError, match="'axis' is missing"):
        tosashape.solve(tosashape.parse(model.text.replace("tosa.abs", "tosa.reverse")))
    assert sys.getrecursionlimit() == before


def test_the_cost_of_the_deepest_branches_is_counted():
    body = f"%r0 = tosa.add %x, %y : ({T}, {T}) -> {T}"
    for level in range(1, limits.MAX_NESTING - 1):
        inner = f"{body}\nscf.yield %r{level - 1} : {T}"
        body = f"%r{level} = scf.if %p -> {T} {{\n{inner}\n}} else {{ scf.yield %x : {T} }}"
    done = cli(
        "cost", "-", stdin=f"func.func @main(%x: {T}, %y: {T}, %p: i1) -> {T} {{\n{body}\nreturn %r{level} : {T}}}"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_no_dim_beyond_64_bits_is_written():
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %r = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    with pytest.raises(tosashape.ShapeConflict, match="64-bit"):
        tosashape.solve(tosashape.parse(text), [[2**62]])
    late = tosashape.solve(tosashape.parse(text), assume=f"%r[0] == {2**63}").apply()
    assert tosashape.declared_shape(tosashape.parse(late.text), "%x").dims == (2**62,)
