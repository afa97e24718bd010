"""Audits."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int32, c_int64, c_void_p, string_at
from dataclasses import replace
from typing import Any, Unpack

from ._arguments import several, text
from ._errors import check
from ._library import core
from ._report import Report, merge, take_report
from ._scan import Checksums, Scan, Sources
from ._settings import Settings, check_names

core.declare(
    {
        "creak_scan_skipped": (c_int64, c_void_p, c_int32),
        "creak_audit_require_same_schema": (None, c_void_p),
        "creak_audit_save_baseline": (None, c_void_p, c_char_p),
        "creak_audit_forget": (None, c_void_p, c_char_p),
        "creak_audit_skip": (c_void_p, c_void_p, c_char_p),
        "creak_audit_next_with": (c_void_p, c_void_p, c_char_p, c_void_p),
        "free": (None, c_void_p),
    }
)

SKIP_CAUSES = ("hidden", "by_pattern", "table_metadata")  # in the order of <creak/listing.h>


def scan_to_audit(sources: Sources, options: Mapping[str, Any]) -> Scan:
    """Under salvage, a folder that cannot be listed stands as a file, and gets a report."""
    return Scan(sources, {**options, "salvage": True})


def skipped_by(scan: Scan) -> dict[str, int]:
    return {cause: core.creak_scan_skipped(scan.handle, number) for number, cause in enumerate(SKIP_CAUSES)}


def take_text(pointer: int) -> bytes:
    try:
        return string_at(pointer)
    finally:
        core.free(pointer)


class Audit:
    """The calls on an open audit. Entries are those of <creak/baseline.h>."""

    def __init__(self, scan: Scan, handle: int) -> None:
        self._scan, self._handle = scan, handle

    def reports(self) -> Iterator[Report]:
        while pointer := self._scan.call(core.creak_audit_next, self._handle):
            yield take_report(pointer)

    def skip(self, new_entry: bytes = b"") -> bytes:
        pointer = core.creak_audit_skip(self._handle, new_entry)
        return take_text(pointer) if pointer else b""

    def next_with(self, entry: bytes) -> tuple[Report, bytes]:
        new_entry = c_void_p()
        report = take_report(self._scan.call(core.creak_audit_next_with, self._handle, entry, byref(new_entry)))
        return report, take_text(new_entry.value or 0)


@contextmanager
def auditing(scan: Scan, same_schema: bool = False, save_baseline: Any = None, forget: Any = ()) -> Iterator[Audit]:
    """A baseline is saved at the end of the block, if every file has had its turn."""
    patterns = [text("Each of forget", pattern) for pattern in several(forget)]
    path = None if save_baseline is None else text("save_baseline", save_baseline, is_path=True)
    handle = core.creak_audit_open(scan.handle)
    try:
        if same_schema:
            core.creak_audit_require_same_schema(handle)
        if path is not None:
            core.creak_audit_save_baseline(handle, path)
        for pattern in patterns:
            core.creak_audit_forget(handle, pattern)
        yield Audit(scan, handle)
    finally:
        check(core.creak_audit_close(handle))


def verify(
    sources: Sources,
    threads: int | None = None,
    *,
    checksums: Checksums = "verify",
    same_schema: bool = False,
    save_baseline: str | os.PathLike[str] | None = None,
    forget: str | Iterable[str] = (),
    **settings: Unpack[Settings],
) -> Report:
    """Reads everything in each file, continues after errors, and reports each of them once.

    Whatever is wrong with a file is in the report, a failure to open it too. Only a wrong call, a baseline that cannot
    be used or saved, a store that cannot be listed or a lack of memory raises. The report covers all the files, and its
    `files` holds the report of each.

    With `same_schema`, each file must also agree with the first. `save_baseline` stores the files' hashes, and compares
    with a baseline that is already there; the entries that match a pattern of `forget` are disregarded.
    """
    check_names("verify", settings)
    scan = scan_to_audit(sources, {"threads": threads, "checksums": checksums, **settings})
    with auditing(scan, same_schema, save_baseline, forget) as audit:
        return replace(merge(audit.reports()), skipped=skipped_by(scan))
