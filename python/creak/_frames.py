"""Stand-ins for the functions with which pyarrow, pandas, Polars and DuckDB read Parquet. All need pyarrow, which is
imported only here."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._arguments import quoted
from ._errors import UnsupportedError
from ._read import Reader, read
from ._scan import Scan, is_url
from ._sources import PATTERN, Sources, list_sources, stored_name

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Columns = str | Iterable[str] | None


def scan_for(sources: Sources, columns: Columns, threads: int | None, options: dict[str, Any]) -> Scan:
    """Checks the arguments as `read` does. An option that was not given stays absent, so a caller can tell."""
    given = {"hive": True, "union": True, "key_value_metadata": True} | options
    scan = read(sources, columns, threads, **given)._scan
    if "strings" not in options:
        del scan.options["strings"]
    return scan


def own_folder(sources: list[Any], options: dict[str, Any]) -> dict[str, str]:
    """pyarrow takes no keys from the one folder or file that it is given, or from the folders above."""
    if len(sources) != 1 or not isinstance(sources[0], str | os.PathLike) or options.get("hive"):
        return {}
    filesystem, path = options.get("filesystem"), os.fspath(sources[0])
    if filesystem is not None and hasattr(filesystem, "cat_file"):
        path = stored_name(filesystem, path)
    elif is_url(path) and not path.lower().startswith("s3:"):
        return {}
    return {} if PATTERN.search(path) else {"hive_base": path}


def table_scan(sources: Sources, columns: Columns, threads: int | None, options: dict[str, Any]) -> Scan:
    listed = list_sources(sources)
    return scan_for(listed, columns, threads, {"int96_nanos": True, **own_folder(listed, options), **options})


def table_of(scan: Scan, options: dict[str, Any]) -> pyarrow.Table:
    """pyarrow gives INT96 in nanoseconds, and wraps those that do not fit. Here they are read in microseconds."""
    from ._tables import read_whole

    try:
        return read_whole(scan)
    except UnsupportedError as error:
        if error.reason != "timestamp-overflow" or "int96_nanos" in options:
            raise
    return read_whole(scan.with_options(int96_nanos=False))


def read_table(sources: Sources, columns: Columns = None, threads: int | None = None, **options: Any) -> pyarrow.Table:
    """What pyarrow.parquet.read_table gives. Takes the arguments of `read`, with `hive` and `union` on."""
    return table_of(table_scan(sources, columns, threads, options), options)


def index_columns(scan: Scan) -> list[str]:
    """The columns that hold the frame's index, which pandas reads whatever was selected."""
    schema = Reader(scan.with_options(columns=None, exclude_columns=None, tail=None)).schema
    stored = (schema.pandas_metadata or {}).get("index_columns", [])
    return [quoted([name]) for name in stored if name in schema.names and name not in scan.options["columns"]]


def read_pandas(
    sources: Sources, columns: Columns = None, threads: int | None = None, **options: Any
) -> pandas.DataFrame:
    """What pandas.read_parquet gives. Takes the arguments of `read`, with `hive` and `union` on."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401 (registers the types of periods and intervals)

    from ._tables import keys_as_categories

    scan = table_scan(sources, columns, threads, options)
    if columns is not None and (index := index_columns(scan)):
        scan = scan.with_options(columns=[*scan.options["columns"], *index])
    table = table_of(scan, options)
    frame = (table if "hive" in options else keys_as_categories(table, scan)).to_pandas()
    if attributes := (table.schema.metadata or {}).get(b"PANDAS_ATTRS"):
        frame.attrs = json.loads(attributes)
    return frame


def scan_polars(
    sources: Sources, columns: Columns = None, threads: int | None = None, **options: Any
) -> polars.LazyFrame:
    """A LazyFrame that reads only the columns and rows of its query. Takes the arguments of `read`, with `hive` and
    `union` on."""
    from ._polars import lazy_frame
    from ._tables import Queries

    return lazy_frame(Queries(table_scan(sources, columns, threads, options)))


def dataset(sources: Sources, columns: Columns = None, threads: int | None = None, **options: Any) -> Any:
    """An object for DuckDB to query, which reads only the columns and rows of each query. Takes the arguments of
    `read`, with `hive` and `union` on."""
    from ._dataset import Dataset
    from ._tables import Queries

    return Dataset(Queries(scan_for(sources, columns, threads, options)))
