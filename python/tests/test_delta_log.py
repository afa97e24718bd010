"""verify_table on the path of a Delta table, whose log is written here as PROTOCOL.md describes it."""

import json
import os
import random
import struct
import uuid
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import quote

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


class Table:
    def __init__(self, folder):
        self.folder, self.log, self.version = folder, folder / "_delta_log", 0
        self.log.mkdir(parents=True)

    def create(self, columns, *actions, features=("columnMapping", "deletionVectors", "typeWidening"), mode="none"):
        """`columns` has the type of each name, or a type, a physical name and an id."""
        self.head = [
            {"protocol": {"minReaderVersion": 3, "readerFeatures": list(features)}},
            {"metaData": {"schemaString": json.dumps(struct_of(columns)), "configuration": {MODE: mode}}},
        ]
        self.commit(*self.head, *actions)
        return self

    def commit(self, *actions, name=None):
        (self.log / (name or f"{self.version:020}.json")).write_text("\n".join(map(json.dumps, actions)))
        self.version += name is None

    def add(self, name, rows, stats=None, **more):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(rows), path, write_page_checksum=more.pop("crc", True), compression="none")
        stats = {"stats": json.dumps(stats)} if stats else {}
        return {"add": {"path": quote(name), "size": path.stat().st_size, **stats, **more}}

    def audit(self, **options):
        return creak.verify_table(self.folder, **options)

    def names(self):
        report = self.audit()
        assert report.errors == ()
        return [os.path.relpath(file.file, self.folder) for file in report.files]


MODE = "delta.columnMapping.mode"


def struct_of(columns):
    fields = []
    for name, described in columns.items():
        kind, *mapping = described if isinstance(described, tuple) else [described]
        metadata = dict(zip(["delta.columnMapping.physicalName", "delta.columnMapping.id"], mapping))
        fields.append({"name": name, "type": struct_of(kind) if isinstance(kind, dict) else kind, "metadata": metadata})
    return {"type": "struct", "fields": fields}


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path / "my [table]")


def bounds(low, high, name="x"):
    return {"minValues": {name: low}, "maxValues": {name: high}}


def false_columns(table):
    return [(error.reason, error.column) for error in table.audit().errors]


def test_the_log_is_replayed(table):
    a, b, c = (table.add(name, {"x": [1]}) for name in ("k=a%20b/a", "b", "c"))
    table.create({"x": "long"}, a, b)
    table.commit({"commitInfo": {}}, c, {"remove": {"path": "b"}})
    assert table.names() == ["c", "k=a%20b/a"]
    table.commit({"add": c["add"] | {"deletionVector": inline([0])}}, {"remove": {"path": "c"}})
    table.commit({"remove": {"path": (table.folder / "k=a%20b/a").as_uri()}})
    assert table.names() == ["c"]
    table.commit({"remove": {"path": "c", "deletionVector": inline([0])}})
    assert (table.audit().verdict, table.audit().files) == ("ok", ())


@pytest.mark.parametrize("start", ["file:", "file://", "file://localhost", "FILE://LOCALHOST", ""])
def test_each_way_to_write_a_local_file(table, start):
    table.create({"x": "long"}, table.add("a", {"x": [1]}, path=start + quote(str(table.folder / "a"))))
    assert table.names() == ["a"]
    assert creak.verify_table(f"{start}{table.folder}/").verdicts == {"ok": 1}


def write_checkpoint(path, actions):
    kinds = {kind for action in actions for kind in action}
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table({kind: [action.get(kind) for action in actions] for kind in kinds}), path)


@pytest.mark.parametrize("kind", ["classic", "parts", "parquet", "json"])
def test_each_kind_of_checkpoint(table, kind):
    a, b = table.add("a", {"x": [1]}, bounds(1, 1)), table.add("b", {"x": [2]}, bounds(2, 2))
    table.create({"x": "long"}, a, b)
    table.commit({"remove": {"path": "a"}}, table.add("c", {"x": [3]}))
    (table.log / f"{0:020}.json").unlink()
    stem = f"{0:020}.checkpoint"
    if kind == "classic":
        write_checkpoint(table.log / f"{stem}.parquet", [*table.head, a, b, {"remove": {"path": "b"}}])
    elif kind == "parts":
        write_checkpoint(table.log / f"{stem}.{1:010}.{2:010}.parquet", [*table.head, a])
        write_checkpoint(table.log / f"{stem}.{2:010}.{2:010}.parquet", [b])
    else:
        write_checkpoint(table.log / "_sidecars/one.parquet", [a, b])
        actions, name = [*table.head, {"sidecar": {"path": "one.parquet"}}], f"{stem}.{uuid.uuid4()}.{kind}"
        table.commit(*actions, name=name) if kind == "json" else write_checkpoint(table.log / name, actions)
    write_checkpoint(table.log / f"{1:020}.checkpoint.{1:010}.{3:010}.parquet", table.head)  # incomplete
    table.commit(a, name=f"{0:020}.{1:020}.compacted.json")
    assert table.names() == ["b", "c"]


