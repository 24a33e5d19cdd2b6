"""Several models in one long-format table, one under the other, told apart by a column."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Note, Question, counted, listed, quoted
from ...core.option_names import option
from ...core.predictions import MAX_CLASSES, MAX_MODELS
from ..options import NONE, POOLED, ReadOptions
from ..roles.assignment import RoleRule
from ..roles.layout import Layout, ModelColumns
from ..table.columns import FEWEST_ROWS_TO_TELL, Column, find_columns, profile
from ..table.grid import Grid, JoinedGrid, Part
from ..table.label_columns import read_labels
from ..table.labels import MISSING, Labels, class_name, is_number
from ..table.names import (
    EPOCH,
    FOLD,
    ID,
    MAYBE_MODEL_COLUMN,
    MODEL,
    MODEL_COLUMN,
    OCCASION,
    ROW_COUNTER,
    TASK,
    Name,
    are_parts,
)
from .keys import ModelRows, check_same_design, first_repeat, key_codes, match
from .resampling import are_contiguous, are_passes, is_resampling, names_passes
from .subjects import recurs


@dataclass(frozen=True)
class Stack:
    """The column that names the models of a long-format table, and each model's rows."""

    column: str
    rows: dict[str, Ints]  # by model: its rows, case by case
    note: Note | None = None
    left_out: int = 0
    among: dict[str, Ints] | None = None  # by model, with the rows that another lacks
    all_models: tuple[str, ...] = ()  # where just one of them was chosen

    def name_of(self, model: str) -> str:
        """The name to show for a model: "epoch 3" rather than "3"."""
        is_bare = is_number(model) and names_passes(Name.of(self.column))
        return f"{self.column} {model}" if is_bare else model


NAMES_MODELS = RoleRule("names-the-models", "gives", ("model_column",), "it tells the models apart")


def find_stack(
    grid: Grid, layout: Layout, read_options: ReadOptions, truth: Labels, count: Floats | None
) -> Stack | None:
    """The models stacked in the table, if there are any. Asks where its rows only may be such."""
    is_declined = read_options.model_column == NONE and NONE not in grid.columns
    if is_declined or read_options.model == (POOLED,):
        return None
    free = [*layout.assignment.having("subject"), *layout.unused]
    search = _StackSearch(grid, read_options, truth, count, free, layout.column_for("split"))
    candidates = search.candidates()
    if read_options.model and not candidates:
        raise InputError(
            f"{option('model')} needs a column that names the models. Give "
            f"{option('model_column')}."
        )
    for column in candidates:
        if stack := search.stack_by(column):
            layout.assignment.decide(
                NAMES_MODELS, find_columns(profile(grid), stack.column, "model")[0]
            )
            check_same_design(
                [ModelRows(name, grid, layout, at) for name, at in stack.rows.items()]
            )
            return stack
    if read_options.model_column is None:
        search.ask_if_crossed()
    return None


def unstacked(grid: Grid, layout: Layout, stack: Stack) -> tuple[Grid, list[ModelColumns]]:
    """The table pivoted to a row per case, and each model's output columns in it."""
    first = next(iter(stack.rows.values()))
    if len(stack.rows) == 1:
        whole = Part(grid, first, {name: name for name in grid.columns}, first)
        return JoinedGrid([whole]), layout.models
    outputs, among = [*layout.scores, *layout.predicted], stack.among or stack.rows
    shared = {name: name for name in grid.columns if name not in (*outputs, stack.column)}
    parts = [
        Part(grid, rows, {f"{model}: {name}": name for name in outputs}, among[model])
        for model, rows in stack.rows.items()
    ]
    models = [
        replace(
            columns,
            scores=tuple(f"{model}: {name}" for name in columns.scores),
            predicted=columns.predicted and f"{model}: {columns.predicted}",
        )
        for model in stack.rows
        for columns in layout.models
    ]
    return JoinedGrid([Part(grid, first, shared), *parts]), models


