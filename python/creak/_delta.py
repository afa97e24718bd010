"""The live files of a Delta table, from its log. Sections of PROTOCOL.md are named in quotes. Needs pyarrow.

deltalake is not asked for them: it gives neither the statistics as they are stored, nor where a deletion vector is.
"""

from __future__ import annotations

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from ._deletion_vectors import from_z85, live_mask, stored_vector
from ._errors import finding
from ._library import native
from ._read import read
from ._table_files import (
    NANOS,
    Claims,
    ColumnClaims,
    Comparable,
    LiveFile,
    Path,
    Store,
    comparable,
    invalid,
    location_of,
    parsing,
)

Action = Mapping[str, Any]

LOG_NAME = re.compile(r"(\d{20})\.(?:json|(checkpoint)(?:\.\d{10}\.(\d{10})|(\.[\w-]{36}))?\.(?:parquet|json))")
INSTANT = re.compile(r"([+-]?\d{4,})(-\d\d-\d\d.*?)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?")
DAYS_IN_400_YEARS, USUAL_PREFIX_LENGTH = 146097, 32

# Any other may change which files are live, or what their statistics mean.
READER_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantType",
}


def resolve(folder: str, uri: str) -> str:
    is_absolute = re.match(r"([a-zA-Z][\w+.-]*:)?/", uri)
    return location_of(unquote(uri)) if is_absolute else f"{folder}/{unquote(uri)}"


def log_segment(store: Store, log: str, version: int | None) -> list[str]:
    """The parts of the newest complete checkpoint, and then the commits up to `version` ("Checkpoints")."""
    commits: dict[int, str] = {}
    checkpoints: dict[tuple[int, int, str], list[str]] = defaultdict(list)  # by version, parts and name
    names = store.names_under(log)
    for name in names:
        folder, _, last = name.rpartition("/")
        if folder.endswith("_delta_log") and (match := LOG_NAME.fullmatch(last)):
            if match[2]:
                checkpoints[int(match[1]), int(match[3] or 1), "" if match[3] else last].append(name)
            else:
                commits[int(match[1])] = name
    if len(names) == 1 and not commits and not checkpoints:
        store.load(names[0])  # a folder that is not there is listed as one file, and fails here
    complete = [key for key, parts in checkpoints.items() if len(parts) == key[1]]
    last_version = max([0, *commits, *(key[0] for key in complete)]) if version is None else version
    newest = max((key for key in complete if key[0] <= last_version), default=None)
    segment = list(checkpoints[newest]) if newest else []
    for number in range(newest[0] + 1 if newest else 0, last_version + 1):
        if number not in commits:
            raise invalid(f"The log lacks the commit of version {number}", log)
        segment.append(commits[number])
    return segment


def checkpoint_actions(store: Store, file: str) -> Iterator[Action]:
    """Its tombstones are left out, as they cancel nothing."""
    for batch in read(file, hive=False, **store.settings):
        for kind in {"protocol", "metaData", "sidecar"}.intersection(batch.schema.names):
            yield from ({kind: action} for action in batch[kind].drop_null().to_pylist())
        if "add" in batch.schema.names:
            adds = pa.RecordBatch.from_struct_array(batch["add"].drop_null())
            plain = adds.select(
                [name for name in ("path", "size", "stats", "deletionVector") if name in adds.schema.names]
            )
            parsed = adds["stats_parsed"] if "stats_parsed" in adds.schema.names else [None] * len(adds)
            yield from ({"add": add | {"stats_parsed": stats}} for add, stats in zip(plain.to_pylist(), parsed))


