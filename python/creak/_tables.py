"""A read as pyarrow's own reader would give it: with the footer's keys, and the types that its writers stored."""

from __future__ import annotations

import contextlib
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyarrow import types

from . import _united_types as united
from ._arguments import quoted
from ._errors import CallerMisuseError, Error, bad_argument, finding, numbered
from ._library import Handle, native
from ._pushdown import all_of
from ._read import Reader
from ._scan import Scan
from ._stored_types import (
    KEY,
    convert,
    has_only_large_strings,
    holds_dictionary,
    is_bytes,
    is_text,
    members,
    parse_stored,
    partners,
    restore_fields,
)

# The caller of read_table and its kin has no report to look at, so findings become Python's warnings.
OWN_FRAMES = 5
MOST_GATHERED_BYTES = 64 << 20

# For each column that needs care in a file, the type of its values there, or None if the file must have no value.
Plan = dict[int, pa.DataType | None]


@dataclass
class Capsule:
    stream: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.stream


class Stream:
    """One read, with what the footers that it has opened say of their types."""

    def __init__(self, scan: Scan) -> None:
        self.scan, self._reader = scan, Reader(scan)
        capsule = Capsule(self._reader.__arrow_c_stream__())
        assert isinstance(self._reader._latest, Handle)
        self._handle = self._reader._latest
        self.keys: tuple[str, ...] = numbered(native.stream_partition_key, self._handle)
        self._files = scan.file_names()
        self._stored = {encoded: parse_stored(encoded) for encoded in self._values_of(KEY)}
        known = [schema for schema in self._stored.values() if schema is not None]
        self._is_uniform = len(self._stored) == 1 or (
            len(known) == len(self._stored) and all(schema.equals(known[0], check_metadata=True) for schema in known)
        )
        self._united = known[0] if known and self._is_uniform else pa.schema(united.unite_fields(known))
        if "strings" not in scan.options:
            is_large = {kind: has_only_large_strings(kind) for kind in set(self._united.types)}
            for name, kind in zip(self._united.names, self._united.types):
                if is_large[kind]:
                    native.stream_use_large_strings(self._handle, name)
        self._batches = pa.RecordBatchReader.from_stream(capsule)
        self.delivered: pa.Schema = self._batches.schema

    def _values_of(self, key: str) -> dict[bytes, int]:
        """The distinct ones among the footers that were read, each with the first file that has it."""
        found: dict[bytes, int] = {}
        for index in range(len(self._files)):
            if (value := native.stream_key_value(self._handle, index, key)) is not None:
                found.setdefault(value, index)
        return found

    def with_notes(self, schema: pa.Schema) -> pa.Schema:
        """Adds the first footer's keys, with pandas' notes on all the files."""
        metadata = {key: value for key, value in (self.delivered.metadata or {}).items() if key != KEY.encode()}
        if len(self._files) > 1 and (notes := [each for each in self._values_of("pandas") if each]):
            metadata.pop(b"pandas", None)
            if encoded := united.unite_pandas_notes(notes, schema):
                metadata[b"pandas"] = encoded
        return schema.with_metadata(metadata) if metadata else schema

    def restored_schema(self) -> pa.Schema:
        """Fails where the files' types do not unite."""
        schema = pa.schema(restore_fields(self.delivered, self._united))
        if not self._is_uniform:
            self._check_where(self.scan.options.get("where", ""))
            for index in self._values_of(KEY).values():
                self._plan(schema, index)
        return self.with_notes(schema)

    def _check_where(self, where: str) -> None:
        """The library sees a duration as the integer that each file stores."""
        tested = [field for field in self._united if re.search(rf"(?<!\w){re.escape(field.name)}(?!\w)", where)]
        for own in filter(None, self._stored.values()):
            for field, partner in partners(tested, own):
                if partner is not None and united.in_own_units(field.type, partner.type) != field.type:
                    raise bad_argument(f"where cannot test '{field.name}', which the files count in different units")

    def _differs(self, index: int, column: str, text: str) -> Error:
        return finding(native.REASON_COLUMN_DIFFERS, text, self._files[index], column)

    def _plan(self, wanted: pa.Schema, index: int) -> Plan:
        encoded = native.stream_key_value(self._handle, index, KEY) or b""
        is_usual = self._is_uniform and encoded in self._stored
        own = self._stored[encoded] if encoded in self._stored else parse_stored(encoded)
        if own is None:
            return {place: None for place, field in enumerate(wanted) if united.holds_meaning(field)}
        plan: Plan = {}
        for place, (field, partner) in enumerate(partners(wanted, own)):
            # Options such as strings_as_binary may keep a type from being restored, which is no conflict.
            if partner is None or (is_usual and not united.holds_meaning(field)):
                continue
            if problem := united.check_meaning(field, partner):
                raise self._differs(index, field.name, problem)
            if (counted := united.in_own_units(field.type, partner.type)) != field.type:
                plan[place] = counted
        return plan

    def _convert(self, values: pa.Array, wanted: pa.Field, own: pa.DataType | None, index: int) -> pa.Array:
        if own is None and values.null_count < len(values):
            text = f"Field '{wanted.name}' has no stored Arrow type here, but is {wanted.type} in the read"
            raise self._differs(index, wanted.name, text)
        try:
            converted = convert(values, wanted.type if own is None else own)
            return converted if converted.type == wanted.type else converted.cast(wanted.type)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise self._differs(index, wanted.name, f"A value does not fit {wanted.type}: {error}") from None

    def batches(self, wanted: pa.Schema) -> Iterator[pa.RecordBatch]:
        """`wanted` has some of the stream's columns."""
        names, fields = self.delivered.names, list(wanted)
        places = range(len(names)) if names == wanted.names else [names.index(name) for name in wanted.names]
        is_as_wanted, plans = self.delivered.equals(wanted), dict[bytes | None, Plan]()
        with self._reader:
            for batch in self._batches:
                index = native.stream_file(self._handle)
                if (encoded := native.stream_key_value(self._handle, index, KEY)) not in plans:
                    plans[encoded] = self._plan(wanted, index)
                if is_as_wanted and not plans[encoded]:
                    yield batch
                    continue
                arrays = [
                    self._convert(batch.column(source), field, plans[encoded].get(place, field.type), index)
                    for place, (source, field) in enumerate(zip(places, fields))
                ]
                yield pa.RecordBatch.from_arrays(arrays, schema=wanted)
        self._warn_of_findings()

    def table(self, wanted: pa.Schema) -> pa.Table:
        has_all_footers = len(self._files) == 1 or self.scan.options.get("union")
        if not (has_all_footers and self._is_uniform and self.delivered.equals(wanted)):
            return pa.Table.from_batches(self.batches(wanted), wanted)
        with self._reader:
            table = self._batches.read_all()
        self._warn_of_findings()
        return pa.Table.from_arrays(table.columns, schema=wanted) if wanted else table

    def _warn_of_findings(self) -> None:
        report = self._reader.report
        for found in (*report.errors, *report.warnings):
            lost = f"; {found.lost.rows} rows were lost" if found.lost else ""
            warnings.warn(found.message + lost, stacklevel=OWN_FRAMES)


