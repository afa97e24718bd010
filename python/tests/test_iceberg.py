"""verify_table on tables that pyiceberg wrote. .ci/steps/42-tables.sh installs it."""

import json
import os
import re
import struct
import uuid
import zlib
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak

SqlCatalog = pytest.importorskip("pyiceberg.catalog.sql").SqlCatalog
Record = pytest.importorskip("pyiceberg.typedef").Record
manifest = pytest.importorskip("pyiceberg.manifest")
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


def add_entries(table, *entries):
    """Commits files with the metrics that are given, as another engine might."""
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as append:
        for entry in entries:
            path = Path(entry.pop("path"))
            usual = {"file_path": f"file://localhost{path}", "file_format": manifest.FileFormat.PARQUET}
            usual |= {"content": manifest.DataFileContent.DATA, "partition": Record()}
            file = manifest.DataFile.from_args(**usual | {"file_size_in_bytes": path.stat().st_size} | entry)
            file.spec_id = 0
            append.append_data_file(file)


def write_with_ids(path, columns):
    fields = [pa.field(f"c{id}", values.type, metadata={"PARQUET:field_id": str(id)}) for id, values in columns.items()]
    pq.write_table(pa.table(list(columns.values()), pa.schema(fields)), path, write_page_checksum=True)
    return {"path": path, "record_count": len(next(iter(columns.values())))}


@pytest.mark.parametrize(("upper", "verdict"), [(19000, "ok"), (18999, "misleading")])
def test_a_date_that_was_promoted(catalog, tmp_path, upper, verdict):
    table = catalog.create_table("lake.t", pa.schema({"at": pa.timestamp("us")}))
    file = write_with_ids(tmp_path / "a", {1: pa.array([-5, 19000], pa.date32())})
    add_entries(
        table, file | {"lower_bounds": {1: struct.pack("<i", -5)}, "upper_bounds": {1: struct.pack("<i", upper)}}
    )
    assert creak.verify_table(table).verdicts == {verdict: 1}


@pytest.mark.parametrize(
    ("metrics", "text"),
    [
        ({"value_counts": {1: 3}, "nan_value_counts": {1: 1}, "null_value_counts": {1: 1}}, None),
        ({"nan_value_counts": {1: 0}}, "count of NaNs for the file is 0, but the file has 1"),
        ({"value_counts": {1: 1}}, "count of values for the file is 1, but the file has 3"),
        ({"upper_bounds": {2: b"\2"}}, None),
        ({"upper_bounds": {2: b"\0"}}, "maximum for the file is False, which excludes the value True"),
        ({"lower_bounds": {2147483546: b"b"}}, 'minimum for the file is "b", which excludes the value "a"'),
    ],
)
def test_counts_booleans_and_the_paths_of_position_deletes(catalog, tmp_path, metrics, text):
    table = catalog.create_table("lake.t", pa.schema({"x": pa.float64(), "flag": pa.bool_()}))
    columns = {1: pa.array([1, float("nan"), None]), 2: pa.array([True] * 3), 2147483546: pa.array(["a"] * 3)}
    add_entries(table, write_with_ids(tmp_path / "a", columns) | metrics)
    assert [text in error.message for error in creak.verify_table(table).errors] == [True] * bool(text)


def test_every_name_of_a_mapping_counts(catalog, tmp_path):
    mapping = json.dumps([{"field-id": 1, "names": ["x", "older"]}])
    table = catalog.create_table("lake.t", pa.schema({"x": pa.int64()}))
    table.transaction().set_properties({"schema.name-mapping.default": mapping}).commit_transaction()
    pq.write_table(pa.table({"older": [7]}), tmp_path / "a")
    add_entries(table, {"path": tmp_path / "a", "record_count": 1, "upper_bounds": {1: struct.pack("<q", 6)}})
    assert [error.column for error in creak.verify_table(table).errors] == ["older"]