class Snapshot:
    """The log, replayed as "Action Reconciliation" says."""

    def __init__(self, store: Store, root: str, version: int | None) -> None:
        self._store, self._root, self.log = store, root, f"{root}/_delta_log"
        self.adds: dict[str, tuple[Action, tuple[Any, ...]]] = {}  # by location, with the id of its deletion vector
        self.latest: dict[str, Action] = {}
        segment = log_segment(store, self.log, version)
        texts = store.load_each([file for file in segment if file.endswith(".json")])
        for file in segment:
            with parsing("The entry of the table's log", file):
                is_text = file.endswith(".json")
                lines = filter(bytes.strip, next(texts).split(b"\n")) if is_text else ()
                for action in map(json.loads, lines) if is_text else checkpoint_actions(store, file):
                    self._apply(action)

    def _apply(self, action: Action) -> None:
        self.latest |= {kind: action[kind] for kind in ("protocol", "metaData") if action.get(kind)}
        if sidecar := action.get("sidecar"):
            for each in checkpoint_actions(self._store, resolve(f"{self.log}/_sidecars", sidecar["path"])):
                self._apply({"add": each.get("add")})
        if file := action.get("add") or action.get("remove"):
            location, vector = resolve(self._root, file["path"]), file.get("deletionVector") or {}
            vector_id = tuple(map(vector.get, ("storageType", "pathOrInlineDv", "offset")))
            if action.get("add"):
                self.adds[location] = file, vector_id
            elif location in self.adds and self.adds[location][1] == vector_id:
                del self.adds[location]


class Column(NamedTuple):
    path: Path  # in statistics, and unless it has an id in the files
    field_id: int | None
    type: str


def columns_of(fields: list[Any], mode: str, above: Path = ()) -> Iterator[Column]:
    """As "Reader Requirements for Column Mapping" says."""
    for field in fields:
        path = (*above, field["name"] if mode == "none" else field["metadata"]["delta.columnMapping.physicalName"])
        if isinstance(field["type"], str):
            yield Column(
                path, int(field["metadata"]["delta.columnMapping.id"]) if mode == "id" else None, field["type"]
            )
        elif field["type"]["type"] == "struct":
            yield from columns_of(field["type"]["fields"], mode, path)


def instant(text: str) -> int:
    """The calendar repeats every 400 years, which brings any year within the reach of `datetime`."""
    if not (match := INSTANT.fullmatch(text)):
        raise ValueError(text)
    cycles, year = divmod(int(match[1]) - 2000, 400)
    near = datetime.fromisoformat(f"{2000 + year}{match[2]}{match[4] or ''}")
    seconds = (near.replace(tzinfo=near.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)) // timedelta(seconds=1)
    return cycles * DAYS_IN_400_YEARS * NANOS["day"] + seconds * NANOS["s"] + int((match[3] or "").ljust(9, "0"))


def bound_of(stored: Any, kind: str) -> Comparable | None:
    """It may be of a type that the column has been widened from. One that does not parse says nothing to an engine."""
    if isinstance(stored, pa.Scalar):
        return None if kind in ("binary", "variant") else comparable(stored)
    try:
        if kind == "string":
            return bytes(stored.encode())
        if kind.startswith(("date", "timestamp")):
            return instant(stored)
        if kind not in ("binary", "variant") and not (number := Decimal(stored)).is_nan():
            return float(number) if kind in ("float", "double") else number
    except (TypeError, ValueError, AttributeError, ArithmeticError):
        pass
    return None


def member(stats: Any, path: Path) -> Any:
    """Of JSON, or of a checkpoint's struct."""
    for name in path:
        is_struct = isinstance(stats, dict) or (isinstance(stats, pa.StructScalar) and stats.is_valid)
        stats = stats[name] if is_struct and name in stats else None
    return stats


def whole_number(stats: Any, path: Path) -> int | None:
    stored = member(stats, path)
    number = stored.as_py() if isinstance(stored, pa.Scalar) else stored
    return number if isinstance(number, int) else None


def ceiling_of(maximum: Comparable | None, kind: str, prefix_length: int) -> Comparable | None:
    """A writer may cut a timestamp to milliseconds, and a string to a prefix ("Per-file Statistics")."""
    if isinstance(maximum, int) and kind.startswith("timestamp") and maximum % NANOS["ms"] == 0:
        return maximum + NANOS["ms"] - 1
    is_prefix = (
        isinstance(maximum, bytes) and len(maximum.decode(errors="replace").encode("utf-16-le")) // 2 >= prefix_length
    )
    return maximum + b"\xff" if isinstance(maximum, bytes) and is_prefix else None


