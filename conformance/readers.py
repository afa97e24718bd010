"""Runs a reader on a file: a process for each file, or one that serves many."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

START_SECONDS = 900  # an adapter may install itself first
RUST_PANIC = 101  # the exit status
KEPT_BYTES = 1 << 20  # of a message, and of a line of rows


@dataclass(frozen=True)
class Run:
    ending: Literal["success", "failure", "death", "timeout"]
    rows: str = ""  # their digest
    message: str = ""
    last_line: str = ""  # of stdout, where some readers print their error


class Process:
    """A command in a group of its own, so that its children end with it."""

    def __init__(self, command: list[str], stdin: int) -> None:
        self.stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.child = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=self.stderr, start_new_session=True
        )
        self.timed_out = False

    def kill(self) -> None:
        if self.child.returncode is None:  # else its id may be another's by now
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)

    def _expire(self) -> None:
        self.timed_out = True
        self.kill()

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        timer = threading.Timer(seconds, self._expire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def line(self, limit: int = -1) -> bytes:
        assert self.child.stdout
        return bytes(self.child.stdout.readline(limit))

    def take_stderr(self) -> str:
        self.stderr.seek(0)
        text = self.stderr.read(KEPT_BYTES)
        self.stderr.truncate(0)
        return text.decode(errors="replace")

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(BrokenPipeError), self.stderr, self.child:
            pass


class Command:
    """Prints the rows of the file that stands for {file}."""

    version = ""

    def __init__(self, words: list[str], timeout: float) -> None:
        self.words, self.timeout = words, timeout

    def read(self, path: str) -> Run:
        words = [word.replace("{file}", path) for word in self.words]
        rows, last = hashlib.sha256(), b""
        with contextlib.closing(Process(words, subprocess.DEVNULL)) as process, process.within(self.timeout):
            while line := process.line(KEPT_BYTES):
                rows.update(last := line.replace(path.encode(), b"FILE"))
            status, message = process.child.wait(), process.take_stderr()
        if process.timed_out:
            return Run("timeout")
        if status < 0 or status - 128 in signal.valid_signals() or status == RUST_PANIC:  # a shell adds 128 to a signal
            return Run("death", message=message)
        if status:
            return Run("failure", message=message, last_line=last.decode(errors="replace"))
        return Run("success", rows.hexdigest(), message)

    def close(self) -> None:
        pass


class Server(Command):
    """Prints {"version": ...} once it is ready. Then it answers each path on stdin with {"rows": ...} or
    {"error": ...}, each on one line. It is started again after it has died or hung."""

    process: Process | None = None

    def _answer(self, process: Process, seconds: float, *keys: str) -> dict[str, Any] | None:
        with process.within(seconds):
            while line := process.line():
                with contextlib.suppress(ValueError):  # libraries print lines of their own
                    if isinstance(answer := json.loads(line), dict) and any(key in answer for key in keys):
                        return answer
        return None

    def _ended(self, process: Process) -> Run:
        run = Run("timeout" if process.timed_out else "death", message=process.take_stderr())
        self.close()
        return run

    def read(self, path: str) -> Run:
        is_fresh = self.process is None
        process = self.process = self.process or Process(self.words, subprocess.PIPE)
        if is_fresh:
            if not (greeting := self._answer(process, START_SECONDS, "version")):
                return self._ended(process)
            self.version = str(greeting["version"])
        process.take_stderr()
        assert process.child.stdin
        with contextlib.suppress(BrokenPipeError):
            process.child.stdin.write(os.fsencode(path) + b"\n")
            process.child.stdin.flush()
        if not (answer := self._answer(process, self.timeout, "rows", "error")):
            run = self._ended(process)
            return run if is_fresh or process.timed_out else self.read(path)  # an earlier file may have killed it
        if "error" in answer:
            error = answer["error"]
            text = error if isinstance(error, str) else json.dumps(error)
            return Run("failure", message=f"{process.take_stderr()}\n{text}")
        rows = json.dumps(answer["rows"]).replace(path, "FILE")
        return Run("success", hashlib.sha256(rows.encode()).hexdigest(), process.take_stderr())

    def close(self) -> None:
        if self.process:
            self.process.close()
        self.process = None


class Reader:
    """Some workers that run one command."""

    def __init__(self, kind: type[Command], words: list[str], timeout: float, jobs: int) -> None:
        self.workers = [kind(words, timeout) for _ in range(jobs)]
        self.idle: queue.LifoQueue[Command] = queue.LifoQueue()
        for worker in self.workers:
            self.idle.put(worker)

    @property
    def version(self) -> str:
        return max(worker.version for worker in self.workers)

    def _read(self, data: Path | bytes) -> Run:
        """On a copy whose name gives nothing away."""
        worker = self.idle.get()
        try:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "data.parquet")
                path.write_bytes(data.read_bytes() if isinstance(data, Path) else data)
                run = worker.read(str(path))
        finally:
            self.idle.put(worker)
        return replace(run, message=run.message.replace(str(path), "FILE").strip())

    def read_all(self, files: Sequence[Path | bytes]) -> list[Run]:
        with ThreadPoolExecutor(len(self.workers)) as pool:
            return list(pool.map(self._read, files))

    def close(self) -> None:
        for worker in self.workers:
            worker.close()
