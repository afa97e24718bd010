"""Holds creak's Variants against the public test files, and against what DuckDB writes.

usage: python test/reader/variant/check_cases.py LIBCREAK PARQUET_TESTING

Expected bytes are decoded here, by a decoder that shares nothing with the library, and compared with what the public
getters give: tag by tag, floats by their bits, and members in key order.
"""

from __future__ import annotations

import ctypes
import json
import random
import struct
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

NULL, BOOLEAN, DOUBLE, DATE, FLOAT, BINARY, STRING, TIME, UUID, OBJECT, ARRAY = 1, 2, 7, 11, 14, 15, 16, 17, 20, 64, 65
INTEGER_SIZES = {3: 1, 4: 2, 5: 4, 6: 8, DATE: 4}
DECIMAL_SIZES = {8: 4, 9: 8, 10: 16}
NANOS_PER_UNIT = {12: 1000, 13: 1000, TIME: 1000, 18: 1, 19: 1}
READ_INVALID = 5


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))

    def copy(self) -> bytes:
        return ctypes.string_at(self.data, self.size)


class Variant(ctypes.Structure):
    _fields_ = (("owner", ctypes.c_void_p), ("epoch", ctypes.c_uint64), ("node", ctypes.c_uint64))


class Handle(ctypes.c_void_p):
    """A subclass, so that ctypes hands it back as a pointer and not as an int."""


def load(path: str) -> ctypes.CDLL:
    library = ctypes.CDLL(path)
    for result, names in {
        Handle: "scan_new rows_open rows_close variant_open variant_close",
        Bytes: "rows_json variant_decimal variant_bytes variant_uuid variant_key",
        Variant: "rows_variant variant_at",
        ctypes.c_bool: "rows_next rows_is_null variant_bool",
        ctypes.c_int64: "variant_i64 variant_length variant_time variant_timestamp",
        ctypes.c_double: "variant_f64",
        ctypes.c_char_p: "error_message",
    }.items():
        for name in names.split():
            getattr(library, f"creak_{name}").restype = result
    return library


def numbers(data: bytes, width: int, count: int) -> tuple[list[int], bytes]:
    return [int.from_bytes(data[i * width : (i + 1) * width], "little") for i in range(count)], data[count * width :]


def signed(data: bytes) -> int:
    return int.from_bytes(data, "little", signed=True)


def split_metadata(data: bytes) -> tuple[list[bytes], bytes]:
    width = (data[0] >> 6) + 1
    [count], data = numbers(data[1:], width, 1)
    offsets, data = numbers(data, width, count + 1)
    return [data[offsets[i] : offsets[i + 1]] for i in range(count)], data[offsets[-1] :]


def decode_primitive(kind: int, data: bytes) -> tuple[int, Any]:
    if kind <= 2:
        return [(NULL, None), (BOOLEAN, True), (BOOLEAN, False)][kind]
    if kind in INTEGER_SIZES:
        return kind, signed(data[: INTEGER_SIZES[kind]])
    if kind in DECIMAL_SIZES:
        return kind, (data[1 : 1 + DECIMAL_SIZES[kind]], data[0])
    if kind in NANOS_PER_UNIT:
        return kind, signed(data[:8]) * NANOS_PER_UNIT[kind]
    if kind in (DOUBLE, FLOAT):
        return kind, struct.unpack_from("<d" if kind == DOUBLE else "<f", data)[0].hex()
    return kind, data[:16] if kind == UUID else data[4 : 4 + signed(data[:4])]


def decode(keys: list[bytes], data: bytes) -> tuple[int, Any]:
    basic, header, data = data[0] & 3, data[0] >> 2, data[1:]
    if basic < 2:
        return (STRING, data[:header]) if basic else decode_primitive(header, data)
    is_object = basic == 2
    [count], data = numbers(data, 4 if header & (16 if is_object else 4) else 1, 1)
    ids, data = numbers(data, (header >> 2 & 3) + 1, count * is_object)
    offsets, data = numbers(data, (header & 3) + 1, count + 1)
    values = [decode(keys, data[offset:]) for offset in offsets[:-1]]
    return (OBJECT, sorted(zip((keys[i] for i in ids), values, strict=True))) if is_object else (ARRAY, values)


