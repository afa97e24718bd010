"""usage: readers.py READER THREADS PATH [COLUMN...]

One reader in a process of its own. For each line of input it decodes the file, and prints the milliseconds of its
fastest way to do so. creak has every check on. The peers check no CRC, Polars gives string views, and DuckDB leaves
dictionaries unexpanded.
"""

from __future__ import annotations

import os
import sys
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

Ways = list[Callable[[], object]]


def with_creak(strings: Literal["view", "offsets"], threads: int, path: str, columns: list[str] | None) -> Ways:
    import pyarrow as pa
    import pyarrow.parquet as pq

    import creak

    def batches() -> Any:
        return pa.RecordBatchReader.from_stream(creak.read(path, columns, threads, strings))

    wanted = pq.read_table(path, columns=columns)
    if not batches().read_all().cast(wanted.schema).equals(wanted):
        sys.exit(f"creak's values are not pyarrow's in {path}")
    return [lambda: deque(batches(), 0)]


def with_pyarrow(threads: int, path: str, columns: list[str] | None) -> Ways:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pa.set_cpu_count(threads)
    how = {"columns": columns, "use_threads": threads > 1}
    return [
        lambda: pq.ParquetFile(path, pre_buffer=False).read(**how),
        lambda: deque(pq.ParquetFile(path, pre_buffer=False).iter_batches(**how), 0),
    ]


def with_polars(threads: int, path: str, columns: list[str] | None) -> Ways:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    return [lambda: deque(polars.scan_parquet(path).select(columns or "*").collect_batches(), 0)]


def with_duckdb(threads: int, path: str, columns: list[str] | None) -> Ways:
    import duckdb

    db = duckdb.connect(config={"threads": threads, "enable_external_file_cache": False})
    db.execute("SET enable_progress_bar = false")  # it would be printed among the tables
    what, file = f"COLUMNS({columns or '*'})", path.replace("'", "''")
    return [
        lambda: db.execute(f"SELECT first({what}) IS NULL FROM '{file}'").fetchall(),
        lambda: db.execute(f"EXPLAIN ANALYZE SELECT {what} FROM '{file}'").fetchall(),
    ]


READERS: dict[str, Callable[[int, str, list[str] | None], Ways]] = {
    "creak, views": partial(with_creak, "view"),
    "creak, offsets": partial(with_creak, "offsets"),
    "pyarrow": with_pyarrow,
    "Polars": with_polars,
    "DuckDB": with_duckdb,
}


def milliseconds(way: Callable[[], object]) -> float:
    start = time.perf_counter()
    way()
    return (time.perf_counter() - start) * 1000


def serve(reader: str, threads: str, path: str, *columns: str) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(threads)])
    ways = READERS[reader](int(threads), path, list(columns) or None)
    for _ in sys.stdin:
        print(min(map(milliseconds, ways)), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
