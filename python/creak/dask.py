"""Audits and reads a whole data lake on Dask's distributed scheduler, with a task for each file.

Needs `distributed`, and pyarrow for `read`. The workers need creak, and must see the same paths. A task that meets an
`io` failure starts again, after a wait that doubles; no other failure is retried, because it would only recur.
"""

from __future__ import annotations

import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar, Unpack

from distributed import Client, Future, get_client

import creak

from ._arguments import integer, milliseconds, quoted, several
from ._errors import bad_argument
from ._library import native
from ._report import Report, merge, report_of_failure
from ._scan import Calendar, Checksums, Scan, Source, Sources, Strings, list_sources, selection
from ._settings import Settings, check_names
from ._verify import SKIP_CAUSES, auditing, scan_to_audit, skipped_by

__all__ = ["Parts", "read", "verify"]

Value = TypeVar("Value")
Options = dict[str, Any]
ALL_ROWS = 2**63 - 1
KEY_TYPES = {"int64": "INT64", "date32[day]": "DATE", "binary": "BINARY", "binary_view": "BINARY"}
ONCE_LISTED = {"include": None, "exclude": None}


class Parts(NamedTuple):
    """A future for each file that could be opened, in file order, and the merged report."""

    futures: list[Future[Any]]
    report: Report


@dataclass(frozen=True)
class Retry:
    retries: int
    delay: float

    def __post_init__(self) -> None:
        integer("retries", self.retries)
        milliseconds("delay", self.delay)

    def run(self, attempt: Callable[[], tuple[Value, Report]]) -> tuple[Value, Report]:
        """The outcome of the first attempt without a retryable error, or else of the last."""
        for number in range(self.retries):
            value, report = attempt()
            if not any(error.retryable for error in report.errors):
                return value, report
            time.sleep(self.delay * 2**number * random.uniform(0.5, 1))
        return attempt()


def is_listing(source: Source) -> bool:
    """A lone file stays as it was given, since its name has lost the query of a presigned URL."""
    return isinstance(source, str | os.PathLike) and not str(source).lower().startswith(("http://", "https://"))


def attempt_scan(sources: Sources, options: Options) -> tuple[Scan | None, Report]:
    try:
        return Scan(sources, options), merge(())
    except creak.Error as error:
        return None, report_of_failure(error)


def listed(sources: Sources, options: Options, retry: Retry) -> Scan:
    scan, report = retry.run(partial(attempt_scan, sources, options))
    if scan is None:
        raise report.errors[0]
    return scan


def listed_files(source: Source, scan: Scan) -> list[Source]:
    return [name if is_listing(source) else source for name in scan.file_names()]


def list_files(sources: list[Source], options: Options, retry: Retry) -> tuple[list[Source], dict[str, int]]:
    """The files, and the counts of what was skipped."""
    files: list[Source] = []
    skipped = Counter(dict.fromkeys(SKIP_CAUSES, 0))
    for source in sources:
        scan = listed(source, options, retry)
        files += listed_files(source, scan)
        skipped.update(skipped_by(scan))
    if not files:
        with auditing(listed(sources, options, retry)):  # raises `no-files`, unless the files are only too new
            pass
    return files, dict(skipped)


def on_a_worker(client: Any, function: Callable[..., Value], *arguments: Any) -> Value:
    value: Value = client.submit(partial(function, *arguments), pure=False).result()
    return value


def for_each(client: Any, files: list[Any], function: Callable[..., Any], *arguments: Any) -> list[Future[Any]]:
    """Not pure, or Dask would reuse the result of an earlier, equal call, and the file may have changed since."""
    return list(client.map(partial(function, *arguments), files, pure=False))


def gather(client: Any, futures: list[Future[Any]]) -> list[Any]:
    return list(client.gather(futures))


class Plan(NamedTuple):
    """The files of an audit. Under a baseline, each has a name in it and an entry, which is empty if it is new."""

    files: list[Source]
    skipped: Mapping[str, int]
    entries: dict[str, str] | None = None


def with_baseline(options: Options, save_baseline: Any) -> Options:
    """A baseline that is to be replaced is compared with, as in creak.verify."""
    is_there = save_baseline is not None and os.path.isfile(save_baseline) and os.path.getsize(save_baseline) > 0
    return options | {"baseline": options.get("baseline") or (save_baseline if is_there else None), "salvage": True}


def plan_audit(sources: list[Source], options: Options, retry: Retry, save_baseline: Any, forget: Any) -> Plan:
    options = with_baseline(options, save_baseline)
    if options["baseline"] is None and save_baseline is None and not forget:
        return Plan(*list_files(sources, options, retry))
    if not all(isinstance(source, str | os.PathLike) for source in sources):
        raise bad_argument("A baseline on Dask needs paths or URLs")
    scan = listed(sources, options, retry)
    # Left unfinished, this audit saves nothing, and shows early whether it could.
    if save_baseline is not None and scan.file_names():
        with auditing(scan, save_baseline=save_baseline):
            pass
    with auditing(scan, forget=forget if options["baseline"] or save_baseline is None else ()) as audit:
        entries = {name: audit.skip() for name in scan.file_names()}
        list(audit.reports())
    plain = options | ONCE_LISTED | {"baseline": None, "min_age": None}
    given = {Scan(source, plain).file_names()[0]: source for source in sources if not is_listing(source)}
    return Plan([given.get(name, name) for name in entries], skipped_by(scan), entries)


