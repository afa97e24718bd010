"""Sources and options as a C scan."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from ._arguments import choice, integer, milliseconds, several, text
from ._cache import FooterCache
from ._errors import bad_argument, numbered
from ._keys import set_keys
from ._library import Handle, constants, native
from ._settings import URL, Settings, new_remote
from ._sources import Source, Sources, add_file_object, is_file_object, list_sources
from ._stores import add_stored, s3_settings, store_of, store_of_url
from ._typed_schema import typed_schema

__all__ = ["Calendar", "Checksums", "Scan", "Source", "Sources", "Strings", "is_url", "list_sources", "selection"]

Calendar: TypeAlias = Literal["auto", "stored", "julian"]
Checksums: TypeAlias = Literal["verify", "require", "off"]
Strings: TypeAlias = Literal["offsets", "view", "dictionary"]

# The function that takes an option's text, or each text of its list.
TEXT_OPTIONS = {
    "schema": native.scan_set_schema,
    "where": native.scan_where,
    "file_column": native.scan_set_file_column,
    "row_column": native.scan_set_row_column,
    "hive_base": native.scan_set_hive_base,
}
LIST_OPTIONS = {
    "columns": native.scan_select,
    "exclude_columns": native.scan_exclude_column,
    "include": native.scan_include_files,
    "exclude": native.scan_exclude_files,
}

# A URL that is for fsspec, which also chains them with "::".
OTHER_URL = re.compile(r"(?!(https?|s3|file)://)([a-z][a-z0-9+.-]*::)*[a-z][a-z0-9+.-]*://", re.IGNORECASE)
NOT_RELATIVE = re.compile(r"~(/|$)|[a-z0-9+.:-]+://", re.IGNORECASE)

contexts: dict[int, Handle] = {}


@functools.cache
def scan_option(keyword: str) -> tuple[int, dict[str, int]] | None:
    """The option of <creak/scan.h> that has the keyword's name, and its choices, such as CREAK_CHECKSUMS_OFF.

    Options are numbered from 201, and choices from 0.
    """
    number = getattr(native, keyword.upper(), 0)
    choices = {name.replace("_", "-"): value for name, value in constants(f"{keyword.upper()}_").items() if value < 200}
    return (number, choices) if number > 200 else None


def context_for(threads: int | None) -> Handle:
    """Threads and pooled buffers are kept from one read to the next, because fresh ones cost more than a small read."""
    number = 0 if threads is None else integer("threads", threads, 32)
    context = contexts.get(number)
    if context is None or context.inherited:
        context = contexts[number] = native.context_new(number)
    return context


def selection(columns: Any, row_groups: Any) -> dict[str, list[Any]]:
    """To the C library an empty selection means everything, which nobody who passes an empty list intends."""
    given = {"columns": columns, "row_groups": row_groups}
    chosen = {name: several(value) for name, value in given.items() if value is not None}
    for name, items in chosen.items():
        if not items:
            raise bad_argument(f"{name} is empty: give at least one, or None for all")
    return chosen


def working_folder() -> str:
    """Empty if it has been removed."""
    with contextlib.suppress(OSError):
        return os.getcwd()
    return ""


def is_url(source: Source) -> bool:
    return isinstance(source, str) and URL.match(source) is not None


def takes_storage_options(source: Source) -> bool:
    return isinstance(source, str) and (source.lower().startswith("s3://") or OTHER_URL.match(source) is not None)


class Scan:
    """`options` holds the keyword arguments of `read`, of which None means the default. Relative paths are taken from
    `folder`, which is the working one unless the scan is made again from an earlier one."""

    def __init__(self, sources: Sources, options: Mapping[str, Any], folder: str | None = None) -> None:
        self.options = {name: value for name, value in options.items() if value is not None}
        self.sources, self.folder = list_sources(sources), working_folder()
        if folder and folder != self.folder and "filesystem" not in self.options:
            self.sources = [self._joined(folder, source) for source in self.sources]
        self.handle = native.scan_new(context_for(options.get("threads")))
        for name, value in self.options.items():
            self._set(name, value)
        set_keys(self.handle, self.options)
        self.calls_python = "keys" in self.options and self.options["keys"].calls_python
        self._remote = self._connect()
        for index, source in enumerate(self.sources):
            self._add(source, "" if len(self.sources) == 1 else f" {index}")
        if "min_age" in self.options:
            native.scan_apply_min_age(self.handle, milliseconds("min_age", self.options["min_age"]))
        if "baseline" in self.options:
            path = os.path.join(os.fsencode(folder or ""), text("baseline", self.options["baseline"], is_path=True))
            native.scan_set_baseline(self.handle, path)
        if "schema_from" in self.options:
            self._take_schema(self.options["schema_from"], folder)
        if error := native.scan_error(self.handle):
            raise error

    @staticmethod
    def _joined(folder: str, source: Source) -> Source:
        is_relative = isinstance(source, str | os.PathLike) and not NOT_RELATIVE.match(os.fspath(source))
        return os.path.join(folder, source) if is_relative else source  # type: ignore[arg-type]

    def _take_schema(self, source: Source, folder: str | None) -> None:
        """The source is reached as the scan's own are, and is read only now."""
        reach = {name: value for name, value in self.options.items() if name in Settings.__annotations__}
        if not takes_storage_options(source):
            reach.pop("storage_options", None)
        other = Scan(source, reach | dict.fromkeys(("schema_from", "baseline", "include", "exclude")), folder)
        file = native.file_open(other.handle, 0)
        native.scan_set_schema_from(self.handle, file)
        native.file_close(file)

    def _set(self, name: str, value: Any) -> None:
        if name in TEXT_OPTIONS:
            TEXT_OPTIONS[name](self.handle, text(name, typed_schema(value) if name == "schema" else value))
        elif name in LIST_OPTIONS:
            self.options[name] = several(value)
            add, each = LIST_OPTIONS[name], f"Each of {name}"
            for item in self.options[name]:
                add(self.handle, text(each, item))
        elif name == "row_groups":
            for row_group in value:
                native.scan_select_row_group(self.handle, integer("A row group", row_group))
        elif name == "split":
            if not isinstance(value, tuple | list) or len(value) != 2:
                raise bad_argument("split must be an offset and a length")
            native.scan_select_split(self.handle, *(integer("A part of split", part) for part in value))
        elif name == "cache":
            if not isinstance(value, FooterCache):
                raise bad_argument(f"cache must be a creak.FooterCache, not {type(value).__name__}")
            if not all(isinstance(source, str | os.PathLike) for source in self.sources):
                raise bad_argument("A cache needs paths or URLs: nothing tells one buffer or file object from another")
            value._give_to(self.handle)
        elif name == "hive":
            native.scan_set(self.handle, native.HIVE, native.HIVE_ALL if integer(name, value) else native.HIVE_NONE)
        elif name == "hive_type":
            if not isinstance(value, Mapping):
                raise bad_argument('hive_type must give a type for each key, such as {"zip": "STRING"}')
            for key, kind in value.items():
                native.scan_set_hive_type(self.handle, text("A key", key), text("The type of a key", kind))
        elif option := scan_option(name):
            number, choices = option
            native.scan_set(self.handle, number, choice(name, value, choices) if choices else integer(name, value))

    def _add(self, source: Source, number: str) -> None:
        if isinstance(source, bytes):
            native.scan_add_memory(self.handle, f"<bytes{number}>", source)
        elif not isinstance(source, str) and is_file_object(source):
            add_file_object(self.handle, source, f"<file{number}>")
            self.calls_python = True
        elif "filesystem" in self.options:
            add_stored(self.handle, store_of(self.options["filesystem"]), source)
            self.calls_python = True
        elif isinstance(source, str) and OTHER_URL.match(source):
            add_stored(self.handle, *store_of_url(source, self.options.get("storage_options", {})))
            self.calls_python = True
        elif self._remote and is_url(source):
            native.remote_add(self._remote, self.handle, text("A URL", source))
        else:
            native.scan_add_path(self.handle, text("A path", source, is_path=True))

    def _connect(self) -> Handle | None:
        urls = [str(source) for source in self.sources if is_url(source)]
        stored = self.options.get("storage_options") or {}
        if stored and ("filesystem" in self.options or not any(map(takes_storage_options, self.sources))):
            raise bad_argument("creak can honour storage_options only for s3:// and for the URLs of fsspec")
        if not urls or "filesystem" in self.options:
            return None
        remote = new_remote(s3_settings(stored) | self.options)
        native.scan_interrupt_remote(self.handle, remote)
        for url in urls:
            native.remote_will_add(remote, text("A URL", url))
        return remote

    def with_options(self, **changed: Any) -> Scan:
        return Scan(self.sources, self.options | changed, self.folder)

    def file_names(self) -> list[str]:
        return list(numbered(native.scan_file_name, self.handle))

    def __reduce__(self) -> tuple[type[Scan], tuple[Any, ...]]:
        return Scan, (self.sources, self.options, self.folder)
