"""What may be given as a source, and how each kind is added to a scan."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ._arguments import text
from ._errors import Cause, bad_argument, new_error
from ._files import FileObject, PythonFile, SeekableFile, StoredFile
from ._library import Handle, native

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | SeekableFile
Sources: TypeAlias = Source | Iterable[Source]

PATTERN = re.compile(r"[*?[]")


def is_file_object(value: object) -> bool:
    return all(hasattr(value, method) for method in ("read", "seek", "tell"))


def is_buffer(value: Any) -> bool:
    """An array of names has a buffer too, but not one of bytes."""
    try:
        return isinstance(value, memoryview) or memoryview(value).itemsize == 1
    except (TypeError, ValueError):
        return False


def checked(source: Any) -> Source:
    """Memory that could change during the read, after its checksum has passed, is copied."""
    if isinstance(source, io.TextIOBase):
        raise bad_argument("A file object must be opened in binary mode")
    if isinstance(source, io.IOBase) and not source.closed and not source.seekable():
        raise bad_argument("A file object must be seekable, since Parquet is read from its end; give its bytes")
    if is_file_object(source) or isinstance(source, str | os.PathLike | bytes):
        return source  # type: ignore[no-any-return]
    if not is_buffer(source):
        raise bad_argument(f"A source must be a path, a URL, bytes or a file object, not {type(source).__name__}")
    return bytes(memoryview(source))


def list_sources(sources: Any) -> list[Source]:
    is_one = isinstance(sources, str) or is_file_object(sources) or is_buffer(sources)
    return [checked(source) for source in ([sources] if is_one or not isinstance(sources, Iterable) else sources)]


def add_python_file(scan: Handle, file: PythonFile) -> None:
    native.scan_add_source(scan, text("A name", file.name, is_path=True), file)


def add_file_object(scan: Handle, file: Any, unnamed: str) -> None:
    names = (getattr(file, attribute, None) for attribute in ("name", "path"))
    name = next((name for name in names if isinstance(name, str) and name), unnamed)
    if "://" in name:  # as with any URL, the credentials and query stay out of messages
        name = re.sub(r"(?<=://)[^/]*@|[?#].*", "", name)
    add_python_file(scan, FileObject(name, file))


def choose(scan: Handle, folder: str | None, names: list[str]) -> list[str]:
    """The names that the library's rules for listings keep."""
    encoded = tuple(map(os.fsencode, names))
    chosen = native.scan_choose_files(scan, None if folder is None else os.fsencode(folder), encoded)
    return [name for name, is_chosen in zip(names, chosen) if is_chosen]


def stored_name(filesystem: Any, path: Any) -> str:
    """As the file system's listings give it."""
    name: str = filesystem._strip_protocol(os.fspath(path))
    return name


def list_stored(scan: Handle, filesystem: Any, path: str) -> Iterator[str]:
    if PATTERN.search(path) and not filesystem.exists(path):
        matches = filesystem.glob(path, detail=True)
        folders = [name for name, facts in matches.items() if facts["type"] == "directory"]
        names = {*matches.keys() - set(folders), *(name for folder in folders for name in filesystem.find(folder))}
        folder = PATTERN.split(path)[0].rpartition("/")[0]
    elif filesystem.isdir(path):
        names, folder = set(filesystem.find(path)), path.rstrip("/")
    else:
        yield from choose(scan, None, [path])
        return
    prefix = folder + "/" if folder or path.startswith("/") else ""
    if not (chosen := choose(scan, folder, sorted(name.removeprefix(prefix) for name in names))):
        raise new_error(native.REASON_NO_FILES, "There is no file to read: none matches, or all are hidden", path)
    yield from (prefix + name for name in chosen)


def add_stored(scan: Handle, filesystem: Any, source: Any) -> None:
    if not hasattr(filesystem, "cat_file"):
        raise bad_argument("filesystem must be one of fsspec; its ArrowFSWrapper wraps one of pyarrow")
    path = stored_name(filesystem, source)
    try:
        names = list(list_stored(scan, filesystem, path))
    except OSError as exception:
        cause = Cause(path, exception, "Cannot list the files")
        raise new_error(native.REASON_OPEN_FAILED, cause.text, path) from exception
    for name in names:
        add_python_file(scan, StoredFile(name, filesystem))
