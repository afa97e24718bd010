"""The Arrow types that a writer stored under the footer's ARROW:schema key, restored as pyarrow's reader does."""

from __future__ import annotations

import base64
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyarrow import types

KEY = "ARROW:schema"


def parse_stored(encoded: bytes) -> pa.Schema | None:
    try:
        return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(encoded))).remove_metadata() if encoded else None
    except (ValueError, OSError, pa.ArrowException) as error:
        warnings.warn(f"The footer's ARROW:schema does not parse, so its types are not restored: {error}", stacklevel=2)
        return None


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def members(kind: pa.DataType) -> list[pa.Field]:
    """Those of a struct, the element of a list, or the key and item of a map."""
    return [kind.key_field, kind.item_field] if types.is_map(kind) else [kind.field(i) for i in range(kind.num_fields)]


def leaves(kind: pa.DataType) -> Iterator[pa.DataType]:
    kind = getattr(kind, "storage_type", kind)
    if not types.is_nested(kind):
        yield kind
    for member in members(kind):
        yield from leaves(member.type)


def holds_dictionary(kind: pa.DataType) -> bool:
    return any(map(types.is_dictionary, leaves(kind)))


def has_only_large_strings(kind: pa.DataType) -> bool:
    found = {leaf for leaf in leaves(kind) if is_text(leaf) or is_bytes(leaf) or types.is_dictionary(leaf)}
    return bool(found) and found <= {pa.large_string(), pa.large_binary()}


def by_name(fields: Iterable[pa.Field]) -> dict[tuple[str, int], pa.Field]:
    """Namesakes are numbered."""
    named, seen = {}, Counter[str]()
    for field in fields:
        named[field.name, seen[field.name]] = field
        seen[field.name] += 1
    return named


def partners(read: Iterable[pa.Field], stored: pa.Schema | pa.StructType) -> Iterator[tuple[pa.Field, pa.Field | None]]:
    """By name, since a read may have fewer fields than a file, or more. A member that was selected has a dotted one."""
    named = by_name(stored)
    for name, field in by_name(read).items():
        yield field, named.get(name) or (member_at(stored, field.name) if "." in field.name else None)


def member_at(stored: pa.Schema | pa.StructType, path: str) -> pa.Field | None:
    name, _, rest = path.partition(".")
    index = stored.get_field_index(name)
    if index < 0 or not rest:
        return stored.field(index) if index >= 0 else None
    return member_at(stored.field(index).type, rest) if types.is_struct(stored.field(index).type) else None


def restore_fields(read: Iterable[pa.Field], stored: pa.Schema | pa.StructType) -> list[pa.Field]:
    return [field if partner is None else restore_field(field, partner) for field, partner in partners(read, stored)]


def list_like(model: pa.DataType, element: pa.Field) -> pa.DataType | None:
    makers = {
        pa.ListType: pa.list_,
        pa.LargeListType: pa.large_list,
        pa.ListViewType: pa.list_view,
        pa.LargeListViewType: pa.large_list_view,
        pa.FixedSizeListType: lambda element: pa.list_(element, model.list_size),
    }
    return makers[type(model)](element) if type(model) in makers else None


def is_list(kind: pa.DataType) -> bool:
    return not types.is_map(kind) and not types.is_struct(kind) and kind.num_fields == 1


def restore_type(read: pa.DataType, stored: pa.DataType) -> pa.DataType:
    """Only what Parquet could not express is taken from `stored`, so no value changes."""
    if isinstance(stored, pa.BaseExtensionType):
        storage = restore_type(getattr(read, "storage_type", read), stored.storage_type)
        return stored if storage == stored.storage_type else read
    if types.is_struct(read) and types.is_struct(stored):
        return pa.struct(restore_fields(read, stored))
    if types.is_map(read) and types.is_map(stored):
        key, item = restore_field(read.key_field, stored.key_field), restore_field(read.item_field, stored.item_field)
        return pa.map_(key, item, stored.keys_sorted)
    if types.is_list(read) and is_list(stored):
        return list_like(stored, restore_field(read.value_field, stored.field(0))) or read
    if types.is_timestamp(read) and types.is_timestamp(stored) and read.tz and stored.tz:
        return pa.timestamp(read.unit, stored.tz)
    if types.is_dictionary(stored) and (is_text(read) or is_bytes(read)):
        return pa.dictionary(stored.index_type, read, stored.ordered)
    is_same = (
        (is_text(read) and is_text(stored))
        or (is_bytes(read) and is_bytes(stored))
        or (read == pa.int64() and types.is_duration(stored))
        or (
            types.is_decimal(read)
            and types.is_decimal(stored)
            and (read.precision, read.scale) == (stored.precision, stored.scale)
        )
    )
    return stored if is_same else read


def restore_field(read: pa.Field, stored: pa.Field) -> pa.Field:
    if read.equals(stored, check_metadata=True):
        return read
    metadata = (stored.metadata or {}) | (read.metadata or {})
    return pa.field(read.name, restore_type(read.type, stored.type), read.nullable, metadata or None)


def convert(values: pa.Array, wanted: pa.DataType) -> pa.Array:
    """A cast, taken apart where pyarrow has none: for list views, and for nulls in a field that is not nullable, which
    lie under a null struct."""
    if values.type == wanted:
        return values
    if isinstance(values, pa.ExtensionArray):
        return convert(values.storage, wanted)
    if isinstance(wanted, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(wanted, convert(values, wanted.storage_type))
    if types.is_dictionary(values.type) and not types.is_dictionary(wanted):
        return convert(values.dictionary_decode(), wanted)
    if not types.is_nested(wanted):
        return values.cast(wanted)
    if types.is_struct(wanted):
        arrays = [convert(values.field(i), field.type) for i, field in enumerate(wanted)]
        return pa.Array.from_buffers(wanted, len(values), values.buffers()[:1], values.null_count, children=arrays)
    return convert_list(values, wanted)


def convert_list(values: pa.ListArray, wanted: pa.DataType) -> pa.Array:
    """Maps too. The arrays of creak start at element 0, so their buffers can be used as they are."""
    elements = convert(values.values, wanted.field(0).type)
    if types.is_fixed_size_list(wanted):
        plain = pa.list_(wanted.value_field)
        return pa.Array.from_buffers(plain, len(values), values.buffers()[:2], children=[elements]).cast(wanted)
    is_large = types.is_large_list(wanted) or types.is_large_list_view(wanted)
    places = [values.offsets]
    if types.is_list_view(wanted) or types.is_large_list_view(wanted):
        places.append(values.value_lengths().fill_null(0))
    buffers = [
        values.buffers()[0],
        *(part.cast(pa.int64() if is_large else pa.int32()).buffers()[1] for part in places),
    ]
    return pa.Array.from_buffers(wanted, len(values), buffers, values.null_count, children=[elements])
