"""The live files of a Delta or Iceberg table, and what the table claims of each. Needs pyarrow."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeAlias
from urllib.parse import unquote

import pyarrow as pa

# Bounds and values in one form: times as nanoseconds, dates as days, and text as its bytes.
Comparable: TypeAlias = int | float | Decimal | bytes
NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@dataclass(frozen=True)
class ColumnClaims:
    """Of a column that is not under a list or map. What is not claimed is None."""

    path: tuple[str, ...]
    field_id: int | None = None
    nulls: int | None = None
    minimum: Comparable | None = None
    maximum: Comparable | None = None
    ceiling: Comparable | None = None  # the greatest value that `maximum` stands for, if it may have been cut short
    went_through_double: bool = False


@dataclass(frozen=True)
class LiveFile:
    location: str
    size: int
    rows: int | None
    columns: list[ColumnClaims] = field(default_factory=list)
    format: str = "PARQUET"
    live_rows: Any = None  # a mask, where the claims about columns need only hold for rows that are not deleted


def comparable(scalar: Any) -> Comparable | None:
    """None for null and NaN, and for a type that has no bounds."""
    if scalar is None or not scalar.is_valid:
        return None
    if isinstance(scalar.type, pa.BaseExtensionType):
        return comparable(scalar.value)
    if pa.types.is_temporal(scalar.type):
        number: int = scalar.value
        return number if pa.types.is_date(scalar.type) else number * NANOS[scalar.type.unit]
    value = scalar.as_py()
    value = value.encode() if isinstance(value, str) else value
    return value if isinstance(value, int | float | Decimal | bytes) and value == value else None


def location_of(uri: str) -> str:
    """As creak takes it. Hadoop has schemes of its own for S3, and writes `file:/path` too."""
    scheme, _, rest = uri.partition(":")
    if scheme == "file":
        return rest.removeprefix("//")
    return "s3:" + rest if scheme in ("s3a", "s3n") else uri


def member(scalar: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        is_there = scalar is not None and scalar.is_valid and pa.types.is_struct(scalar.type) and name in scalar
        scalar = scalar[name] if is_there else None
    return scalar


def delta_columns(fields: list[Any]) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Each column's path in the table, and in its files."""
    for each in fields:
        stored = each.get("metadata", {}).get("delta.columnMapping.physicalName", each["name"])
        if isinstance(each["type"], str):
            yield (each["name"],), (stored,)
        elif each["type"]["type"] == "struct":
            for path, stored_path in delta_columns(each["type"]["fields"]):
                yield (each["name"], *path), (stored, *stored_path)


def delta_ceiling(maximum: Any, prefix_length: int) -> Comparable | None:
    """The protocol lets a writer cut a timestamp to milliseconds, and a string to a prefix."""
    bound = comparable(maximum)
    if isinstance(bound, int) and pa.types.is_timestamp(maximum.type) and bound % NANOS["ms"] == 0:
        return bound + NANOS["ms"] - 1
    return bound + b"\xff" if isinstance(bound, bytes) and len(maximum.as_py()) >= prefix_length else None


def delta_claims(action: Any, paths: tuple[tuple[str, ...], tuple[str, ...]], prefix_length: int) -> ColumnClaims:
    def claimed(part: str) -> Any:
        by_name = member(action, (part, *paths[0]))
        return member(action, (part, *paths[1])) if by_name is None else by_name

    nulls, minimum, maximum = comparable(claimed("null_count")), comparable(claimed("min")), claimed("max")
    return ColumnClaims(
        paths[1],
        nulls=nulls if isinstance(nulls, int) else None,
        minimum=minimum,
        maximum=comparable(maximum),
        ceiling=delta_ceiling(maximum, prefix_length),
        went_through_double=isinstance(minimum, Decimal),
    )


def delta_masks(table: Any) -> dict[str, Any]:
    if "deletionVectors" not in (table.protocol().reader_features or ()):
        return {}
    vectors = pa.table(table.deletion_vectors())
    pairs = zip(vectors["filepath"].to_pylist(), vectors["selection_vector"])
    return {location_of(unquote(uri)): mask.values for uri, mask in pairs}


