"""What the parts of the benchmark share: the options, timers and Markdown tables."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workloads import WORKLOADS

BUILD = Path("build")
READ, VERIFY = ["cat", "--format", "none"], ["verify", "--json"]


@dataclass
class Plan:
    parts: list[str]
    only: list[str]
    threads: list[int]
    rounds: int
    scale: float
    data: Path

    def file(self, name: str) -> Path:
        """Written on first use, and kept."""
        path = self.data / f"{name}-{self.scale:g}.parquet"
        if not path.exists():
            WORKLOADS[name].write(path.with_suffix(".partial"), self.scale)
            path.with_suffix(".partial").rename(path)
        return path

    def folder(self, name: str, write: Callable[[Path], None]) -> Path:
        """A folder that `write` fills on first use, and that is kept."""
        path = self.data / f"{name}-{self.scale:g}"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.data) as scratch:
                partial = Path(scratch, name)
                partial.mkdir()
                write(partial)
                partial.rename(path)
        return path


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells), "|", flush=True)


def print_head(title: str, *columns: str, first: str = "Workload") -> None:
    print(f"\n#### {title}\n")
    print_row(first, *columns)
    print("|---|" + "--:|" * len(columns))


def best_times(plan: Plan, ways: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """The least milliseconds of each way. They take turns, so that a slow spell of the machine falls on them all."""
    best = dict.fromkeys(ways, float("inf"))
    for name, way in list(ways.items()) * plan.rounds:
        start = time.perf_counter()
        way()
        best[name] = min(best[name], (time.perf_counter() - start) * 1000)
    return best


def cost_of(plan: Plan, command: list[str], path: Path, threads: int = 1, status: int = 0) -> Cost:
    """The least time and the most memory of the tool, which must end with `status`."""
    env = os.environ | {"MEASURED_STATUS": str(status)} if status else None
    measured = [str(BUILD / "measure"), str(BUILD / "creak"), *command, "--threads", str(threads), str(path)]
    costs = [Cost(*map(float, subprocess.check_output(measured, env=env).split())) for _ in range(plan.rounds)]
    return Cost(min(cost.milliseconds for cost in costs), max(cost.mebibytes for cost in costs))
