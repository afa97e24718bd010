"""A report as a summary of the library, which has the rule of `--fail-on` and makes the page."""

from __future__ import annotations

import os
from itertools import chain, repeat
from typing import TYPE_CHECKING, Literal, TypeAlias

from ._arguments import choice
from ._errors import Error, ReadInvalidError, bad_argument, new_error
from ._library import Handle, constants, native

if TYPE_CHECKING:
    from ._report import Report

Level: TypeAlias = Literal["damaged", "suspect", "misleading", "warning"]
LEVELS, COUNTERS, SKIP_CAUSES = constants("FAIL_ON_"), constants("COUNT_"), constants("SKIPPED_")
COUNTER_NAMES = sorted(COUNTERS, key=COUNTERS.__getitem__)


def constant(prefix: str, name: str) -> int:
    number: int = getattr(native, prefix + name.upper().replace("-", "_"))
    return number


def finding_of(error: Error, verdict: int) -> tuple[int, int, bytes, bytes, bytes, str | None, int, int]:
    reason, message, advice = (text.encode(errors="replace") for text in (error.reason, error.message, error.advice))
    first_row, rows = error.lost or (0, 0)
    return constant("", error.code), verdict, reason, message, advice, error.writer_bug, first_row, rows


def verdict_of(report: Report) -> str:
    """A read has none, and has lost rows to any error in its files."""
    if report.verdict or not report.errors:
        return report.verdict or "ok"
    return "damaged" if any(isinstance(error, ReadInvalidError) for error in report.errors) else "not-verified"


def add_file(summary: Handle, report: Report) -> None:
    """Errors that were added to those of the audit, as a table's are, have no verdict of their own."""
    verdicts = chain(report._error_verdicts, repeat(-1))
    native.summary_add_result(
        summary,
        os.fsencode(report.file or ""),
        constant("VERDICT_", verdict_of(report)),
        report.rows,
        tuple(getattr(report.coverage, name) for name in COUNTER_NAMES),
        tuple(map(finding_of, (*report.errors, *report.warnings), verdicts)),
        len(report.errors),
        report._picture,
    )


def summary_of(report: Report, level: Level) -> Handle:
    summary: Handle | None = native.summary_new(choice("level", level, LEVELS), 0)
    if summary is None:
        raise new_error(native.REASON_OUT_OF_MEMORY, "Out of memory for a summary")
    files = report.files or ((report,) if report.file or report.errors or report.warnings else ())
    for file in files:
        add_file(summary, file)
    for cause, count in report.skipped.items():
        native.summary_set_skipped(summary, SKIP_CAUSES[cause], count)
    if times := [time for file in files for time in file._times]:
        native.summary_set_time(summary, int(min(times)), round((max(times) - min(times)) * 1000))
    return summary


def formatted(report: Report, level: Level, form: int) -> str:
    if report.verdict is None:
        raise bad_argument("Only the report of an audit has this form")
    text: str | None = native.summary_format(summary_of(report, level), form)
    if text is None:
        raise new_error(native.REASON_OUT_OF_MEMORY, "Out of memory for a summary")
    return text + "\n"
