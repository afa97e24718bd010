"""read_table, read_pandas, scan_polars and dataset, compared with the readers that they stand in for."""

import datetime as dt
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import creak
from creak import _dataset, _polars

NAN = float("nan")
MIXED = pa.table(
    {
        "n": pa.array([1, 2, None, 4, 5, 6], pa.int32()),
        "f": [0.1, NAN, 2.5, None, -0.0, 7.0],
        "g": pa.array([0.1, NAN, 2.5, None, -0.0, 7.0], pa.float32()),
        'a "b".c': ["it's", "5%", "5_", None, "55", ""],
        "day": [dt.date(2024, 1, day) for day in range(1, 7)],
        "at": pa.array([-1, 0, 1, 10**9, None, 10**18], pa.timestamp("ns")),
        "wait": pa.array(range(6), pa.duration("ms")),
        "price": [Decimal(n) / 4 for n in range(6)],
        "ok": [True, False, None] * 2,
        "s": [{"x": n} for n in range(5)] + [None],
    }
)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    path = tmp_path_factory.mktemp("mixed") / "mixed.parquet"
    pq.write_table(MIXED, path, row_group_size=2)
    return str(path)


@pytest.fixture
def partitioned(tmp_path):
    root = tmp_path / "run=1" / "lake"
    for year, table in (2023, pa.table({"a": [1], "old": ["x"]})), (2024, pa.table({"a": pa.array([2], pa.int8())})):
        (root / f"year={year}").mkdir(parents=True)
        pq.write_table(table, root / f"year={year}/0.parquet")
    return root


@pytest.mark.parametrize(
    "values",
    [
        pa.array([1, None], pa.duration("us")),
        pa.array([1, None], pa.timestamp("s", "Asia/Tokyo")),
        pa.array(["b", None, "a"]).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string(), True)),
        pa.array([["x"], None, []], pa.large_list(pa.large_string())),
        pa.array([["x"], None, []], pa.list_view(pa.string_view())),
        pa.array([[1, 2], [3, None]], pa.list_(pa.duration("s"), 2)),
        pa.array([[("k", 1)], None], pa.map_(pa.large_string(), pa.duration("s"), keys_sorted=True)),
        pa.array([{"a": b"x"}, None], pa.struct([pa.field("a", pa.large_binary(), False, {"unit": "m"})])),
        pa.array([Decimal("1.5")], pa.decimal256(5, 1)),
        pa.array([Decimal("1.5")], pa.decimal32(5, 1)),
        pa.array([b"0123456789abcdef", None], pa.uuid()),
        pa.array(["{}"], pa.json_(pa.large_string())),
        pa.array([[1.0, 2.0]], pa.fixed_shape_tensor(pa.float32(), [2])),
        pa.array([], pa.large_string()),
    ],
    ids=lambda values: str(values.type),
)
def test_stored_types_and_keys_come_back(values, tmp_path):
    table = pa.table({"v": values, "text": ["t"] * len(values)}, metadata={"geo": "{}"})
    pq.write_table(table, path := tmp_path / "t.parquet")
    got, wanted = creak.read_table(path), pq.read_table(path)
    got.validate(full=True)
    assert (got.schema, got.schema.metadata, got.to_pylist()) == (wanted.schema, {b"geo": b"{}"}, wanted.to_pylist())
    assert creak.read(path).schema.metadata is None


def test_int96_is_in_nanoseconds_while_it_fits(tmp_path):
    for year, unit in (2024, "ns"), (9999, "us"):
        table = pa.table({"at": [dt.datetime(year, 1, 1)]})
        pq.write_table(table, path := tmp_path / "t.parquet", use_deprecated_int96_timestamps=True)
        assert creak.read_table(path) == table.cast(pa.schema({"at": pa.timestamp(unit)}))
        assert creak.scan_polars(path).collect().to_arrow() == creak.read_table(path)


def test_pandas_gets_its_index_categories_and_attributes(tmp_path):
    frame = pd.DataFrame({"v": [1, 2], "size": pd.Categorical(["m", "s"], ["s", "m", "l"], ordered=True)})
    frame.index = pd.period_range("2024-01", periods=2, freq="M", name="a.b")
    frame.attrs = {"unit": "kg"}
    frame.to_parquet(path := tmp_path / "t.parquet")
    for columns in None, ["size"]:
        got = creak.read_pandas(path, columns)
        pd.testing.assert_frame_equal(got, pd.read_parquet(path, columns=columns))
        assert got.attrs == frame.attrs


def test_pandas_gets_partitions_as_categories(tmp_path):
    frame = pd.DataFrame({"v": [1, 2], "n": [7, 8], "big": [2**40, 1], "day": ["2024-01-01", "2024-01-02"]})
    frame.to_parquet(tmp_path, partition_cols=["n", "big", "day"])
    pd.testing.assert_frame_equal(creak.read_pandas(tmp_path), pd.read_parquet(tmp_path))


def test_keys_come_from_below_the_folder_that_is_read(partitioned):
    rows = [{"a": 1, "old": "x", "year": 2023}, {"a": 2, "old": None, "year": 2024}]
    assert creak.read_table(partitioned).to_pylist() == rows
    assert creak.read_table(partitioned, hive=True).column_names == ["a", "old", "run", "year"]
    assert creak.count(partitioned, "year = 2024", hive=True) == 1


