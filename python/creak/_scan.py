"""Sources and options as a C scan."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Mapping
from ctypes import addressof, byref, c_char_p, c_int64, c_void_p
from typing import Any, Literal, TypeAlias

from ._arguments import choice, integer, several, text
from ._errors import bad_argument, borrow_error, check
from ._interrupt import InterruptTarget, raise_in
from ._keys import set_keys
from ._library import Handle, core
from ._settings import SCAN_OPTIONS, URL, Remote, Settings
from ._sources import Source, Sources, add_file_object, add_stored, is_file_object, list_sources

__all__ = ["Checksums", "Scan", "Source", "Sources", "Strings", "is_url", "list_sources", "selection"]

Checksums: TypeAlias = Literal["verify", "require", "off"]
Strings: TypeAlias = Literal["offsets", "view", "dictionary"]

# In the order of their numbers in <creak/scan.h>.
CHOICES = {"checksums": ("verify", "require", "off"), "strings": ("offsets", "view", "dictionary")}
# The function that takes an option's text, or each text of its list.
TEXT_OPTIONS = {
    "where": "creak_scan_where",
    "file_column": "creak_scan_set_file_column",
    "row_column": "creak_scan_set_row_column",
    "hive_base": "creak_scan_set_hive_base",
}
LIST_OPTIONS = {
    "columns": "creak_scan_select",
    "exclude_columns": "creak_scan_exclude_column",
    "include": "creak_scan_include_files",
    "exclude": "creak_scan_exclude_files",
}

core.declare(dict.fromkeys([*TEXT_OPTIONS.values(), *LIST_OPTIONS.values()], (None, c_void_p, c_char_p)))
core.declare({"creak_scan_set_interrupt": (None, c_void_p, c_void_p)})
core.declare({"creak_scan_set_baseline": (None, c_void_p, c_char_p)})
core.declare(
    {
        "creak_file_open": (c_void_p, c_void_p, c_int64, c_void_p),
        "creak_file_close": (None, c_void_p),
        "creak_file_free": (None, c_void_p),
        "creak_scan_set_schema_from": (None, c_void_p, c_void_p),
    }
)

contexts: dict[int, Handle] = {}


def context_for(threads: int | None) -> Handle:
    """Threads and pooled buffers are kept from one read to the next, because fresh ones cost more than a small read."""
    number = 0 if threads is None else integer("threads", threads, 32)
    context = contexts.get(number)
    if context is None or context.inherited:
        context = Handle(core.creak_context_free)
        check(core.creak_context_new(number, byref(context.pointer)))
        contexts[number] = context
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


class Scan:
    """`options` holds the keyword arguments of `read`, of which None means the default. Relative paths are taken from
    `folder`, which is the working one unless the scan is made again from an earlier one."""

    def __init__(self, sources: Sources, options: Mapping[str, Any], folder: str | None = None) -> None:
        self.options = {name: value for name, value in options.items() if value is not None}
        self.sources, self.folder = list_sources(sources), working_folder()
        if folder and folder != self.folder and "filesystem" not in self.options:
            self.sources = [self._joined(folder, source) for source in self.sources]
        self.handle = Handle(core.creak_scan_free, core.creak_scan_new(context_for(options.get("threads"))))
        self.interrupt = InterruptTarget()
        core.creak_scan_set_interrupt(self.handle, addressof(self.interrupt))
        for name, value in self.options.items():
            self._set(name, value)
        set_keys(self.handle, self.options)
        self._remote = self._connect()
        for index, source in enumerate(self.sources):
            self._add(source, "" if len(self.sources) == 1 else f" {index}")
        if "baseline" in self.options:
            path = os.path.join(os.fsencode(folder or ""), text("baseline", self.options["baseline"], is_path=True))
            core.creak_scan_set_baseline(self.handle, path)
        if "schema_from" in self.options:
            self._take_schema(self.options["schema_from"], folder)
        if error := core.creak_scan_error(self.handle):
            raise borrow_error(error)

    @staticmethod
    def _joined(folder: str, source: Source) -> Source:
        return os.path.join(folder, source) if isinstance(source, str | os.PathLike) and not is_url(source) else source

    def _take_schema(self, source: Source, folder: str | None) -> None:
        """The source is reached as the scan's own are, and is read only now."""
        reach = {name: value for name, value in self.options.items() if name in Settings.__annotations__}
        other = Scan(source, reach | dict.fromkeys(("schema_from", "baseline", "include", "exclude")), folder)
        file = Handle(core.creak_file_free)
        check(other.call(core.creak_file_open, other.handle, 0, byref(file.pointer)))
        core.creak_scan_set_schema_from(self.handle, file)
        core.creak_file_close(file)

    def _set(self, name: str, value: Any) -> None:
        if name in SCAN_OPTIONS:
            number = choice(name, value, CHOICES[name]) if name in CHOICES else integer(name, value)
            core.creak_scan_set(self.handle, SCAN_OPTIONS[name], number)
        elif name in TEXT_OPTIONS:
            getattr(core, TEXT_OPTIONS[name])(self.handle, text(name, value))
        elif name in LIST_OPTIONS:
            self.options[name] = several(value)
            add, scan, each = getattr(core, LIST_OPTIONS[name]), self.handle.pointer, f"Each of {name}"
            for item in self.options[name]:
                add(scan, text(each, item))
        elif name == "row_groups":
            for row_group in value:
                core.creak_scan_select_row_group(self.handle, integer("A row group", row_group))
        elif name == "split":
            if not isinstance(value, tuple | list) or len(value) != 2:
                raise bad_argument("split must be an offset and a length")
            core.creak_scan_select_split(self.handle, *(integer("A part of split", part) for part in value))

    def _add(self, source: Source, number: str) -> None:
        if isinstance(source, bytes):
            core.creak_scan_add_memory(self.handle, f"<bytes{number}>".encode(), source, len(source))
        elif not isinstance(source, str) and is_file_object(source):
            add_file_object(self.handle, source, f"<file{number}>")
        elif "filesystem" in self.options:
            add_stored(self.handle, self.options["filesystem"], source)
        elif self._remote and is_url(source):
            self.call(self._remote.add, self.handle, source)
        else:
            core.creak_scan_add_path(self.handle, text("A path", source, is_path=True))

    def _connect(self) -> Remote | None:
        urls = [str(source) for source in self.sources if is_url(source)]
        if not urls or "filesystem" in self.options:
            return None
        remote = Remote(self.options)
        remote.stop_with(self.interrupt)
        for url in urls:
            remote.will_add(url)
        return remote

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """For a call into the library that may take long: Ctrl-C ends it."""
        return self.interrupt.call(function, *arguments)

    def raise_in_caller(self, exception: BaseException) -> None:
        """Called by glue/stream.c, beneath a consumer."""
        raise_in(sys._getframe().f_back, exception)

    def with_options(self, **changed: Any) -> Scan:
        return Scan(self.sources, self.options | changed, self.folder)

    def file_names(self) -> list[str]:
        names: list[str] = []
        while (name := core.creak_scan_file_name(self.handle, len(names))) is not None:
            names.append(os.fsdecode(name))
        return names

    def __reduce__(self) -> tuple[type[Scan], tuple[Any, ...]]:
        return Scan, (self.sources, self.options, self.folder)
