"""How a read of a partitioned data set grows with its files, in time and in open descriptors."""

from __future__ import annotations

import contextlib
import io
import os
import subprocess
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import BUILD, READ, Plan, cost_of, print_head, print_row

FILES, FILES_A_PARTITION, ROWS = 10_000, 10, 100


def write(files: int, folder: Path) -> None:
    stored = io.BytesIO()
    table = pa.table({"id": range(ROWS), "note": [f"note {row}" for row in range(ROWS)]})
    pq.write_table(table, stored, write_page_checksum=True)
    for number in range(files):
        path = folder / f"part={number // FILES_A_PARTITION}" / f"{number}.parquet"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(stored.getvalue())


def most_descriptors(command: list[str]) -> int:
    """Sampled for as long as the command runs. The three standard streams count."""
    most = 0
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                most = max(most, len(os.listdir(f"/proc/{process.pid}/fd")))
    return most


def run(plan: Plan) -> None:
    threads = max(plan.threads)
    ways = {
        "`--hive`": [*READ, "--hive"],
        "`--hive --union`": [*READ, "--hive", "--union"],
        "One partition": [*READ, "--hive", "--where", "part = 0"],
        "`count`": ["count"],
    }
    title = f"Microseconds a file, with {FILES_A_PARTITION} files a partition, on {threads} threads"
    print_head(title, *ways, "Peak MiB", "Most descriptors", first="Files")
    for share in 0.1, 0.3, 1:
        files = max(round(FILES * share * plan.scale), 1)
        folder = plan.folder(f"partitions-{share}", partial(write, files))
        costs = [cost_of(plan, command, folder, threads) for command in ways.values()]
        descriptors = most_descriptors([str(BUILD / "creak"), *READ, "--hive", f"--threads={threads}", str(folder)])
        times = (cost.milliseconds * 1000 / files for cost in costs)
        print_row(str(files), *times, max(cost.mebibytes for cost in costs), str(descriptors))
