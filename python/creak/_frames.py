"""Stand-ins for the functions with which pyarrow, pandas, Polars and DuckDB read Parquet. All need pyarrow, which is
imported only here."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _keywords as keywords
from ._arguments import several
from ._errors import UnsupportedError, bad_argument
from ._keywords import Options
from ._read import read
from ._scan import Scan
from ._settings import check_names
from ._sources import Sources

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Columns = str | Iterable[str] | None

OWN_KEYWORDS = {"threads", "strings", *(read.__kwdefaults__ or ())}


def options_for(function: str, rules: Mapping[str, keywords.Rule], threads: int | None, given: Options) -> Options:
    options = keywords.translated(function, rules, given if threads is None else given | {"threads": threads})
    check_names(function, {name: None for name in options if name not in OWN_KEYWORDS})
    return options


def first_argument(function: str, sources: Sources | None, its_name: str, given: Options) -> Sources:
    """The other reader has its own name for it."""
    if (sources is None) == (its_name not in given):
        raise TypeError(f"{function}() takes its sources once: as the first argument, or as {its_name!r}")
    return given.pop(its_name) if sources is None else sources


def scan_for(sources: Sources, columns: Columns, options: Options, least_named: int | None) -> Scan:
    """Checks the arguments as `read` does. An option that was not given stays absent, so a caller can tell. At least
    `least_named` files, each named itself, have every key in their paths."""
    given: Options = {"union": True, "key_value_metadata": True} | options
    scan = read(sources, columns, **given)._scan
    if "strings" not in options:
        del scan.options["strings"]
    if least_named is None or len(scan.sources) < least_named or "hive" in scan.options:
        return scan
    names, paths = scan.file_names(), [os.fspath(each) for each in scan.sources if isinstance(each, str | os.PathLike)]
    are_named = list(map(os.path.basename, names)) == list(map(os.path.basename, paths))
    return scan.with_options(hive=True) if are_named and any("=" in name for name in names) else scan


def in_nanoseconds(options: Options) -> Options:
    """As pyarrow and Polars give INT96."""
    return options if options.keys() & {"int96_nanos", "int96_micros"} else options | {"int96_nanos": True}


def table_of(sources: Sources, columns: Columns, options: Options, **how: Any) -> pyarrow.Table:
    """pyarrow wraps an INT96 that does not fit nanoseconds. Here the library then chooses each column's unit."""
    from ._pyarrow import table_as_pyarrow

    scan = scan_for(sources, columns, in_nanoseconds(options), 2)
    try:
        return table_as_pyarrow(scan, **how)
    except UnsupportedError as error:
        if error.reason != "timestamp-overflow" or "int96_nanos" in options:
            raise
    return table_as_pyarrow(scan.with_options(int96_nanos=False), **how)


def read_table(
    sources: Sources | None = None,
    columns: Columns = None,
    threads: int | None = None,
    *,
    filters: Any = None,
    read_dictionary: Iterable[str] | None = None,
    use_pandas_metadata: bool = False,
    **given: Any,
) -> pyarrow.Table:
    """What pyarrow.parquet.read_table gives. Takes its keywords, and those of `read` with `union` on."""
    sources = first_argument("read_table", sources, "source", given)
    return table_of(
        sources,
        columns,
        options_for("read_table", keywords.PYARROW, threads, given),
        filters=filters,
        dictionaries=several(read_dictionary or ()),
        with_index=use_pandas_metadata,
        partitioning=given.get("partitioning"),
    )


def read_pandas(
    sources: Sources | None = None,
    columns: Columns = None,
    threads: int | None = None,
    *,
    filters: Any = None,
    read_dictionary: Iterable[str] | None = None,
    dtype_backend: Any = None,
    to_pandas_kwargs: Mapping[str, Any] | None = None,
    **given: Any,
) -> pandas.DataFrame:
    """What pandas.read_parquet gives. Takes its keywords, and those of `read` with `union` on."""
    import pandas.core.arrays.arrow.extension_types  # noqa: F401 (registers the types of periods and intervals)

    sources, mapper = first_argument("read_pandas", sources, "path", given), types_mapper(dtype_backend)
    table = table_of(
        sources,
        columns,
        options_for("read_pandas", keywords.PANDAS, threads, given),
        filters=filters,
        dictionaries=several(read_dictionary or ()),
        with_index=True,
        partitioning=given.get("partitioning", None if "hive" in given else "hive"),
    )
    frame = table.to_pandas(**{"types_mapper": mapper, **(to_pandas_kwargs or {})})
    keep_large_integers(frame, table)
    if attributes := (table.schema.metadata or {}).get(b"PANDAS_ATTRS"):
        frame.attrs = json.loads(attributes)
    return frame


def keep_large_integers(frame: pandas.DataFrame, table: pyarrow.Table) -> None:
    """pandas makes floats of integers that have nulls. Where that would round one, they stay integers."""
    import pyarrow.compute

    for name, column in zip(table.column_names, table.columns):
        if not column.null_count or str(column.type) not in ("int64", "uint64") or name not in frame.columns:
            continue
        is_large = any(abs(end or 0) > 2**53 for end in pyarrow.compute.min_max(column).as_py().values())
        if is_large and getattr(frame[name], "dtype", None) == "float64":
            frame[name] = column.to_pandas(types_mapper=types_mapper("numpy_nullable")).array


def types_mapper(backend: Any) -> Any:
    import pandas
    import pyarrow

    if backend is None or backend is pandas.api.extensions.no_default:
        return None
    if backend == "pyarrow":
        return pandas.ArrowDtype
    if backend != "numpy_nullable":
        raise bad_argument(f"dtype_backend must be 'numpy_nullable' or 'pyarrow', not {backend!r}")
    numbers = [f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)] + ["Float32", "Float64"]
    names = {name.lower(): name for name in numbers} | {"bool": "boolean", "string": "string", "large_string": "string"}
    return {pyarrow.type_for_alias(alias): pandas.api.types.pandas_dtype(name) for alias, name in names.items()}.get


def scan_polars(
    sources: Sources | None = None,
    columns: Columns = None,
    threads: int | None = None,
    *,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    **given: Any,
) -> polars.LazyFrame:
    """A LazyFrame that reads only the columns and rows of its query. Takes the keywords of polars.scan_parquet, and
    those of `read` with `union` on."""
    from ._polars import lazy_frame
    from ._tables import Queries

    sources = first_argument("scan_polars", sources, "source", given)
    options = options_for("scan_polars", keywords.POLARS, threads, given)
    queries = Queries(
        scan_for(sources, columns, in_nanoseconds(options), 1 if given.get("hive_partitioning") else None)
    )
    if in_nanoseconds(options) is not options and queries.overflow_nanoseconds():
        queries = Queries(queries.scan.with_options(int96_nanos=False))
    frame = lazy_frame(queries)
    return frame if row_index_name is None else frame.with_row_index(row_index_name, row_index_offset)


def dataset(sources: Sources | None = None, columns: Columns = None, threads: int | None = None, **given: Any) -> Any:
    """A data set for pyarrow or DuckDB to query, which reads only the columns and rows of each query. Takes the
    keywords of pyarrow.dataset.dataset, and those of `read` with `union` on."""
    from ._dataset import Dataset
    from ._pyarrow import with_keys_as_pyarrow
    from ._tables import Queries

    sources = first_argument("dataset", sources, "source", given)
    queries = Queries(scan_for(sources, columns, options_for("dataset", keywords.DATASET, threads, given), 2))
    return Dataset(with_keys_as_pyarrow(queries) if "partitioning" in given else queries)