def with_dictionaries(scan: Scan, wanted: pa.Schema) -> dict[str, str]:
    """Categories that no row uses, and their order, are only in the file's own dictionaries."""
    needs_them = "strings" not in scan.options and any(map(holds_dictionary, set(wanted.types)))
    return {"strings": "dictionary"} if needs_them else {}


def without_false_order(table: pa.Table) -> pa.Table:
    for index, kind in enumerate(table.schema.types):
        if types.is_dictionary(kind) and kind.ordered and not united.keeps_its_order(table[index]):
            unordered = pa.dictionary(kind.index_type, kind.value_type)
            table = table.set_column(index, table.field(index).with_type(unordered), table[index].cast(unordered))
    return table


def read_whole(scan: Scan) -> tuple[pa.Table, tuple[str, ...]]:
    """The table, and its partition keys."""
    stream = Stream(scan)
    wanted = stream.restored_schema()
    if not (changed := with_dictionaries(scan, wanted)):
        return stream.table(wanted), stream.keys
    return without_false_order(Stream(scan.with_options(**changed)).table(wanted)), stream.keys


def gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """A consumer's filter costs much for each call. The tables double in size, so a query that ends early reads little
    more than it needs."""
    waiting, rows, size, rows_given = list[pa.RecordBatch](), 0, 0, 0
    for batch in batches:
        waiting.append(batch)
        rows, size = rows + len(batch), size + batch.get_total_buffer_size()
        if rows >= rows_given or size >= MOST_GATHERED_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, rows, size, rows_given = [], 0, 0, rows_given + rows
    if waiting:
        yield pa.Table.from_batches(waiting)


