"""Ctrl-C during a call into the library. glue/interrupt.c is the other half."""

from __future__ import annotations

import _thread
import ctypes
import signal
import sys
from collections.abc import Callable
from ctypes import c_bool, c_int, c_void_p
from types import FrameType
from typing import Any, NoReturn

from ._library import glue

glue.declare({"creak_python_watch": (None, c_void_p), "creak_python_unwatch": (None, c_void_p)})


class InterruptTarget(ctypes.Structure):
    """What SIGINT sets for one scan. Its address is also that of the scan's interrupt flag."""

    _fields_ = (("flag", c_int), ("stops_on_sigint", c_bool), ("remote", c_void_p), ("interrupt_remote", c_void_p))

    def address(self) -> int:
        """For a call that is about to begin. A program with a handler of its own may want that call to go on."""
        self.stops_on_sigint = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        return ctypes.addressof(self)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the library in such a way that Ctrl-C ends the call."""
        address, unwatch = self.address(), glue.creak_python_unwatch
        try:
            glue.creak_python_watch(address)
            return function(*arguments)
        finally:
            unwatch(address)


def raise_in(frame: FrameType | None, exception: BaseException) -> None:
    """Raises what a signal handler raised beneath a consumer, as soon as that consumer returns to `frame`.

    The consumer is about to raise an error of its own, which only a trace function can replace. A debugger's is left
    alone, and the interrupt then comes at Python's next check for signals.
    """

    def trace(*event: object) -> NoReturn:
        raise exception  # which also ends the tracing

    if frame and not sys.gettrace():
        frame.f_trace = trace
        sys.settrace(lambda *event: None)
    else:
        _thread.interrupt_main()
