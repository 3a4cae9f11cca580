"""Inputs at the edge give a located error or a note, whatever the flags."""

import pytest

from support import cli, one_op

POOL = "acc_type = f32, kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>"
HUGE = 2**62


@pytest.mark.parametrize("flags", [["--padding", "symmetric"], ["--padding", "same"], ["--floor-division"]])
def test_a_missing_attribute_is_the_same_error_with_padding(flags):
    text = one_op("avg_pool2d", ["1x4x4x1xf32"], "1x2x2x1xf32", POOL)
    plain, padded = cli("show", "-", stdin=text), cli("show", "-", *flags, stdin=text)
    assert "the attribute 'pad' is missing" in plain.stderr
    assert (padded.returncode, padded.stderr) == (plain.returncode, plain.stderr)


@pytest.mark.parametrize(("old", "new"), [("1x4", f"{HUGE}x4"), ("2x4", f"{HUGE}x4"), ("2x4", f"2x{HUGE}")])
@pytest.mark.parametrize("flags", [[], ["--resize"]])
def test_a_size_beyond_64_bits_is_a_located_conflict(old, new, flags):
    count = 4 * int(old[0])
    done = cli(
        "show", "-", "-i", f"arg0:{new}", *flags, stdin=one_op("reshape", [f"{old}xf32", [count]], f"{count}xf32")
    )
    assert done.returncode == 1 and done.stderr.startswith("<stdin>:"), done.stderr
    assert not flags or "64-bit" in done.stderr


@pytest.mark.parametrize(
    ("declared", "note"),
    [
        ("4x6", "<stdin>: note: --forget changed 1 type, %r0 from tensor<4x6xf32> to tensor<2x12xf32> (line 3)\n"),
        ("?x12", ""),
    ],
)
def test_forgetting_says_which_types_it_changed(declared, note):
    done = cli("infer", "-", "--forget", stdin=one_op("reshape", ["24xf32", [2, 12]], f"{declared}xf32"))
    assert (done.returncode, done.stderr) == (0, note)
