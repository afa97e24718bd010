"""Writes two tables as pyarrow, DuckDB, Polars or Spark do when they are given no option.

usage: write_samples.py SEED FOLDER WRITER...
"""

from __future__ import annotations

import shutil
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq


def tables(rng: Random) -> dict[str, pa.Table]:
    """The flat one has just over the 20,000 rows after which pyarrow and Spark begin a new page."""
    start, cities = datetime(2025, 1, 1, tzinfo=UTC), ["Lagos", "Lima", "Oslo", "Pune", "São Paulo", None]
    flat = [
        {"trip_id": row, "city": rng.choice(cities), "fare": None if rng.random() < 0.1 else rng.randrange(9000) / 100}
        for row in range(21_000)
    ]
    nested = [
        {
            "placed_at": start + timedelta(seconds=rng.randrange(10**7)),
            "remark": f"order {rng.getrandbits(40):x}",
            "is_paid": rng.random() < 0.8,
            "quantities": [rng.randrange(99) for _ in range(rng.randrange(4))],
            "address": {"city": rng.choice(cities), "floor": rng.randrange(30)},
        }
        for _ in range(1000)
    ]
    return {"flat": pa.Table.from_pylist(flat), "nested": pa.Table.from_pylist(nested)}


def by_duckdb(table: pa.Table, path: Path) -> None:
    import duckdb

    duckdb.from_arrow(table).write_parquet(str(path))


def by_polars(table: pa.Table, path: Path) -> None:
    import polars

    polars.DataFrame(table).write_parquet(path)


def by_spark(table: pa.Table, path: Path) -> None:
    from peer import spark_session

    with tempfile.TemporaryDirectory() as folder:
        spark_session().createDataFrame(table).coalesce(1).write.parquet(f"{folder}/table")
        shutil.copyfile(next(Path(folder).glob("table/*.parquet")), path)


def main(seed: str, folder: str, *names: str) -> None:
    writers = {"pyarrow": pq.write_table, "duckdb": by_duckdb, "polars": by_polars, "spark": by_spark}
    for shape, table in tables(Random(int(seed))).items():
        for name in names:
            writers[name](table, Path(folder, f"{name}-{shape}.parquet"))


if __name__ == "__main__":
    main(*sys.argv[1:])
