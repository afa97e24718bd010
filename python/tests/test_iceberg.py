"""verify_table on tables that pyiceberg wrote. .ci/steps/42-tables.sh installs it."""

import os
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak

SqlCatalog = pytest.importorskip("pyiceberg.catalog.sql").SqlCatalog
types = pytest.importorskip("pyiceberg.types")

ROWS = pa.table(
    {
        "id": pa.array([-1, 2, 3, None], pa.int32()),
        "ratio": pa.array([0.1, float("nan"), -0.0, None], pa.float32()),
        "name": ["é" * 100, "a" * 100, "b", "bz"],
        "price": pa.array(
            [Decimal("-0.07"), Decimal("12345678901234567890123456789.01"), None, 0], pa.decimal128(38, 2)
        ),
        "day": [date(1969, 1, 1), date(2024, 2, 29)] * 2,
        "at": [datetime(2024, 1, 1, 0, 0, 0, micros, UTC) for micros in (1, 999, 1500, 2999)],
        "hour": [time(1), time(2), None, time(3)],
        "point": [{"x": 1}, None, {"x": None}, {"x": 4}],
        "tags": [[1, None], None, [], [2]],
        "raw": [b"\xfe" * 40, b"", None, b"\0"],
        "key": pa.array([uuid.UUID(int=number << 126).bytes for number in range(4)], pa.uuid()),
        "flag": [True, False, True, None],
    }
)


@pytest.fixture
def catalog(tmp_path):
    catalog = SqlCatalog("test", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=f"file://{tmp_path}/warehouse")
    catalog.create_namespace("lake")
    return catalog


def live_paths(table):
    return sorted(task.file.file_path.removeprefix("file://") for task in table.scan().plan_files())


def test_only_the_live_files_are_audited(catalog, tmp_path):
    table = catalog.create_table("lake.t", ROWS.schema)
    assert (creak.verify_table(table).verdict, creak.verify_table(table).files) == ("ok", ())
    table.append(ROWS)
    (replaced,) = live_paths(table)
    table.delete("id = 2")
    table.append(ROWS)
    with table.update_schema() as update:
        update.update_column("id", types.LongType()).update_column("ratio", types.DoubleType())
        update.rename_column("day", "birthday").add_column("more", types.StringType())
    assert creak.verify(tmp_path / "warehouse").verdicts == {"ok": 3}
    os.truncate(replaced, 10)
    report = creak.verify_table(table)
    assert (report.errors, report.verdict, report.rows) == ((), "ok", 7)
    assert [file.file for file in report.files] == live_paths(table)


def test_a_file_that_is_not_as_claimed(catalog, tmp_path):
    """Files that are added as they are have no field ids."""
    rows, path = ROWS.drop_columns("key"), tmp_path / "added.parquet"
    pq.write_table(rows, path, write_page_checksum=True)
    table = catalog.create_table("lake.t", rows.schema)
    table.add_files([str(path)])
    with table.update_schema() as update:
        update.rename_column("id", "number")
    assert creak.verify_table(table).errors == ()

    changed = {
        "id": pa.array([-2, 2, 3, None], pa.int32()),
        "name": ["é" * 15 + "ë", "a" * 100, "b", "bz"],
        "price": pa.array([Decimal("-0.08"), 0, None, 0], pa.decimal128(38, 2)),
        "at": [datetime(2024, 1, 1, 0, 0, 0, 3000, UTC)] * 4,
        "point": [{"x": 1}, None, {"x": 2}, {"x": 4}],
    }
    pq.write_table(pa.table({name: changed.get(name, rows[name]) for name in rows.column_names}), path)
    size, *claims = creak.verify_table(table).errors
    assert size.reason == "baseline-mismatch"
    assert [(error.reason, error.column) for error in claims] == [
        ("statistics-mismatch", column) for column in ("id", "name", "price", "at", "point.x")
    ]
    assert claims[2].message.endswith("minimum for the file is -0.07, which excludes the value -0.08")

    pq.write_table(rows.slice(0, 3), path)
    assert "total-rows-mismatch" in creak.verify_table(table).reasons
    path.unlink()
    assert creak.verify_table(table).reasons == {"file-missing": 1}


def test_columns_are_matched_by_field_id(catalog):
    table = catalog.create_table("lake.t", pa.schema({"a": pa.int64(), "b": pa.int64()}))
    table.append(pa.table({"a": [1, 2], "b": [8, 9]}))
    (path,) = live_paths(table)
    with table.update_schema() as update:
        update.rename_column("a", "c")
    stored = pq.read_table(path)
    pq.write_table(stored.set_column(0, stored.field(0), pa.array([1, 3])), path, write_page_checksum=True)
    errors = creak.verify_table(table).errors
    assert [error.column for error in errors if error.reason == "statistics-mismatch"] == ["a"]