def model_names(layout: Layout, stack: Stack | None) -> list[tuple[str, str] | None]:
    """For each model, the column that names it and its name there. A version is no other model."""
    if stack:
        return [(stack.column, name) for name in stack.rows for _ in layout.models]
    read_options = layout.assignment.read_options
    columns = [
        column
        for column in layout.unused
        if column.name == read_options.model_column
        or (read_options.model_column is None and _is_plainly_models(column))
        if len(column.labels.names) == 1 and "version" not in column.title.words
    ]
    return [(columns[0].name, columns[0].labels.names[0]) if columns else None] * len(layout.models)


def surely_names_models(column: Column) -> bool:
    return _is_plainly_models(column) or (names_passes(column.title) and column.title.has(EPOCH))


@dataclass(frozen=True)
class _StackSearch:
    """The steps of `find_stack`, with what they share."""

    grid: Grid
    read_options: ReadOptions
    truth: Labels
    count: Floats | None
    free: list[Column]  # those that may name the models or the cases
    split: str | None

    def candidates(self) -> list[Column]:
        """The columns that may name the models, likeliest first."""
        if (name := self.read_options.model_column) is not None:
            return find_columns(profile(self.grid), name, "model_column")[:1]
        if self.read_options.model:  # the answer to a question about a column with any other name
            wanted = set(map(class_name, self.read_options.model))
            if holders := [column for column in self.free if wanted <= set(column.labels.names)]:
                return holders[:1]
        columns = filter(_may_be_models, self.free)
        return sorted(columns, key=lambda c: (not _is_plainly_models(c), names_passes(c.title)))

    def stack_by(self, column: Column) -> Stack | None:
        """The stack that this column makes, if its values are models tested on the same cases."""
        is_chosen = bool(self.read_options.model_column or self.read_options.model)
        is_sure = is_chosen or surely_names_models(column)
        is_pass = not (is_chosen or _is_plainly_models(column)) and names_passes(column.title)
        models = _read_parts(self.grid, column, self.truth)
        if is_pass and not are_passes(column.title, models, self.truth):
            return None
        if len(models.names) < 2 or (len(models.names) > MAX_MODELS and not is_sure):
            return None
        rows = _rows_by_model(models, self.read_options.model)
        if len(rows) == 1:
            return Stack(column.name, rows, all_models=models.names)
        stack = self._matched(column, rows, is_sure)
        if stack and not (is_pass and stack.left_out):
            self._check_all_named(column, models)
            return stack
        if is_sure:
            raise _which_model(column.name, rows)
        return None

    def ask_if_crossed(self) -> None:
        """Ask about a column under any name that has every case once for each of its values."""
        ids = (c for c in self.free if c.is_id and c.title.says_id and not is_resampling(c))
        if cases := next((column for column in ids if recurs(self.grid, column)), None):
            _ask_about_crossing(self.grid, cases, self.free, self.truth)
        # Dates cross shops as cases cross tasks, so without an id's name the task's must tell.
        elif tasks := [column for column in self.free if column.title.is_only(TASK)]:
            for cases in filter(_may_name_cases, self.free):
                _ask_about_crossing(self.grid, cases, tasks, self.truth)

    def _matched(self, column: Column, rows: dict[str, Ints], is_sure: bool) -> Stack | None:
        """The models' rows matched by id, or else by position, if their truths then agree."""
        others = [other for other in self.free if other is not column]
        stack = _by_id(self.grid, self._keys_to_try(others), column.name, rows)
        is_by_position = stack is None and not any(map(_names_cases, others))
        if is_by_position:
            stack = _by_position(column.name, rows, 1 if is_sure else FEWEST_ROWS_TO_TELL)
        if stack is None or not _are_same_cases(stack, self.truth, self.count):
            return None
        if is_by_position and not is_sure:
            _ask_if_sorted(stack, self.truth)
        return stack

    def _keys_to_try(self, columns: Sequence[Column]) -> list[list[str]]:
        """The sets of columns that may identify a case: each id, then with folds, then all."""
        if self.read_options.id:
            table = profile(self.grid)
            return [[find_columns(table, name, "id")[0].name for name in self.read_options.id]]
        usable = [column for column in columns if column.is_categorical]
        ids = _id_names(usable)
        folds = [c.name for c in usable if c.title.has(FOLD) and c.name not in ids]
        if self.split is not None:
            folds.append(self.split)
        keys = [[name, *more] for more in ([], folds) for name in ids]
        return [*keys, ids + folds] if len(ids) > 1 else keys

    def _check_all_named(self, column: Column, models: Labels) -> None:
        if (is_unnamed := (models.codes == MISSING) & (self.truth.codes != MISSING)).any():
            raise InputError(
                f"Column {quoted(column.name)} names the models, but is empty in "
                f"{self.grid.where(int(is_unnamed.argmax()))}. Fill it in for every row."
            )


