"""An HTTP server on loopback that waits before each answer, as an object store does."""

from __future__ import annotations

import multiprocessing
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path

DELAY_SECONDS = 0.03


class Server(ThreadingHTTPServer):
    request_queue_size = 256
    files: dict[str, bytes]

    def handle_error(self, request: object, client_address: object) -> None:
        """Readers hang up on answers that they no longer need."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        time.sleep(DELAY_SECONDS)
        content = memoryview(self.server.files[self.path])
        asked = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        start, end = 0, len(content)
        if asked and asked[1]:
            start, end = int(asked[1]), min(int(asked[2] or end) + 1, end)
        elif asked:
            start = max(end - int(asked[2]), 0)
        self.send_response(206 if asked else 200)
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(content)}")
        self.send_header("Content-Length", str(end - start))
        self.send_header("Accept-Ranges", "bytes")
        self.send_header("ETag", '"1"')
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[start:end])

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


def serve(folder: Path, ports: Connection) -> None:
    server = Server(("127.0.0.1", 0), Handler)
    server.files = {f"/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*.parquet")}
    ports.send(server.server_port)
    server.serve_forever()


@contextmanager
def slow_server(folder: Path) -> Iterator[str]:
    """The URL of the folder's Parquet files. The server has a process of its own, so it waits for no reader's lock."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(folder, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        yield f"http://127.0.0.1:{ours.recv()}"
    finally:
        process.terminate()
        process.join()
