"""Reports: what a read or an audit found, and what it did and did not check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias

from ._errors import Error, ReadInvalidError, bad_argument, new_error, numbered
from ._library import Handle, constants, native

Verdict: TypeAlias = Literal["ok", "misleading", "not-verified", "suspect", "damaged"]
VERDICTS: tuple[Verdict, ...] = tuple(map(native.verdict_name, sorted(constants("VERDICT_").values())))  # best first


@dataclass(frozen=True)
class Coverage:
    """The counters of <creak/report.h>."""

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
    pages_authenticated: int = 0
    footers_authenticated: int = 0
    file_bytes: int = 0
    files_moved: int = 0


COUNTERS = {counter.name: getattr(native, f"COUNT_{counter.name.upper()}") for counter in fields(Coverage)}


@dataclass(frozen=True)
class Report:
    """`file` is None where there were several. In a merged report, `files` holds the report of each, and `verdict` is
    the worst of theirs. Only an audit has a verdict, and counts the names that its listings `skipped`."""

    file: str | None
    rows: int
    errors: tuple[Error, ...]
    warnings: tuple[Error, ...]
    coverage: Coverage
    files: tuple[Report, ...] = field(default=(), repr=False)
    verdict: Verdict | None = None
    skipped: Mapping[str, int] = field(default_factory=dict, repr=False, hash=False)

    @property
    def ok(self) -> bool:
        """Whether there is no error. That speaks only for what `coverage` says was checked."""
        return not self.errors

    @property
    def verdicts(self) -> Counter[str]:
        """How many files have each verdict."""
        return Counter(report.verdict for report in self.files or (self,) if report.verdict and report.file)

    @property
    def reasons(self) -> Counter[str]:
        """How many files have an error with each reason."""
        return Counter(reason for report in self.files or (self,) for reason in {each.reason for each in report.errors})

    def fails(self, level: Literal["damaged", "suspect", "misleading", "warning"]) -> bool:
        """As `creak verify --fail-on`: whether any file is that bad or worse, or could not be verified."""
        levels = ("damaged", "suspect", "misleading", "warning")
        if level not in levels:
            raise bad_argument(f"level must be one of {', '.join(map(repr, levels))}, not {level!r}")
        has_verdict = any(self.verdicts[each] for each in (*levels[: levels.index(level) + 1], "not-verified"))
        is_unread = any(not isinstance(error, ReadInvalidError) for error in self.errors)
        return has_verdict or is_unread or (level == "warning" and bool(self.warnings))


def report_from(report: Handle | None) -> Report:
    if report is None:
        raise new_error(native.REASON_OUT_OF_MEMORY, "Out of memory for a report")
    return Report(
        native.report_file(report),
        native.report_rows(report),
        numbered(native.report_error, report),
        numbered(native.report_warning, report),
        Coverage(*(native.report_count(report, counter) for counter in COUNTERS.values())),
        verdict=native.verdict_name(native.report_verdict(report)),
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
        max((report.verdict for report in files if report.verdict), key=VERDICTS.index, default=None),
    )
