"""creak.read_table beside pyarrow's, which checks no CRC."""

from __future__ import annotations

import os
from functools import partial

import pyarrow.parquet as pq
from common import Plan, best_times, print_head, print_row

import creak


def run(plan: Plan) -> None:
    title = f"`read_table` on {len(os.sched_getaffinity(0))} threads, all columns"
    print_head(title, "creak, ms", "pyarrow, ms", "pyarrow / creak")
    for name in plan.only:
        path = plan.file(name)
        times = best_times(plan, {"creak": partial(creak.read_table, path), "pyarrow": partial(pq.read_table, path)})
        print_row(name, *times.values(), f"{times['pyarrow'] / times['creak']:.2f}x")
