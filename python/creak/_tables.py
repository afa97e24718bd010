"""A read as pyarrow's own reader would give it: with the footer's keys, and the types that its writer stored."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from ._arguments import quoted
from ._errors import CallerMisuseError
from ._pushdown import all_of
from ._read import Reader
from ._scan import Scan
from ._stored_types import convert_batch, holds_dictionary, restore_schema

# The caller of read_table and its kin has no report to look at, so findings become Python's warnings.
OWN_FRAMES = 4


def open_stream(scan: Scan) -> tuple[Reader, pa.RecordBatchReader]:
    reader = Reader(scan)
    return reader, pa.RecordBatchReader.from_stream(reader)


def warn_of_findings(reader: Reader) -> None:
    report = reader.report
    for finding in (*report.errors, *report.warnings):
        lost = f"; {finding.lost.rows} rows were lost" if finding.lost else ""
        warnings.warn(finding.message + lost, stacklevel=OWN_FRAMES)


def with_dictionaries(scan: Scan, wanted: pa.Schema) -> dict[str, str]:
    """Categories that no row uses, and their order, are only in the file's own dictionaries."""
    needs_them = "strings" not in scan.options and any(holds_dictionary(field.type) for field in wanted)
    return {"strings": "dictionary"} if needs_them else {}


def read_whole(scan: Scan) -> pa.Table:
    reader, stream = open_stream(scan)
    wanted = restore_schema(stream.schema)
    if changed := with_dictionaries(scan, wanted):
        reader, stream = open_stream(scan.with_options(**changed))
    with reader:
        table = stream.read_all()
    warn_of_findings(reader)
    if table.schema.equals(wanted):
        return pa.Table.from_arrays(table.columns, schema=wanted) if wanted else table
    return pa.Table.from_batches([convert_batch(batch, wanted) for batch in table.to_batches()], wanted)


def keys_as_categories(table: pa.Table, scan: Scan) -> pa.Table:
    """As pandas gives partition columns: 32-bit integers, or else text. A script compares its dates with text."""
    base = scan.options.get("hive_base", "")
    folders = {folder for name in scan.file_names() for folder in name.removeprefix(base).split("/")[:-1]}
    keys = {unquote(folder.partition("=")[0]) for folder in folders if "=" in folder}
    for index, field in enumerate(table.schema):
        if field.name in keys and field.type in (pa.int64(), pa.date32(), pa.string()):
            extremes = pc.min_max(table[index]).as_py().values() if field.type == pa.int64() else [2**31]
            kind = pa.int32() if all(-(2**31) <= (value or 0) < 2**31 for value in extremes) else pa.string()
            table = table.set_column(index, field.name, table[index].cast(kind).dictionary_encode())
    return table


class Queries:
    """A scan that a consumer reads many times, each with columns, a filter and a limit of its own."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self.schema = restore_schema(Reader(scan).schema)

    def _narrowed(self, columns: Sequence[str] | None, where: str | None, limit: int | None) -> dict[str, Any]:
        """The options for as much of the query as can be added to the scan's own without changing its meaning."""
        own = self._scan.options
        changed: dict[str, Any] = {}
        # Under salvage, a narrower read would keep rows that a wider one loses. Selected paths have other names.
        paths = own.get("columns") or [quoted([name]) for name in self.schema.names]
        if columns and len(paths) == len(self.schema) and not own.get("salvage"):
            by_name = dict(zip(self.schema.names, paths))
            changed["columns"] = [by_name[name] for name in columns]
        if where and not own.keys() & {"limit", "tail"}:
            changed["where"] = all_of([own.get("where"), where])
        if limit is not None:
            changed["limit"] = min(limit, own.get("limit", limit))
        return changed

    def select(self, columns: Sequence[str] | None) -> pa.Schema:
        return (
            pa.schema([self.schema.field(name) for name in columns], self.schema.metadata) if columns else self.schema
        )

    def batches(self, columns: Sequence[str] | None, where: str | None, limit: int | None) -> Iterator[pa.RecordBatch]:
        """The first `limit` rows, or else at least those that meet `where`."""
        wanted = self.select(columns)
        changed = with_dictionaries(self._scan, wanted) | self._narrowed(
            columns, where if limit is None else None, limit
        )
        try:
            reader, stream = open_stream(self._scan.with_options(**changed))
        except CallerMisuseError:  # a column that only files outside the filter have, or a filter nested too deep
            reader, stream = open_stream(self._scan.with_options(**self._narrowed(None, None, limit)))
        with reader:
            for batch in stream:
                yield convert_batch(batch, wanted)
        warn_of_findings(reader)
