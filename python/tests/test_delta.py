"""verify_table on tables that deltalake wrote. .ci/steps/42-tables.sh installs it."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pytest

import creak

deltalake = pytest.importorskip("deltalake")

ROWS = pa.table(
    {
        "part": ["a b%20", "a b%20", "x/[y]", "x/[y]"],
        "id": [1, 2, 3, None],
        "a.b": pa.array([0.1, float("nan"), -0.0, None], pa.float32()),
        "name": ["é" * 100, "a" * 100, "b", "bz"],
        "price": pa.array([Decimal("-0.07"), Decimal("1234567.89"), None, None], pa.decimal128(9, 2)),
        "day": [date(1969, 1, 1), date(2024, 2, 29)] * 2,
        "at": [datetime(2024, 1, 1, 0, 0, 0, micros, UTC) for micros in (1, 999, 1500, 2999)],
        "point": [{"x": 1}, None, {"x": None}, {"x": 4}],
        "tags": [[1, None], [3], [], [2]],
        "raw": [b"\xff", b"", None, b"\0"],
        "flag": [True, False, True, None],
    }
)


@pytest.fixture
def folder(tmp_path):
    deltalake.write_deltalake(tmp_path / "my table", ROWS, partition_by=["part"])
    return tmp_path / "my table"


def audit(folder):
    return creak.verify_table(deltalake.DeltaTable(folder))


def live_paths(table):
    """deltalake leaves the table's own folder percent-encoded."""
    return {uri.replace("my%20table", "my table") for uri in table.file_uris()}


def change_claims(folder, change):
    """Of the file that holds the last two rows, whose path it gives."""
    log = folder / "_delta_log/00000000000000000000.json"
    actions = [json.loads(line) for line in log.read_text().splitlines()]
    add = next(each["add"] for each in actions if each.get("add", {}).get("partitionValues") == {"part": "x/[y]"})
    stats = json.loads(add["stats"])
    change(add, stats)
    add["stats"] = json.dumps(stats)
    log.write_text("".join(json.dumps(action) + "\n" for action in actions))
    return folder / unquote(add["path"])


def test_only_the_live_files_are_audited(folder):
    table = deltalake.DeltaTable(folder)
    before = live_paths(table)
    table.delete("id = 1")
    deltalake.write_deltalake(table, ROWS.append_column("more", ROWS["id"]), mode="append", schema_mode="merge")
    table.create_checkpoint()
    assert creak.verify(folder).verdicts == {"ok": 5}
    Path(*(before - live_paths(table))).write_bytes(b"no longer in the table")
    report = audit(folder)
    assert (report.errors, report.verdict, report.rows) == ((), "ok", 7)
    assert [file.file for file in report.files] == sorted(live_paths(table))
    table.delete()
    assert (audit(folder).verdict, audit(folder).files) == ("ok", ())


@pytest.mark.parametrize(
    ("part", "claim", "column", "text"),
    [
        ("maxValues", {"id": 2}, "id", "maximum for the file is 2, which excludes the value 3"),
        ("maxValues", {"name": "b"}, "name", 'maximum for the file is "b", which excludes the value "bz"'),
        ("minValues", {"point": {"x": 5}}, "point.x", "minimum for the file is 5, which excludes the value 4"),
        ("minValues", {"a.b": 0.5}, "a.b", "minimum for the file is 0.5, which excludes the value -0.0"),
        ("maxValues", {"day": "2024-02-28"}, "day", "is 2024-02-28, which excludes the value 2024-02-29"),
        ("maxValues", {"at": "2024-01-01T00:00:00.001Z"}, "at", "excludes the value 2024-01-01 00:00:00.002999"),
        ("nullCount", {"price": 0}, "price", "count of nulls for the file is 0, but the file has 2"),
    ],
)
def test_a_false_claim_names_its_column(folder, part, claim, column, text):
    path = change_claims(folder, lambda add, stats: stats[part].update(claim))
    report = audit(folder)
    (error,) = report.errors
    assert (error.reason, error.file, error.column) == ("statistics-mismatch", str(path), column)
    assert error.message.startswith(f"[{path}: column '{column}'] The table's") and text in error.message
    assert report.verdicts == {"ok": 1, "suspect": 1}


