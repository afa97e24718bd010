"""The audit of a Delta or Iceberg table."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from ._errors import Error, ReadInvalidError, bad_argument, finding
from ._inspect import inspect
from ._library import native
from ._report import VERDICTS, Report, Verdict, merge, report_of_failure
from ._scan import Checksums, is_url
from ._settings import Settings, check_names
from ._verify import verify

if TYPE_CHECKING:
    from ._table_files import LiveFile


def is_gone(report: Report, filesystem: Any) -> bool:
    if [error.reason for error in report.errors] not in (["open-failed"], ["remote-failed"]) or report.file is None:
        return False
    if filesystem:
        return not filesystem.exists(report.file)
    if is_url(report.file):
        return "HTTP 404" in report.errors[0].message.rpartition("] ")[2]
    try:
        os.stat(report.file)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def false_claims(file: LiveFile, report: Report, options: Mapping[str, Any]) -> Iterator[Error]:
    """Claims about values are compared only where the audit could read them all."""
    from ._table_claims import false_column_claims

    settings = {name: value for name, value in options.items() if name in Settings.__annotations__}
    facts = inspect(file.location, **settings)[0]
    if facts["size"] not in (None, file.size):
        text = f"The file has {facts['size']} bytes, and had {file.size} when the table took it in"
        error = finding(native.REASON_BASELINE_MISMATCH, text, file.location)
        error.advice = "Restore the file: engines look for its footer by the size that the table gives."
        yield error
    if report.coverage.files_not_read or report.coverage.rows_lost:
        return
    if file.rows not in (None, report.rows):
        text = f"The table's count of rows for the file is {file.rows}, but the file holds {report.rows}"
        yield finding(native.REASON_TOTAL_ROWS_MISMATCH, text, file.location)
    yield from false_column_claims(file, facts["schema"], options)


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


def with_claims(file: LiveFile, report: Report, options: Mapping[str, Any]) -> Report:
    if is_gone(report, options.get("filesystem")):
        gone = finding(native.REASON_FILE_MISSING, "The file is in the table, and is gone", file.location)
        gone.advice = "Restore the file, or remove it from the table."
        return replace(report, errors=(gone,), verdict="damaged")
    errors: list[Error] = []
    try:
        errors.extend(false_claims(file, report, options))
    except Error as error:
        errors.append(error)
    verdicts = [report.verdict or "ok", *(verdict_of(error, report) for error in errors)]
    return replace(report, errors=(*report.errors, *errors), verdict=max(verdicts, key=VERDICTS.index))


def other_format(file: LiveFile) -> Report:
    error = finding(
        native.REASON_VERSION_UNSUPPORTED, f"The table stores the file as {file.format}, not Parquet", file.location
    )
    error.advice = "Check the file with a reader of its format."
    return replace(report_of_failure(error), verdict="not-verified")


def verify_table(
    table: Any, threads: int | None = None, *, checksums: Checksums = "verify", **settings: Unpack[Settings]
) -> Report:
    """Audits the live files of a deltalake.DeltaTable or a pyiceberg Table, as `verify` does, and compares each with
    what the table claims of it: that it exists, its size, its rows, and its columns' bounds and counts of nulls.

    Needs pyarrow. The table's own settings for S3 apply, unless others are given.
    """
    from ._table_files import open_table

    check_names("verify_table", settings)
    if (opened := open_table(table)) is None:
        raise bad_argument(f"table must be a deltalake.DeltaTable or a pyiceberg Table, not {type(table).__name__}")
    if settings.get("include") or settings.get("exclude"):
        raise bad_argument("include and exclude do not apply: the table says which files there are")
    files, table_settings = opened
    options: dict[str, Any] = {**table_settings, "threads": threads, "checksums": checksums, **settings}
    locations = [file.location for file in files if file.format == "PARQUET"]
    reports = verify(locations, **options).files if locations else ()
    if len(reports) != len(locations):
        raise bad_argument("One of the table's files is a folder, or a pattern that several files match")
    audited, options = iter(reports), options | {"baseline": None}
    each = [
        with_claims(file, next(audited), options) if file.format == "PARQUET" else other_format(file) for file in files
    ]
    return merge(each) if each else replace(merge(()), verdict="ok")
