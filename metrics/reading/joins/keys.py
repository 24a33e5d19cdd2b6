"""Finding the same case in several tables, and checking that its split and weight agree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from ...core.option_names import option
from ..options import NONE, ReadOptions
from ..roles.assignment import Role
from ..roles.layout import Layout
from ..table.buffers import to_numpy
from ..table.columns import Column, find_columns, profile
from ..table.grid import Grid
from ..table.label_columns import read_labels
from ..table.labels import MISSING, loose
from ..table.names import FOLD, ROW_COUNTER, are_parts, kind_of_part
from ..table.numerals import read_numbers
from .resampling import is_resampling


class Match(NamedTuple):
    rows: list[Ints]  # in each table, of the cases that all have, in the order of the first
    unmatched: list[Ints]  # in each table, the other rows
    left_out: int  # how many different cases those are


def find_keys(grids: Sequence[Grid], read_options: ReadOptions) -> list[list[str]]:
    """Each file's id columns, or nothing."""
    tables = [profile(grid) for grid in grids]
    if read_options.id:
        keys = [[c.name for c in table if c.name in read_options.id] for table in tables]
        if keys[0] and len({len(names) for names in keys}) == 1:
            return [sorted(names, key=read_options.id.index) for names in keys]
        return [[find_columns(table, n, "id")[0].name for n in read_options.id] for table in tables]

    by_name = [{c.title.words or c.name: c for c in table} for table in tables]
    common = [[each[n] for each in by_name] for n in by_name[0] if all(n in t for t in by_name)]
    ids = [namesakes for namesakes in common if all(each.is_id for each in namesakes)]
    own = [[c for c in table if c.is_id and not is_row_counter(c)] for table in tables]
    if not any(not is_row_counter(namesakes[0]) for namesakes in ids) and all(
        len(c) == 1 for c in own
    ):
        ids = [[columns[0] for columns in own]]
    if not ids:
        return []
    ids.sort(key=lambda t: (is_row_counter(t[0]), not t[0].is_unique, not t[0].title.says_id))
    chosen = ids[:1]
    further = [
        namesakes for namesakes in common if _marks_blocks(namesakes[0], read_options)
    ] + ids[1:]
    further += [
        namesakes for namesakes in common if namesakes[0].title.says_id and namesakes not in ids
    ]
    for namesakes in further:
        if not any(map(first_repeat, key_codes(grids, _names(chosen)))):
            break
        chosen.append(namesakes)
    return _names(chosen)


def _marks_blocks(column: Column, read_options: ReadOptions) -> bool:
    """Ids may start again in each fold, or in each part of a split."""
    if column.name == read_options.split or column.title.has(FOLD) or is_resampling(column):
        return True
    return column.is_categorical and are_parts(column.labels.names)


def _names(keys: Sequence[Sequence[Column]]) -> list[list[str]]:
    return [[column.name for column in own] for own in zip(*keys, strict=True)]


def is_row_counter(column: Column) -> bool:
    title = column.title
    return column.is_numeric and (title.is_placeholder or ROW_COUNTER.issuperset(title.words))


def key_codes(grids: Sequence[Grid], keys: Sequence[Sequence[str]]) -> list[Ints]:
    """A number for each row of each grid, equal where the ids in that grid's `keys` are."""
    combined: Ints | None = None
    for names in zip(*keys, strict=True):
        chunks = [
            chunk
            for grid, name in zip(grids, names, strict=True)
            for chunk in _as_text(grid.column(name)).chunks
        ]
        codes = to_numpy(pa.concat_arrays(chunks).dictionary_encode().indices, MISSING)
        if combined is not None:
            pairs = combined.astype(np.int64) * (int(codes.max()) + 2) + codes + 1
            codes = np.where(combined == MISSING, MISSING, np.unique(pairs, return_inverse=True)[1])
        combined = codes
    assert combined is not None
    return np.split(combined, np.cumsum([grid.length for grid in grids])[:-1])


def _as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """An id that went through a float column, as 17.0, is still 17."""
    if pa.types.is_nested(values.type):
        raise InputError(f"An id cannot be a list. Name another column with {option('id')}.")
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    return text


def first_repeat(codes: Ints) -> tuple[int, int] | None:
    """Two rows with one id."""
    known = codes[codes != MISSING]
    repeated = np.flatnonzero(np.bincount(known)[known] > 1) if len(known) else known
    if len(repeated) == 0:
        return None
    first, second = np.flatnonzero(codes == known[repeated[0]])[:2]
    return int(first), int(second)


def match(tables: Sequence[Ints]) -> Match:
    """No table may repeat an id."""
    size = max(int(codes.max()) for codes in tables) + 2  # the last place is for MISSING
    holders = np.zeros(size, np.int32)
    for codes in tables:
        holders[codes] += 1
    holders[MISSING] = 0
    is_shared = holders == len(tables)
    shared = tables[0][is_shared[tables[0]]]
    rows: list[Ints] = []
    for codes in tables:
        place = np.empty(size, np.int64)
        place[codes] = np.arange(len(codes))
        rows.append(place[shared])
    nameless = sum(int((codes == MISSING).sum()) for codes in tables)
    left_out = int(np.count_nonzero(holders)) - len(shared) + nameless
    return Match(rows, [np.flatnonzero(~is_shared[codes]) for codes in tables], left_out)


class ModelRows(NamedTuple):
    """A model's file, or its share of a table of stacked models."""

    name: str
    grid: Grid
    layout: Layout
    rows: Ints | None  # case by case. None: all, in order


def check_same_design(models: Sequence[ModelRows]) -> None:
    roles: tuple[Role, ...] = ("split", "weight")
    for role in roles:
        having = [(each, name) for each in models if (name := each.layout.only(role))]
        values = [_values(each, name, role) for each, name in having] if len(having) > 1 else []
        for (model, name), own in zip(having[1:], values[1:], strict=True):
            is_same = np.isclose(own, values[0], rtol=1e-4, atol=0, equal_nan=True)
            if not is_same.all():
                at = int(is_same.argmin())
                place = model.grid.where(at if model.rows is None else int(model.rows[at]))
                raise InputError(
                    f"{quoted(having[0][0].name)} and {quoted(model.name)} disagree on "
                    f"{quoted(name)}, first in {place}. Models are compared on one test set: look "
                    f"at one at a time, or use {option(role, NONE)}."
                )


def _values(model: ModelRows, column: str, role: Role) -> np.ndarray:
    if role == "weight":
        values = read_numbers(model.grid, [column], model.layout.assignment.read_options.decimal)[
            :, 0
        ]
    else:
        parts = read_labels(model.grid, column)
        marks = [hash(kind_of_part(name) or loose(name)) for name in parts.names]
        values = np.array([*marks, np.nan])[parts.codes]
    return values if model.rows is None else values[model.rows]
