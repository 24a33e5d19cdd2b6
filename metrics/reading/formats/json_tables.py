"""JSON and JSON Lines: records, columns, and the shapes of pandas' `to_json`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.messages import InputError, quoted
from ...core.predictions import MAX_MODELS
from ..table.grid import Grid, MemoryGrid, Sheets
from ..table.names import OUTCOME, SCORE, TRUTH, Name, unique_names
from .limits import MAX_COLUMNS, MAX_JSON_DEPTH, check_width

_NESTED = (dict, list)
# Of lists of objects: a log may hold one for each token, and each item makes columns.
_MOST_ITEMS, _MOST_ITEM_COLUMNS = 30, 300

_Column = tuple[str, list[Any]]
_Columns = dict[str, list[Any]]


def read_json(file: str, text: bytes) -> Sheets:
    """The table, under the name "", or an object's several tables, named like sheets."""
    try:
        return _read_document(file, text)
    except RecursionError:
        raise _too_deep(file) from None


def _read_document(file: str, text: bytes) -> Sheets:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _invalid(file, error, error.lineno) from None
        return {"": _read_lines(file, text)}
    if isinstance(document, dict) and not {"columns", "data"} <= document.keys():
        inner = {key: value for key, value in document.items() if _is_records(value)}
        if inner:
            return {key: _grid(file, _from_records(file, rows)) for key, rows in inner.items()}
        inner = {key: value for key, value in document.items() if _has_truth_list(value)}
        if 0 < len(inner) <= MAX_MODELS and not _has_truth_list(document):
            return {key: _grid(file, _columns(file, table)) for key, table in inner.items()}
    return {"": _grid(file, _columns(file, document))}


def _read_lines(file: str, text: bytes) -> Grid:
    """Read JSON Lines, with each row numbered by its line."""
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip()}
    records = []
    with suppress(json.JSONDecodeError):  # all at once is quicker, but cannot name a faulty line
        records = json.loads(b"[" + b",".join(lines.values()) + b"]")
    if len(records) != len(lines):
        records = [_read_line(file, line, number) for number, line in lines.items()]
    return MemoryGrid(file, _table(file, _columns(file, records)), np.array(list(lines)), "line")


def _read_line(file: str, line: bytes, number: int) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise _invalid(file, error, number) from None


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _has_truth_list(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(inner, list) and Name.of(key).has(TRUTH | OUTCOME)
        for key, inner in value.items()
    )


def _columns(file: str, document: Any) -> _Columns:
    """A document's top-level columns, whichever shape it has."""
    if _is_records(document):
        return _from_records(file, document)
    if isinstance(document, list):
        return {file: document}
    if not isinstance(document, dict):
        return {}
    if {"columns", "data"} <= document.keys():  # pandas' orient="split"
        names = unique_names([str(name) for name in document["columns"]])
        return _from_records(file, [dict(zip(names, row, strict=True)) for row in document["data"]])
    if any(isinstance(value, list) for value in document.values()):
        return _from_lists(file, document)
    if _is_records(list(document.values())):
        return _from_objects(file, document)
    return {"id": list(document), file: list(document.values())}


def _from_lists(file: str, document: dict[str, Any]) -> _Columns:
    """An object's longest lists, and those of the same length one level down."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    length = max(map(len, lists.values()))
    lists |= {
        f"{outer}.{key}": values
        for outer, inner in document.items()
        if isinstance(inner, dict)
        for key, values in inner.items()
        if isinstance(values, list) and len(values) == length
    }
    columns = {key: values for key, values in lists.items() if len(values) == length}
    if len(columns) < min(2, len(lists)):
        sizes = ", ".join(f"{quoted(key)} {len(v):,}" for key, v in list(lists.items())[:8])
        raise InputError(
            f"The lists in {quoted(file)} differ in length ({sizes}). Give each one value "
            "for each case."
        )
    return columns


def _from_objects(file: str, document: dict[str, dict[str, Any]]) -> _Columns:
    """An object of rows or of columns, as pandas' orient="index" and "columns" write them."""
    inner = list(document.values())
    is_by_row = all(key.isdigit() for key in document) or (
        len(document) > len(inner[0]) and not all(key.isdigit() for key in inner[0])
    )
    if is_by_row:
        return {"index": list(document)} | _from_records(file, inner)
    index = list(dict.fromkeys(key for values in inner for key in values))
    return {"index": index} | {name: list(map(v.get, index)) for name, v in document.items()}


def _from_records(file: str, records: list[dict[str, Any]]) -> _Columns:
    keys: dict[str, Any] = {}
    for record in records:
        keys.update(record)
        check_width(file, len(keys))
    return {key: [record.get(key) for record in records] for key in keys}


def _grid(file: str, columns: _Columns) -> Grid:
    return MemoryGrid(file, _table(file, columns), 1, "record")


def _table(file: str, columns: _Columns) -> pa.Table:
    """An Arrow table, with nested objects and lists of objects spread into columns."""
    check_width(file, len(columns))
    columns = _with_labelled_scores(columns)
    flat = [pair for name, values in columns.items() for pair in _flatten(file, name, values, 1)]
    check_width(file, len(flat))
    flat = _with_items(file, flat)
    if not flat or len(flat[0][1]) == 0:
        raise InputError(
            f"{quoted(file)} holds no rows. Save a list with one object for each case."
        )
    names = unique_names([name for name, _ in flat])
    return pa.Table.from_arrays([_as_arrow(values) for _, values in flat], names)


