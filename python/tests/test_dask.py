"""A real cluster of two worker processes, over a few hundred files of which some are damaged."""

import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

import creak
import creak.dask

FILES = 300


@pytest.fixture(scope="module")
def client():
    where = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def lake(tmp_path_factory, trips, flipped):
    """Of every hundred files, the first is cut short, and another has a flipped bit."""
    folder = tmp_path_factory.mktemp("lake")
    sound = Path(trips).read_bytes()
    for index in range(FILES):
        path = folder / f"part={index // 100}" / f"{index:03}.parquet"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes({0: sound[:-9], 37: Path(flipped).read_bytes()}.get(index % 100, sound))
    return folder


def summary(report):
    return report.rows, [error.message for error in report.errors]


def test_verify_gives_the_local_report(client, lake):
    report, local = creak.dask.verify(lake), creak.verify(lake)
    assert [error.reason for error in report.errors] == ["file-truncated", "crc-mismatch"] * 3
    assert (summary(report), report.coverage) == (summary(local), local.coverage)
    assert [file.file for file in report.files] == [file.file for file in local.files]


def test_the_gate_and_its_baseline_are_as_local(client, testdata, trips, flipped, tmp_path):
    lake = tmp_path / "lake"
    lake.mkdir()
    for name in "bcde":
        shutil.copy(trips, lake / name)
    (lake / "README.md").touch(), (lake / "a").touch()
    options = {"exclude": "*.md", "same_schema": True}
    for _ in range(3):
        report = creak.dask.verify(lake, save_baseline=tmp_path / "spread", forget="e", **options)
        local = creak.verify(lake, save_baseline=tmp_path / "local", forget="e", **options)
        assert (summary(report), report.coverage, report.skipped) == (summary(local), local.coverage, local.skipped)
        assert (tmp_path / "spread").read_text().splitlines()[:-1] == (tmp_path / "local").read_text().splitlines()[:-1]
        shutil.copy(flipped, lake / "c"), shutil.copy(testdata / "tool/annotated.parquet", lake / "f")
        (lake / "d").unlink(missing_ok=True), (lake / "e").unlink(missing_ok=True)
    assert report.reasons == dict.fromkeys(["file-empty", "baseline-mismatch", "column-missing", "file-missing"], 1)
    assert report.verdicts == {"ok": 1, "damaged": 4}


def rot(path, near):
    """One bit changes, and the modification time does not."""
    data, times = bytearray(path.read_bytes()), path.stat()
    data[data.index(near)] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def put(path, *values):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table({"x": pa.array(values, pa.int64())}), path, compression="none", write_statistics=False)


def compact_beside_rot(lake):
    (lake / "1/a").unlink(), rot(lake / "1/b", VALUE)


def restore_with_rot(lake):
    rot(lake / "2/a", b"parquet-cpp")
    shutil.copytree(lake.rename(lake.with_name("old")), lake, copy_function=shutil.copyfile)


def move_with_rot(lake):
    rot((lake / "2").rename(lake / "3") / "a", VALUE)


def begin_to_write(lake):
    for path in lake.glob("*/*"):
        os.utime(path, (0, 0))
    (lake / "2/c").write_bytes(b"PAR1")


VALUE = (5000).to_bytes(8, "little")


@pytest.mark.parametrize(
    ("change", "options", "verdicts"),
    [
        (compact_beside_rot, {"forget": "1/*"}, {"ok": 2, "damaged": 1}),
        (compact_beside_rot, {"forget": ["1/*", "1/b"]}, {"ok": 3}),
        (restore_with_rot, {}, {"ok": 3, "damaged": 1}),
        (lambda lake: put(lake / "2/b"), {}, {"ok": 3, "suspect": 1}),
        (lambda lake: put(lake / "2/b"), {"forget": "2/*"}, {"ok": 4}),
        (lambda lake: (lake / "2").rename(lake / "3"), {}, {"ok": 4}),
        (move_with_rot, {}, {"ok": 3, "damaged": 1}),
        (begin_to_write, {"min_age": 600}, {"ok": 4}),
    ],
)
def test_routine_accepts_no_damage_and_raises_no_alarm(client, tmp_path, change, options, verdicts):
    lake = tmp_path / "lake"
    for number, name in enumerate(["1/a", "1/b", "2/a", "2/b"]):
        put(lake / name, number, 5000, 9000)

    def night(**options):
        report = creak.dask.verify(lake, save_baseline=tmp_path / "spread", **options)
        local = creak.verify(lake, save_baseline=tmp_path / "local", **options)
        assert (summary(report), report.coverage, report.skipped) == (summary(local), local.coverage, local.skipped)
        assert (tmp_path / "spread").read_text().splitlines()[:-1] == (tmp_path / "local").read_text().splitlines()[:-1]
        return report.verdicts

    assert night() == {"ok": 4}
    change(lake)
    assert night(**options) == night(**options | {"forget": ()}) == verdicts


def test_a_lake_whose_files_are_all_too_new(client, tmp_path):
    put(tmp_path / "a", 1)
    assert creak.dask.verify(tmp_path, min_age=600).skipped == creak.verify(tmp_path, min_age=600).skipped


