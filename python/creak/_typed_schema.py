"""An Arrow schema as the list of columns that creak_scan_set_schema takes."""

from __future__ import annotations

import importlib
from typing import Any

from ._errors import bad_argument

# By the start of the type's name. The library knows Arrow's names of integers.
PRIMITIVES = {
    "null": "VOID",
    "bool": "BOOLEAN",
    "halffloat": "FLOAT16",
    "float": "FLOAT",
    "double": "DOUBLE",
    "date": "DATE",
    "duration": "BIGINT",
    "string": "STRING",
    "large_string": "STRING",
    "binary": "BINARY",
    "large_binary": "BINARY",
    "extension<arrow.uuid": "UUID",
    "extension<arrow.json": "JSON",
}
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def typed_schema(schema: Any) -> Any:
    """Anything but an Arrow schema is left as it is."""
    if not hasattr(schema, "__arrow_c_schema__"):
        return schema
    pyarrow = importlib.import_module("pyarrow")
    return _members(pyarrow.types, pyarrow.schema(schema))


def _members(types: Any, fields: Any) -> str:
    return ", ".join('"' + field.name.replace('"', '""') + '" ' + _field(types, field) for field in fields)


def _field(types: Any, field: Any) -> str:
    """Iceberg finds a column by its id."""
    number = (field.metadata or {}).get(b"PARQUET:field_id", b"")
    suffix = f" FIELD_ID {int(number)}" if number.isdigit() else ""
    return _type(types, field.type) + ("" if field.nullable else " NOT NULL") + suffix


def _type(types: Any, kind: Any) -> str:
    for start, name in PRIMITIVES.items():
        if str(kind).startswith(start):
            return name
    if types.is_integer(kind):
        return str(kind)
    if types.is_decimal(kind):
        return f"DECIMAL({kind.precision},{kind.scale})"
    if types.is_fixed_size_binary(kind):
        return f"BINARY({kind.byte_width})"
    if types.is_time(kind):
        return f"TIME({DIGITS[kind.unit]})"
    if types.is_timestamp(kind):
        return f"TIMESTAMP{'TZ' if kind.tz else ''}({DIGITS[kind.unit]})"
    if types.is_struct(kind):
        return f"STRUCT<{_members(types, kind)}>"
    if types.is_map(kind):
        return f"MAP<{_field(types, kind.key_field)}, {_field(types, kind.item_field)}>"
    if hasattr(kind, "value_field"):
        return f"ARRAY<{_field(types, kind.value_field)}>"
    if types.is_dictionary(kind):
        return _type(types, kind.value_type)
    if hasattr(kind, "storage_type"):
        return _type(types, kind.storage_type)
    raise bad_argument(f"schema has the type {kind}, which Parquet cannot store")