def finish_audit(
    sources: list[Source], options: Options, retry: Retry, save_baseline: Any, forget: Any, entries: dict[str, str]
) -> tuple[dict[str, str], list[Report]]:
    """Saves the files' new entries. Gives the entries that they had, under this name or an earlier one, and the reports
    of the files that are gone."""
    scan = listed(sources, with_baseline(options, save_baseline), retry)
    with auditing(scan, save_baseline=save_baseline, forget=forget) as audit:
        former = {name: audit.skip(entries.get(name, "")) for name in scan.file_names()}
        return former, list(audit.reports())


def as_moved(report: Report) -> Report:
    return replace(report, coverage=replace(report.coverage, files_moved=report.coverage.files_matching_baseline))


def attempt_open(file: Source, options: Options) -> tuple[bool, Report]:
    try:
        native.file_open(Scan(file, options).handle, 0)
    except creak.Error as error:
        return False, report_of_failure(error)
    return True, merge(())


def reference_among(files: list[Source], options: Options, retry: Retry) -> list[Source]:
    """The first that opens, if there is one."""
    return next(([file] for file in files if retry.run(partial(attempt_open, file, options))[0]), [])


def verify_once(reference: list[Source], options: Options, file: Source, entry: str | None) -> tuple[str, Report]:
    with auditing(scan_to_audit([*reference, file], options), same_schema=bool(reference)) as audit:
        for _ in reference:
            audit.skip()
        if entry is None:
            return "", merge(audit.reports())
        report, new_entry = audit.next_with(entry)
        return new_entry, merge([report])


def verify_file(
    reference: list[Source], options: Options, retry: Retry, task: tuple[Source, str | None]
) -> tuple[str, tuple[Report, ...]]:
    """The new entry and the report. A folder that could not be listed at first may have several by now."""
    new_entry, report = retry.run(partial(verify_once, reference, options, *task))
    return new_entry, report.files


def verify(
    sources: Sources,
    client: Client | None = None,
    *,
    retries: int = 3,
    delay: float = 0.5,
    threads: int | None = 1,
    checksums: Checksums = "verify",
    same_schema: bool = False,
    save_baseline: str | os.PathLike[str] | None = None,
    forget: str | Iterable[str] = (),
    min_age: float | None = None,
    **settings: Unpack[Settings],
) -> Report:
    """As creak.verify, on `client` or else the current one. `delay` is the longest wait before the first retry."""
    check_names("verify", settings)
    client, retry = client or get_client(), Retry(retries, delay)
    options = {"threads": threads, "checksums": checksums, **settings}
    whole = (list_sources(sources), options | {"min_age": min_age}, retry, save_baseline, several(forget))
    files, skipped, entries = on_a_worker(client, plan_audit, *whole)
    each = options | ONCE_LISTED | {"baseline": None}
    reference = on_a_worker(client, reference_among, files, each, retry) if same_schema else []
    tasks = list(zip(files, [None] * len(files) if entries is None else entries.values()))
    outcomes = gather(client, for_each(client, tasks, verify_file, reference, each, retry))
    reports = [reports for _, reports in outcomes]
    if entries is not None:
        former, gone = on_a_worker(client, finish_audit, *whole, dict(zip(entries, map(itemgetter(0), outcomes))))
        # A file that seemed new and has moved is compared with the entry of its former name.
        moved = {
            at: (files[at], former[name]) for at, name in enumerate(entries) if former.get(name) and not entries[name]
        }
        again = gather(client, for_each(client, list(moved.values()), verify_file, reference, each, retry))
        for at, (_, compared) in zip(moved, again):
            reports[at] = map(as_moved, compared)
        reports.append(gone)
    return replace(merge(chain(*reports)), skipped=skipped)


def table_of(sources: Sources, options: Options) -> tuple[Any, Report]:
    """The table is None after a failure."""
    import pyarrow

    try:
        reader = creak.read(sources, **options)
    except creak.Error as error:
        return None, report_of_failure(error)
    try:
        with reader:
            return pyarrow.RecordBatchReader.from_stream(reader).read_all(), reader.report
    except creak.Error:
        return None, reader.report


def schema_only(options: Options) -> Options:
    return options | {"skip": ALL_ROWS, "baseline": None}


def first_to_open(files: list[Source], options: Options, retry: Retry) -> tuple[Source, list[str]]:
    """The file that the others must agree with, and its columns. Under salvage that is the first that opens."""
    reports = []
    for file in files:
        table, report = retry.run(partial(table_of, file, schema_only(options)))
        if table is not None:
            return file, table.column_names
        reports.append(report)
        if not options["salvage"]:
            break
    raise reports[0].errors[0]


