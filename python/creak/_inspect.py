"""What the metadata of files says."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, Unpack

from ._library import native
from ._scan import Scan, selection
from ._settings import Settings, check_names
from ._sources import Sources


def inspect(
    sources: Sources,
    columns: str | Iterable[str] | None = None,
    *,
    row_groups: int | Iterable[int] | None = None,
    pages: bool = False,
    **settings: Unpack[Settings],
) -> list[dict[str, Any]]:
    """For each file, the object that `creak inspect --json` prints: its schema, row groups, chunks and, with `pages`,
    page headers. No value is decoded. A damaged file gives whatever survives of it, and its "errors"."""
    check_names("inspect", settings)
    scan = Scan(sources, {"threads": 1, **selection(columns, row_groups), **settings})
    pieces = []
    inspection = native.inspect_open(scan.handle, pages)
    try:
        while native.inspect_next(inspection):
            pieces.append(native.inspect_json(inspection))
    finally:
        native.inspect_close(inspection)
    return [json.loads(line) for line in "".join(pieces).split("\n")[:-1]]
