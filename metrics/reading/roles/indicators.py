"""Multilabel and one-hot layouts: 0/1 columns, or cells with a number for each label."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Note, listed, quoted
from ...core.option_names import option
from ..options import NONE, ReadOptions
from ..table.buffers import from_numpy
from ..table.columns import Column, matrix, profile
from ..table.grid import ColumnOrigin, Grid
from ..table.label_columns import listed_labels, read_labels
from ..table.names import MODEL, OUTCOME, TRUTH
from ..table.numerals import parse_lists, read_numbers
from .assignment import OUTPUTS, Columns, Matches, RuleTable
from .families import family_of
from .layout import Layout
from .truth_evidence import PLAIN, USUAL, name_rank, pick_truth_by_file, truth_file


@dataclass(frozen=True)
class Indicators:
    truth: dict[str, Column]  # by class or label
    outputs: dict[str, list[Column]]
    is_one_hot: bool

    def label_named(self, name: str | None) -> str | None:
        """A label may also be given by its column's name."""
        keys = (key for key, c in self.truth.items() if name in (key, c.name, c.title.text))
        return next(keys, name)

    def owner_of(self, outputs: Columns) -> str | None:
        """The label that these belong to, if it is only one."""
        owners = [key for key, own in self.outputs.items() if any(c in own for c in outputs)]
        return owners[0] if len(owners) == 1 else None


RULES = RuleTable[Layout]()


@RULES.rule("gives", "truth", "it is one of a 0/1 column for each class")
def one_hot(layout: Layout, _: Columns) -> Matches:
    found = _indicators_of(layout)
    if found is None or not found.is_one_hot or layout.truth:
        return []
    layout.one_hot = {column.name: key for key, column in found.truth.items()}
    return found.truth.values()


@RULES.rule("gives", "truth", "it is the truth for one of several labels")
def label_on_show(layout: Layout, _: Columns) -> Matches:
    found = _indicators_of(layout)
    if found is None or found.is_one_hot:
        return []
    layout.labels = tuple(found.truth)
    if chosen := layout.assignment.having("truth"):
        title = chosen[0].title.text
        layout.label = next((k for k, c in found.truth.items() if c.title.text == title), None)
        return []
    wanted = found.label_named(layout.assignment.read_options.label) or found.owner_of(
        layout.assignment.having(*OUTPUTS)
    )
    layout.is_one_of_all = wanted is None
    layout.label = choose_label(layout.labels, wanted or layout.label)
    truth, outputs = found.truth[layout.label], found.outputs[layout.label]
    namesakes = [column for column in outputs if column.title.text == truth.title.text]
    return [pick_truth_by_file([truth, *namesakes]) if namesakes else truth]


def outputs_by_label(layout: Layout) -> dict[str, list[Column]]:
    found = _indicators_of(layout)
    return found.outputs if found else {}


def _indicators_of(layout: Layout) -> Indicators | None:
    grid = layout.assignment.grid
    return grid.remember("indicators", None, lambda: _find(grid, layout.assignment.columns))


def _find(grid: Grid, columns: Columns) -> Indicators | None:
    if any(name_rank(column) in (PLAIN, USUAL) and column.is_categorical for column in columns):
        return None
    flags = [
        column
        for column in columns
        if not (column.title.is_output or column.is_id) and column.is_flag
    ]
    if len(flags) < 2:
        return None
    if len({column.file for column in flags}) > 1:
        file = truth_file(flags) or flags[0].file
        flags = [column for column in flags if column.file == file]
    named = [column for column in flags if column.title.has(TRUTH | OUTCOME)]
    partners = _partners(flags, columns)
    for group in (list(partners), named, flags):
        if len(group) > 1 and _is_one_hot(grid, group):
            return _indicators(group, partners, is_one_hot=True)
    # Or else a_prob and b_prob may be two models, a and b their answers, and the truth elsewhere.
    is_plain = all(
        column.title.has(TRUTH) or any(each.file != column.file for each in found)
        for column, found in partners.items()
    )
    if len(partners) > 1 and (is_plain or len(partners) == len(flags)):
        return _indicators(list(partners), partners, is_one_hot=False)
    return None


def _partners(flags: Columns, columns: Columns) -> dict[Column, list[Column]]:
    """The outputs that go by the same name as each 0/1 column."""
    by_name, names = defaultdict(list), {flag.title.stem for flag in flags}
    for column in columns:
        if column.is_numeric:
            stem = column.title.stem
            if column.title.is_output and stem not in names:  # rf_prob_news is for news
                stem = tuple(word for word in stem if word not in MODEL) or stem
            by_name[stem or column.title.words].append(column)
    found = {
        flag: [
            column
            for column in by_name[flag.title.stem or flag.title.words]
            if column.title.is_output or column.file != flag.file
        ]
        for flag in flags
    }
    return {flag: partners for flag, partners in found.items() if partners}


def _is_one_hot(grid: Grid, group: Columns) -> bool:
    if not (matrix(group).sum(axis=1) == 1).all():
        return False
    sums = read_numbers(grid, [column.name for column in group], None).sum(axis=1)
    return bool(((sums == 1) | np.isnan(sums)).all())


