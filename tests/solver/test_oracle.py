"""Z3 stays within its budget, stops on Ctrl-C, serves threads and keeps no memory."""

import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import z3

import tosashape
from support import ROOT, one_op, solve
from tosashape.ir.symbolic.expressions import parse_condition
from tosashape.solver.search.oracle import Oracle, Unsatisfiable

PLAIN = one_op("abs", ["?x?x?xf32"])
FERMAT = "a**3 + b**3 == c**3"


def conditions(*texts):
    return list(map(parse_condition, texts))


def test_an_oracle_answers_again_after_giving_up():
    oracle = Oracle(20_000)
    assert oracle.check(conditions(FERMAT, "min(a, b, c) >= 1")) is None
    assert oracle.check([], conditions("a > 3", "b > 0", "a < 2")) == Unsatisfiable([0, 2])
    assert list(oracle.check(conditions("3 * a == 12")).values()) == [4]


def test_a_solve_that_is_too_hard_is_undecided():
    with pytest.raises(tosashape.Undecided):
        solve(PLAIN, ["[a, b, c]"], assume=FERMAT, budget=20_000)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_z3():
    program = f"""
import signal, threading, time, tosashape, z3
signal.signal(signal.SIGINT, signal.default_int_handler)
def check(*args, real=z3.Solver.check):
    print("checking", flush=True)
    return real(*args)
z3.Solver.check = check
try:
    tosashape.solve(tosashape.parse({PLAIN!r}), ["[a, b, c]"], assume={FERMAT!r}, budget=2**32 - 1)
except KeyboardInterrupt:
    for thread in threading.enumerate():
        if thread.daemon:
            thread.join()
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "checking\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == "stopped\n"
        finally:
            process.kill()


def hard_solution(total):
    return solve(PLAIN, ["[a, b, c]"], assume=[f"a * b + c == {total}", "a > b", "b > c"])


def ask(solution, size):
    answers = solution.conditions, solution.bounds("a").greatest.value, solution.prove(f"a != {size}").verdict
    return str(answers), solution.accepts(b=size), solution.sample(2)


def test_threads_get_the_answers_that_one_thread_gets():
    sizes = range(2, 6)
    expected = [ask(hard_solution(37), size) for size in sizes]
    shared, interval = hard_solution(37), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda size: ask(shared, size), sizes)) == expected
            assert list(pool.map(lambda size: ask(hard_solution(37), size), sizes)) == expected
    finally:
        sys.setswitchinterval(interval)


def test_solutions_keep_no_z3_context():
    def contexts():
        gc.collect()
        return sum(type(each) is z3.Context for each in gc.get_objects())

    before = contexts()
    kept = [solve(PLAIN, ["[a, b, c]"], assume=f"a * b == {size}", engine="z3") for size in range(2, 12)]
    assert all(each.statistics.z3_calls for each in kept)
    assert contexts() <= before + 1


def test_points_and_questions_leave_a_solution_as_it_was():
    solution = solve(PLAIN, ["[a, b, c]"])
    before = len(solution.answer.fork_store().symbols)
    assert not solution.prove("a % 7 != 3")
    assert solution.accepts(a="7 * b // 2")
    assert len(solution.answer.fork_store().symbols) == before