def _flatten(file: str, name: str, values: list[Any], depth: int) -> Iterable[_Column]:
    """An object's fields become columns of their own; anything else is one column."""
    if depth > MAX_JSON_DEPTH:
        raise _too_deep(file)
    types = set(map(type, values)) - {type(None)}
    if list in types:
        values = [_by_label(value) for value in values]
        types = set(map(type, values)) - {type(None)}
    if types == {dict}:
        for key, inner in _from_records(file, [value or {} for value in values]).items():
            yield from _flatten(file, f"{name}.{key}", inner, depth + 1)
    else:
        if types & set(_NESTED):
            _check_depth(file, values, depth)
        yield name, values


def _as_arrow(values: list[Any]) -> pa.Array:
    if set(map(type, values)) - {type(None)} in ({float}, {bool}):
        return pa.array(values)
    return pa.array([_as_text(value) for value in values], pa.string())


def _with_items(file: str, columns: list[_Column]) -> list[_Column]:
    """Each list of objects gives way to its items' fields, named as `runs[0].decision`.

    Early items come first at every depth, so those left out for room are the far ones.
    """
    room = min(_MOST_ITEM_COLUMNS, MAX_COLUMNS - len(columns))
    placed: dict[tuple[int, ...], _Column] = {}
    waiting: list[tuple[int, int, tuple[int, ...], str, list[Any], int]] = []
    turns = count()

    def add(fields: list[_Column], under: tuple[int, ...], distance: int) -> None:
        for at, (name, values) in enumerate(fields):
            placed[*under, at] = name, values
            for item in _item_positions(values):
                place = (*under, at, item % (_MOST_ITEMS + 1))
                heappush(waiting, (distance + abs(item), next(turns), place, name, values, item))

    add(columns, (), 0)
    while waiting and room > 0:
        distance, _, place, name, lists, item = heappop(waiting)
        items = [v[item] if isinstance(v, list) and len(v) > max(item, 0) else None for v in lists]
        fields: list[_Column] = []
        with suppress(InputError):  # an item that is too wide for a table stays in its list
            objects = [value if isinstance(value, dict) else None for value in items]
            fields = list(_flatten(file, f"{name}[{item}]", objects, 1)) if any(objects) else []
        add(fields[:room], place, distance)
        if fields and all(value is None or isinstance(value, list) for value in lists):
            placed.pop(place[:-1], None)
        room -= len(fields)
    return [placed[place] for place in sorted(placed)]


def _item_positions(values: list[Any]) -> Iterator[int]:
    """The positions to take from a column's lists of objects. -1 is the last of each."""
    if list in set(map(type, values)):
        lengths = {len(v) for v in values if isinstance(v, list) and dict in map(type, v)}
        yield from range(min(max(lengths, default=0), _MOST_ITEMS))
        if len(lengths) > 1 or max(lengths, default=0) > _MOST_ITEMS:
            yield -1


def _by_label(value: Any) -> Any:
    """Scores by class from a list of {"label", "score"}, as Hugging Face and BigQuery ML give.

    A list of only the best class gives that one object.
    """
    if not _is_records(value) or len(others := value[0].keys() - {"label"}) != 1:
        return value
    (score,) = others
    if not Name.of(score).has(SCORE) or any(entry.keys() != {"label", score} for entry in value):
        return value
    return value[0] if len(value) == 1 else {f"{score}.{v['label']}": v[score] for v in value}


def _with_labelled_scores(columns: _Columns) -> _Columns:
    """Pair up the "labels" and "scores" of a zero-shot pipeline, which vary in order."""
    if not {"labels", "scores"} <= columns.keys():
        return columns
    rows = list(zip(columns["labels"], columns["scores"], strict=True))
    if not all(isinstance(a, list) and isinstance(b, list) and len(a) == len(b) for a, b in rows):
        return columns
    if not all(isinstance(name, str) for names, _ in rows for name in names):
        return columns
    others = {name: values for name, values in columns.items() if name != "labels"}
    return others | {"scores": [dict(zip(*row, strict=True)) for row in rows]}


def _check_depth(file: str, values: list[Any], depth: int) -> None:
    while values := [value for value in values if isinstance(value, _NESTED)]:
        if (depth := depth + 1) > MAX_JSON_DEPTH:
            raise _too_deep(file)
        values = [
            v for outer in values for v in (outer.values() if isinstance(outer, dict) else outer)
        ]


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value or None
    return json.dumps(value, ensure_ascii=False) if isinstance(value, _NESTED) else str(value)


def _invalid(file: str, error: json.JSONDecodeError, line: int) -> InputError:
    return InputError(
        f"{quoted(file)} is not valid JSON at line {line:,}, column {error.colno:,} "
        f"({error.msg}). It may have been cut off; save it again."
    )


def _too_deep(file: str) -> InputError:
    return InputError(
        f"{quoted(file)} is nested more than {MAX_JSON_DEPTH} levels deep. Save a list with one "
        "flat object for each case."
    )
