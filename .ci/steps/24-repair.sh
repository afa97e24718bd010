# Repairs of files by pyarrow, DuckDB, Polars and Spark, damaged and sound, whose rows are known.
set -euo pipefail
source .ci/need-checks.sh
$check check_repair.py damage
$check check_repair.py rewrite
