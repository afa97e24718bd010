"""Filters of every selectivity on pages of every kind must give the rows that pyarrow keeps of the whole table."""

import os
import random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import creak

SEED = int(os.environ.get("CREAK_TEST_SEED", "1"))
ROWS = 30_000


def make_table(rng):
    def texts(count, form):
        return pa.array([form.format(n) for n in range(count)]).take(some(rng.integers(0, count, ROWS)))

    def some(values):
        return pa.array(values, mask=rng.random(ROWS) < rng.choice([0, 0.05, 0.9]))

    offsets = np.concatenate([[0], np.cumsum(rng.integers(0, 4, ROWS))])
    rare = [str(n) * (70_000 if n == 100 or n == 150 else 1) for n in range(200)]  # so that pieces end at their size
    return pa.table(
        {
            "dice": rng.integers(0, 10_000, ROWS),
            "number": some(rng.integers(0, 3000, ROWS)),
            "price": some(rng.integers(0, 50, ROWS).astype("int32")).cast(pa.decimal128(12, 2)),
            "flag": some(rng.random(ROWS) < 0.5),
            "kind": texts(20, "kind {}"),
            "user": texts(5000, "user-{}@example.com"),
            "large": pa.array(rare).take(rng.integers(0, 200, ROWS)),
            "list": pa.ListArray.from_arrays(offsets, pa.array(rng.integers(0, 9, offsets[-1])).cast(pa.string())),
            "pair": pa.StructArray.from_arrays([texts(9, "{}"), some(rng.random(ROWS))], ["name", "weight"]),
        }
    )


def make_filter(rng):
    field, limit = pc.field, rng.choice([1, 10, 100, 1000, 5000, 9990, 10_000])
    where, wanted = rng.choice(
        [
            ("TRUE", pc.scalar(True)),
            ("kind != 'kind 3'", field("kind") != "kind 3"),
            ("user LIKE '%1_@%'", pc.match_like(field("user"), "%1_@%")),
            ("user = 'user-77@example.com' OR flag", (field("user") == "user-77@example.com") | field("flag")),
            ("number < 1500 OR number IS NULL", (field("number") < 1500) | field("number").is_null()),
            ("pair.name > '4' AND large < '5'", (field("pair", "name") > "4") & (field("large") < "5")),
        ]
    )
    return f"({where}) AND dice < {limit}", wanted & (field("dice") < limit)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_the_kept_rows_are_whole(version, tmp_path):
    rng, path = random.Random(f"{SEED} {version}"), tmp_path / "table.parquet"
    table = make_table(np.random.default_rng(rng.getrandbits(32)))
    pq.write_table(
        table,
        path,
        row_group_size=rng.choice([11_000, ROWS]),
        max_rows_per_page=rng.choice([300, 2500]),
        dictionary_pagesize_limit=rng.choice([20_000, 60_000]),  # which some chunks outgrow
        data_page_version=version,
        write_page_index=rng.random() < 0.5,
    )
    for _ in range(10):
        where, wanted = make_filter(rng)
        columns, limit = rng.sample(table.column_names, rng.randint(1, 9)), rng.choice([ROWS, ROWS, 700])
        how = {"threads": rng.randint(1, 3), "strings": rng.choice(["offsets", "view", "dictionary"])}
        found = pa.table(creak.read(path, columns, where=where, limit=limit, **how))
        found.validate(full=True)
        expected = table.filter(wanted).select(columns).slice(0, limit)
        assert found.cast(expected.schema).equals(expected), (where, columns, how)
