"""Join keys: choosing them, matching rows by them, and checking that matched rows agree."""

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
from ..table.labels import MISSING, normalized
from ..table.names import FOLD, ROW_COUNTER, are_parts, kind_of_part
from ..table.numerals import read_numbers
from .resampling import is_resampling

Key = list[Column]  # one id column, as each table has it


class Match(NamedTuple):
    """The result of an inner join, as row positions."""

    rows: list[Ints]  # in each table, of the cases that all have, in the order of the first
    unmatched: list[Ints]  # in each table, the other rows
    left_out: int  # how many different cases those are


class ModelRows(NamedTuple):
    """One model's rows: its file, or its share of a table of stacked models."""

    name: str
    grid: Grid
    layout: Layout
    rows: Ints | None  # case by case. None: all, in order

    def by_case(self, values: np.ndarray) -> np.ndarray:
        """A value for each case, from one for each row of the grid."""
        return values if self.rows is None else values[self.rows]

    def where(self, case: int) -> str:
        """The case's place in the file, for a message."""
        return self.grid.where(case if self.rows is None else int(self.rows[case]))


def find_keys(grids: Sequence[Grid], read_options: ReadOptions) -> list[list[str]]:
    """The names of the columns to join each grid on, or nothing if they have no id in common."""
    tables = [profile(grid) for grid in grids]
    if read_options.id:
        return _chosen_keys(tables, read_options.id)
    common = _common_columns(tables)
    ids = _id_keys(tables, common)
    if not ids:
        return []
    # The best id is extended by further columns for as long as some file repeats it.
    further = [key for key in common if _marks_blocks(key[0], read_options)] + ids[1:]
    further += [key for key in common if key[0].title.says_id and key not in ids]
    keys = ids[:1]
    for key in further:
        if not any(map(first_repeat, key_codes(grids, _names(keys)))):
            break
        keys.append(key)
    return _names(keys)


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


def first_repeat(codes: Ints) -> tuple[int, int] | None:
    """The first two rows that share an id, if any do."""
    known = codes[codes != MISSING]
    repeated = np.flatnonzero(np.bincount(known)[known] > 1) if len(known) else known
    if len(repeated) == 0:
        return None
    first, second = np.flatnonzero(codes == known[repeated[0]])[:2]
    return int(first), int(second)


def match(tables: Sequence[Ints]) -> Match:
    """The inner join of tables of `key_codes`, none of which may repeat an id."""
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


def check_same_design(models: Sequence[ModelRows]) -> None:
    """Raise an error if the models disagree on any case's split or weight."""
    roles: tuple[Role, ...] = ("split", "weight")
    for role in roles:
        having = [(model, name) for model in models if (name := model.layout.column_for(role))]
        if len(having) < 2:
            continue
        first, *others = (_design_values(model, name, role) for model, name in having)
        for (model, name), values in zip(having[1:], others, strict=True):
            is_same = np.isclose(values, first, rtol=1e-4, atol=0, equal_nan=True)
            if not is_same.all():
                place = model.where(int(is_same.argmin()))
                raise InputError(
                    f"{quoted(having[0][0].name)} and {quoted(model.name)} disagree on "
                    f"{quoted(name)}, first in {place}. Models are compared on one test set: look "
                    f"at one at a time, or use {option(role, NONE)}."
                )


def is_row_counter(column: Column) -> bool:
    title = column.title
    return column.is_numeric and (title.is_placeholder or ROW_COUNTER.issuperset(title.words))


def _chosen_keys(tables: Sequence[Sequence[Column]], names: Sequence[str]) -> list[list[str]]:
    """The user's id columns: each file may have its own among them, or else must have them all."""
    keys = [[column.name for column in table if column.name in names] for table in tables]
    if keys[0] and len(set(map(len, keys))) == 1:
        return [sorted(key, key=names.index) for key in keys]
    return [[find_columns(table, name, "id")[0].name for name in names] for table in tables]


def _common_columns(tables: Sequence[Sequence[Column]]) -> list[Key]:
    """The columns that every table has, however it spells their words."""
    by_name = [{c.title.words or c.name: c for c in table} for table in tables]
    names = [name for name in by_name[0] if all(name in table for table in by_name)]
    return [[table[name] for table in by_name] for name in names]


def _id_keys(tables: Sequence[Sequence[Column]], common: Sequence[Key]) -> list[Key]:
    """The common ids, best first. Failing any but row numbers, each table's only id."""
    ids = [key for key in common if all(column.is_id for column in key)]
    if all(is_row_counter(key[0]) for key in ids):
        by_table = [[c for c in table if c.is_id and not is_row_counter(c)] for table in tables]
        if all(len(columns) == 1 for columns in by_table):
            return [[columns[0] for columns in by_table]]
    return sorted(
        ids, key=lambda k: (is_row_counter(k[0]), not k[0].is_unique, not k[0].title.says_id)
    )


def _marks_blocks(column: Column, read_options: ReadOptions) -> bool:
    """Whether it holds folds or a split's parts, in each of which ids may start again."""
    if column.name == read_options.split or column.title.has(FOLD) or is_resampling(column):
        return True
    return column.is_categorical and are_parts(column.labels.names)


def _names(keys: Sequence[Key]) -> list[list[str]]:
    """The names of the keys' columns, table by table."""
    return [[column.name for column in columns] for columns in zip(*keys, strict=True)]


def _as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ids as trimmed text. One that went through a float column, as 17.0, is still 17."""
    if pa.types.is_nested(values.type):
        raise InputError(f"An id cannot be a list. Name another column with {option('id')}.")
    text = pc.utf8_trim_whitespace(values.cast(pa.large_string()))
    if pc.any(pc.ends_with(text, ".0")).as_py():  # far quicker than the regular expression
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    return text


def _design_values(model: ModelRows, column: str, role: Role) -> np.ndarray:
    """Each case's weight, or a number for its part that is the same under any spelling."""
    if role == "weight":
        decimal = model.layout.assignment.read_options.decimal
        values = read_numbers(model.grid, [column], decimal)[:, 0]
    else:
        parts = read_labels(model.grid, column)
        marks = [hash(kind_of_part(name) or normalized(name)) for name in parts.names]
        values = np.array([*marks, np.nan])[parts.codes]
    return model.by_case(values)
