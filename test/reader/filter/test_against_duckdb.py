"""Seeded filters on files from three writers must keep the rows that DuckDB keeps of the table that was written."""

import datetime as dt
import json
import os
import random
import subprocess
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TOOL = Path(os.environ.get("BUILD", "build"), "creak")
SEED = int(os.environ.get("CREAK_TEST_SEED", "1"))
ROWS, FILTERS = 6000, 100

# Each takes a number that rises with the row, give or take some noise. NaN is left out: DuckDB sorts it above all.
COLUMNS = {
    "small": (pa.int16(), lambda n: n // 40 - 70),
    "big": (pa.uint64(), lambda n: 2**63 + (n - 3000) * 10**15),
    "single": (pa.float32(), lambda n: (n // 20 - 150) / 10),
    "real": (pa.float64(), lambda n: (n - 3000) / 7),
    "price": (pa.decimal128(9, 2), lambda n: Decimal(n // 30 - 100) / 20),
    "total": (pa.decimal128(30, 4), lambda n: Decimal(n // 30 - 100) * 10**18),
    "name": (pa.string(), lambda n: f"{'azé日'[n // 2000 % 4]}{n // 50}"),
    "day": (pa.date32(), lambda n: dt.date(1969, 10, 1) + dt.timedelta(n // 30)),
    "seen": (pa.timestamp("us", "UTC"), lambda n: dt.datetime(2024, 1, 1, tzinfo=dt.UTC) + dt.timedelta(0, n / 8)),
    "late": (pa.bool_(), lambda n: n > 4000),
    "key": (pa.uuid(), lambda n: uuid.UUID(int=n // 40 % 256 << 120)),
}


def make_table(rng):
    columns = {"id": pa.array(range(ROWS))}
    for name, (kind, value) in COLUMNS.items():
        nulls = [rng.choice([0, 0, 0.3, 1]) for _ in range(12)]
        values = [None if rng.random() < nulls[row // 500] else value(row + rng.randrange(99)) for row in range(ROWS)]
        columns[name] = pa.array([v and v.bytes for v in values] if name == "key" else values, kind)
    return pa.table(columns)


def literal(rng, name):
    value = COLUMNS[name][1](rng.randrange(-200, ROWS + 300))
    if name == "real":
        return f"{value:.17e}"
    return str(value) if isinstance(value, int | float | Decimal) else f"'{value}'"


def literal_or_null(rng, name):
    return "NULL" if rng.random() < 0.1 else literal(rng, name)


def make_filter(rng, names, depth):
    if depth and rng.random() < 0.7:
        parts = [make_filter(rng, names, depth - 1) for _ in range(2)]
        groups = ["({} AND {})", "({} OR {})", "NOT ({} OR {})", "({} AND NOT {})"]
        return rng.choice([*groups, "(({} OR {}) IS NOT TRUE)", "(({} AND {}) IS FALSE)"]).format(*parts)
    name = rng.choice([*names, "name", "late"])
    if name == "name" and rng.random() < 0.6:
        pattern = "".join(rng.choice([c, c, c, "_", "%", c + "%"]) for c in literal(rng, name).strip("'"))
        return f"name {rng.choice(['', 'NOT'])} LIKE '{pattern}'"
    if name == "late" and rng.random() < 0.6:
        return f"(late IS {rng.choice(['', 'NOT'])} {rng.choice(['TRUE', 'FALSE', 'UNKNOWN'])})"
    if rng.random() < 0.1:
        return f"({name} IS {rng.choice(['', 'NOT'])} DISTINCT FROM {literal_or_null(rng, name)})"
    forms = ["= {}", "!= {}", "< {}", "<= {}", "> {}", ">= {}", "IN ({}, {}, {})", "NOT IN ({}, {})", "IS NULL"]
    return f"{name} " + rng.choice([*forms, "BETWEEN {} AND {}"]).format(*(literal(rng, name) for _ in range(3)))


@pytest.mark.parametrize("writer", ["pyarrow", "duckdb", "polars"])
def test_the_same_rows_are_kept(writer, tmp_path):
    rng = random.Random(f"{SEED} {writer}")
    table, path, report = make_table(rng), tmp_path / "table.parquet", tmp_path / "report.json"
    database = duckdb.connect()
    database.register("written", table)
    database.execute("CREATE TABLE t AS FROM written")
    if writer == "pyarrow":
        blooms = {name: {"ndv": 2000} for name in COLUMNS if name != "late"}
        pq.write_table(table, path, 2000, max_rows_per_page=250, write_page_index=True, bloom_filter_options=blooms)
    elif writer == "duckdb":
        database.execute(f"COPY t TO '{path}' (ROW_GROUP_SIZE 2048)")
    else:
        table = table.drop_columns("key")
        polars.DataFrame(table).write_parquet(path, row_group_size=2000, data_page_size=1000)
    pruned = 0
    for _ in range(FILTERS):
        where = make_filter(rng, table.column_names[1:], rng.randrange(3))
        command = [TOOL, "cat", "--format", "csv", "--columns", "id", "--report", report, "--where", where, path]
        kept = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[1:]
        expected = database.execute(f"SELECT id FROM t WHERE {where} ORDER BY id").fetchall()
        assert [(int(row),) for row in kept] == expected, where
        pruned += json.loads(report.read_text())["coverage"]["rows_pruned"] > 0
    assert pruned > FILTERS // 5
