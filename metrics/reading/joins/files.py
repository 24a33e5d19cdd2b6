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
from ..table.labels import MISSING, loose, natural_order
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

Rows = Sequence[Ints | None]


def join(grids: Sequence[Grid], read_options: ReadOptions) -> Grid:
    stacked = stack_splits(grids)
    if len(stacked) > 1 or read_options.combine in (None, "stack"):  # else: match these very files
        grids = stacked
    if len(grids) == 1:
        return grids[0]
    if read_options.combine == "stack":
        return _stacked(grids)
    layouts = [_layout_alone(grid, read_options) for grid in grids]
    are_models = all(layout.doubt is None for layout in layouts)
    keys = [] if read_options.combine == "position" else find_keys(grids, read_options)
    notes: list[Note] = []
    rows, left_out = _by_id(grids, keys, read_options, notes) if keys else (None, 0)
    if rows is None:
        rows = _by_position(grids, read_options, are_models, notes)
    if are_models:
        _check_same_cases(grids, layouts, rows, read_options, is_by_id=bool(keys))
        check_same_design([*map(ModelRows, (grid.name for grid in grids), grids, layouts, rows)])
    joined = side_by_side(grids, rows, keys, layouts if are_models else None)
    joined.notes += notes
    joined.unmatched = left_out
    return joined


def _layout_alone(grid: Grid, read_options: ReadOptions) -> Layout:
    """What the file would give on its own."""
    truth = (read_options.truth or "").removeprefix(f"{grid.name}: ")
    own = ReadOptions(truth if truth in grid.columns else None)
    stated = {role: getattr(read_options, role) for role in ("count", "split", "weight", "subject")}
    own = replace(own, **{role: n for role, n in stated.items() if n in (*grid.columns, NONE)})
    layout = find_layout(grid, own)
    if isinstance(layout.doubt, Question) and layout.doubt.option == "score":
        named = [name.removeprefix(f"{grid.name}: ") for name in read_options.score or ()]
        scores = tuple(name for name in named if name in grid.columns)
        layout = find_layout(grid, replace(own, score=scores)) if scores else layout
    return layout


def side_by_side(
    grids: Sequence[Grid],
    rows: Rows,
    keys: Sequence[Sequence[str]] = (),
    layouts: Sequence[Layout] | None = None,
) -> JoinedGrid:
    """A name that several files use gets its file's name in front, unless it is one column."""
    uses = Counter(name for grid in grids for name in grid.columns)
    parts, seen = [], set[str]()
    for index, (grid, at) in enumerate(zip(grids, rows, strict=True)):
        copies = set(keys[index] if keys else ())
        outputs = set(grid.columns) - copies
        if layouts:
            layout = layouts[index]
            copies |= {*layout.one_hot, *filter(None, [layout.truth])}
            outputs = {*layout.scores, *layout.predicted}
            outputs |= {name for name in grid.columns if Name.of(name).is_output}
        columns = {
            f"{grid.name}: {name}" if name in outputs and uses[name] > 1 else name: name
            for name in grid.columns
            if index == 0 or name not in copies
        }
        own = {new: old for new, old in columns.items() if new not in seen}
        ids = tuple(zip(keys[0], keys[index], strict=True)) if keys else ()
        parts.append(Part(grid, at, own, ids=ids))
        seen.update(columns)
    return JoinedGrid(parts)


def _stacked(grids: Sequence[Grid]) -> Grid:
    stacked = StackedGrid(grids[0].name, grids)
    if not stacked.columns:
        raise InputError("The files have no column in common, so they cannot be stacked.")
    return stacked


