"""Scans of encrypted files, beside the same files without encryption, and beside pyarrow."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import Plan, best_times, print_head, print_row
from pyarrow.parquet import encryption
from workloads import WORKLOADS

import creak

KEY = bytes(range(16))


def encrypted_file(plan: Plan, name: str) -> Path:
    """Under AES_GCM_V1, whose tags take the place of the plain file's CRCs."""

    def write(folder: Path) -> None:
        options = {"encryption_properties": encryption.create_encryption_properties(KEY), "write_page_checksum": False}
        replace(WORKLOADS[name], options=WORKLOADS[name].options | options).write(folder / "data.parquet", plan.scale)

    return plan.folder(f"{name}-encrypted", write) / "data.parquet"


def race(plan: Plan, name: str) -> dict[str, float]:
    plain, encrypted, columns = plan.file(name), encrypted_file(plan, name), WORKLOADS[name].columns

    def batches(path: Path) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_stream(creak.read(path, columns, 1, keys={"footer": KEY}))

    def by_pyarrow() -> None:
        file = pq.ParquetFile(encrypted, decryption_properties=encryption.create_decryption_properties(KEY))
        deque(file.iter_batches(columns=columns, use_threads=False), 0)

    assert batches(encrypted).read_all().equals(batches(plain).read_all())
    ways = {"plain": lambda: deque(batches(plain), 0), "encrypted": lambda: deque(batches(encrypted), 0)}
    return best_times(plan, {**ways, "pyarrow": by_pyarrow})


def run(plan: Plan) -> None:
    title = "Encrypted scans on 1 thread, in ms"
    print_head(title, "creak, plain", "creak, encrypted", "pyarrow, encrypted", "Encrypted / plain", "pyarrow / creak")
    for name in plan.only:
        best = race(plan, name)
        ratios = best["encrypted"] / best["plain"], best["pyarrow"] / best["encrypted"]
        print_row(name, *best.values(), *(f"{ratio:.2f}x" for ratio in ratios))
