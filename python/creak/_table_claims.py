"""Comparing what a table claims of a file with the file's values. Needs pyarrow."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._arguments import quoted
from ._errors import Error, finding
from ._library import native
from ._read import read
from ._table_files import NANOS, ColumnClaims, Comparable, LiveFile, comparable

LONGEST_SHOWN = 64
ROUNDED_DECIMALS = "delta-rs-decimal-bounds"


@dataclass
class ColumnValues:
    """What the batches so far have held."""

    claims: ColumnClaims
    path: tuple[str, ...]  # in the file
    kind: Any = None
    nulls: int = 0
    least: Any = None
    greatest: Any = None

    def add(self, array: Any, live_rows: Any) -> None:
        array = array.storage if isinstance(array, pa.ExtensionArray) else array
        self.kind = array.type
        self.nulls += array.null_count
        if self.claims.minimum is None and self.claims.maximum is None:
            return
        ends = pc.min_max(array if live_rows is None else array.filter(live_rows))
        least, greatest = comparable(ends["min"]), comparable(ends["max"])
        if least is not None and greatest is not None:
            self.least = least if self.least is None else min(self.least, least)
            self.greatest = greatest if self.greatest is None else max(self.greatest, greatest)


def flat_fields(fields: list[Any], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], int | None]]:
    """The path and field id of each column of creak.inspect's schema that is not under a list or map."""
    for each in fields:
        if each["type"] == "STRUCT":
            yield from flat_fields(each["children"], (*above, each["name"]))
        elif not each["children"] and each["type"] != "NULL":
            yield (*above, each["name"]), each.get("field_id")


def claimed_columns(file: LiveFile, schema: list[Any]) -> Iterator[ColumnValues]:
    ids = dict(flat_fields(schema))
    paths = {field_id: path for path, field_id in ids.items() if field_id is not None}
    for claims in file.columns:
        path = paths.get(claims.field_id) if paths and claims.field_id is not None else claims.path
        if path in ids and (claims.nulls, claims.minimum, claims.maximum) != (None, None, None):
            yield ColumnValues(claims, path)


def take_values(file: LiveFile, columns: list[ColumnValues], options: Mapping[str, Any]) -> None:
    names = [quoted(column.path) for column in columns]
    done = 0
    with read(file.location, names, **options) as reader:
        for batch in pa.RecordBatchReader.from_stream(reader):
            # A mask ends at the last row that is deleted.
            live = None if file.live_rows is None else file.live_rows[done : done + len(batch)]
            live = None if live is None else pa.concat_arrays([live, pa.repeat(True, len(batch) - len(live))])
            for column, array in zip(columns, batch.columns):
                column.add(array, live)
            done += len(batch)


def shown(value: Comparable, kind: Any) -> str:
    if isinstance(value, bytes):
        is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
        start = value[:LONGEST_SHOWN]
        written = f'"{start.decode(errors="replace")}"' if is_text else "0x" + start.hex()
        return written + "..." * (len(value) > LONGEST_SHOWN)
    if isinstance(value, int) and pa.types.is_temporal(kind):
        number = value if pa.types.is_date(kind) else value // NANOS[kind.unit]
        return str(pa.scalar(number, kind).cast(pa.string()))
    return str(value)


def is_below(a: Any, b: Any) -> bool:
    """False unless both are there, and can be compared."""
    return a is not None and b is not None and isinstance(a, bytes) == isinstance(b, bytes) and bool(a < b)


def false_claim(file: LiveFile, column: ColumnValues) -> Error | None:
    claims, path = column.claims, ".".join(column.path)
    if is_below(column.least, claims.minimum):
        name, bound, value = "minimum", claims.minimum, column.least
    elif is_below(claims.maximum if claims.ceiling is None else claims.ceiling, column.greatest):
        name, bound, value = "maximum", claims.maximum, column.greatest
    elif claims.nulls not in (None, column.nulls) and file.live_rows is None:
        text = f"The table's count of nulls for the file is {claims.nulls}, but the file has {column.nulls}"
        return finding(native.REASON_STATISTICS_MISMATCH, text, file.location, path)
    else:
        return None
    assert bound is not None
    text = f"The table's {name} for the file is {shown(bound, column.kind)}, which excludes the value "
    text += shown(value, column.kind)
    if not (claims.went_through_double and isinstance(bound, Decimal) and math.isclose(bound, value, rel_tol=1e-15)):
        return finding(native.REASON_STATISTICS_MISMATCH, text, file.location, path)
    text += "; a known bug of delta-rs, which rounds the bounds of decimals to doubles"
    error = finding(native.REASON_STATISTICS_MISMATCH, text, file.location, path)
    error.writer_bug = ROUNDED_DECIMALS
    error.advice = "A filter on this column may lose rows. The rows are right. Keep no statistics for the column."
    return error


def false_column_claims(file: LiveFile, schema: list[Any], options: Mapping[str, Any]) -> list[Error]:
    """The first false claim about each column. Raises if the file cannot be read."""
    columns = list(claimed_columns(file, schema))
    if columns:
        take_values(file, columns, options)
    return [error for column in columns if (error := false_claim(file, column))]
