# Repairs of files by pyarrow, DuckDB, Polars and Spark, damaged and sound, whose rows are known.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
../shared/checks/python check_repair.py damage
../shared/checks/python check_repair.py rewrite
