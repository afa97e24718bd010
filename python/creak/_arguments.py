"""Python values as C arguments, or a typed error that names the keyword."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._errors import bad_argument


def integer(name: str, value: Any, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise bad_argument(f"{name} must be an int, not {type(value).__name__}") from None
    if not 0 <= number < 1 << (bits - 1):
        raise bad_argument(f"{name} must be from 0 to {(1 << (bits - 1)) - 1}")
    return number


def milliseconds(name: str, seconds: Any) -> int:
    if not isinstance(seconds, int | float) or not 0 <= seconds < 1e15:
        raise bad_argument(f"{name} must be a number of seconds, not {seconds!r}")
    return round(seconds * 1000)


def text(name: str, value: Any, is_path: bool = False) -> bytes:
    """UTF-8, or for a path what the system uses. The value stays out of the messages, since it may be a secret."""
    if not isinstance(value, str | os.PathLike if is_path else str):
        raise bad_argument(f"{name} must be a str, not {type(value).__name__}")
    try:
        encoded = os.fsencode(value) if is_path else value.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise bad_argument(f"{name} cannot be encoded: {error.reason}") from None
    if 0 in encoded:
        raise bad_argument(f"{name} holds a NUL")
    return encoded


def choice(name: str, value: Any, choices: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise bad_argument(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def several(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    is_one = isinstance(value, str | bytes | bytearray | memoryview) or not isinstance(value, Iterable)
    return [value] if is_one else list(value)


def quoted(path: Iterable[str]) -> str:
    """A column's path, as a projection or a filter takes it whatever its names hold."""
    return ".".join('"' + name.replace('"', '""') + '"' for name in path)
