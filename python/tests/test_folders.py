"""Folders whose files differ: in their stored types, and in whatever a filter might change by dropping some."""

import datetime as dt
import functools
import operator
from random import Random

import duckdb
import fsspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

import creak

NAN = float("nan")
SECOND = dt.timedelta(seconds=1)


def put(root, files, **how):
    for name, columns in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), root / name, **how)
    return root


def two(root, first, later):
    return put(root, {"a": {"v": first}, "b": {"v": later}})


def each_reader(source, **options):
    yield creak.read_table(source, **options)
    yield creak.dataset(source, **options).to_table()
    yield creak.scan_polars(source, **options).collect().to_arrow()


@pytest.mark.parametrize(
    "first, later, united",
    [
        (pa.array([5], pa.duration("s")), pa.array([5000], pa.duration("ms")), pa.duration("ms")),
        (pa.array([[5]], pa.list_(pa.duration("us"))), pa.array([[5]], pa.large_list(pa.duration("ms"))), None),
        (pa.array([{"a": 5}], pa.struct({"a": pa.duration("s")})), pa.array([{"a": SECOND}]), None),
        (pa.array([0], pa.timestamp("us", "Asia/Tokyo")), pa.array([0], pa.timestamp("ms", "CET")), None),
        (pa.nulls(1), pa.array([1], pa.duration("ms")), pa.duration("ms")),
        (pa.array(["a"]), pa.array(["b"], pa.large_string()), pa.large_string()),
        (pa.array(["a"]).dictionary_encode(), pa.array(["b"]), pa.large_string()),
        (pa.array([[1]], pa.list_(pa.int8(), 1)), pa.array([[1, 2]], pa.list_(pa.int8(), 2)), None),
    ],
    ids=str,
)
def test_stored_types_unite(tmp_path, first, later, united):
    for order in (first, later), (later, first):
        for table in each_reader(two(tmp_path, *order)):
            assert table["v"].to_pylist() == order[0].to_pylist() + order[1].to_pylist()
        assert united in (None, creak.read_table(tmp_path)["v"].type)


@pytest.mark.parametrize(
    "first, later",
    [
        (pa.array([5], pa.duration("s")), pa.array([5])),
        (pa.array([5], pa.duration("s")), pa.array([5.0])),
        (pa.array([2**62], pa.duration("s")), pa.array([5], pa.duration("ns"))),
        (pa.array([[5]], pa.list_(pa.duration("s"))), pa.array([[5]])),
        (
            pa.array(pd.period_range("2024", periods=1, freq="M")),
            pa.array(pd.period_range("2024", periods=1, freq="D")),
        ),
    ],
    ids=str,
)
def test_stored_types_that_do_not_unite_are_refused(tmp_path, first, later):
    for order in (first, later), (later, first):
        with pytest.raises(creak.SchemaIncompatibleError) as caught:
            creak.read_table(two(tmp_path, *order))
        assert caught.value.column == "v"


def test_a_file_without_stored_types_may_only_lack_a_duration(tmp_path):
    put(tmp_path, {"a": {"v": [SECOND], "n": [1]}})
    assert creak.read_table(put(tmp_path, {"b": {"n": [2]}}, store_schema=False))["v"].to_pylist() == [SECOND, None]
    with pytest.raises(creak.SchemaIncompatibleError, match="no stored Arrow type"):
        creak.read_table(put(tmp_path, {"b": {"v": [2]}}, store_schema=False))


def test_each_file_keeps_its_unit_however_it_is_read(tmp_path):
    wait = [pa.array([{"w": 2000}], pa.struct({"w": pa.duration(unit)})) for unit in ("ms", "s")]
    two(tmp_path, *wait)
    assert creak.read_table(tmp_path, "v.w", union=False)["v.w"].to_pylist() == [2 * SECOND, 2000 * SECOND]
    assert len(creak.read_table(tmp_path, filters=pc.field("v", "w") > 3 * SECOND)) == 1
    with pytest.raises(creak.CallerMisuseError, match="different units"):
        creak.read_table(tmp_path, where="v.w > 3000")


