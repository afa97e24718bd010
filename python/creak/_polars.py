"""A scan as a LazyFrame of Polars."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from . import _pushdown as pushdown
from ._tables import Queries, gathered

OPERATORS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
AND, OR = ("And", "LogicalAnd"), ("Or", "LogicalOr")
BETWEEN = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}


def describe(expression: pl.Expr) -> Any:
    """Polars does not promise this form, so a node that has another is simply not recognised."""
    return json.loads(expression.meta.serialize(format="json"))


def operands(expression: pl.Expr) -> list[pl.Expr]:
    return expression.meta.pop()[::-1]


def path_of(expression: pl.Expr) -> list[str] | None:
    match describe(expression):
        case {"Column": str(name)}:
            return [name]
        case {"Function": {"function": {"StructExpr": {"FieldByName": str(name)}}}}:
            above = path_of(operands(expression)[0])
            return above and [*above, name]
    return None


def constant(expression: pl.Expr) -> pa.Scalar | None:
    if expression.meta.root_names() or "Literal" not in describe(expression):
        return None
    values = pl.select(expression).to_series().to_arrow()
    return values[0] if len(values) == 1 else None


def compare(schema: pa.Schema, left: pl.Expr, operator: str, right: pl.Expr) -> str | None:
    if path_of(right):
        left, operator, right = right, pushdown.SWAPPED[operator], left
    path, value = path_of(left), constant(right)
    return pushdown.comparison(schema, path, operator, value) if path and value is not None else None


def translate_function(schema: pa.Schema, function: Any, arguments: list[pl.Expr]) -> str | None:
    path = path_of(arguments[0]) if arguments else None
    if not path:
        return None
    value = constant(arguments[1]) if len(arguments) == 2 else None
    match function:
        case {"Boolean": "IsNull" | "IsNotNull" as test}:
            return pushdown.null_test(schema, path, test == "IsNull")
        case {"Boolean": {"IsBetween": {"closed": closed}}} if closed in BETWEEN:
            ends = zip(BETWEEN[closed], arguments[1:])
            return pushdown.all_of([compare(schema, arguments[0], operator, end) for operator, end in ends])
        case {"Boolean": {"IsIn": _}} if isinstance(value, pa.ListScalar) and value.is_valid:
            return pushdown.membership(schema, path, value.values)
        case {"StringExpr": "StartsWith"} if value is not None:
            return pushdown.prefix_test(schema, path, value)
    return None


def terms(expression: pl.Expr, node: Any, operators: tuple[str, ...]) -> Iterator[pl.Expr]:
    """The operands of a chain of ANDs or ORs, which may be longer than any stack. `node` describes the expression."""
    waiting = [(expression, node)]
    while waiting:
        expression, node = waiting.pop()
        match node:
            case {"BinaryExpr": {"op": operator, "left": left, "right": right}} if operator in operators:
                waiting += reversed(list(zip(operands(expression), (left, right))))
            case _:
                yield expression


def translate(schema: pa.Schema, expression: pl.Expr) -> str | None:
    match node := describe(expression):
        case {"BinaryExpr": {"op": operator}} if operator in AND:
            return pushdown.all_of([translate(schema, part) for part in terms(expression, node, AND)])
        case {"BinaryExpr": {"op": operator}} if operator in OR:
            return pushdown.any_of([translate(schema, part) for part in terms(expression, node, OR)])
        case {"BinaryExpr": {"op": str(name)}} if name in OPERATORS:
            left, right = operands(expression)
            return compare(schema, left, OPERATORS[name], right)
        case {"Function": {"function": function}}:
            return translate_function(schema, function, operands(expression))
    path = path_of(expression)
    return pushdown.comparison(schema, path, "=", pa.scalar(True)) if path else None


def where_of(schema: pa.Schema, predicate: pl.Expr) -> str | None:
    try:
        return translate(schema, predicate)
    except (pl.exceptions.PolarsError, RecursionError):  # such as one that holds a function of Python's
        return None


def lazy_frame(queries: Queries) -> pl.LazyFrame:
    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, batch_rows: int | None
    ) -> Iterator[pl.DataFrame]:
        where = None if predicate is None else where_of(queries.schema, predicate)
        batches = queries.batches(columns, where, limit)
        if predicate is None:
            yield from map(pl.DataFrame, batches)
        else:
            yield from (pl.DataFrame(table.combine_chunks()).filter(predicate) for table in gathered(batches))
        yield pl.DataFrame(queries.select(columns).empty_table())  # Polars wants at least one

    return register_io_source(frames, schema=pl.DataFrame(queries.schema.empty_table()).schema)
