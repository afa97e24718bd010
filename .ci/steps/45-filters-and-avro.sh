# Filters against DuckDB's answers, and Avro output read back with fastavro.
set -euo pipefail
scripts/python-env pytest -q -p no:cacheprovider test/reader/filter test/cli
