# `verify` as a nightly gate, on files that pyarrow, DuckDB and Polars write.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
../shared/checks/python check_lake.py
