"""One exception class for each code, nested as the codes are."""

from __future__ import annotations

import os
import time
import weakref
from ctypes import byref, c_char_p, c_int32, c_int64, c_void_p
from typing import ClassVar, Literal, NamedTuple

from ._library import core

core.declare(
    {
        "creak_error_advice": (c_char_p, c_void_p),
        "creak_error_writer_bug": (c_char_p, c_void_p),
        "creak_error_row": (c_int64, c_void_p),
    }
)

UNKNOWN, DICTIONARY_PAGE = -1, -2
REASON_BAD_ARGUMENT, REASON_BEFORE_FIRST, REASON_OUT_OF_MEMORY, REASON_FEATURE_NOT_BUILT = 201, 207, 305, 706
REASON_NO_FILES, REASON_OPEN_FAILED = 214, 301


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
    retryable: ClassVar[bool] = False
    reason: str = ""
    advice: str = ""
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


class Cause:
    """An exception from a user's file, for as long as that file keeps it. The library passes on only its text."""

    known: ClassVar[weakref.WeakSet[Cause]] = weakref.WeakSet()

    def __init__(self, file: str, exception: BaseException) -> None:
        self.file, self.exception = file, exception
        self.text = f"Cannot read the file: {type(exception).__name__}: {exception}".replace("\0", "")
        self.escaped = new_error(REASON_OPEN_FAILED, self.text).message
        self.made = time.monotonic_ns()
        self.known.add(self)

    @classmethod
    def find(cls, error: Error) -> BaseException | None:
        causes = [cause for cause in cls.known if cause.file == error.file and cause.escaped in error.message]
        return max(causes, key=lambda cause: cause.made).exception if causes else None


def name_of(raw: bytes | None) -> str | None:
    """As the `os` module gives names, so that one which is not UTF-8 still opens its file."""
    return None if raw is None else os.fsdecode(raw)


def known(number: int) -> int | None:
    return None if number == UNKNOWN else number


def add_particulars(error: Error, pointer: int) -> None:
    first, second, bit, expected, found = c_int64(), c_int64(), c_int32(), c_char_p(), c_char_p()
    if core.creak_error_flipped(pointer, byref(first), byref(bit)):
        error.flipped = Flip(first.value, bit.value)
    if core.creak_error_lost_rows(pointer, byref(first), byref(second)):
        error.lost = Loss(first.value, second.value)
    if core.creak_error_identities(pointer, byref(expected), byref(found)):
        error.identities = Identities(os.fsdecode(expected.value or b""), os.fsdecode(found.value or b""))


def borrow_error(pointer: int) -> Error:
    code = core.creak_code_name(core.creak_error_code(pointer)).decode()
    error = CLASSES[code](core.creak_error_message(pointer).decode())
    reason, page = core.creak_error_reason(pointer), core.creak_error_page(pointer)
    error.reason = core.creak_reason_name(reason).decode()
    error.advice = core.creak_error_advice(pointer).decode()
    error.writer_bug = name_of(core.creak_error_writer_bug(pointer))
    error.file = name_of(core.creak_error_file(pointer))
    error.row_group = known(core.creak_error_row_group(pointer))
    column = core.creak_error_column(pointer)
    error.column = None if column is None else column.decode(errors="surrogateescape")
    error.page = "dictionary" if page == DICTIONARY_PAGE else known(page)
    error.row = known(core.creak_error_row(pointer))
    error.offset = known(core.creak_error_offset(pointer))
    add_particulars(error, pointer)
    if error.retryable and error.file is not None:
        error.__cause__ = Cause.find(error)
    return error


def take_error(pointer: int) -> Error:
    try:
        return borrow_error(pointer)
    finally:
        core.creak_error_free(pointer)


def check(pointer: int | None) -> None:
    """Raises the error that a C call returned, if it returned one."""
    if pointer:
        raise take_error(pointer)


def new_error(reason: int, text: str, file: str | None = None) -> Error:
    return take_error(core.creak_error_new(reason, file and os.fsencode(file), text.encode(errors="backslashreplace")))


def finding(reason: int, text: str, file: str, column: str | None = None) -> Error:
    """One that is made in Python. The library writes the place, so that its names are escaped as in any message."""
    error = new_error(reason, text, file if column is None else f"{file}: column '{column}'")
    error.file, error.column = file, column
    return error


def bad_argument(text: str) -> Error:
    return new_error(REASON_BAD_ARGUMENT, text)
