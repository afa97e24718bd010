"""The keyword arguments that every function takes: limits, keys, and how to reach a URL."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from ctypes import byref, c_void_p, cast
from typing import Any, TypedDict

from . import _library
from ._arguments import integer, milliseconds, text
from ._errors import REASON_FEATURE_NOT_BUILT, check, new_error
from ._interrupt import InterruptTarget
from ._keys import Keys
from ._library import Handle


class Settings(TypedDict, total=False):
    """None stands for the default, which <creak/scan.h> and <creak/remote.h> give. Times are in seconds."""

    max_footer_bytes: int | None
    max_page_bytes: int | None
    max_depth: int | None
    max_memory_bytes: int | None
    max_findings: int | None

    include: str | Iterable[str] | None  # patterns, written as in .gitignore
    exclude: str | Iterable[str] | None
    baseline: str | os.PathLike[str] | None
    filesystem: Any  # one of fsspec, in which the paths lie

    # For a file without a footer, under salvage and in a repair.
    schema_from: Any  # one source
    row_group_rows: int | None

    # For encrypted files.
    keys: Keys | None
    aad_prefix: str | bytes | None

    max_retries: int | None
    retry_delay: float | None
    connect_timeout: float | None
    stall_timeout: float | None
    read_ahead: int | None
    max_requests: int | None
    max_spool_bytes: int | None
    anonymous: bool | None
    path_style: bool | None
    region: str | None
    endpoint: str | None
    access_key_id: str | None
    secret_access_key: str | None
    session_token: str | None
    profile: str | None
    ca_file: str | os.PathLike[str] | None


# The numbers of the options in <creak/scan.h> and <creak/remote.h>.
SCAN_OPTIONS = {
    "checksums": 201,
    "salvage": 202,
    "pruning": 203,
    "skip": 204,
    "limit": 205,
    "batch_rows": 206,
    "strings": 207,
    "strings_as_binary": 208,
    "int96_nanos": 209,
    "max_footer_bytes": 210,
    "max_page_bytes": 211,
    "max_depth": 212,
    "max_memory_bytes": 213,
    "max_findings": 214,
    "row_group_rows": 220,
    "hive": 215,
    "union": 216,
    "binary_as_strings": 217,
    "tail": 218,
    "key_value_metadata": 219,
}
REMOTE_NUMBERS = {
    "max_retries": 1,
    "read_ahead": 5,
    "anonymous": 6,
    "path_style": 7,
    "max_requests": 8,
    "max_spool_bytes": 9,
}
REMOTE_TIMES = {"retry_delay": 2, "connect_timeout": 3, "stall_timeout": 4}
REMOTE_TEXTS = {
    "region": 101,
    "endpoint": 102,
    "access_key_id": 103,
    "secret_access_key": 104,
    "session_token": 105,
    "profile": 106,
    "ca_file": 107,
}

URL = re.compile(r"(https?|s3)://", re.IGNORECASE)


def check_names(function: str, settings: Mapping[str, object]) -> None:
    for name in settings:
        if name not in Settings.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")


class Remote:
    """The connections and settings of one scan's URLs."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        try:
            self._library = library = _library.remote()
        except OSError as error:
            advice = "install libcurl4-openssl-dev and build creak again"
            raise new_error(REASON_FEATURE_NOT_BUILT, f"URLs need libcreak-remote: {advice} ({error})") from None
        self._handle = handle = Handle(library.creak_remote_free)
        check(library.creak_remote_new(byref(handle.pointer)))
        for name, value in options.items():
            if name in REMOTE_NUMBERS:
                check(library.creak_remote_set(handle, REMOTE_NUMBERS[name], integer(name, value)))
            elif name in REMOTE_TIMES:
                check(library.creak_remote_set(handle, REMOTE_TIMES[name], milliseconds(name, value)))
            elif name in REMOTE_TEXTS:
                encoded = text(name, value, is_path=name == "ca_file")
                check(library.creak_remote_set_text(handle, REMOTE_TEXTS[name], encoded))

    def stop_with(self, target: InterruptTarget) -> None:
        target.interrupt_remote = cast(self._library.creak_remote_interrupt, c_void_p)
        target.remote = self._handle.pointer

    def will_add(self, url: str) -> None:
        self._library.creak_remote_will_add(self._handle, text("A URL", url))

    def add(self, scan: Handle, url: str) -> None:
        check(self._library.creak_remote_add(self._handle, scan, text("A URL", url)))