def _by_id(
    grids: Sequence[Grid],
    keys: Sequence[Sequence[str]],
    read_options: ReadOptions,
    notes: list[Note],
) -> tuple[Rows, int]:
    codes = key_codes(grids, keys)
    if all(np.array_equal(codes[0], each) for each in codes[1:]):
        return [None] * len(grids), 0
    for grid, names, own in zip(grids, keys, codes, strict=True):
        if repeat := first_repeat(own):
            value = grid.column(names[0], np.array(repeat[:1]))[0].as_py()
            raise InputError(
                f"In {quoted(grid.name)}, the id {quoted(value)} in {quoted(names[0])} is repeated "
                f"({grid.where(repeat[0])} and {grid.where(repeat[1])}), so the files cannot be "
                "joined. Remove the duplicate, or name the columns that identify a row with "
                f"{option('id')}."
            )
    found = match(codes)
    is_same_length = len({grid.length for grid in grids}) == 1
    if len(found.rows[0]) == 0:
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
    if found.left_out:
        places = [
            f"{counted(len(rows), 'row')} of {quoted(grid.name)}, first {grid.where(int(rows[0]))}"
            for grid, rows in zip(grids, found.unmatched, strict=True)
            if len(rows)
        ]
        text = (
            f"The files share {counted(len(found.rows[0]), 'row')} by {listed(keys[0])}. Left out, "
            f"with no match in every other file: {'; '.join(places)}."
        )
        notes.append(Note("rows-unmatched", text))
    return found.rows, found.left_out


def _is_renumbered(grids: Sequence[Grid], keys: Sequence[Sequence[str]]) -> bool:
    """pandas keeps a test set's shuffled index, but gives fresh predictions 0, 1, 2."""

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
    if read_options.combine == "id":
        raise InputError(
            f"The files have no id column in common. Name each file's with {option('id')}."
        )
    if len({grid.length for grid in grids}) > 1:
        sizes = ", ".join(f"{quoted(g.name)} has {counted(g.length, 'row')}" for g in grids[:8])
        if are_models:
            raise _how_to_combine(
                grids, read_options, f"The files have no id in common, and {sizes}.", False
            )
        is_one_off = max(g.length for g in grids) - min(g.length for g in grids) == 1
        raise InputError(
            f"The files cannot be matched row by row: {sizes}. Give both an id column "
            f"({option('id')}), or the same rows in the same order."
            + " A header that looks like a value, such as 0, counts as a row."
            * is_one_off
        )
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


def _check_same_cases(
    grids: Sequence[Grid],
    layouts: Sequence[Layout],
    rows: Rows,
    read_options: ReadOptions,
    *,
    is_by_id: bool,
) -> None:
    def aligned(index: int, values: np.ndarray) -> np.ndarray:
        return values if (at := rows[index]) is None else values[at]

    def differences(index: int) -> Mask:
        pair = [(grids[i], layouts[i], i) for i in (0, index)]
        labels = [read_truth(grid, own) for grid, own, _ in pair]
        classes = tuple(natural_order({loose(name) for each in labels for name in each.names}))
        codes = [each.recoded([*map(loose, each.names)], classes).codes for each in labels]
        first, other = aligned(0, codes[0]), aligned(index, codes[1])
        differs = (first != other) & (first != MISSING) & (other != MISSING)
        if all(own.count for _, own, _ in pair):
            a, b = (aligned(i, read_numbers(g, [own.count or ""], None)) for g, own, i in pair)
            differs |= a[:, 0] != b[:, 0]
        return np.asarray(differs)

    way = "id" if is_by_id else "position"
    for index in range(1, len(grids)):
        if (differs := differences(index)).any():
            at = int(aligned(index, np.arange(grids[index].length))[differs.argmax()])
            cause = (
                f"{quoted(grids[0].name)} and {quoted(grids[index].name)} disagree on the truth"
                f"{' or the count' if layouts[0].count else ''} in "
                f"{counted(int(differs.sum()), 'row')} matched by {way}, "
                f"first in {grids[index].where(at)} of the latter. Models are compared on the same "
                "cases, with an id column unless their order is the same."
            )
            raise _how_to_combine(grids, read_options, cause, is_same_length=False)


