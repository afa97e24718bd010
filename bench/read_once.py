"""usage: read_once.py READER THREADS TINY PATH

Prints the milliseconds of one read of a whole file into memory. The tiny file is read first, so imports are not timed.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sized


def reader(name: str, threads: int) -> Callable[[str], Sized]:
    if name == "Polars":
        os.environ["POLARS_MAX_THREADS"] = str(threads)
        import polars

        return polars.read_parquet
    if name == "DuckDB":
        import duckdb

        db = duckdb.connect(config={"threads": threads})
        return lambda path: db.read_parquet(path).to_arrow_table()
    if name == "pyarrow":
        import pyarrow as pa
        import pyarrow.parquet as pq

        pa.set_cpu_count(threads)
        return lambda path: pq.read_table(path)
    import creak

    return lambda path: creak.read_table(path, threads=threads)


if __name__ == "__main__":
    read = reader(sys.argv[1], int(sys.argv[2]))
    read(sys.argv[3])
    start = time.perf_counter()
    table = read(sys.argv[4])
    print((time.perf_counter() - start) * 1000)
