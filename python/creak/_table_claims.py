"""Comparing what a table claims of a file with the file's values. Needs pyarrow."""

from __future__ import annotations

import contextlib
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
from ._table_files import Claims, ColumnClaims, Comparable, Path, comparable, invalid, nanos_per_unit

LONGEST_SHOWN = 64
ROUNDED_DECIMALS = "delta-rs-decimal-bounds"


@dataclass
class ColumnValues:
    """What the batches so far have held."""

    claims: ColumnClaims
    path: Path  # in the file
    kind: Any = None
    values: int = 0
    nulls: int = 0
    nans: int = 0
    live_values: int = 0
    live_nulls: int = 0
    least: Any = None
    greatest: Any = None

    def add(self, array: Any, live_rows: Any) -> None:
        array = array.storage if isinstance(array, pa.ExtensionArray) else array
        live = array if live_rows is None else array.filter(live_rows)
        self.kind = array.type
        self.values, self.nulls = self.values + len(array), self.nulls + array.null_count
        self.live_values, self.live_nulls = self.live_values + len(live), self.live_nulls + live.null_count
        if self.claims.nans is not None and pa.types.is_floating(array.type):
            self.nans += pc.is_nan(array).true_count
        if (self.claims.minimum is None and self.claims.maximum is None) or pa.types.is_float16(array.type):
            return
        ends = pc.min_max(live)
        least, greatest = comparable(ends["min"]), comparable(ends["max"])
        if least is not None and greatest is not None:
            self.least = least if self.least is None else min(self.least, least)
            self.greatest = greatest if self.greatest is None else max(self.greatest, greatest)


def flat_fields(fields: list[Any], above: Path = ()) -> Iterator[tuple[Path, int | None]]:
    """The path and field id of each column of creak.inspect's schema that is not under a list or map."""
    for each in fields:
        if each["type"] == "STRUCT":
            yield from flat_fields(each["children"], (*above, each["name"]))
        elif not each["children"] and each["type"] != "NULL":
            yield (*above, each["name"]), each.get("field_id")


def folded(path: Path) -> Path:
    return tuple(name.lower() for name in path)


def claimed_columns(columns: list[ColumnClaims], ids: Mapping[Path, int | None]) -> Iterator[ColumnValues]:
    """Delta's names, which come without an id, are the same in any case."""
    by_id = {field_id: path for path, field_id in ids.items() if field_id is not None}
    by_name = {folded(path): path for path in ids}
    for claims in columns:
        if claims.field_id is None:
            found = [path if path in ids else by_name.get(folded(path)) for path in claims.paths]
        else:
            found = [by_id.get(claims.field_id), *(path for path in claims.paths if path in ids and ids[path] is None)]
        said = claims.values, claims.nulls, claims.nans, claims.minimum, claims.maximum
        if (path := next(filter(None, found), None)) and any(each is not None for each in said):
            yield ColumnValues(claims, path)


def take_values(file: str, columns: list[ColumnValues], live_rows: Any, options: Mapping[str, Any]) -> None:
    paths, done = list(dict.fromkeys(column.path for column in columns)), 0
    for batch in read(file, map(quoted, paths), hive=False, **options):
        arrays = dict(zip(paths, batch.columns))
        for column in columns:
            column.add(arrays[column.path], None if live_rows is None else live_rows.slice(done, len(batch)))
        done += len(batch)


def shown(value: Comparable, kind: Any) -> str:
    if isinstance(value, bytes):
        is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
        start = value[:LONGEST_SHOWN]
        written = f'"{start.decode(errors="replace")}"' if is_text else "0x" + start.hex()
        return written + "..." * (len(value) > LONGEST_SHOWN)
    if isinstance(value, int) and pa.types.is_temporal(kind):
        with contextlib.suppress(OverflowError, pa.ArrowException):
            return str(pa.scalar(value // nanos_per_unit(kind), kind).cast(pa.string()))
    return str(value)


def is_below(a: Any, b: Any) -> bool:
    """False unless both are there, and can be compared."""
    return a is not None and b is not None and isinstance(a, bytes) == isinstance(b, bytes) and bool(a < b)


def as_stored(bound: Comparable | None, kind: Any) -> Comparable | None:
    """Delta writes a float's bound as its shortest text, and keeps that if the column is widened."""
    return comparable(pa.scalar(bound, kind)) if isinstance(bound, float) and kind == pa.float32() else bound


def false_count(column: ColumnValues, is_tight: bool) -> tuple[str, int | None, int] | None:
    """What is counted, the claim, and the truth. Delta does not say whether a tight count takes in deleted rows."""
    claims = column.claims
    if is_tight:
        has_false_nulls = claims.nulls not in (None, column.nulls, column.live_nulls)
    else:
        has_false_nulls = (claims.nulls == 0 and column.live_nulls > 0) or (
            claims.nulls == column.values and column.live_nulls < column.live_values
        )
    if has_false_nulls:
        return "nulls", claims.nulls, column.live_nulls
    if claims.values not in (None, column.values):
        return "values", claims.values, column.values
    return None if claims.nans in (None, column.nans) else ("NaNs", claims.nans, column.nans)


def false_claim(file: str, column: ColumnValues, is_tight: bool) -> Error | None:
    claims, path = column.claims, ".".join(column.path)
    if is_below(column.least, as_stored(claims.minimum, column.kind)):
        name, bound, value = "minimum", claims.minimum, column.least
    elif is_below(
        as_stored(claims.maximum, column.kind) if claims.ceiling is None else claims.ceiling, column.greatest
    ):
        name, bound, value = "maximum", claims.maximum, column.greatest
    elif count := false_count(column, is_tight):
        text = "The table's count of {} for the file is {}, but the file has {}".format(*count)
        return finding(native.REASON_STATISTICS_MISMATCH, text, file, path)
    else:
        return None
    assert bound is not None
    text = f"The table's {name} for the file is {shown(bound, column.kind)}, which excludes the value "
    text += shown(value, column.kind)
    if not (
        claims.went_through_double
        and isinstance(bound, Decimal)
        and isinstance(value, Decimal)
        and math.isclose(bound, value, rel_tol=1e-15)
    ):
        return finding(native.REASON_STATISTICS_MISMATCH, text, file, path)
    text += "; a known bug of delta-rs, which rounds the bounds of decimals to doubles"
    error = finding(native.REASON_STATISTICS_MISMATCH, text, file, path)
    error.writer_bug = ROUNDED_DECIMALS
    error.advice = "A filter on this column may lose rows. The rows are right. Keep no statistics for the column."
    return error


def false_column_claims(
    file: str, claims: Claims, schema: list[Any], live_rows: Any, options: Mapping[str, Any]
) -> list[Error]:
    """The first false claim about each column. Raises if the file cannot be read."""
    ids = dict(flat_fields(schema))
    if claims.needs_field_ids and set(ids.values()) == {None}:
        return [invalid("The table finds its columns by their field ids, and the file has none", file)]
    columns = list(claimed_columns(claims.columns, ids))
    if columns:
        take_values(file, columns, live_rows, options)
    return [error for column in columns if (error := false_claim(file, column, claims.is_tight))]
