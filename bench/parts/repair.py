"""The time of a repair beside that of `verify`, and its memory at ten times the size."""

from __future__ import annotations

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
from common import VERIFY, Cost, Plan, best_times, cost_of, print_head, print_row
from workloads import WORKLOADS

LOST_ROWS = 5  # the status of a repair that loses rows, or finds no footer


def copy(source: Path, target: Path) -> None:
    """Flushed to the disk, as a repair's output is."""
    shutil.copyfile(source, target)
    with target.open("rb") as written:
        os.fsync(written.fileno())


def overwrite_page(path: Path) -> None:
    metadata = pq.read_metadata(path)
    chunk = metadata.row_group(metadata.num_row_groups // 2).column(0)
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    with path.open("r+b") as file:
        file.seek(start + chunk.total_compressed_size - 16)
        file.write(b"\xa5" * 8)
        file.flush()
        os.fsync(file.fileno())


def cut_footer(path: Path) -> None:
    os.truncate(path, path.stat().st_size - 8 - pq.read_metadata(path).serialized_size)


def repair_cost(plan: Plan, damaged: Path, threads: int, least_rows: int, *flags: str) -> Cost:
    """Each round writes a new file, since replacing one would add the time to delete it."""
    output, costs = damaged.with_name("repaired.parquet"), []
    command = ["repair", "--output", str(output), *flags]
    for _ in range(plan.rounds):
        costs.append(cost_of(replace(plan, rounds=1), command, damaged, threads, LOST_ROWS))
        assert least_rows <= (pq.read_metadata(output).num_rows if output.exists() else 0)
        output.unlink(missing_ok=True)
    return Cost(min(cost.milliseconds for cost in costs), max(cost.mebibytes for cost in costs))


def costs_of(plan: Plan, name: str, damaged: Path, threads: int) -> tuple[Cost, Cost]:
    """With one bad page, and then without the footer too. `damaged` is sound at first."""
    group_rows = WORKLOADS[name].row_group_rows
    least_rows = pq.read_metadata(damaged).num_rows - group_rows
    overwrite_page(damaged)
    with_bad_page = repair_cost(plan, damaged, threads, least_rows)
    cut_footer(damaged)
    flags = ["--schema-from", str(plan.file(name))]
    if name == "wide_snappy":  # whose pages are all alike, and so fit several layouts
        flags += ["--row-group-rows", str(group_rows)]
    return with_bad_page, repair_cost(plan, damaged, threads, least_rows, *flags)


def run(plan: Plan) -> None:
    threads = max(plan.threads)
    title = f"`repair` on {threads} threads, in ms and as a multiple of `verify`"
    print_head(title, "File, MB", "Copy", "Verify", "One bad page", "Ratio", "No footer", "Ratio")
    peaks = {}
    for name in plan.only:
        sound = plan.file(name)
        with tempfile.TemporaryDirectory(dir=plan.data) as folder:
            copies = (Path(folder, f"{number}.parquet") for number in range(plan.rounds))
            copying = best_times(plan, {"copy": lambda: copy(sound, next(copies))})["copy"]  # noqa: B023
            verify = cost_of(plan, VERIFY, sound, threads).milliseconds
            costs = costs_of(plan, name, Path(folder, "0.parquet"), threads)
        peaks[name] = [cost.mebibytes for cost in costs]
        cells = [cell for time, _ in costs for cell in (time, f"{time / verify:.2f}x")]
        print_row(name, sound.stat().st_size / 1e6, copying, verify, *cells)

    print_head("`repair`, peak MiB", "One bad page", "Ten times the rows", "No footer", "Ten times the rows")
    for name in plan.only:
        with tempfile.TemporaryDirectory(dir=plan.data) as folder:
            WORKLOADS[name].write(Path(folder, "large.parquet"), plan.scale, copies=10)
            large = costs_of(replace(plan, rounds=1), name, Path(folder, "large.parquet"), threads)
        print_row(name, peaks[name][0], large[0].mebibytes, peaks[name][1], large[1].mebibytes)
