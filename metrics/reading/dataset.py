"""Files in, a `Dataset` out: the one entry point of the page and the command line."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..core.arrays import Floats, Ints
from ..core.groups import Grouping
from ..core.memo import Memo
from ..core.messages import InputError, Question, listed, quoted
from ..core.option_names import option
from ..core.predictions import Predictions
from ..core.sampling import Sampling
from ..core.study_design import StudyDesign
from .encode.design_columns import Split
from .encode.extraction import Extracted, ModelSource, extract
from .encode.pooling import check_one_value, pooled_rows
from .encode.study_design import Cases, Study, cases_of, left_out_rows
from .formats.sources import FileRecord, Source
from .options import ALL, NONE, POOLED, ReadOptions
from .parsed_files import ParsedFiles, columns, load, preview
from .roles.families import keys_and_affix
from .roles.guessing import find_layout, layout_of_label
from .roles.layout import Layout, Reason
from .table.columns import Column, find_columns, profile
from .table.grid import Grid, Progress, no_progress
from .table.names import unique_names
from .table.numerals import parse_numbers, read_numbers

__all__ = [
    "Dataset",
    "FileRecord",
    "ParsedFiles",
    "Progress",
    "ReadOptions",
    "Reason",
    "Source",
    "columns",
    "guess_roles",
    "interpret",
    "load",
    "preview",
]


class Needs(NamedTuple):
    """What an analysis needs of a dataset that holds an engine's counts in place of rows."""

    thresholds: frozenset[float] = frozenset()  # at which the counts must be exact
    costs: frozenset[str] = frozenset()  # as given: numbers, or the names of columns
    column: str | None = None  # to group by


class Extent(NamedTuple):
    """How many cases the results rest on, and how those were sampled."""

    cases: int  # that are judged, on any label
    left_out: int
    in_all_parts: int  # of a split, with those left out
    sampling: Sampling
    split: Split | None
    subject_noun: str | None  # "patient", where cases belong to subjects
    engine: str | None = None  # that counted them


@dataclass(frozen=True, eq=False)
class _ReadFiles:
    """How files were read, whether they hold one label or several."""

    table: ParsedFiles
    roles: ReadOptions  # as they were settled, guesses included
    reasons: Sequence[Reason]  # what became of each column
    alternatives: dict[str, tuple[str, ...]]  # what `ReadOptions.answered` can switch to, by option
    summary: list[tuple[str, str]]  # how the files were read: ("Truth", "y_true"), …
    other_columns: list[str]  # the columns that have no role
    _grid: Grid = field(repr=False)
    # Whether each cell of the truth lists its row's labels.
    lists_labels: bool = field(default=False, kw_only=True)

    def sampled(self, name: str, role: str) -> Column:
        """A column's name, with some of its values."""
        return find_columns(profile(self._grid), name, role)[0]


