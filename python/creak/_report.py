"""Reports: what a read or an audit found, and what it did and did not check."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from itertools import count, takewhile

from ._errors import REASON_OUT_OF_MEMORY, Error, borrow_error, name_of, new_error
from ._library import Handle, core


@dataclass(frozen=True)
class Coverage:
    """The counters of <creak/report.h>, in the order of their numbers."""

    pages_verified: int = 0
    pages_without_crc: int = 0
    pages_unchecked: int = 0
    pages_skipped: int = 0
    chunks_not_read: int = 0
    chunks_partly_read: int = 0
    files_not_read: int = 0
    row_groups_pruned: int = 0
    rows_pruned: int = 0
    rows_lost: int = 0
    findings_dropped: int = 0
    requests: int = 0
    bytes_fetched: int = 0
    statistics_checked: int = 0
    page_indexes_checked: int = 0
    bloom_filters_checked: int = 0
    sort_orders_checked: int = 0
    files_matching_baseline: int = 0
    files_new_to_baseline: int = 0
    files_pruned: int = 0


COUNTERS = [counter.name for counter in fields(Coverage)]


@dataclass(frozen=True)
class Report:
    """`file` is None where there were several. In a merged report, `files` holds the report of each."""

    file: str | None
    rows: int
    errors: tuple[Error, ...]
    warnings: tuple[Error, ...]
    coverage: Coverage
    files: tuple[Report, ...] = field(default=(), repr=False)

    @property
    def ok(self) -> bool:
        """Whether there is no error. That speaks only for what `coverage` says was checked."""
        return not self.errors


def findings(finding_at: Callable[[Handle, int], int], report: Handle) -> tuple[Error, ...]:
    return tuple(map(borrow_error, takewhile(bool, (finding_at(report, index) for index in count()))))


def take_report(pointer: int | None) -> Report:
    if not pointer:
        raise new_error(REASON_OUT_OF_MEMORY, "Out of memory for a report")
    report = Handle(core.creak_report_free, pointer)
    return Report(
        name_of(core.creak_report_file(report)),
        core.creak_report_rows(report),
        findings(core.creak_report_error, report),
        findings(core.creak_report_warning, report),
        Coverage(*(core.creak_report_count(report, counter) for counter in range(len(COUNTERS)))),
    )


def report_of_failure(error: Error, files: int = 1) -> Report:
    """For a read that failed before it began."""
    return Report(error.file if files == 1 else None, 0, (error,), (), Coverage(files_not_read=files))


def merge(reports: Iterable[Report]) -> Report:
    """Of reports that are each one file's."""
    files = tuple(reports)
    return Report(
        files[0].file if len(files) == 1 else None,
        sum(report.rows for report in files),
        tuple(error for report in files for error in report.errors),
        tuple(warning for report in files for warning in report.warnings),
        Coverage(*(sum(getattr(report.coverage, name) for report in files) for name in COUNTERS)),
        files,
    )
