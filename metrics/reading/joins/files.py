"""Several files as one table: truth beside predictions, a model in each, or a split's parts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np
import pyarrow as pa

from ...core.arrays import Ints, Mask
from ...core.messages import InputError, Note, Question, counted, listed, quoted
from ...core.option_names import option
from ..options import NONE, ReadOptions
from ..roles.guessing import find_layout
from ..roles.layout import Layout, read_truth
from ..table.columns import find_columns, profile
from ..table.grid import Grid, JoinedGrid, Part, StackedGrid
from ..table.labels import MISSING, natural_order, normalized
from ..table.names import (
    Name,
    PartInName,
    are_parts,
    kind_of_part,
    part_in_name,
    parts_in_file_names,
)
from ..table.numerals import read_numbers
from .keys import (
    ModelRows,
    check_same_design,
    find_keys,
    first_repeat,
    is_row_counter,
    key_codes,
    match,
)

Rows = Sequence[Ints | None]  # for each grid, its rows case by case. None: all, in order


def join(grids: Sequence[Grid], read_options: ReadOptions) -> Grid:
    """The grids as one: stacked if they are parts of a table, else matched by id or position."""
    stacked = stack_splits(grids)
    if len(stacked) > 1 or read_options.combine in (None, "stack"):  # else: match these very files
        grids = stacked
    if len(grids) == 1:
        return grids[0]
    if read_options.combine == "stack":
        return _stacked(grids)
    layouts = [_layout_alone(grid, read_options) for grid in grids]
    are_models = all(layout.error is None for layout in layouts)
    keys = [] if read_options.combine == "position" else find_keys(grids, read_options)
    notes: list[Note] = []
    rows, left_out = _by_id(grids, keys, read_options, notes) if keys else (None, 0)
    if rows is None:
        rows = _by_position(grids, read_options, are_models, notes)
    if are_models:
        models = [*map(ModelRows, (grid.name for grid in grids), grids, layouts, rows)]
        _check_same_cases(models, read_options, "id" if keys else "position")
        check_same_design(models)
    joined = side_by_side(grids, rows, keys, layouts if are_models else None)
    joined.notes += notes
    joined.unmatched = left_out
    return joined


def side_by_side(
    grids: Sequence[Grid],
    rows: Rows,
    keys: Sequence[Sequence[str]] = (),
    layouts: Sequence[Layout] | None = None,
) -> JoinedGrid:
    """The grids' matched rows as one table. `layouts` are given if each file is a whole model.

    An output's name that several files use gets its file's name in front. Of other columns with
    one name, the first file's stands for all.
    """
    uses = Counter(name for grid in grids for name in grid.columns)
    parts, taken = [], set[str]()
    for index, (grid, at) in enumerate(zip(grids, rows, strict=True)):
        key = keys[index] if keys else ()
        copies, outputs = _copies_and_outputs(grid, key, layouts[index] if layouts else None)
        columns = {
            f"{grid.name}: {name}" if name in outputs and uses[name] > 1 else name: name
            for name in grid.columns
            if index == 0 or name not in copies
        }
        added = {new: old for new, old in columns.items() if new not in taken}
        ids = tuple(zip(keys[0], key, strict=True)) if keys else ()
        parts.append(Part(grid, at, added, ids=ids))
        taken.update(columns)
    return JoinedGrid(parts)


def stack_splits(grids: Sequence[Grid]) -> list[Grid]:
    """Stack files whose names differ only in the split's part, or all if each is another part."""
    parts = parts_in_file_names([grid.name for grid in grids])
    named = {grid: part for grid, part in zip(grids, parts, strict=True) if part}
    groups: dict[str | Grid, list[Grid]] = {}
    for grid in grids:
        groups.setdefault(named[grid].rest.casefold() if grid in named else grid, []).append(grid)
    if len(groups) == len(grids) == len(named) and _are_alike(grids):
        groups = {"": list(grids)}
    stacked = ([_stacked_parts(g, named)] if _is_split(g, named) else g for g in groups.values())
    return list(chain.from_iterable(stacked))


def _layout_alone(grid: Grid, read_options: ReadOptions) -> Layout:
    """The layout that the file would have on its own, under the options that name its columns."""
    truth = (read_options.truth or "").removeprefix(f"{grid.name}: ")
    stated = {role: getattr(read_options, role) for role in ("count", "split", "weight", "subject")}
    stated = {role: name for role, name in stated.items() if name in (*grid.columns, NONE)}
    options = ReadOptions(truth=truth if truth in grid.columns else None, **stated)
    layout = find_layout(grid, options)
    if isinstance(layout.error, Question) and layout.error.option == "score":
        named = [name.removeprefix(f"{grid.name}: ") for name in read_options.score or ()]
        if scores := tuple(name for name in named if name in grid.columns):
            return find_layout(grid, replace(options, score=scores))
    return layout


