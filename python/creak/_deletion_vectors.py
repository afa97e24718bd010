"""Deletion vectors, which Delta and Iceberg store alike: a length, a magic number, Roaring bitmaps and a CRC."""

from __future__ import annotations

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ._errors import finding
from ._library import native
from ._table_files import invalid, parsing

MAGIC, PUFFIN_MAGIC = b"\xd1\xd3\x39\x64", b"PFA1"
WITH_RUNS, WITHOUT_RUNS = 12347, 12346  # the cookies of RoaringFormatSpec
CONTAINER_BYTES, MOST_IN_ARRAY, FEWEST_WITH_OFFSETS = 8192, 4096, 4
Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def from_z85(text: str) -> bytes:
    groups = (text[at : at + 5] for at in range(0, len(text), 5))
    return b"".join(sum(Z85.index(group[4 - i]) * 85**i for i in range(5)).to_bytes(4) for group in groups)


class Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return values


def stored_vector(data: bytes, offset: int, file: str) -> bytes:
    """The one that starts at `offset`, without its length and CRC."""
    cursor = Cursor(data, offset)
    vector, expected = cursor.take(f">{cursor.take('>I')[0]}sI")
    if (computed := zlib.crc32(vector)) != expected:
        text = (
            f"CRC mismatch in the deletion vector at offset {offset}: expected {expected:x} but computed {computed:x}"
        )
        error = finding(native.REASON_CRC_MISMATCH, text, file)
        error.offset, error.advice = offset, "Restore the file: without it, the deleted rows are not known."
        raise error
    return bytes(vector)


def container(cursor: Cursor, count: int, has_runs: bool) -> int:
    """Its 65536 bits."""
    if has_runs:
        runs, bits = cursor.take(f"<{2 * cursor.take('<H')[0]}H"), 0
        for start, more in zip(runs[::2], runs[1::2]):
            bits |= ((2 << more) - 1) << start
        return bits
    if count > MOST_IN_ARRAY:
        return int.from_bytes(cursor.take(f"{CONTAINER_BYTES}s")[0], "little")
    bitmap = bytearray(CONTAINER_BYTES)
    for position in cursor.take(f"<{count}H"):
        bitmap[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(bitmap, "little")


def containers(cursor: Cursor) -> Iterator[tuple[int, int]]:
    """The key and the bits of each container of one 32-bit bitmap."""
    cookie, more = cursor.take("<HH")
    if cookie not in (WITH_RUNS, WITHOUT_RUNS):
        raise ValueError(f"{cookie} is not the cookie of a Roaring bitmap")
    count = more + 1 if cookie == WITH_RUNS else cursor.take("<I")[0]
    run_flags = int.from_bytes(cursor.take(f"{(count + 7) // 8}s")[0], "little") if cookie == WITH_RUNS else 0
    headers = cursor.take(f"<{2 * count}H")
    if cookie == WITHOUT_RUNS or count >= FEWEST_WITH_OFFSETS:
        cursor.take(f"{4 * count}x")
    for index in range(count):
        yield headers[2 * index], container(cursor, headers[2 * index + 1] + 1, bool(run_flags >> index & 1))


def live_mask(vector: bytes, rows: int, cardinality: int) -> Any:
    """Raises ValueError or struct.error unless the vector deletes `cardinality` of the `rows`."""
    cursor, deleted = Cursor(vector), bytearray((rows // 65536 + 1) * CONTAINER_BYTES)
    magic, buckets = cursor.take("<4sQ")
    if magic != MAGIC:
        raise ValueError(f"its magic number is {magic.hex()}")
    for _ in range(buckets):
        (bucket,) = cursor.take("<I")
        for key, bits in containers(cursor):
            first = bucket << 32 | key << 16
            if first + bits.bit_length() > rows:
                raise ValueError(f"it deletes row {first + bits.bit_length() - 1} of a file with {rows} rows")
            deleted[first // 8 : first // 8 + CONTAINER_BYTES] = bits.to_bytes(CONTAINER_BYTES, "little")
    mask = pa.Array.from_buffers(pa.bool_(), rows, [None, pa.py_buffer(deleted)])
    if mask.true_count != cardinality:
        raise ValueError(f"it deletes {mask.true_count} rows, and the table says {cardinality}")
    return pc.invert(mask)


def check_puffin(data: bytes, file: str) -> None:
    """Its magic numbers, and the CRC of each vector that its footer lists."""
    with parsing("The Puffin file", file):
        length, flags, last_magic = struct.unpack("<II4s", data[-12:])
        footer = data[-16 - length : -12]
        if {data[:4], footer[:4], last_magic} != {PUFFIN_MAGIC}:
            raise invalid("Not a Puffin file: a magic number is missing", file)
        is_compressed = flags & 1
        payload = pa.input_stream(pa.py_buffer(footer[4:]), compression="lz4" if is_compressed else None)
        try:
            blobs = json.loads(payload.read())["blobs"]
        except OSError as error:
            raise ValueError(error) from error
        for blob in blobs:
            if blob["type"] == "deletion-vector-v1":
                stored_vector(data, blob["offset"], file)
