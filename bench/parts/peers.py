"""Full scans by creak, pyarrow, Polars and DuckDB."""

from __future__ import annotations

import statistics
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack

import readers
from common import Plan, print_head, print_row
from readers import READERS
from workloads import WORKLOADS

VIEWS, OFFSETS, *PEERS = READERS


def race(plan: Plan, name: str, threads: int) -> dict[str, float]:
    """The readers take turns, so that a slow spell of the machine falls on them all."""
    arguments = [str(threads), str(plan.file(name)), *(WORKLOADS[name].columns or [])]
    servers: dict[str, subprocess.Popen[str]] = {}
    with ExitStack() as stack:

        def timed(reader: str) -> float:
            if reader not in servers:
                command = [sys.executable, readers.__file__, reader, *arguments]
                started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                servers[reader] = stack.enter_context(started)
            server = servers[reader]
            assert server.stdin and server.stdout
            print(file=server.stdin, flush=True)
            return float(server.stdout.readline() or sys.exit(f"{reader} failed on {name}"))

        rounds = [{reader: timed(reader) for reader in READERS} for _ in range(plan.rounds)]
    return {reader: min(times[reader] for times in rounds) for reader in READERS}


def print_means(title: str, columns: Iterable[list[float]]) -> None:
    print_row(title, *[""] * len(READERS), *(f"**{statistics.geometric_mean(column):.2f}x**" for column in columns))


def run(plan: Plan) -> None:
    for threads in plan.threads:
        title = f"Against the peers on {threads} thread{'s' * (threads > 1)}, in ms"
        print_head(title, *READERS, "Fastest peer / views", "Fastest peer / offsets")
        ratios: dict[str, list[float]] = {VIEWS: [], OFFSETS: []}
        for name in plan.only:
            best = race(plan, name, threads)
            for layout, column in ratios.items():
                column.append(min(best[peer] for peer in PEERS) / best[layout])
            print_row(name, *best.values(), *(f"{column[-1]:.2f}x" for column in ratios.values()))
        print_means("Geometric mean", ratios.values())
        whole = [index for index, name in enumerate(plan.only) if not WORKLOADS[name].columns]
        if 0 < len(whole) < len(plan.only):
            print_means("Without the wide file", ([column[index] for index in whole] for column in ratios.values()))
