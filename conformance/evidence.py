"""Whether damaged bytes give a reader any way to know, worked out from the format alone."""

from __future__ import annotations

import math
import struct
import zlib
from typing import Literal

from kit.layout import Chunk, File, Page
from kit.spec import Codec, Encoding, PageType, Repetition, Type
from kit.thrift import Struct, decode

Knowable = Literal["yes", "maybe", "no"]
_NUMBERS = {Type.INT32: "<i", Type.INT64: "<q", Type.FLOAT: "<f", Type.DOUBLE: "<d"}


def _unsnap(data: bytes) -> bytes:
    """Snappy's raw format."""
    at = next(index for index, byte in enumerate(data + b"\0") if byte < 0x80) + 1
    size, out = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data[:at])), bytearray()
    while at < len(data):
        kind, upper = data[at] & 3, data[at] >> 2
        width = (max(upper - 59, 0), 1, 2, 4)[kind]
        number, at = int.from_bytes(data[at + 1 : at + 1 + width], "little"), at + 1 + width
        if kind == 0:
            length = (number if width else upper) + 1
            out += data[at : at + length]
            at += length
            continue
        length, back = ((upper & 7) + 4, upper >> 3 << 8 | number) if kind == 1 else (upper + 1, number)
        if not 0 < back <= len(out):
            raise ValueError("a copy starts outside the output")
        out += (out[len(out) - back : len(out) - back + length] * (length // back + 1))[:length]
    if at != len(data) or len(out) != size:
        raise ValueError("the block has another size than it declares")
    return bytes(out)


def _gunzip(data: bytes) -> bytes:
    members = []
    while data:
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # gzip or zlib
        try:
            members.append(stream.decompress(data))
        except zlib.error as error:
            raise ValueError(error) from None
        if not stream.eof:
            raise ValueError("the stream is cut short")
        data = stream.unused_data
    return b"".join(members)


def contents(chunk: Chunk, page: Page, body: bytes) -> bytes | None:
    """A body without its compression, or None under a codec that is not at hand. Raises ValueError if it is broken."""
    v2 = page.header.data_page_header_v2
    levels = v2.repetition_levels_byte_length + v2.definition_levels_byte_length if v2 else 0
    if chunk.meta.codec == Codec.UNCOMPRESSED or (v2 and v2.is_compressed is False) or levels == len(body):
        return body
    if chunk.meta.codec not in (Codec.SNAPPY, Codec.GZIP):
        return None
    plain = body[:levels] + (_unsnap if chunk.meta.codec == Codec.SNAPPY else _gunzip)(body[levels:])
    if len(plain) != page.header.uncompressed_page_size:
        raise ValueError("the page has another size than its header declares")
    return plain


def fails_crc(page: Page, body: bytes) -> bool:
    return page.header.crc is not None and page.header.crc & 0xFFFFFFFF != zlib.crc32(body)


def leaves(footer: Struct) -> list[list[Struct]]:
    """For each column, the schema's elements from below the root down to it."""
    found: list[list[Struct]] = []
    waiting: list[list[Struct]] = [[]] * (footer.schema[0].num_children or 0)  # the parents of the elements to come
    for element in footer.schema[1:]:
        path = [*waiting.pop(), element]
        waiting += [path] * (element.num_children or 0)
        found += [path] * (not element.num_children and element.type is not None)
    if waiting:
        raise ValueError("the schema ends inside a group")
    return found


def _values_start(file: File, chunk: Chunk, page: Page, plain: bytes) -> int | None:
    """Of a page of PLAIN values."""
    if page.header.type == PageType.DICTIONARY_PAGE:
        return 0
    if page.details is None or page.details.encoding != Encoding.PLAIN:
        return None
    if v2 := page.header.data_page_header_v2:
        return int(v2.repetition_levels_byte_length + v2.definition_levels_byte_length)
    path = leaves(file.footer)[file.footer.row_groups[chunk.row_group].columns.index(chunk.entry)]
    kinds, start = {element.repetition_type for element in path}, 0
    for has_levels, encoding in (
        (Repetition.REPEATED in kinds, page.details.repetition_level_encoding),
        (kinds != {Repetition.REQUIRED}, page.details.definition_level_encoding),
    ):
        if has_levels and encoding != Encoding.RLE:
            return None
        start += has_levels * (4 + int.from_bytes(plain[start : start + 4], "little"))
    return start


def _bounds(statistics: Struct | None) -> list[bytes]:
    given = [statistics.min, statistics.max, statistics.min_value, statistics.max_value] if statistics else []
    return [bound for bound in given if bound]


def _could_be_written(file: File, chunk: Chunk, page: Page, before: bytes, after: bytes) -> bool:
    """Whether only PLAIN numbers differ, each without touching a bound, and nothing else describes them."""
    form, start = _NUMBERS.get(chunk.meta.type), _values_start(file, chunk, page, before)
    bounds = _bounds(chunk.meta.statistics)
    if not form or not bounds or start is None or before[:start] != after[:start]:
        return False
    if chunk.bloom_filter or file.footer.row_groups[chunk.row_group].sorting_columns:
        return False
    if chunk.meta.statistics.distinct_count is not None:
        return False
    bounds += [bound for each in chunk.data_pages for bound in _bounds(each.details.statistics)]
    if chunk.column_index:
        bounds += chunk.column_index.min_values + chunk.column_index.max_values
    width = struct.calcsize(form)
    if (len(before) - start) % width:
        return False
    marks = [struct.unpack(form, bound)[0] for bound in bounds if len(bound) == width]
    old, new = ([number for (number,) in struct.iter_unpack(form, each[start:])] for each in (before, after))
    if not page.is_data and (page.details.is_sorted or len(set(new)) < len(new)):
        return False
    changes = (sorted(pair) for pair in zip(old, new) if pair[0] != pair[1])
    # Zero counts as a bound, since signed and unsigned orders differ across it.
    return all(
        math.isfinite(low + high) and not any(low <= mark <= high for mark in [0, *marks]) for low, high in changes
    )


def _of_header(page: Page, header: bytes) -> Knowable:
    def counts(of: Struct) -> tuple[object, ...]:
        details = Page(of).details
        return of.type, of.compressed_page_size, of.uncompressed_page_size, details and details.num_values

    try:
        found, end = decode("PageHeader", header)
        is_broken = end != len(header) or counts(found) != counts(page.header) or fails_crc(Page(found), page.body)
    except (ValueError, AttributeError, TypeError):  # the last two, where a field has the wrong type
        return "yes"
    return "yes" if is_broken else "maybe"


def _of_body(file: File, chunk: Chunk, page: Page, body: bytes) -> Knowable:
    if fails_crc(page, body):
        return "yes"
    try:
        before, after = contents(chunk, page, page.body), contents(chunk, page, body)
    except ValueError:
        return "yes"
    if before is None or after is None:
        return "maybe"
    return "no" if before == after or _could_be_written(file, chunk, page, before, after) else "maybe"


def of_pages(file: File, data: bytes) -> Knowable:
    """For `data` under the file's own footer: by what now lies where each page did."""
    found: set[Knowable] = set()
    for chunk in file.chunks:
        for page in chunk.pages:
            if (header := data[page.start : page.body_start]) != file.raw[page.start : page.body_start]:
                found.add(_of_header(page, header))
            if "yes" not in found and (body := data[page.body_start : page.end]) != page.body:
                found.add(_of_body(file, chunk, page, body))
            if "yes" in found:
                return "yes"
    return "maybe" if "maybe" in found else "no"


def of_footer(file: File, data: bytes) -> Knowable:
    """For `data` in which only bytes of the footer differ."""
    try:
        footer, end = decode("FileMetaData", data[file.footer_start : -8])
    except ValueError:
        return "yes"
    required = footer.version, footer.schema, footer.num_rows, footer.row_groups
    return "yes" if None in required or file.footer_start + end < len(data) - 8 else "maybe"
