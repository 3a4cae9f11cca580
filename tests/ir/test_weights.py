"""Weights stay in their file, and come out again byte for byte."""

import io
import multiprocessing
import os
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tosashape
from support import one_op, run_tool
from tosashape.ir import weights
from tosashape.ir.formats import opening
from tosashape.ir.source import Source

PIECES = [b'"', b'"0x', b"0x", b"\\", b"\n", b"\r", b" ", b"AB", b"ABCDEF0123", b"A" * 40, "é".encode()]


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join), st.integers(4, 40))
def test_where_chunks_end_changes_nothing(data, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(weights, "LONGEST_KEPT", 8)
        whole = Source.read(io.BytesIO(data), "f")
        patch.setattr(weights, "CHUNK", chunk)
        pieces = Source.read(io.BytesIO(data), "f")
        assert pieces.text == whole.text
        assert b"".join(pieces.chunks()) == data


def model_with_weights(count, size, resources):
    type, data = f"tensor<{size}xi8>", os.urandom(size).hex()
    values = [f"dense_resource<w{i}>" if resources else f'dense<"0x{data}">' for i in range(count)]
    ops = "".join(
        f'%{i} = "tosa.const"() <{{values = {each} : {type}}}> : () -> {type}\n' for i, each in enumerate(values)
    )
    blobs = ",\n".join(f'w{i}: "0x01000000{data}"' for i in range(count * resources))
    metadata = f"{{-# dialect_resources: {{ builtin: {{\n{blobs}\n}} }} #-}}"
    return f"func.func @main(%x: tensor<?xf32>) {{\n{ops}return\n}}\n{metadata}"


@pytest.mark.parametrize("resources", [False, True])
@pytest.mark.parametrize(("count", "size"), [(2, 6_000_000), (1500, 8000)])
def test_memory_does_not_grow_with_the_weights(tmp_path, count, size, resources):
    path, text = tmp_path / "large.mlir", model_with_weights(count, size, resources)
    path.write_text(text)
    tracemalloc.start()
    try:
        tosashape.solve(tosashape.load(path), "arg0:7").apply().save(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(text) / 4
    assert path.read_text() == text.replace("<?x", "<7x")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="processes cannot be forked")
def test_forked_workers_each_write_the_weights(tmp_path):
    path, text = tmp_path / "large.mlir", model_with_weights(2, 6_000_000, resources=False)
    path.write_text(text)
    model, context = tosashape.load(path), multiprocessing.get_context("fork")

    def save_often():
        for _ in range(10):
            model.save(out := tmp_path / f"{os.getpid()}.mlir")
            assert out.read_text() == text

    workers = [context.Process(target=save_often) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0, 0]


def test_reading_weights_leaves_the_position_that_forked_workers_share(tmp_path):
    path, text = tmp_path / "large.mlir", model_with_weights(1, 3_000_000, resources=False)
    path.write_text(text)
    with open(path, "rb") as file:
        source = Source.read(file, "f")
        os.lseek(file.fileno(), 7, os.SEEK_SET)
        assert b"".join(source.chunks()).decode() == text
        assert os.lseek(file.fileno(), 0, os.SEEK_CUR) == 7 or not hasattr(os, "fork")


def test_a_large_file_that_changed_is_not_copied_from(tmp_path):
    path, out = tmp_path / "large.mlir", tmp_path / "out.mlir"
    path.write_text(model_with_weights(1, 3_000_000, resources=False))
    model = tosashape.load(path)
    path.write_text(model_with_weights(1, 3_000_001, resources=False))
    with pytest.raises(tosashape.ReadError, match="changed"):
        model.save(out)
    assert list(tmp_path.iterdir()) == [path]


def test_a_small_file_is_not_needed_after_loading(tmp_path):
    path, text = tmp_path / "small.mlir", model_with_weights(3, 1000, resources=False)
    path.write_text(text)
    model = tosashape.load(path)
    path.write_text("gone")
    assert model.text == text


def test_a_model_can_be_saved_over_its_file_twice(tmp_path):
    path, text = tmp_path / "large.mlir", model_with_weights(1, 3_000_000, resources=True)
    path.write_text(text)
    model = tosashape.load(path)
    for size in (1234, 5):
        tosashape.solve(model, f"arg0:{size}").apply().save(path)
        assert path.read_text() == text.replace("<?x", f"<{size}x")


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files are listed in /proc")
@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize("name", ["large.mlir", "large.tosa", "job.json"])
def test_where_open_files_are_locked_a_model_holds_none_of_the_users(tmp_path, monkeypatch, name, locked):
    text = model_with_weights(1, 5_000_000, resources=False)
    (tmp_path / "large.mlir").write_text(text)
    (tmp_path / "job.json").write_text('{"tosa_file": "large.mlir"}')
    if name == "large.tosa":
        assert (
            run_tool("tosa-translate", one_op("abs", ["2xf32"]), "--serialize", "-o", tmp_path / name).returncode == 0
        )
        os.truncate(tmp_path / name, 5_000_000)
    monkeypatch.setattr(opening, "_OPEN_FILES_ARE_LOCKED", locked)
    model = tosashape.load(tmp_path / name)
    held = [os.path.realpath(entry) for entry in Path("/proc/self/fd").iterdir()]
    assert (str(tmp_path / "large") in " ".join([*held, Path("/proc/self/maps").read_text()])) != locked
    assert b"".join(model.chunks()) == (tmp_path / name.replace("job.json", "large.mlir")).read_bytes()


def test_text_cannot_pose_as_a_hole():
    with pytest.raises(tosashape.ReadError):
        Source.read(io.BytesIO(b'"0x\x000+5\x00"'), "f")
