"""Parsed footers, kept from one read to the next."""

from __future__ import annotations

import os

from ._arguments import integer, text
from ._library import Handle, native


class FooterCache:
    """Give it as `cache=`. Footers are kept by their file's name, and above `max_bytes` the least recently used go.

    A file that has changed since is a StaleMetadataError, unless `replace_stale`. Threads may share a cache. In another
    process it starts empty.
    """

    def __init__(self, max_bytes: int = 256 << 20, *, replace_stale: bool = False) -> None:
        self._max_bytes, self._replace_stale = integer("max_bytes", max_bytes), bool(replace_stale)
        self._made: Handle = native.cache_new(self._max_bytes)

    def _handle(self) -> Handle:
        if self._made.inherited:
            self._made = native.cache_new(self._max_bytes)
        return self._made

    def evict(self, file: str | os.PathLike[str]) -> bool:
        """Removes the footer of a file, named as in its error, and returns whether there was one."""
        return bool(native.cache_evict(self._handle(), text("file", file, is_path=True)))

    def clear(self) -> None:
        native.cache_clear(self._handle())

    def _give_to(self, scan: Handle) -> None:
        native.scan_set_cache(scan, self._handle(), self._replace_stale)

    def __getstate__(self) -> tuple[int, bool]:
        return self._max_bytes, self._replace_stale

    def __setstate__(self, state: tuple[int, bool]) -> None:
        FooterCache.__init__(self, state[0], replace_stale=state[1])
