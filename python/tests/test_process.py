"""Lifetimes, the GIL, fork() and exit, each in an interpreter of its own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import creak


def test_needs_no_other_package_and_no_libcurl(run_python):
    code = """
        import sys
        assert creak.verify(TRIPS).ok
        print({"pyarrow", "numpy", "distributed"} & set(sys.modules), "libcurl" in open("/proc/self/maps").read())
    """
    assert run_python(code) == "set() False"


def test_a_program_loads_only_what_it_uses(run_python):
    code = """
        import sys
        def loaded():
            return {name.removeprefix("creak._") for name in sys.modules if name.startswith("creak.")}
        print(sorted(loaded()), creak.count(TRIPS), loaded() & {"verify", "repair", "frames"})
        print({getattr(creak, name).__module__ for name in creak.__all__}, hasattr(creak, "absent"))
    """
    assert run_python(code).splitlines() == ["['library', 'native'] 60 set()", "{'creak'} False"]


def test_a_capsule_that_dies_during_an_exception(run_python):
    code = """
        try:
            [creak.read(open(TRIPS, "rb").read()).__arrow_c_stream__(), 1 / 0]
        except ZeroDivisionError as error:
            print(error)
    """
    assert run_python(code) == "division by zero"


def test_exit_with_reads_under_way(run_python):
    code = """
        import builtins, pyarrow as pa
        reader = creak.read(open(LARGE, "rb").read(), threads=3)
        builtins.capsule = reader.__arrow_c_stream__()
        builtins.stream = pa.RecordBatchReader.from_stream(reader)
        builtins.batch = stream.read_next_batch()
        reader.cycle = reader
        print(len(batch))
    """
    assert run_python(code) == "20000"


def test_unused_streams_close_their_files(trips):
    before = len(os.listdir("/proc/self/fd"))
    reader = creak.read(trips)
    capsule = reader.__arrow_c_stream__()
    assert len(os.listdir("/proc/self/fd")) == before + 1
    del capsule
    assert len(os.listdir("/proc/self/fd")) == before


def test_a_stream_keeps_its_memory_just_as_long_as_it_lives(trips):
    data = Path(trips).read_bytes()
    before = sys.getrefcount(data)
    stream = pa.RecordBatchReader.from_stream(creak.read(data))
    assert sys.getrefcount(data) == before + 1
    assert stream.read_all().num_rows == 60
    del stream
    assert sys.getrefcount(data) == before


def test_threads_are_reused(run_python):
    code = """
        import os, pyarrow
        def threads_after_a_read(threads):
            pyarrow.table(creak.read(LARGE, threads=threads))
            return set(os.listdir("/proc/self/task"))
        before, first = threads_after_a_read(1), threads_after_a_read(3)
        print(len(first - before), threads_after_a_read(3) == first)
    """
    assert run_python(code) == "2 True"


def test_fork(run_python):
    code = """
        import os, sys, warnings, pyarrow as pa
        warnings.simplefilter("ignore")
        reader = creak.read(LARGE, threads=3)
        stream = pa.RecordBatchReader.from_stream(reader)
        stream.read_next_batch()
        if not os.fork():
            try:
                stream.read_next_batch()
            except pa.ArrowInvalid as error:
                print(error)
            del stream
            print(pa.table(reader).num_rows, creak.verify(LARGE, threads=3).rows)
            sys.exit()
        print(os.wait()[1], stream.read_all().num_rows)
    """
    said = "A read that began before fork() cannot go on in the child"
    assert run_python(code).splitlines() == [said, "1000000 1000000", "0 980000"]


@pytest.mark.parametrize("module, consumer", [("polars", "DataFrame"), ("pyarrow", "table")])
def test_the_gil_is_released(run_python, module, consumer):
    """The second file is opened inside `get_next`, and comes from a thread that needs the GIL."""
    code = f"""
        import http.server, os, threading, {module}
        os.chdir(os.path.dirname(TRIPS))
        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *arguments): pass
        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{{server.server_port}}/trips.parquet"
        print(len({module}.{consumer}(creak.read([TRIPS, url], threads=1, stall_timeout=10, max_retries=0))))
    """
    assert run_python(code) == "120"


def test_names_are_utf8_whatever_the_locale(run_python, monkeypatch, tmp_path):
    pq.write_table(pa.table({"blå": ["ø", "o"]}), tmp_path / "names.parquet")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    code = rf"""
        import sys, pyarrow
        reader = creak.read({str(tmp_path)!r}, "bl\xe5", where="\"bl\xe5\" = '\xf8'")
        print(sys.getfilesystemencoding(), len(pyarrow.table(reader)))
    """
    assert run_python(code) == "ascii 1"


@pytest.mark.parametrize(
    "read",
    [
        "pyarrow.table(creak.read(many, 'a', where='b < 0', pruning=False))",
        "with creak.read(many, where='b = 7', pruning=False) as reader: polars.DataFrame(reader)",
        "with contextlib.suppress(Exception): polars.DataFrame(creak.read(many, where='b = 7', pruning=False))",
        "creak.read_table([open(LARGE, 'rb')] * len(many), where='b < 0', pruning=False)",
        "creak.count(many, 'b < 0', pruning=False)",
        "creak.verify(many)",
        "pyarrow.table(creak.read([TRIPS, silent], max_retries=0, stall_timeout=100))",
    ],
)
def test_ctrl_c_ends_a_long_call(run_python, read):
    """Each would outlast the interpreter's time limit."""
    code = f"""
        import contextlib, os, signal, socket, threading, polars, pyarrow
        many, server = [LARGE] * 30_000, socket.create_server(("127.0.0.1", 0))
        silent = f"http://127.0.0.1:{{server.getsockname()[1]}}/x.parquet"
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {read}
        except KeyboardInterrupt:
            print(len(pyarrow.table(creak.read(TRIPS))))
    """
    assert run_python(code) == "60"