def test_a_new_label_or_a_wider_dtype_survives(tmp_path):
    for name, labels in ("a", ["x", "y"]), ("b", ["x", "z"]):
        pl.DataFrame({"e": pl.Series(labels, dtype=pl.Enum(labels))}).write_parquet(tmp_path / name)
    assert creak.scan_polars(tmp_path).collect()["e"].to_list() == list("xyxz")
    with pytest.raises(creak.SchemaIncompatibleError, match="labels"):
        creak.read_table(tmp_path, union=False)

    def sizes(*labels):
        return pd.Categorical(labels[:1], labels, ordered=True)

    pd.DataFrame({"x": pd.array([1], "Float32"), "size": sizes("s", "l")}).to_parquet(tmp_path / "a")
    later = {"x": [2.0**24 + 1], "n": pd.array([2**60 + 1], "Int64"), "size": sizes("s", "m", "l")}
    pd.DataFrame(later, index=pd.Index([7], name="key")).to_parquet(tmp_path / "b")
    frame = creak.read_pandas(tmp_path)
    assert (frame["x"].tolist(), frame["n"].tolist()) == ([1, 2**24 + 1], [pd.NA, 2**60 + 1])
    assert frame["key"][1] == 7
    assert not frame["size"].cat.ordered


def test_integers_that_gain_nulls_are_not_rounded(tmp_path):
    frame = creak.read_pandas(put(tmp_path, {"a": {"id": [2**53 + 1], "small": [1]}, "b": {"other": [1]}}))
    assert (frame["id"].tolist(), str(frame["small"].dtype)) == ([2**53 + 1, pd.NA], "float64")


@pytest.mark.parametrize("filesystem", [None, fsspec.filesystem("file"), pyarrow.fs.LocalFileSystem()], ids=type)
@pytest.mark.parametrize("log", ["_delta_log/0.json", ".hoodie/hoodie.properties", "metadata/v1.metadata.json"])
def test_a_table_is_refused_in_any_file_system(tmp_path, filesystem, log):
    table = put(tmp_path / "t", {"data/k=1/a": {"n": [1]}})
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    for source in tmp_path, table, table / "data", f"{tmp_path}/*/data/*", table / "data/k=*/a":
        for read in creak.read_table, creak.count, creak.dataset, creak.scan_polars:
            with pytest.raises(creak.UnsupportedError, match="ignore_table_log") as caught:
                read(source, filesystem=filesystem)
            assert caught.value.reason == "table-folder"
        assert creak.read_table(source, filesystem=filesystem, ignore_table_log=True).to_pylist() == [{"n": 1, "k": 1}]
        assert creak.verify(source, filesystem=filesystem).ok
    assert creak.read_table(table / "data/k=1/a", filesystem=filesystem).to_pylist() == [{"n": 1}]


def test_a_key_takes_the_type_that_is_stated(tmp_path):
    put(tmp_path, {"month=01/a": {"n": [1]}})
    assert pa.table(creak.read(tmp_path)).to_pylist() == [{"n": 1, "month": 1}]
    assert pa.table(creak.read(tmp_path, hive=False)).to_pylist() == [{"n": 1}]
    assert creak.read_pandas(tmp_path, hive_type={"month": "string"})["month"].tolist() == ["01"]
    with pytest.raises(creak.CallerMisuseError, match="hive_type"):
        creak.read(tmp_path, hive_type="month=STRING")


def test_a_query_finds_its_columns_by_name(tmp_path):
    path = put(tmp_path, {"a": {"a": [1], "b": [2], "s": [{"x": 3}]}}) / "a"
    scan = creak.scan_polars(path, columns=["a", "b", "s.x"], exclude_columns=["a"], row_column="r")
    assert [scan.select(name).collect().item() for name in ("b", "s.x", "r")] == [2, 3, 0]
    assert scan.filter(pl.col("s.x") == 3).collect().rows() == [(2, 3, 0)]


