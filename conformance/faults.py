"""The faults that can be put into any sound file. Those that need a part which the file lacks are left out."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

import evidence
from kit.layout import MAGIC, Chunk, File, Page
from kit.spec import Codec, Encoding, PageType, Type
from kit.thrift import Struct, encode

ANY = "*"
SECTOR = 512
INVALID = ("read-invalid",)
MISMATCH = (*INVALID, "schema-incompatible")
UNKNOWN = (*INVALID, "unsupported")  # a changed number may be one that a later format defines, or lie past a limit
NOT_NEEDED = (*INVALID, "ok")  # a full read can do without the part


class Place(NamedTuple):
    """A part is empty where the fault has none, and ANY where it does not settle one."""

    row_group: str = ""
    column: str = ""
    page: str = ""


NOWHERE, ANYWHERE = Place(), Place(ANY, ANY, ANY)


@dataclass(frozen=True)
class Fault:
    name: str
    what: str
    data: bytes
    place: Place = NOWHERE
    codes: tuple[str, ...] = INVALID
    knowable: evidence.Knowable = "yes"


def at(chunk: Chunk, page: Page | None = None) -> Place:
    if page and page.is_data:
        return Place(str(chunk.row_group), chunk.column, str(chunk.data_pages.index(page)))
    is_dictionary = page and page.header.type == PageType.DICTIONARY_PAGE
    return Place(str(chunk.row_group), chunk.column, "dictionary" if is_dictionary else ANY)


def _pages(file: File) -> list[tuple[Chunk, Page]]:
    """Those with values, in the file's order."""
    pages = [(chunk, page) for chunk in file.chunks for page in chunk.pages if page.details and page.details.num_values]
    return sorted(((chunk, page) for chunk, page in pages if page.body), key=lambda pair: pair[1].start)


def _over(file: File, start: int, end: int) -> Place:
    """What the pages between two offsets have in common."""
    places = [at(chunk, page) for chunk in file.chunks for page in chunk.pages if page.start < end and start < page.end]
    shared = next((index for index in range(3) if len({place[index] for place in places}) != 1), 3)
    return Place(*places[0][:shared], *ANYWHERE[shared:]) if places else ANYWHERE


def _edited(target: Struct, field: str, value: Any, write: Callable[[], bytes]) -> bytes:
    """What `write` gives while one field is false."""
    true = getattr(target, field)
    setattr(target, field, value)
    try:
        return write()
    finally:
        setattr(target, field, true)


def envelope(file: File, rng: Random) -> Iterator[Fault]:
    raw, size, footer = file.raw, len(file.raw), file.footer_start
    cuts = {
        "empty": 0,
        "magic-only": len(MAGIC),
        "cut-in-data": rng.randint(len(MAGIC), footer),
        "cut-before-footer": footer,
        "cut-in-footer": rng.randrange(footer + 1, size - 8),
        "cut-in-trailer": size - rng.randint(1, 8),
    }
    for name, length in cuts.items():
        length -= length > len(MAGIC) and raw.endswith(MAGIC, 0, length)  # a value may be a Parquet file
        yield Fault(name, f"Only the first {length} of {size} bytes were written.", raw[:length])
    start = rng.randint(len(MAGIC), footer)
    yield Fault("tail-zeroed", f"All from byte {start} is zeros.", raw[:start].ljust(size, b"\0"))
    count = rng.randint(1, footer)
    yield Fault("start-dropped", f"The first {count} bytes are missing.", raw[count:], ANYWHERE)
    data = file.flipped(rng.randrange(4), rng.randrange(8))
    yield Fault("start-magic-flipped", "A bit is flipped in the first magic number.", data, codes=NOT_NEEDED)
    data = file.flipped(size - 1 - rng.randrange(4), rng.randrange(8))
    yield Fault("end-magic-flipped", "A bit is flipped in the last magic number.", data)
    yield Fault("padded", "Zeros pad the file to a sector's size.", raw + bytes(-size % SECTOR or SECTOR))
    yield Fault("newline-appended", "A newline follows the last magic number.", raw + b"\n")
    yield Fault("written-twice", "The file was appended to itself.", raw + raw, codes=NOT_NEEDED, knowable="maybe")
    true = size - 8 - footer
    for name, length in {"zero": 0, "short": rng.randrange(1, true), "long": size + rng.randrange(size)}.items():
        data = file.patched(size - 8, struct.pack("<I", min(length, 0xFFFFFFFF)))
        yield Fault(f"footer-length-{name}", f"The footer's length is given as {length}, and is {true}.", data)
    yield Fault("as-utf16", "A shell's redirection wrote it as UTF-16.", raw.decode("latin-1").encode("utf-16"))
    data = raw.decode(errors="replace").encode()
    yield Fault("as-utf8", "A UTF-8 decoder replaced what was not text.", data, ANYWHERE)
    data = raw.replace(b"\n", b"\r\n")
    knowable = "yes" if b"\n" in raw[footer:] else evidence.of_pages(file, data)
    if knowable == "yes":
        yield Fault("line-ends", "A transfer in text mode turned each LF into CR LF.", data, ANYWHERE)