def test_what_a_handler_of_the_program_raises_ends_the_read(run_python):
    code = """
        import signal, pyarrow
        def give_up(*arguments):
            raise LookupError("late")
        reader = creak.read([LARGE] * 30_000, "a", where="b = 7", pruning=False)
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            pyarrow.table(reader)
        except LookupError as error:
            print(error)
    """
    assert run_python(code) == "late"


def test_a_handler_of_the_program_lets_the_read_go_on(run_python):
    code = """
        import os, signal, io, pyarrow
        class Signalling(io.FileIO):
            def read(self, size):
                os.kill(os.getpid(), signal.SIGINT)
                return super().read(size)
        signal.signal(signal.SIGINT, lambda *arguments: None)
        print(len(pyarrow.table(creak.read(Signalling(LARGE)))))
    """
    assert run_python(code) == "1000000"


@pytest.mark.parametrize("source", ["LARGE", "open(LARGE, 'rb')"])
def test_exit_while_a_daemon_thread_reads(run_python, source):
    code = f"""
        import threading, time, polars
        def read():
            while True:
                polars.DataFrame(creak.read([{source}] * 3, threads=3, batch_rows=1000))
        threading.Thread(target=read, daemon=True).start()
        time.sleep(0.2)
    """
    assert run_python(code) == ""


def test_no_library_becomes_global(run_python):
    code = """
        import ctypes
        creak.read("http://127.0.0.1:{port}/x.parquet")
        print([hasattr(ctypes.CDLL(None), name) for name in ("ZSTD_createDCtx", "creak_version", "curl_easy_init")])
    """
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert run_python(code.format(port=server.getsockname()[1])) == "[False, False, False]"


def test_the_module_is_the_tool(flipped):
    command = [sys.executable, "-m", "creak", "verify", flipped]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(creak.__file__).parents[1])
    assert done.returncode == 5 and "CRC mismatch" in done.stdout
