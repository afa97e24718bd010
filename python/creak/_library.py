"""The C libraries: where they are, their prototypes, and the ownership of their handles."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import c_bool, c_char_p, c_int32, c_int64, c_size_t, c_void_p, py_object
from typing import Any

Prototypes = dict[str, tuple[Any, ...]]  # the result, then the arguments

CORE: Prototypes = {
    "creak_version": (c_char_p,),
    "creak_error_new": (c_void_p, c_int32, c_char_p, c_char_p),
    "creak_error_free": (None, c_void_p),
    "creak_error_code": (c_int32, c_void_p),
    "creak_error_reason": (c_int32, c_void_p),
    "creak_error_message": (c_char_p, c_void_p),
    "creak_error_file": (c_char_p, c_void_p),
    "creak_error_row_group": (c_int64, c_void_p),
    "creak_error_column": (c_char_p, c_void_p),
    "creak_error_page": (c_int64, c_void_p),
    "creak_error_offset": (c_int64, c_void_p),
    "creak_error_flipped": (c_bool, c_void_p, c_void_p, c_void_p),
    "creak_error_lost_rows": (c_bool, c_void_p, c_void_p, c_void_p),
    "creak_error_identities": (c_bool, c_void_p, c_void_p, c_void_p),
    "creak_code_name": (c_char_p, c_int32),
    "creak_reason_name": (c_char_p, c_int32),
    "creak_reason_advice": (c_char_p, c_int32),
    "creak_report_free": (None, c_void_p),
    "creak_report_file": (c_char_p, c_void_p),
    "creak_report_rows": (c_int64, c_void_p),
    "creak_report_count": (c_int64, c_void_p, c_int32),
    "creak_report_error": (c_void_p, c_void_p, c_int64),
    "creak_report_warning": (c_void_p, c_void_p, c_int64),
    "creak_context_new": (c_void_p, c_int32, c_void_p),
    "creak_context_free": (None, c_void_p),
    "creak_scan_new": (c_void_p, c_void_p),
    "creak_scan_free": (None, c_void_p),
    "creak_scan_error": (c_void_p, c_void_p),
    "creak_scan_add_path": (None, c_void_p, c_char_p),
    "creak_scan_add_memory": (None, c_void_p, c_char_p, c_char_p, c_size_t),
    "creak_scan_file_name": (c_char_p, c_void_p, c_int64),
    "creak_scan_select_row_group": (None, c_void_p, c_int64),
    "creak_scan_select_split": (None, c_void_p, c_int64, c_int64),
    "creak_scan_set": (None, c_void_p, c_int32, c_int64),
    "creak_stream_open": (c_void_p, c_void_p, c_void_p, c_void_p),
    "creak_stream_copy_error": (c_void_p, c_void_p),
    "creak_stream_report": (c_void_p, c_void_p),
    "creak_stream_free": (None, c_void_p),
    "creak_audit_open": (c_void_p, c_void_p),
    "creak_audit_next": (c_void_p, c_void_p),
    "creak_audit_close": (c_void_p, c_void_p),
    "creak_inspect_open": (c_void_p, c_void_p, c_bool),
    "creak_inspect_next": (c_int32, c_void_p),
    "creak_inspect_json": (c_char_p, c_void_p),
    "creak_inspect_close": (c_void_p, c_void_p),
}
REMOTE: Prototypes = {
    "creak_remote_new": (c_void_p, c_void_p),
    "creak_remote_free": (None, c_void_p),
    "creak_remote_set": (c_void_p, c_void_p, c_int32, c_int64),
    "creak_remote_set_text": (c_void_p, c_void_p, c_int32, c_char_p),
    "creak_remote_interrupt": (None, c_void_p, c_bool),
    "creak_remote_will_add": (None, c_void_p, c_char_p),
    "creak_remote_add": (c_void_p, c_void_p, c_void_p, c_char_p),
}
GLUE: Prototypes = {
    "creak_python_cell": (py_object, c_void_p, c_void_p),
    "creak_python_capsule": (py_object, py_object, c_void_p, c_void_p),
}


def find_folder() -> str:
    """An installed package holds its libraries. In a checkout they are where `make` puts them."""
    package = os.path.dirname(os.path.realpath(__file__))
    build = os.path.join(os.path.dirname(os.path.dirname(package)), "build")
    for folder in (package, build):
        if os.path.exists(os.path.join(folder, "libcreak.so.1")):
            return folder
    raise ImportError(f"There is no libcreak.so.1 in {package} or in {build}: run `make` in the checkout")


FOLDER = find_folder()


class Library:
    """Gives only the functions that have a prototype, since ctypes would take any other's result for an int."""

    def __init__(self, kind: type[ctypes.CDLL], name: str, prototypes: Prototypes) -> None:
        self._loaded = kind(os.path.join(FOLDER, name), ctypes.RTLD_LOCAL)
        self._prototypes = dict(prototypes)

    def declare(self, prototypes: Prototypes) -> None:
        """Lets a module keep the prototypes that only it needs."""
        self._prototypes |= prototypes

    def __getattr__(self, symbol: str) -> Any:
        if symbol not in self._prototypes:
            raise AttributeError(symbol)
        function = self._loaded[symbol]
        function.restype, *function.argtypes = self._prototypes[symbol]
        setattr(self, symbol, function)
        return function


# Calls through a CDLL release the GIL, and those through a PyDLL keep it.
core = Library(ctypes.CDLL, "libcreak.so.1", CORE)
glue = Library(ctypes.PyDLL, "libcreak-python.so", GLUE)


@functools.cache
def remote() -> Library:
    """Loaded at the first URL, so that local reads do not pay for libcurl. Raises OSError where it is missing."""
    return Library(ctypes.CDLL, "libcreak-python-remote.so", REMOTE)


class Handle:
    """Owns a C object, and stands for it as an argument. Functions that make one fill in `pointer`."""

    __slots__ = ("_as_parameter_", "_owner", "_process", "pointer")

    def __init__(self, free: Any, address: int | None = None) -> None:
        """`free` is a function of a library, which glue/handle.c calls."""
        cell = c_void_p()
        self._owner = glue.creak_python_cell(free, ctypes.byref(cell))
        self.pointer = self._as_parameter_ = c_void_p.from_address(cell.value or 0)
        self.pointer.value = address
        self._process = os.getpid()

    @property
    def inherited(self) -> bool:
        """Whether it was made before a fork(), and so may wait for threads that this process does not have."""
        return self._process != os.getpid()