def footer_bytes(file: File, rng: Random) -> Iterator[Fault]:
    raw, start, end = file.raw, file.footer_start, len(file.raw) - 8
    codes = (*MISMATCH, "unsupported", "ok")  # much of a footer is not needed for a read
    for number in range(1, 5):
        offset, bit = rng.randrange(start, end), rng.randrange(8)
        data, what = file.flipped(offset, bit), f"Bit {bit} of byte {offset} is flipped, in the footer."
        yield Fault(f"footer-flipped-{number}", what, data, ANYWHERE, codes, evidence.of_footer(file, data))
    for name, offset in {"start": start, "part": rng.randrange(start, end)}.items():
        data = file.patched(offset, bytes(min(SECTOR, end - offset)))
        what = f"Up to a sector of the footer is zeros, from byte {offset}."
        yield Fault(f"footer-{name}-zeroed", what, data, ANYWHERE, codes, evidence.of_footer(file, data))
    first, last = sorted(rng.sample(range(start, end), 2))
    what = f"Bytes {first} to {last - 1} of the footer"
    yield Fault("footer-part-dropped", f"{what} are missing.", raw[:first] + raw[last:], ANYWHERE, MISMATCH)
    yield Fault("footer-part-repeated", f"{what} stand twice.", raw[:last] + raw[first:], ANYWHERE, MISMATCH)


def footer_fields(file: File, rng: Random) -> Iterator[Fault]:
    footer, root = file.footer, file.footer.schema[0]

    def false(target: Struct, field: str, value: Any) -> bytes:
        return _edited(target, field, value, file.with_footer)

    yield Fault("schema-missing", "The footer has no schema.", false(footer, "schema", None))
    yield Fault("row-groups-missing", "The footer has no list of row groups.", false(footer, "row_groups", None))
    data = false(root, "num_children", (root.num_children or 0) + 1)
    yield Fault("schema-count-false", "The schema's root has one field fewer than it says.", data, codes=MISMATCH)
    total = sum(group.num_rows for group in footer.row_groups)
    data = false(footer, "num_rows", total + rng.randint(1, 99))
    yield Fault("total-rows-false", "The footer's total of rows is too high.", data, codes=NOT_NEEDED)

    if not (pages := _pages(file)):
        return
    index, groups = rng.choice(pages)[0].row_group, footer.row_groups
    group, place = groups[index], Place(str(index), ANY, ANY)
    for name, rows in {"more": group.num_rows + rng.randint(1, 9), "fewer": rng.randrange(group.num_rows or 1)}.items():
        what = f"A row group of {group.num_rows} rows is said to have {rows}."
        yield Fault(f"row-group-{name}-rows", what, false(group, "num_rows", rows), place)
    data = false(footer, "row_groups", groups[:index] + groups[index + 1 :])
    if footer.num_rows == total:
        yield Fault("row-group-dropped", f"The footer omits row group {index}, but counts its rows.", data, ANYWHERE)
    data = false(footer, "row_groups", groups[: index + 1] + groups[index:])
    yield Fault("row-group-repeated", f"The footer lists row group {index} twice.", data, ANYWHERE)
    data = false(group, "columns", group.columns[:-1])
    yield Fault("chunk-dropped", "A row group omits its last chunk.", data, place, MISMATCH)
    if len(group.columns) > 1:
        data = false(group, "columns", group.columns[1:] + group.columns[:1])
        yield Fault("chunks-rotated", "A row group lists its first chunk last.", data, place, MISMATCH)

    chunk = rng.choice(pages)[0]
    meta, first, last = chunk.meta, chunk.pages[0], chunk.pages[-1]
    offset = "dictionary_page_offset" if meta.dictionary_page_offset == first.start else "data_page_offset"
    numbers = [
        ("chunk-more-values", "num_values", meta.num_values + rng.randint(1, 9)),
        ("chunk-fewer-values", "num_values", rng.randrange(meta.num_values or 1)),
        ("chunk-offset-outside", offset, len(file.raw) + SECTOR + rng.randrange(len(file.raw))),
        ("chunk-offset-late", offset, first.start + rng.randint(1, 3)),
        ("chunk-size-short", "total_compressed_size", rng.randrange(last.start + 1, last.end) - first.start),
        ("chunk-size-long", "total_compressed_size", 2 * len(file.raw)),
        ("chunk-type-false", "type", rng.choice([kind.value for kind in Type if kind != meta.type])),
    ]
    if not any(page.header.data_page_header_v2 for page in chunk.pages):  # such a page may not be compressed at all
        numbers.append(("chunk-codec-false", "codec", (Codec.SNAPPY if meta.codec == Codec.GZIP else Codec.GZIP).value))
    for name, field, value in numbers:
        what = f"A chunk's {field} is given as {value}, and is {getattr(meta, field)}."
        yield Fault(name, what, false(meta, field, value), at(chunk), MISMATCH if field == "type" else INVALID)


