"""What `infer` writes is faithful, on seeded random programs under random flags and facts.

TOSASHAPE_EXAMPLES=20000 tries that many seeds. `infer_cases.random_case(seed)` gives one case again.
"""

import os
from collections import Counter, defaultdict
from types import SimpleNamespace

import pytest
from faithfulness import judge, shrunk, verify
from infer_cases import FACT_KEYWORDS, FLAGS, random_case
from program_writer import TOOLS

SEEDS = range(int(os.environ.get("TOSASHAPE_EXAMPLES", "0")) or 500)
BATCH = 500
PROMISES = [
    "is written",
    "verifies",
    "refuses what the original refused",
    "accepts what the original accepted",
    "computes the same values",
    "keeps foreign text",
    "is static if asked",
    "is left alone by a second run",
]


@pytest.fixture(scope="module")
def findings():
    """The faults against each promise, and how often each flag, kind of fact and tool had an output to judge."""
    faults, judged = [], Counter()
    for start in SEEDS[::BATCH]:
        outputs = defaultdict(list)
        for case in map(random_case, SEEDS[start : start + BATCH]):
            written, found = judge(case)
            faults += found
            if written:
                outputs[case.tool].append((case, written))
                judged.update({*case.flags, *(fact.flag for fact in case.facts)})
        for tool, pairs in outputs.items():
            count, found = verify(tool, pairs)
            faults += found
            judged[tool] += count
    by_promise = {promise: [] for promise in PROMISES}
    for fault in faults:
        by_promise[fault.promise].append(fault)
    return SimpleNamespace(faults=by_promise, judged=judged)


@pytest.mark.parametrize("promise", PROMISES)
def test_the_output(findings, promise):
    if faults := findings.faults[promise]:
        smallest = shrunk(min(faults, key=lambda fault: len(fault.case.text)))
        seeds = [fault.case.seed for fault in faults]
        pytest.fail(f"{len(seeds)} of {len(SEEDS)} cases fail, such as {seeds[:20]}\n{smallest}", pytrace=False)


def test_each_flag_kind_of_fact_and_tool_is_judged(findings):
    """A refusal is no fault, so refusing everything must not pass."""
    rare = [each for each in [*FLAGS, *FACT_KEYWORDS, *TOOLS.values()] if findings.judged[each] < len(SEEDS) // 50]
    assert not rare, findings.judged


@pytest.mark.parametrize("seed", [1925, 7838, 8496, 9622, 700425, 805655])
def test_a_rare_case(seed):
    written, faults = judge(case := random_case(seed))
    assert not faults + verify(case.tool, [(case, written)])[1]