def delta_files(table: Any) -> Iterator[LiveFile]:
    columns, masks = list(delta_columns(json.loads(table.schema().to_json())["fields"])), delta_masks(table)
    prefix_length = int(table.metadata().configuration.get("delta.dataSkippingStringPrefixLength", 32))
    root = unquote(table.table_uri).rstrip("/")
    for batch in pa.table(table.get_add_actions(flatten=False)).to_batches():
        for action in batch.to_struct_array():
            path = unquote(action["path"].as_py())
            is_absolute = path.startswith(("/", "file:")) or "://" in path
            location = location_of(path if is_absolute else f"{root}/{path}")
            claims = [delta_claims(action, paths, prefix_length) for paths in columns]
            size, rows = action["size_bytes"].as_py(), action["num_records"].as_py()
            yield LiveFile(location, size, rows, claims, live_rows=masks.get(location))


def iceberg_bound(kind: Any, raw: bytes | None) -> Comparable | None:
    """Iceberg's single-value serialization. A number has the width that its column had when the file was written."""
    name = str(kind).partition("(")[0].partition("[")[0]
    if raw is None or name in ("string", "binary", "fixed", "uuid"):
        return raw
    if name == "decimal":
        return Decimal(f"{int.from_bytes(raw, 'big', signed=True)}e{-kind.scale}")
    if name in ("float", "double") and len(raw) in (4, 8):
        number: float = struct.unpack("<f" if len(raw) == 4 else "<d", raw)[0]
        return number if number == number else None
    whole = int.from_bytes(raw, "little", signed=True)
    if name.startswith("time"):
        return whole * NANOS["ns" if name.endswith("_ns") else "us"]
    return whole if name in ("boolean", "int", "long", "date") else None


def iceberg_columns(fields: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    for each in fields:
        if each.field_type.is_primitive:
            yield (each.name,), each
        elif each.field_type.is_struct:
            yield from (((each.name, *path), leaf) for path, leaf in iceberg_columns(each.field_type.fields))


def mapped_paths(mapping: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[int, tuple[str, ...]]]:
    for each in mapping or ():
        for name in each.names:
            yield each.field_id, (*above, name)
            yield from mapped_paths(each.fields, (*above, name))


def iceberg_files(table: Any) -> Iterator[LiveFile]:
    """Delete files are live files too. A file without field ids has the names of the table's name mapping."""
    snapshot, columns = table.current_snapshot(), list(iceberg_columns(table.schema().fields))
    first_paths = dict(reversed(list(mapped_paths(table.name_mapping()))))
    for manifest in snapshot.manifests(table.io) if snapshot else ():
        for entry in manifest.fetch_manifest_entry(table.io, discard_deleted=True):
            file = entry.data_file
            claims = [
                ColumnClaims(
                    first_paths.get(leaf.field_id, path),
                    leaf.field_id,
                    (file.null_value_counts or {}).get(leaf.field_id),
                    iceberg_bound(leaf.field_type, (file.lower_bounds or {}).get(leaf.field_id)),
                    iceberg_bound(leaf.field_type, (file.upper_bounds or {}).get(leaf.field_id)),
                )
                for path, leaf in columns
            ]
            kind = str(getattr(file.file_format, "value", file.file_format)).upper()
            if kind != "PUFFIN":
                yield LiveFile(location_of(file.file_path), file.file_size_in_bytes, file.record_count, claims, kind)


# creak's settings, and their names among a table's own.
STORE_SETTINGS = {
    "endpoint": ("s3.endpoint", "aws_endpoint_url", "aws_endpoint", "endpoint_url", "endpoint"),
    "region": ("s3.region", "aws_region", "region"),
    "access_key_id": ("s3.access-key-id", "aws_access_key_id", "access_key_id"),
    "secret_access_key": ("s3.secret-access-key", "aws_secret_access_key", "secret_access_key"),
    "session_token": ("s3.session-token", "aws_session_token", "session_token"),
}


def store_settings(properties: Mapping[str, str]) -> dict[str, str]:
    given = {name.lower(): value for name, value in properties.items()}
    return {setting: given[name] for setting, names in STORE_SETTINGS.items() for name in names if name in given}


def open_table(table: Any) -> tuple[list[LiveFile], dict[str, str]] | None:
    """The live files by location, and the settings with which the table reaches S3. None if it is no table."""
    if hasattr(table, "get_add_actions"):
        files, properties = delta_files(table), getattr(table, "_storage_options", None) or {}
    elif hasattr(table, "current_snapshot"):
        files, properties = iceberg_files(table), table.io.properties
    else:
        return None
    return sorted(files, key=lambda file: file.location), store_settings(properties)
