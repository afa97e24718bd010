"""The manifest's lines, whose columns testdata/README.md explains."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from kit.fixture import Finding, Fixture

TESTDATA = Path(__file__).resolve().parents[2]
COLUMNS = ["file", "mode", "code", "reason", "row_group", "column", "page", "lost", "message", "original", "what"]
MESSAGE = COLUMNS.index("message")


def escape(cell: str) -> str:
    """A column's name may hold what would end a cell or a line."""
    return cell.translate({ord("\\"): "\\\\", ord("\t"): "\\t", ord("\n"): "\\n", ord("\r"): "\\r"})


def unescape(cell: str) -> str:
    return re.sub(r"\\([\\tnr])", lambda found: {"t": "\t", "n": "\n", "r": "\r"}.get(found[1], "\\"), cell)


@functools.cache
def _codes() -> dict[str, str]:
    table = (TESTDATA.parent / "src/errors/reasons.def").read_text()
    return {name: code.lower().replace("_", "-") for name, code in re.findall(r'"([\w-]+)", CREAK_(\w+),', table)}


def _cells(finding: Finding, mode: str) -> list[str]:
    lost = None if finding.lost is None or mode != "salvage" else f"{finding.lost.start}+{len(finding.lost)}"
    cells = _codes()[finding.reason], finding.reason, finding.row_group, finding.column, finding.page, lost
    return ["" if cell is None else str(cell) for cell in cells]


def _lines(fixture: Fixture) -> Iterator[list[str]]:
    modes = {"read": fixture.read, "verify": fixture.verify, "warnings": fixture.warnings, "salvage": fixture.salvage}
    for mode, findings in modes.items():
        if findings is not None:
            for cells in [_cells(finding, mode) for finding in findings] or [["ok", "", "", "", "", ""]]:
                yield [fixture.path, mode, *cells]


def write_manifest(path: Path, fixtures: Sequence[Fixture]) -> None:
    """Keeps the recorded message of each line that is otherwise as it was."""
    messages: dict[tuple[str, ...], list[str]] = {}
    for old in path.read_text().splitlines() if path.exists() else []:
        cells = old.split("\t") + [""] * len(COLUMNS)
        messages.setdefault(tuple(cells[:MESSAGE]), []).append(cells[MESSAGE])
    table = [COLUMNS]
    for fixture in fixtures:
        lines = list(_lines(fixture)) or [[fixture.path, "none", "", "", "", "", "", ""]]
        for line in lines:
            line.append((messages.get(tuple(line)) or [""]).pop(0))
        lines[0] += [fixture.original, fixture.what]
        table += lines
    path.write_text("".join("\t".join(line).rstrip("\t") + "\n" for line in table))
