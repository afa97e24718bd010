import os
import pickle
import shutil
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import creak


def ids(sources, **options):
    return pa.table(creak.read(sources, **options))["id"].to_pylist()


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_reads_what_pyarrow_reads(trips, wanted, threads):
    assert pa.table(creak.read(trips, threads=threads)).equals(wanted)


@pytest.mark.parametrize("kind", [str, Path])
def test_paths(trips, wanted, kind):
    assert pa.table(creak.read(kind(trips))).equals(wanted)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_memory(trips, wanted, kind):
    assert pa.table(creak.read(kind(Path(trips).read_bytes()))).equals(wanted)


def test_memory_that_changes_after_the_call(trips, wanted):
    data = bytearray(Path(trips).read_bytes())
    reader = creak.read(data)
    data[:] = bytes(len(data))
    assert pa.table(reader).equals(wanted)


def test_folders_and_mixed_sources(trips, tmp_path):
    (tmp_path / "year").mkdir()
    for name in ["year/a.parquet", os.fsdecode(b"b\xff.parquet"), "_SUCCESS"]:
        shutil.copy(trips, tmp_path / name)
    reader = creak.read(iter([tmp_path, Path(trips).read_bytes(), trips]))
    assert pa.table(reader)["id"].to_pylist() == list(range(1, 61)) * 4
    assert (reader.report.file, reader.report.rows) == (None, 240)


def test_each_stream_is_a_fresh_read(trips, wanted, tmp_path):
    path = shutil.copy(trips, tmp_path)
    reader = creak.read(path)
    first, second = pa.RecordBatchReader.from_stream(reader), pa.RecordBatchReader.from_stream(reader)
    assert second.read_all().equals(wanted) and first.read_all().equals(wanted)
    pq.write_table(wanted.slice(0, 5), path)
    assert pa.table(reader).num_rows == 5


@pytest.mark.parametrize(
    "options, first, last",
    [
        ({"row_groups": [1, 2]}, 21, 60),
        ({"row_groups": 0}, 1, 20),
        ({"skip": 25, "limit": 10}, 26, 35),
        ({"limit": 0}, 1, 0),
        ({"where": "year = 2024 AND id > 30"}, 31, 40),
    ],
)
def test_chooses_rows(trips, options, first, last):
    assert ids(trips, **options) == list(range(first, last + 1))


def test_splits_tile_a_file(trips):
    half = os.path.getsize(trips) // 4
    parts = ids(trips, split=(0, half)), ids(trips, split=(half, 10**9))
    assert all(parts) and parts[0] + parts[1] == list(range(1, 61))


def test_chooses_columns(trips, wanted):
    reader = creak.read(trips, ["fare", "id"])
    assert pa.table(reader).equals(wanted.select(["fare", "id"]))
    assert reader.coverage.chunks_not_read == 12
    assert pa.table(creak.read(trips, "fare")).column_names == ["fare"]


@pytest.mark.parametrize("pruning, pruned", [(True, 2), (False, 0)])
def test_pruning(trips, wanted, pruning, pruned):
    reader = creak.read(trips, where="year = 2025", pruning=pruning)
    assert pa.table(reader).equals(wanted.filter(pc.field("year") == 2025))
    assert reader.coverage.row_groups_pruned == pruned


def test_checksums(trips, flipped, wanted, tmp_path):
    checked, unchecked = creak.read(trips, "fare"), creak.read(flipped, "fare", checksums="off")
    assert pa.table(checked) != pa.table(unchecked)
    assert (checked.coverage.pages_verified, checked.coverage.pages_unchecked) == (6, 0)
    assert (unchecked.coverage.pages_verified, unchecked.coverage.pages_unchecked) == (0, 6)
    pq.write_table(wanted, tmp_path / "bare.parquet")
    with pytest.raises(creak.UnsupportedError) as caught, creak.read(tmp_path, checksums="require") as reader:
        pa.table(reader)
    assert caught.value.reason == "crc-absent"