def test_statistics_that_a_checkpoint_has_only_as_a_struct(table):
    rows = {"x": [date(2024, 1, 1), date(2024, 1, 3)], "s": ["a", None]}
    stats = {"numRecords": 2, "nullCount": {"s": 0}, **bounds(date(2024, 1, 1), date(2024, 1, 2))}
    table.create({"x": "date", "s": "string"})
    write_checkpoint(table.log / f"{0:020}.checkpoint.parquet", [*table.head, table.add("a", rows, stats_parsed=stats)])
    assert false_columns(table) == [("statistics-mismatch", "x"), ("statistics-mismatch", "s")]


def test_a_log_that_cannot_be_used(table, tmp_path):
    def failure(folder=table.folder):
        with pytest.raises(creak.Error) as caught:
            creak.verify_table(folder)
        return caught.value.reason, caught.value.file and os.path.basename(caught.value.file)

    assert failure(tmp_path / "not mounted") == ("open-failed", "_delta_log")
    assert failure(7) == ("bad-argument", None)
    table.create({"x": "long"}, features=["catalogManaged"])
    assert failure() == ("version-unsupported", "_delta_log")
    table.commit(name=f"{2:020}.json")
    assert failure() == ("table-invalid", "_delta_log")
    for text in b'{"add": {"pa', b"[]", b'{"add": {"path": 1}}', b"\xff", b"[" * 10**5:
        (table.log / f"{1:020}.json").write_bytes(text)
        assert failure() == ("table-invalid", f"{1:020}.json")


def test_columns_whose_names_were_swapped(table):
    stats = {"minValues": {"a": 1, "b": 9, "s": {"c": 5}}, "maxValues": {"a": 1, "b": 9, "s": {"c": 5}}}
    columns = {"b": ("long", "a", 1), "a": ("long", "b", 2), "t": ({"d": ("long", "c", 4)}, "s", 3)}
    table.create(columns, table.add("a", {"a": [1], "b": [9], "s": [{"c": 5}]}, stats), mode="name")
    assert false_columns(table) == []
    table.commit(table.add("a", {"a": [1], "B": [8], "s": [{"c": 6}]}, stats))
    assert false_columns(table) == [("statistics-mismatch", "B"), ("statistics-mismatch", "s.c")]


def test_columns_by_id(table):
    schema = pa.schema([pa.field(name, pa.int64(), metadata={"PARQUET:field_id": id}) for name, id in ("p2", "q1")])
    rows = pa.table({"p": [9], "q": [1]}, schema)
    table.create({"x": ("long", "p", 1)}, table.add("a", rows, bounds(1, 1, "p")), mode="id")
    assert false_columns(table) == []
    table.commit(table.add("a", rows, bounds(9, 9, "p")))
    assert false_columns(table) == [("statistics-mismatch", "q")]
    table.commit(table.add("a", {"p": [1]}))
    assert false_columns(table) == [("table-invalid", None)]


