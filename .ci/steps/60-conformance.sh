# The conformance kit: its own tests; creak on the whole of testdata, and on damaged copies of what three writers make
# by default; and the adapters that need nothing more installed, on a sample of those.
set -euo pipefail
PATH=$(scripts/python-env)/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pytest -q conformance
python conformance/grade.py creak --strict
python conformance/adapters/write_samples.py 1 "$scratch" pyarrow duckdb polars
python conformance/damage.py --seed 1 --output "$scratch/corpus" "$scratch"/*.parquet
python conformance/grade.py --corpus "$scratch/corpus" --expect /dev/null creak
python conformance/grade.py --corpus "$scratch/corpus" --jobs 1 --only 'pyarrow-nested\.(cut-|padded)' --strict \
    pyarrow duckdb polars fastparquet
