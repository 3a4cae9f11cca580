"""prove, bounds and sample, judged by trying every input of a small box."""

import json
import subprocess
import sys
from itertools import product

import pytest

import tosashape
from support import EXAMPLES, MODELS, ROOT, cli, evaluate, needs_shared, one_op, solve

UNET = EXAMPLES / "unet.dynamic.mlir"
PLAIN = one_op("abs", ["?x?x?xf32"])
ADD = one_op("add", ["?x?xf32", "?x?xf32"])
OPAQUE = one_op("other.thing", ["?x4xf32"], "?x4xf32")
BOX = range(1, 13)
ASSUMPTIONS = [
    "a % 3 == 1 and b % 4 == 0",
    "a * b * c <= 30",
    "a * b == 12 and c > b",
    "a in (1, b) and c in (1, a + b)",
    "a + b == 2 * c and a != b",
    "(a + 1) // 2 == b // 3 or max(a, c) == 5",
]
EXPRESSIONS = ["a", "a * b - c", "(a + b) % 5", "min(a, b) // c"]


@pytest.fixture(scope="module")
def unet():
    return tosashape.solve(tosashape.load(UNET))


def boxed(assumption, **options):
    """The solution, and each of its points in order."""
    limits = [f"{name} <= {BOX[-1]}" for name in "abc"]
    points = [dict(zip("abc", sizes)) for sizes in product(BOX, repeat=3)]
    valid = [point for point in points if evaluate(assumption, **point)]
    return solve(PLAIN, ["[a, b, c]"], assume=[assumption, *limits], **options), valid


def point_of(example):
    return dict(zip("abc", example["arg0"]))


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_bounds_and_proofs_agree_with_trying_every_input(assumption):
    solution, valid = boxed(assumption)
    for expression in EXPRESSIONS:
        bounds = solution.bounds(expression)
        for end, pick in ((bounds.least, min), (bounds.greatest, max)):
            best = pick(valid, key=lambda point: evaluate(expression, **point))
            assert (end.status, point_of(end.example)) == ("reached", best)
            assert end.value == end.limit == evaluate(expression, **best)
        assert solution.prove(f"{expression} <= {bounds.greatest.value}")
        refuted = solution.prove(f"{expression} < {bounds.greatest.value}")
        assert not refuted
        assert refuted.counterexample == bounds.greatest.example


@pytest.mark.parametrize(
    ("assumption", "engine"), [*product(ASSUMPTIONS, ["propagate"]), *product(ASSUMPTIONS[:2], ["z3"])]
)
def test_samples_in_order_are_the_first_valid_inputs(assumption, engine):
    solution, valid = boxed(assumption, engine=engine)
    assert list(map(point_of, solution.sample(10))) == valid[:10]


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_seeded_samples_are_distinct_and_valid_and_leave_none_out(assumption):
    solution, valid = boxed(f"({assumption}) and a + b + c <= 11")
    drawn = list(map(point_of, solution.sample(len(valid) + 1, seed=3)))
    assert sorted(drawn, key=lambda point: tuple(point.values())) == valid


def test_a_seed_repeats_and_spreads(unet):
    drawn = unet.sample(20, seed=1, where="N == 1", largest=512)
    assert drawn == unet.sample(20, seed=1, where="N == 1", largest=512) != unet.sample(20, seed=2, largest=512)
    heights = {example.symbols["H"] for example in drawn}
    assert len(heights) > 10
    assert min(heights) < 128 < 384 < max(heights) <= 512
    for example in drawn[:3]:
        assert tosashape.solve(unet.model, example).results == unet.at(example.symbols).results


def test_seeded_samples_show_both_ways_to_broadcast():
    pairs = [(example["arg0"][0], example["arg1"][0]) for example in solve(ADD).sample(30, seed=0)]
    assert {(left == 1, right == 1) for left, right in pairs} >= {(True, False), (False, True), (False, False)}


def test_samples_differ_in_their_inputs_not_just_in_their_symbols():
    found = solve(PLAIN, ["[a + b, 1, 1]"]).sample(3)
    assert [example["arg0"][0] for example in found] == [1, 2, 3]