@pytest.mark.parametrize(
    ("kind", "values", "true", "false"),
    [
        ("double", pa.array([-0.1, 0.1], pa.float32()), (-0.1, 0.1), (-0.1, 0.09999999)),
        ("float", pa.array([0.7, 1e38], pa.float32()), (0.7, 1e300), (0.70001, "Infinity")),
        ("double", [float("nan"), float("-inf"), 2.0], ("-Infinity", "NaN"), (1.5, "NaN")),
        ("double", pa.array([1, 3], pa.int32()), (1, 3), (1, 2.5)),
        ("decimal(22,2)", [1, 2**62 + 1], (1, 2**62 + 1), (1, 2**62)),
        ("decimal(9,4)", [Decimal("1.10")], (1.1, "1.1000"), (1.1001, 2)),
        ("timestamp_ntz", [date(2024, 2, 29)], ("2024-02-29",) * 2, ("2024-02-27", "2024-02-28")),
        ("timestamp_ntz", [date(2024, 2, 29)], ("2024-02-29T00:00:00.000",) * 2, ("2024-02-29T00:00:00.001", None)),
        ("date", pa.array([-800000, 3000000], pa.date32()), ("-0221-09-04", "+10183-09-21"), (None, "+10183-09-20")),
        (
            "timestamp",
            [datetime(1969, 12, 31, 23, 59, 59, 999999, UTC)],
            ("1969-12-31T15:59:59.999-08:00",) * 2,
            (None, "1969-12-31T23:59:59.998Z"),
        ),
        ("string", ["😀" * 20], ("😀" * 16,) * 2, (None, "😀")),
        ("boolean", [True], (False, True), (False, False)),
        ("long", [5], ("five", [5]), (6, None)),
    ],
)
def test_bounds_of_each_type_and_of_widened_ones(table, kind, values, true, false):
    table.create({"x": kind}, table.add("a", {"x": values}, bounds(*true)))
    assert false_columns(table) == []
    table.commit(table.add("a", {"x": values}, bounds(*false)))
    assert false_columns(table) == [("statistics-mismatch", "x")]


