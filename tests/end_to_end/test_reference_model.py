"""A seeded sample of what `python tests/helpers/reference_model.py` judges."""

from collections import Counter

import pytest

pytest.importorskip("flatbuffers")

from reference_model import SMALL, generate, verdicts

VALID = "add|reshape|slice|pad|tile|concat|matmul|gather|argmax|dim|slice_shape|cond_if_binary|while_loop"


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("valid", f"--test-type positive --maximum-tests 1 --no-special-tests --filter ^({VALID})$"),
        ("invalid", "--test-type negative --filter ^(add|tile|scatter|argmax)$"),
    ],
    ids=["valid", "invalid"],
)
def test_we_agree_with_the_reference_model(kind, arguments, tmp_path):
    graphs = generate(tmp_path / "graphs", f"{SMALL} --target-dtype fp32 shape --target-rank 2 3 {arguments}")
    judged = list(verdicts(graphs[::2]))
    assert Counter(each for _, each, _ in judged)[kind] >= 15
    assert [(graph.name, fault) for graph, _, fault in judged if fault] == []