def test_salvage(flipped, wanted):
    with creak.read(flipped, salvage=True) as reader:
        assert pa.table(reader).equals(pa.concat_tables([wanted[:30], wanted[40:]]))
    assert reader.error.lost == creak.Loss(first_row=30, rows=10)
    assert (reader.report.ok, reader.report.rows, reader.coverage.rows_lost) == (False, 50, 10)


def test_batch_rows(trips):
    batches = pa.RecordBatchReader.from_stream(creak.read(trips, batch_rows=15))
    assert [len(batch) for batch in batches] == [15, 5] * 3


def test_strings_as_binary(trips):
    assert pa.table(creak.read(trips, strings_as_binary=True))["category"].type == pa.binary()


@pytest.mark.parametrize("nanos, unit", [(False, "us"), (True, "ns")])
def test_int96(tmp_path, nanos, unit):
    moment = datetime(2024, 2, 29, 12, 0, 0, 123456)
    pq.write_table(pa.table({"t": [moment]}), tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
    column = pa.table(creak.read(tmp_path, int96_nanos=nanos))["t"]
    assert (column.type, column.to_pylist()) == (pa.timestamp(unit), [moment])


@pytest.mark.parametrize("limit", ["max_footer_bytes", "max_page_bytes", "max_depth", "max_memory_bytes"])
def test_limits(trips, limit):
    with (
        pytest.raises(creak.UnsupportedError, match=f"; {limit}= raises it"),
        creak.read(trips, **{limit: 1}) as reader,
    ):
        pa.table(reader)


def test_a_reader_survives_pickling(trips):
    reader = pickle.loads(pickle.dumps(creak.read(trips, ["id"], where="id < 4")))
    assert pa.table(reader).to_pydict() == {"id": [1, 2, 3]}


@pytest.mark.parametrize(
    "options, message",
    [
        ({"sources": 7}, "A source must be a path, a URL, bytes or a file object, not int"),
        ({"sources": "a\0b"}, "A path holds a NUL"),
        ({"sources": "\ud800"}, "A path cannot be encoded: surrogates not allowed"),
        ({"columns": []}, "columns is empty: give at least one, or None for all"),
        ({"row_groups": []}, "row_groups is empty: give at least one, or None for all"),
        ({"columns": [1]}, "Each of columns must be a str, not int"),
        ({"limit": 2**64}, "limit must be from 0 to 9223372036854775807"),
        ({"skip": -1}, "skip must be from 0 to 9223372036854775807"),
        ({"threads": 2**32 + 1}, "threads must be from 0 to 2147483647"),
        ({"limit": 1.5}, "limit must be an int, not float"),
        ({"split": 4}, "split must be an offset and a length"),
        ({"strings": "big"}, "strings must be one of 'offsets', 'view', 'dictionary', not 'big'"),
    ],
)
def test_wrong_arguments(trips, options, message):
    with pytest.raises(creak.CallerMisuseError) as caught:
        creak.read(**{"sources": trips} | options)
    assert (caught.value.reason, caught.value.message) == ("bad-argument", message)


def test_the_library_checks_arguments_at_the_call(trips):
    with pytest.raises(creak.CallerMisuseError) as caught:
        creak.read(trips, where="year >= ")
    assert (caught.value.reason, caught.value.offset) == ("filter-syntax", 8)
    with pytest.raises(creak.CallerMisuseError, match="CREAK_BATCH_ROWS"):
        creak.read(trips, batch_rows=0)


def test_unknown_keyword(trips):
    with pytest.raises(TypeError, match=r"read\(\) got an unexpected keyword argument 'colums'"):
        creak.read(trips, colums=["id"])


def test_no_report_before_a_read(trips):
    reader = creak.read(trips)
    assert reader.error is None
    with pytest.raises(creak.CallerMisuseError) as caught:
        _ = reader.coverage
    assert caught.value.reason == "before-first"
