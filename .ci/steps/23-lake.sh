# `verify` as a nightly gate, on files that pyarrow, DuckDB and Polars write.
set -euo pipefail
source .ci/need-checks.sh
$check check_lake.py
$check check_gate.py
