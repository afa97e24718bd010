"""The part of a consumer's filter that creak understands, as the text of a `where`.

The consumer still applies its whole filter, so the text may keep too many rows, and must never keep too few. Whatever
is not recognised is therefore left out of an AND, and rules out the OR that holds it.
"""

from __future__ import annotations

import datetime
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal

import pyarrow as pa
from pyarrow import types

from ._arguments import quoted
from ._stored_types import is_text

Path = Sequence[str]  # a column, and the members of structs below it

SWAPPED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def type_at(schema: pa.Schema, path: Path) -> pa.DataType | None:
    kind = pa.struct(list(schema))
    for name in path:
        if not types.is_struct(kind) or kind.get_field_index(name) < 0:
            return None
        kind = kind.field(name).type
    return kind


def string_literal(value: str) -> str | None:
    return None if "\0" in value else "'" + value.replace("'", "''") + "'"


def timestamp_literal(value: pa.TimestampScalar) -> str:
    digits = DIGITS[value.type.unit]
    seconds, fraction = divmod(value.value, 10**digits)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    return f"'{moment.isoformat()}.{fraction * 10 ** (9 - digits):09}'"


def number_literal(column: pa.DataType, value: int | float | Decimal) -> str | None:
    """Only where the consumer compares exactly, as creak does, and so rounds neither side."""
    if types.is_floating(column):
        is_exact = math.isfinite(value) and pa.scalar(float(value)).cast(column).as_py() == value
        return repr(float(value)) if is_exact else None
    return None if isinstance(value, float) else format(Decimal(value), "f")


def is_number(kind: pa.DataType) -> bool:
    return bool(types.is_integer(kind) or types.is_decimal(kind) or kind in (pa.float32(), pa.float64()))


def literal(column: pa.DataType | None, value: pa.Scalar) -> str | None:
    kind = value.type
    if column is not None and types.is_dictionary(column):
        column = column.value_type
    if column is None or not value.is_valid:
        return None
    try:
        if is_number(column) and is_number(kind):
            return number_literal(column, value.as_py())
        if is_text(column) and is_text(kind):
            return string_literal(value.as_py())
        if types.is_timestamp(column) and column == kind:
            return timestamp_literal(value)
        if column == kind == pa.date32():
            return f"'{value.as_py().isoformat()}'"
    except (OverflowError, ValueError):  # a year that Python does not have
        return None
    return str(value.as_py()).upper() if column == kind == pa.bool_() else None


def comparison(schema: pa.Schema, path: Path, operator: str, value: pa.Scalar) -> str | None:
    """Polars and DuckDB sort NaN above every number, and creak leaves it unordered. Polars sorts an Enum by its
    categories, and not as text."""
    column = type_at(schema, path)
    if (written := literal(column, value)) is None or (types.is_dictionary(column) and operator not in ("=", "!=")):
        return None
    condition = f"{quoted(path)} {operator} {written}"
    return f"({condition} OR {quoted(path)} = NaN)" if types.is_floating(column) and ">" in operator else condition


def membership(schema: pa.Schema, path: Path, values: Iterable[pa.Scalar]) -> str | None:
    column = type_at(schema, path)
    written = [literal(column, value) for value in values]
    return f"{quoted(path)} IN ({', '.join(filter(None, written))})" if written and all(written) else None


def null_test(schema: pa.Schema, path: Path, is_null: bool) -> str | None:
    return None if type_at(schema, path) is None else f"{quoted(path)} IS {'' if is_null else 'NOT '}NULL"


def prefix_test(schema: pa.Schema, path: Path, prefix: pa.Scalar) -> str | None:
    if not is_text(prefix.type) or literal(type_at(schema, path), prefix) is None:
        return None
    pattern = prefix.as_py().replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"
    return f"{quoted(path)} LIKE {string_literal(pattern)} ESCAPE '!'"


def all_of(conditions: Iterable[str | None]) -> str | None:
    known = [condition for condition in conditions if condition]
    return "(" + ") AND (".join(known) + ")" if len(known) > 1 else next(iter(known), None)


def any_of(conditions: Sequence[str | None]) -> str | None:
    return "(" + ") OR (".join(filter(None, conditions)) + ")" if conditions and all(conditions) else None