def _indicators(
    group: Columns, partners: dict[Column, list[Column]], *, is_one_hot: bool
) -> Indicators:
    keys = family_of(group).keys or tuple(map(str, range(len(group))))
    truth = dict(zip(keys, group, strict=True))
    return Indicators(truth, {key: partners.get(c, []) for key, c in truth.items()}, is_one_hot)


def choose_label(labels: Sequence[str], wanted: str | None) -> str:
    """With none wanted, all are read, and the first leads."""
    if wanted is not None and wanted not in labels:
        raise InputError(
            f"There is no label {quoted(wanted)}. Choose {listed(labels, 'or')} with "
            f"{option('label')}."
        )
    return wanted or labels[0]


class _Item(NamedTuple):
    source: str
    place: int
    title: str  # which says its role and its label, whatever the list is called


class ItemGrid(Grid):
    """With `probs[news]` and `probs[sport]` in place of `probs`."""

    def __init__(self, grid: Grid, roles: Mapping[str, str], labels: Sequence[str]) -> None:
        self._grid, self.lists = grid, tuple(roles)
        self._items: dict[str, _Item] = {}
        names: list[str] = []
        for name in grid.columns:
            items = {
                f"{name}[{label}]": _Item(name, place, f"{roles[name]}_{label}")
                for place, label in enumerate(labels if name in roles else ())
            }
            self._items |= items
            names += items or [name]
        super().__init__(grid.name, names, grid.length)
        self.notes, self.unmatched = list(grid.notes), grid.unmatched

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        others = self._grid.read([name for name in columns if name not in self._items], rows)

        def values(name: str) -> pa.Array | pa.ChunkedArray:
            if (item := self._items.get(name)) is None:
                return others[name]
            numbers = self._numbers(item.source)[slice(None) if rows is None else rows, item.place]
            return from_numpy(np.ascontiguousarray(numbers))

        return pa.Table.from_arrays([*map(values, columns)], list(columns))

    def where(self, position: int) -> str:
        return self._grid.where(position)

    def origin(self, column: str) -> ColumnOrigin:
        if item := self._items.get(column):
            return ColumnOrigin(self._grid.origin(item.source).file, item.title)
        return self._grid.origin(column)

    def items_of(self, name: str) -> list[str]:
        return [each for each, item in self._items.items() if item.source == name] or [name]

    def _numbers(self, name: str) -> Floats:
        grid = self._grid
        return self.remember("list", name, lambda: parse_lists(grid.column(name), name, grid.where))


def with_items(grid: Grid, read_options: ReadOptions) -> Grid:
    """The same grid, unless its truth is multilabel and some cells hold a number for each label."""
    columns = profile(grid)
    lists = {c: c.lists for c in columns if c.lists is not None}
    if not lists or read_options.label == NONE:
        return grid
    truths = [c for c in columns if c.name == read_options.truth] or [
        c for c in columns if name_rank(c)
    ]
    multi_hot = next((c for c in truths if c in lists and _is_multi_hot(lists[c])), None)
    if multi_hot:
        labels = tuple(map(str, range(lists[multi_hot].shape[1])))
    elif not (labels := _named_labels(grid, truths)):
        return grid
    is_stated = len(read_options.stated_classes) == len(labels)
    labels = read_options.stated_classes if is_stated else labels
    chosen = {*(read_options.score or ()), *(read_options.predicted or ())}
    roles = {
        column.name: "pred" if np.isin(values, (0, 1)).all() else "score"
        for column, values in lists.items()
        if values.shape[1] == len(labels) and column is not multi_hot
        if column.name in chosen or column.title.is_output or column.file != truths[0].file
    }
    if not roles:
        return grid

    def split() -> Grid:
        found = ItemGrid(grid, roles | ({multi_hot.name: "true"} if multi_hot else {}), labels)
        if not (multi_hot or is_stated):
            text = (
                f"The numbers in {listed(roles)} were taken to be for {listed(labels)}, in that "
                f"order. To give another, use {option('classes')}."
            )
            found.notes.append(Note("label-order-guessed", text))
        return found

    return grid.remember("items", (*roles, labels, is_stated), split, keep=1)


def for_items(grid: Grid, read_options: ReadOptions) -> ReadOptions:
    """A list that was chosen stands for its items, and those say their own roles."""
    if not isinstance(grid, ItemGrid):
        return read_options

    def items(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(item for name in names for item in grid.items_of(name))

    truth = None if read_options.truth in grid.lists else read_options.truth
    score, predicted = items(read_options.score), items(read_options.predicted)
    return replace(read_options, truth=truth, score=score, predicted=predicted, classes=None)


def _is_multi_hot(rows: Floats) -> bool:
    known = rows[~np.isnan(rows).any(axis=1)]
    return bool(np.isin(known, (0, 1)).all() and (known.sum(axis=1) != 1).any())


def _named_labels(grid: Grid, truths: Columns) -> tuple[str, ...]:
    """Those of a 0/1 column each, or else those that the truth's cells list."""
    flags = [column for column in truths if column.is_flag and column.title.has(TRUTH)]
    if len(flags) > 1:
        is_multi_hot = _is_multi_hot(np.stack([column.numbers for column in flags], axis=1))
        return (family_of(flags).keys or ()) if is_multi_hot else ()
    listing = (c for c in truths if not c.is_numeric and listed_labels(c.labels.names))
    return next((listed_labels(read_labels(grid, c.name).names) for c in listing), ())
