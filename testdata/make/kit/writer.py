"""A small Parquet writer for any schema and encoding, and a shortcut to pyarrow's for statistics and indexes."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kit import encodings
from kit.layout import Chunk, File, Page
from kit.schema import Entry, Node, add_converted_type, parse_schema, shred
from kit.spec import Codec, Encoding, PageType
from kit.thrift import Struct

if TYPE_CHECKING:  # imported where it is used, since the conformance kit writes files without it
    import pyarrow as pa

DICTIONARY_ENCODINGS = (Encoding.PLAIN_DICTIONARY, Encoding.RLE_DICTIONARY)


@dataclass(frozen=True)
class Style:
    """How to write. A column's encoding may be a sequence, with one for each page and the last for the rest."""

    group_rows: int = 1 << 30
    page_rows: int = 1 << 30
    page_entries: int = 0  # if set, pages are cut after this many entries, also inside a row
    version: int = 1
    codec: Codec = Codec.UNCOMPRESSED
    crc: bool = True
    converted_types: bool = False
    offset_index: bool = False
    level_encoding: Encoding = Encoding.RLE
    encoding: Encoding = Encoding.PLAIN
    encodings: Mapping[str, Encoding | Sequence[Encoding]] = field(default_factory=dict)


def compress(data: bytes, codec: Codec) -> bytes:
    if codec == Codec.UNCOMPRESSED:
        return data
    if codec == Codec.LZ4:  # in Hadoop's framing
        block = compress(data, Codec.LZ4_RAW)
        return struct.pack(">II", len(data), len(block)) + block
    import pyarrow as pa

    return bytes(pa.compress(data, codec.name.lower(), asbytes=True))


def _page(kind: PageType, body: bytes, style: Style, **details: Struct) -> Page:
    page = Page(Struct("PageHeader", type=kind, crc=0 if style.crc else None, **details)).rewrite(body)
    return page.compress(lambda data: compress(data, style.codec))


def _levels(levels: Sequence[int], most: int, style: Style) -> bytes:
    if most == 0:
        return b""
    if style.level_encoding == Encoding.BIT_PACKED:
        return encodings.pack_bits_msb(levels, most.bit_length())
    runs = encodings.hybrid(levels, most.bit_length())
    return encodings.prefixed(runs) if style.version == 1 else runs


def data_page(leaf: Node, entries: Sequence[Entry], encoding: int, values: bytes, style: Style) -> Page:
    """The levels of `entries`, followed by `values`, which are already encoded."""
    repetition = _levels([entry.repetition for entry in entries], leaf.max_repetition, style)
    definition = _levels([entry.definition for entry in entries], leaf.max_definition, style)
    body = repetition + definition + values
    if style.version == 1:
        v1 = Struct("DataPageHeader", num_values=len(entries), encoding=encoding)
        v1.definition_level_encoding = v1.repetition_level_encoding = style.level_encoding
        return _page(PageType.DATA_PAGE, body, style, data_page_header=v1)
    v2 = Struct("DataPageHeaderV2", num_values=len(entries), encoding=encoding)
    v2.num_nulls = sum(entry.definition < leaf.max_definition for entry in entries)
    v2.num_rows = sum(entry.repetition == 0 for entry in entries)
    v2.repetition_levels_byte_length, v2.definition_levels_byte_length = len(repetition), len(definition)
    return _page(PageType.DATA_PAGE_V2, body, style, data_page_header_v2=v2)


def dictionary_page(leaf: Node, values: Sequence[Any], style: Style, encoding: int = Encoding.PLAIN) -> Page:
    details = Struct("DictionaryPageHeader", num_values=len(values), encoding=encoding)
    body = encodings.plain(values, leaf.element.type)
    return _page(PageType.DICTIONARY_PAGE, body, style, dictionary_page_header=details)


def _pages(leaf: Node, parts: Sequence[Sequence[Entry]], style: Style) -> list[Page]:
    chosen = style.encodings.get(leaf.column, style.encoding)
    each = [chosen] if isinstance(chosen, Encoding) else chosen
    dictionary: dict[str, Any] = {}  # by repr, which tells -0.0 from 0.0 and makes NaN equal to itself
    pages = []
    for number, entries in enumerate(parts):
        encoding = each[min(number, len(each) - 1)]
        values = [entry.value for entry in entries if entry.definition == leaf.max_definition]
        if encoding in DICTIONARY_ENCODINGS:
            dictionary.update((repr(value), value) for value in values)
            data = encodings.indices([list(dictionary).index(repr(value)) for value in values], len(dictionary))
        else:
            data = encodings.encode_values(values, leaf.element.type, encoding)
        pages.append(data_page(leaf, entries, encoding, data, style))
    if each[0] in DICTIONARY_ENCODINGS:
        own = Encoding.PLAIN if each[0] == Encoding.RLE_DICTIONARY else Encoding.PLAIN_DICTIONARY
        pages.insert(0, dictionary_page(leaf, list(dictionary.values()), style, own))
    return pages


def _slices(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _chunk(row_group: int, leaf: Node, rows: Sequence[list[Entry]], style: Style) -> Chunk:
    parts: Sequence[Sequence[Entry]] = [[e for row in part for e in row] for part in _slices(rows, style.page_rows)]
    if style.page_entries:
        parts = _slices([entry for part in parts for entry in part], style.page_entries)
    pages = _pages(leaf, parts, style)
    meta = Struct("ColumnMetaData", type=leaf.element.type, path_in_schema=list(leaf.path), codec=style.codec)
    meta.encodings = sorted({style.level_encoding, *(page.details.encoding for page in pages)})
    meta.num_values = sum(map(len, parts))
    chunk = Chunk(row_group, Struct("ColumnChunk", file_offset=0, meta_data=meta), pages)
    if style.offset_index:
        locations = [Struct("PageLocation", first_row_index=row) for row in range(0, len(rows), style.page_rows)]
        chunk.offset_index = Struct("OffsetIndex", page_locations=locations)
    return chunk


def write(schema: str, rows: Sequence[Any], style: Style | None = None) -> bytes:
    """See kit.schema for the notation of both. `File.parse` opens the result for editing."""
    root, style = parse_schema(schema), style or Style()
    footer = Struct("FileMetaData", version=1, num_rows=len(rows), row_groups=[], created_by="creak testdata")
    footer.schema = [node.element for node in root.walk()]
    for element in footer.schema if style.converted_types else []:
        add_converted_type(element)
    file = File(footer, [])
    for index, part in enumerate(_slices(rows, style.group_rows)):
        chunks = [_chunk(index, leaf, [shred(root, leaf, row) for row in part], style) for leaf in root.leaves()]
        footer.row_groups.append(Struct("RowGroup", columns=[chunk.entry for chunk in chunks], num_rows=len(part)))
        file.chunks += chunks
    return file.rebuilt()


def write_with_pyarrow(table: pa.Table, **options: Any) -> bytes:
    """With page checksums, and without compression or ARROW:schema, unless `options` say otherwise."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **{"compression": "none", "write_page_checksum": True, "store_schema": False} | options)
    return bytes(sink.getvalue().to_pybytes())