def test_a_static_model_has_one_sample_and_impossible_bounds_have_none(unet):
    assert solve(one_op("abs", ["2x3xf32"])).sample(5, seed=0) == [{"arg0": (2, 3)}]
    assert unet.sample(5, largest=7) == []


def test_claims_name_dims_and_dim_objects_are_expressions(unet):
    assert unet.prove("2 * %44[1] == H and %44[-1] == 8")
    assert unet.prove("%44[1] == W // 2").counterexample.symbols == {"N": 1, "H": 8, "W": 16, "%44[1]": 4}
    assert unet.bounds(unet["%44"][1]).least.value == 4


def test_a_question_about_a_branch_is_about_the_runs_that_take_it():
    solution = solve("""
    func.func @main(%c: tensor<i1>, %x: tensor<?xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
      %0 = tosa.cond_if %c : tensor<i1> -> tensor<?xf32> {
        %sum = tosa.add %x, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
        tosa.yield %sum : tensor<?xf32>
      } else {
        tosa.yield %x : tensor<?xf32>
      }
      return %0 : tensor<?xf32>
    }""")
    assert solution.prove("%x[0] <= %sum[0] == 3")
    assert solution.bounds("%x[0]").greatest.status == "unbounded"
    assert solution.at(arg1_0=1)["%sum"] == (3,)


def test_only_what_has_no_limit_is_unbounded(unet):
    both = unet.bounds("H - W")
    assert (both.least.status, both.greatest.status, both.greatest.value) == ("unbounded", "unbounded", None)
    large = solve(PLAIN, ["[a, b, c]"], assume=f"a + b + c <= {3 * 2**40}").bounds("a + b")
    assert large.greatest.value == 3 * 2**40 - 1


def test_arithmetic_that_may_be_undefined_is_refused(unet):
    with pytest.raises(tosashape.UsageError, match="divisor"):
        unet.prove("H // (W - 8) >= 0")
    with pytest.raises(tosashape.UsageError, match="exponent"):
        unet.prove("2**H <= 2**64")
    assert unet.at(H=8).prove("2**H == 256")
    with pytest.raises(tosashape.UsageError, match="logarithm"):
        unet.prove("log2_floor(H * W) <= 64")
    assert unet.bounds("log2_floor(H)").greatest.value == 62


def test_an_inexact_answer_refutes_only_what_fails_in_every_run():
    solution = solve(OPAQUE)
    assert solution.prove("%r0[1] == 4").verdict == "proved"
    assert solution.prove("%r0[1] == 5").verdict == "refuted"
    unknown = solution.prove("%r0[0] == arg0_0")
    assert unknown.verdict == "undecided"
    assert "may not be a real run" in str(unknown)
    with pytest.raises(tosashape.Undecided):
        bool(unknown)
    assert not solution.bounds("%r0[0]").exact


def test_hard_arithmetic_is_undecided():
    solution = solve(PLAIN, ["[a, b, c]"], budget=20_000)
    assert solution.prove("a**3 + b**3 != c**3").verdict == "undecided"
    least = solution.bounds("(a**3 + b**3 - c**3)**2").least
    assert (least.status, least.value) == ("undecided", 1)


@pytest.mark.parametrize(
    "ask", [lambda s: s.prove("H"), lambda s: s.prove("Q > 1"), lambda s: s.bounds("?"), lambda s: s.sample(-1)]
)
def test_a_malformed_question_is_a_usage_error(unet, ask):
    with pytest.raises(tosashape.UsageError):
        ask(unet)


@needs_shared
@pytest.mark.parametrize(("name", "step"), [("tflite/resnet50", 32), ("executorch/mobilenet_v2_anyhw", 1)])
def test_the_largest_square_image_fits_the_level_and_the_next_does_not(name, step):
    model = tosashape.load(MODELS / f"{name}.dynamic.mlir")
    solution = tosashape.solve(model, level="8k", assume="H == W")
    largest = solution.bounds("H").greatest
    assert tosashape.solve(model, largest.example, level="8k").results[0].is_static
    larger = [size + step * (size == largest.value) for size in largest.example["arg0"]]
    with pytest.raises(tosashape.ShapeConflict):
        tosashape.solve(model, [larger], level="8k")


