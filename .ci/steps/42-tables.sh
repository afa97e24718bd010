# creak.verify_table on tables that deltalake and pyiceberg write. conda-forge has them for different versions of Python.
set -euo pipefail
"$(scripts/conda-env deltalake python=3.11 deltalake pyarrow pytest)/bin/pytest" -q python/tests/test_delta.py
"$(scripts/conda-env pyiceberg python=3.13 pyiceberg sqlalchemy pyarrow pytest)/bin/pytest" -q python/tests/test_iceberg.py
