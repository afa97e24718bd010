"""The keywords of other readers, as those of `read`. One that creak cannot honour is refused, and never ignored."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._errors import bad_argument

Options: TypeAlias = dict[str, Any]
# Gives the options that have the effect of a keyword's value, or None if there are none.
Rule: TypeAlias = Callable[[Any], Options | None]

KEY_TYPES = {
    **{f"{sign}int{bits}": f"{sign}INT{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("string", "large_string"), "STRING"),
    **dict.fromkeys(("bool", "boolean"), "BOOLEAN"),
    **dict.fromkeys(("float", "float32"), "FLOAT"),
    **dict.fromkeys(("double", "float64"), "DOUBLE"),
    **dict.fromkeys(("date32[day]", "date"), "DATE"),
    **dict.fromkeys(("timestamp[us]", "datetime(time_unit='us', time_zone=none)"), "TIMESTAMP"),
}


def choices(*pairs: tuple[Any, Options]) -> Rule:
    return lambda value: next(
        (options for known, options in pairs if type(known) is type(value) and known == value), None
    )


def only(*values: Any) -> Rule:
    return choices(*((value, {}) for value in values))


def renamed(name: str) -> Rule:
    return lambda value: {name: value}


def tuning(value: Any) -> Options:
    """It says how the other reader is to do its work, and has no effect on the result."""
    return {}


def schema(value: Any) -> Options | None:
    """Text is creak's own, for a file without a footer. Other readers cast to theirs, and creak does not."""
    return {"schema": value} if isinstance(value, str | None) else None


def key_types(named: Mapping[str, Any]) -> Options | None:
    """Of pyarrow or of Polars."""
    stated = {key: KEY_TYPES.get(str(kind).lower()) for key, kind in named.items()}
    return {"hive_type": stated} if all(stated.values()) else None


def partitioning(value: Any) -> Options | None:
    if value is None:
        return {"hive": False}
    if type(value).__name__ == "HivePartitioning":
        return key_types(dict(zip(value.schema.names, value.schema.types)))
    return {} if "hive" in (value, getattr(value, "type_name", None)) else None


PYARROW: dict[str, Rule] = {
    "use_threads": choices((True, {}), (False, {"threads": 1})),
    "partitioning": partitioning,
    "page_checksum_verification": choices((True, {}), (False, {"checksums": "off"})),
    "coerce_int96_timestamp_unit": choices((None, {}), ("ns", {"int96_nanos": True}), ("us", {"int96_micros": True})),
    "arrow_extensions_enabled": only(True),
    **dict.fromkeys(("memory_map", "buffer_size", "pre_buffer"), tuning),
    "schema": schema,
    **dict.fromkeys(("binary_type", "list_type", "ignore_prefixes", "decryption_properties"), only(None)),
    **dict.fromkeys(("thrift_string_size_limit", "thrift_container_size_limit"), only(None)),
}
PANDAS: dict[str, Rule] = PYARROW | {"engine": only("auto", "pyarrow")}
DATASET: dict[str, Rule] = {
    "format": only(None, "parquet"),
    "partitioning": partitioning,
    "partition_base_dir": renamed("hive_base"),
    "exclude_invalid_files": only(None, False),
    "schema": schema,
    "ignore_prefixes": only(None),
}
POLARS: dict[str, Rule] = {
    "n_rows": renamed("limit"),
    "include_file_paths": renamed("file_column"),
    "use_statistics": renamed("pruning"),
    "retries": renamed("max_retries"),
    "hive_partitioning": choices((None, {}), (True, {}), (False, {"hive": False})),
    "hive_schema": lambda value: {} if value is None else key_types(value),
    "missing_columns": choices(("insert", {}), ("raise", {"union": False})),
    "allow_missing_columns": choices((None, {}), (True, {}), (False, {"union": False})),
    "extra_columns": choices(("raise", {"union": False})),
    "credential_provider": only("auto"),
    "schema": schema,
    **dict.fromkeys(("glob", "try_parse_hive_dates"), only(True)),
    **dict.fromkeys(("parallel", "low_memory", "cache", "rechunk"), tuning),
    **dict.fromkeys(("cast_options", "hidden_file_prefix"), only(None)),
}


def translated(function: str, rules: Mapping[str, Rule], given: Options) -> Options:
    """Keywords that have no rule stay as they are."""
    options = {name: value for name, value in given.items() if name not in rules}
    for name in given.keys() & rules.keys():
        if (effect := rules[name](given[name])) is None:
            shown = f"={given[name]!r}" if isinstance(given[name], str | bool | None) else ""
            raise bad_argument(f"creak.{function} cannot honour {name}{shown}")
        for option, value in effect.items():
            if value is not None and options.setdefault(option, value) != value:
                raise bad_argument(f"{name} contradicts {option}")
    return options
