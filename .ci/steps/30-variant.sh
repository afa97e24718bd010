# Variants from the public test files, which are kept beside the project, and from DuckDB.
set -euo pipefail
public=../shared/parquet-testing
if [[ ! -d $public ]]; then
    echo "Skipped: there is no $public."
    exit
fi
scripts/python-env python test/reader/variant/check_cases.py build/libcreak.so $public