def test_salvage_gives_the_local_rows(client, lake):
    options = {"columns": ["fare", "id"], "where": "year < 2025", "salvage": True}
    futures, report = creak.dask.read(lake, client, apply=lambda table: (os.getpid(), table), **options)
    workers, tables = zip(*client.gather(futures))
    local = creak.read(lake, **options)
    assert pa.concat_tables(tables).equals(pa.table(local))
    assert summary(report) == summary(local.report)
    assert (len(futures), report.coverage.rows_lost, report.coverage.files_not_read) == (FILES, 30, 0)
    assert len(set(workers) - {os.getpid()}) == 2


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("", {}),
        ("/zip=*/*/a", {"strings": "dictionary"}),
        ("/zip=7/", {}),
        ("/zip=7/day=2024-01-02/a", {}),
        ("", {"where": "zip = '7'", "columns": ["zip", "x"]}),
        ("", {"hive": True, "hive_type": {"zip": "INT32"}}),
        ("", {"hive": False}),
    ],
)
def test_partition_columns_are_as_local(client, tmp_path, source, options):
    lake = tmp_path / "above=1"
    put(lake / "zip=00501/day=2024-01-01/a", 1), put(lake / "zip=7/day=2024-01-02/a", 2)
    tables = client.gather(creak.dask.read(f"{lake}{source}", **options).futures)
    local = pa.table(creak.read(f"{lake}{source}", **options))
    assert (pa.concat_tables(tables).to_pylist(), tables[-1].schema) == (local.to_pylist(), local.schema)


def test_a_table_s_folder_is_refused_as_locally(client, tmp_path):
    put(tmp_path / "a", 1), (tmp_path / "_delta_log").mkdir()
    (tmp_path / f"_delta_log/{0:020}.json").write_text("{}")
    with pytest.raises(creak.Error) as local:
        creak.count(tmp_path)
    with pytest.raises(type(local.value), match="ignore_table_log="):
        creak.dask.read(tmp_path, salvage=True)
    assert creak.dask.read(tmp_path, ignore_table_log=True).report.rows == 1


def test_salvage_loses_a_file_of_another_schema(client, trips, testdata, tmp_path):
    files = [tmp_path / "absent", trips, testdata / "datasets/old.parquet", trips]
    futures, report = creak.dask.read(files, salvage=True, retries=0)
    assert (len(futures), report.rows) == (2, 120)
    assert [error.code for error in report.errors] == ["io", "schema-incompatible"]


def test_read_raises_the_first_error(client, trips, flipped, tmp_path):
    with pytest.raises(creak.ReadInvalidError) as caught:
        creak.dask.read([trips, flipped, tmp_path / "absent"], retries=0)
    assert (caught.value.file, caught.value.page) == (flipped, 1)
    with pytest.raises(creak.IoError) as caught:
        creak.dask.read([tmp_path / "absent", trips], retries=0)
    assert caught.value.reason == "open-failed"


def test_schemas_are_held_against_the_first(client, trips, wanted, tmp_path):
    pq.write_table(wanted.select(wanted.column_names[::-1]), tmp_path / "turned")
    pq.write_table(wanted.append_column("more", wanted["id"]), tmp_path / "more")
    pq.write_table(wanted.drop_columns("fare"), tmp_path / "less")
    futures, _ = creak.dask.read([Path(trips).read_bytes(), tmp_path / "turned"])
    assert client.gather(futures) == [wanted, wanted]
    for other in "less", "more":
        with pytest.raises(creak.SchemaIncompatibleError):
            creak.dask.read([trips, tmp_path / other])


def test_only_io_is_retried(client, store, trips, flipped):
    sound = Path(trips).read_bytes()
    store.objects = {"/flaky": sound, "/down": sound, "/damaged": b"not Parquet", "/sound": sound}
    store.failures.update({"/flaky": 2, "/down": 99})
    urls = [f"{store.url}{path}?signature=kept" for path in store.objects]
    creak.verify(urls[2:])
    once, store.requests = store.requests, type(store.requests)()
    report = creak.dask.verify(urls, retries=2, delay=0.001, max_retries=0)
    assert [[error.code for error in file.errors] for file in report.files] == [[], ["io"], ["read-invalid"], []]
    assert store.requests == once + type(once)({"/flaky": 2 + once["/sound"], "/down": 3})
    assert all(path.endswith("?signature=kept") for path, _ in store.seen)


def test_an_s3_prefix_whose_listing_fails_once(client, store, trips):
    store.objects = dict.fromkeys(["/lake/a", "/lake/b"], Path(trips).read_bytes())
    store.failures.update(["/lake", "/lake/"])
    futures, report = creak.dask.read("s3://lake/", apply=len, endpoint=store.url, max_retries=0, delay=0.001)
    assert (client.gather(futures), report.ok) == ([60, 60], True)


def test_wrong_calls(client, trips, tmp_path):
    for call, reason in [
        (lambda: creak.dask.verify(tmp_path), "no-files"),
        (lambda: creak.dask.verify(trips, retries=-1), "bad-argument"),
        (lambda: creak.dask.read(trips, columns="absent", salvage=True), "unknown-column"),
        (lambda: creak.dask.read(trips, where="1 +"), "filter-syntax"),
    ]:
        with pytest.raises(creak.CallerMisuseError) as caught:
            call()
        assert caught.value.reason == reason