def _by_id(
    grids: Sequence[Grid],
    keys: Sequence[Sequence[str]],
    read_options: ReadOptions,
    notes: list[Note],
) -> tuple[Rows, int]:
    """The rows that match by id, and how many cases are left out. Adds to `notes`."""
    codes = key_codes(grids, keys)
    if all(np.array_equal(codes[0], other) for other in codes[1:]):
        return [None] * len(grids), 0
    for grid, key, grid_codes in zip(grids, keys, codes, strict=True):
        _check_unique(grid, key, grid_codes)
    matched = match(codes)
    is_same_length = len({grid.length for grid in grids}) == 1
    if len(matched.rows[0]) == 0:
        raise _how_to_combine(
            grids, read_options, f"The files share no id in {listed(keys[0])}.", is_same_length
        )
    if (
        is_same_length
        and not (read_options.id or read_options.combine)
        and _is_renumbered(grids, keys)
    ):
        raise Question(
            f"One file numbers its rows afresh in {quoted(keys[0][0])} and another does not. "
            "Do the rows match by that number or by position?",
            "combine",
            ("position", "id"),
        )
    if matched.left_out:
        places = [
            f"{counted(len(rows), 'row')} of {quoted(grid.name)}, first {grid.where(int(rows[0]))}"
            for grid, rows in zip(grids, matched.unmatched, strict=True)
            if len(rows)
        ]
        text = (
            f"The files share {counted(len(matched.rows[0]), 'row')} by {listed(keys[0])}. Left "
            f"out, with no match in every other file: {'; '.join(places)}."
        )
        notes.append(Note("rows-unmatched", text))
    return matched.rows, matched.left_out


def _check_unique(grid: Grid, key: Sequence[str], codes: Ints) -> None:
    if repeat := first_repeat(codes):
        value = grid.column(key[0], np.array(repeat[:1]))[0].as_py()
        raise InputError(
            f"In {quoted(grid.name)}, the id {quoted(value)} in {quoted(key[0])} is repeated "
            f"({grid.where(repeat[0])} and {grid.where(repeat[1])}), so the files cannot be "
            "joined. Remove the duplicate, or name the columns that identify a row with "
            f"{option('id')}."
        )


def _is_renumbered(grids: Sequence[Grid], keys: Sequence[Sequence[str]]) -> bool:
    """Whether some key is 0, 1, 2: pandas indexes predictions afresh, unlike the test set."""

    def counts_up(grid: Grid, name: str) -> bool:
        if not is_row_counter(find_columns(profile(grid), name, "id")[0]):
            return False
        numbers = read_numbers(grid, [name], None)[:, 0]
        return bool(
            numbers[0] in (0, 1) and ((np.diff(numbers) == 1) | (numbers[1:] == numbers[0])).all()
        )

    return any(counts_up(grid, names[0]) for grid, names in zip(grids, keys, strict=True))


def _by_position(
    grids: Sequence[Grid], read_options: ReadOptions, are_models: bool, notes: list[Note]
) -> Rows:
    """All rows in order, if the files are equally long. Adds to `notes`."""
    if read_options.combine == "id":
        raise InputError(
            f"The files have no id column in common. Name each file's with {option('id')}."
        )
    lengths = {grid.length for grid in grids}
    if len(lengths) > 1:
        sizes = ", ".join(f"{quoted(g.name)} has {counted(g.length, 'row')}" for g in grids[:8])
        if are_models:
            raise _how_to_combine(
                grids, read_options, f"The files have no id in common, and {sizes}.", False
            )
        text = (
            f"The files cannot be matched row by row: {sizes}. Give both an id column "
            f"({option('id')}), or the same rows in the same order."
        )
        if max(lengths) - min(lengths) == 1:
            text += " A header that looks like a value, such as 0, counts as a row."
        raise InputError(text)
    if read_options.combine is None:
        text = (
            f"The files have no id column in common, so their {counted(grids[0].length, 'row')} "
            "were matched by position."
        )
        notes.append(Note("joined-by-position", text))
    return [None] * len(grids)


def _how_to_combine(
    grids: Sequence[Grid], read_options: ReadOptions, cause: str, is_same_length: bool
) -> InputError:
    """The question or error to raise for files that could not be matched."""
    ways = {
        "position": "the same cases in the same order (position)" if is_same_length else "",
        "stack": "parts of one table (stack)" if grids[0].columns == grids[1].columns else "",
    }
    ways = {answer: meaning for answer, meaning in ways.items() if meaning}
    if not ways and read_options.id:
        return InputError(f"{cause} Check the files, or name other columns with {option('id')}.")
    if not ways:
        return Question(f"{cause} Which column identifies a case?", "id", grids[0].columns)
    return Question(f"{cause} Do they hold {', or '.join(ways.values())}?", "combine", tuple(ways))


def _check_same_cases(models: Sequence[ModelRows], read_options: ReadOptions, way: str) -> None:
    """Ask how to combine the files if their rows, matched in this way, differ in truth or count."""
    first, *others = models
    for model in others:
        if (differs := _differences(first, model)).any():
            cause = (
                f"{quoted(first.name)} and {quoted(model.name)} disagree on the truth"
                f"{' or the count' if first.layout.count else ''} in "
                f"{counted(int(differs.sum()), 'row')} matched by {way}, "
                f"first in {model.where(int(differs.argmax()))} of the latter. Models are compared "
                "on the same cases, with an id column unless their order is the same."
            )
            grids = [file.grid for file in models]
            raise _how_to_combine(grids, read_options, cause, is_same_length=False)


