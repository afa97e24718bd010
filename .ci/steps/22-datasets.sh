# Data sets and frames, compared with pandas, pyarrow, Polars and DuckDB.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
../shared/checks/python check_datasets.py
