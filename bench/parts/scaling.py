"""How time and memory grow with a file."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from common import READ, Plan, cost_of, print_head, print_row
from workloads import WORKLOADS


def run(plan: Plan) -> None:
    title = "Ten times the rows: `cat --format none` on 1 thread"
    print_head(title, "Once, ms", "Ten times, ms", "Ratio", "Once, peak MiB", "Ten times, peak MiB")
    for name in plan.only:
        with tempfile.NamedTemporaryFile(dir=plan.data) as large:
            WORKLOADS[name].write(Path(large.name), plan.scale, copies=10)
            os.fsync(large.fileno())  # or the kernel would write it out during the measurement
            times, peaks = zip(cost_of(plan, READ, plan.file(name)), cost_of(plan, READ, Path(large.name)))
        print_row(name, *times, f"{times[1] / times[0]:.1f}x", *peaks)