@dataclass(frozen=True, eq=False)
class Dataset(_ReadFiles):
    """The predictions for one truth of two or many classes, with the rest of their rows."""

    predictions: Predictions
    study: Study = field(repr=False)
    model_sources: tuple[ModelSource, ...] = field(default=(), repr=False)  # beside the models

    @property
    def design(self) -> StudyDesign:
        return self.study.design

    @property
    def positive(self) -> str | None:
        return self.predictions.positive

    @property
    def model_names(self) -> Sequence[str]:
        return [model.name for model in self.predictions.models]

    @property
    def extent(self) -> Extent:
        rows, study, subjects = self.predictions, self.study, self.study.columns.subjects
        return Extent(
            rows.cases,
            rows.rows_left_out,
            study.whole.cases + study.whole.rows_left_out,
            rows.sampling,
            study.split,
            subjects.noun if subjects else None,
        )

    def of_part(self, name: str | None) -> "Dataset":
        """The dataset for another part of the split or, with None, for all parts pooled."""
        if name == self.design.reported_on:
            return self
        return replace(self, predictions=self.study.part(name))

    def reading_of(self, label: str | None, asked: ReadOptions) -> ReadOptions:
        """For another label or, with None, for all. No column of one label's own carries over."""
        found = asked.answered("label", label)
        if not self.lists_labels:
            return found
        is_own = any(self.sampled(name, "predicted").is_numeric for name in asked.predicted or ())
        return replace(found, truth=asked.truth, predicted=None if is_own else asked.predicted)

    def column(self, name: str, role: str) -> pa.ChunkedArray:
        """A column's values as saved, for each row of `predictions`."""
        name = self.column_name(name, role)
        if pooled := self.study.pooled:
            check_one_value(self._grid, pooled, self.predictions, name, role)
        return self._grid.column(name, self.predictions.source_rows)

    def numbers(self, name: str, role: str) -> Floats:
        """A column as numbers, NaN where empty, for each row of `predictions`."""
        name = self.column_name(name, role)
        if self.predictions.source_rows is None:
            return read_numbers(self._grid, [name], self.roles.decimal)[:, 0]
        return parse_numbers(self.column(name, role), name, self.where, self.roles.decimal)

    def where(self, row: int) -> str:
        """A row of `predictions`, as a message names it."""
        return self._grid.where(int(self.predictions.positions(np.array([row]))[0]))

    def rows(self, positions: Ints | None = None) -> pa.Table:
        """Every column as saved, at these positions (see `Predictions.positions`) or in full.

        Joined files and stacked models come with one row for each case. At a position, so does a
        pooled subject: with what its rows have in common, and its pooled output.
        """
        at = None if positions is None else np.asarray(positions, np.int64)
        if at is not None and (pooled := self.study.pooled):
            return pooled_rows(self._grid, pooled, self.study.whole, at)
        return self._grid.read(self._grid.columns, at)

    def left_out(self) -> Ints:
        """The positions of the rows that could not be judged."""
        return left_out_rows(self.study, self.predictions, self._grid.length)

    def unmatched_rows(self, column: str) -> pa.Table | None:
        """The rows of this column's file, or stacked model, that are not among `rows`."""
        return self._grid.unmatched_rows(column)

    # Rows in memory serve any analysis. `engines.counted.Counted` overrides these.

    @property
    def counted_by(self) -> str | None:
        """The column by whose groups the rows were counted."""
        return None

    def meeting(self, needs: Needs) -> "Dataset":
        """This dataset, or one that was counted again so as to meet these needs."""
        return self

    def by_column(self, column: str, needs: Callable[[], Needs]) -> "Dataset":
        """This dataset, or one that was counted again for each group in this column."""
        return self

    def ranges(self, column: str) -> Grouping | None:
        """The groups of a numeric column, where those were fixed when the rows were counted."""
        return None

    @property
    def columns_to_try(self) -> Sequence[str]:
        """The other columns that can be looked into at little cost."""
        return self.other_columns

    def require_rows(self, what: str, remedy: str) -> None:
        """Raises `InputError`, for this purpose and with this remedy, if there are only counts."""

    def column_name(self, name: str, role: str) -> str:
        """The file's spelling of a column's name. Raises `InputError` if there is no such one."""
        if name in self._grid.columns:
            return name
        if name == self.roles.model_column:
            raise InputError(
                f"Column {quoted(name)} tells the models apart, so it cannot serve for "
                f"{option(role)} too. To take all rows as one model's, use "
                f"{option('model_column', NONE)}."
            )
        return self.sampled(name, role).name


@dataclass(frozen=True, eq=False)
class MultilabelDataset(_ReadFiles):
    """A multilabel file with no label chosen. It has no predictions of its own: its labels do."""

    labels: Mapping[str, Dataset]
    cases: Cases
    model_names: Sequence[str]
    design: StudyDesign
    extent: Extent
    positive: None = None  # each label is its own
    remember: Memo = field(default_factory=Memo, repr=False)

    def reading_of(self, label: str | None, asked: ReadOptions) -> ReadOptions:
        return replace(asked, label=label)


