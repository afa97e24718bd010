"""What Delta and Iceberg have in common: live files, claims about them, and a store. Needs pyarrow."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa

from ._errors import Error, finding
from ._library import native
from ._scan import Scan

# Bounds and values in one form, which outlasts a change of type: dates and times as nanoseconds, and text as its bytes.
Comparable: TypeAlias = int | float | Decimal | bytes
Path: TypeAlias = tuple[str, ...]
NANOS = {"day": 86400 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@dataclass(frozen=True)
class ColumnClaims:
    """Of a column that is not under a list or map. What is not claimed is None.

    It is the file's column with that `field_id`, or else the first of `paths` that has no other id.
    """

    field_id: int | None
    paths: Sequence[Path]
    values: int | None = None
    nulls: int | None = None
    nans: int | None = None
    minimum: Comparable | None = None
    maximum: Comparable | None = None
    ceiling: Comparable | None = None  # the greatest value that `maximum` stands for, if it may have been cut short
    went_through_double: bool = False


class Claims(NamedTuple):
    rows: int | None
    columns: list[ColumnClaims]
    is_tight: bool = True  # otherwise a count of nulls says only "none" or "all"
    needs_field_ids: bool = False


@dataclass(frozen=True)
class LiveFile:
    """Its functions are called when its turn comes, since a table may have millions of claims."""

    location: str
    size: int
    claims: Callable[[], Claims]
    format: str = "PARQUET"
    live_rows: Callable[[int], Any] | None = None  # from the file's rows to a mask of those that are not deleted


def nanos_per_unit(kind: Any) -> int:
    return NANOS["day" if pa.types.is_date(kind) else kind.unit]


def comparable(scalar: Any) -> Comparable | None:
    """None for null and NaN, and for a type that has no bounds."""
    if not scalar.is_valid:
        return None
    if pa.types.is_temporal(scalar.type):
        return int(scalar.value) * nanos_per_unit(scalar.type)
    value = scalar.as_py()
    value = value.encode() if isinstance(value, str) else value
    return value if isinstance(value, int | float | Decimal | bytes) and value == value else None


def location_of(uri: str) -> str:
    """As creak takes it. RFC 8089 has three ways to write a local file, and Hadoop has schemes of its own for S3."""
    return re.sub(r"(?i)^s3[an]:", "s3:", re.sub(r"(?i)^file:(//(localhost)?)?(?=/(?!/))", "", uri))


def invalid(text: str, file: str) -> Error:
    return finding(native.REASON_TABLE_INVALID, text, file)


@contextmanager
def parsing(what: str, file: str) -> Iterator[None]:
    """A table's own files are as untrusted as its data."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, struct.error) as error:
        raise invalid(f"{what} is not valid: {type(error).__name__}: {error}", file) from error


class Store:
    """Reaches a table's own files as its data is reached. They are not encrypted, and not in a baseline."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = {name: settings[name] for name in settings.keys() - {"baseline", "keys", "aad_prefix"}}

    def names_under(self, folder: str) -> list[str]:
        return Scan(folder, self.settings).file_names()

    def load_each(self, files: Sequence[str]) -> Iterator[bytes]:
        scan = Scan(files, self.settings)
        return (native.scan_load(scan.handle, index) for index in range(len(files)))

    def load(self, file: str) -> bytes:
        return next(self.load_each([file]))


# creak's settings, and their names among those of pyiceberg and deltalake. The first that is there counts.
PLACE_SETTINGS = {
    "endpoint": ("s3.endpoint", "aws_endpoint_url", "aws_endpoint", "endpoint_url", "endpoint"),
    "region": ("s3.region", "client.region", "aws_region", "region", "aws_default_region"),
    "path_style": ("s3.path-style-access",),
    "virtual_hosts": ("s3.force-virtual-addressing", "aws_virtual_hosted_style_request"),
}
IDENTITY_SETTINGS = {
    "access_key_id": ("s3.access-key-id", "client.access-key-id", "aws_access_key_id", "access_key_id"),
    "secret_access_key": (
        "s3.secret-access-key",
        "client.secret-access-key",
        "aws_secret_access_key",
        "secret_access_key",
    ),
    "session_token": ("s3.session-token", "client.session-token", "aws_session_token", "session_token"),
    "profile": ("s3.profile-name", "client.profile-name", "aws_profile"),
    "anonymous": ("s3.anonymous", "aws_skip_signature", "skip_signature"),
}


def with_store_settings(properties: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the table's settings to the caller's. A caller who gives any part of an identity gives all of it."""
    own = {name.lower(): str(value) for name, value in properties.items() if value not in (None, "")}
    chosen = {name: value for name, value in given.items() if value is not None}
    wanted = PLACE_SETTINGS | ({} if chosen.keys() & IDENTITY_SETTINGS else IDENTITY_SETTINGS)
    found: dict[str, Any] = {key: own[name] for key, names in wanted.items() for name in names[::-1] if name in own}
    for flag in found.keys() & {"anonymous", "path_style", "virtual_hosts"}:
        found[flag] = found[flag].lower() in ("true", "t", "yes", "y", "on", "1")
    if "virtual_hosts" in found:
        found["path_style"] = not found.pop("virtual_hosts")
    return found | chosen
