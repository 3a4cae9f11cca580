"""Each simplification, against Python's integers and against Z3; and printing against parsing."""

import gc
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judges import examples, find

from support import evaluate
from tosashape.ir.symbolic import dims
from tosashape.ir.symbolic.conditions import Broadcastable
from tosashape.ir.symbolic.expressions import parse_condition, parse_dim
from tosashape.ir.symbolic.substitution import Substitution, symbols_in
from tosashape.solver.facts import Contradiction, Fact
from tosashape.solver.problem import Stage
from tosashape.solver.propagation.propagator import Propagator
from tosashape.solver.propagation.symbols import Symbols, Tier

NAMES = "abc"
SYMBOLS = [dims.Symbol.named(name) for name in NAMES]


def combined(parts):
    numbers = st.sampled_from([2, 3, 4, 6, -2, -3])
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from("++--*"), parts),
        st.builds("({} {} {})".format, parts, st.sampled_from(["//", "//", "%", "*", "+"]), numbers),
        st.builds("({} {} {})".format, parts, st.sampled_from(["//", "%"]), st.sampled_from(["a", "b", "(a + c)"])),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), parts, parts),
    )


def expressions(size):
    return st.recursive(st.sampled_from([*NAMES, *NAMES, "1", "2", "5"]), combined, max_leaves=size)


comparisons = st.one_of(
    st.builds("{} {} {}".format, expressions(3), st.sampled_from(["==", "==", "<=", "<", "!="]), expressions(2)),
    st.builds("{} % {} == 0".format, expressions(3), st.sampled_from(["2", "3", "4", "a", "b"])),
    st.builds("{} in (1, {})".format, expressions(1), expressions(2)),
)
conditions = comparisons | st.builds("{} {} {}".format, comparisons, st.sampled_from(["or", "and"]), comparisons)


def at(point):
    return Substitution(zip(SYMBOLS, point))


def python(text):
    """A function of a, b and c."""
    return eval(f"lambda a, b, c: {text}")


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("(a // 2) // 2", "a // 4"),
        ("(a + (-a) % 2) // 2", "(a + 1) // 2"),
        ("(a - 1) // 2", "(a - 1) // 2"),
        ("(6*a + 4) // 4", "3*a // 2 + 1"),
        ("a // -2", "-((a + 1) // 2)"),
        ("a - 3*(a // 3)", "a % 3"),
        ("(4*a + b) % 4", "b % 4"),
        ("(a*b + a*c) // (b + c)", "a"),
        ("max(a, max(b, a + 1), 2, 3)", "max(3, a + 1, b)"),
        ("(a + 1)*(a - 1)", "a**2 - 1"),
        ("2**log2_ceil(a)", "2**log2_floor(2*a - 1)"),
    ],
)
def test_printed_forms(written, printed):
    assert str(parse_dim(written)) == printed


@examples(300)
@given(expressions(7))
def test_a_dim_keeps_its_value_and_its_text_parses_back(text):
    dim = parse_dim(text)
    assert parse_dim(str(dim)) == dim == pickle.loads(pickle.dumps(dim))
    written, printed = python(text), python(dim)
    for point in product([-7, -2, 1, 4], [-3, 2, 9], [-5, 0, 3]):
        assert written(*point) == printed(*point) == at(point)(dim)


@examples(80)
@given(expressions(5))
def test_z3_finds_no_point_where_a_dim_changes(text):
    assert not find("a != 0", "b != 0", "a + c != 0", f"{text} != {parse_dim(text)}")


@examples(150)
@given(conditions)
def test_a_condition_and_its_negation_print_what_they_mean(text):
    condition = parse_condition(text)
    written, printed, negated = python(text), python(condition), python(condition.negated())
    for point in product([-7, 1, 4], [-3, 1, 2], [0, 3]):
        assert written(*point) == printed(*point) == condition.holds(at(point)) != negated(*point)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_broadcast_prints_what_it_means(count):
    names = list("abcde"[:count])
    text = compile(str(Broadcastable(*map(dims.symbol, names))), "", "eval")
    for sizes in product([1, 2, 3], repeat=count):
        assert eval(text, dict(zip(names, sizes))) == (len(set(sizes) - {1}) <= 1)


@pytest.mark.parametrize("name", ["log2_floor", "log2_ceil"])
def test_logarithms(name):
    for size in [*range(1, 70), 2**62]:
        assert at([size])(parse_dim(f"{name}(a)")) == evaluate(f"{name}(a)", a=size)


def propagated(texts, stage=Stage.Z3):
    store = Propagator(Symbols(), stage)
    for name in NAMES:
        store.symbols.new(name, Tier.INPUT, 1)
    for condition in map(parse_condition, texts):
        store.add(condition, Fact(condition, "user", None, "", ""))
    store.finish()
    return store


def point_in(store, point):
    """The store's own symbols at these values of a, b and c, or None if it refuses them."""
    values = Substitution()
    for symbol, size in zip(SYMBOLS, point):
        dim = store.resolve(symbol.dim)
        for remaining in symbols_in([dim]):
            if (store.symbols[remaining].root or remaining) is symbol:
                values[remaining] = (size - dim.constant) // dim.terms[0][1]
    in_range = all(store.range(symbol)[0] <= size <= store.range(symbol)[1] for symbol, size in values.items())
    same = all(values(store.resolve(symbol.dim)) == size for symbol, size in zip(SYMBOLS, point))
    return values if in_range and same and all(each.holds(values) for each in store.open) else None


def check_propagation(texts, probe="a", stage=Stage.Z3):
    """The store accepts just the points that Python does, and at those a dim keeps its value and its bounds."""
    holds, value_of = python(" and ".join(f"({text})" for text in texts)), python(probe)
    box = list(product(range(1, 8), range(1, 7), range(1, 6)))
    try:
        store = propagated(texts, stage)
    except Contradiction:
        assert not any(holds(*point) for point in box)
        return
    resolved = store.resolve(parse_dim(probe))
    low, high = store.known.bounds(resolved)
    for point in box:
        values = point_in(store, point)
        assert (values is not None) == holds(*point), point
        assert values is None or low <= values(resolved) == value_of(*point) <= high, point


@pytest.mark.parametrize(
    "texts",
    [
        ["6 % a == 0"],  # once dropped on the strength of itself
        ["a*b % c == 0", "c*(a*b // c) == 6"],
        ["a <= b", "max(a, b) <= 4", "b in (1, a)"],
        ["a in (1, b)", "b in (1, c)", "a*b == c*c"],
        ["a*(b - 2) >= 1"],
        ["(a // 2)*(b // 3) >= 1"],
        ["(a // 2)*(b - 3) >= 0"],
        ["2*a == 3*b", "b % 4 == 0"],
    ],
    ids=str,
)
def test_propagation_on_small_cases(texts):
    check_propagation(texts)


@examples(200)
@given(st.lists(conditions, min_size=1, max_size=4), expressions(5), st.sampled_from([Stage.Z3, *Stage]))
def test_propagation_keeps_the_valid_points(texts, probe, stage):
    check_propagation(texts, probe, stage)


def test_threads_may_parse_at_once():
    """A finalizer that runs while a tree is being made lets another thread in."""

    class Litter:
        def __del__(self):
            time.sleep(0.001)

    def parse_at(depth):
        if depth:
            return parse_at(depth - 1)
        litter = Litter()
        litter.cycle = litter
        del litter
        return parse_dim("a + " * 100 + "b")

    threshold = gc.get_threshold()
    gc.set_threshold(100)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(parse_at, range(40))) == {parse_dim("100*a + b")}
    finally:
        gc.set_threshold(*threshold)
