"""The extension module, which has the library's functions and constants without their prefix."""

from __future__ import annotations

import os
import signal
import sys
import threading

# An installed package holds its compiled files. In a checkout they are where `make` puts them.
FOLDER = os.path.dirname(os.path.realpath(__file__))
if not os.path.exists(os.path.join(FOLDER, "_native.abi3.so")):
    FOLDER = os.path.join(os.path.dirname(os.path.dirname(FOLDER)), "build", "python")
    sys.modules["creak"].__path__.append(FOLDER)

try:
    import creak._native as native
except ModuleNotFoundError:
    raise ImportError(f"There is no _native.abi3.so in {FOLDER}: run `make python` in the checkout") from None

from creak._native import Handle  # noqa: E402

__all__ = ["FOLDER", "Handle", "constants", "native"]


def constants(prefix: str) -> dict[str, int]:
    """Those whose names start so, by the rest of the name in lower case, and in the order of their header."""
    return {name[len(prefix) :].lower(): value for name, value in vars(native).items() if name.startswith(prefix)}


def signal_policy() -> tuple[int | None, bool]:
    """For native/interrupt.c: the thread that runs handlers, and whether Ctrl-C would raise KeyboardInterrupt."""
    return threading.main_thread().ident, signal.getsignal(signal.SIGINT) is signal.default_int_handler
