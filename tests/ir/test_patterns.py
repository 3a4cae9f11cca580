"""Python 3.11.0 to 3.11.4 mismatch `(?:...)*+`, and are right about `(?>...)*+`, which means the same."""

import ast
import re

import pytest
from spellings import fault

from support import ROOT, solve

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|(?P<open>\((?:\?>)?)|(?P<close>\)(?:(?:[*+?]|\{[0-9,]+\})\+)?)")


def has_possessive_group(pattern):
    opened = []
    for token in _TOKEN.finditer(pattern):
        if token["open"]:
            opened.append(token[0])
        elif token["close"] and (opened.pop() if opened else "(") == "(" and token[0] != ")":
            return True
    return False


def strings(tree):
    """An f-string counts as one, with a plain group for each of its fields."""
    if isinstance(tree, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "()" for part in tree.values)
    elif isinstance(tree, ast.Constant) and isinstance(tree.value, str | bytes):
        yield tree.value if isinstance(tree.value, str) else tree.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(tree):
            yield from strings(child)


@pytest.mark.parametrize(
    ("pattern", "found"),
    [("(?:ab?c)*+", True), ("(?>(a|b){1,2}+)", True), ("(?>a(?:b|[)])c)++", False), (r"\)*+[()]++(a)+", False)],
)
def test_the_check_tells_the_two_apart(pattern, found):
    assert has_possessive_group(pattern) == found


def test_every_group_that_repeats_possessively_is_atomic():
    files = {
        file.resolve() for folder in ("ir", "rules", "solver", "tosashape") for file in (ROOT / folder).rglob("*.py")
    }
    texts = [(file.name, text) for file in files for text in strings(ast.parse(file.read_bytes()))]
    assert [pair for pair in texts if has_possessive_group(pair[1])] == []


def test_an_attribute_after_nested_brackets_is_read():
    assert solve(fault("attribute_after_nested_brackets")).results == [(4, 1)]