def claims_of(add: Action, location: str, columns: list[Column], prefix_length: int) -> Claims:
    with parsing("The table's entry of statistics for the file", location):
        stats = json.loads(add["stats"], parse_float=Decimal) if add.get("stats") else add.get("stats_parsed")
    claims = []
    for path, field_id, kind in columns:
        minimum, maximum = (bound_of(member(stats, (part, *path)), kind) for part in ("minValues", "maxValues"))
        claims.append(
            ColumnClaims(
                field_id,
                [path] if field_id is None else [],
                nulls=whole_number(stats, ("nullCount", *path)),
                minimum=minimum,
                maximum=maximum,
                ceiling=ceiling_of(maximum, kind, prefix_length),
                went_through_double=kind.startswith("decimal"),
            )
        )
    is_tight, has_ids = whole_number(stats, ("tightBounds",)) != 0, any(each.field_id is not None for each in columns)
    return Claims(whole_number(stats, ("numRecords",)), claims, is_tight, has_ids)


def vector_location(root: str, vector: Action) -> str:
    """As "Derived Fields" says."""
    text = vector["pathOrInlineDv"]
    if vector["storageType"] == "p":
        return resolve(root, text)
    if vector["storageType"] != "u":
        raise ValueError(f"its storageType is {vector['storageType']!r}")
    return "/".join([root, *filter(None, [text[:-20]]), f"deletion_vector_{uuid.UUID(bytes=from_z85(text[-20:]))}.bin"])


def live_rows(load: Callable[[str], bytes], root: str, location: str, vector: Action, rows: int) -> Any:
    with parsing("The file's deletion vector", location):
        if vector["storageType"] == "i":
            return live_mask(from_z85(vector["pathOrInlineDv"]), rows, vector["cardinality"])
        file = vector_location(root, vector)
    data = load(file)
    with parsing("The deletion vector", file):
        # The file's first byte is its version, so no vector starts there.
        stored = stored_vector(data, vector.get("offset") or 1, file)
        if (data[0], len(stored)) != (1, vector["sizeInBytes"]):
            raise ValueError(f"it has version {data[0]} and {len(stored)} bytes, not 1 and {vector['sizeInBytes']}")
        return live_mask(stored, rows, vector["cardinality"])


def check_protocol(protocol: Action, log: str) -> None:
    features = {name.removesuffix("-preview") for name in protocol.get("readerFeatures") or ()}
    unknown = [f"version {protocol['minReaderVersion']}"] if protocol["minReaderVersion"] > 3 else []
    if unknown := unknown + sorted(features - READER_FEATURES):
        error = finding(native.REASON_VERSION_UNSUPPORTED, f"The table needs a reader of {', '.join(unknown)}", log)
        error.advice = "Audit the table's folder with creak.verify."
        raise error


def delta_files(store: Store, root: str, version: int | None) -> list[LiveFile]:
    snapshot, load = Snapshot(store, root, version), lru_cache(maxsize=16)(store.load)
    with parsing("The table's log", snapshot.log):
        check_protocol(snapshot.latest["protocol"], snapshot.log)
        metadata = snapshot.latest["metaData"]
        properties = dict(metadata.get("configuration") or ())
        protocol = snapshot.latest["protocol"]
        is_mapped = protocol["minReaderVersion"] == 2 or "columnMapping" in (protocol.get("readerFeatures") or ())
        mode = properties.get("delta.columnMapping.mode", "none").lower() if is_mapped else "none"
        columns = list(columns_of(json.loads(metadata["schemaString"])["fields"], mode))
        # Files may be older than the property.
        length = min(
            int(properties.get("delta.dataSkippingStringPrefixLength", USUAL_PREFIX_LENGTH)), USUAL_PREFIX_LENGTH
        )
        return [
            LiveFile(
                location,
                int(add["size"]),
                partial(claims_of, add, location, columns, length),
                live_rows=partial(live_rows, load, root, location, vector)
                if (vector := add.get("deletionVector"))
                else None,
            )
            for location, (add, _) in snapshot.adds.items()
        ]
