"""Reading, through the Arrow C stream."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, Unpack

from ._errors import Error, new_error
from ._library import Handle, native
from ._report import Coverage, Report, report_from, report_of_failure
from ._scan import Calendar, Checksums, Scan, Strings, selection
from ._settings import Settings, check_names
from ._sources import Sources

if TYPE_CHECKING:
    import pyarrow


class Reader:
    """What `read` returns: give it to anything that takes an Arrow stream, as often as you like.

    `error`, `report` and `coverage` describe the most recent read. Consumers wrap a failure in an exception of
    their own; a `with` block around them raises the typed error in its place.
    """

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._latest: Handle | Report | None = None  # a stream, or the report of one that did not open
        self._schema: pyarrow.Schema | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Starts a fresh read. As the protocol allows, a requested schema is left for the consumer to cast to."""
        if self._scan.handle.inherited:
            self._scan = self._scan.with_options()
        try:
            capsule, self._latest = native.stream_open(self._scan.handle, self._scan.calls_python)
        except Error as error:
            self._latest = report_of_failure(error, len(self._scan.file_names()))
            raise
        return capsule

    @property
    def schema(self) -> pyarrow.Schema:
        """That of the stream. Reads the first footer, or under `union` all, and leaves the report as it is."""
        import pyarrow

        if self._schema is None:
            self._schema = pyarrow.RecordBatchReader.from_stream(Reader(self._scan)).schema
        return self._schema

    def __iter__(self) -> Iterator[pyarrow.RecordBatch]:
        """Starts a fresh read, whose failures are raised as typed errors."""
        import pyarrow

        return Batches(self, pyarrow.RecordBatchReader.from_stream(self))

    def _outcome(self) -> Handle | Report | None:
        latest = self._latest
        return None if isinstance(latest, Handle) and latest.inherited else latest

    @property
    def error(self) -> Error | None:
        """The error that stopped the read; under salvage, the first loss. None if there is none so far."""
        latest = self._outcome()
        if isinstance(latest, Report):
            return latest.errors[0]
        return None if latest is None else native.stream_copy_error(latest)

    @property
    def report(self) -> Report:
        """The read so far. Raises CallerMisuseError before any has begun."""
        latest = self._outcome()
        if latest is None:
            raise new_error(native.REASON_BEFORE_FIRST, "There is no report before a consumer has asked for the stream")
        return latest if isinstance(latest, Report) else report_from(native.stream_report(latest))

    @property
    def coverage(self) -> Coverage:
        """What the read has and has not checked so far."""
        return self.report.coverage

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, raised: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if raised is None or isinstance(raised, Error | StopIteration) or self._outcome() is None:
            return
        said = str(raised)
        for error in (self.error, *self.report.errors[-1:]):
            if error and error.message in said:
                raise error from error.__cause__ or raised

    def __reduce__(self) -> tuple[type[Reader], tuple[Scan]]:
        return Reader, (self._scan,)


class Batches:
    """No generator, since closing one that is left unfinished runs code in which a KeyboardInterrupt would be lost."""

    def __init__(self, reader: Reader, stream: pyarrow.RecordBatchReader) -> None:
        self._stream, self._reader = stream, Reader(reader._scan)  # `reader` may begin another read meanwhile
        self._reader._latest = reader._latest

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> pyarrow.RecordBatch:
        with self._reader:
            return self._stream.read_next_batch()


def read(
    sources: Sources,
    columns: str | Iterable[str] | None = None,
    threads: int | None = None,
    strings: Strings = "offsets",
    *,
    where: str | None = None,
    row_groups: int | Iterable[int] | None = None,
    skip: int | None = None,
    limit: int | None = None,
    split: tuple[int, int] | None = None,
    checksums: Checksums = "verify",
    salvage: bool = False,
    pruning: bool = True,
    batch_rows: int | None = None,
    strings_as_binary: bool = False,
    int96_nanos: bool = False,
    int96_micros: bool = False,
    calendar: Calendar = "auto",
    hive: bool | None = None,
    hive_type: Mapping[str, str] | None = None,
    hive_base: str | None = None,
    ignore_table_log: bool = False,
    union: bool = False,
    file_column: str | None = None,
    row_column: str | None = None,
    exclude_columns: str | Iterable[str] | None = None,
    tail: int | None = None,
    binary_as_strings: bool = False,
    key_value_metadata: bool = False,
    **settings: Unpack[Settings],
) -> Reader:
    """Describes a read of paths, folders, patterns, URLs, file objects or bytes. Each consumer starts it afresh.

    columns            names or dotted paths; None for all
    threads            None for one on each core
    strings            the Arrow layout of strings and binaries: "offsets", "view" or "dictionary"
    where              an SQL expression that rows must meet
    row_groups         the row groups to read from each file; None for all
    skip, limit        rows to skip before any filter, and the most to deliver
    split              (offset, length): the row groups whose middle byte lies in that range
    checksums          "verify" checks each CRC that exists, "require" also refuses a page without one, or "off"
    salvage            drops damaged rows and goes on; each loss is in the report
    pruning            lets `where` trust statistics, page indexes and Bloom filters
    batch_rows         the most rows in a batch
    strings_as_binary  reads text as bytes, without checking that it is UTF-8
    int96_nanos        always gives INT96 in nanoseconds, and fails on overflow
    int96_micros       always gives INT96 in microseconds, and drops the digits below them
    calendar           how dates before 1582 and timestamps before 1900 are read: "auto", "stored" or "julian"
    hive               which folders named key=value give columns: None for those below the source, True for all
    hive_type          the types of some keys, such as {"zip": "STRING"}
    hive_base          the folder below which keys are taken, in place of the source
    ignore_table_log   reads every file in the folder of a Delta, Iceberg or Hudi table, with any deleted rows
    union              gives the columns of all files, widened where no value can change
    file_column        adds a column of that name, with each row's file
    row_column         likewise, with each row's number in its file
    exclude_columns    names or dotted paths to leave out
    tail               keeps only the last N rows
    binary_as_strings  reads a BYTE_ARRAY without an annotation as text
    key_value_metadata puts the first footer's keys, such as "geo", on the Arrow schema as they are stored
    settings           limits, and how to reach a URL: see Settings
    """
    options = dict(locals())
    del options["sources"], options["settings"]
    check_names("read", settings)
    return Reader(Scan(sources, {**options, **selection(columns, row_groups), **settings}))


def count(sources: Sources, where: str | None = None, **options: Any) -> int:
    """The rows that `read` would deliver with the same arguments. Reads only footers, and the columns of `where`."""
    return count_of(read(sources, where=where, **options)._scan)


def count_of(scan: Scan) -> int:
    report = report_from(native.scan_count(scan.handle))
    if report.errors and not (scan.options.get("salvage") and report.rows):
        raise report.errors[0]
    return report.rows
