"""The live files of a table of pyiceberg, from its manifests. Needs pyarrow."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from ._errors import Cause, new_error
from ._library import native
from ._table_files import NANOS, Claims, ColumnClaims, Comparable, LiveFile, Path, invalid, location_of


class Column(NamedTuple):
    field_id: int
    type: Any
    paths: list[Path]  # in a file without field ids


# The columns of a file of position deletes have reserved ids.
DELETE_COLUMNS = [Column(2147483546, "string", []), Column(2147483545, "long", [])]


def bound_of(kind: Any, raw: bytes | None) -> Comparable | None:
    """The binary single-value serialization. Its length tells the type that the column had when it was written."""
    name = str(kind).partition("(")[0].partition("[")[0]
    if raw is None or name in ("string", "binary", "fixed", "uuid"):
        return raw
    if name == "decimal":
        return Decimal(f"{int.from_bytes(raw, 'big', signed=True)}e{-kind.scale}")
    if name == "boolean":
        return any(raw)
    if len(raw) not in (4, 8):
        return None
    if name in ("float", "double"):
        number: float = struct.unpack("<f" if len(raw) == 4 else "<d", raw)[0]
        return number if number == number else None
    whole = int.from_bytes(raw, "little", signed=True)
    if name.startswith(("date", "time")):
        return whole * NANOS["day" if len(raw) == 4 else "ns" if name.endswith("_ns") else "us"]
    return whole if name in ("int", "long") else None


def leaves(fields: Any) -> Iterator[Any]:
    for field in fields:
        if field.field_type.is_primitive:
            yield field
        elif field.field_type.is_struct:
            yield from leaves(field.field_type.fields)


def mapped_paths(mapping: Any, above: Path = ()) -> Iterator[tuple[int, Path]]:
    for field in mapping or ():
        for name in field.names:
            yield field.field_id, (*above, name)
            yield from mapped_paths(field.fields, (*above, name))


def claims_of(file: Any, columns: list[Column]) -> Claims:
    metrics = file.value_counts, file.null_value_counts, file.nan_value_counts, file.lower_bounds, file.upper_bounds
    claims = []
    for field_id, kind, paths in columns:
        values, nulls, nans, lower, upper = ((metric or {}).get(field_id) for metric in metrics)
        claims.append(ColumnClaims(field_id, paths, values, nulls, nans, bound_of(kind, lower), bound_of(kind, upper)))
    return Claims(file.record_count, claims)


def fetched(uri: str, fetch: Callable[[], list[Any]]) -> list[Any]:
    """pyiceberg's failure to read a manifest, as a typed error."""
    file = location_of(uri)
    try:
        return fetch()
    except OSError as exception:
        cause = Cause(file, exception)
        raise new_error(native.REASON_OPEN_FAILED, cause.text, file) from exception
    except Exception as exception:
        raise invalid(f"The manifest does not parse: {type(exception).__name__}: {exception}", file) from exception


def iceberg_files(table: Any) -> list[LiveFile]:
    """Delete files are live files too. A Puffin file has an entry for each of its vectors."""
    snapshot, paths = table.current_snapshot(), defaultdict(list)
    for field_id, path in mapped_paths(table.name_mapping()):
        paths[field_id].append(path)
    columns = [Column(leaf.field_id, leaf.field_type, paths[leaf.field_id]) for leaf in leaves(table.schema().fields)]
    columns += DELETE_COLUMNS
    files = {}
    for manifest in fetched(snapshot.manifest_list, partial(snapshot.manifests, table.io)) if snapshot else ():
        for entry in fetched(manifest.manifest_path, partial(manifest.fetch_manifest_entry, table.io, True)):
            file = entry.data_file
            location, kind = location_of(file.file_path), str(getattr(file.file_format, "value", file.file_format))
            files[location] = LiveFile(
                location, file.file_size_in_bytes, partial(claims_of, file, columns), kind.upper()
            )
    return list(files.values())
