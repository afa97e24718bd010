"""Only the function's name changes: each keyword, and three short scripts, against the original reader."""

import datetime as dt
import shutil
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import fsspec
import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

import creak
from creak import _stores

NOON = dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC)
TABLE = pa.table(
    {
        "n": [1, 2, None, 4],
        "x": [0.5, float("nan"), 2.5, None],
        "text": ["a", "b", "a", None],
        "ok": [True, None, False, True],
        "at": pa.array([NOON + dt.timedelta(hours=hours) for hours in range(4)], pa.timestamp("ns", "Asia/Tokyo")),
        "year": [2023, 2024, 2024, 2025],
        "day": ["2024-01-01", "2024-01-01", "2024-01-02", "2024-01-03"],
    }
)
FILTERS = [
    None,
    [("x", ">", 1)],
    [("x", "!=", 0.5), ("n", "<=", 2)],
    [[("text", "in", ["b", None])], [("n", "=", 1)]],
    [("text", "not in", ["a"])],
    [("at", ">", NOON.astimezone(ZoneInfo("Asia/Tokyo")))],
    [("year", "=", 2024), ("day", ">=", "2024-01-02")],
    [("year", "=", 1999)],
    (ds.field("n") * 2 > 3) | ds.field("x").is_nan(),
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    pq.write_table(TABLE, path := tmp_path_factory.mktemp("one") / "a b.parquet", write_statistics=["n", "at"])
    return str(path)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    root = tmp_path_factory.mktemp("lake")
    pq.write_to_dataset(TABLE, root, ["year", "day"], write_statistics=False)
    return str(root)


def assert_same(got, wanted):
    assert (got.schema, repr(got.to_pylist())) == (wanted.schema, repr(wanted.to_pylist()))


@pytest.mark.parametrize("filters", FILTERS, ids=str)
def test_filters_mean_what_they_do_in_pyarrow(file, lake, filters):
    for source in file, lake:
        for columns in None, ["ok", "year"]:
            how = {"columns": columns, "filters": filters}
            assert_same(creak.read_table(source, **how, partitioning="hive"), pq.read_table(source, **how))
            pd.testing.assert_frame_equal(creak.read_pandas(source, **how), pd.read_parquet(source, **how))


def test_a_limit_follows_the_filters(file):
    assert creak.read_table(file, "n", filters=[("year", ">", 2023)], limit=1).to_pylist() == [{"n": 2}]
    assert creak.read_table(file, "n", filters=[("year", "<", 2024)], tail=1).to_pylist() == [{"n": 1}]


@pytest.mark.parametrize(
    "how",
    [
        {"partitioning": None},
        {"partitioning": ds.partitioning(flavor="hive")},
        {"partitioning": ds.partitioning(pa.schema({"year": pa.int16(), "day": pa.date32()}), flavor="hive")},
        {"partitioning": None, "read_dictionary": ["text", "n"]},
        {"partitioning": None, "use_threads": False, "memory_map": True, "page_checksum_verification": True},
        {"partitioning": "hive", "filesystem": pyarrow.fs.LocalFileSystem()},
    ],
    ids=str,
)
def test_the_keywords_of_pyarrow(lake, how):
    assert_same(creak.read_table(source=lake, **how), pq.read_table(source=lake, **how))


def test_a_list_of_files_has_the_keys_that_the_other_reader_gives_it(lake):
    files = ds.dataset(lake).files
    pd.testing.assert_frame_equal(creak.read_pandas(files), pd.read_parquet(files))
    for how in {}, {"hive_partitioning": True}:
        assert creak.scan_polars(files, **how).collect_schema() == pl.scan_parquet(files, **how).collect_schema()


def test_a_file_system_of_pyarrow(lake):
    inside = pyarrow.fs.SubTreeFileSystem(lake, pyarrow.fs.LocalFileSystem())
    how = {"filesystem": inside, "partitioning": "hive"}
    assert_same(creak.read_table("year=2024", **how), pq.read_table("year=2024", **how))
    with pytest.raises(FileNotFoundError):
        creak.read_table("absent", filesystem=inside)


@pytest.mark.parametrize(
    "how",
    [
        {"engine": "pyarrow", "storage_options": None, "filters": None, "filesystem": None},
        {"dtype_backend": "numpy_nullable"},
        {"dtype_backend": "pyarrow"},
        {"to_pandas_kwargs": {"strings_to_categorical": True}},
    ],
    ids=str,
)
def test_the_keywords_of_pandas(file, how):
    pd.testing.assert_frame_equal(creak.read_pandas(path=file, **how), pd.read_parquet(path=file, **how))


@pytest.mark.parametrize(
    "how",
    [
        {"n_rows": 3},
        {"n_rows": 3, "row_index_name": "i", "row_index_offset": 5},
        {"row_index_name": "i", "include_file_paths": "file"},
        {"hive_partitioning": False, "use_statistics": False, "low_memory": True},
        {"hive_partitioning": True, "hive_schema": {"year": pl.Int16, "day": pl.String}},
        {"storage_options": None, "n_rows": None, "missing_columns": "raise"},
    ],
    ids=str,
)
def test_the_keywords_of_polars(lake, how):
    ours, theirs = creak.scan_polars(source=lake, **how), pl.scan_parquet(source=lake, **how)
    for query in lambda f: f, lambda f: f.filter(pl.col("n") > 1), lambda f: f.filter(pl.col("n") > 1).head(1):
        polars.testing.assert_frame_equal(query(ours).collect(), query(theirs).collect())


def test_a_data_set_answers_as_that_of_pyarrow(lake):
    ours, theirs = (open_(lake, format="parquet", partitioning="hive") for open_ in (creak.dataset, ds.dataset))
    assert (ours.files, ours.schema) == (theirs.files, theirs.schema)
    for condition in (filters if filters is None else pq.filters_to_expression(filters) for filters in FILTERS):
        assert ours.count_rows(filter=condition) == theirs.count_rows(filter=condition)
        for columns in None, [], ["day", "x"], {"twice": ds.field("n") * 2}:
            assert_same(ours.to_table(columns, filter=condition), theirs.to_table(columns, filter=condition))
            assert_same(ours.head(2, columns, filter=condition), theirs.head(2, columns, filter=condition))
    assert_same(ours.filter(ds.field("n") > 1).head(9), theirs.filter(ds.field("n") > 1).head(9))
    assert_same(ours.head(0), theirs.head(0))


@pytest.mark.parametrize(
    "read, how",
    [
        (creak.read_table, {"partitioning": ["year"]}),
        (creak.read_table, {"schema": TABLE.schema}),
        (creak.read_table, {"coerce_int96_timestamp_unit": "ms"}),
        (creak.read_table, {"filesystem": "file:///"}),
        (creak.read_pandas, {"engine": "fastparquet"}),
        (creak.read_pandas, {"dtype_backend": "numpy"}),
        (creak.read_pandas, {"storage_options": {"anon": True}}),
        (creak.scan_polars, {"glob": False}),
        (creak.scan_polars, {"hive_schema": {"year": pl.Decimal(5, 1)}}),
        (creak.scan_polars, {"n_rows": 1, "limit": 2}),
        (creak.dataset, {"format": "csv"}),
        (lambda path, **how: creak.dataset(path).to_table(**how), {"fragment_scan_options": object()}),
    ],
)
def test_a_keyword_that_cannot_be_honoured_is_refused_by_name(file, read, how):
    with pytest.raises(creak.CallerMisuseError, match=next(iter(how))):
        read(file, **how)


@pytest.mark.parametrize("name", ["read_table", "read_pandas", "scan_polars", "dataset"])
def test_an_unknown_keyword_names_the_function_that_was_called(file, name):
    with pytest.raises(TypeError, match=rf"{name}\(\).*'colums'"):
        getattr(creak, name)(file, colums=["n"])


def test_a_path_may_start_from_home_or_be_a_url(file, monkeypatch):
    monkeypatch.setenv("HOME", str(Path(file).parent))
    for source in "~/a b.parquet", Path(file).as_uri():
        pd.testing.assert_frame_equal(creak.read_pandas(source), pd.read_parquet(source))
        lazy = creak.scan_polars(source)
        monkeypatch.chdir("..")
        assert len(lazy.collect()) == 4


def test_other_schemes_go_through_fsspec(monkeypatch):
    url = "memory://stand-ins/k=1/a.parquet"
    TABLE.to_pandas().to_parquet(url)
    pd.testing.assert_frame_equal(
        creak.read_pandas(url, storage_options={"skip_instance_cache": True}), TABLE.to_pandas()
    )
    assert creak.count("memory://stand-ins", "k = 1") == creak.count("simplecache::" + url) == 4
    fsspec.filesystem("memory").rm("/stand-ins", recursive=True)
    with pytest.raises(creak.CallerMisuseError, match="nowhere://"):
        creak.read_table("nowhere://a")
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(creak.UnsupportedError, match="needs fsspec"):
        creak.read_table(url)


def test_storage_options_become_settings_for_s3():
    wanted = {"access_key_id": "K", "secret_access_key": "s", "endpoint": "E", "region": "r", "anonymous": False}
    of_pandas = {"key": "K", "secret": "s", "anon": False, "client_kwargs": {"endpoint_url": "E", "region_name": "r"}}
    of_polars = {"aws_access_key_id": "K", "aws_secret_access_key": "s", "aws_endpoint_url": "E", "aws_region": "r"}
    assert _stores.s3_settings(of_pandas) == wanted
    assert _stores.s3_settings(of_polars | {"skip_signature": "false", "aws_allow_http": "true"}) == wanted
    with pytest.raises(creak.CallerMisuseError, match="requester_pays"):
        _stores.s3_settings({"requester_pays": True})


def script_of_pandas(read_parquet, folder):
    frame = pd.DataFrame(
        {
            "city": list("abca"),
            "count": np.arange(4).astype("u1"),
            "kind": pd.Categorical(list("xyxz"), ordered=True),
            "when": pd.date_range("2024-03-09", periods=4, tz="US/Eastern"),
        },
        index=pd.Index([9, 8, 7, 6], name="key"),
    )
    frame.to_parquet(folder / "one.parquet")
    frame.to_parquet(folder / "parts", partition_cols=["city"])
    yield read_parquet(folder / "one.parquet", engine="pyarrow")
    yield read_parquet(folder / "one.parquet", columns=["city", "count"], dtype_backend="pyarrow")
    yield read_parquet(folder / "parts", columns=["count", "city"], filters=[("city", "in", ["a", "c"])])
    yield read_parquet(folder / "parts").groupby("city", observed=True)[["count"]].sum()


def script_of_pyarrow(read_table, folder):
    table = pa.Table.from_pandas(pd.DataFrame({"one": [-1, np.nan, 2.5], "two": list("xyx")}, index=list("abc")))
    pq.write_table(table, folder / "one.parquet")
    pq.write_to_dataset(table, folder / "parts", partition_cols=["two"])
    yield read_table(folder / "one.parquet", memory_map=True).to_pandas()
    yield read_table(folder / "one.parquet", columns=["two"], use_pandas_metadata=True).to_pandas()
    yield read_table(folder / "one.parquet", read_dictionary=["two"]).to_pandas()
    yield read_table(folder / "parts", columns=["one"], filters=[("two", "=", "x"), ("one", ">", 0)]).to_pandas()


def script_of_polars(scan_parquet, folder):
    frame = pl.DataFrame({"year": [2023, 2023, 2024], "name": ["a", "b", "a"], "sales": [1.5, 2.0, None]})
    frame.write_parquet(folder / "parts", partition_by="year")
    query = scan_parquet(folder / "parts", hive_partitioning=True).filter(pl.col("year") >= 2023)
    yield query.group_by("name").agg(pl.col("sales").sum()).sort("name").collect().to_pandas()
    yield scan_parquet(f"{folder}/parts/**/*.parquet", include_file_paths="file", n_rows=2).collect().to_pandas()


@pytest.mark.parametrize(
    "script, theirs, ours",
    [
        (script_of_pandas, pd.read_parquet, creak.read_pandas),
        (script_of_pyarrow, pq.read_table, creak.read_table),
        (script_of_polars, pl.scan_parquet, creak.scan_polars),
    ],
)
def test_a_script_gives_the_same_with_only_the_name_changed(tmp_path, script, theirs, ours):
    wanted = list(script(theirs, tmp_path))
    shutil.rmtree(tmp_path / "parts")
    for got, frame in zip(script(ours, tmp_path), wanted, strict=True):
        pd.testing.assert_frame_equal(got, frame)
