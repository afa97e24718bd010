"""Reads the output of `cat --format avro` with fastavro, and holds it against pyarrow's reading of the same file."""

import io
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TOOL = Path(os.environ.get("BUILD", "build"), "creak")


def cat(*arguments, status=0):
    done = subprocess.run([TOOL, "cat", "--format", "avro", *arguments], capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return list(fastavro.reader(io.BytesIO(done.stdout)))


def as_fastavro_gives(column):
    """fastavro leaves nanoseconds as integers, and the largest unsigned integers are decimals in Avro."""
    if getattr(column.type, "unit", None) == "ns":
        column = column.cast(pa.int64())
    if column.type == pa.float16():
        column = column.cast(pa.float32())
    values = column.to_pylist(maps_as_pydicts="strict")
    if column.type == pa.uint64():
        return [None if value is None else Decimal(value) for value in values]
    return values


def comparable(values):
    return [repr(value) if isinstance(value, float) else value for value in values]


def expect_same(path):
    table, rows = pq.read_table(path), cat(path)
    assert list(rows[0]) == table.column_names
    for name in table.column_names:
        assert comparable(row[name] for row in rows) == comparable(as_fastavro_gives(table[name])), name


@pytest.mark.parametrize("name", ["filters/pyarrow", "filters/polars", "sound/trips", "sound/by-duckdb"])
def test_values_are_those_of_the_file(name):
    expect_same(f"testdata/{name}.parquet")


def test_many_blocks_of_nested_rows_under_a_long_schema(tmp_path):
    rows = [
        {"m": [(f"k{n}", [{"x": n, "y": None}] * n) for n in range(row % 5)], "l": [[str(row)] * (row % 40), None]}
        for row in range(5000)
    ]
    point = pa.struct({"x": pa.int32(), "y": pa.null()})
    schema = pa.schema({"m": pa.map_(pa.string(), pa.list_(point)), "l": pa.list_(pa.list_(pa.string()))})
    pq.write_table(pa.Table.from_pylist(rows, schema), tmp_path / "long.parquet")
    pq.write_table(pa.table({f"column_{n}": [n] for n in range(2000)}), tmp_path / "wide.parquet")
    expect_same(tmp_path / "long.parquet")
    expect_same(tmp_path / "wide.parquet")


def test_awkward_values_survive():
    first, second = cat("testdata/avro/awkward.parquet")
    assert first.pop("clock").isoformat() == "00:00:00.000001"
    assert first == {
        "counts": {"a\0b": 1, "a\0c": None, "": 3},
        "keys": [7],
        "points": [{"x": 1}, None],
        "text": "a\0" * 50_000,
        "earliest": -(2**63),
        "span": bytes(range(12)),
        "nothing": None,
        "extra": {"metadata": b"\1\0\0", "value": b"\x0c\x2a"},
    }
    assert (second["counts"], second["points"], second["earliest"]) == ({}, None, -1)


def test_no_rows_make_a_valid_file():
    assert cat("--where", "id < 0", "testdata/sound/trips.parquet") == []


def test_a_failed_read_leaves_whole_rows():
    sound = cat("testdata/sound/trips.parquet")
    assert cat("testdata/corrupt/flipped-bit.parquet", status=5) == sound[:20]
    assert cat("--salvage", "testdata/corrupt/flipped-bit.parquet", status=5) == sound[:30] + sound[40:]
