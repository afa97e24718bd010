"""Repairs."""

from __future__ import annotations

import os
from collections.abc import Iterable
from ctypes import byref, c_bool, c_char_p, c_int64, c_uint32, c_void_p
from dataclasses import dataclass
from typing import Unpack

from ._arguments import text
from ._errors import Error, Loss, check, name_of
from ._library import Handle, core
from ._report import Report, findings, report_from
from ._scan import Scan, Source, selection
from ._settings import Settings, check_names

core.declare(
    {
        "creak_repair": (c_void_p, c_void_p, c_char_p, c_uint32, c_void_p, c_void_p, c_void_p),
        "creak_report_output": (c_char_p, c_void_p),
        "creak_report_mended": (c_void_p, c_void_p, c_int64),
        "creak_report_lost_range": (c_bool, c_void_p, c_int64, c_void_p, c_void_p),
    }
)

# The flags of <creak/repair.h>.
FORCE, TRUST_VALUES = 1, 2


@dataclass(frozen=True, kw_only=True)
class RepairReport(Report):
    """`rows` counts the rows written. `errors` are those that lost rows, and `mended` those corrected. `output` is
    None if nothing was written, and `lost` has the source's rows that were left out."""

    output: str | None
    mended: tuple[Error, ...]
    lost: tuple[Loss, ...]


def lost_ranges(report: Handle) -> tuple[Loss, ...]:
    lost: list[Loss] = []
    first_row, rows = c_int64(), c_int64()
    while core.creak_report_lost_range(report, len(lost), byref(first_row), byref(rows)):
        lost.append(Loss(first_row.value, rows.value))
    return tuple(lost)


def repair(
    source: Source,
    output: str | os.PathLike[str],
    *,
    trust_values: bool = False,
    columns: str | Iterable[str] | None = None,
    force: bool = False,
    threads: int | None = None,
    **settings: Unpack[Settings],
) -> RepairReport:
    """Writes the rows of `source` that are intact to a new file, with correct statistics and a CRC on every page.

    The source is never changed. The output is written atomically, and replaces a file only with `force`. Whatever
    is wrong with the source is in the report; only a wrong call, a failure to write or a lack of memory raises.

    Pages that have no CRC and contradict their statistics are left out, unless `trust_values`. For a file that has no
    footer, `schema_from` is an intact file of the same table, and `row_group_rows` the rows in a full row group.
    """
    check_names("repair", settings)
    scan = Scan(source, {"threads": threads, **selection(columns, None), **settings})
    flags = (FORCE if force else 0) | (TRUST_VALUES if trust_values else 0)
    path, report = text("output", output, is_path=True), Handle(core.creak_report_free)
    check(scan.call(core.creak_repair, scan.handle, path, flags, None, None, byref(report.pointer)))
    return RepairReport(
        **vars(report_from(report)),
        output=name_of(core.creak_report_output(report)),
        mended=findings(core.creak_report_mended, report),
        lost=lost_ranges(report),
    )