def test_bounds_may_be_cut_short(tmp_path):
    rows = ROWS.slice(2).set_column(3, "name", pa.array(["a", "b" * 40]))
    deltalake.write_deltalake(tmp_path, rows, partition_by=["part"])
    cut = {"name": "b" * 32, "at": "2024-01-01T00:00:00.002Z"}
    change_claims(tmp_path, lambda add, stats: stats["maxValues"].update(cut))
    assert audit(tmp_path).errors == ()


def test_size_rows_and_presence(folder):
    path = change_claims(folder, lambda add, stats: (add.update(size=add["size"] + 1), stats.update(numRecords=3)))
    assert audit(folder).reasons == {"baseline-mismatch": 1, "total-rows-mismatch": 1}
    path.write_bytes(path.read_bytes()[:100])
    assert audit(folder).reasons == {"baseline-mismatch": 1, "file-truncated": 1}
    path.unlink()
    assert (audit(folder).reasons, audit(folder).verdict) == ({"file-missing": 1}, "damaged")


def test_files_on_s3(folder, store):
    path = change_claims(folder, lambda add, stats: None)
    store.objects = {"/bucket/a": path.read_bytes()}
    change_claims(folder, lambda add, stats: add.update(path="s3a://bucket/a") or stats["maxValues"].update(id=2))
    report = creak.verify_table(deltalake.DeltaTable(folder), endpoint=store.url)
    assert [(error.file, error.column) for error in report.errors] == [("s3://bucket/a", "id")]
    store.objects = {}
    assert creak.verify_table(deltalake.DeltaTable(folder), endpoint=store.url).reasons == {"file-missing": 1}


def test_a_rounded_decimal_is_its_writer_s_bug(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"wide": [Decimal("12345678901234567890.12")]}))
    report = audit(tmp_path)
    assert (report.verdict, report.errors[0].writer_bug) == ("misleading", "delta-rs-decimal-bounds")


def test_a_false_null_page_is_its_writer_s_bug(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"tags": [[1, None], None]}))
    report = audit(tmp_path)
    assert {error.writer_bug for error in report.errors} <= {"rust-null-pages"} and not report.fails("suspect")


def test_deleted_rows_still_count(folder):
    """deltalake reads deletion vectors and writes none, so this one, of row 0, is put in the log inline."""
    bitmap = bytes.fromhex("d1d33964 0100000000000000 00000000 3a300000 01000000 0000 0000 10000000 0000")
    digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
    words = [int.from_bytes((bitmap + b"\0\0")[at : at + 4]) for at in range(0, len(bitmap), 4)]
    z85 = "".join(digits[word // 85**power % 85] for word in words for power in reversed(range(5)))
    vector = {"storageType": "i", "pathOrInlineDv": z85, "sizeInBytes": len(bitmap), "cardinality": 1}

    def delete_first(add, stats):
        add["deletionVector"] = vector
        stats["minValues"]["name"], stats["nullCount"]["price"], stats["tightBounds"] = "bz", 1, True

    change_claims(folder, delete_first)
    table = deltalake.DeltaTable(folder)
    table.alter.add_feature(deltalake.TableFeatures.DeletionVectors, allow_protocol_versions_increase=True)
    assert (audit(folder).errors, audit(folder).rows) == ((), 4)
    change_claims(folder, lambda add, stats: stats["minValues"].update(name="c"))
    assert [error.column for error in audit(folder).errors] == ["name"]


def test_a_table_object_keeps_its_version(folder):
    old = deltalake.DeltaTable(folder)
    deltalake.write_deltalake(folder, ROWS, mode="append")
    deltalake.DeltaTable(folder).create_checkpoint()
    assert (creak.verify_table(old).rows, creak.verify_table(folder).rows) == (4, 8)


def test_compaction_and_vacuum_are_quiet(folder, tmp_path):
    deltalake.write_deltalake(folder, ROWS, mode="append")
    table = deltalake.DeltaTable(folder)
    assert creak.verify_table(table, save_baseline=tmp_path / "hashes").coverage.files_new_to_baseline == 4
    table.optimize.compact()
    assert len(table.vacuum(0, dry_run=False, enforce_retention_duration=False)) == 4
    table.create_checkpoint()
    for log in (folder / "_delta_log").glob("*.json"):
        log.unlink()
    for matching in 0, 2:
        report = creak.verify_table(folder, save_baseline=tmp_path / "hashes")
        assert (report.verdicts, report.rows, report.coverage.files_matching_baseline) == ({"ok": 2}, 8, matching)
