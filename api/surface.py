"""What the build offers to other programs, as lines of text: a line that disappears is a broken promise."""

from __future__ import annotations

import inspect
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import creak
import creak.dask

BUILD = Path("build")
HEADERS = sorted(Path("include/creak").glob("*.h"))
LIBRARIES = {
    "libcreak": [header for header in HEADERS if header.name != "remote.h"],
    "libcreak-remote": [header for header in HEADERS if header.name == "remote.h"],
}


def output_of(*command: str | Path, check: bool = True) -> str:
    errors = None if check else subprocess.DEVNULL
    return subprocess.run(command, check=check, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8").stdout


def declared(library: str) -> set[str]:
    code = "".join(header.read_text() for header in LIBRARIES[library])
    return set(re.findall(r"^CREAK_API[^(;]*\b(creak_\w+)\(", code, re.MULTILINE))


def exported(library: str) -> dict[str, str]:
    """Each symbol, with its version."""
    listing = output_of("nm", "-D", "--defined-only", BUILD / f"{library}.so")
    return dict(re.findall(r"^\w+ [^A] (\w+)@*(\S*)$", listing, re.MULTILINE))


def constants() -> Iterator[str]:
    for header in HEADERS:
        for name, value in re.findall(r"^#define (CREAK_\w+) +\(?(-?\d+)\b", header.read_text(), re.MULTILINE):
            if not name.startswith("CREAK_REASON_"):
                yield f"{name} {value} {header.name}"


def reasons() -> Iterator[str]:
    table = Path("src/errors/reasons.def").read_text()
    for number, constant, name, code in re.findall(r'^REASON\((\d+), (\w+), "(.*)", (\w+),', table, re.MULTILINE):
        yield f"{number} {name} CREAK_REASON_{constant} {code}"


def flags() -> Iterator[str]:
    overview = output_of(BUILD / "creak", "--help")
    for status, name in re.findall(r"^  (\d)  (\S+(?: \S+)*)", overview, re.MULTILINE):
        yield f"status {status} {name}"
    for command in re.findall(r"^  (\w+)  ", overview.split("Commands:")[1].split("\n\n")[0], re.MULTILINE):
        for flag, value in re.findall(
            r"^  (--\S+)( \S+)?", output_of(BUILD / "creak", command, "--help"), re.MULTILINE
        ):
            choices = value.strip().split("|") if "|" in value else ["VALUE" * bool(value)]
            yield from (f"{command} {flag} {choice}".strip() for choice in choices)


def members(path: str, value: object) -> Iterator[str]:
    """The fields of a schema nest without end, and are the same at each depth."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield f"{path}.{name}"
            yield from members(path.removesuffix("[]") if name == "children" else f"{path}.{name}", member)
    elif isinstance(value, list):
        for item in value:
            yield from members(f"{path}[]", item)


def json_fields() -> Iterator[str]:
    """Those that any file in testdata/ brings out."""
    files = sorted(Path("testdata").rglob("*.parquet"))
    flipped, report = "testdata/corrupt/flipped-bit.parquet", ["--report", "/dev/stdout"]
    repair = ["repair", "--output", "/dev/null", *report]
    runs = [
        ("cat", ["cat", "--format", "none", "--salvage", *report, flipped]),
        ("verify", ["verify", "--json", *map(str, files)]),
        ("verify --report", ["verify", "--quiet", *report, "testdata/sound/trips.parquet"]),
        ("inspect", ["inspect", "--json", "--pages", *map(str, files)]),
        ("repair", [*repair, flipped]),
        ("repair", [*repair, "testdata/repair/page-lost.parquet"]),
    ]
    for name, arguments in runs:
        lines = output_of(BUILD / "creak", *arguments, check=False).split("\n")
        for line in (line for line in lines if line.startswith("{")):
            yield from members(f"{name} ", json.loads(line))


def parameters(function: Callable[..., Any]) -> Iterator[str]:
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = f"{position}: " if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"({place}{parameter.replace(annotation=parameter.empty)})"


def attributes(kind: type) -> Iterator[str]:
    if issubclass(kind, creak.Error):
        yield from (f" is {base.__name__}" for base in kind.__mro__[1:-3])
    if issubclass(kind, tuple):
        yield from (f"[{position}] is {name}" for position, name in enumerate(vars(kind)["_fields"]))
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else list(inspect.get_annotations(kind))
    for name in {*names, *vars(kind)}:
        if not name.startswith("_") or name in ("__arrow_c_stream__", "__enter__"):
            yield f".{name}"


def python() -> Iterator[str]:
    for module in (creak, creak.dask):
        for name in module.__all__:
            value = getattr(module, name)
            for part in ("", *(attributes(value) if isinstance(value, type) else parameters(value))):
                yield f"{module.__name__}.{name}{part}"


LISTS = {function.__name__: function for function in (constants, reasons, flags, json_fields, python)}
