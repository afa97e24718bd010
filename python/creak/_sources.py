"""What may be given as a source, and how each kind is added to a scan."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from ._arguments import text
from ._errors import bad_argument
from ._files import FileObject, SeekableFile
from ._library import Handle, native

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | SeekableFile
Sources: TypeAlias = Source | Iterable[Source]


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


def add_file_object(scan: Handle, file: Any, unnamed: str) -> None:
    names = (getattr(file, attribute, None) for attribute in ("name", "path"))
    name = next((name for name in names if isinstance(name, str) and name), unnamed)
    if "://" in name:  # as with any URL, the credentials and query stay out of messages
        name = re.sub(r"(?<=://)[^/]*@|[?#].*", "", name)
    native.scan_add_source(scan, text("A name", name, is_path=True), FileObject(name, file))