def test_a_filter_on_a_key_keeps_the_whole_schema(partitioned):
    lazy = creak.scan_polars(partitioned).filter(pl.col("year") == 2024)
    assert lazy.collect().schema == lazy.collect_schema()
    assert lazy.select("old", "a").collect().rows() == [(None, 2)]
    lake = creak.dataset(partitioned)  # noqa: F841
    assert duckdb.sql("SELECT old, a FROM lake WHERE year = 2024").fetchall() == [(None, 2)]


def test_losses_and_failures_are_not_silent(flipped):
    with pytest.warns(UserWarning, match="CRC mismatch.*10 rows were lost"):
        assert len(creak.read_table(flipped, salvage=True)) == 50
    for read in creak.read_table, creak.read_pandas, lambda path: creak.dataset(path).to_table():
        with pytest.raises(creak.ReadInvalidError):
            read(flipped)
    with pytest.raises(pl.exceptions.ComputeError, match=r"ReadInvalidError.*CRC mismatch"):
        creak.scan_polars(flipped).collect()
    with pytest.raises(creak.ReadInvalidError):
        creak.count(flipped, "fare > 0")
    with pytest.raises(creak.CallerMisuseError):
        creak.dataset(flipped).take([0])


def test_queries_read_only_what_they_need(flipped):
    lazy, trips = creak.scan_polars(flipped), creak.dataset(flipped)  # noqa: F841
    assert lazy.select(pl.col("id").sum()).collect().item() == 1830
    assert len(lazy.head(30).collect()) == len(lazy.filter(pl.col("id") > 30 + 10).head(99).collect()) + 10
    assert duckdb.sql("SELECT count(id) FROM trips").fetchall() == [(60,)]
    assert duckdb.sql("SELECT id, fare FROM trips WHERE id = 1").fetchall() == [(1, 38.25)]
    assert creak.scan_polars(flipped, limit=5).filter(pl.col("id") > 3).collect()["id"].to_list() == [4, 5]


text = pl.col('a "b".c')


@pytest.mark.parametrize(
    "predicate, is_pushed",
    [
        (pl.col("n") > 2, True),
        (pl.lit(2) >= pl.col("n"), True),
        (pl.col("n") != 2, True),
        (pl.col("n") > 1.5, False),
        (pl.col("f") > 1, True),
        (pl.col("f") <= 0.1, True),
        (pl.col("f") == 0, True),
        (pl.col("f") < NAN, False),
        (pl.col("g") == 0.1, False),
        (pl.col("g") >= 2.5, True),
        (text == "it's", True),
        (text.str.starts_with("5%"), True),
        (text.is_in(["", "5_"]), True),
        (pl.col("n").is_in([1, None], nulls_equal=True), False),
        (pl.col("day").is_between(dt.date(2024, 1, 2), dt.date(2024, 1, 4), "right"), True),
        (pl.col("at") <= pl.lit(-1).cast(pl.Datetime("ns")), False),
        (pl.col("at") < pl.lit(dt.datetime(1970, 1, 1), pl.Datetime("ns")), None),
        (pl.col("wait") > dt.timedelta(milliseconds=2), False),
        (pl.col("price") > Decimal("0.5"), True),
        (pl.col("ok"), True),
        (~pl.col("ok"), False),
        (pl.col("s").struct.field("x").is_null() | (pl.col("n") == 1), True),
        ((pl.col("n") == 1) | (pl.col("n") % 2 == 0), False),
        ((pl.col("n") > 1) & (pl.col("n") % 2 == 0), True),
        (pl.col("n").map_batches(lambda n: n > 1, pl.Boolean, is_elementwise=True), False),
    ],
    ids=str,
)
def test_polars_keeps_the_rows_that_it_would_by_itself(mixed, predicate, is_pushed):
    assert creak.scan_polars(mixed).filter(predicate).collect().equals(pl.DataFrame(MIXED).filter(predicate))
    assert is_pushed in (None, bool(_polars.where_of(MIXED.schema, predicate)))


def test_an_enum_is_not_compared_as_text(tmp_path):
    frame = pl.DataFrame({"size": pl.Series(["small", "large"], dtype=pl.Enum(["small", "large"]))})
    frame.write_parquet(path := tmp_path / "t.parquet")
    assert creak.scan_polars(path).filter(pl.col("size") > "small").collect().rows() == [("large",)]


@pytest.mark.parametrize(
    "where",
    [
        "n IN (1, 5) OR n IS NULL",
        "n IN (1, 5, 9) AND ok IS NOT NULL",
        "f > 1",
        "g >= 2.5 AND n > 0",
        "f = 'NaN'::DOUBLE",
        "f < 'NaN'::DOUBLE",
        "f < 1 OR f > 5",
        '"a ""b"".c" = \'it\'\'s\'',
        "\"at\" > '1970-01-01'",
        "day <= '2024-01-02' AND price > 0",
        "s.x = 3",
        "ok",
        "n IS NULL",
    ],
)
def test_duckdb_keeps_the_rows_that_it_would_by_itself(mixed, where):
    db = duckdb.connect()
    db.register("ours", creak.dataset(mixed))
    db.from_arrow(MIXED).to_table("own")
    query = f"SELECT day FROM {{}} WHERE {where} ORDER BY day"
    assert db.sql(query.format("ours")).fetchall() == db.sql(query.format("own")).fetchall() != []


def test_an_expression_of_pyarrow_is_translated():
    expression = (pc.field("s", "x").isin([1, 2]) | pc.field("n").is_null()) & (pc.field("n") + 1 > 2)
    assert _dataset.translate(MIXED.schema, _dataset.parse(expression)) == '("s"."x" IN (1, 2)) OR ("n" IS NULL)'
