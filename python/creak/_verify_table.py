"""The audit of a Delta or Iceberg table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack
from urllib.parse import unquote

from ._arguments import text
from ._errors import bad_argument
from ._library import native
from ._report import Report, merge
from ._scan import OTHER_URL, Checksums
from ._settings import Settings, check_names
from ._stores import PATTERN, choose, s3_settings, store_of, store_of_url
from ._verify import auditing, scan_to_audit

if TYPE_CHECKING:
    from ._table_files import LiveFile


def reach_of(root: str, properties: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for all of a table's files. A store of fsspec is opened once, since its listings name no scheme."""
    from ._table_files import with_store_settings

    settings = {name: value for name, value in given.items() if value is not None}
    if "filesystem" not in settings and OTHER_URL.match(root):
        settings["filesystem"] = store_of_url(root, settings.pop("storage_options", {}))[0]
    elif root.lower().startswith("s3:"):
        settings = s3_settings(settings.pop("storage_options", {})) | settings
    return with_store_settings(properties, settings)


def open_table(table: Any, given: Mapping[str, Any]) -> tuple[str, list[LiveFile], dict[str, Any]]:
    """Its folder, its live files, and the settings that reach them."""
    from ._delta import delta_files
    from ._iceberg import iceberg_files
    from ._table_files import Store, location_of

    if hasattr(table, "current_snapshot"):
        root = location_of(table.location()).rstrip("/")
        return root, iceberg_files(table), reach_of(root, table.io.properties, given)
    if hasattr(table, "table_uri"):
        uri, version, properties = unquote(table.table_uri), table.version(), getattr(table, "_storage_options", None)
    elif isinstance(table, str | os.PathLike):
        uri, version, properties = os.fsdecode(table), None, None
    else:
        wanted = "a Delta table's path, a deltalake.DeltaTable or a pyiceberg Table"
        raise bad_argument(f"table must be {wanted}, not {type(table).__name__}")
    root = location_of(uri).rstrip("/")
    settings = reach_of(root, properties or {}, given)
    return root, delta_files(Store(settings), root, version), settings


def audit_live(
    root: str, files: list[str], options: Mapping[str, Any], save_baseline: Any, forget: Any
) -> list[Report]:
    """A baseline names the files from the table's folder, as one of the whole folder does."""
    scan = scan_to_audit(files, {**options, "baseline": None})
    folder = store_of(options["filesystem"])._strip_protocol(root) if "filesystem" in options else root
    choose(scan.handle, folder, None, [])
    if "baseline" in options:
        native.scan_set_baseline(scan.handle, text("baseline", options["baseline"], is_path=True))
    names = scan.file_names()
    patterns = ((file, name) for file, name in zip(files, names) if PATTERN.search(file) and "://" not in file)
    if len(names) != len(files) or not all(name.endswith(file) for file, name in patterns):
        raise bad_argument("One of the table's files is a folder, or is gone and a pattern that other files match")
    with auditing(scan, save_baseline=save_baseline, forget=forget) as audit:
        audit.forget_others()
        return list(audit.reports())


def verify_table(
    table: Any,
    threads: int | None = None,
    *,
    checksums: Checksums = "verify",
    save_baseline: str | os.PathLike[str] | None = None,
    forget: str | Iterable[str] = (),
    **settings: Unpack[Settings],
) -> Report:
    """Audits the live files of a table, as `verify` does, and compares each with what the table claims of it: that it
    exists, its size, its rows, its deletion vector, and its columns' bounds and counts.

    `table` is the path or URL of a Delta table, a deltalake.DeltaTable or a pyiceberg Table, whose own settings for S3
    apply unless others are given. A baseline forgets the files that the table has removed. Raises if the log or a
    manifest cannot be read. Needs pyarrow.
    """
    from ._table_audit import other_report, parquet_report
    from ._table_files import Store

    check_names("verify_table", settings)
    if settings.get("include") or settings.get("exclude"):
        raise bad_argument("include and exclude do not apply: the table says which files there are")
    root, files, reach = open_table(table, settings)
    files.sort(key=lambda file: file.location)
    options = {"threads": threads, "checksums": checksums, **reach}
    locations = [file.location for file in files if file.format == "PARQUET"]
    audited = iter(audit_live(root, locations, options, save_baseline, forget))
    options["baseline"] = None
    reports = [
        parquet_report(file, next(audited), options) if file.format == "PARQUET" else other_report(file, Store(reach))
        for file in files
    ]
    return merge(reports) if reports else replace(merge(()), verdict="ok")