def stack_splits(grids: Sequence[Grid]) -> list[Grid]:
    """Files whose names differ only in the part become one. So do all, if each is another part."""
    found = parts_in_file_names([grid.name for grid in grids])
    named = {grid: part for grid, part in zip(grids, found, strict=True) if part}
    groups: dict[str | Grid, list[Grid]] = {}
    for grid in grids:
        groups.setdefault(named[grid].rest.casefold() if grid in named else grid, []).append(grid)
    if len(groups) == len(grids) == len(named) and _are_alike(grids):
        groups = {"": list(grids)}
    stacked = ([_stacked_parts(g, named)] if _is_split(g, named) else g for g in groups.values())
    return list(chain.from_iterable(stacked))


def _are_alike(grids: Sequence[Grid]) -> bool:
    """The same columns, and other cases: two models would share an id or a truth, row by row."""
    first, *others = (grid.sample() for grid in grids)
    if any({*each.column_names} != {*first.column_names} for each in others):
        return False
    varied = [c.name for c in profile(grids[0]) if c.is_categorical and not c.is_id]
    varied = [name for name in varied if len(first[name].unique()) > 1]
    return not any(each[name].equals(first[name]) for each in others for name in varied)


def _is_split(group: Sequence[Grid], named: Mapping[Grid, PartInName]) -> bool:
    words = [named[grid].word for grid in group if grid in named]
    return len(set(words)) == len(group) and are_parts(words)


def _stacked_parts(group: Sequence[Grid], named: Mapping[Grid, PartInName]) -> Grid:
    order = ["training", "validation", "test"]
    group = sorted(group, key=lambda grid: order.index(kind_of_part(named[grid].word) or "test"))
    shared = set.intersection(*({*grid.columns} for grid in group))
    own = [_common_names(grid, named[grid].word, shared) for grid in group]
    columns = list(dict.fromkeys(chain.from_iterable(own)))
    spare = chain(["split"], (f"split {number}" for number in count(2)))
    is_marked = any(_marks_parts(group, name) for name in shared)
    marker = [] if is_marked else [next(name for name in spare if name not in columns)]
    parts = [
        _SplitPartGrid(grid, [*columns, *marker], names, dict.fromkeys(marker, named[grid].word))
        for grid, names in zip(group, own, strict=True)
    ]
    return StackedGrid(named[group[-1]].rest or " + ".join(grid.name for grid in group), parts)


def _common_names(grid: Grid, word: str, shared: set[str]) -> dict[str, str]:
    """Each column under its name in the whole: y_val and y_test are both y."""

    def common(name: str) -> str:
        part = None if name in shared else part_in_name(name)
        is_own = part and kind_of_part(part.word) == kind_of_part(word)
        return part.rest if part and is_own and part.rest not in ("", *grid.columns) else name

    names = {common(name): name for name in grid.columns}
    return names if len(names) == len(grid.columns) else {name: name for name in grid.columns}


def _marks_parts(group: Sequence[Grid], name: str) -> bool:
    columns = [column for grid in group for column in profile(grid) if column.name == name]
    return all(c.is_categorical for c in columns) and are_parts(
        {value for column in columns for value in column.labels.names}
    )


class _SplitPartGrid(Grid):
    """A file with every column of the whole. Those that only other files have are empty."""

    def __init__(
        self, grid: Grid, columns: Sequence[str], own: Mapping[str, str], marks: Mapping[str, str]
    ) -> None:
        super().__init__(grid.name, columns, grid.length)
        self._grid, self._own, self._marks = grid, own, marks
        self.notes = grid.notes

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        saved = [self._own[name] for name in columns if name in self._own]
        data = self._grid.read(saved, rows) if saved else {}
        length = self.length if rows is None else len(rows)
        arrays = [
            data[self._own[name]] if name in self._own else pa.repeat(self._marks.get(name), length)
            for name in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))

    def where(self, position: int) -> str:
        return self._grid.where(position)
