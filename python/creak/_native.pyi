"""python/native. Its other functions are the lines of functions.def, and its constants those of the headers."""

from typing import Any

class Handle:
    """Owns an object of the library."""

    @property
    def inherited(self) -> bool:
        """Whether it was made before a fork(), and so may wait for threads that this process does not have."""

def keys_set_callback(keys: Handle, finder: object, /) -> None: ...
def load_remote(folder: str, /) -> None:
    """Raises OSError where libcreak-remote is missing."""

def scan_add_memory(scan: Handle, name: str, data: bytes, /) -> None: ...
def scan_add_source(scan: Handle, name: bytes, file: object, /) -> None: ...
def scan_choose_matches(
    scan: Handle, folder: bytes | None, pattern: bytes | None, names: tuple[bytes, ...], /
) -> bytes:
    """A flag for each name."""

def scan_interrupt_remote(scan: Handle, remote: Handle, /) -> None:
    """Lets Ctrl-C, in a call on the scan, also end the remote's waits."""

def scan_new(context: Handle, /) -> Handle: ...
def scan_set_cache(scan: Handle, cache: Handle, replaces_stale: bool, /) -> None: ...
def schema_metadata(capsule: object, /) -> list[str]:
    """The keys and values of an ArrowSchema, in turn."""

def stream_open(scan: Handle, calls_python: bool, /) -> tuple[object, Handle]:
    """The capsule, and the creak_stream."""

def summary_add_result(
    summary: Handle,
    file: bytes,
    verdict: int,
    rows: int,
    counts: tuple[int, ...],
    findings: tuple[tuple[int, int, bytes, bytes, bytes, str | None, int, int], ...],
    error_count: int,
    picture: str | None,
    /,
) -> None:
    """The members of a creak_result. The findings are the errors and then the warnings, each as a creak_finding."""

def __getattr__(name: str) -> Any: ...