AnyDataset = Dataset | MultilabelDataset


def interpret(
    table: ParsedFiles, read_options: ReadOptions, progress: Progress | None = None
) -> AnyDataset:
    """Give the columns their roles and check the values."""
    progress = progress or no_progress
    source = table.grid(read_options)
    layout = find_layout(source, read_options, progress)
    if layout.error is not None:
        raise layout.error
    # Where nothing but labels is listed, a row of empty cells is a case that has none.
    if source.with_empty_rows and layout.lists_labels and not (layout.scores or layout.unused):
        source = source.with_empty_rows()
        layout = find_layout(source, read_options, progress)
    with naming(layout.label if layout.reads_all_labels else None):
        first = extract(source, layout, progress)
    dataset = dataset_of(table, read_options, layout, first)
    if not layout.reads_all_labels:
        return dataset
    datasets = {layout.labels[0]: dataset}
    for done, label in enumerate(layout.labels[1:], 1):
        progress("Reading the labels", done / len(layout.labels))
        with naming(label):
            own = layout_of_label(layout, label)
            datasets[label] = dataset_of(
                table, read_options, own, extract(source, own, no_progress, first)
            )
    return of_all_labels(datasets, read_options)


def of_all_labels(datasets: Mapping[str, Dataset], asked: ReadOptions) -> MultilabelDataset:
    """Raises `InputError` unless every label has two classes and equally many models."""
    first = next(iter(datasets.values()))
    for label, each in datasets.items():
        if not each.predictions.is_binary:
            raise InputError(
                f"The label {quoted(label)} has the values {listed(each.predictions.classes)}. "
                f"Each must be 0 or 1; to leave others out, use {option('ignore_label')}."
            )
        if len(each.predictions.models) != len(first.predictions.models):
            ours, theirs = (listed(m.name for m in d.predictions.models) for d in (first, each))
            raise Question(
                f"The labels cannot be averaged, since their models differ: {quoted(label)} has "
                f"{theirs}, and {quoted(first.roles.label)} has {ours}. Which label do you want "
                "to see?",
                "label",
                [*datasets],
            )
    cases = cases_of([(each.predictions, each.study) for each in datasets.values()])
    models = zip(*(each.predictions.models for each in datasets.values()), strict=True)
    names = unique_names([_common_name([model.name for model in alike]) for alike in models])
    reasons = zip(*(each.reasons for each in datasets.values()), strict=True)
    own = ("Label", "Truth", "Score", "Predicted")
    free = set.intersection(*(set(each.other_columns) for each in datasets.values()))
    left_out = first.extent.cases + first.extent.left_out - cases.tested
    return MultilabelDataset(
        first.table,
        _but_for_label(first.roles, asked, first.lists_labels),
        [next((each for each in alike if each.role), alike[0]) for alike in reasons],
        first.alternatives,
        [("Labels", _briefly([*datasets])), *(x for x in first.summary if x[0] not in own)],
        [name for name in first.other_columns if name in free],
        first._grid,
        datasets,
        cases,
        names,
        first.design,
        first.extent._replace(cases=cases.tested, left_out=left_out, sampling=cases.sampling),
        lists_labels=first.lists_labels,
    )


def _common_name(names: Sequence[str]) -> str:
    """
    >>> _common_name(["rf_prob_news", "rf_prob_sport"]), _common_name(["rf", "rf"])
    ('rf_prob', 'rf')
    """
    return names[0] if len({*names}) == 1 else keys_and_affix(names)[1] or "scores"


@contextmanager
def naming(label: str | None) -> Iterator[None]:
    """Make an error from within say which label it is in. A question holds for them all."""
    try:
        yield
    except InputError as error:
        if label is None or type(error) is not InputError:
            raise
        raise InputError(f"For the label {quoted(label)}: {error.sentence}") from None


