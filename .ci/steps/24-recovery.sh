# Files of every shape by pyarrow, DuckDB, Polars and fastparquet, cut after their last page and repaired.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
../shared/checks/python check_repair.py footerless