# For each column, the types that a file may store it in, and its values.
KINDS = {
    "n": ([pa.int8(), pa.uint8(), pa.int64(), pa.float64()], [0, 1, 7, None]),
    "x": ([pa.float32(), pa.float64()], [0.1, -0.0, 0.0, 2.5, NAN, None]),
    "text": ([pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ["", "a", "it's", None]),
    "at": ([pa.timestamp("ms"), pa.timestamp("us")], [dt.datetime(2024, 1, day) for day in (1, 2)] + [None]),
    "wait": ([pa.duration("ms"), pa.duration("us")], [SECOND, 1000 * SECOND, None]),
    "zip": ([pa.string()], ["01", "02", "x"]),
}


def random_folder(random, root):
    """Each file lacks some columns. `zip` is a key too, which some files store, and not always with that value."""
    for number in range(random.randrange(2, 6)):
        columns = {"id": [number * 10 + row for row in range(4)]}
        for name, (kinds, values) in KINDS.items():
            if random.random() < 0.7:
                columns[name] = pa.array(random.choices(values, k=4), random.choice(kinds))
        folder = f"y={random.choice(['1', '2', 'NULL']) if number else 1}/zip={random.choice(['01', '02'])}"
        put(root, {f"{folder}/{number}": columns}, row_group_size=2)


def random_condition(random, schema, depth=2):
    """The same condition for Polars, pyarrow and SQL."""
    if depth and random.random() < 0.6:
        parts = [random_condition(random, schema, depth - 1) for _ in range(2)]
        join, word = random.choice([(operator.and_, " AND "), (operator.or_, " OR ")])
        polars, arrow, sql = zip(*parts)
        return functools.reduce(join, polars), functools.reduce(join, arrow), f"({word.join(sql)})"
    name = random.choice([name for name in schema.names if name != "id"] + ["y", "y"])
    is_integer = pa.types.is_integer(schema.field(name).type)
    values = [1, 2] if is_integer else [value for value in KINDS[name][1] if value is not None]
    values = [float(value) for value in values] if pa.types.is_floating(schema.field(name).type) else values

    def spelt(value):
        if isinstance(value, dt.timedelta):
            return f"INTERVAL {value.total_seconds():.0f} SECOND"
        return "'" + str(value).replace("'", "''") + "'"

    way, value, some = random.randrange(8), random.choice(values), random.choices(values, k=3)
    if way == 0:
        return pl.col(name).is_null(), pc.field(name).is_null(), f'"{name}" IS NULL'
    if way == 1 and name in ("n", "x", "y", "text", "zip"):
        listed = pl.Series(some).cast(pl.DataFrame(schema.empty_table()).schema[name]).implode()
        return pl.col(name).is_in(listed), pc.field(name).isin(some), f'"{name}" IN ({", ".join(map(spelt, some))})'
    compare, sign = random.choice([(operator.eq, "="), (operator.ne, "<>"), (operator.lt, "<"), (operator.gt, ">")])
    return compare(pl.col(name), value), compare(pc.field(name), value), f'"{name}" {sign} {spelt(value)}'


@pytest.mark.parametrize("seed", range(12))
def test_pushdown_changes_no_result(tmp_path, seed):
    random = Random(seed)
    random_folder(random, tmp_path)
    whole, lazy, lake = creak.read_table(tmp_path), creak.scan_polars(tmp_path), creak.dataset(tmp_path)
    frame, db = lazy.collect(), duckdb.connect(config={"threads": 1})
    assert repr(frame.to_dicts()) == repr(whole.to_pylist())
    db.register("lake", lake)
    db.from_arrow(whole).to_table("own")
    for _ in range(8):
        polars, arrow, sql = random_condition(random, whole.schema)
        columns = ["id", *random.sample(whole.column_names[1:], 2)]
        assert lazy.filter(polars).select(columns).collect().equals(frame.filter(polars).select(columns)), sql
        wanted = whole.filter(arrow).select(columns)
        for got in lake.to_table(columns, arrow), creak.read_table(tmp_path, columns, filters=arrow):
            assert (got.schema, repr(got.to_pylist())) == (wanted.schema, repr(wanted.to_pylist())), sql
        query = f"""SELECT "{'", "'.join(columns)}" FROM {{}} WHERE {sql} ORDER BY id"""
        assert repr(db.sql(query.format("lake")).fetchall()) == repr(db.sql(query.format("own")).fetchall()), sql
