"""File objects, buffers and file systems as sources."""

import io
import mmap
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak


@pytest.fixture
def memory(trips):
    filesystem, raw = fsspec.filesystem("memory"), Path(trips).read_bytes()
    filesystem.pipe({"/lake/k=1/a.parquet": raw, "/lake/k=2/b.parquet": raw, "/lake/_SUCCESS": b""})
    yield filesystem
    filesystem.rm("/lake", recursive=True)


def test_every_kind_gives_the_same_rows(trips, wanted):
    raw = Path(trips).read_bytes()
    with open(trips, "rb", buffering=0) as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
        buffers = pa.py_buffer(raw), np.frombuffer(raw, np.uint8), np.array([trips])
        for source in file, mapped, io.BytesIO(raw), pa.OSFile(trips), *buffers:
            assert pa.table(creak.read(source)).to_pylist() == wanted.to_pylist(), type(source)
        assert creak.verify(file).files[0].file == trips


def test_readers_share_one_file_object(large):
    with open(large, "rb") as file, ThreadPoolExecutor(3) as pool:
        tables = list(pool.map(lambda name: pa.table(creak.read(file, name, threads=3))[0], "abc"))
    assert tables == [pa.chunked_array([pa.arange(0, 10**6)])] * 3


def test_an_exception_is_the_cause_of_an_io_error(trips):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() > 0:
                raise KeyError("gone\n")
            return super().read(size)

    source = Failing(Path(trips).read_bytes())
    for read in creak.read_table, lambda source: list(creak.read(source)):
        with pytest.raises(creak.IoError, match=r"\[<file>: .*KeyError") as caught:
            read(source)
        assert isinstance(caught.value.__cause__, KeyError)
    assert isinstance(creak.verify(source).errors[0].__cause__, KeyError)


def test_unfit_file_objects_are_refused(trips):
    reading, writing = os.pipe()
    with open(trips) as text, open(reading, "rb") as pipe, open(writing, "wb"):
        for source, words in (text, "binary mode"), (pipe, "seekable"):
            with pytest.raises(creak.CallerMisuseError, match=words):
                creak.read(source)


def test_a_file_system_lists_as_the_disk_does(memory):
    assert creak.read_table("memory://lake", "k", filesystem=memory)["k"].unique().to_pylist() == [1, 2]
    assert creak.count("/lake/*/b.*", filesystem=memory) == creak.count("/lake/*2", filesystem=memory) == 60
    assert [file.file for file in creak.verify("/lake/", filesystem=memory).files] == memory.glob("/lake/k=*/*")
    assert len(pa.table(pickle.loads(pickle.dumps(creak.read("/lake", filesystem=memory))))) == 120
    with pytest.raises(creak.CallerMisuseError, match="no file"):
        creak.read("/lake/*.csv", filesystem=memory)
    with pytest.raises(creak.IoError) as caught:
        creak.read_table("/lake/absent", filesystem=memory)
    assert isinstance(caught.value.__cause__, FileNotFoundError)


def test_a_relative_path_is_resolved_at_once(trips, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(trips).parent)
    reader = creak.read("trips.parquet")
    monkeypatch.chdir(tmp_path)
    assert len(pa.table(reader)) == len(pa.table(pickle.loads(pickle.dumps(reader)))) == 60
    assert reader.report.file == "trips.parquet"


def test_a_reader_has_a_schema_and_batches(trips, flipped):
    reader = creak.read(trips, ["id"])
    assert reader.schema.names == ["id"]
    assert [len(batch) for batch in reader] == [20, 20, 20]
    with pytest.raises(creak.ReadInvalidError):
        list(creak.read(flipped))


@pytest.mark.parametrize("cure", ["evict", "clear", "pickle", "replace_stale"])
def test_a_cached_footer_that_has_gone_stale(tmp_path, cure):
    path, cache = tmp_path / "a.parquet", creak.FooterCache(replace_stale=cure == "replace_stale")
    pq.write_table(pa.table({"a": [1]}), path)
    assert creak.count(path, cache=cache) == 1
    pq.write_table(pa.table({"a": [1, 2]}), path)
    if cure != "replace_stale":
        with pytest.raises(creak.StaleMetadataError) as caught:
            creak.read_table(path, cache=cache)
        assert caught.value.retryable
    if cure == "evict":
        assert cache.evict(caught.value.file) and not cache.evict(path)
    elif cure == "clear":
        cache.clear()
    elif cure == "pickle":
        cache = pickle.loads(pickle.dumps(cache))
    assert creak.read_table(path, cache=cache)["a"].to_pylist() == [1, 2]


def test_a_cache_takes_no_source_without_a_name(trips):
    with pytest.raises(creak.CallerMisuseError, match="paths or URLs"):
        creak.read(Path(trips).read_bytes(), cache=creak.FooterCache())
