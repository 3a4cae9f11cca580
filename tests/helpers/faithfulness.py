"""Judges what `infer` writes for a case, by running it beside the original and by the real verifiers."""

import re
import warnings
from typing import NamedTuple

import numpy as np
from infer_cases import FACT_KEYWORDS, FLAGS, STRIDE_FLAGS, Case
from interpreter import Interpreter, Refused, Unreadable

import tosashape
from support import run_tool
from tosashape.rewrites import MissingFacts

# These may refuse a program that runs, if they say why.
_MAY_REFUSE = {"--static", "--forget", *STRIDE_FLAGS}
_CUSTOM_FOREIGN_OP = re.compile(r"= ((?:memref|flow|bufferization|sparse_tensor)\..*)")
_SEPARATOR = "// -----\n"


class Fault(NamedTuple):
    promise: str
    detail: str
    case: Case

    def __str__(self):
        return f"// seed {self.case.seed}: {self.case.command}\n// {self.detail}\n{self.case.text}"


def infer(text, flags, facts=(), **solving):
    applying = {}
    for flag in flags:
        solving |= FLAGS[flag][0]
        applying |= FLAGS[flag][1]
    for flag, keyword in FACT_KEYWORDS.items():
        if texts := [fact.text for fact in facts if fact.flag == flag]:
            solving[keyword] = texts if flag == "--assume" else ",".join(texts)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return tosashape.solve(tosashape.parse(text), **solving).apply(**applying).text


def _described(inputs):
    return ", ".join(str(each.item()) if each.dtype == bool else str(list(each.shape)) for each in inputs)


def _same(a, b):
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-4, atol=1e-4, equal_nan=True)


def _outcome(program, inputs):
    """The results and the values, or else the refusal."""
    try:
        return *program.trace(*inputs), None
    except Refused as refusal:
        return None, None, refusal


def _output(case, written):
    """It must hold by the strict rules, but an operand whose rank stays unknown is left as it is."""
    return Interpreter(written, equalize_ranks="--equalize-ranks" in case.flags and "<*x" in written)


def _is_kept_exact(case, inputs):
    """--floor-division leaves an op exact if its padding may have been cut. Then --padding as-written must do."""
    if "--floor-division" not in case.flags:
        return False
    exact = Interpreter(case.text, **case.laxness | {"floor_division": False})
    if "the stride must divide exactly" not in str(_outcome(exact, inputs)[2]):
        return False
    flags = [flag for flag in case.flags if flag != "--floor-division"]
    try:
        written = infer(case.text, flags, case.facts, padding="as-written")
    except MissingFacts:
        return True
    return _outcome(_output(case, written), inputs)[2] is None


def _is_padded_anew(case, refusal):
    """These modes change no run that was valid. What they compute at other sizes is judged in test_padding.py."""
    is_at_a_window = re.search(r"tosa\.\w*(pool|conv)2d\w*: [^:]*$", str(refusal))
    return is_at_a_window and not {"--padding=symmetric", "--padding=same"}.isdisjoint(case.flags)


def _compare_runs(case, written):
    original, output = Interpreter(case.text, **case.laxness), _output(case, written)
    for inputs in case.grid:
        expected, values, old_refusal = _outcome(original, inputs)
        results, _, new_refusal = _outcome(output, inputs)
        if old_refusal and not new_refusal and not _is_padded_anew(case, old_refusal):
            yield "refuses what the original refused", f"at {_described(inputs)} only the original fails: {old_refusal}"
        elif new_refusal and not old_refusal and all(fact.holds(values) for fact in case.facts):
            if not _is_kept_exact(case, inputs):
                detail = f"at {_described(inputs)} only the output fails: {new_refusal}"
                yield "accepts what the original accepted", detail
        elif not (old_refusal or new_refusal or (len(results) == len(expected) and all(map(_same, results, expected)))):
            yield "computes the same values", f"at {_described(inputs)} the results differ"


def _foreign_ops(text):
    """Less the values' names, since an operand may now come from a cast."""
    return [re.sub(r"%[\w#.$-]+", "%", op) for op in _CUSTOM_FOREIGN_OP.findall(text)]


def _shows_a_new_stride(case, written):
    """A pool whose window is computed stays exact. Once that is folded, nothing tells it from one that floors."""
    return not set(STRIDE_FLAGS).isdisjoint(case.flags) and written.count("_adaptive") < case.text.count("_adaptive")


