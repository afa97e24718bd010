"""A streaming Apache Parquet reader whose every failure has a code and a place.

table = pyarrow.table(creak.read("trips.parquet", columns=["fare"], where="year >= 2024"))
for error in creak.verify("lake/").errors:
    print(error.code, error.reason, error.file, error.row_group, error.column, error.page)
"""

from importlib import import_module as _import_module

from ._library import native as _native

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from ._cache import FooterCache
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
    "FooterCache",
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

# A name is taken from the first of these that defines it, so a program loads no more of the package than it uses.
_MODULES = ("errors", "cache", "settings", "report", "read", "frames", "verify", "inspect", "repair", "verify_table")

if not TYPE_CHECKING:

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            loaded = _import_module(f"._{module}", __name__)
            for public in __all__:
                if getattr(member := getattr(loaded, public, None), "__module__", None) == loaded.__name__:
                    globals()[public] = member
                    member.__module__ = __name__  # for tracebacks and pickles
            if name in globals():
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
