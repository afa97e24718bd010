# Files of every shape by pyarrow, DuckDB, Polars and fastparquet, cut after their last page and repaired.
set -euo pipefail
source .ci/need-checks.sh
$check check_repair.py footerless
