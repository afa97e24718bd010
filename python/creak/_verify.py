"""Audits."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Unpack

from ._arguments import several, text
from ._library import Handle, constants, native
from ._report import Report, merge, report_from
from ._scan import Checksums, Scan, Sources
from ._settings import Settings, check_names

SKIP_CAUSES = constants("SKIPPED_")


def scan_to_audit(sources: Sources, options: Mapping[str, Any]) -> Scan:
    """Under salvage, a folder that cannot be listed stands as a file, and gets a report."""
    return Scan(sources, {**options, "salvage": True})


def skipped_by(scan: Scan) -> dict[str, int]:
    return {cause: native.scan_skipped(scan.handle, number) for cause, number in SKIP_CAUSES.items()}


class Audit:
    """The calls on an open audit. Entries are those of <creak/baseline.h>."""

    def __init__(self, handle: Handle) -> None:
        self._handle, self._started = handle, time.time()

    def reports(self) -> Iterator[Report]:
        while report := native.audit_next(self._handle):
            yield report_from(report, (self._started, time.time()))

    def forget_others(self) -> None:
        native.audit_forget_others(self._handle)

    def skip(self, new_entry: str = "") -> str:
        return native.audit_skip(self._handle, new_entry) or ""

    def next_with(self, entry: str) -> tuple[Report, str]:
        report, new_entry = native.audit_next_with(self._handle, entry)
        return report_from(report, (self._started, time.time())), new_entry


@contextmanager
def auditing(scan: Scan, same_schema: bool = False, save_baseline: Any = None, forget: Any = ()) -> Iterator[Audit]:
    """A baseline is saved at the end of the block, if every file has had its turn."""
    patterns = [text("Each of forget", pattern) for pattern in several(forget)]
    path = None if save_baseline is None else text("save_baseline", save_baseline, is_path=True)
    handle = native.audit_open(scan.handle)
    try:
        if same_schema:
            native.audit_require_same_schema(handle)
        if path is not None:
            native.audit_save_baseline(handle, path)
        for pattern in patterns:
            native.audit_forget(handle, pattern)
        yield Audit(handle)
    finally:
        native.audit_close(handle)


def verify(
    sources: Sources,
    threads: int | None = None,
    *,
    checksums: Checksums = "verify",
    same_schema: bool = False,
    save_baseline: str | os.PathLike[str] | None = None,
    forget: str | Iterable[str] = (),
    min_age: float | None = None,
    **settings: Unpack[Settings],
) -> Report:
    """Reads everything in each file, continues after errors, and reports each of them once.

    Whatever is wrong with a file is in the report, a failure to open it too. Only a wrong call, a baseline that cannot
    be used or saved, a store that cannot be listed or a lack of memory raises. The report covers all the files, and its
    `files` holds the report of each.

    With `same_schema`, each file must also agree with the first. `save_baseline` stores the files' hashes, and compares
    with a baseline that is already there; a pattern of `forget` accepts files that are gone or rewritten, and a full
    name any change. Files on disk that are newer than `min_age` seconds are skipped.
    """
    check_names("verify", settings)
    scan = scan_to_audit(sources, {"threads": threads, "checksums": checksums, "min_age": min_age, **settings})
    with auditing(scan, same_schema, save_baseline, forget) as audit:
        return replace(merge(audit.reports()), skipped=skipped_by(scan))
