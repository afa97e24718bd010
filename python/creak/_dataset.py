"""A scan as a data set of pyarrow, which is the one kind of object that DuckDB pushes its queries into."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset

from . import _pushdown as pushdown
from ._arguments import integer
from ._errors import bad_argument
from ._library import native
from ._read import count_of
from ._tables import Queries, gathered

AND, OR = ("and_kleene", "and"), ("or_kleene", "or")
HINTS = {"use_threads", "batch_readahead", "fragment_readahead", "cache_metadata", "memory_pool"}  # change no result
OPERATORS = {"equal": "=", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}


@dataclass
class Call:
    function: str
    arguments: list[Any]  # calls, scalars, and the paths of fields as tuples
    options: pa.StructScalar | None = None


def metadata_pairs(schema: pa.Schema) -> Iterator[tuple[str, str]]:
    """Keys repeat, which Schema.metadata would hide, so they are read from Arrow's C data interface."""
    texts = native.schema_metadata(schema.__arrow_c_schema__())
    return zip(texts[::2], texts[1::2])


def parse(expression: pc.Expression) -> Any:
    """An expression shows its parts only in its pickle: an Arrow file whose metadata lists them in prefix order, and
    whose one row holds the literals."""
    file = pa.ipc.open_file(expression.__reduce__()[1][0])
    literals, pairs = file.get_batch(0), metadata_pairs(file.schema)
    stack = [Call("", [])]
    for kind, value in pairs:
        if kind == "call":
            stack.append(Call(value, []))
        elif kind == "options":
            stack[-1].options = literals.column(int(value))[0]
        elif kind == "end":
            stack[-2].arguments.append(stack[-1])
            stack.pop()
        elif kind == "literal":
            stack[-1].arguments.append(literals.column(int(value))[0])
        else:
            path = [next(pairs)[1] for _ in range(int(value))] if kind == "nested_field_ref" else [value]
            stack[-1].arguments.append(tuple(path))
    return stack[0].arguments[0]


def paths_in(node: Any) -> Iterator[tuple[str, ...]]:
    waiting = [node]
    while waiting:
        if isinstance(node := waiting.pop(), tuple):
            yield node
        elif isinstance(node, Call):
            waiting += node.arguments


def terms(node: Any, functions: tuple[str, ...]) -> Iterator[Any]:
    """The operands of a chain of ANDs or ORs."""
    waiting = [node]
    while waiting:
        if isinstance(node := waiting.pop(), Call) and node.function in functions:
            waiting += reversed(node.arguments)
        else:
            yield node


def in_type_of(column: pa.DataType | None, value: pa.Scalar) -> pa.Scalar:
    """pyarrow compares timestamps exactly in any unit."""
    if isinstance(column, pa.TimestampType) and isinstance(value, pa.TimestampScalar):
        with contextlib.suppress(pa.ArrowInvalid):
            return value.cast(column) if bool(column.tz) == bool(value.type.tz) else value
    return value


def translate(schema: pa.Schema, node: Any) -> str | None:
    match node:
        case Call(name) if name in AND:
            return pushdown.all_of([translate(schema, part) for part in terms(node, AND)])
        case Call(name) if name in OR:
            return pushdown.any_of([translate(schema, part) for part in terms(node, OR)])
        case Call(name, [tuple(path), pa.Scalar() as value]) if name in OPERATORS:
            return pushdown.comparison(schema, path, OPERATORS[name], in_type_of(pushdown.type_at(schema, path), value))
        case Call("is_in", [tuple(path)], options) if options is not None:
            return pushdown.membership(schema, path, options["value_set"].values)
        case Call("is_valid", [tuple(path)]):
            return pushdown.null_test(schema, path, False)
        case Call("is_null", [tuple(path)], options) if options is None or not options["nan_is_null"].as_py():
            return pushdown.null_test(schema, path, True)
    return None


def is_among(values: pc.Expression, candidates: pa.Array) -> pc.Expression:
    """pyarrow's is_in finds a null, and goes by the bits of a float."""
    candidates = candidates.drop_null()
    if not pa.types.is_floating(candidates.type):
        return values.isin(candidates)
    numbers = candidates.to_pylist()
    found = values.isin(pa.array([*numbers, 0.0, -0.0] if 0 in numbers else numbers, candidates.type))
    return found | values.is_nan() if any(map(math.isnan, numbers)) else found


def as_in_sql(schema: pa.Schema, node: Any) -> pc.Expression:
    """DuckDB leaves its filter to the data set. Its NaN is greater than any number, and pyarrow's is not."""
    match node:
        case tuple(path):
            return pc.field(*path)
        case Call("is_in", [values], options) if options is not None:
            return is_among(as_in_sql(schema, values), options["value_set"].values)
        case Call("is_null", [values], options):
            return as_in_sql(schema, values).is_null(options is not None and options["nan_is_null"].as_py())
        case Call("greater" | "greater_equal" as name, [tuple(path), pa.Scalar() as value]):
            is_greater = getattr(pc, name)(pc.field(*path), value)
            is_float = pushdown.type_at(schema, path) in (pa.float32(), pa.float64())
            return is_greater | pc.field(*path).is_nan() if is_float else is_greater
        case Call(name, arguments, None):
            return getattr(pc, name)(*(as_in_sql(schema, argument) for argument in arguments))
        case Call(name):
            raise bad_argument(f"The filter of a data set cannot contain {name} with options")
    return pc.scalar(node)