def test_puffin_files(catalog, tmp_path):
    table, path = catalog.create_table("lake.t", pa.schema({"x": pa.int64()})), tmp_path / "a.puffin"
    vector = b"\xd1\xd3\x39\x64" + bytes(8)
    blob = struct.pack(">I12sI", len(vector), vector, zlib.crc32(vector))
    footer = json.dumps({"blobs": [{"type": "deletion-vector-v1", "offset": 4, "length": len(blob)}]}).encode()
    sound = b"PFA1" + blob + b"PFA1" + footer + struct.pack("<II", len(footer), 0) + b"PFA1"
    path.write_bytes(sound)
    add_entries(table, *({"path": path, "record_count": 0, "file_format": manifest.FileFormat.PUFFIN} for _ in "ab"))
    assert creak.verify_table(table).verdicts == {"ok": 1}
    path.write_bytes(sound[:13] + b"\1" + sound[14:])
    assert creak.verify_table(table).reasons == {"crc-mismatch": 1}
    path.write_bytes(sound[:-3])
    assert creak.verify_table(table).reasons == {"baseline-mismatch": 1, "table-invalid": 1}
    path.unlink()
    assert (creak.verify_table(table).reasons, creak.verify_table(table).verdict) == ({"file-missing": 1}, "damaged")


def test_a_manifest_that_cannot_be_read(catalog, tmp_path):
    table = catalog.create_table("lake.t", pa.schema({"x": pa.int64()}))
    table.append(pa.table({"x": [1]}))
    (path,) = tmp_path.rglob("*-m0.avro")
    path.write_bytes(b"not Avro")
    with pytest.raises(creak.ReadInvalidError) as caught:
        creak.verify_table(table)
    assert (caught.value.reason, caught.value.file) == ("table-invalid", str(path))
    path.unlink()
    with pytest.raises(FileNotFoundError) as caught:
        creak.verify_table(table)
    assert (caught.value.code, caught.value.file) == ("io", str(path))


@pytest.mark.parametrize(
    ("properties", "credential"),
    [
        (
            {"client.access-key-id": "A", "client.secret-access-key": "s", "client.region": "eu-west-1"},
            "A/.*/eu-west-1/",
        ),
        ({"client.access-key-id": "A", "s3.access-key-id": "B", "s3.secret-access-key": "s"}, "B/"),
        ({"s3.profile-name": "lake"}, "OF_LAKE/"),
        ({"s3.anonymous": "false"}, "USUAL/"),
        ({"s3.anonymous": "true"}, None),
    ],
)
def test_the_table_s_settings_for_s3(catalog, store, tmp_path, monkeypatch, properties, credential):
    keys = "[{}]\naws_access_key_id = {}\naws_secret_access_key = s\n"
    (tmp_path / "credentials").write_text(keys.format("default", "USUAL") + keys.format("lake", "OF_LAKE"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    table = catalog.create_table("lake.t", pa.schema({"x": pa.int64()}))
    add_entries(table, write_with_ids(tmp_path / "a", {1: pa.array([1])}) | {"file_path": "s3a://bucket/a"})
    store.objects = {"/bucket/a": (tmp_path / "a").read_bytes()}
    table.io.properties = {"s3.endpoint": store.url, **properties}
    assert creak.verify_table(table).verdicts == {"ok": 1}
    for _, headers in store.seen:
        assert (
            re.search(f"Credential={credential}", headers["Authorization"])
            if credential
            else "Authorization" not in headers
        )


def test_a_baseline_forgets_what_has_expired(catalog, tmp_path):
    table, hashes = catalog.create_table("lake.t", pa.schema({"x": pa.int64()})), tmp_path / "hashes"
    table.append(pa.table({"x": [1]}))
    (first,) = live_paths(table)
    assert creak.verify_table(table, save_baseline=hashes).ok
    table.overwrite(pa.table({"x": [2]}))
    os.remove(first)
    assert creak.verify_table(table, save_baseline=hashes).ok
    assert creak.verify(tmp_path / "warehouse/lake/t", baseline=hashes).coverage.files_matching_baseline == 1
    assert Path(first).name not in hashes.read_text()
