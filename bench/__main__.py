"""Measures creak against pyarrow, Polars and DuckDB, and prints Markdown."""

from __future__ import annotations

import argparse
import importlib
import os
import pkgutil
import platform
import re
from importlib.metadata import version
from pathlib import Path

import parts
from common import BUILD, Plan
from parts.peers import PEERS
from workloads import WORKLOADS

import creak

FIRST_PARTS = ["first", "peers", "jobs", "tool", "scaling"]
PARTS = FIRST_PARTS + [part.name for part in pkgutil.iter_modules(parts.__path__) if part.name not in FIRST_PARTS]


def print_setting(plan: Plan) -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = ", ".join(f"{peer} {version(peer.lower())}" for peer in PEERS)
    print(f"{processor[0]}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB.")
    print(f"creak {creak.__version__}, {versions}. Warm page cache, {plan.rounds} rounds, scale {plan.scale:g}.")


def main() -> None:
    parser = argparse.ArgumentParser("make bench BENCH=", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), metavar="WORKLOAD")
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="against the peers (default: 1 2)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the rows of each file")
    parser.add_argument("--data", type=Path, default=BUILD / "workloads", help="the folder of the files")
    plan = Plan(**vars(parser.parse_args()))
    if min(plan.rounds, plan.scale, *plan.threads) <= 0:
        parser.error("--rounds, --scale and --threads must be positive")
    plan.data.mkdir(parents=True, exist_ok=True)
    print_setting(plan)
    for part in plan.parts:
        print(f"\n### {part.capitalize()}")
        importlib.import_module(f"parts.{part}").run(plan)


if __name__ == "__main__":
    main()
