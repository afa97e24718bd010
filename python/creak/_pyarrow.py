"""What pyarrow.parquet.read_table does beyond reading: filters, the index of pandas, and keys as categories."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from ._arguments import quoted
from ._errors import bad_argument
from ._scan import Scan
from ._stored_types import is_bytes, is_text
from ._tables import Queries, Stream, read_whole, without_false_order

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def key_as_pyarrow(scan: Scan, key: str, kind: pa.DataType) -> pa.Array | None:
    """The values of a key over all files, as pyarrow infers them: 32-bit integers, or else text. None if its type was
    stated, or is one that pyarrow does not infer."""
    if key in scan.options.get("hive_type", ()) or kind not in (pa.int64(), pa.date32(), pa.string()):
        return None
    nulls = (None, HIVE_NULL) if kind == pa.string() else (None, HIVE_NULL, "NULL")
    folders = dict.fromkeys(name.rpartition("/")[0] for name in scan.file_names())
    parts = ([part.partition("=") for part in each.split("/")] for each in folders)
    pairs = ({unquote(name): unquote(value) for name, equals, value in each if equals} for each in parts)
    texts = pa.array(
        [text for text in dict.fromkeys(each.get(key) for each in pairs) if text not in nulls], pa.string()
    )
    try:
        return texts.cast(pa.int32()) if kind == pa.int64() else texts
    except pa.ArrowInvalid:
        return texts


def with_keys_as_pyarrow(queries: Queries, only: pa.DataType | None = None) -> Queries:
    stated = {}
    for field in queries.schema:
        is_candidate = field.name in queries.keys and only in (None, field.type)
        values = key_as_pyarrow(queries.scan, field.name, field.type) if is_candidate else None
        if values is not None and values.type != field.type:
            stated[field.name] = str(values.type)
    own = queries.scan.options.get("hive_type", {})
    return Queries(queries.scan.with_options(hive_type={**own, **stated})) if stated else queries


def with_key_types(table: pa.Table, scan: Scan, keys: Sequence[str], as_categories: bool) -> pa.Table:
    for index, field in enumerate(table.schema):
        if field.name in keys and (values := key_as_pyarrow(scan, field.name, field.type)) is not None:
            column = table[index].cast(values.type)
            if as_categories:
                known = pc.unique(pa.chunked_array([values, pc.unique(column).drop_null()]))
                chunks = [pa.DictionaryArray.from_arrays(each, known) for each in pc.index_in(column, known).chunks]
                column = pa.chunked_array(chunks, pa.dictionary(pa.int32(), known.type))
            table = table.set_column(index, field.name, column)
    return table


def as_dictionaries(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """pyarrow passes over a column that is not read, or holds no strings."""
    for name in names:
        if name not in table.column_names and name.partition(".")[0] in table.column_names:
            raise bad_argument(f"creak cannot honour read_dictionary for {name!r}, which lies inside a column")
    for index, field in enumerate(table.schema):
        if field.name in names and (is_text(field.type) or is_bytes(field.type)):
            encoded = table[index].cast(pa.string() if is_text(field.type) else pa.binary()).dictionary_encode()
            table = table.set_column(index, field.with_type(encoded.type), encoded)
    return table


def with_index_columns(scan: Scan) -> Scan:
    """pandas reads the columns that hold the frame's index, whatever was selected."""
    whole = Stream(scan.with_options(columns=None, exclude_columns=None, tail=None))
    stored = (whole.with_notes(whole.delivered).pandas_metadata or {}).get("index_columns", [])
    index = [quoted([name]) for name in stored if name in whole.delivered.names and name not in scan.options["columns"]]
    return scan.with_options(columns=[*scan.options["columns"], *index]) if index else scan


def read_filtered(scan: Scan, filters: Any) -> tuple[pa.Table, tuple[str, ...]]:
    """The rows are those of the whole read that pyarrow's own evaluation keeps, before any tail and limit."""
    from pyarrow.parquet import filters_to_expression

    from ._dataset import Scanner, columns_in

    condition, own = filters_to_expression(filters), scan.options
    unselected = [name for name in columns_in([condition]) if name not in own.get("columns", [name])]
    extra = list(dict.fromkeys(quoted([name]) for name in unselected))
    columns = own.get("columns") and [*own["columns"], *extra]
    queries = Queries(scan.with_options(columns=columns, limit=None, tail=None))
    try:
        Scanner(queries, None, condition).check()
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError):  # a script for pyarrow compares a date key with text
        queries = with_keys_as_pyarrow(queries, pa.date32())
    table = Scanner(queries, None, condition).to_table()
    first_extra = len(own.get("columns", ()))
    table = table.select([i for i in range(table.num_columns) if not first_extra <= i < first_extra + len(extra)])
    table = table.slice(max(len(table) - own.get("tail", len(table)), 0), own.get("limit"))
    return without_false_order(table), queries.keys


def table_as_pyarrow(
    scan: Scan, filters: Any, dictionaries: Sequence[str], with_index: bool, partitioning: Any
) -> pa.Table:
    """With None for `partitioning`, keys keep the types that they have in the library."""
    if with_index and "columns" in scan.options:
        scan = with_index_columns(scan)
    table, keys = read_whole(scan) if filters is None else read_filtered(scan, filters)
    if keys and partitioning is not None:
        table = with_key_types(table, scan, keys, isinstance(partitioning, str))
    return as_dictionaries(table, dictionaries) if dictionaries else table
