# Data sets and frames, compared with pandas, pyarrow, Polars and DuckDB.
set -euo pipefail
source .ci/need-checks.sh
# A job in the background starts with SIGINT ignored, and one case sends it.
env --default-signal=INT $check check_datasets.py
$check check_defaults.py
