"""A streaming Apache Parquet reader whose every failure has a code and a place.

table = pyarrow.table(creak.read("trips.parquet", columns=["fare"], where="year >= 2024"))
for error in creak.verify("lake/").errors:
    print(error.code, error.reason, error.file, error.row_group, error.column, error.page)
"""

from ._errors import (
    CallerMisuseError,
    Error,
    Flip,
    Identities,
    IoError,
    Loss,
    ReadInvalidError,
    SchemaIncompatibleError,
    StaleMetadataError,
    UnsupportedError,
)
from ._frames import dataset, read_pandas, read_table, scan_polars
from ._inspect import inspect
from ._library import native as _native
from ._read import Reader, count, read
from ._repair import RepairReport, repair
from ._report import Coverage, Report
from ._settings import Settings
from ._verify import verify
from ._verify_table import verify_table

__version__: str = _native.VERSION
__all__ = [
    "CallerMisuseError",
    "Coverage",
    "Error",
    "Flip",
    "Identities",
    "IoError",
    "Loss",
    "ReadInvalidError",
    "Reader",
    "RepairReport",
    "Report",
    "SchemaIncompatibleError",
    "Settings",
    "StaleMetadataError",
    "UnsupportedError",
    "count",
    "dataset",
    "inspect",
    "read",
    "read_pandas",
    "read_table",
    "repair",
    "scan_polars",
    "verify",
    "verify_table",
]

# Tracebacks and pickles then give the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
