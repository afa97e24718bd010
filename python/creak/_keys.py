"""The keys of encrypted files."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._arguments import text
from ._errors import as_c_text, bad_argument
from ._library import Handle, native

Key: TypeAlias = bytes | bytearray | memoryview
Keys: TypeAlias = str | os.PathLike[str] | Mapping[str, Key] | Mapping[bytes, Key] | Callable[[bytes], Key | None]


def as_bytes(what: str, value: object, allows_text: bool = False) -> bytes:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if allows_text and isinstance(value, str):
        return text(what, value)
    raise bad_argument(f"{what} must be {'text or ' * allows_text}bytes, not {type(value).__name__}")


class KeyFinder:
    """A user's callback, as native/callbacks.c calls it."""

    class NoKeyError(Exception):
        pass

    def __init__(self, find_key: Callable[[bytes], Key | None]) -> None:
        self._find_key = find_key

    def find(self, metadata: bytes) -> bytes:
        found = self._find_key(metadata)
        key = bytes(found) if isinstance(found, bytes | bytearray | memoryview) else b""
        if not key and found is not None:
            raise self.NoKeyError
        return key

    def describe(self, exception: BaseException) -> tuple[int, bytes]:
        """An exception becomes an `io` error, as a key service that is down may come back."""
        if isinstance(exception, self.NoKeyError):
            return native.REASON_BAD_ARGUMENT, b"The key callback must give the key's bytes, or None"
        return native.REASON_READ_FAILED, as_c_text(f"The key callback raised {type(exception).__name__}: {exception}")


class KeyRing:
    """The keys of one call, which all of its scans share, so that the callback is asked for each key once."""

    def __init__(self, keys: Keys | None, aad_prefix: str | bytes | None) -> None:
        self._keys = os.path.abspath(keys) if isinstance(keys, str | os.PathLike) else keys
        self._aad_prefix, self.calls_python = aad_prefix, callable(keys)
        self._handle = self._load()

    def _load(self) -> Handle:
        handle: Handle = native.keys_new()
        if callable(self._keys):
            native.keys_set_callback(handle, KeyFinder(self._keys))
        elif isinstance(self._keys, str):
            native.keys_add_file(handle, text("keys", self._keys, is_path=True))
        elif isinstance(self._keys, Mapping):
            for name, key in self._keys.items():
                pair = as_bytes("A key's name", name, allows_text=True), as_bytes("A key", key)
                native.keys_add(handle, *pair)
        elif self._keys is not None:
            raise bad_argument(f"keys must be a mapping, a path or a callback, not {type(self._keys).__name__}")
        if self._aad_prefix is not None:
            prefix = as_bytes("aad_prefix", self._aad_prefix, allows_text=True)
            native.keys_set_aad_prefix(handle, prefix)
        return handle

    def give_to(self, scan: Handle) -> None:
        if self._handle.inherited:
            self._handle = self._load()
        native.scan_set_keys(scan, self._handle)

    def __reduce__(self) -> tuple[type[KeyRing], tuple[Any, ...]]:
        return KeyRing, (self._keys, self._aad_prefix)


def set_keys(scan: Handle, options: dict[str, Any]) -> None:
    """Replaces the options `keys` and `aad_prefix` by a KeyRing, which scans that are made from these then share."""
    if options.keys() & {"keys", "aad_prefix"}:
        if not isinstance(options.get("keys"), KeyRing):
            options["keys"] = KeyRing(options.get("keys"), options.pop("aad_prefix", None))
        options["keys"].give_to(scan)