def _differences(first: ModelRows, second: ModelRows) -> Mask:
    """The cases whose truth, or whose count, is not the same in the two files."""
    pair = first, second
    truths = [read_truth(model.grid, model.layout) for model in pair]
    classes = tuple(natural_order({normalized(name) for truth in truths for name in truth.names}))
    a, b = (
        model.by_case(truth.recoded([*map(normalized, truth.names)], classes).codes)
        for model, truth in zip(pair, truths, strict=True)
    )
    differs = (a != b) & (a != MISSING) & (b != MISSING)
    if first.layout.count and second.layout.count:
        a, b = (m.by_case(read_numbers(m.grid, [m.layout.count or ""], None)) for m in pair)
        differs |= a[:, 0] != b[:, 0]
    return np.asarray(differs)


def _copies_and_outputs(
    grid: Grid, key: Sequence[str], layout: Layout | None
) -> tuple[set[str], set[str]]:
    """The file's columns that only repeat the first file's, and those that may be outputs."""
    if layout is None:
        return set(key), set(grid.columns) - set(key)
    copies = {*key, *layout.one_hot, *filter(None, [layout.truth])}
    named = {name for name in grid.columns if Name.of(name).is_output}
    return copies, {*layout.scores, *layout.predicted, *named}


def _stacked(grids: Sequence[Grid]) -> Grid:
    stacked = StackedGrid(grids[0].name, grids)
    if not stacked.columns:
        raise InputError("The files have no column in common, so they cannot be stacked.")
    return stacked


def _are_alike(grids: Sequence[Grid]) -> bool:
    """Whether they have the same columns but other cases: two models would share their truth."""
    first, *others = (grid.sample() for grid in grids)
    if any({*other.column_names} != {*first.column_names} for other in others):
        return False
    varied = [c.name for c in profile(grids[0]) if c.is_categorical and not c.is_id]
    varied = [name for name in varied if len(first[name].unique()) > 1]
    return not any(other[name].equals(first[name]) for other in others for name in varied)


def _is_split(group: Sequence[Grid], named: Mapping[Grid, PartInName]) -> bool:
    """Whether each file is named for a different part of a split."""
    words = [named[grid].word for grid in group if grid in named]
    return len(set(words)) == len(group) and are_parts(words)


def _stacked_parts(group: Sequence[Grid], named: Mapping[Grid, PartInName]) -> Grid:
    """The parts under one another, with a new split column unless they have one."""
    order = ["training", "validation", "test"]
    group = sorted(group, key=lambda grid: order.index(kind_of_part(named[grid].word) or "test"))
    shared = set.intersection(*({*grid.columns} for grid in group))
    renamings = [_common_names(grid, named[grid].word, shared) for grid in group]
    columns = list(dict.fromkeys(chain.from_iterable(renamings)))
    spare = chain(["split"], (f"split {number}" for number in count(2)))
    is_marked = any(_marks_parts(group, name) for name in shared)
    marker = [] if is_marked else [next(name for name in spare if name not in columns)]
    parts = [
        _SplitPartGrid(grid, [*columns, *marker], names, dict.fromkeys(marker, named[grid].word))
        for grid, names in zip(group, renamings, strict=True)
    ]
    return StackedGrid(named[group[-1]].rest or " + ".join(grid.name for grid in group), parts)


def _common_names(grid: Grid, word: str, shared: set[str]) -> dict[str, str]:
    """The saved name of each column, by its name in the stack: y_val and y_test are both y."""

    def common(name: str) -> str:
        part = None if name in shared else part_in_name(name)
        is_this_part = part and kind_of_part(part.word) == kind_of_part(word)
        return part.rest if part and is_this_part and part.rest not in ("", *grid.columns) else name

    names = {common(name): name for name in grid.columns}
    return names if len(names) == len(grid.columns) else {name: name for name in grid.columns}


def _marks_parts(group: Sequence[Grid], name: str) -> bool:
    """Whether the column of this name already says which part each row is in."""
    columns = [column for grid in group for column in profile(grid) if column.name == name]
    return all(c.is_categorical for c in columns) and are_parts(
        {value for column in columns for value in column.labels.names}
    )


class _SplitPartGrid(Grid):
    """One file with every column of the stack. Those that only other files have are empty."""

    def __init__(
        self,
        grid: Grid,
        columns: Sequence[str],
        saved_as: Mapping[str, str],
        marks: Mapping[str, str],
    ) -> None:
        super().__init__(grid.name, columns, grid.length)
        self._grid, self._saved_as, self._marks = grid, saved_as, marks
        self.notes = grid.notes

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        saved = [self._saved_as[name] for name in columns if name in self._saved_as]
        data = self._grid.read(saved, rows) if saved else {}
        length = self.length if rows is None else len(rows)
        arrays = [
            data[self._saved_as[name]]
            if name in self._saved_as
            else pa.repeat(self._marks.get(name), length)
            for name in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))

    def where(self, position: int) -> str:
        return self._grid.where(position)
