#!/usr/bin/env bash
# The same build under the newest Python that conda-forge has pyarrow for, with the newest of each peer: creak.dataset
# and creak.scan_polars parse expressions in forms that pyarrow and Polars do not promise. Then under the newest Python.
set -euo pipefail
newest=$(scripts/conda-env newest 'python>=3.14' python-gil pyarrow pytest polars python-duckdb pandas distributed)
"$newest/bin/python" -c 'import sys, pyarrow, polars; print(sys.version, pyarrow.__version__, polars.__version__)'
"$newest/bin/pytest" -q -p no:cacheprovider

bare=$(scripts/conda-env newest-python 'python>=3.15' python-gil)
PYTHONPATH=python "$bare/bin/python" -W error - <<'PYTHON'
import sys
import creak

with open("testdata/sound/trips.parquet", "rb") as file:
    assert creak.count(file, "id > 10", threads=2) == creak.count(file.name, "id > 10") > 0
assert creak.verify("testdata/corrupt/flipped-bit.parquet").reasons == {"crc-mismatch": 1}
print("It also works under", sys.version)
PYTHON
