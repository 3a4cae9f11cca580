"""Fuzzes reading, solving and writing back. The only outcomes allowed are an answer and a short, located error.

    pip install atheris
    python tests/fuzz/fuzz_reader.py CORPUS_FOLDER -max_total_time=1200

The folder is seeded with the project's own small programs. Further arguments go to libFuzzer.
"""

import re
import sys
from pathlib import Path

import atheris

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS.parent), str(TESTS / "helpers")]

with atheris.instrument_imports(include=["tosashape"]):
    from spellings import reading

    import tosashape

LONGEST_ERROR = 1000
LONGEST_CONFLICT = 50_000  # up to 20 of them, each with its notes
FUNCTION_TYPE_ALIAS = re.compile(rb"![^=]+=(\s|//.*)*\(")  # the reader writes these out


def check(data):
    try:
        model = tosashape.parse(data)
        assert b"".join(model.chunks()) == data or FUNCTION_TYPE_ALIAS.search(data)
        assert reading(model.source, reuse_forms=True) == reading(model.source, reuse_forms=False)
        written = tosashape.solve(model, budget=20_000).apply()
    except tosashape.Error as error:
        assert len(str(error)) < (LONGEST_CONFLICT if isinstance(error, tosashape.ShapeConflict) else LONGEST_ERROR)
        assert error.location or not isinstance(error, tosashape.ReadError)
        return
    tosashape.parse(b"".join(written.chunks()))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in TESTS.rglob("*.mlir"):
        (corpus / seed.name).write_bytes(seed.read_bytes())
    words = Path(__file__).with_name("mlir.dict")
    atheris.Setup([sys.argv[0], "-max_len=4096", "-timeout=20", f"-dict={words}", *sys.argv[1:]], check)
    atheris.Fuzz()
