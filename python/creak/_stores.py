"""Files in a file system of fsspec or of pyarrow, and `storage_options`."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ._arguments import text
from ._errors import Cause, bad_argument, new_error, numbered
from ._files import StoredFile
from ._library import Handle, native

PATTERN = re.compile(r"[*?[]")

# The settings for S3, by their names in s3fs and in Polars, which may also put "aws_" in front.
S3_SETTINGS = {
    **dict.fromkeys(("key", "username", "access_key_id"), "access_key_id"),
    **dict.fromkeys(("secret", "password", "secret_access_key"), "secret_access_key"),
    **dict.fromkeys(("token", "session_token"), "session_token"),
    **dict.fromkeys(("region", "region_name", "default_region"), "region"),
    **dict.fromkeys(("endpoint", "endpoint_url"), "endpoint"),
    **dict.fromkeys(("anon", "skip_signature"), "anonymous"),
    "profile": "profile",
    "max_retries": "max_retries",
}


def s3_settings(storage_options: Mapping[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in storage_options.items():
        name = key.lower().removeprefix("aws_")
        flag = {"true": True, "false": False}.get(str(value).lower())
        if name == "client_kwargs":
            settings |= s3_settings(value)
        elif name in S3_SETTINGS:
            settings[S3_SETTINGS[name]] = flag if S3_SETTINGS[name] == "anonymous" else value
        elif name == "virtual_hosted_style_request" and flag is not None:
            settings["path_style"] = not flag
        elif name != "allow_http" or not flag:  # an endpoint says itself whether it is http
            raise bad_argument(f"creak cannot honour {key!r} in storage_options; give a filesystem of fsspec")
    return {name: value for name, value in settings.items() if value is not None}


class ArrowStore:
    """A file system of pyarrow, with the few methods of fsspec's that are used here."""

    def __init__(self, filesystem: Any) -> None:
        self._filesystem = filesystem

    def _strip_protocol(self, path: str) -> str:
        return str(self._filesystem.normalize_path(os.path.abspath(path) if self._is_local() else path))

    def _is_local(self) -> bool:
        return bool(self._filesystem.type_name == "local")

    def exists(self, path: str) -> bool:
        return bool(self._filesystem.get_file_info(path).type.name != "NotFound")

    def isdir(self, path: str) -> bool:
        return bool(self._filesystem.get_file_info(path).type.name == "Directory")

    def _entries(self, path: str, recursive: bool) -> list[Any]:
        from pyarrow.fs import FileSelector

        return list(self._filesystem.get_file_info(FileSelector(path, allow_not_found=True, recursive=recursive)))

    def ls(self, path: str, detail: bool) -> list[str]:
        return [entry.path for entry in self._entries(path, False)]

    def find(self, path: str) -> list[str]:
        return [entry.path for entry in self._entries(path, True) if entry.type.name != "Directory"]

    def info(self, path: str) -> dict[str, Any]:
        entry = self._filesystem.get_file_info(path)
        if not entry.is_file:
            raise FileNotFoundError(path)
        return {"size": entry.size, "mtime": entry.mtime_ns}

    def cat_file(self, path: str, start: int, end: int) -> bytes:
        with self._filesystem.open_input_file(path) as file:
            return bytes(file.read_at(end - start, start))


def store_of(filesystem: Any) -> Any:
    if hasattr(filesystem, "cat_file"):
        return filesystem
    if hasattr(filesystem, "open_input_file"):
        return ArrowStore(filesystem)
    raise bad_argument("filesystem must be one of fsspec or of pyarrow")


def store_of_url(url: str, storage_options: Mapping[str, Any]) -> tuple[Any, str]:
    """The file system, and the path in it. Only the scheme is named, since the rest of a URL may hold secrets."""
    scheme = re.split(r"::|://", url)[0]
    try:
        import fsspec  # type: ignore[import-untyped]

        store, path = fsspec.core.url_to_fs(url, **storage_options)
    except ImportError as error:
        raise new_error(native.REASON_FEATURE_NOT_BUILT, f"A {scheme}:// URL needs fsspec: {error}") from error
    except (ValueError, TypeError, OSError) as error:
        raise new_error(native.REASON_BAD_URL, f"fsspec cannot open a {scheme}:// URL: {error}") from error
    return store, path


def choose(scan: Handle, folder: str | None, pattern: str | None, names: list[str]) -> list[str]:
    """The names that the library's rules for listings keep."""
    start, rest = (None if part is None else os.fsencode(part) for part in (folder, pattern))
    chosen = native.scan_choose_matches(scan, start, rest, tuple(map(os.fsencode, names)))
    return [name for name, is_chosen in zip(names, chosen) if is_chosen]


def note_tables_above(scan: Handle, store: Any, folder: str) -> None:
    """A folder that may not be listed, or that the store has no notion of, says nothing."""
    marks = numbered(native.scan_table_mark, scan)
    for above in (folder[: slash.end()] for slash in re.finditer("/", folder[:-1])):
        for mark in marks:
            with contextlib.suppress(FileNotFoundError, PermissionError, NotImplementedError, ValueError):
                for name in store.ls(above + mark[:-1], detail=False) if store.isdir(above + mark[:-1]) else ():
                    native.scan_note_table(scan, above, mark + name.rstrip("/").rpartition("/")[2])


def list_stored(scan: Handle, store: Any, path: str) -> Iterator[str]:
    pattern = None
    if PATTERN.search(path) and not store.exists(path):
        folder = path[: PATTERN.split(path)[0].rfind("/") + 1]
        pattern = path[len(folder) :]
    elif store.isdir(path):
        folder = path.rstrip("/") + "/" if path else ""
    else:
        yield from choose(scan, None, None, [path])
        return
    names = sorted(name.removeprefix(folder) for name in store.find(folder))
    if not (chosen := choose(scan, folder, pattern, names)):
        raise new_error(native.REASON_NO_FILES, "There is no file to read: none matches, or all are hidden", path)
    note_tables_above(scan, store, folder)
    yield from (folder + name for name in chosen)


def add_stored(scan: Handle, store: Any, source: Any) -> None:
    path = store._strip_protocol(os.fspath(source))
    try:
        names = list(list_stored(scan, store, path))
    except OSError as exception:
        cause = Cause(path, exception, "Cannot list the files")
        raise new_error(native.REASON_OPEN_FAILED, cause.text, path) from exception
    for name in names:
        native.scan_add_source(scan, text("A name", name, is_path=True), StoredFile(name, store))
