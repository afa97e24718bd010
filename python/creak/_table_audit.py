"""The audit of a table's live files, and the verdict on what the table claims of each. Needs pyarrow."""

from __future__ import annotations

import errno
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ._deletion_vectors import check_puffin
from ._errors import Error, ReadInvalidError, finding
from ._inspect import inspect
from ._library import native
from ._report import VERDICTS, Coverage, Report, Verdict, report_of_failure
from ._settings import Settings
from ._table_claims import false_column_claims
from ._table_files import LiveFile, Store


def is_missing(error: Error) -> bool:
    return error.errno in (errno.ENOENT, errno.ENOTDIR)


def gone(file: str) -> Error:
    error = finding(native.REASON_FILE_MISSING, "The file is in the table, and is gone", file)
    error.advice = "Restore the file, or remove it from the table."
    return error


def wrong_size(file: LiveFile, size: int | None) -> Iterator[Error]:
    if size not in (None, file.size):
        text = f"The file has {size} bytes, and had {file.size} when the table took it in"
        error = finding(native.REASON_BASELINE_MISMATCH, text, file.location)
        error.advice = "Restore the file: engines look for its footer by the size that the table gives."
        yield error


def false_claims(file: LiveFile, report: Report, options: Mapping[str, Any]) -> Iterator[Error]:
    """Claims about values are compared only where the audit could read them all."""
    settings = {name: value for name, value in options.items() if name in Settings.__annotations__}
    facts = inspect(file.location, **settings)[0]
    yield from wrong_size(file, facts["size"])
    if report.coverage.files_not_read or report.coverage.rows_lost or report.verdict == "damaged":
        return
    claims = file.claims()
    if claims.rows not in (None, report.rows):
        text = f"The table's count of rows for the file is {claims.rows}, but the file holds {report.rows}"
        yield finding(native.REASON_TOTAL_ROWS_MISMATCH, text, file.location)
    live_rows = file.live_rows and file.live_rows(report.rows)
    yield from false_column_claims(file.location, claims, facts["schema"], live_rows, options)


def puffin_faults(file: LiveFile, store: Store) -> Iterator[Error]:
    data = store.load(file.location)
    yield from wrong_size(file, len(data))
    check_puffin(data, file.location)


def verdict_of(error: Error, report: Report) -> Verdict:
    """By the rules for a claim in the file itself."""
    if not isinstance(error, ReadInvalidError):
        return "not-verified"
    if error.reason not in ("statistics-mismatch", "total-rows-mismatch"):
        return "damaged"
    if error.writer_bug:
        return "misleading"
    if report.coverage.pages_without_crc or report.coverage.pages_unchecked:
        error.advice = "The values may be damaged, or the table's statistics wrong. Compare the file with another copy."
        return "suspect"
    error.advice = "Queries that prune by these statistics lose rows. Rewrite the file through the table."
    return "misleading"


def with_findings(report: Report, findings: Iterator[Error]) -> Report:
    """They end at the first that is raised."""
    errors: list[Error] = []
    try:
        errors.extend(findings)
    except Error as error:
        errors.append(gone(error.file) if is_missing(error) and error.file else error)
    verdicts = [report.verdict or "ok", *(verdict_of(error, report) for error in errors)]
    return replace(report, errors=(*report.errors, *errors), verdict=max(verdicts, key=VERDICTS.index))


def parquet_report(file: LiveFile, report: Report, options: Mapping[str, Any]) -> Report:
    """Adds to the file's audit."""
    if any(map(is_missing, report.errors)):
        return replace(report, errors=(gone(file.location),), verdict="damaged", _error_verdicts=())
    return with_findings(report, false_claims(file, report, options))


def other_report(file: LiveFile, store: Store) -> Report:
    if file.format == "PUFFIN":
        return with_findings(Report(file.location, 0, (), (), Coverage()), puffin_faults(file, store))
    text = f"The table stores the file as {file.format}, not Parquet"
    error = finding(native.REASON_VERSION_UNSUPPORTED, text, file.location)
    error.advice = "Check the file with a reader of its format."
    return replace(report_of_failure(error), verdict="not-verified")
