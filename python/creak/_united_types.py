"""Each file has stored types of its own, and pandas' notes on them. Here they become those of one table."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from ._stored_types import by_name, is_bytes, is_list, is_text, list_like, members, partners

UNITS = ("s", "ms", "us", "ns")
# An extension type that is not registered stays in a field's metadata. So do the labels of an Enum of Polars.
EXTENSION_KEYS, ENUM_PREFIX = (b"ARROW:extension:name", b"ARROW:extension:metadata"), b"_PL_ENUM_VALUES"
NULLABLE_DTYPES = {f"{kind}{bits}" for kind in ("Int", "UInt", "Float") for bits in (8, 16, 32, 64)}


def unite_fields(groups: Iterable[Iterable[pa.Field]]) -> list[pa.Field]:
    united: dict[tuple[str, int], pa.Field] = {}
    for group in groups:
        for name, field in by_name(group).items():
            united[name] = unite_field(united[name], field) if name in united else field
    return list(united.values())


def unite_field(first: pa.Field, later: pa.Field) -> pa.Field:
    if first.equals(later, check_metadata=True) or types.is_null(later.type):
        return first
    if types.is_null(first.type):
        return later
    shared = dict((first.metadata or {}).items() & (later.metadata or {}).items())
    return pa.field(first.name, unite_type(first.type, later.type), first.nullable, shared or None)


def unite_type(first: pa.DataType, later: pa.DataType) -> pa.DataType:
    """Only as far as restoring looks: the library widens numbers, and `check_meaning` finds what does not unite."""
    if types.is_struct(first) and types.is_struct(later):
        return pa.struct(unite_fields([first, later]))
    if types.is_map(first) and types.is_map(later):
        key, item = map(unite_field, members(first), members(later))
        return pa.map_(key, item, first.keys_sorted and later.keys_sorted)
    if is_list(first) and is_list(later):
        element = unite_field(first.field(0), later.field(0))
        is_alike = list_like(first, element) == list_like(later, element)
        return list_like(first, element) if is_alike else pa.large_list(element)
    if first == later:
        return first
    if types.is_duration(first) and types.is_duration(later):
        return pa.duration(max(first.unit, later.unit, key=UNITS.index))
    if types.is_timestamp(first) and types.is_timestamp(later) and first.tz != later.tz:
        return pa.timestamp(first.unit, "UTC")
    if types.is_dictionary(first) and types.is_dictionary(later):
        return pa.dictionary(pa.int32(), first.value_type, first.ordered and later.ordered)
    plain = first.value_type if types.is_dictionary(first) else first
    return pa.large_string() if is_text(plain) else pa.large_binary() if is_bytes(plain) else plain


def meaning(field: pa.Field) -> str | None:
    """What the stored type says of the values, which Parquet's own type does not."""
    if isinstance(field.type, pa.ExtensionType):
        return f"{field.type.extension_name} {field.type.__arrow_ext_serialize__().decode(errors='replace')}"
    if isinstance(field.type, pa.BaseExtensionType):
        return None if field.type.extension_name in ("arrow.json", "arrow.uuid") else str(field.type)
    said = [field.metadata[key].decode(errors="replace") for key in EXTENSION_KEYS if key in (field.metadata or {})]
    return "a duration" if types.is_duration(field.type) else " ".join(said) or None


def labels(field: pa.Field) -> list[bytes]:
    return [value for key, value in (field.metadata or {}).items() if key.startswith(ENUM_PREFIX)]


def holds_meaning(field: pa.Field) -> bool:
    return bool(meaning(field) or labels(field)) or any(map(holds_meaning, members(field.type)))


def member_pairs(wanted: pa.DataType, own: pa.DataType) -> list[tuple[pa.Field, pa.Field]]:
    if types.is_struct(wanted) and types.is_struct(own):
        return [(member, partner) for member, partner in partners(wanted, own) if partner is not None]
    return list(zip(members(wanted), members(own)))


def check_meaning(wanted: pa.Field, own: pa.Field) -> str | None:
    """Why a file's field cannot be delivered as the wanted one, if it cannot."""
    if types.is_null(own.type):
        return None
    if meaning(wanted) != meaning(own):
        return f"Field '{own.name}' is {meaning(own) or own.type} here, but {meaning(wanted) or wanted.type} elsewhere"
    if labels(wanted) and labels(wanted) != labels(own):
        return f"Field '{own.name}' lacks the labels of the Enum that it is in the read"
    return next(filter(None, (check_meaning(*pair) for pair in member_pairs(wanted.type, own.type))), None)


def in_own_units(wanted: pa.DataType, own: pa.DataType) -> pa.DataType:
    """The wanted type, with each duration in the unit in which the file counts it."""
    if types.is_duration(wanted) and types.is_duration(own):
        return own
    if not types.is_nested(wanted):
        return wanted
    changed = {member.name: in_own_units(member.type, partner.type) for member, partner in member_pairs(wanted, own)}
    fields = [member.with_type(changed.get(member.name, member.type)) for member in members(wanted)]
    if types.is_map(wanted):
        return pa.map_(*fields, wanted.keys_sorted)
    return pa.struct(fields) if types.is_struct(wanted) else list_like(wanted, *fields)


def nullable_dtype(kind: pa.DataType) -> str:
    if types.is_integer(kind):
        return f"{'UInt' if types.is_unsigned_integer(kind) else 'Int'}{kind.bit_width}"
    return f"Float{max(kind.bit_width, 32)}" if types.is_floating(kind) else "object"


def unite_column_notes(notes: list[dict[str, Any]], kind: pa.DataType) -> dict[str, Any]:
    """pandas casts a column to the dtype that is noted, so that must be the united one."""
    first = notes[0]
    if any(note["numpy_type"] in NULLABLE_DTYPES for note in notes):
        return first | {"numpy_type": nullable_dtype(kind)}
    facts = [(note["pandas_type"], note["numpy_type"], (note.get("metadata") or {}).get("timezone")) for note in notes]
    if len(set(facts)) == 1:
        return first
    return first | {"pandas_type": "object", "numpy_type": "object", "metadata": None}


def unite_pandas_notes(encoded: Sequence[bytes], schema: pa.Schema) -> bytes | None:
    """The first file's own bytes, where they are true of all. None if one does not parse."""
    try:
        files = [json.loads(each) for each in encoded]
        notes: dict[str, list[dict[str, Any]]] = {}
        for note in (note for file in files for note in file["columns"]):
            notes.setdefault(note.get("field_name", note["name"]), []).append(note)
        kinds = dict(zip(schema.names, schema.types))
        columns = [unite_column_notes(all_, kinds[name]) if name in kinds else all_[0] for name, all_ in notes.items()]
        indexes = {tuple(name for name in file["index_columns"] if isinstance(name, str)) for file in files}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    united = files[0] | {"columns": columns} | ({"index_columns": []} if len(indexes) > 1 else {})
    return encoded[0] if united == files[0] else json.dumps(united).encode()


def keeps_its_order(column: pa.ChunkedArray) -> bool:
    """Of ordered categories: whether each chunk's are in the order that they get when the chunks are joined."""
    if all(chunk.dictionary.equals(column.chunk(0).dictionary) for chunk in column.chunks):
        return True
    joined = pc.unique(pa.chunked_array([chunk.dictionary for chunk in column.chunks]))
    places = (pc.index_in(chunk.dictionary, joined).to_pylist() for chunk in column.chunks)
    return all(each == sorted(each) for each in places)