def value_type(kind: pa.DataType) -> Any:
    """What is left of a type without its layout."""
    kind = getattr(kind, "storage_type", kind)
    kind = kind.value_type if types.is_dictionary(kind) else kind
    if types.is_nested(kind):
        return [(member.name if types.is_struct(kind) else "", value_type(member.type)) for member in members(kind)]
    return pa.string() if is_text(kind) else pa.binary() if is_bytes(kind) else kind


class Queries:
    """A scan that a consumer reads many times, each with columns, a filter and a limit of its own."""

    def __init__(self, scan: Scan) -> None:
        stream = Stream(scan)
        self.scan, self.keys, self._delivered = scan, stream.keys, stream.delivered
        self.schema = stream.restored_schema()

    def overflow_nanoseconds(self) -> bool:
        """Reads the columns that have an INT96. Any other fault is left for the query that meets it."""
        if not any("timestamp[ns" in str(kind) for kind in set(self._delivered.types)):
            return False
        in_micros = Stream(self.scan.with_options(int96_nanos=False, int96_micros=True)).delivered
        names = [ours.name for ours, other in zip(self._delivered, in_micros) if ours.type != other.type]
        if not names:
            return False
        try:
            with Reader(self.scan.with_options(**self._projection(names))) as reader:
                for _ in pa.RecordBatchReader.from_stream(reader):
                    pass
        except Error as error:
            return error.reason == "timestamp-overflow"
        return any(error.reason == "timestamp-overflow" for error in reader.report.errors)

    def _projection(self, columns: Sequence[str] | None) -> dict[str, Any]:
        """Under salvage, a narrower read would keep rows that a wider one loses."""
        own = self.scan.options
        if not columns or own.get("salvage"):
            return {}
        return {"columns": [name if name in own.get("columns", ()) else quoted([name]) for name in columns]}

    def _sees_the_same(self, stream: Stream, wanted: pa.Schema) -> bool:
        """A filter on keys drops files by their names, and those that remain may have other types, or store no key."""
        theirs = dict(zip(stream.delivered.names, stream.delivered.types))
        ours = dict(zip(self._delivered.names, self._delivered.types))
        return stream.keys == self.keys and all(
            name in theirs and (theirs[name] == ours[name] or value_type(theirs[name]) == value_type(ours[name]))
            for name in wanted.names
        )

    def _open(self, wanted: pa.Schema, changed: dict[str, Any], where: str | None) -> Stream:
        """With as much of the filter as can be added to the scan's own without changing its meaning."""
        own = self.scan.options
        if where and not own.keys() & {"limit", "tail"}:
            narrowed = changed | {"where": all_of([own.get("where"), where])}
            for union in (True, native.ALL_FOOTERS) if own.get("union") else (False,):
                with contextlib.suppress(CallerMisuseError):  # such as a filter that is nested too deep
                    stream = Stream(self.scan.with_options(**narrowed, union=union))
                    if self._sees_the_same(stream, wanted):
                        return stream
        return Stream(self.scan.with_options(**changed))

    def select(self, columns: Sequence[str] | None) -> pa.Schema:
        return (
            pa.schema([self.schema.field(name) for name in columns], self.schema.metadata) if columns else self.schema
        )

    def batches(self, columns: Sequence[str] | None, where: str | None, limit: int | None) -> Iterator[pa.RecordBatch]:
        """The first `limit` rows, or else at least those that meet `where`, whose columns are among `columns`."""
        wanted, own = self.select(columns), self.scan.options
        changed = with_dictionaries(self.scan, wanted) | self._projection(columns)
        if limit is not None:
            changed["limit"], where = min(limit, own.get("limit", limit)), None
        yield from self._open(wanted, changed, where).batches(wanted)