def hive_base_of(source: Source, file: Source) -> str | None:
    """The start of a listed file's name that its source gave: a folder, or what a pattern has before its wildcards."""
    if not is_listing(source) or not isinstance(file, str):
        return None
    path = str(source).rpartition("://")[2]
    folder = path if path in file else path[: re.split(r"[*?[]", path)[0].rfind("/") + 1]
    return file[: file.find(folder) + len(folder)] if folder in file else None


def plan_read(sources: list[Source], options: Options, retry: Retry) -> tuple[Source, list[tuple[Source, Options]]]:
    """The first file, and each file with the options that give it the partition columns of the whole."""
    opening = options | {"limit": 0, "baseline": None}
    stored = {"columns": None, "where": None}
    # The first raises what a local read would before its first row, and the last gives every column.
    for each in [opening] if opening | stored == opening else [opening, opening | stored]:
        whole, report = retry.run(partial(table_of, sources, each))
        if whole is None:
            raise report.errors[0]
    files = [
        (file, hive_base_of(source, file))
        for source in sources
        for file in listed_files(source, listed(source, opening, retry))
    ]
    alone = options | ONCE_LISTED | stored | {"hive": False, "hive_type": None}
    first, own_columns = first_to_open([file for file, _ in files], alone, retry)
    keys = {
        field.name: KEY_TYPES.get(str(field.type), "STRING") for field in whole.schema if field.name not in own_columns
    }
    shared = options | ONCE_LISTED | {"hive_type": keys | dict(options["hive_type"] or {})}
    return first, [(file, shared | {"hive_base": base if options["hive"] is None else None}) for file, base in files]


def read_once(first: Source, file: Source, options: Options) -> tuple[Any, Report]:
    """Passing over all the rows of both files has the library compare their schemas."""
    empty, report = table_of([first, file], schema_only(options))
    mismatches = [error for error in report.errors if isinstance(error, creak.SchemaIncompatibleError)]
    if empty is None or mismatches:  # salvage lists a mismatch, and goes on
        return None, report_of_failure((mismatches or report.errors)[-1])
    names = [quoted([name]) for name in empty.column_names]
    same_order = options | {"columns": options["columns"] or names or None}
    table, report = table_of(file, same_order)
    return table if table is None or table.schema == empty.schema else table.cast(empty.schema), report


def read_file(
    first: Source, retry: Retry, apply: Callable[[Any], Any] | None, task: tuple[Source, Options]
) -> tuple[Any, Report, bool]:
    table, report = retry.run(partial(read_once, first, *task))
    return apply(table) if apply and table is not None else table, report, table is not None


def read(
    sources: Sources,
    client: Client | None = None,
    *,
    apply: Callable[[Any], Any] | None = None,
    retries: int = 3,
    delay: float = 0.5,
    columns: str | Iterable[str] | None = None,
    threads: int | None = 1,
    strings: Strings = "offsets",
    where: str | None = None,
    checksums: Checksums = "verify",
    salvage: bool = False,
    pruning: bool = True,
    strings_as_binary: bool = False,
    int96_nanos: bool = False,
    int96_micros: bool = False,
    calendar: Calendar = "auto",
    hive: bool | None = None,
    hive_type: Mapping[str, str] | None = None,
    ignore_table_log: bool = False,
    **settings: Unpack[Settings],
) -> Parts:
    """Reads each file into a pyarrow Table that stays on its worker, or into what `apply` makes of that table.

    The files must agree with the first, as in creak.read. Raises the first error in file order; under `salvage`, every
    loss is in the report instead. The other arguments are those of creak.read and of `verify`.
    """
    check_names("read", settings)
    client, retry = client or get_client(), Retry(retries, delay)
    options = {
        "threads": threads,
        "checksums": checksums,
        "columns": selection(columns, None).get("columns"),
        "strings": strings,
        "where": where,
        "salvage": salvage,
        "pruning": pruning,
        "strings_as_binary": strings_as_binary,
        "int96_nanos": int96_nanos,
        "int96_micros": int96_micros,
        "calendar": calendar,
        "hive": hive,
        "hive_type": hive_type,
        "ignore_table_log": ignore_table_log,
        **settings,
    }
    first, tasks = on_a_worker(client, plan_read, list_sources(sources), options, retry)
    return collect(client, for_each(client, tasks, read_file, first, retry, apply), salvage)


def collect(client: Any, outcomes: list[Future[Any]], salvage: bool) -> Parts:
    """Brings the reports home, and leaves the tables where they are."""
    reports, have_values = zip(*gather(client, client.map(itemgetter(1, 2), outcomes)))
    report = merge(reports)
    if report.errors and not salvage:
        raise report.errors[0]
    return Parts(client.map(itemgetter(0), list(compress(outcomes, have_values))), report)
