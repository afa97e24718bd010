"""The keys of encrypted files."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Mapping
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from typing import Any, TypeAlias

from ._arguments import text
from ._errors import bad_argument, check
from ._library import Handle, core

Key: TypeAlias = bytes | bytearray | memoryview
Keys: TypeAlias = str | os.PathLike[str] | Mapping[str, Key] | Mapping[bytes, Key] | Callable[[bytes], Key | None]

REASON_BAD_ARGUMENT, REASON_READ_FAILED, MAX_KEY_SIZE = 201, 302, 32


class Bytes(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


KeyCallback = ctypes.CFUNCTYPE(c_void_p, c_void_p, Bytes, c_void_p, POINTER(c_size_t))

core.declare(
    {
        "creak_keys_new": (c_void_p, c_void_p),
        "creak_keys_free": (None, c_void_p),
        "creak_keys_add": (c_void_p, c_void_p, Bytes, Bytes),
        "creak_keys_add_file": (c_void_p, c_void_p, c_char_p),
        "creak_keys_set_callback": (c_void_p, c_void_p, KeyCallback, c_void_p, c_void_p),
        "creak_keys_set_aad_prefix": (c_void_p, c_void_p, Bytes),
        "creak_scan_set_keys": (None, c_void_p, c_void_p),
    }
)


def borrowed(value: bytes) -> Bytes:
    """The caller keeps `value` alive."""
    return Bytes(ctypes.cast(c_char_p(value), c_void_p), len(value))


def as_bytes(what: str, value: object, allows_text: bool = False) -> bytes:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if allows_text and isinstance(value, str):
        return text(what, value)
    raise bad_argument(f"{what} must be {'text or ' * allows_text}bytes, not {type(value).__name__}")


def as_callback(find_key: Callable[[bytes], Key | None]) -> Any:
    """An exception becomes an `io` error, as a key service that is down may come back. No exception can cross C."""

    def callback(unused: int, metadata: Bytes, room: int, size: Any) -> int | None:
        try:
            found = find_key(ctypes.string_at(metadata.data, metadata.size) if metadata.size else b"")
            if isinstance(found, bytes | bytearray | memoryview):
                key = bytes(found)
                ctypes.memmove(room, key, min(len(key), MAX_KEY_SIZE))
                size[0] = len(key)
            if found is None or size[0]:
                return None
            reason, problem = REASON_BAD_ARGUMENT, "The key callback must give the key's bytes, or None"
        except BaseException as exception:
            reason, problem = REASON_READ_FAILED, f"The key callback raised {type(exception).__name__}: {exception}"
        error: int = core.creak_error_new(reason, None, problem.encode(errors="backslashreplace"))
        return error

    return KeyCallback(callback)


class KeyRing:
    """The keys of one call, which all of its scans share, so that the callback is asked for each key once."""

    def __init__(self, keys: Keys | None, aad_prefix: str | bytes | None) -> None:
        self._keys = os.path.abspath(keys) if isinstance(keys, str | os.PathLike) else keys
        self._aad_prefix, self._callback = aad_prefix, as_callback(keys) if callable(keys) else None
        self._handle = self._load()

    def _load(self) -> Handle:
        handle = Handle(core.creak_keys_free)
        check(core.creak_keys_new(byref(handle.pointer)))
        if self._callback:
            check(core.creak_keys_set_callback(handle, self._callback, None, None))
        elif isinstance(self._keys, str):
            check(core.creak_keys_add_file(handle, text("keys", self._keys, is_path=True)))
        elif isinstance(self._keys, Mapping):
            for name, key in self._keys.items():
                pair = as_bytes("A key's name", name, allows_text=True), as_bytes("A key", key)
                check(core.creak_keys_add(handle, *map(borrowed, pair)))
        elif self._keys is not None:
            raise bad_argument(f"keys must be a mapping, a path or a callback, not {type(self._keys).__name__}")
        if self._aad_prefix is not None:
            prefix = as_bytes("aad_prefix", self._aad_prefix, allows_text=True)
            check(core.creak_keys_set_aad_prefix(handle, borrowed(prefix)))
        return handle

    def give_to(self, scan: Handle) -> None:
        if self._handle.inherited:
            self._handle = self._load()
        core.creak_scan_set_keys(scan, self._handle)

    def __reduce__(self) -> tuple[type[KeyRing], tuple[Any, ...]]:
        return KeyRing, (self._keys, self._aad_prefix)


def set_keys(scan: Handle, options: dict[str, Any]) -> None:
    """Replaces the options `keys` and `aad_prefix` by a KeyRing, which scans that are made from these then share."""
    if options.keys() & {"keys", "aad_prefix"}:
        if not isinstance(options.get("keys"), KeyRing):
            options["keys"] = KeyRing(options.get("keys"), options.pop("aad_prefix", None))
        options["keys"].give_to(scan)
