# Data sets and frames, compared with pandas, pyarrow, Polars and DuckDB.
set -euo pipefail
if [[ ! -d ../shared/checks ]]; then
    echo "Skipped: there is no ../shared/checks."
    exit
fi
# A job in the background starts with SIGINT ignored, and one case sends it.
env --default-signal=INT ../shared/checks/python check_datasets.py
