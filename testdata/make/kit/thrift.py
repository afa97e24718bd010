"""Thrift's compact protocol, with the field names of parquet.thrift. Nothing is validated, so anything can be wrong."""

from __future__ import annotations

import io
from typing import Any

from kit.spec import STRUCTS

TRUE, FALSE, I8, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT = range(1, 13)
WIRES = {"bool": TRUE, "i8": I8, "i16": I16, "i32": I32, "i64": I64, "double": DOUBLE, "binary": BINARY}


def wire_of(kind: str) -> int:
    return LIST if kind.startswith("[") else WIRES.get(kind, STRUCT)


class Struct:
    """Fields are attributes. An absent one reads as None, and assigning None removes one."""

    _kind: str
    _fields: dict[int, tuple[str, Any]]

    def __init__(self, kind: str = "Empty", /, **fields: Any) -> None:
        self.__dict__.update(_kind=kind, _fields={})
        for name, value in fields.items():
            setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in STRUCTS[self._kind]:
            raise AttributeError(name)
        return self._fields.get(STRUCTS[self._kind][name][0], ("", None))[1]

    def __setattr__(self, name: str, value: Any) -> None:
        self.put(*STRUCTS[self._kind][name], value)

    def put(self, number: int, kind: str, value: Any) -> Struct:
        """Sets any field to any type, such as "i32" or "[binary]". A Raw value is written as it is."""
        self._fields.pop(number, None)
        if value is not None:
            self._fields[number] = (kind, value)
        return self


class Raw(bytes):
    """A value that is already encoded."""


def varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def zigzag(number: int) -> bytes:
    return varint(number << 1 if number >= 0 else ~(number << 1))


def encode(value: Any, kind: str = "Empty") -> bytes:
    wire = wire_of(kind)
    if isinstance(value, Raw) or wire == DOUBLE:
        return bytes(value)
    if wire == TRUE:
        return bytes([TRUE if value else FALSE])
    if wire == I8:
        return bytes([value & 0xFF])
    if wire in (I16, I32, I64):
        return zigzag(value)
    if wire == BINARY:
        data = value.encode() if isinstance(value, str) else bytes(value)
        return varint(len(data)) + data
    if wire == LIST:
        head = bytes([min(len(value), 15) << 4 | wire_of(kind[1:-1])]) + varint(len(value)) * (len(value) >= 15)
        return head + b"".join(encode(item, kind[1:-1]) for item in value)
    return _encode_fields(value)


def _encode_fields(struct: Struct) -> bytes:
    out, last = b"", 0
    for number, (kind, value) in sorted(struct._fields.items()):
        wire = (TRUE if value else FALSE) if kind == "bool" else wire_of(kind)
        out += bytes([(number - last) << 4 | wire]) if 0 < number - last < 16 else bytes([wire]) + zigzag(number)
        out += b"" if kind == "bool" else encode(value, kind)
        last = number
    return out + b"\0"


def _read_varint(source: io.BytesIO) -> int:
    number = shift = 0
    while (byte := source.read(1)[0]) > 0x7F:
        number |= (byte & 0x7F) << shift
        shift += 7
    return number | byte << shift


def _kind_on_wire(wire: int, expected: str = "Empty") -> str:
    """Writers give some fields another type than parquet.thrift does."""
    if wire == wire_of(expected):
        return expected
    return {FALSE: "bool", LIST: "[Empty]", STRUCT: "Empty", **{number: kind for kind, number in WIRES.items()}}[wire]


def _read_struct(source: io.BytesIO, kind: str) -> Struct:
    struct, number, known = Struct(kind), 0, dict(STRUCTS[kind].values())
    while head := source.read(1)[0]:
        number = number + (head >> 4) if head >> 4 else _read(source, "i16")
        found, start = _kind_on_wire(head & 15, known.get(number, "Empty")), source.tell()
        value = head & 15 == TRUE if found == "bool" else _read(source, found)
        if found == "[Empty]":  # a list of an unknown field, whose elements may have any type
            value = Raw(source.read(source.tell() - source.seek(start)))
        struct.put(number, found, value)
    return struct


def _read(source: io.BytesIO, kind: str) -> Any:
    wire = wire_of(kind)
    if wire == TRUE:
        return source.read(1)[0] == TRUE
    if wire == I8:
        return source.read(1)[0]
    if wire in (I16, I32, I64):
        number = _read_varint(source)
        return (number >> 1) ^ -(number & 1)
    if wire in (DOUBLE, BINARY):
        return source.read(8 if wire == DOUBLE else _read_varint(source))
    if wire == LIST:
        head = source.read(1)[0]
        count = head >> 4 if head >> 4 < 15 else _read_varint(source)
        return [_read(source, _kind_on_wire(head & 15, kind[1:-1])) for _ in range(count)]
    return _read_struct(source, kind)


def decode(kind: str, data: bytes, offset: int = 0) -> tuple[Struct, int]:
    """A struct, and the offset of its end. Fields that are unknown are kept. Sets and maps, which Parquet does not
    use, are refused."""
    source = io.BytesIO(data)
    source.seek(offset)
    try:
        return _read_struct(source, kind), source.tell()
    except (LookupError, OverflowError, RecursionError):
        raise ValueError(f"no {kind} can be parsed at offset {offset}") from None
