"""What a reader's runs are worth."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import Any

from kit.layout import File
from kit.writer import Style, write
from readers import Reader, Run

CODES = ("caller-misuse", "io", "stale-metadata", "read-invalid", "schema-incompatible", "unsupported")
PARTS = ("row_group", "column", "page")
FAILURES = ("wrong code", "accepted", "silently wrong", "crashed", "hung", "not graded")
VERDICTS = ("detected", "right rows", "unnoticed", *FAILURES)

# An exception counts at the start of a line, so not as the cause of one that the reader raised on purpose.
_UNCAUGHT = r"""^(Exception\ in\ thread\ "[^"]*"\ |Unhandled\ [eE]xception[.:]\ |Uncaught\ )?([\w$]+\.)*"""
_CRASH = re.compile(
    rf"""
      \bpanicked\ at\b | \bPanicException\b | \btask\ \d+\ panicked | ^fatal\ runtime\ error:    # Rust
    | ^panic:\  | ^fatal\ error:\ (stack\ overflow|runtime:|concurrent\ map)                     # Go
    | \b(ERROR|WARNING|SUMMARY):\ \w+Sanitizer | :\d+(:\d+)?:\ runtime\ error:                   # sanitizers
    | ^terminate\ called | ^Segmentation\ fault | ^\#\ A\ fatal\ error\ has\ been\ detected      # C++, shells, the JVM
    | {_UNCAUGHT}(
        (NullPointer|\w*IndexOutOfBounds|NegativeArraySize|Buffer(Under|Over)flow)Exception\b | StackOverflowError\b
      | (NullReference|IndexOutOfRange|ArgumentOutOfRange)Exception\b                            # .NET
      | (Index|Key|Recursion)Error\b | (Attribute|Type)Error:\ .*\bNoneType\b                    # Python
      | TypeError:\ (Cannot\ (read|set|destructure)\ propert|.*\ is\ not\ iterable|(undefined|null)\ is\ not)
      | RangeError:\ (Offset\ is\ outside|offset\ is\ out|Start\ offset|Invalid\ .*length|Maximum\ call\ stack)
    )""",
    re.VERBOSE | re.MULTILINE,
)

Case = dict[str, str]  # a line of a manifest


@dataclass(frozen=True)
class Grade:
    reader: str
    file: str
    verdict: str
    place_parts: int  # of row group, column and page, those that the fault has
    parts_named: int
    perfect: bool  # as much as the manifest asks for
    message: str


def unfit(reader: Reader) -> str | None:
    """Why the reader's output is no measure of a file's rows, if it is none. The files are new at each run."""
    rng, schema = Random(), "required int32 a; required binary b (STRING); required int64 c;"
    rows = [{name: rng.randrange(1000, 9000) for name in "abc"} for _ in range(300)]

    def written(changed: int = -1, column: str = "") -> bytes:
        table = [row | {column: row[column] + 1} if index == changed else row for index, row in enumerate(rows)]
        style = Style(group_rows=100, crc=False, converted_types=True)
        return write(schema, [row | {"b": f"no. {row['b']}"} for row in table], style)

    file = File.parse(written())
    with_gap = file.with_footer(file.raw[: file.footer_start] + bytes(8))
    changes = {(0, "a"): "first", (rng.randrange(120, 180), "b"): "middle", (299, "c"): "last"}
    first, same, *others = runs = reader.read_all([file.raw, with_gap, *(written(*change) for change in changes)])
    if failed := next((run for run in runs if run.ending != "success" or crashed(run)), None):
        return f"it prints no rows of a sound file: {failed.message or failed.ending}"
    for where, other in zip(changes.values(), others):
        if other.rows == first.rows:
            return f"its output does not depend on the rows: it is the same with another value in a {where} row"
    if same.rows != first.rows:
        return "its output depends on more than the rows: it differs for two files with the same rows"
    return None


def crashed(run: Run) -> bool:
    last = run.message.rpartition("Traceback (most recent call last):")[2]  # earlier ones were caught
    return run.ending == "death" or bool(_CRASH.search(f"{last}\n{run.last_line}"))


def json_error(run: Run) -> dict[str, Any] | None:
    """An object with our fields, by itself or as the first of a report's errors."""
    for text in [run.message, *run.message.split("\n"), run.last_line]:
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            found = json.loads(text)
            error: dict[str, Any] = found["errors"][0] if "errors" in found else found
            if error["code"] in CODES or "row_group" in error:
                return error
    return None


def _named_exactly(case: Case, error: dict[str, Any]) -> list[str]:
    given = {part: "" if error.get(part) is None else str(error[part]) for part in PARTS}
    return [part for part in PARTS if case[part] in ("*", given[part])]


def _named_loosely(case: Case, message: str, columns: Iterable[str]) -> list[str]:
    """Numbers may count from 0 or from 1, and a column may be named by its top-level field. Only the first that is
    named of each counts, so that nothing is gained by listing all."""

    def is_first(word: str, number: str) -> bool:
        found = re.search(rf"{word}[\W_]*(?:[a-z]+[\W_]+)?(\d{{1,9}})\b", message, re.IGNORECASE)
        return bool(found and int(found[1]) - int(number) in (0, 1))

    names = sorted({column.split(".")[0] for column in columns} - {"", "*"}, key=len, reverse=True)
    first = re.search(rf"(?<!\w)({'|'.join(map(re.escape, names))})(?!\w)", message)
    named = {
        "row_group": case["row_group"].isdigit() and is_first("row.?group", case["row_group"]),
        "column": first and first[1] == case["column"].split(".")[0],
        "page": is_first("page", case["page"]) if case["page"].isdigit() else "dictionary" in message.lower(),
    }
    return [part for part in PARTS if case[part] in ("", "*") or named[part]]


def _verdict(case: Case, run: Run, original: Run | None, error: dict[str, Any] | None) -> str:
    if original and (original.ending != "success" or crashed(original)):
        return "not graded"
    if run.ending == "timeout":
        return "hung"
    if crashed(run):
        return "crashed"
    if run.ending == "failure":
        is_allowed = not error or (error["code"] in CODES and error["code"] in case["code"].split(","))
        return "detected" if is_allowed else "wrong code"
    if not original:
        return "accepted"
    if run.rows == original.rows:
        return "right rows"
    return "silently wrong" if case.get("knowable", "yes") == "yes" else "unnoticed"


def judge(reader: str, case: Case, run: Run, original: Run | None, columns: Iterable[str]) -> Grade:
    """`columns` are those that the original is known to have."""
    error = json_error(run)
    verdict = _verdict(case, run, original, error)
    parts, right = [part for part in PARTS if case[part] not in ("", "*")], []
    if verdict == "detected":
        right = _named_exactly(case, error) if error else _named_loosely(case, run.message, columns)
    perfect = len(right) == len(PARTS) or (verdict in ("right rows", "unnoticed") and "ok" in case["code"].split(","))
    return Grade(reader, case["file"], verdict, len(parts), len({*parts} & {*right}), perfect, run.message)
