"""A scan as a data set of pyarrow, which is the one kind of object that DuckDB pushes its queries into."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset

from . import _pushdown as pushdown
from ._errors import new_error
from ._library import native
from ._tables import Queries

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
    if isinstance(node, tuple):
        yield node
    for argument in node.arguments if isinstance(node, Call) else ():
        yield from paths_in(argument)


def translate(schema: pa.Schema, node: Any) -> str | None:
    match node:
        case Call("and_kleene" | "and", parts):
            return pushdown.all_of([translate(schema, part) for part in parts])
        case Call("or_kleene" | "or", parts):
            return pushdown.any_of([translate(schema, part) for part in parts])
        case Call(name, [tuple(path), pa.Scalar() as value]) if name in OPERATORS:
            return pushdown.comparison(schema, path, OPERATORS[name], value)
        case Call("is_in", [tuple(path)], options) if options is not None:
            return pushdown.membership(schema, path, options["value_set"].values)
        case Call("is_valid", [tuple(path)]):
            return pushdown.null_test(schema, path, False)
        case Call("is_null", [tuple(path)], options) if options is None or not options["nan_is_null"].as_py():
            return pushdown.null_test(schema, path, True)
    return None


def as_in_sql(schema: pa.Schema, node: Any) -> pc.Expression:
    """DuckDB leaves its filter to the data set. Its NaN is greater than any number, and pyarrow's is not."""
    match node:
        case tuple(path):
            return pc.field(*path)
        case Call("is_in", [values], options) if options is not None:
            return as_in_sql(schema, values).isin(options["value_set"].values)
        case Call("is_null", [values], options):
            return as_in_sql(schema, values).is_null(options is not None and options["nan_is_null"].as_py())
        case Call("greater" | "greater_equal" as name, [tuple(path), pa.Scalar() as value]):
            is_greater = getattr(pc, name)(pc.field(*path), value)
            is_float = pushdown.type_at(schema, path) in (pa.float32(), pa.float64())
            return is_greater | pc.field(*path).is_nan() if is_float else is_greater
        case Call(name, arguments, None):
            return getattr(pc, name)(*(as_in_sql(schema, argument) for argument in arguments))
        case Call(name):
            raise new_error(native.REASON_BAD_ARGUMENT, f"The filter of a data set cannot contain {name} with options")
    return pc.scalar(node)


@dataclass
class Scanner:
    queries: Queries
    columns: list[str] | None
    filter: pc.Expression | None

    def to_batches(self) -> Iterator[pa.RecordBatch]:
        schema = self.queries.schema
        if self.filter is None:
            yield from self.queries.batches(self.columns, None, None)
            return
        tree = parse(self.filter)
        condition, output = as_in_sql(schema, tree), self.columns or schema.names
        needed = list(dict.fromkeys([*output, *(path[0] for path in paths_in(tree))]))
        for batch in self.queries.batches(needed, translate(schema, tree), None):
            yield from pa.table(batch).filter(condition).select(output).to_batches()

    def to_reader(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(self.queries.select(self.columns), self.to_batches())

    def to_table(self) -> pa.Table:
        return pa.Table.from_batches(self.to_batches(), self.queries.select(self.columns))


def refuse(*arguments: object) -> NoReturn:
    raise new_error(native.REASON_BAD_ARGUMENT, "A data set of creak has only schema, scanner, to_table and to_batches")


class Dataset(pyarrow.dataset.Dataset):  # type: ignore[misc]
    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    @property
    def schema(self) -> pa.Schema:
        return self._queries.schema

    def scanner(self, columns: list[str] | None = None, filter: pc.Expression | None = None, **hints: Any) -> Scanner:
        return Scanner(self._queries, columns, filter)

    def to_table(self, columns: list[str] | None = None, filter: pc.Expression | None = None, **hints: Any) -> pa.Table:
        return self.scanner(columns, filter).to_table()

    def to_batches(
        self, columns: list[str] | None = None, filter: pc.Expression | None = None, **hints: Any
    ) -> Iterator[pa.RecordBatch]:
        return self.scanner(columns, filter).to_batches()

    def __reduce__(self) -> tuple[type[Dataset], tuple[Queries]]:
        return Dataset, (self._queries,)


# What else pyarrow's class offers would reach for a C++ data set, which this one lacks, and crash.
for name, member in vars(pyarrow.dataset.Dataset).items():
    if not name.startswith("_") and name not in vars(Dataset):
        setattr(Dataset, name, refuse if callable(member) else property(refuse))
