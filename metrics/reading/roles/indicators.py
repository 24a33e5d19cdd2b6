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
from ..table.names import MODEL, OUTCOME, TRUTH, Name
from ..table.numerals import parse_lists, read_numbers
from .assignment import OUTPUTS, Columns, Matches, RuleTable
from .families import family_of
from .layout import Layout
from .truth_evidence import PLAIN, USUAL, name_rank, pick_truth_by_file, truth_file


@dataclass(frozen=True)
class Indicators:
    """A truth with a 0/1 column per class or label, and the outputs named after each."""

    truth: dict[str, Column]  # by class or label
    outputs: dict[str, list[Column]]
    is_one_hot: bool

    def label_named(self, name: str | None) -> str | None:
        """The label of this name, or that of the truth column of this name."""
        keys = (key for key, c in self.truth.items() if name in (key, c.name, c.title.text))
        return next(keys, name)

    def owner_of(self, outputs: Columns) -> str | None:
        """The label that these outputs belong to, if it is only one."""
        owners = [key for key, columns in self.outputs.items() if set(columns) & set(outputs)]
        return owners[0] if len(owners) == 1 else None


RULES = RuleTable[Layout]()


@RULES.rule("gives", "truth", "it is one of a 0/1 column for each class")
def one_hot(layout: Layout, _: Columns) -> Matches:
    indicators = _indicators_of(layout)
    if indicators is None or not indicators.is_one_hot or layout.truth:
        return []
    layout.one_hot = {column.name: key for key, column in indicators.truth.items()}
    return indicators.truth.values()


@RULES.rule("gives", "truth", "it is the truth for one of several labels")
def label_on_show(layout: Layout, _: Columns) -> Matches:
    """Also records a multilabel file's labels in the layout, and which of them is being read."""
    assignment, indicators = layout.assignment, _indicators_of(layout)
    if indicators is None or indicators.is_one_hot:
        return []
    layout.labels = tuple(indicators.truth)
    if chosen := assignment.having("truth"):
        title = chosen[0].title.text
        layout.label = next((k for k, c in indicators.truth.items() if c.title.text == title), None)
        return []
    named = indicators.label_named(assignment.read_options.label)
    wanted = named or indicators.owner_of(assignment.having(*OUTPUTS))
    layout.reads_all_labels = wanted is None
    layout.label = choose_label(layout.labels, wanted or layout.label)
    truth, outputs = indicators.truth[layout.label], indicators.outputs[layout.label]
    namesakes = [column for column in outputs if column.title.text == truth.title.text]
    return [pick_truth_by_file([truth, *namesakes]) if namesakes else truth]


def outputs_by_label(layout: Layout) -> dict[str, list[Column]]:
    indicators = _indicators_of(layout)
    return indicators.outputs if indicators else {}


def choose_label(labels: Sequence[str], wanted: str | None) -> str:
    """The wanted label, which must exist, or else the first."""
    if wanted is not None and wanted not in labels:
        raise InputError(
            f"There is no label {quoted(wanted)}. Choose {listed(labels, 'or')} with "
            f"{option('label')}."
        )
    return wanted or labels[0]


def _indicators_of(layout: Layout) -> Indicators | None:
    grid = layout.assignment.grid
    return grid.remember(
        "indicators", None, lambda: _find_indicators(grid, layout.assignment.columns)
    )


def _find_indicators(grid: Grid, columns: Columns) -> Indicators | None:
    if any(name_rank(column) in (PLAIN, USUAL) and column.is_categorical for column in columns):
        return None
    flags = _truth_flags(columns)
    if len(flags) < 2:
        return None
    named = [column for column in flags if column.title.has(TRUTH | OUTCOME)]
    outputs = _outputs_by_flag(flags, columns)
    for group in (list(outputs), named, flags):
        if len(group) > 1 and _is_one_hot(grid, group):
            return _indicators(group, outputs, is_one_hot=True)
    if _is_multilabel(flags, outputs):
        return _indicators(list(outputs), outputs, is_one_hot=False)
    return None


def _truth_flags(columns: Columns) -> list[Column]:
    """The 0/1 columns that may be part of the truth, all from one file."""
    flags = [c for c in columns if not (c.title.is_output or c.is_id) and c.is_flag]
    if len({column.file for column in flags}) < 2:
        return flags
    file = truth_file(flags) or flags[0].file
    return [column for column in flags if column.file == file]


def _outputs_by_flag(flags: Columns, columns: Columns) -> dict[Column, list[Column]]:
    """The outputs that go by the same name as each 0/1 column, for those that have any."""
    flag_stems, by_name = {flag.title.stem for flag in flags}, defaultdict(list)
    for column in columns:
        if column.is_numeric:
            by_name[_label_words(column.title, flag_stems)].append(column)
    outputs = {}
    for flag in flags:
        namesakes = by_name[flag.title.stem or flag.title.words]
        if matching := [c for c in namesakes if c.title.is_output or c.file != flag.file]:
            outputs[flag] = matching
    return outputs


def _label_words(title: Name, flag_stems: set[tuple[str, ...]]) -> tuple[str, ...]:
    """The words of a name that say which label it is for: rf_prob_news is for news."""
    stem = title.stem
    if title.is_output and stem not in flag_stems:
        stem = tuple(word for word in stem if word not in MODEL) or stem
    return stem or title.words


