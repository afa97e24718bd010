"""Files without a footer, from a typed schema and from none."""

import datetime
import random
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak


def by_duckdb(table, path, rows):
    database = duckdb.connect(config={"threads": 1})
    database.register("source", table.to_reader(2048))
    database.sql(f"COPY source TO '{path}' (FORMAT parquet, ROW_GROUP_SIZE {rows})")


WRITERS = {
    "pyarrow": lambda table, path, rows: pq.write_table(table, path, row_group_size=rows),
    "plain": lambda table, path, rows: pq.write_table(
        table,
        path,
        row_group_size=rows,
        use_dictionary=False,
        max_rows_per_page=500,
        data_page_version="2.0",
        store_decimal_as_integer=True,
        use_deprecated_int96_timestamps=True,
    ),
    "duckdb": by_duckdb,
    "polars": lambda table, path, rows: pl.DataFrame(table).write_parquet(path, row_group_size=rows),
}


def chunk_ends(path):
    footer = pq.read_metadata(path)
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    return [(chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size for chunk in chunks]


def rescued(path, size, **how):
    output = path.with_name("rescued.parquet")
    output.unlink(missing_ok=True)
    creak.repair(pa.BufferReader(path.read_bytes()[:size]), output, **how)
    return pq.read_table(output) if output.exists() else pa.table({})


@pytest.mark.parametrize("writer", WRITERS)
def test_storage_is_found_from_the_pages(tmp_path, writer):
    draw = random.Random(1)

    def column(kind, value):
        return pa.array([None if draw.random() < 0.1 else value() for _ in range(600)], kind)

    def numbers():
        return [draw.randrange(999) for _ in range(draw.randrange(4))]

    def moment():
        return datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=draw.randrange(10**7))

    point = pa.struct([pa.field("x", pa.int32(), False), pa.field("y z", pa.float64(), False)])
    columns = {
        "a DECIMAL(9,2)": column(pa.decimal128(9, 2), lambda: Decimal(draw.randrange(-999, 10**8)) / 100),
        "b DECIMAL(18,3)": column(pa.decimal128(18, 3), lambda: Decimal(draw.randrange(99)) / 1000),
        "c DECIMAL(30,0)": column(pa.decimal128(30, 0), lambda: draw.randrange(10**25)),
        "d TIMESTAMP": column(pa.timestamp("ms"), moment),
        "e TIMESTAMP": column(pa.timestamp("ns"), moment),
        "f TIME": column(pa.time32("ms"), lambda: moment().time()),
        "g UINTEGER": column(pa.uint32(), lambda: draw.randrange(2**32)),
        "h BINARY": column(pa.binary(5), lambda: draw.randbytes(5)),
        "i STRING": column(pa.string(), lambda: None),
        "j INT[]": column(pa.list_(pa.field("element", pa.int32(), False)), numbers),
        "k INT[][]": column(pa.list_(pa.list_(pa.int32())), lambda: [numbers() for _ in numbers()]),
        'l STRUCT(x INT, "y z" DOUBLE)': column(point, lambda: {"x": draw.randrange(9), "y z": draw.random()}),
        "m MAP<INT, STRING>": column(pa.map_(pa.int32(), pa.string()), lambda: dict.fromkeys(numbers(), "x")),
    }
    if writer == "polars":
        columns.popitem()
    table = pa.table(list(columns.values()), names=[typed[0] for typed in columns])
    WRITERS[writer](table, path := tmp_path / "whole.parquet", 2048)
    for schema in ", ".join(columns), table.schema:
        assert rescued(path, chunk_ends(path)[-1], schema=schema).to_pylist() == table.to_pylist()


def test_an_arrow_schema_keeps_its_field_ids(tmp_path):
    schema = pa.schema([pa.field("id", pa.int64(), False, {"PARQUET:field_id": "7"})])
    pq.write_table(pa.table({"id": [1, 2]}, schema), path := tmp_path / "whole.parquet")
    assert rescued(path, chunk_ends(path)[-1], schema=schema).schema.equals(schema, check_metadata=True)
    with pytest.raises(creak.CallerMisuseError, match="Parquet cannot store"):
        creak.read(path, salvage=True, schema=pa.schema([("a", pa.month_day_nano_interval())]))


def random_table(draw, rows):
    kinds = [
        (pa.int64(), lambda row: row),
        (pa.int64(), lambda row: row // 1500),
        (pa.int64(), lambda row: draw.randrange(-(10**9), 10**12)),
        (pa.int64(), lambda row: 1_700_000_000_000_000_000 + draw.randrange(10**6) * 10**9),
        (pa.int32(), lambda row: draw.randrange(10**9)),
        (pa.float64(), lambda row: draw.gauss(row, 30)),
        (pa.float64(), lambda row: draw.randrange(2000) / 100),
        (pa.float32(), lambda row: draw.random()),
        (pa.bool_(), lambda row: draw.random() < 0.3),
        (pa.string(), lambda row: draw.choice(["Oslo", "Lima", "Pune"])),
        (pa.string(), lambda row: f"user {draw.randrange(10**9)}"),
        (pa.binary(), lambda row: draw.randbytes(draw.randrange(9))),
        (pa.list_(pa.int64()), lambda row: [row] * draw.randrange(3)),
    ]
    columns = [
        pa.array([None if draw.random() < nulls else value(row) for row in range(rows)], kind)
        for kind, value in draw.choices(kinds, k=draw.randrange(2, 7))
        for nulls in [draw.choice([0, 0, 0.2])]
    ]
    return pa.table(columns, names=[f"c{index}" for index in range(len(columns))])


def test_inference_gives_the_table_or_nothing(tmp_path):
    """A cut at the end of a chunk of the first row group leaves the bytes of a narrower table, and so is not tried."""
    tables, whole = 32, 0
    for seed in range(tables):
        draw = random.Random(seed)
        table = random_table(draw, draw.choice([300, 4500]))
        list(WRITERS.values())[seed % len(WRITERS)](table, path := tmp_path / "whole.parquet", 2048)
        ends, wanted = chunk_ends(path), [column.to_pylist() for column in table.columns]
        for size in ends[-1], draw.choice(ends[table.num_columns - 1 :]), draw.choice(ends) - 1:
            got = rescued(path, size, infer_schema=True)
            if len(got):
                assert [column.to_pylist() for column in got.columns] == [each[: len(got)] for each in wanted], seed
            whole += size == ends[-1] and len(got) == len(table)
    assert whole >= 0.9 * tables