def dataset_of(
    table: ParsedFiles, read_options: ReadOptions, layout: Layout, extracted: Extracted
) -> Dataset:
    """The dataset of what was extracted, with every guess recorded in its `roles`."""
    predictions, study, grid, stack, model_sources, _ = extracted
    roles = replace(
        _settled(read_options, layout),
        sheet=table.sheet(read_options),
        positive=predictions.positive,
        model_column=stack.column if stack else read_options.model_column,
        report_on=study.design.reported_on or read_options.report_on,
    )
    free = (None, "split", "subject")  # those two can still be grouped by
    others = [c.name for c in layout.assignment.columns if layout.assignment.role_of(c) in free]
    labels = (*layout.labels, NONE) if layout.lists_labels else layout.labels
    switches = {"sheet": table.sheets if roles.sheet else (), "label": labels}
    if stack and stack.all_models:
        switches["model"] = (*stack.all_models, POOLED)
    if study.split and len(study.split.kinds) > 1:
        switches["report_on"] = (*study.split.kinds, ALL)
    alternatives = {name: values for name, values in switches.items() if values}
    summary = _summary(roles, layout, table.encoding(read_options))
    return Dataset(
        table,
        roles,
        layout.reasons,
        alternatives,
        summary,
        others,
        grid,
        predictions,
        study,
        model_sources,
        lists_labels=layout.lists_labels,
    )


def guess_roles(
    table: ParsedFiles, read_options: ReadOptions
) -> tuple[ReadOptions, Sequence[Reason]]:
    """The roles that can be told, and why, for the form under a question. Never raises."""
    with suppress(InputError):
        layout = find_layout(table.grid_to_show(read_options), read_options)
        roles = _settled(read_options, layout)
        if layout.reads_all_labels:  # or an answer would hold the reading to the first label
            roles = _but_for_label(roles, read_options, layout.lists_labels)
        return roles, layout.reasons
    return read_options, []


def _settled(read_options: ReadOptions, layout: Layout) -> ReadOptions:
    roles = replace(
        read_options,
        truth=layout.truth or read_options.truth,
        count=layout.count or read_options.count,
        label=layout.label or read_options.label,
        split=layout.column_for("split") or read_options.split,
        weight=layout.column_for("weight") or read_options.weight,
        subject=layout.column_for("subject") or read_options.subject,
    )
    return (
        replace(roles, score=layout.scores, predicted=layout.predicted) if layout.models else roles
    )


def _but_for_label(roles: ReadOptions, asked: ReadOptions, shares_truth: bool) -> ReadOptions:
    return replace(
        roles,
        label=None,
        truth=roles.truth if shares_truth else asked.truth,
        score=asked.score,
        predicted=asked.predicted,
        positive=asked.positive,
    )


def _summary(roles: ReadOptions, layout: Layout, encoding: str | None) -> list[tuple[str, str]]:
    shown = roles.model if layout.column_for("model_column") and roles.model else ()
    parts: dict[str, Sequence[str | None]] = {
        "Sheet": [roles.sheet],
        "Label": [layout.label],
        "Truth": list(layout.one_hot) or [layout.truth],
        "Score": layout.scores,
        "Predicted": layout.predicted,
        "Models": [None if shown else layout.column_for("model_column")],
        layout.column_for("model_column") or "": shown,
        "Count": [layout.count],
        "Encoding": [encoding],
    }
    named = {role: [name for name in names if name] for role, names in parts.items()}
    return [(role, _briefly(names)) for role, names in named.items() if names]


def _briefly(names: Sequence[str]) -> str:
    """
    >>> _briefly(["a", "b", "c", "d"])
    'a, b and 2 more'
    """
    if len(names) > 3:
        return f"{names[0]}, {names[1]} and {len(names) - 2:,} more"
    return ", ".join(names)