def _in_pages(file: File, name: str, what: str, data: bytes, place: Place) -> Fault:
    return Fault(name, what, data, place, INVALID, evidence.of_pages(file, data))


def _flip(file: File, rng: Random, name: str, place: Place, offsets: range) -> Fault:
    offset, bit = rng.choice(offsets), rng.randrange(8)
    return _in_pages(file, name, f"Bit {bit} of byte {offset} is flipped.", file.flipped(offset, bit), place)


def _restated(
    file: File, name: str, chunk: Chunk, page: Page, part: Struct, field: str, values: Sequence[int]
) -> Iterator[Fault]:
    """With the first of the values that leaves the header as long as it is."""
    for value in values:
        header = _edited(part, field, value, lambda: encode(page.header))
        if len(header) == page.body_start - page.start:
            what = f"A page's {field} is given as {value}, and is {getattr(part, field)}."
            yield _in_pages(file, name, what, file.patched(page.start, header), at(chunk, page))
            return


def page_headers(file: File, rng: Random) -> Iterator[Fault]:
    if not (pages := _pages(file)):
        return
    for number in range(1, 4):
        chunk, page = rng.choice(pages)
        fault = _flip(file, rng, f"header-flipped-{number}", at(chunk, page), range(page.start, page.body_start))
        yield replace(fault, codes=UNKNOWN)
    for name, byte in {"zeroed": b"\0", "overwritten": b"\xff"}.items():
        chunk, page = rng.choice(pages)
        data = file.patched(page.start, byte * (page.body_start - page.start))
        yield Fault(f"header-{name}", f"A page's header is {name}.", data, at(chunk, page))
    for name, field in {"stored-size": "compressed_page_size", "size": "uncompressed_page_size", "crc": "crc"}.items():
        chunk, page = rng.choice(pages)
        if (true := getattr(page.header, field)) is not None:
            yield from _restated(file, f"page-{name}-false", chunk, page, page.header, field, [true ^ 2, true ^ 1])
    for kind, is_data in {"page": True, "dictionary": False}.items():
        if chosen := [pair for pair in pages if pair[1].is_data == is_data]:
            chunk, page = rng.choice(chosen)
            details, step = page.details, rng.randint(1, 9)
            for name, sign in {"more": 1, "fewer": -1}.items():
                counts = [max(details.num_values + sign * each, 0) for each in (step, 1)]
                yield from _restated(file, f"{kind}-{name}-values", chunk, page, details, "num_values", counts)
            for fault in _restated(file, f"{kind}-encoding-unknown", chunk, page, details, "encoding", [63]):
                yield replace(fault, codes=UNKNOWN, knowable="yes")
            if is_data:
                other = Encoding.RLE_DICTIONARY if details.encoding == Encoding.PLAIN else Encoding.PLAIN
                yield from _restated(file, "page-encoding-false", chunk, page, details, "encoding", [other.value])