def _compare_texts(case, written):
    if lost := [op for op in _foreign_ops(case.text) if op not in _foreign_ops(written)]:
        yield "keeps foreign text", f"the output has no '{lost[0]}'"
    if "--static" in case.flags and (left := re.search(r"tensor<[\dx]*[?*].*?>", written)):
        yield "is static if asked", f"{left[0]} is left"
    if all(fact.is_in_types for fact in case.facts):
        flags = [flag for flag in case.flags if flag != "--forget"]  # which would erase what the first run wrote
        try:
            if (again := infer(written, flags)) != written:
                changed = set(again.splitlines()) ^ set(written.splitlines())
                yield "is left alone by a second run", f"it changes at '{min(changed, default='').strip()}'"
        except tosashape.Error as error:
            if not (isinstance(error, MissingFacts) and _shows_a_new_stride(case, written)):
                yield "is left alone by a second run", f"it is refused: {error.message}"


def judge(case):
    """What `infer` wrote, or None, and the first fault against each promise. No verifier is run."""
    try:
        written = infer(case.text, case.flags, case.facts)
    except Exception as error:
        is_refusal = isinstance(error, tosashape.Error) and not isinstance(error, tosashape.ReadError)
        if is_refusal and _MAY_REFUSE & set(case.flags):
            return None, []
        return None, [Fault("is written", f"{type(error).__name__}: {str(error).splitlines()[0]}", case)]
    faults = {}
    try:
        for check in (_compare_texts, _compare_runs):
            for promise, detail in check(case, written):
                faults.setdefault(promise, Fault(promise, detail, case))
    except Unreadable as error:
        faults["verifies"] = Fault("verifies", f"the interpreter cannot read the output: {error}", case)
    return written, list(faults.values())


def verifier_errors(tool, texts, *flags):
    """For each text its first error, or None. One process reads them all."""
    if not texts:
        return []
    # Arm's tool loads the other dialects only once it has met TOSA.
    preface = 'module attributes {tosa.description = ""} {}\n'
    chunks = [preface + text if tool == "tosa-opt" else text for text in texts]
    done = run_tool(tool, _SEPARATOR.join(chunks), "--split-input-file", "--allow-unregistered-dialect", *flags)
    if done.returncode not in (0, 1):
        if len(texts) == 1:
            return [f"{tool} crashes"]
        half = len(texts) // 2
        return verifier_errors(tool, texts[:half], *flags) + verifier_errors(tool, texts[half:], *flags)
    separators = np.cumsum([chunk.count("\n") + 1 for chunk in chunks])
    messages = {}
    for line, message in re.findall(r"^(?:within split at )?<stdin>:(\d+)\b.*?: error: (.*)", done.stderr, re.M):
        messages.setdefault(int(np.searchsorted(separators, int(line), side="right")), message)
    # Some verifiers fail without a word, so a failure is known by the program not being printed.
    printed = done.stdout.split(_SEPARATOR)
    assert len(printed) == len(texts), done.stderr[:2000]
    errors = [None if each.strip() else messages.get(index, "no message") for index, each in enumerate(printed)]
    assert any(errors) == bool(done.returncode), done.stderr[:2000]
    return errors


def verify(tool, outputs):
    """Of (case, written) pairs: the number whose original verifies, and the faults of their outputs."""
    before = verifier_errors(tool, [case.text for case, _ in outputs])
    valid = [pair for pair, error in zip(outputs, before) if not error]
    after = verifier_errors(tool, [written for _, written in valid])
    return len(valid), [Fault("verifies", error, case) for (case, _), error in zip(valid, after) if error]


def _without_line(text, index):
    """Less that line, and less the shapes and constants that nothing then uses."""
    lines = text.splitlines(keepends=True)
    del lines[index]
    text = "".join(lines)
    for position, line in enumerate(lines):
        defined = re.match(r'\s*(%\w+) = "?tosa\.(?:const\b|dim|\w+_shape)', line)
        if defined and len(re.findall(rf"{defined[1]}\b", text)) == 1:
            return _without_line(text, position)
    return text


def _simpler(case):
    for field in ("flags", "facts"):
        items = getattr(case, field)
        yield from (case._replace(**{field: items[:index] + items[index + 1 :]}) for index in range(len(items)))
    for index, line in enumerate(case.text.splitlines()):
        if " : " in line and not re.search(r"return|yield|\{$|^\s*\}", line):
            yield case._replace(text=_without_line(case.text, index))


def _still_breaks(case, promise):
    try:
        _, values = Interpreter(case.text, **case.laxness).trace(*case.grid[0])
        if not all(fact.holds(values) for fact in case.facts):
            return None
        written, faults = judge(case)
    except (Refused, Unreadable, KeyError, ValueError):  # a value that is still used has gone
        return None
    if any(fault.detail.startswith("ReadError") for fault in faults):  # the same, in a branch that did not run
        return None
    if promise == "verifies" and written:
        faults += verify(case.tool, [(case, written)])[1]
    return next((fault for fault in faults if fault.promise == promise), None)


def shrunk(fault):
    """With each flag, fact and op left out that the fault does not need."""
    smaller = (_still_breaks(case, fault.promise) for case in _simpler(fault.case))
    found = next(filter(None, smaller), None)
    return shrunk(found) if found else fault
