"""File objects and the files of an fsspec file system, as sources. native/callbacks.c calls their methods."""

from __future__ import annotations

import bisect
import os
import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from typing import Any, Protocol

from ._errors import Cause, as_c_text
from ._library import native

# A column chunk is read in blocks, since its page headers alone would cost a store a request each.
BLOCK_SIZE, MOST_KEPT_BYTES = 2 << 20, 128 << 20


class SeekableFile(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def seek(self, offset: int, whence: int = ..., /) -> object: ...
    def tell(self) -> int: ...


class PythonFile(ABC):
    """A file that any number of readers may open."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._cause: Cause | None = None

    @abstractmethod
    def size_and_identity(self) -> tuple[int, str]: ...

    @abstractmethod
    def fetch(self, offset: int, length: int) -> bytes: ...

    def open(self) -> OpenFile:
        return OpenFile(self)

    def describe(self, exception: BaseException) -> tuple[int, bytes]:
        """The reason and text of the error that stands for the exception, which becomes its cause."""
        self._cause = Cause(self.name, exception)
        return native.REASON_READ_FAILED, as_c_text(self._cause.text)


class OpenFile:
    """One reader's use of a file. Several threads may read at once."""

    def __init__(self, file: PythonFile) -> None:
        self._file, self.describe = file, file.describe
        self._lock = threading.Lock()
        self._announced: list[tuple[int, int]] = []  # starts and ends, sorted
        self._blocks: OrderedDict[tuple[int, int], bytes] = OrderedDict()  # the latest used last
        self._kept_bytes = 0

    def stat(self) -> tuple[int, bytes]:
        size, identity = self._file.size_and_identity()
        return int(size), identity.encode(errors="replace")

    def will_read(self, offset: int, length: int) -> None:
        with self._lock:
            bisect.insort(self._announced, (offset, offset + length))

    def read_at(self, offset: int, length: int) -> memoryview:
        start, size = self._block_around(offset) or (offset, length)
        return self._block(start, size)[offset - start :][:length]

    def _block_around(self, offset: int) -> tuple[int, int] | None:
        with self._lock:
            index = bisect.bisect(self._announced, offset, key=lambda span: span[0])
            start, end = self._announced[index - 1] if index else (0, 0)
        start = offset - (offset - start) % BLOCK_SIZE
        return (start, min(BLOCK_SIZE, end - start)) if offset < end else None

    def _block(self, start: int, size: int) -> memoryview:
        with self._lock:
            if (block := self._blocks.get((start, size))) is not None:
                self._blocks.move_to_end((start, size))
                return memoryview(block)
        parts, got = [], 0
        while got < size and (part := self._file.fetch(start + got, size - got)):
            parts.append(part)
            got += len(part)
        block = b"".join(parts)
        if got > size:
            raise OSError(f"{got} bytes came where {size} were asked for")
        with self._lock:
            self._kept_bytes += len(block) - len(self._blocks.get((start, size), b""))
            self._blocks[start, size] = block
            while self._kept_bytes > MOST_KEPT_BYTES:
                self._kept_bytes -= len(self._blocks.popitem(last=False)[1])
        return memoryview(block)


# A file object has one position, so all of its readers must take turns. Not every such object can hold a lock, or be
# referred to weakly, so each is given one of these by its address.
position_locks: dict[tuple[int, int], threading.RLock] = {}


class FileObject(PythonFile):
    def __init__(self, name: str, file: SeekableFile) -> None:
        super().__init__(name)
        self._file = file

    def _lock(self) -> threading.RLock:
        return position_locks.setdefault((os.getpid(), id(self._file) % 251), threading.RLock())

    def size_and_identity(self) -> tuple[int, str]:
        with self._lock():
            self._file.seek(0, os.SEEK_END)
            return self._file.tell(), ""

    def fetch(self, offset: int, length: int) -> bytes:
        with self._lock():
            self._file.seek(offset)
            return self._file.read(length)


class StoredFile(PythonFile):
    # What the file systems of fsspec call the facts that change with a file's bytes.
    IDENTITIES = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "created")

    def __init__(self, name: str, filesystem: Any) -> None:
        super().__init__(name)
        self._filesystem = filesystem

    def size_and_identity(self) -> tuple[int, str]:
        facts = self._filesystem.info(self.name)
        return facts["size"], next((str(facts[key]) for key in self.IDENTITIES if facts.get(key)), "")

    def fetch(self, offset: int, length: int) -> bytes:
        block: bytes = self._filesystem.cat_file(self.name, start=offset, end=offset + length)
        return block