@pytest.mark.parametrize(
    ("claim", "status", "verdict"),
    [("H >= 8", 0, "proved"), ("H == W", 1, "refuted"), ("H**3 + W**3 != N**3", 3, "undecided")],
)
def test_prove_exits_by_its_verdict(claim, status, verdict):
    done = cli("prove", UNET, claim, "--json", "--budget", 20_000)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (status, verdict)


def test_bounds_and_samples_as_json():
    bounds = json.loads(cli("bounds", UNET, "H", "--assume", "H < 100", "--json").stdout)["bounds"]
    assert bounds[0]["greatest"]["example"] == {"inputs": {"arg0": [1, 3, 96, 8]}, "symbols": {"N": 1, "H": 96, "W": 8}}
    samples = json.loads(cli("sample", UNET, "-n", 2, "--json").stdout)["samples"]
    assert [each["inputs"]["arg0"] for each in samples] == [[1, 3, 8, 8], [1, 3, 8, 16]]


def test_sample_says_when_its_inputs_may_not_be_valid():
    done = cli("sample", "-", "-n", 1, stdin=OPAQUE)
    assert (done.returncode, done.stdout) == (0, "-i arg0:0x4\n")
    assert "may not be valid" in done.stderr


def test_a_question_about_several_functions_asks_for_one():
    done = cli("prove", "-", "arg0_0 >= 1", stdin=PLAIN.replace("main", "f") + PLAIN.replace("main", "g"))
    assert done.returncode == 2
    assert "--function" in done.stderr


@pytest.mark.parametrize(
    "assume", ["a % 7 in (1, 2)", "a * a <= b", "c in (1, a + b)", "a * b % 5 == 1", "a < b < 2 * a"]
)
def test_unbounded_is_proved(assume):
    assert solve(PLAIN, ["[a, b, c]"], assume=assume).bounds("a // 1000").greatest.status == "unbounded"


def test_a_limit_beyond_the_search_is_not_called_unbounded():
    assert solve(PLAIN, ["[a, b, c]"], assume="a * b <= 10**70").bounds("a").greatest.status != "unbounded"


@pytest.mark.parametrize("limit", [100_003, 250_000])
def test_the_largest_area_of_padded_sizes_is_decided(limit):
    sides = range(1, limit, 32)
    largest = max(a * b for a in sides for b in sides[: limit // a // 32 + 1] if (a + 6) * (b + 6) <= limit)
    facts = ["a % 32 == 1", "b % 32 == 1", f"c * (a + 6) * (b + 6) <= {limit}"]
    greatest = solve(PLAIN, ["[a, b, c]"], assume=facts).bounds("a * b").greatest
    assert (greatest.status, greatest.value) == ("reached", largest)


def test_a_dim_that_only_uses_up_room_does_not_keep_an_area_undecided():
    facts = ["a * b <= 307201", "min(a, b) >= 33", "c * ((a + 31) // 32) * ((b + 31) // 32) <= 1677721"]
    greatest = solve(PLAIN, ["[a, b, c]"], assume=facts).bounds("a * b").greatest
    assert (greatest.status, greatest.value) == ("reached", 307200)  # the limit is a prime


def test_an_undecided_limit_is_no_looser_than_the_assumption():
    facts = ["a * b * c <= 10**17 + 3", "min(a, b, c) >= 10**5"]
    greatest = solve(PLAIN, ["[a, b, c]"], assume=facts, budget=1000).bounds("a * b * c").greatest
    assert greatest.status == "undecided"
    assert greatest.value < greatest.limit <= 10**17 + 3


@needs_shared
@pytest.mark.parametrize(
    ("name", "area"), [("tflite/resnet50", 5537 * 6049), ("executorch/mobilenet_v2_anyhw", 5968 * 7492)]
)
def test_the_largest_area_that_fits_the_level_is_decided(name, area):
    model = tosashape.load(MODELS / f"{name}.dynamic.mlir")
    largest = tosashape.solve(model, level="8k").bounds("H * W").greatest
    assert (largest.status, largest.value) == ("reached", area)
    assert tosashape.solve(model, largest.example, level="8k").results[0].is_static


def test_samples_are_printed_as_they_are_found():
    command = [sys.executable, "-m", "tosashape", "sample", str(UNET), "-n", "1000000"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "-i arg0:1x3x8x8\n"
            process.stdout.close()
            assert process.wait(60) == 141
        finally:
            process.kill()
