#!/usr/bin/env python3
"""Grades a Parquet reader on corrupted files: those in testdata/, or a corpus that damage.py made.

A reader is a command that prints all rows of {file} in any repeatable form, or says why it cannot on stderr and exits
with a status other than 0. For example:

    conformance/grade.py creak 'mine=./my-reader --print {file}'
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shlex
import shutil
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from kit.manifest import TESTDATA, unescape
from readers import Command, Reader, Server
from verdicts import FAILURES, VERDICTS, Case, Grade, judge, unfit

HERE = Path(__file__).resolve().parent
FAULT_CODES = {"read-invalid", "schema-incompatible"}


class Entrant(NamedTuple):
    name: str
    kind: type[Command]
    words: list[str]


CREAK = str(HERE.parent / os.environ.get("BUILD", "build") / "creak")
ADAPTERS = [
    Entrant("creak", Command, [CREAK, "cat", "--format", "jsonl", "--report", "/dev/stderr", "{file}"]),
    *(
        Entrant(name, Server, [sys.executable, str(HERE / "adapters/peer.py"), name])
        for name in ("pyarrow", "duckdb", "polars", "fastparquet")
    ),
    *(Entrant(name, Server, [str(HERE / "adapters/start"), name]) for name in ("spark", "datafusion", "hyparquet")),
]
ADAPTER_NAMES = ", ".join(adapter.name for adapter in ADAPTERS)


def load_cases(corpus: Path) -> list[Case]:
    """The files of corrupt/ that are invalid, and not only unsupported."""
    cases: list[Case] = []
    for manifest in sorted(corpus.glob("manifest/*.tsv")):
        names, *lines = (line.split("\t") for line in manifest.read_text(encoding="utf-8").split("\n"))
        cases += (dict.fromkeys(names, "") | dict(zip(names, map(unescape, cells))) for cells in lines)
    cases = [case for case in cases if case["mode"] == "read" and FAULT_CODES & {*case["code"].split(",")}]
    return [case for case in cases if case["file"].startswith("corrupt/")]


def grade(name: str, reader: Reader, corpus: Path, cases: list[Case], columns: dict[str, set[str]]) -> list[Grade]:
    files = sorted({file for case in cases for file in (case["file"], case["original"]) if file})
    runs = dict(zip(files, reader.read_all([corpus / file for file in files])))
    return [
        judge(name, case, runs[case["file"]], runs.get(case["original"]), columns[case["original"]]) for case in cases
    ]


def table_row(label: str, grades: list[Grade]) -> str:
    detected, *others = (sum(each.verdict == verdict for each in grades) for verdict in VERDICTS)
    placed = [each for each in grades if each.place_parts]
    whole = f"{sum(each.parts_named == each.place_parts for each in placed)} of {len(placed)}"
    partly = sum(0 < each.parts_named < each.place_parts for each in placed)
    return "| " + " | ".join(map(str, [label, len(grades), detected, whole, partly, *others])) + " |"


def load_expected(path: Path) -> set[tuple[str, ...]]:
    """Lines of FILE [READER [VERDICT]]."""
    lines = (line.partition("#")[0].strip() for line in path.read_text(encoding="utf-8").splitlines())
    return {tuple(line.split(maxsplit=2)) for line in lines if line}


def outcome(each: Grade, strict: bool, expected: set[tuple[str, ...]]) -> str:
    """One of "passed" and "failed", or for a grade that is listed, "known" and "fixed"."""
    fails = not each.perfect if strict else each.verdict in FAILURES
    line = (each.file, each.reader, each.verdict)
    if fails:
        return "known" if expected & {line[:1], line[:2], line} else "failed"
    return "fixed" if any(entry[:2] == line[:2] or entry == line[:1] for entry in expected) else "passed"


def write_junit(path: Path, outcomes: dict[Grade, str], refusals: dict[str, str]) -> None:
    def legal(text: str) -> str:
        return re.sub("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", "\ufffd", text)

    root = ElementTree.Element("testsuites")
    for reader in dict.fromkeys([*(each.reader for each in outcomes), *refusals]):
        suite = ElementTree.SubElement(root, "testsuite", name=reader)
        if reader in refusals:
            test = ElementTree.SubElement(suite, "testcase", classname=reader, name="prints the rows of a sound file")
            ElementTree.SubElement(test, "failure", message="not graded").text = legal(refusals[reader])
        for each in (each for each in outcomes if each.reader == reader):
            test = ElementTree.SubElement(suite, "testcase", classname=reader, name=legal(each.file))
            if tag := {"failed": "failure", "known": "skipped"}.get(outcomes[each]):
                what = "detected, but not in its place" if each.verdict == "detected" else each.verdict
                ElementTree.SubElement(test, tag, message=what).text = legal(each.message)
        for count, tag in {"tests": "testcase", "failures": "failure", "skipped": "skipped"}.items():
            suite.set(count, str(len(list(suite.iter(tag)))))
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def parse_reader(text: str) -> Entrant:
    if adapter := next((adapter for adapter in ADAPTERS if adapter.name == text), None):
        return adapter
    name, template = text.split("=", 1) if re.match(r"[\w.-]+=", text) else ("", text)
    serves = template.startswith("serve:")
    words = shlex.split(template.removeprefix("serve:"))
    if not words or (not serves and "{file}" not in template):
        raise argparse.ArgumentTypeError(f"{text!r} has no {{file}}, and is none of {ADAPTER_NAMES}")
    return Entrant(name or re.sub(r"[^\w.-]", "_", Path(words[0]).name), Server if serves else Command, words)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("readers", nargs="+", type=parse_reader, metavar="READER", help=f"[NAME=][serve:]COMMAND, or {ADAPTER_NAMES}")
    add("--corpus", type=Path, default=TESTDATA, metavar="DIR", help="a folder that damage.py wrote (testdata/)")
    add("--only", type=re.compile, default="", metavar="REGEX", help="grade only the files whose path matches")
    add("--timeout", type=float, default=20, metavar="SECONDS", help="then a reader has hung (20)")
    add("--jobs", type=int, default=os.cpu_count() or 1, help="files at a time (one for each core)")
    add("--details", type=Path, metavar="PATH", help="write each verdict and message as JSON lines")
    add("--junit", type=Path, metavar="PATH", help="write the results as JUnit XML")
    add("--expect", type=Path, metavar="FILE", help="exit with 1 on a failure that FILE does not list")
    add("--strict", action="store_true", help="exit with 1 unless every fault is detected and placed")
    options = parser.parse_intermixed_args()
    if options.jobs < 1 or not options.timeout > 0:
        parser.error("--jobs and --timeout must be positive")
    if len({entrant.name for entrant in options.readers}) < len(options.readers):
        parser.error("two readers have the same name; write NAME=COMMAND")
    if missing := [entrant.words[0] for entrant in options.readers if not shutil.which(entrant.words[0])]:
        sys.exit(f"Cannot run {missing[0]}")
    return options


def main(options: argparse.Namespace) -> int:
    expected = load_expected(options.expect) if options.expect else set()
    cases, columns = load_cases(options.corpus), defaultdict(set)
    for case in cases:
        columns[case["original"]].add(case["column"])
    if not (cases := [case for case in cases if options.only.search(case["file"])]):
        sys.exit(f"No manifest in {options.corpus} has a corrupted file that matches {options.only.pattern!r}")
    headings = ["Reader", "Files", "Detected", "Whole place", "Part of place", *map(str.capitalize, VERDICTS[1:])]
    print("| " + " | ".join(headings) + " |\n|---" + "|--:" * (len(headings) - 1) + "|", flush=True)
    outcomes: dict[Grade, str] = {}
    refusals = {}
    for name, kind, words in options.readers:
        with contextlib.closing(Reader(kind, words, options.timeout, options.jobs)) as reader:
            if why := unfit(reader):
                refusals[name] = why
                print(f"{name} is not graded, since {why}", file=sys.stderr)
                continue
            grades = grade(name, reader, options.corpus, cases, columns)
        print(table_row(f"{name} {reader.version}".strip(), grades), flush=True)
        outcomes |= {each: outcome(each, options.strict, expected) for each in grades}
    if options.details:
        options.details.write_text("".join(json.dumps(asdict(each)) + "\n" for each in outcomes))
    if options.junit:
        write_junit(options.junit, outcomes, refusals)
    failed = [each for each in outcomes if outcomes[each] == "failed" and (options.strict or options.expect)]
    for each in failed:  # as lines of an --expect file
        print(each.file, each.reader, each.verdict, file=sys.stderr)
    for each in (each for each in outcomes if outcomes[each] == "fixed"):
        print("# No longer fails:", each.file, each.reader, file=sys.stderr)
    return int(bool(failed or refusals))


if __name__ == "__main__":
    try:
        sys.exit(main(parse_arguments()))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
