"""Branch and prune, judged by trying every point."""

from itertools import product
from random import Random

import pytest

from tosashape.ir.symbolic.expressions import parse_condition
from tosashape.solver.search.boxes import Boxes

TERMS = ["a", "b", "c", "a*b", "a*b*c", "a*a", "b*c", "(a + 2) // 3", "(a // 2) * ((b + 3) // 4)", "c * (a // 3)"]
TERMS += ["(a*b) % 5", "max(a, b)", "min(a, c) * b", "a // (2*b + 1)", "(a - b) // 2 * c"]


def comparison(random):
    terms = [
        f"{random.choice([-7, -2, -1, 1, 1, 3])} * ({each})" for each in random.sample(TERMS, random.randint(1, 3))
    ]
    return f"{' + '.join(terms)} {random.choice(['<=', '>=', '<=', '>=', '==', '!='])} {random.randint(-40, 90)}"


@pytest.mark.parametrize("seed", range(4))
def test_a_point_is_found_just_where_there_is_one(seed):
    random, verdicts = Random(seed), set()
    for _ in range(60):
        sides = {name: range(low := random.choice([-4, 0, 1, 1]), low + random.choice([3, 9, 18])) for name in "abc"}
        texts = [f"{side[0]} <= {name} <= {side[-1]}" for name, side in sides.items()]
        texts += [" or ".join(comparison(random) for _ in range(random.choice([1, 1, 2]))) for _ in range(3)]
        holds = eval(f"lambda a, b, c: ({') and ('.join(texts)})")
        boxes = Boxes(list(map(parse_condition, texts)))
        point = boxes.search(10**7)
        assert boxes.is_empty or holds(**{symbol.name: size for symbol, size in point.items()}), texts
        assert (point is not None) == any(holds(*sizes) for sizes in product(*sides.values())), texts
        verdicts.add(point is None)
    assert verdicts == {True, False}


def test_a_range_with_no_end_is_never_called_empty():
    boxes = Boxes([parse_condition("a >= 1 and (a * a) % 100003 == 88003")])  # 20,000 is the first
    assert boxes.search(10**6, in_part=True) is None
    assert not boxes.is_empty
