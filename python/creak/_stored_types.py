"""The Arrow types that a writer stored under the footer's ARROW:schema key, restored as pyarrow's reader does."""

from __future__ import annotations

import base64
import warnings
from collections import Counter

import pyarrow as pa
from pyarrow import types

KEY = b"ARROW:schema"


def stored_schema(read: pa.Schema) -> pa.Schema | None:
    encoded = (read.metadata or {}).get(KEY)
    try:
        return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(encoded))) if encoded else None
    except (ValueError, OSError, pa.ArrowException) as error:
        warnings.warn(f"The footer's ARROW:schema does not parse, so its types are not restored: {error}", stacklevel=2)
        return None


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def restore_fields(read: pa.Schema | pa.StructType, stored: pa.Schema | pa.StructType) -> list[pa.Field]:
    """By name, since a read may have fewer fields than the first file, or more."""
    fields, seen = [], Counter[str]()
    for field in read:
        twins = stored.get_all_field_indices(name := field.name)
        fields.append(
            restore_field(field, stored.field(sorted(twins)[seen[name]])) if seen[name] < len(twins) else field
        )
        seen[name] += 1
    return fields


def restore_list(read: pa.DataType, stored: pa.DataType) -> pa.DataType:
    makers = {
        pa.ListType: pa.list_,
        pa.LargeListType: pa.large_list,
        pa.ListViewType: pa.list_view,
        pa.LargeListViewType: pa.large_list_view,
        pa.FixedSizeListType: lambda element: pa.list_(element, stored.list_size),
    }
    make = makers.get(type(stored))
    return make(restore_field(read.value_field, stored.value_field)) if make else read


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
    if types.is_list(read):
        return restore_list(read, stored)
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


def restore_schema(read: pa.Schema) -> pa.Schema:
    """`read` is that of a stream with the footer's keys."""
    stored = stored_schema(read)
    metadata = {key: value for key, value in (read.metadata or {}).items() if key != KEY}
    return pa.schema(restore_fields(read, stored) if stored else list(read), metadata or None)


def holds_dictionary(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return types.is_dictionary(kind) or any(holds_dictionary(kind.field(i).type) for i in range(kind.num_fields))


def convert(values: pa.Array, wanted: pa.DataType) -> pa.Array:
    """A cast, taken apart where pyarrow has none: for list views, and for nulls in a field that is not nullable, which
    lie under a null struct."""
    if values.type == wanted:
        return values
    if isinstance(values, pa.ExtensionArray):
        return convert(values.storage, wanted)
    if isinstance(wanted, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(wanted, convert(values, wanted.storage_type))
    if types.is_null(values.type):
        return pa.nulls(len(values), wanted)
    if types.is_dictionary(values.type) and not types.is_dictionary(wanted):
        return convert(values.dictionary_decode(), wanted)
    if not types.is_nested(wanted):
        return values.cast(wanted)
    if types.is_struct(wanted):
        arrays = [values.field(i) for i in range(values.type.num_fields)]
        members = convert_fields(values.type, arrays, wanted, len(values))
        return pa.Array.from_buffers(wanted, len(values), values.buffers()[:1], values.null_count, children=members)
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


def convert_fields(
    read: pa.Schema | pa.StructType, arrays: list[pa.Array], wanted: pa.Schema | pa.StructType, length: int
) -> list[pa.Array]:
    """A field that the read lacks is null: only files that a filter left unopened have it."""
    names = [field.name for field in read]
    if names != [field.name for field in wanted]:
        by_name = dict(zip(names, arrays))
        arrays = [by_name.get(field.name, pa.nulls(length)) for field in wanted]
    return [convert(values, field.type) for values, field in zip(arrays, wanted)]


def convert_batch(batch: pa.RecordBatch, wanted: pa.Schema) -> pa.RecordBatch:
    if batch.schema.equals(wanted):
        return batch
    return pa.RecordBatch.from_arrays(convert_fields(batch.schema, batch.columns, wanted, len(batch)), schema=wanted)