def _is_one_hot(grid: Grid, group: Columns) -> bool:
    if not (matrix(group).sum(axis=1) == 1).all():
        return False
    sums = read_numbers(grid, [column.name for column in group], None).sum(axis=1)
    return bool(((sums == 1) | np.isnan(sums)).all())


def _is_multilabel(flags: Columns, outputs: Mapping[Column, Columns]) -> bool:
    """If not, a_prob and b_prob may be two models, a and b their labels, the truth another flag."""
    is_plain = all(
        flag.title.has(TRUTH) or any(column.file != flag.file for column in columns)
        for flag, columns in outputs.items()
    )
    return len(outputs) > 1 and (is_plain or len(outputs) == len(flags))


def _indicators(
    group: Columns, outputs: dict[Column, list[Column]], *, is_one_hot: bool
) -> Indicators:
    keys = family_of(group).keys or tuple(map(str, range(len(group))))
    truth = dict(zip(keys, group, strict=True))
    return Indicators(truth, {key: outputs.get(c, []) for key, c in truth.items()}, is_one_hot)


def expand_label_lists(grid: Grid, read_options: ReadOptions) -> Grid:
    """The grid with a column per label for each multilabel column of lists, if it has any."""
    columns = profile(grid)
    lists = {c: c.lists for c in columns if c.lists is not None}
    if not lists or read_options.label == NONE:
        return grid
    chosen_truths = [column for column in columns if column.name == read_options.truth]
    truths = chosen_truths or list(filter(name_rank, columns))
    multi_hot, labels = _multilabel_truth(grid, truths)
    if not labels:
        return grid
    is_stated = len(read_options.stated_classes) == len(labels)
    labels = read_options.stated_classes if is_stated else labels
    as_wide = {c: v for c, v in lists.items() if v.shape[1] == len(labels) and c is not multi_hot}
    roles = _output_roles(as_wide, truths[0], read_options)
    if not roles:
        return grid

    def split() -> Grid:
        items = ItemGrid(grid, roles | ({multi_hot.name: "true"} if multi_hot else {}), labels)
        if not (multi_hot or is_stated):
            text = (
                f"The numbers in {listed(roles)} were taken to be for {listed(labels)}, in that "
                f"order. To give another, use {option('classes')}."
            )
            items.notes.append(Note("label-order-guessed", text))
        return items

    return grid.remember("items", (*roles, labels, is_stated), split, keep=1)


def for_items(grid: Grid, read_options: ReadOptions) -> ReadOptions:
    """The options with each chosen column of lists replaced by its items in an `ItemGrid`."""
    if not isinstance(grid, ItemGrid):
        return read_options

    def items(names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return names and tuple(item for name in names for item in grid.items_of(name))

    truth = None if read_options.truth in grid.lists else read_options.truth
    score, predicted = items(read_options.score), items(read_options.predicted)
    return replace(read_options, truth=truth, score=score, predicted=predicted, classes=None)


class _Item(NamedTuple):
    source: str
    place: int
    title: str  # which says its role and its label, whatever the list is called


class ItemGrid(Grid):
    """A view of a grid with columns `probs[news]` and `probs[sport]` in place of a list `probs`."""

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
        """The columns that stand for a column of the underlying grid."""
        return [column for column, item in self._items.items() if item.source == name] or [name]

    def _numbers(self, name: str) -> Floats:
        grid = self._grid
        return self.remember("list", name, lambda: parse_lists(grid.column(name), name, grid.where))


def _multilabel_truth(grid: Grid, truths: Columns) -> tuple[Column | None, tuple[str, ...]]:
    """The column of multi-hot lists, if there is one, and the labels."""
    for column in truths:
        if column.lists is not None and _is_multi_hot(column.lists):
            return column, tuple(map(str, range(column.lists.shape[1])))
    return None, _named_labels(grid, truths)


def _named_labels(grid: Grid, truths: Columns) -> tuple[str, ...]:
    """The labels of a truth with a 0/1 column for each, or else those that its cells list."""
    flags = [column for column in truths if column.is_flag and column.title.has(TRUTH)]
    if len(flags) > 1:
        is_multi_hot = _is_multi_hot(np.stack([column.numbers for column in flags], axis=1))
        return (family_of(flags).keys or ()) if is_multi_hot else ()
    listing = (c for c in truths if not c.is_numeric and listed_labels(c.labels.names))
    return next((listed_labels(read_labels(grid, c.name).names) for c in listing), ())


def _is_multi_hot(rows: Floats) -> bool:
    known = rows[~np.isnan(rows).any(axis=1)]
    return bool(np.isin(known, (0, 1)).all() and (known.sum(axis=1) != 1).any())


def _output_roles(
    lists: Mapping[Column, Floats], truth: Column, read_options: ReadOptions
) -> dict[str, str]:
    """The word "pred" or "score" for each column of lists that is a model's output."""
    chosen = {*(read_options.score or ()), *(read_options.predicted or ())}
    return {
        column.name: "pred" if np.isin(values, (0, 1)).all() else "score"
        for column, values in lists.items()
        if column.name in chosen or column.title.is_output or column.file != truth.file
    }