Projection = list[str] | dict[str, pc.Expression] | None


def columns_in(expressions: Iterable[pc.Expression]) -> list[str]:
    return [path[0] for expression in expressions for path in paths_in(parse(expression))]


@dataclass
class Scanner:
    """pyarrow applies the columns and the filter to what creak has read, so they mean what they do there."""

    queries: Queries
    columns: Projection
    filter: pc.Expression | None
    batch_size: int | None = None

    def _apply(self, table: pa.Table, condition: pc.Expression | None) -> pa.Table:
        return pyarrow.dataset.dataset(table).to_table(self.columns, condition)

    def check(self) -> None:
        """Raises what pyarrow does for a query that does not fit the schema."""
        self._apply(self.queries.schema.empty_table(), self.filter)

    def _needed(self) -> list[str] | None:
        names = self.queries.schema.names
        if self.columns is None:
            return None
        if isinstance(self.columns, dict):
            used = columns_in(self.columns.values())
        else:
            used = [name if name in names else name.partition(".")[0] for name in self.columns]
        return list(dict.fromkeys(used + columns_in([] if self.filter is None else [self.filter]))) or names[:1]

    def _tables(self, condition: pc.Expression | None, limit: int | None = None) -> Iterator[pa.Table]:
        self.check()
        needed = self._needed()
        where = None if self.filter is None else translate(self.queries.schema, parse(self.filter))
        batches = self.queries.batches(needed, where, limit if condition is None else None)
        if condition is None and self.columns == needed:
            return (pa.table(batch) for batch in batches)
        return (self._apply(table, condition) for table in gathered(batches))

    def _batches(self, condition: pc.Expression | None) -> Iterator[pa.RecordBatch]:
        for table in self._tables(condition):
            yield from table.to_batches(self.batch_size)

    @property
    def projected_schema(self) -> pa.Schema:
        return self._apply(self.queries.schema.empty_table(), None).schema

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        return self._batches(self.filter)

    def to_table(self) -> pa.Table:
        return pa.Table.from_batches(self.to_batches(), self.projected_schema)

    def to_reader(self) -> pa.RecordBatchReader:
        """DuckDB calls this, so here the filter means what it does in SQL."""
        condition = None if self.filter is None else as_in_sql(self.queries.schema, parse(self.filter))
        return pa.RecordBatchReader.from_batches(self.projected_schema, self._batches(condition))

    def head(self, num_rows: int) -> pa.Table:
        batches, left = [], integer("num_rows", num_rows)
        for table in self._tables(self.filter, left) if left else ():
            batches += table.slice(0, min(left, len(table))).to_batches()
            if (left := left - len(table)) <= 0:
                break
        return pa.Table.from_batches(batches, self.projected_schema)

    def count_rows(self) -> int:
        if self.filter is None:
            return count_of(self.queries.scan)
        return sum(map(len, replace(self, columns=columns_in([self.filter])[:1])._tables(self.filter)))


def refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        raise bad_argument(f"A data set of creak has no {name}; use that of its to_table()")

    return refuse


class Dataset(pyarrow.dataset.Dataset):  # type: ignore[misc]
    def __init__(self, queries: Queries, condition: pc.Expression | None = None) -> None:
        self._queries, self._condition = queries, condition

    @property
    def schema(self) -> pa.Schema:
        return self._queries.schema

    @property
    def files(self) -> list[str]:
        return self._queries.scan.file_names()

    def _and(self, condition: pc.Expression | None) -> pc.Expression | None:
        if self._condition is None or condition is None:
            return condition if self._condition is None else self._condition
        return self._condition & condition

    def filter(self, expression: pc.Expression) -> Dataset:
        return Dataset(self._queries, self._and(expression))

    def scanner(
        self,
        columns: Projection = None,
        filter: pc.Expression | None = None,
        batch_size: int | None = None,
        **hints: Any,
    ) -> Scanner:
        for name in hints.keys() - HINTS:
            if hints[name] is not None:
                raise bad_argument(f"A data set of creak cannot honour {name}")
        return Scanner(self._queries, columns, self._and(filter), batch_size)

    def to_table(self, *arguments: Any, **keywords: Any) -> pa.Table:
        return self.scanner(*arguments, **keywords).to_table()

    def to_batches(self, *arguments: Any, **keywords: Any) -> Iterator[pa.RecordBatch]:
        return self.scanner(*arguments, **keywords).to_batches()

    def head(self, num_rows: int, *arguments: Any, **keywords: Any) -> pa.Table:
        return self.scanner(*arguments, **keywords).head(num_rows)

    def count_rows(self, *arguments: Any, **keywords: Any) -> int:
        return self.scanner(None, *arguments, **keywords).count_rows()

    def __reduce__(self) -> tuple[type[Dataset], tuple[Queries, pc.Expression | None]]:
        return Dataset, (self._queries, self._condition)


# What else pyarrow's class offers would reach for a C++ data set, which this one lacks, and crash.
for name, member in vars(pyarrow.dataset.Dataset).items():
    if not name.startswith("_") and name not in vars(Dataset):
        setattr(Dataset, name, refusal(name) if callable(member) else property(refusal(name)))
