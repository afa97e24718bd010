"""Repairs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Unpack

from ._arguments import text
from ._errors import Error, Loss, numbered
from ._library import Handle, native
from ._report import Report, report_from
from ._scan import Scan, selection
from ._settings import Settings, check_names
from ._sources import Sources


@dataclass(frozen=True, kw_only=True)
class RepairReport(Report):
    """`rows` counts the rows written. `errors` are those that lost rows, and `mended` those corrected. `output` is
    None if nothing was written, and `lost` has the source's rows that were left out. The report of a folder is the
    sum of `files`, which has one for each file that needed a repair."""

    output: str | None
    mended: tuple[Error, ...]
    lost: tuple[Loss, ...]
    files: tuple[RepairReport, ...] = field(default=(), repr=False)


def repair_report_from(report: Handle) -> RepairReport:
    return RepairReport(
        **vars(report_from(report)) | {"files": tuple(map(repair_report_from, numbered(native.report_part, report)))},
        output=native.report_output(report),
        mended=numbered(native.report_mended, report),
        lost=tuple(Loss(*lost) for lost in numbered(native.report_lost_range, report)),
    )


def repair(
    source: Sources,
    output: str | os.PathLike[str],
    *,
    columns: str | Iterable[str] | None = None,
    force: bool = False,
    threads: int | None = None,
    **settings: Unpack[Settings],
) -> RepairReport:
    """Writes the rows of `source` that are intact to a new file, with correct statistics and a CRC on every page.

    For a folder or several sources, `output` is a folder: each file that does not verify is repaired to its own
    relative path under it.

    The source is never changed. The output is written atomically, and replaces a file only with `force`. Whatever
    is wrong with the source is in the report; only a wrong call, a failure to write or a lack of memory raises.

    Pages that have no CRC and contradict their statistics are left out, unless `trust_values`. For a file that has no
    footer, `schema_from` is an intact file of the same table, and `row_group_rows` the rows in a full row group.
    """
    check_names("repair", settings)
    scan = Scan(source, {"threads": threads, **selection(columns, None), **settings})
    report = native.repair(scan.handle, text("output", output, is_path=True), native.REPAIR_FORCE if force else 0)
    return repair_report_from(report)