def _read_parts(grid: Grid, column: Column, truth: Labels) -> Labels:
    """The whole column as labels, without the value of a stray row such as one of units."""
    parts = read_labels(grid, column.name)
    if truth.codes.min() != MISSING:
        return parts
    without_truth = replace(parts, codes=parts.codes[truth.codes == MISSING])
    sizes = zip(parts.names, parts.sizes(), without_truth.sizes(), strict=True)
    return parts.renamed(["" if size == empty == 1 else name for name, size, empty in sizes])


def _rows_by_model(models: Labels, wanted: Sequence[str] | None) -> dict[str, Ints]:
    """The positions of each wanted model's rows, or of every model's."""
    names = [class_name(name) for name in wanted] if wanted else list(models.names)
    if absent := [name for name in names if name not in models.names]:
        raise InputError(
            f"There is no model {listed(absent)} in {quoted(models.column)}. "
            f"Choose among {listed(models.names)} with {option('model')}."
        )
    if len(names) > MAX_MODELS:
        if len(models.names) > MAX_CLASSES:
            names = []
        raise Question(
            f"Column {quoted(models.column)} names more than {MAX_MODELS} models, the limit. "
            "Which do you want to see?",
            "model",
            (*names, POOLED),
        )
    return {name: np.flatnonzero(models.codes == models.names.index(name)) for name in names}


def _by_id(
    grid: Grid, keys_to_try: Sequence[list[str]], column: str, rows: dict[str, Ints]
) -> Stack | None:
    """The models' rows matched by the first key that no model repeats and all have in common.

    The last key may repeat, if it does so in the same order for every model.
    """
    for key in keys_to_try:
        (codes,) = key_codes([grid], [key])
        tables = [codes[at] for at in rows.values()]
        if key == keys_to_try[-1] and all(np.array_equal(tables[0], table) for table in tables):
            return Stack(column, rows, _note(column, rows, listed(key), 0))
        if any(map(first_repeat, tables)) or len((matched := match(tables)).rows[0]) == 0:
            continue
        shared = {model: rows[model][at] for model, at in zip(rows, matched.rows, strict=True)}
        note = _note(column, shared, listed(key), matched.left_out)
        return Stack(column, shared, note, matched.left_out, rows)
    return None


def _by_position(column: str, rows: dict[str, Ints], fewest: int) -> Stack | None:
    sizes = set(map(len, rows.values()))
    is_same_length = len(sizes) == 1 and min(sizes) >= fewest
    return Stack(column, rows, _note(column, rows, "position", 0)) if is_same_length else None


def _note(column: str, rows: dict[str, Ints], way: str, left_out: int) -> Note:
    shared = counted(len(next(iter(rows.values()))), "row")
    rest = f" Left out {counted(left_out, 'row')} that some model lacks." if left_out else ""
    return Note(
        "models-stacked",
        f"The {len(rows)} models in {quoted(column)} share {shared}, matched by {way}.{rest}",
    )


