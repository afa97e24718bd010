"""What a script does: one read of a whole file, in a new process. The files have their writers' defaults."""

from __future__ import annotations

import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import read_once
import workloads
from common import Plan, print_head, print_row
from workloads import Rng

import creak
from parts.peers import PEERS


def by_duckdb(table: pa.Table, path: Path) -> None:
    duckdb.from_arrow(table).write_parquet(str(path))


def by_polars(table: pa.Table, path: Path) -> None:
    polars.DataFrame(table).write_parquet(path)


def embeddings(rng: Rng, rows: int) -> pa.Table:
    offsets, values = workloads.offsets_of(np.full(rows, 256)), rng.standard_normal(rows * 256, dtype=np.float32)
    return pa.table({"id": np.arange(rows), "vector": pa.ListArray.from_arrays(offsets, values)})


def documents(rng: Rng, rows: int) -> pa.Table:
    return pa.table({"text": workloads.text(rng, rows, 500, 5000)})


def images(rng: Rng, rows: int) -> pa.Table:
    return pa.table({"image": [rng.bytes(100_000) for _ in range(rows)]})


def sparse(rng: Rng, rows: int) -> pa.Table:
    return pa.table({f"c{n}": pa.array(rng.integers(0, 100, rows), mask=rng.random(rows) < 0.97) for n in range(300)})


class File(NamedTuple):
    build: Callable[[Rng, int], pa.Table]
    rows: int
    writer: Callable[[pa.Table, Path], object] = pq.write_table

    def write(self, scale: float, folder: Path) -> None:
        table = self.build(np.random.default_rng(workloads.SEED), max(int(self.rows * scale), 1))
        self.writer(table, folder / "data.parquet")
        pq.write_table(pa.table({"a": [1], "b": ["x"]}), folder / "tiny.parquet")


FILES = {
    "lineitem_pyarrow": File(workloads.lineitem, 1_500_000),
    "lineitem_duckdb": File(workloads.lineitem, 1_500_000, by_duckdb),
    "lineitem_polars": File(workloads.lineitem, 1_500_000, by_polars),
    "taxi_pyarrow": File(workloads.taxi, 2_000_000),
    "taxi_polars": File(workloads.taxi, 2_000_000, by_polars),
    "strings": File(workloads.unique_strings, 1_000_000),
    "embeddings": File(embeddings, 100_000),
    "documents": File(documents, 40_000, partial(pq.write_table, compression="zstd")),
    "images": File(images, 1500, partial(pq.write_table, row_group_size=100)),
    "sparse": File(sparse, 200_000),
}


def median_times(plan: Plan, folder: Path, ways: list[tuple[str, int]]) -> list[float]:
    """The readers take turns, so that a slow spell of the machine falls on them all."""

    def once(reader: str, threads: int) -> float:
        arguments = [reader, str(threads), str(folder / "tiny.parquet"), str(folder / "data.parquet")]
        return float(subprocess.check_output([sys.executable, read_once.__file__, *arguments]))

    rounds = [[once(*way) for way in ways] for _ in range(plan.rounds)]
    return [statistics.median(times) for times in zip(*rounds)]


def run(plan: Plan) -> None:
    threads = max(plan.threads)
    title = f"The first read on {threads} threads, median ms"
    print_head(title, "creak, 1 thread", "creak", *PEERS, "Fastest peer / creak")
    ratios = []
    for name, file in FILES.items():
        folder = plan.folder(f"first-{name}", partial(file.write, plan.scale))
        if not creak.read_table(folder / "data.parquet").equals(pq.read_table(folder / "data.parquet")):
            sys.exit(f"creak's values are not pyarrow's in {name}")
        times = median_times(plan, folder, [("creak", 1), *((reader, threads) for reader in ("creak", *PEERS))])
        ratios.append(min(times[2:]) / times[1])
        print_row(name, *times, f"{ratios[-1]:.2f}x")
    print_row("Geometric mean", *[""] * (2 + len(PEERS)), f"**{statistics.geometric_mean(ratios):.2f}x**")
