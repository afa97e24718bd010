"""Takes a Parquet file apart and puts it together again, so that one thing in it can be made wrong."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

from kit.spec import PageType
from kit.thrift import Struct, decode, encode

MAGIC = b"PAR1"


@dataclass(eq=False)
class Page:
    header: Struct
    body: bytes = b""
    start: int = 0  # of the header, in the bytes that were parsed
    body_start: int = 0

    @property
    def is_data(self) -> bool:
        return self.header.type in (PageType.DATA_PAGE, PageType.DATA_PAGE_V2)

    @property
    def end(self) -> int:
        return self.body_start + len(self.body)

    @property
    def details(self) -> Struct:
        """The header's part for a data or dictionary page."""
        part: Struct = self.header.data_page_header or self.header.data_page_header_v2
        return part or self.header.dictionary_page_header

    def store(self, body: bytes) -> Page:
        """Replaces the stored bytes as a faulty writer would: their size and checksum agree with them."""
        self.body, self.header.compressed_page_size = body, len(body)
        if self.header.crc is not None:
            self.header.crc = (zlib.crc32(body) ^ 1 << 31) - (1 << 31)
        return self

    def rewrite(self, body: bytes) -> Page:
        """Likewise for a page that is not compressed, and so has one size."""
        self.header.uncompressed_page_size = len(body)
        return self.store(body)

    def compress(self, compressor: Callable[[bytes], bytes]) -> Page:
        v2 = self.header.data_page_header_v2
        levels = v2.repetition_levels_byte_length + v2.definition_levels_byte_length if v2 else 0
        return self.store(self.body[:levels] + compressor(self.body[levels:]))


@dataclass(eq=False)
class Chunk:
    row_group: int
    entry: Struct  # ColumnChunk
    pages: list[Page] = field(default_factory=list)
    offset_index: Struct | None = None
    column_index: Struct | None = None
    bloom_filter: bytes = b""  # header and bits

    @property
    def meta(self) -> Struct:
        meta: Struct = self.entry.meta_data
        return meta

    @property
    def column(self) -> str:
        names = self.meta.path_in_schema
        return ".".join(name if isinstance(name, str) else name.decode(errors="backslashreplace") for name in names)

    @property
    def data_pages(self) -> list[Page]:
        return [page for page in self.pages if page.is_data]

    def append_pages(self, data: bytearray, relocate: bool) -> None:
        start, starts, saved = len(data), [], 0
        for page in self.pages:
            starts += [len(data)] * page.is_data
            data += encode(page.header) + page.body
            saved += max(page.header.uncompressed_page_size or 0, 0) - len(page.body)
        has_dictionary = self.pages and self.pages[0].header.type == PageType.DICTIONARY_PAGE
        self.meta.dictionary_page_offset = start if has_dictionary else None
        self.meta.data_page_offset = starts[0] if has_dictionary and starts else start
        self.meta.total_compressed_size = len(data) - start
        self.meta.total_uncompressed_size = len(data) - start + saved
        if self.offset_index and relocate:
            for location, page, offset in zip(self.offset_index.page_locations, self.data_pages, starts, strict=False):
                location.offset, location.compressed_page_size = offset, len(encode(page.header)) + len(page.body)


def _append(data: bytearray, part: bytes) -> tuple[int, int]:
    data += part
    return len(data) - len(part), len(part)


@dataclass
class File:
    footer: Struct
    chunks: list[Chunk]
    raw: bytes = b""
    footer_start: int = 0

    @classmethod
    def parse(cls, raw: bytes) -> File:
        """Of a sound file. A page or an index that cannot be found is a ValueError."""
        footer_start = len(raw) - 8 - int.from_bytes(raw[-8:-4], "little")
        footer = decode("FileMetaData", raw, footer_start)[0]
        chunks = [Chunk(index, entry) for index, group in enumerate(footer.row_groups) for entry in group.columns]
        for chunk in chunks:
            _parse_chunk(chunk, raw)
        return cls(footer, chunks, raw, footer_start)

    def chunk(self, row_group: int, column: str) -> Chunk:
        return next(chunk for chunk in self.chunks if (chunk.row_group, chunk.column) == (row_group, column))

    def element(self, name: str) -> Struct:
        """The first element of the schema with that name."""
        found: Struct = next(element for element in self.footer.schema if element.name in (name, name.encode()))
        return found

    def patched(self, offset: int, new: bytes) -> bytes:
        """The original bytes, overwritten in one place."""
        return self.raw[:offset] + new + self.raw[offset + len(new) :]

    def flipped(self, offset: int, bit: int) -> bytes:
        return self.patched(offset, bytes([self.raw[offset] ^ 1 << bit]))

    def with_footer(self, data: bytes | None = None) -> bytes:
        """The original data, or `data`, under the footer as it was edited."""
        footer = encode(self.footer)
        return (data or self.raw[: self.footer_start]) + footer + struct.pack("<I", len(footer)) + MAGIC

    def rebuilt(self, relocate: bool = True) -> bytes:
        """The pages, indexes and filters as they were edited, under a footer whose offsets and sizes fit them. So do
        those of the offset indexes, unless `relocate` is false. The footer may be edited further for `with_footer`."""
        data = bytearray(MAGIC)
        for index, group in enumerate(self.footer.row_groups):
            chunks, group.file_offset = [chunk for chunk in self.chunks if chunk.row_group == index], len(data)
            for chunk in chunks:
                chunk.append_pages(data, relocate)
            group.total_byte_size = sum(chunk.meta.total_uncompressed_size for chunk in chunks)
            group.total_compressed_size = len(data) - group.file_offset
        for chunk in self.chunks:
            entry = chunk.entry
            if chunk.bloom_filter:
                chunk.meta.bloom_filter_offset, chunk.meta.bloom_filter_length = _append(data, chunk.bloom_filter)
            if chunk.column_index:
                entry.column_index_offset, entry.column_index_length = _append(data, encode(chunk.column_index))
            if chunk.offset_index:
                entry.offset_index_offset, entry.offset_index_length = _append(data, encode(chunk.offset_index))
        self.raw, self.footer_start = self.with_footer(bytes(data)), len(data)
        return self.raw


def _parse_chunk(chunk: Chunk, raw: bytes) -> None:
    offset = min(filter(None, [chunk.meta.dictionary_page_offset, chunk.meta.data_page_offset]), default=0)
    end = offset + chunk.meta.total_compressed_size
    while 0 < offset < end and (raw[offset] or any(raw[offset:end])):  # zeros may pad a chunk
        header, body_start = decode("PageHeader", raw, offset)
        if header.compressed_page_size is None or not 0 <= header.compressed_page_size < len(raw) - body_start:
            raise ValueError(f"the page at offset {offset} has no size that fits the file")
        chunk.pages.append(Page(header, raw[body_start : body_start + header.compressed_page_size], offset, body_start))
        offset = body_start + header.compressed_page_size
    if chunk.entry.offset_index_offset:
        chunk.offset_index = decode("OffsetIndex", raw, chunk.entry.offset_index_offset)[0]
    if chunk.entry.column_index_offset:
        chunk.column_index = decode("ColumnIndex", raw, chunk.entry.column_index_offset)[0]
    if start := chunk.meta.bloom_filter_offset:
        header, bits = decode("BloomFilterHeader", raw, start)
        chunk.bloom_filter = raw[start : bits + header.numBytes]