def page_bodies(file: File, rng: Random) -> Iterator[Fault]:
    if not (pages := _pages(file)):
        return

    def flip(name: str) -> Fault:
        chunk, page = rng.choice(pages)
        return _flip(file, rng, name, at(chunk, page), range(page.body_start, page.end))

    for number in range(1, 5):
        yield flip(f"body-flipped-{number}")
    tries = (flip("body-flipped-unseen") for _ in range(10))
    if unseen := next((fault for fault in tries if fault.knowable == "no"), None):
        yield unseen

    first, last = pages[0][1].start, pages[-1][1].end
    for name, size in {"sector-zeroed": SECTOR, "block-zeroed": 8 * SECTOR, "sector-misplaced": SECTOR}.items():
        start = rng.randrange(first, last) // size * size
        start, end = max(start, first), min(start + size, last)
        origin = rng.randint(0, len(file.raw) - (end - start))
        is_zeroed = name.endswith("zeroed")
        data = file.patched(start, bytes(end - start) if is_zeroed else file.raw[origin : origin + end - start])
        what = f"Bytes {start} to {end - 1} are {'zeros' if is_zeroed else f'those from byte {origin}'}."
        yield _in_pages(file, name, what, data, _over(file, start, end))
    chunk, page = rng.choice(pages)
    data = file.patched(page.body_start, bytes(len(page.body)))
    yield _in_pages(file, "body-zeroed", "A page's body is zeros.", data, at(chunk, page))


def moved_bytes(file: File, rng: Random) -> Iterator[Fault]:
    if not (pages := _pages(file)):
        return
    raw = file.raw
    chunk, page = rng.choice(pages)
    start, end = sorted(rng.sample(range(page.body_start, page.end + 1), 2))
    what = f"Bytes {start} to {end - 1}, in a page's body,"
    yield Fault("bytes-dropped", f"{what} are missing.", raw[:start] + raw[end:], at(chunk, page))
    place = at(chunk, page) if end < page.end else ANYWHERE  # else the page is whole, and the next one is late
    yield _in_pages(file, "bytes-repeated", f"{what} stand twice.", raw[:end] + raw[start:], place)
    start, end = sorted(rng.sample(range(pages[0][1].start, pages[-1][1].end + 1), 2))
    what = f"Bytes {start} to {end - 1}"
    yield Fault("part-dropped", f"{what} are missing.", raw[:start] + raw[end:], _over(file, start, end))
    yield _in_pages(file, "part-repeated", f"{what} stand twice.", raw[:end] + raw[start:], ANYWHERE)
    chunk, page = rng.choice(pages)
    yield Fault("page-dropped", "A page is missing.", raw[: page.start] + raw[page.end :], at(chunk))
    place = at(chunk) if page is not chunk.pages[-1] else ANYWHERE
    yield _in_pages(file, "page-repeated", "A page stands twice.", raw[: page.end] + raw[page.start :], place)

    chunk, page = rng.choice([pair for pair in pages if pair[1].is_data] or pages)
    for name, times in {"left-out": 0, "written-twice": 2}.items() if page.is_data else ():
        copy, index = File.parse(raw), chunk.pages.index(page)
        copy.chunks[file.chunks.index(chunk)].pages[index : index + 1] *= times
        what = f"A page was {name.replace('-', ' ')}, and the footer's offsets fit that, but its counts do not."
        yield Fault(f"page-{name}", what, copy.rebuilt(), at(chunk))


def indexes(file: File, rng: Random) -> Iterator[Fault]:
    offsets: dict[str, Callable[[Chunk], int | None]] = {
        "offset-index": lambda chunk: chunk.entry.offset_index_offset,
        "column-index": lambda chunk: chunk.entry.column_index_offset,
        "bloom-filter": lambda chunk: chunk.meta.bloom_filter_offset,
    }
    for name, offset_of in offsets.items():
        if found := [(chunk, offset) for chunk in file.chunks if (offset := offset_of(chunk))]:
            chunk, offset = rng.choice(found)
            what = f"The start of a chunk's {name.replace('-', ' ')} is zeros."
            yield Fault(f"{name}-zeroed", what, file.patched(offset, bytes(3)), at(chunk), NOT_NEEDED)


FAMILIES = {
    "envelope": [envelope],
    "footer": [footer_bytes, footer_fields],
    "header": [page_headers],
    "body": [page_bodies, moved_bytes],
    "index": [indexes],
}
