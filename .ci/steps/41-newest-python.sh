#!/usr/bin/env bash
# The same build with the newest pyarrow and Polars, whose expressions creak.dataset and creak.scan_polars parse in forms
# that are not promised, under the newest Python that has them all. Then under the newest Python, which may have no peer.
set -euo pipefail
newest=$(scripts/conda-env newest 'python>=3.13' 'pyarrow>=25' pytest polars python-duckdb pandas distributed)
"$newest/bin/python" -c 'import sys, pyarrow, polars; print(sys.version, pyarrow.__version__, polars.__version__)'
"$newest/bin/pytest" -q -p no:cacheprovider

bare=$(scripts/conda-env newest-python 'python>=3.15')
PYTHONPATH=python "$bare/bin/python" -W error - <<'PYTHON'
import sys
import creak

with open("testdata/sound/trips.parquet", "rb") as file:
    assert creak.count(file, "id > 10", threads=2) == creak.count(file.name, "id > 10") > 0
assert creak.verify("testdata/corrupt/flipped-bit.parquet").reasons == {"crc-mismatch": 1}
creak.read("testdata/sound/trips.parquet").__arrow_c_stream__()
print("It also works under", sys.version)
PYTHON
