"""Adapters for the readers that Python can call, each with the strictest checks that it offers for a plain read.

usage: peer.py pyarrow|duckdb|polars|fastparquet|datafusion|spark

It serves paths from stdin, as docs/conformance.md describes. Rows are given with their columns' names and types.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Adapter = tuple[str, Callable[[str], object]]  # a version, and what reads a file


def _arrow_rows(table: Any) -> object:
    table.validate(full=True)
    return [(field.name, field.type) for field in table.schema], [column.to_pylist() for column in table.columns]


def pyarrow() -> Adapter:
    import pyarrow.parquet

    def read(path: str) -> object:
        return _arrow_rows(pyarrow.parquet.ParquetFile(path, page_checksum_verification=True).read())

    return pyarrow.__version__, read


def duckdb() -> Adapter:
    import duckdb

    def read(path: str) -> object:
        with duckdb.connect() as database:  # an internal error leaves a database unusable
            rows = database.read_parquet(path)
            # As text, since Python's own timestamps would need a time zone package.
            return rows.columns, rows.types, rows.project("CAST(COLUMNS(*) AS VARCHAR)").fetchall()

    return duckdb.__version__, read


def polars() -> Adapter:
    import polars

    def read(path: str) -> object:
        frame = polars.read_parquet(path)
        # As stored, since a date that Python cannot hold would be a panic that is none of the reader's.
        return frame.schema, [column.to_physical().to_list() for column in frame]

    return polars.__version__, read


def fastparquet() -> Adapter:
    import fastparquet

    def read(path: str) -> object:
        with open(path, "rb") as file:
            frame = fastparquet.ParquetFile(file, verify=True).to_pandas().reset_index()
        return [(name, column.dtype, column.to_numpy().tolist()) for name, column in frame.items()]

    return fastparquet.__version__, read


def datafusion() -> Adapter:
    import datafusion

    def read(path: str) -> object:
        config = datafusion.SessionConfig().with_target_partitions(1)  # which keeps the rows in order
        return _arrow_rows(datafusion.SessionContext(config).read_parquet(path).to_arrow_table())

    return datafusion.__version__, read


class JavaError(Exception):
    """Its text starts with its class."""


def spark_session() -> Any:
    """It listens on the loopback interface only."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.hadoop.parquet.page.verify-checksum.enabled": "true",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


def spark() -> Adapter:
    import pyspark

    session = spark_session()._jsparkSession  # so that rows need not become Python objects

    def read(path: str) -> object:
        try:
            frame = session.read().parquet(path)
            return frame.schema().catalogString(), frame.toJSON().collectAsList().toString()
        except Exception as error:
            cause = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
            if cause is None:
                os.abort()  # the JVM has died
            chain = []
            while cause is not None:
                chain.append(cause.toString())
                cause = cause.getCause()
            # Spark wraps whatever its reader throws.
            while len(chain) > 1 and chain[0].startswith("org.apache.spark.SparkException"):
                del chain[0]
            raise JavaError("\nCaused by: ".join(chain)) from None

    read(str(Path(__file__).parents[2] / "testdata/sound/trips.parquet"))  # a first read takes many seconds
    jar = next(Path(pyspark.__file__).parent.glob("jars/parquet-hadoop-*.jar"))
    return f"{pyspark.__version__} (parquet-java {jar.stem.rpartition('-')[2]})", read


def serve(version: str, read: Callable[[str], object]) -> None:
    print(json.dumps({"version": version}), flush=True)
    for line in sys.stdin:
        try:
            answer = {"rows": hashlib.sha256(ascii(read(line.rstrip("\n"))).encode()).hexdigest()}
        except JavaError as error:
            answer = {"error": str(error)}
        except BaseException as error:  # a panic in Rust is no Exception
            answer = {"error": f"{type(error).__name__}: {error}"}
        print("\n" + json.dumps(answer), flush=True)


if __name__ == "__main__":
    adapters = {each.__name__: each for each in (pyarrow, duckdb, polars, fastparquet, datafusion, spark)}
    serve(*adapters[sys.argv[1]]())
