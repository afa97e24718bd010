"""How `verify` grows with the files of a lake, and what a baseline adds to it."""

from __future__ import annotations

import io
import os
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import Cost, Plan, cost_of, print_head, print_row

FILES, FILES_A_PARTITION, ROWS, COLUMNS = 100_000, 1000, 100, 10
GATE = ["verify", "--quiet", "--fail-on", "suspect"]


def write(files: int, folder: Path) -> None:
    """The files of a partition are links to one, which spares the disk and costs `verify` the same."""
    stored = io.BytesIO()
    columns = {f"c{n}": [f"note {row}" if n % 3 == 0 else row * n for row in range(ROWS)] for n in range(COLUMNS)}
    pq.write_table(pa.table(columns), stored)
    for number in range(files):
        path = folder / f"day={number // FILES_A_PARTITION}" / f"part-{number:06}-0f8fad5b-d9cb-469f.snappy.parquet"
        if number % FILES_A_PARTITION == 0:
            path.parent.mkdir()
            (first := path).write_bytes(stored.getvalue())
        else:
            os.link(first, path)


def costs(plan: Plan, path: Path, threads: int) -> list[Cost]:
    """Without a baseline, saving a first one, and comparing with that and saving it again. The three take turns."""
    once, rounds = replace(plan, rounds=1), []
    for _ in range(plan.rounds):
        with tempfile.TemporaryDirectory(dir=plan.data) as scratch:
            saving = [*GATE, "--save-baseline", f"{scratch}/baseline"]
            rounds.append([cost_of(once, command, path, threads) for command in (GATE, saving, saving)])
    return [Cost(min(each.milliseconds for each in way), max(each.mebibytes for each in way)) for way in zip(*rounds)]


def run(plan: Plan) -> None:
    threads, most = max(plan.threads), max(round(FILES * plan.scale), 10)
    ratios = "First baseline / none", "Later baseline / none"
    title = f"`verify` of small files, each with {ROWS} rows of {COLUMNS} columns"
    print_head(title, "Threads", "ms", "µs a file", *ratios, "Peak with a baseline, MiB", first="Files")
    for files, count in dict.fromkeys([(most // 10, threads), (most, threads), (most, 1)]):
        plain, *others = costs(plan, plan.folder(f"lake-{files}", partial(write, files)), count)
        slower = [f"{cost.milliseconds / plain.milliseconds:.2f}x" for cost in others]
        each = plain.milliseconds * 1000 / files
        print_row(str(files), str(count), plain.milliseconds, each, *slower, max(cost.mebibytes for cost in others))

    print_head("`verify` of one large file on 1 thread", "ms", *ratios)
    for name in plan.only:
        plain, *others = costs(plan, plan.file(name), 1)
        print_row(name, plain.milliseconds, *(f"{cost.milliseconds / plain.milliseconds:.2f}x" for cost in others))