def _are_same_cases(stack: Stack, truth: Labels, count: Floats | None) -> bool:
    """Whether the matched rows have the same truth and count for every model."""
    first, *others = stack.rows.values()
    expected = truth.codes[first]
    for rows in others:
        codes = truth.codes[rows]
        if ((codes != expected) & (codes != MISSING) & (expected != MISSING)).any():
            return False
        if count is not None and not np.array_equal(count[first], count[rows], equal_nan=True):
            return False
    return True


def _ask_about_crossing(grid: Grid, ids: Column, free: Sequence[Column], truth: Labels) -> None:
    """Ask if each id occurs once per value of a column, as in a tuning grid or with two tasks."""
    if any(column is not ids and _names_cases(column) and column.is_unique for column in free):
        return
    for column in filter(_may_cross_cases, free):
        parts = _read_parts(grid, column, truth)
        if (
            len(parts.names) > MAX_MODELS
            or min(parts.sizes(), default=0) < FEWEST_ROWS_TO_TELL // 2
        ):
            continue
        rows = _rows_by_model(parts, None)
        stack = _by_id(grid, [[ids.name]], column.name, rows)
        if stack is None or 4 * stack.left_out > grid.length:
            continue
        finding = f"Each {quoted(ids.name)} occurs once"
        if _are_same_cases(stack, truth, None):
            raise _is_it_models(column.name, finding)
        if not column.is_numeric:
            raise Question(
                f"{finding} for each value of {quoted(column.name)}, with another truth. If those "
                "are different tasks, pooling them would mislead. Which do you want to see?",
                "model",
                (*rows, POOLED),
            )


def _ask_if_sorted(stack: Stack, truth: Labels) -> None:
    """Ask if the rows are sorted by class: then truths match in order, whatever the cases."""
    name, rows = next(iter(stack.rows.items()))
    if not Name.of(name).has(MODEL) and are_contiguous(truth.take(rows)):
        raise _is_it_models(stack.column, "The same numbers of each class occur")


def _is_it_models(column: str, finding: str) -> Question:
    text = f"{finding} for each value of {quoted(column)}. Does that column tell models apart?"
    return Question(text, "model_column", (column, NONE))


def _which_model(column: str, rows: dict[str, Ints]) -> Question:
    return Question(
        f"Column {quoted(column)} names {len(rows)} models, but their rows cannot be matched case "
        f"by case: that needs an id ({option('id')}), or the same truths in the same order. Which "
        "model do you want to see?",
        "model",
        (*rows, POOLED),
    )


def _may_be_models(column: Column) -> bool:
    if column.title.has(MAYBE_MODEL_COLUMN) or names_passes(column.title):
        return column.is_categorical
    if column.title.says_id or column.is_numeric or len(column.labels.names) > MAX_MODELS:
        return False
    return sum(Name.of(value).has(MODEL) for value in column.labels.names) > 1


def _is_plainly_models(column: Column) -> bool:
    title = column.title
    return title.has(MODEL_COLUMN) and title.is_only(MODEL_COLUMN | ID | {"type", "version"})


def _may_cross_cases(column: Column) -> bool:
    """Whether it has a few values that are not occasions, folds or a split's parts."""
    if column.title.has(OCCASION) or not 1 < len(column.labels.names) <= MAX_MODELS:
        return False
    return not (is_resampling(column) or are_parts(column.labels.names))


def _names_cases(column: Column) -> bool:
    """Whether it is an id, and not just the number of the row or the fold."""
    is_counter = ROW_COUNTER.issuperset(column.title.words)
    return column.is_id and column.title.says_id and not (is_counter or is_resampling(column))


def _may_name_cases(column: Column) -> bool:
    """Whether it holds words that recur, but each no more often than there can be tasks."""
    if column.is_numeric or column.title.has(OCCASION) or not column.is_categorical:
        return False
    return 1 < max(column.labels.sizes()) <= MAX_MODELS


def _id_names(columns: Sequence[Column]) -> list[str]:
    """The columns named as ids, and the first unnamed one of numbers, such as pandas' index."""
    unnamed = [c.name for c in columns if c.title.is_placeholder and c.is_numeric]
    return [column.name for column in columns if column.title.says_id] + unnamed[:1]
