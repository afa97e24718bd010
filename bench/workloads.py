"""The benchmark's files: eight valid ones with page checksums, each made from a fixed seed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

Rng = np.random.Generator
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

SEED = 20_240_607
ROW_GROUP_ROWS = 250_000
WIDE_COLUMNS = 5_000
WIDE_ROW_GROUPS = 20
WIDE_ROW_GROUP_ROWS = 100
EPOCH_2024_US = 1_704_067_200_000_000

WORDS = [
    "the",
    "furiously",
    "carefully",
    "quickly",
    "slyly",
    "blithely",
    "fluffily",
    "regular",
    "final",
    "ironic",
    "even",
    "bold",
    "special",
    "pending",
    "express",
    "unusual",
    "silent",
    "packages",
    "requests",
    "accounts",
    "deposits",
    "foxes",
    "ideas",
    "theodolites",
    "pinto",
    "beans",
    "instructions",
    "dependencies",
    "excuses",
    "platelets",
    "asymptotes",
    "courts",
    "dolphins",
    "sleep",
    "wake",
    "are",
    "cajole",
    "haggle",
    "nag",
    "use",
    "boost",
    "affix",
    "detect",
    "integrate",
    "about",
    "above",
    "according",
    "to",
    "across",
    "after",
    "against",
    "along",
    "among",
]


def zipf(rng: Rng, distinct: int, rows: int) -> Ints:
    """Values in [0, distinct), value k having weight 1 / (k + 1)."""
    weights = 1.0 / np.arange(1, distinct + 1)
    return rng.choice(distinct, rows, p=weights / weights.sum())


def pick(choices: Sequence[str], indices: Ints, nulls: Mask | None = None) -> pa.Array:
    """A string column holding choices[i] for each index."""
    return pa.array(choices).take(pa.array(indices, mask=nulls))


def offsets_of(lengths: Ints) -> pa.Array:
    """Arrow offsets for items of the given lengths."""
    return pa.array(np.concatenate(([0], np.cumsum(lengths))), pa.int32())


def strings(data: NDArray[np.uint8], lengths: Ints) -> pa.Array:
    """Cut contiguous ASCII bytes into strings of the given lengths."""
    return pa.StringArray.from_buffers(len(lengths), offsets_of(lengths).buffers()[1], pa.py_buffer(data))


def text(rng: Rng, rows: int, shortest: int, longest: int) -> pa.Array:
    """Random slices of a pool of words, the way TPC-H makes its comments."""
    pool = " ".join(WORDS[i] for i in zipf(rng, len(WORDS), 1_000_000)).encode()
    windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(pool, np.uint8), longest)
    lengths = rng.integers(shortest, longest + 1, rows)
    padded = windows[rng.integers(0, len(windows), rows)]
    return strings(padded[np.arange(longest) < lengths[:, None]], lengths)


def hex_ids(rng: Rng, rows: int, digits: int) -> pa.Array:
    """Random hexadecimal identifiers of a fixed length."""
    alphabet = np.frombuffer(b"0123456789abcdef", np.uint8)
    data = alphabet[rng.integers(0, 16, rows * digits, dtype=np.uint8)]
    return strings(data, np.full(rows, digits))


def concat(*parts: str | pa.Array) -> pa.Array:
    """Join literals and columns (cast to string), row by row."""
    texts = [p if isinstance(p, str) else p.cast(pa.string()) for p in parts]
    return pc.binary_join_element_wise(*texts, "")


def money(cents: Ints) -> pa.Array:
    """DECIMAL(15, 2) from non-negative hundredths."""
    words = np.column_stack((cents, np.zeros_like(cents)))
    return pa.Array.from_buffers(pa.decimal128(15, 2), len(cents), [None, pa.py_buffer(words)])


def dates(days: Ints) -> pa.Array:
    """DATE from days since 1970."""
    return pa.array(days.astype(np.int32), pa.date32())


def required(table: pa.Table) -> pa.Table:
    """The same table with every column declared REQUIRED."""
    return table.cast(pa.schema([f.with_nullable(False) for f in table.schema]))


def lineitem(rng: Rng, rows: int) -> pa.Table:
    """Like TPC-H lineitem: 16 OPTIONAL columns that hold no nulls."""
    lines = rng.integers(1, 8, rows)
    order = np.repeat(np.arange(rows), lines)[:rows]
    line = np.arange(rows) - (np.cumsum(lines) - lines)[order] + 1
    part = rng.integers(1, 200_001, rows)
    quantity = rng.integers(1, 51, rows)
    price = 90_000 + part // 10 % 20_001 + 100 * (part % 1_000)
    ordered = rng.integers(8_035, 10_441, rows)[order]
    shipped = ordered + rng.integers(1, 122, rows)
    received = shipped + rng.integers(1, 31, rows)
    today = 9_298  # 1995-06-17
    flag = np.where(received <= today, rng.integers(0, 2, rows), 2)
    instructions = ["DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"]
    modes = ["REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"]
    return pa.table(
        {
            "l_orderkey": order // 8 * 32 + order % 8 + 1,
            "l_partkey": part,
            "l_suppkey": rng.integers(1, 10_001, rows),
            "l_linenumber": line.astype(np.int32),
            "l_quantity": money(quantity * 100),
            "l_extendedprice": money(quantity * price),
            "l_discount": money(rng.integers(0, 11, rows)),
            "l_tax": money(rng.integers(0, 9, rows)),
            "l_returnflag": pick(["R", "A", "N"], flag),
            "l_linestatus": pick(["F", "O"], (shipped > today).astype(np.int64)),
            "l_shipdate": dates(shipped),
            "l_commitdate": dates(ordered + rng.integers(30, 91, rows)),
            "l_receiptdate": dates(received),
            "l_shipinstruct": pick(instructions, rng.integers(0, len(instructions), rows)),
            "l_shipmode": pick(modes, rng.integers(0, len(modes), rows)),
            "l_comment": text(rng, rows, 10, 43),
        }
    )


def taxi(rng: Rng, rows: int) -> pa.Table:
    """Like the NYC yellow-taxi trips: skewed dictionaries and scattered nulls."""

    def among(values: Sequence[float], odds: Sequence[float]) -> NDArray[Any]:
        return rng.choice(np.array(values), rows, p=odds)

    unknown = rng.random(rows) < 0.05
    seconds = np.arange(rows) * 2_678_400 // rows + rng.integers(0, 3_600, rows)
    pickup = EPOCH_2024_US + seconds * 1_000_000
    miles = np.round(rng.lognormal(0.6, 0.85, rows), 2)
    duration = (miles * 200 + rng.integers(60, 600, rows)).astype(np.int64)
    fare = np.round(3.0 + 0.7 * np.round(miles * 5 + rng.random(rows) * 6), 2)
    extra = among([0.0, 1.0, 2.5, 3.5, 5.0], [0.43, 0.19, 0.24, 0.07, 0.07])
    tip = np.round(fare * among([0.0, 0.15, 0.2, 0.25], [0.25, 0.15, 0.45, 0.15]), 2)
    tolls = among([0.0, 6.94, 13.38], [0.92, 0.07, 0.01])
    passengers = among([1, 2, 3, 4, 5, 6], [0.77, 0.14, 0.04, 0.03, 0.01, 0.01])
    return pa.table(
        {
            "VendorID": among([1, 2], [0.25, 0.75]).astype(np.int32),
            "pickup_datetime": pa.array(pickup, pa.timestamp("us")),
            "dropoff_datetime": pa.array(pickup + duration * 1_000_000, pa.timestamp("us")),
            "passenger_count": pa.array(passengers, mask=unknown),
            "trip_distance": miles,
            "RatecodeID": pa.array(among([1, 2, 5, 99], [0.94, 0.04, 0.01, 0.01]), mask=unknown),
            "store_and_fwd_flag": pick(["N", "Y"], among([0, 1], [0.995, 0.005]), unknown),
            "PULocationID": zipf(rng, 265, rows).astype(np.int32),
            "DOLocationID": zipf(rng, 265, rows).astype(np.int32),
            "payment_type": among([1, 2, 3, 4], [0.82, 0.15, 0.01, 0.02]),
            "fare_amount": fare,
            "extra": extra,
            "mta_tax": among([0.5, 0.0], [0.98, 0.02]),
            "tip_amount": pa.array(tip, mask=rng.random(rows) < 0.3),
            "tolls_amount": tolls,
            "improvement_surcharge": among([1.0, 0.3], [0.99, 0.01]),
            "total_amount": np.round(fare + extra + tip + tolls + 1.5, 2),
            "congestion_surcharge": pa.array(among([2.5, 0.0], [0.92, 0.08]), mask=unknown),
            "airport_fee": pa.array(np.full(rows, 1.75), mask=rng.random(rows) < 0.9),
        }
    )


def plain(rng: Rng, rows: int) -> pa.Table:
    """Four INT64 and four DOUBLE columns of noise, all REQUIRED."""
    ints = {f"i{k}": rng.integers(0, 1 << 62, rows) for k in range(4)}
    doubles = {f"d{k}": rng.random(rows) for k in range(4)}
    return required(pa.table({**ints, **doubles}))


def unique_strings(rng: Rng, rows: int) -> pa.Table:
    """Strings that rarely repeat; one column has nulls and non-ASCII text."""
    names = ["Zoë", "José", "Łukasz", "美咲", "Anna", "Mohammed", "Olga", "John"]
    name = pick(names, rng.integers(0, len(names), rows), rng.random(rows) < 0.1)
    host = pa.array(zipf(rng, 5_000, rows))
    section = pick(WORDS, zipf(rng, len(WORDS), rows))
    return pa.table(
        {
            "id": hex_ids(rng, rows, 32),
            "url": concat("https://site", host, ".example/", section, "?q=", hex_ids(rng, rows, 10)),
            "user": concat(name, "_", pa.array(rng.integers(0, 10**7, rows))),
            "message": text(rng, rows, 20, 140),
        }
    )


def nested(rng: Rng, rows: int) -> pa.Table:
    """A list of structs and a map, with nulls and empty collections."""

    def collection(longest: int) -> tuple[Ints, pa.Array]:
        nulls = rng.random(rows) < 0.05
        return np.where(nulls, 0, rng.integers(0, longest + 1, rows)), pa.array(nulls)

    lengths, nulls = collection(8)
    count = int(lengths.sum())
    item = pa.StructArray.from_arrays(
        [
            pa.array(rng.integers(0, 50_000, count)),
            pa.array(rng.integers(100, 10_000, count) / 100, mask=rng.random(count) < 0.1),
            pick(WORDS, zipf(rng, len(WORDS), count)),
        ],
        names=["sku", "price", "tag"],
    )
    items = pa.ListArray.from_arrays(offsets_of(lengths), item, mask=nulls)

    lengths, nulls = collection(5)
    count = int(lengths.sum())
    # Consecutive keys from a random start, so no key repeats within one map.
    key = (np.arange(count) + np.repeat(rng.integers(0, 32, rows), lengths)) % 32
    values = pa.array(rng.integers(0, 1_000, count, np.int32), mask=rng.random(count) < 0.05)
    keys = pick([f"attr_{k}" for k in range(32)], key)
    attributes = pa.MapArray.from_arrays(offsets_of(lengths), keys, values, mask=nulls)
    return pa.table({"id": np.arange(rows), "items": items, "attributes": attributes})


def telemetry(rng: Rng, rows: int) -> pa.Table:
    """Sorted keys, counters and smooth signals, which suit the v2 encodings."""
    serial = 10**9 + np.cumsum(rng.integers(1, 50, rows))
    ticks = EPOCH_2024_US + np.cumsum(rng.integers(900, 1_100, rows))
    return pa.table(
        {
            "time": pa.array(ticks, pa.timestamp("us")),
            "counter": np.cumsum(rng.integers(0, 100_000, rows)),
            "level": rng.integers(0, 4_096, rows, np.int32),
            "key": concat("region/eu-west/device/", pa.array(serial)),
            "signal": np.cumsum(rng.standard_normal(rows)),
            "temperature": rng.normal(20, 3, rows).astype(np.float32),
        }
    )


def wide(rng: Rng, rows: int) -> pa.Table:
    """Very many short DOUBLE columns; the cost of reading one is the footer."""
    return pa.table({f"c{k:04}": rng.random(rows) for k in range(WIDE_COLUMNS)})


@dataclass(frozen=True)
class Workload:
    """One file: how to build its table and how to write it."""

    build: Callable[[Rng, int], pa.Table]
    rows: int
    compression: str
    options: dict[str, Any] = field(default_factory=dict)
    row_group_rows: int = ROW_GROUP_ROWS
    columns: list[str] | None = None  # what the comparison with the peers reads; None for all

    def write(self, path: Path, scale: float, copies: int = 1) -> None:
        """Holds `scale` times the usual rows, `copies` times over."""
        table = self.build(np.random.default_rng(SEED), max(1, round(self.rows * scale)))
        table.validate(full=True)
        options = {"compression": self.compression, "write_page_checksum": True, "store_schema": False}
        with pq.ParquetWriter(path, table.schema, **options | self.options) as writer:
            for _ in range(copies):
                writer.write_table(table, row_group_size=self.row_group_rows)


INT64_DECIMALS = {"store_decimal_as_integer": True}
NO_DICTIONARY = {"use_dictionary": False}
V2_ENCODINGS = {
    "data_page_version": "2.0",
    "use_dictionary": False,
    "column_encoding": {
        "time": "DELTA_BINARY_PACKED",
        "counter": "DELTA_BINARY_PACKED",
        "level": "DELTA_BINARY_PACKED",
        "key": "DELTA_BYTE_ARRAY",
        "signal": "BYTE_STREAM_SPLIT",
        "temperature": "BYTE_STREAM_SPLIT",
    },
}

WORKLOADS = {
    "lineitem_snappy": Workload(lineitem, 2_000_000, "snappy", INT64_DECIMALS),
    "lineitem_zstd": Workload(lineitem, 2_000_000, "zstd", INT64_DECIMALS),
    "taxi_zstd": Workload(taxi, 3_000_000, "zstd"),
    "plain_none": Workload(plain, 10_000_000, "none", NO_DICTIONARY),
    "strings_snappy": Workload(unique_strings, 1_500_000, "snappy"),
    "nested_snappy": Workload(nested, 1_500_000, "snappy"),
    "delta_v2_zstd": Workload(telemetry, 5_000_000, "zstd", V2_ENCODINGS),
    "wide_snappy": Workload(
        wide, WIDE_ROW_GROUPS * WIDE_ROW_GROUP_ROWS, "snappy", NO_DICTIONARY, WIDE_ROW_GROUP_ROWS, ["c2500"]
    ),
}
