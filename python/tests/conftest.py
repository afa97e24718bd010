import os
import subprocess
import sys
import textwrap
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def testdata():
    return ROOT / "testdata"


@pytest.fixture(scope="session")
def trips(testdata):
    """60 rows in three row groups, and pages of ten."""
    return str(testdata / "sound/trips.parquet")


@pytest.fixture(scope="session")
def flipped(testdata):
    """The trips, with a bad CRC on the fares of rows 30 to 39."""
    return str(testdata / "corrupt/flipped-bit.parquet")


@pytest.fixture(scope="session")
def wanted(trips):
    return pq.read_table(trips)


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """A million rows, which are worth the library's threads."""
    path = tmp_path_factory.mktemp("large") / "large.parquet"
    table = pa.table(dict.fromkeys("abc", pa.arange(0, 10**6)))
    pq.write_table(table, path, row_group_size=10**5, use_dictionary=False)
    return str(path)


@pytest.fixture
def run_python(trips, large):
    """Runs code in a fresh interpreter, which must end well and in silence, and gives its output."""

    def run(code):
        prelude = f"import creak\nTRIPS, LARGE = {trips!r}, {large!r}\n"
        environment = os.environ | {"PYTHONPATH": str(ROOT / "python")}
        command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run


class Store(ThreadingHTTPServer):
    """Objects by path, over HTTP and as an S3 bucket. `failures[path]` requests for one get a 503 first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.objects, self.failures, self.requests, self.seen = {}, Counter(), Counter(), []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        store, url = self.server, urlsplit(self.path)
        path, query = unquote(url.path), parse_qs(url.query)
        store.requests[path] += 1
        store.seen.append((self.path, self.headers))
        if store.failures[path] > 0:
            store.failures[path] -= 1
            self.answer(503, b"")
        elif "list-type" in query:
            prefix = query.get("prefix", [""])[0]
            keys = (name.removeprefix(path.rstrip("/") + "/") for name in store.objects)
            listed = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in keys if key.startswith(prefix))
            self.answer(200, f"<ListBucketResult><IsTruncated>false</IsTruncated>{listed}</ListBucketResult>".encode())
        else:
            self.answer(200 if path in store.objects else 404, store.objects.get(path, b""))

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def store():
    with Store() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture(scope="session", autouse=True)
def without_outside_settings():
    """Neither the user's AWS account nor a proxy has any part in these tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        yield
