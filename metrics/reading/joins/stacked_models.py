"""Several models in one table, one under the other, told apart by a column."""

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
from ..table.columns import TELLING_ROWS, Column, find_columns, profile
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
    column: str
    rows: dict[str, Ints]  # by model: its rows, case by case
    note: Note | None = None
    left_out: int = 0
    among: dict[str, Ints] | None = None  # by model, with the rows that another lacks

    all_models: tuple[str, ...] = ()  # where just one of them is on show

    def name_of(self, model: str) -> str:
        is_bare = is_number(model) and names_passes(Name.of(self.column))
        return f"{self.column} {model}" if is_bare else model


NAMES_MODELS = RoleRule("names-the-models", "gives", ("model_column",), "it tells the models apart")


def find_stack(
    grid: Grid, layout: Layout, read_options: ReadOptions, truth: Labels, count: Floats | None
) -> Stack | None:
    stack = _find(grid, layout, read_options, truth, count)
    if stack:
        layout.assignment.decide(
            NAMES_MODELS, find_columns(profile(grid), stack.column, "model")[0]
        )
        check_same_design(
            [ModelRows(name, grid, layout, rows) for name, rows in stack.rows.items()]
        )
    return stack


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


def _find(
    grid: Grid, layout: Layout, read_options: ReadOptions, truth: Labels, count: Floats | None
) -> Stack | None:
    if read_options.model == (POOLED,) or (
        read_options.model_column == NONE and NONE not in grid.columns
    ):
        return None
    free = [*layout.assignment.having("subject"), *layout.unused]
    if read_options.model_column is not None:
        candidates = find_columns(profile(grid), read_options.model_column, "model_column")[:1]
    else:
        candidates = [column for column in free if _may_be_models(column)]
        candidates.sort(key=lambda c: (not _is_plainly_models(c), names_passes(c.title)))
        if read_options.model:  # the answer to a question about a column with any other name
            wanted = {class_name(name) for name in read_options.model}
            candidates = [c for c in free if wanted <= set(c.labels.names)][:1] or candidates
    for column in candidates:
        is_sure = bool(read_options.model_column or read_options.model) or _is_plainly_models(
            column
        )
        models = _read_parts(grid, column, truth)
        if is_pass := not is_sure and names_passes(column.title):
            if not are_passes(column.title, models, truth):
                continue
            is_sure = column.title.has(EPOCH)
        if len(models.names) < 2 or (len(models.names) > MAX_MODELS and not is_sure):
            continue
        rows = _rows_by_model(models, read_options.model)
        if len(rows) == 1:
            return Stack(column.name, rows, all_models=models.names)
        others = [each for each in free if each is not column]
        stack = _by_id(grid, others, read_options, column.name, rows, layout.only("split"))
        is_by_position = stack is None and not any(_names_cases(each) for each in others)
        if is_by_position:
            stack = _by_position(column.name, rows, 1 if is_sure else TELLING_ROWS)
        if stack and _are_same_cases(stack, truth, count) and not (is_pass and stack.left_out):
            if is_by_position and not is_sure:
                _ask_if_sorted(stack, truth)
            if (is_unnamed := (models.codes == MISSING) & (truth.codes != MISSING)).any():
                raise InputError(
                    f"Column {quoted(column.name)} names the models, but is empty in "
                    f"{grid.where(int(is_unnamed.argmax()))}. Fill it in for every row."
                )
            return stack
        if is_sure:
            raise Question(
                f"Column {quoted(column.name)} names {len(rows)} models, but their rows cannot be "
                f"matched case by case: that needs an id ({option('id')}), or the same truths in "
                "the same order. Which model do you want to see?",
                "model",
                (*rows, POOLED),
            )
    if read_options.model and not candidates:
        raise InputError(
            f"{option('model')} needs a column that names the models. Give "
            f"{option('model_column')}."
        )
    if read_options.model_column is None and (
        ids := next((c for c in _ids(layout) if recurs(grid, c)), None)
    ):
        _ask_about_crossing(grid, ids, free, truth)
    elif read_options.model_column is None:
        # Dates cross shops as cases cross tasks, so without an id's name the task's must tell.
        tasks = [column for column in free if column.title.is_only(TASK)]
        for ids in filter(_may_name_cases, free if tasks else []):
            _ask_about_crossing(grid, ids, tasks, truth)
    return None


def _ids(layout: Layout) -> list[Column]:
    columns = [*layout.assignment.having("subject"), *layout.unused]
    return [c for c in columns if c.is_id and c.title.says_id and not is_resampling(c)]


def _may_name_cases(column: Column) -> bool:
    """Words that recur, but each no more often than there can be tasks."""
    if column.is_numeric or column.title.has(OCCASION) or not column.is_categorical:
        return False
    return 1 < max(column.labels.sizes()) <= MAX_MODELS


