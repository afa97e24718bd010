"""One exception class for each code, nested as the codes are."""

from __future__ import annotations

import errno
import time
import weakref
from collections.abc import Callable
from itertools import count, takewhile
from typing import Any, ClassVar, Literal, NamedTuple

from ._library import Handle, native


class Flip(NamedTuple):
    """The one flipped bit that would explain a CRC mismatch. Bit 0 is the least significant."""

    offset: int
    bit: int


class Loss(NamedTuple):
    """The rows that salvage dropped, counted from the file's first."""

    first_row: int
    rows: int


class Identities(NamedTuple):
    """What a file was taken to be, and what it is now."""

    expected: str
    found: str


class Error(Exception):
    """A failure or a finding. The parts of its place that are not known are None."""

    code: ClassVar[str]
    retryable: bool = False
    reason: str = ""
    advice: str = ""
    options: tuple[str, ...] = ()  # the keywords that would help
    errno: int | None = None
    file: str | None = None
    row_group: int | None = None
    column: str | None = None
    page: int | Literal["dictionary"] | None = None
    row: int | None = None
    offset: int | None = None
    flipped: Flip | None = None
    lost: Loss | None = None
    identities: Identities | None = None
    writer_bug: str | None = None

    @property
    def message(self) -> str:
        return str(self)


class CallerMisuseError(Error):
    """The call was wrong: fix the program."""

    code = "caller-misuse"


class IoError(Error, OSError):
    """The bytes did not arrive, or there was no memory for them: a retry may work."""

    code = "io"
    retryable = True


class MissingFileError(IoError, FileNotFoundError):
    """An IoError that is also what `open` raises for a file that is not there."""


class ForbiddenFileError(IoError, PermissionError):
    """An IoError that is also what `open` raises for a file that may not be read."""


class StaleMetadataError(IoError):
    """A supplied footer is not this file's: evict it and reopen."""

    code = "stale-metadata"


class ReadInvalidError(Error):
    """The bytes arrived and are not valid Parquet: restore or rewrite the file."""

    code = "read-invalid"


class SchemaIncompatibleError(ReadInvalidError):
    """Schemas disagree: fix the data set or the projection."""

    code = "schema-incompatible"


class UnsupportedError(Error):
    """The file may be valid, but this build or these settings cannot read it: follow the message."""

    code = "unsupported"


CLASSES = {
    kind.code: kind
    for kind in (
        CallerMisuseError,
        IoError,
        StaleMetadataError,
        ReadInvalidError,
        SchemaIncompatibleError,
        UnsupportedError,
    )
}

CLASSES_BY_ERRNO = {errno.ENOENT: MissingFileError, errno.EACCES: ForbiddenFileError, errno.EPERM: ForbiddenFileError}


class Cause:
    """An exception from a user's file, for as long as that file keeps it. The library passes on only its text."""

    known: ClassVar[weakref.WeakSet[Cause]] = weakref.WeakSet()

    def __init__(self, file: str, exception: BaseException, failed: str = "Cannot read the file") -> None:
        self.file, self.exception = file, exception
        self.text = f"{failed}: {type(exception).__name__}: {exception}"
        self.escaped = new_error(native.REASON_OPEN_FAILED, self.text).message
        self.made = time.monotonic_ns()
        self.known.add(self)

    @classmethod
    def find(cls, file: str, message: str) -> BaseException | None:
        causes = [cause for cause in cls.known if cause.file == file and cause.escaped in message]
        return max(causes, key=lambda cause: cause.made).exception if causes else None


def known(number: int) -> int | None:
    return None if number == native.UNKNOWN else number


def numbered(item_at: Callable[[Handle, int], Any], owner: Handle) -> tuple[Any, ...]:
    """All that a function gives for 0, 1 and so on, before its first None."""
    return tuple(takewhile(lambda item: item is not None, (item_at(owner, index) for index in count())))


def errno_of(exception: BaseException | None) -> int | None:
    """The file systems of fsspec raise these two without a number."""
    by_class = {FileNotFoundError: errno.ENOENT, PermissionError: errno.EACCES}
    number = exception.errno if isinstance(exception, OSError) else None
    return number or next((number for kind, number in by_class.items() if isinstance(exception, kind)), None)


def error_from(handle: Handle, message: str) -> Error:
    """The extension module calls this for each error of the library."""
    kind, file = CLASSES[native.code_name(native.error_code(handle))], native.error_file(handle)
    cause = Cause.find(file, message) if kind is IoError and file is not None else None
    number = native.error_errno(handle) or errno_of(cause)
    error = (CLASSES_BY_ERRNO.get(number or 0, kind) if kind is IoError else kind)(message)
    error.file, error.errno, error.retryable = file, number, native.error_retryable(handle)
    error.options = tuple(option.replace("-", "_") for option, _ in numbered(native.error_hint, handle))
    error.reason = native.reason_name(native.error_reason(handle))
    error.advice = native.error_advice(handle)
    error.writer_bug = native.error_writer_bug(handle)
    error.row_group = known(native.error_row_group(handle))
    error.column = native.error_column(handle)
    page = native.error_page(handle)
    error.page = "dictionary" if page == native.DICTIONARY_PAGE else known(page)
    error.row = known(native.error_row(handle))
    error.offset = known(native.error_offset(handle))
    if flipped := native.error_flipped(handle):
        error.flipped = Flip(*flipped)
    if lost := native.error_lost_rows(handle):
        error.lost = Loss(*lost)
    if identities := native.error_identities(handle):
        error.identities = Identities(*identities)
    if cause:
        error.__cause__ = cause
    return error


def as_c_text(text: str) -> bytes:
    return text.replace("\0", "").encode(errors="backslashreplace")


def new_error(reason: int, text: str, file: str | None = None) -> Error:
    error: Error = native.error_new(reason, file, as_c_text(text))
    return error


def finding(reason: int, text: str, file: str, column: str | None = None) -> Error:
    """One that is made in Python. The library writes the place, so that its names are escaped as in any message."""
    error = new_error(reason, text, file if column is None else f"{file}: column '{column}'")
    error.file, error.column = file, column
    return error


def bad_argument(text: str) -> Error:
    return new_error(native.REASON_BAD_ARGUMENT, text)
