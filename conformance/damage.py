#!/usr/bin/env python3
"""Turns sound Parquet files into a corpus of damaged ones, with a manifest that says what is wrong with each.

The sources are only read. The corpus has a copy of each for each fault, up to about 80. For example:

    conformance/damage.py --seed 7 --output corpus data/*.parquet
    conformance/grade.py --corpus corpus 'mine=./my-reader --print {file}'
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import evidence
from faults import FAMILIES, Fault
from kit import manifest
from kit.layout import MAGIC, Chunk, File
from kit.spec import Repetition
from kit.thrift import Struct, decode

COLUMNS = [*manifest.COLUMNS, "part", "knowable"]


def _check_chunk(chunk: Chunk, path: list[Struct], rows: int) -> None:
    if [element.name for element in path] != chunk.meta.path_in_schema or path[-1].type != chunk.meta.type:
        raise ValueError("the chunk is not of that column of the schema")
    for page in chunk.pages:
        if evidence.fails_crc(page, page.body):
            raise ValueError(f"the page at offset {page.start} fails its CRC")
        evidence.contents(chunk, page, page.body)
    values = sum(page.details.num_values for page in chunk.data_pages)
    is_flat = all(element.repetition_type != Repetition.REPEATED for element in path)
    if values != chunk.meta.num_values or values < rows or (is_flat and values != rows):
        raise ValueError(f"its pages have {values} values, and the footer says {chunk.meta.num_values} in {rows} rows")


def _check(file: File) -> None:
    """As far as can be done without decoding a value."""
    columns = evidence.leaves(file.footer)
    if any(len(group.columns) != len(columns) for group in file.footer.row_groups):
        raise ValueError("a row group has other columns than the schema")
    if file.footer.num_rows > sum(group.num_rows for group in file.footer.row_groups):  # old writers leave it at 0
        raise ValueError("the footer's total is more rows than its row groups have")
    for chunk, path in zip(file.chunks, itertools.cycle(columns)):
        try:
            _check_chunk(chunk, path, file.footer.row_groups[chunk.row_group].num_rows)
        except ValueError as error:
            raise ValueError(f"row group {chunk.row_group}, column {chunk.column!r}: {error}") from None
    spans = sorted((chunk.pages[0].start, chunk.pages[-1].end) for chunk in file.chunks if chunk.pages)
    for (_, end), (start, _) in itertools.pairwise([(0, len(MAGIC)), *spans, (file.footer_start, 0)]):
        if end > start:
            raise ValueError(f"two parts of the file claim byte {start}")
        joint = file.raw.find(MAGIC + MAGIC, end, start)
        if joint > end and 0 < int.from_bytes(file.raw[joint - 4 : joint], "little") < joint - end:  # after a footer
            raise ValueError(f"another file is joined to it at byte {joint + len(MAGIC)}")


def load(path: Path) -> File:
    """Exits with the cause, unless the file is sound and not encrypted."""
    raw = path.read_bytes()
    try:
        if raw.endswith(b"PARE"):
            sys.exit(f"{path} is encrypted, so its pages cannot be found")
        start = len(raw) - 8 - int.from_bytes(raw[-8:-4], "little")
        if not raw.startswith(MAGIC) or not raw.endswith(MAGIC) or start < len(MAGIC):
            raise ValueError("a magic number or the footer's length is wrong")
        footer = decode("FileMetaData", raw, start)[0]
        if footer.encryption_algorithm:
            sys.exit(f"{path} is encrypted, so its pages cannot be found")
        if any(entry.file_path for group in footer.row_groups for entry in group.columns):
            sys.exit(f"{path} has its chunks in other files")
        file = File.parse(raw)
        _check(file)
    except ValueError as error:
        sys.exit(f"{path} is not a sound Parquet file: {error}")
    except (AttributeError, LookupError, TypeError, MemoryError, OverflowError):  # Thrift is decoded without a check
        sys.exit(f"{path} is not a sound Parquet file: a field of its metadata is missing or malformed")
    return file


def damage(file: File, seed: int) -> Iterator[tuple[str, Fault]]:
    """Each fault with its part. They depend only on the seed and the file's bytes, and no two are alike."""
    digest = hashlib.sha256(file.raw).hexdigest()
    seen = {digest}
    for part, families in FAMILIES.items():
        for family in families:
            for fault in family(file, Random(f"{seed} {digest} {family.__name__}")):
                if (found := hashlib.sha256(fault.data).hexdigest()) not in seen:
                    seen.add(found)
                    yield part, fault


def _names(sources: list[Path]) -> list[str]:
    """Distinct also where case does not count, and free of what a shell or the manifest would trip on."""
    names: dict[str, str] = {}
    for source in sources:
        stem = re.sub(r"[^A-Za-z0-9_-]", "_", source.stem)[:100]
        candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        name = next(name for name in candidates if name.lower() not in names)
        names[name.lower()] = name
    return list(names.values())


def write_corpus(sources: list[Path], output: Path, seed: int) -> None:
    if output.exists() and any(output.iterdir()):
        sys.exit(f"{output} is not empty. A corpus needs a new or empty folder, since nothing is overwritten")
    for source in sources:  # before anything is written
        load(source)
    for folder in ("sound", "corrupt", "manifest"):
        (output / folder).mkdir(parents=True)
    lines: list[dict[str, str]] = []
    for source, name in zip(sources, _names(sources)):
        file, original, before = load(source), f"sound/{name}.parquet", len(lines) + 1
        (output / original).write_bytes(file.raw)
        lines.append({"file": original, "code": "ok", "what": f"The source, damaged with seed {seed}."})
        for part, fault in damage(file, seed):
            path = f"corrupt/{name}.{fault.name}.parquet"
            (output / path).write_bytes(fault.data)
            codes = dict.fromkeys([*fault.codes, *["ok"] * (fault.knowable != "yes")])
            line = {"file": path, "code": ",".join(codes), "original": original, "what": fault.what}
            lines.append(line | fault.place._asdict() | {"part": part, "knowable": fault.knowable})
        print(f"{original}: {len(lines) - before} faults")
    table = [COLUMNS, *([manifest.escape(({"mode": "read"} | line).get(key, "")) for key in COLUMNS] for line in lines)]
    (output / "manifest/damage.tsv").write_text("".join("\t".join(line) + "\n" for line in table), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path, metavar="SOURCE", help="a sound Parquet file")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another seed gives other faults (0)")
    options = parser.parse_args()
    try:
        write_corpus(options.sources, options.output, options.seed)
    except OSError as error:
        sys.exit(f"{error.filename or options.output}: {error.strerror}")


if __name__ == "__main__":
    main()