def _ask_about_crossing(grid: Grid, ids: Column, free: Sequence[Column], truth: Labels) -> None:
    """Every case once for each value of a column: a tuning grid, or two tasks."""
    if any(each is not ids and _names_cases(each) and each.is_unique for each in free):
        return
    for column in free:
        if column.title.has(OCCASION) or not 1 < len(column.labels.names) <= MAX_MODELS:
            continue
        if is_resampling(column) or are_parts(column.labels.names):
            continue
        parts = _read_parts(grid, column, truth)
        if len(parts.names) > MAX_MODELS or min(parts.sizes()) < TELLING_ROWS // 2:
            continue
        rows = _rows_by_model(parts, None)
        stack = _by_id(grid, [], ReadOptions(id=(ids.name,)), column.name, rows)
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
    """Blocks sorted by class have the same truths in the same order, whatever their cases."""
    name, rows = next(iter(stack.rows.items()))
    if not Name.of(name).has(MODEL) and are_contiguous(truth.take(rows)):
        raise _is_it_models(stack.column, "The same numbers of each class occur")


def _is_it_models(column: str, finding: str) -> Question:
    text = f"{finding} for each value of {quoted(column)}. Does that column tell models apart?"
    return Question(text, "model_column", (column, NONE))


def _read_parts(grid: Grid, column: Column, truth: Labels) -> Labels:
    """Without the name in a stray row, such as one of units."""
    parts = read_labels(grid, column.name)
    if truth.codes.min() != MISSING:
        return parts
    without_truth = replace(parts, codes=parts.codes[truth.codes == MISSING])
    sizes = zip(parts.names, parts.sizes(), without_truth.sizes(), strict=True)
    return parts.renamed(["" if size == empty == 1 else name for name, size, empty in sizes])


def _may_be_models(column: Column) -> bool:
    if column.title.has(MAYBE_MODEL_COLUMN) or names_passes(column.title):
        return column.is_categorical
    if column.title.says_id or column.is_numeric or len(column.labels.names) > MAX_MODELS:
        return False
    return sum(Name.of(value).has(MODEL) for value in column.labels.names) > 1


def _is_plainly_models(column: Column) -> bool:
    title = column.title
    return title.has(MODEL_COLUMN) and title.is_only(MODEL_COLUMN | ID | {"type", "version"})


def surely_names_models(column: Column) -> bool:
    return _is_plainly_models(column) or (names_passes(column.title) and column.title.has(EPOCH))


def _names_cases(column: Column) -> bool:
    """An id, and not just the number of the row or the fold."""
    is_counter = ROW_COUNTER.issuperset(column.title.words)
    return column.is_id and column.title.says_id and not (is_counter or is_resampling(column))


def _rows_by_model(models: Labels, wanted: Sequence[str] | None) -> dict[str, Ints]:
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
    grid: Grid,
    columns: Sequence[Column],
    read_options: ReadOptions,
    column: str,
    rows: dict[str, Ints],
    split: str | None = None,
) -> Stack | None:
    if read_options.id:
        attempts = [[find_columns(profile(grid), name, "id")[0].name for name in read_options.id]]
    else:
        usable = [each for each in columns if each.is_categorical]
        ids = [each.name for each in usable if each.title.says_id]
        ids += [each.name for each in usable if each.title.is_placeholder and each.is_numeric][:1]
        folds = [each.name for each in usable if each.title.has(FOLD) and each.name not in ids]
        folds += [] if split is None else [split]
        attempts = [[name, *more] for more in ([], folds) for name in ids]
        attempts += [ids + folds] if len(ids) > 1 else []
    for keys in attempts:
        (codes,) = key_codes([grid], [keys])
        tables = [codes[own] for own in rows.values()]
        if all(np.array_equal(tables[0], each) for each in tables) and keys == attempts[-1]:
            return Stack(column, rows, _note(column, rows, listed(keys), 0))
        if any(map(first_repeat, tables)) or len((found := match(tables)).rows[0]) == 0:
            continue
        shared = {name: own[at] for (name, own), at in zip(rows.items(), found.rows, strict=True)}
        note = _note(column, shared, listed(keys), found.left_out)
        return Stack(column, shared, note, found.left_out, rows)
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
    first, *others = stack.rows.values()
    expected = truth.codes[first]
    for rows in others:
        found = truth.codes[rows]
        if ((found != expected) & (found != MISSING) & (expected != MISSING)).any():
            return False
        if count is not None and not np.array_equal(count[first], count[rows], equal_nan=True):
            return False
    return True


def unstacked(grid: Grid, layout: Layout, stack: Stack) -> tuple[Grid, list[ModelColumns]]:
    """A row per case, with each model's output columns side by side; and those columns."""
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
            each,
            scores=tuple(f"{model}: {name}" for name in each.scores),
            predicted=each.predicted and f"{model}: {each.predicted}",
        )
        for model in stack.rows
        for each in layout.models
    ]
    return JoinedGrid([Part(grid, first, shared), *parts]), models
