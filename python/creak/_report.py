"""Reports: what a read or an audit found, and what it did and did not check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from html import escape
from typing import Literal, TypeAlias

from ._errors import Error, new_error, numbered
from ._library import Handle, constants, native
from ._summary import Level, formatted, summary_of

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
    geo_bounds_unchecked: int = 0
    files_left_alone: int = 0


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
    # What only the summary of an audit needs. The times are when it began, and when it gave this report.
    _error_verdicts: tuple[int, ...] = field(default=(), repr=False, compare=False)
    _picture: str | None = field(default=None, repr=False, compare=False)
    _times: tuple[float, ...] = field(default=(), repr=False, compare=False)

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

    def fails(self, level: Level) -> bool:
        """As `creak verify --fail-on`: whether any file is that bad or worse, or could not be verified."""
        return bool(native.summary_status(summary_of(self, level)))

    def html(self) -> str:
        """The page of `creak verify --html`."""
        return formatted(self, "misleading", native.SUMMARY_HTML)

    def junit(self, level: Level = "misleading") -> str:
        """The XML of `creak verify --junit`, in which a file fails as in `fails`."""
        return formatted(self, level, native.SUMMARY_JUNIT)

    def _repr_html_(self) -> str | None:
        """In a frame, so that the page's style and the notebook's leave each other alone."""
        style = "width:100%;height:40rem;border:0;resize:vertical"
        return self.verdict and f'<iframe sandbox style="{style}" srcdoc="{escape(self.html())}"></iframe>'


def report_from(report: Handle | None, times: tuple[float, ...] = ()) -> Report:
    if report is None:
        raise new_error(native.REASON_OUT_OF_MEMORY, "Out of memory for a report")
    errors = numbered(native.report_error, report)
    return Report(
        native.report_file(report),
        native.report_rows(report),
        errors,
        numbered(native.report_warning, report),
        Coverage(*(native.report_count(report, counter) for counter in COUNTERS.values())),
        verdict=native.verdict_name(native.report_verdict(report)),
        _error_verdicts=tuple(native.report_error_verdict(report, index) for index in range(len(errors))),
        _picture=native.report_picture(report),
        _times=times,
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