def walk(value: Variant) -> tuple[int, Any]:
    tag, extra = creak.creak_variant_tag(value), ctypes.c_int32()
    if tag in (OBJECT, ARRAY):
        indices = [ctypes.c_int64(i) for i in range(creak.creak_variant_length(value))]
        values = [walk(creak.creak_variant_at(value, i)) for i in indices]
        if tag == ARRAY:
            return tag, values
        return tag, list(zip((creak.creak_variant_key(value, i).copy() for i in indices), values, strict=True))
    if tag in DECIMAL_SIZES:
        return tag, (creak.creak_variant_decimal(value, ctypes.byref(extra)).copy(), extra.value)
    if tag in NANOS_PER_UNIT:
        seconds = (creak.creak_variant_time if tag == TIME else creak.creak_variant_timestamp)(
            value, ctypes.byref(extra)
        )
        return tag, seconds * 10**9 + extra.value
    if tag in (DOUBLE, FLOAT):
        return tag, creak.creak_variant_f64(value).hex()
    if tag in (BINARY, STRING, UUID):
        return tag, (creak.creak_variant_uuid if tag == UUID else creak.creak_variant_bytes)(value).copy()
    getters = {NULL: lambda _: None, BOOLEAN: creak.creak_variant_bool, DATE: creak.creak_variant_date}
    return tag, getters.get(tag, creak.creak_variant_i64)(value)


def read(path: Path, getter: Any) -> Any:
    """The values of the column `var`, or the error's code and message."""
    scan = creak.creak_scan_new(None)
    creak.creak_scan_add_path(scan, bytes(path))
    column = creak.creak_scan_select(scan, b"var")
    rows = creak.creak_rows_open(scan)
    creak.creak_scan_free(scan)
    values = []
    while creak.creak_rows_next(rows):
        values.append(None if creak.creak_rows_is_null(rows, column) else getter(rows, column))
    error = creak.creak_rows_close(rows)
    return (creak.creak_error_code(error), creak.creak_error_message(error)) if error else values


def shredded_cases(folder: Path) -> Iterator[tuple[str, bool]]:
    for case in json.loads((folder / "cases.json").read_text()):
        if "parquet_file" not in case:
            continue
        name = case["parquet_file"]
        found = read(folder / name, lambda *at: walk(creak.creak_rows_variant(*at)))
        is_refused = isinstance(found, tuple) and found[0] == READ_INVALID
        if "error_message" in case:
            yield f"{name}: {found}", is_refused
            continue
        files = case.get("variant_files") or [case["variant_file"]]
        expected = [file and decode(*split_metadata((folder / file).read_bytes())) for file in files]
        yield f"{name}: {found}, not {expected}", found == expected or (is_refused and "INVALID" in name)


def encoded_pairs(folder: Path) -> Iterator[tuple[str, bool]]:
    for path in sorted(folder.glob("*.value")):
        metadata, data = path.with_suffix(".metadata").read_bytes(), path.read_bytes()
        value = Variant()
        spans = [Bytes(ctypes.cast(part, ctypes.c_void_p), len(part)) for part in (metadata, data)]
        error = creak.creak_variant_open(*spans, ctypes.byref(value))
        found = creak.creak_error_message(error) if error else walk(value)
        is_equal = found == decode(split_metadata(metadata)[0], data)
        yield f"{path.name}: {found}", is_equal and not creak.creak_variant_close(value)


def random_json(rng: random.Random, depth: int) -> Any:
    kind = rng.randrange(3) if depth else 0
    if kind == 0:
        return rng.choice([None, True, rng.randrange(-999, 999), rng.random(), "é" * rng.randrange(200)])
    items = [random_json(rng, depth - 1) for _ in range(rng.choice([0, 1, 3, 300 if depth == 1 else 5]))]
    return items if kind == 1 else {f"k{rng.randrange(2 * len(items) + 1)}": item for item in [*items, 0]}


def duckdb_files(folder: Path) -> Iterator[tuple[str, bool]]:
    """DuckDB chooses what to shred. Objects are never empty here: it would shred them to a group without columns, which
    it cannot read back."""
    for seed in range(12):
        rng = random.Random(seed)
        values = [{"id": i, "a": random_json(rng, seed % 4)} if seed < 8 else random_json(rng, 3) for i in range(20)]
        path = folder / f"{seed}.parquet"
        query = f"COPY (SELECT unnest(?)::JSON::VARIANT AS var) TO '{path}'"
        duckdb.execute(query, [[json.dumps(value) for value in values]])
        found = read(path, lambda *at: json.loads(creak.creak_rows_json(*at).copy()))
        yield f"seed {seed}: {str(found)[:300]}", found == values


def report(title: str, results: Iterator[tuple[str, bool]]) -> bool:
    all_results = list(results)
    failures = [text for text, passed in all_results if not passed]
    print(*failures, f"{title}: {len(all_results) - len(failures)} of {len(all_results)}", sep="\n")
    return bool(all_results) and not failures


creak, public = load(sys.argv[1]), Path(sys.argv[2])
with tempfile.TemporaryDirectory() as scratch:
    verdicts = [
        report("shredded_variant", shredded_cases(public / "shredded_variant")),
        report("variant", encoded_pairs(public / "variant")),
        report("written by DuckDB", duckdb_files(Path(scratch))),
    ]
sys.exit(not all(verdicts))
