"""usage: try_wheel.py MODULE TESTDATA

Imports MODULE and then an installed creak, and uses each part of it that needs a library from the wheel.
"""

from __future__ import annotations

import functools
import http.server
import importlib
import subprocess
import sys
import tempfile
import threading
from pathlib import Path


def main(first: str, testdata: Path) -> None:
    importlib.import_module(first)
    import creak

    trips = testdata / "sound/trips.parquet"
    assert creak.read_table(trips).num_rows == 60
    assert creak.verify(testdata / "corrupt/flipped-bit.parquet").errors[0].reason == "crc-mismatch"

    encrypted = testdata / "encrypted"
    assert creak.read_table(encrypted / "columns.parquet", keys=encrypted / "keys").num_rows > 0
    assert "creak.libs/libcrypto" in Path("/proc/self/maps").read_text()

    with tempfile.TemporaryDirectory() as folder:
        repaired = Path(folder, "repaired.parquet")
        assert creak.repair(testdata / "corrupt/flipped-bit.parquet", repaired).rows == 60
        assert creak.read_table(repaired) == creak.read_table(trips)

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=testdata)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/sound/trips.parquet"
        assert creak.count(url) == 60
        assert subprocess.check_output([sys.executable, "-m", "creak", "count", url]) == b"60\n"
    print("ok")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