def z85(data):
    words = [int.from_bytes((data + bytes(3))[at : at + 4]) for at in range(0, len(data), 4)]
    return "".join(Z85[word // 85**power % 85] for word in words for power in reversed(range(5)))


def roaring(positions, use_runs=False):
    """As RoaringFormatSpec says, behind Delta's magic number."""
    groups = {}
    for position in sorted(positions):
        groups.setdefault(position >> 16, []).append(position & 0xFFFF)
    bodies = []
    for index, lows in enumerate(groups.values()):
        if use_runs and index % 2 == 0:
            members = set(lows)
            starts, ends = ([low for low in lows if low + step not in members] for step in (-1, 1))
            runs = [number for start, end in zip(starts, ends) for number in (start, end - start)]
            bodies.append(struct.pack(f"<{1 + len(runs)}H", len(starts), *runs))
        elif len(lows) > 4096:
            bodies.append(sum(1 << low for low in lows).to_bytes(8192, "little"))
        else:
            bodies.append(struct.pack(f"<{len(lows)}H", *lows))
    head = struct.pack("<HHB", 12347, len(groups) - 1, 0x55) if use_runs else struct.pack("<II", 12346, len(groups))
    head += b"".join(struct.pack("<HH", key, len(lows) - 1) for key, lows in groups.items())
    if not use_runs or len(groups) >= 4:
        start = len(head) + 4 * len(groups)
        head += b"".join(struct.pack("<I", start + sum(map(len, bodies[:index]))) for index in range(len(groups)))
    return struct.pack("<IQI", 1681511377, 1, 0) + head + b"".join(bodies)


def inline(positions, **options):
    vector = roaring(positions, **options)
    return {
        "storageType": "i",
        "pathOrInlineDv": z85(vector),
        "sizeInBytes": len(vector),
        "cardinality": len(positions),
    }


@pytest.mark.parametrize("seed", range(6))
def test_bounds_hold_for_just_the_rows_that_are_not_deleted(table, seed):
    chance = random.Random(seed)
    rows = 65536 * (2 + seed // 2) + 9
    deleted = {*chance.sample(range(rows), 900), *chance.sample(range(65536, 131072), 5000), *range(70, 7000), rows - 1}
    values = [int(row in deleted) for row in range(rows)]
    vector = inline(deleted, use_runs=seed % 2)
    table.create({"x": "long"}, table.add("a", {"x": values}, bounds(0, 0), deletionVector=vector))
    assert false_columns(table) == []
    values[chance.choice([row for row in range(rows) if row not in deleted])] = 1
    table.commit(table.add("a", {"x": values}, bounds(0, 0), deletionVector=vector))
    assert false_columns(table) == [("statistics-mismatch", "x")]


@pytest.mark.parametrize(
    ("is_tight", "deleted", "true_counts"),
    [(True, [0], {1, 2}), (False, [0], {1, 2}), (False, [0, 1], {0, 1, 2}), (False, [2], {1, 2, 3})],
)
def test_counts_of_nulls_beside_deleted_rows(table, is_tight, deleted, true_counts):
    table.create({"x": "long"})
    for count in range(4):
        stats = {"numRecords": 3, "tightBounds": is_tight, "nullCount": {"x": count}}
        table.commit(table.add("a", {"x": [None, None, 1]}, stats, deletionVector=inline(deleted)))
        assert table.audit().ok == (count in true_counts)


@pytest.mark.parametrize("storage", "up")
def test_a_deletion_vector_in_a_file(table, storage):
    """The name and its encoding are the protocol's example."""
    path, vector = table.folder / "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", roaring([1])
    sound = b"\1" + struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
    described = inline([1]) | {"storageType": storage, "offset": 1}
    described["pathOrInlineDv"] = "ab^-aqEH.-t@S}K{vb[*k^" if storage == "u" else path.as_uri()
    table.create({"x": "long"}, table.add("a", {"x": [1, 9]}, bounds(1, 1), deletionVector=described))
    table.commit(table.add("b", {"x": [1]}, bounds(1, 1)))

    def findings():
        report = table.audit()
        assert report.verdicts == {"ok": 1, "damaged": 1} and report.fails("damaged")
        return [(error.reason, error.file) for error in report.errors]

    assert findings() == [("file-missing", str(path))]
    path.parent.mkdir()
    path.write_bytes(sound)
    assert table.names() == ["a", "b"]
    for at in range(len(sound)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        assert findings() in ([("crc-mismatch", str(path))], [("table-invalid", str(path))])


@pytest.mark.parametrize(
    "vector", [inline([2]), inline([1]) | {"cardinality": 2}, inline([1]) | {"pathOrInlineDv": "~"}]
)
def test_a_deletion_vector_that_does_not_fit(table, vector):
    table.create({"x": "long"}, table.add("a", {"x": [1, 2]}, deletionVector=vector))
    assert false_columns(table) == [("table-invalid", None)]


def test_a_baseline_forgets_only_what_the_table_has_removed(table, tmp_path):
    def night(**options):
        return table.audit(save_baseline=tmp_path / "hashes", **options)

    table.create({"x": "long"}, *(table.add(name, {"x": [5000]}, crc=False) for name in ("k=1/a", "k=2/a", "k=2/b")))
    assert night().coverage.files_new_to_baseline == 3
    table.commit({"remove": {"path": "k=1/a"}})
    (table.folder / "k=1/a").unlink()
    assert (night().errors, night().coverage.files_matching_baseline) == ((), 2)
    assert creak.verify(table.folder, baseline=tmp_path / "hashes").verdicts == {"ok": 2}

    path = table.folder / "k=2/a"
    sound, times = path.read_bytes(), path.stat()
    path.unlink()
    assert night().reasons == night().reasons == {"file-missing": 1}
    path.write_bytes(sound.replace((5000).to_bytes(8, "little"), (5001).to_bytes(8, "little")))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert night().reasons == table.audit(baseline=tmp_path / "hashes").reasons == {"baseline-mismatch": 1}
    assert night(forget="k=2/a").ok and night().ok

    table.commit({"remove": {"path": "k=2/a"}}, {"remove": {"path": "k=2/b"}})
    assert night().verdict == "ok" and "k=2" not in (tmp_path / "hashes").read_text()


@pytest.mark.parametrize("place", ["s3", "fsspec"])
def test_a_table_in_a_store(tmp_path, store, place):
    table = Table(tmp_path / "t")
    table.create({"x": "long"}, table.add("k=a%20b/a", {"x": [2]}, bounds(1, 1)), table.add("b", {"x": [2]}))
    write_checkpoint(table.log / f"{0:020}.checkpoint.parquet", [*table.head, table.add("gone", {"x": [1]})])
    table.commit(table.add("k=a%20b/a", {"x": [2]}, bounds(1, 1)))
    (table.folder / "gone").unlink()
    files = {f"/{path.relative_to(tmp_path)}": path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    if place == "s3":
        store.objects = files
        report = creak.verify_table(
            "s3a://t", storage_options={"endpoint_url": store.url}, save_baseline=tmp_path / "hashes"
        )
    else:
        memory = fsspec.filesystem("memory")
        memory.pipe(files)
        report = creak.verify_table("memory://t", save_baseline=tmp_path / "hashes")
        memory.rm("/t", recursive=True)
    assert report.reasons == {"file-missing": 1, "statistics-mismatch": 1}
