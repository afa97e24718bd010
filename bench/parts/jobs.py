"""What people do with a reader besides full scans, on two threads, beside each peer that can do it here."""

from __future__ import annotations

import multiprocessing
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from common import BUILD, Plan, best_times, print_head, print_row
from slow_server import slow_server

import creak

THREADS = 2
READERS = ("creak", "Polars", "DuckDB", "pyarrow")
SMALL_FILE_ROWS = 500
Job = dict[str, Callable[[], int]]  # each reader's way to do it, which gives the rows or lines that it made


def write_files(scale: float, folder: Path) -> None:
    rng, rows = np.random.default_rng(1), max(int(2_000_000 * scale), 2 * SMALL_FILE_ROWS)
    users = pa.array(rng.integers(0, 10**9, rows)).cast(pa.string())
    events = pa.table(
        {
            "id": np.arange(rows),
            "at": pa.array(1_700_000_000_000_000 + np.cumsum(rng.integers(0, 10**6, rows))).cast(pa.timestamp("us")),
            "price": np.round(rng.gamma(2, 30, rows), 2),
            "quantity": pa.array(rng.integers(1, 50, rows), mask=rng.random(rows) < 0.1),
            "kind": pa.array([f"kind {n}" for n in range(100)]).take(rng.integers(0, 100, rows)),
            "customer": pc.binary_join_element_wise("user-", users, "@example.com", ""),
        }
    )
    pq.write_table(events, folder / "events.parquet", write_page_checksum=True)
    pq.write_table(events.slice(0, rows // 2), folder / "groups.parquet", row_group_size=10_000)
    pq.write_table(pa.table({f"c{n}": [n] * 10 for n in range(rows // 100)}), folder / "wide.parquet")
    (folder / "small").mkdir()
    for n in range(rows // 2 // SMALL_FILE_ROWS):
        pq.write_table(events.slice(n * SMALL_FILE_ROWS, SMALL_FILE_ROWS), folder / f"small/{n:04}.parquet")


def make_jobs(folder: Path, url: str) -> dict[str, Job]:
    import duckdb
    import polars

    db = duckdb.connect(config={"threads": THREADS, "enable_external_file_cache": False})
    db.execute("SET enable_progress_bar = false")  # it would be printed among the tables
    events, wide, output = str(folder / "events.parquet"), str(folder / "wide.parquet"), folder / "output"
    customers = pq.read_table(events, columns=["customer"])[0]
    names = pq.read_schema(wide).names[::2]
    small = sorted(folder.glob("small/*"))

    def query(sources: list[str], where: str | None = None, columns: list[str] | None = None) -> Job:
        def by_polars() -> int:
            scan = polars.scan_parquet(sources)
            return len((scan.filter(polars.sql_expr(where)) if where else scan).select(columns or "*").collect())

        sql = f"SELECT {', '.join(columns or '*')} FROM read_parquet({sources}) WHERE {where or 'true'}"
        job: Job = {
            "creak": lambda: len(pa.table(creak.read(sources, columns, THREADS, "view", where=where))),
            "Polars": by_polars,
        }
        # DuckDB would download an extension to read a URL.
        return job if sources[0].startswith(url) else job | {"DuckDB": lambda: len(db.sql(sql).to_arrow_table())}

    def export(kind: Literal["csv", "jsonl"]) -> Job:
        def by_creak() -> None:
            with output.open("wb") as sink:
                command = [str(BUILD / "creak"), "cat", "--threads", str(THREADS), "--format", kind, events]
                subprocess.run(command, stdout=sink, check=True)

        def by_polars() -> None:
            scan = polars.scan_parquet(events)
            scan.sink_csv(output) if kind == "csv" else scan.sink_ndjson(output)

        def by_duckdb() -> None:
            db.execute(f"COPY (FROM read_parquet({[events]})) TO ? (FORMAT {kind.removesuffix('l')})", [str(output)])

        def written(write: Callable[[], None]) -> int:
            write()
            output.unlink()
            return len(customers)

        return {name: partial(written, way) for name, way in zip(READERS, (by_creak, by_polars, by_duckdb))}

    return {
        "One row by id": query([events], f"id = {len(customers) * 7 // 18}"),
        "One row by text": query([events], f"customer = '{customers[len(customers) * 5 // 8]}'"),
        "One row in a hundred": query([events], "kind = 'kind 7'"),
        "Export to CSV": export("csv"),
        "Export to JSONL": export("jsonl"),
        f"{len(small):,} small files": query([str(path) for path in small]),
        f"{len(names):,} columns by name": query([wide], None, names)
        | {"pyarrow": lambda: len(pq.ParquetFile(wide).read(names))},
        "Remote scan": query([f"{url}/groups.parquet"]),
        "Remote filter": query([f"{url}/groups.parquet"], "quantity = 7", ["id", "kind"]),
        f"{len(small[:100])} small remote files": query([f"{url}/small/{path.name}" for path in small[:100]]),
    }


def measure(plan: Plan, folder: Path, url: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = str(THREADS)
    pa.set_cpu_count(THREADS)
    print_head(f"Other jobs on {THREADS} threads, in ms", *READERS, "Fastest peer / creak", first="Job")
    ratios = []
    for name, job in make_jobs(folder, url).items():
        if len({way() for way in job.values()}) > 1:
            sys.exit(f"The readers count different rows in '{name}'")
        best = best_times(plan, job)
        ratios.append(min(time for reader, time in best.items() if reader != "creak") / best["creak"])
        print_row(name, *(best.get(reader, "") for reader in READERS), f"{ratios[-1]:.2f}x")
    print_row("Geometric mean", *[""] * len(READERS), f"**{statistics.geometric_mean(ratios):.2f}x**")


def run(plan: Plan) -> None:
    """Polars takes its number of threads when it is imported, so the jobs get a new process."""
    folder = plan.folder("jobs", partial(write_files, plan.scale))
    with slow_server(folder) as url:
        process = multiprocessing.get_context("spawn").Process(target=measure, args=(plan, folder, url))
        process.start()
        process.join()
    if process.exitcode:
        sys.exit("The jobs failed")
