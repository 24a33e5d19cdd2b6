"""Signs that a table holds the same cases more than once: folds, repeats and epochs."""

import re

import numpy as np

from ...core.predictions import MAX_CLASSES, MAX_MODELS
from ..roles.layout import Layout
from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.grid import Grid
from ..table.label_columns import read_labels
from ..table.labels import MISSING, Labels
from ..table.names import EPOCH, FOLD, ONE_FOLD, PASS, REPEAT, Name, kind_of_part

MOST_FOLDS = 200
_AROUND = frozenset({"id", "k", "no", "num", "number", "index", "idx", "outer"})
_NUMBERED = re.compile(r"(?i)(?:(?:fold|resample|bootstrap|slice|split|rep|repeat)[ _-]?\d+\W?)+")


def find_folds(grid: Grid, layout: Layout) -> Labels | None:
    """Each row's cross-validation fold, if a column gives it. Each repeat has folds of its own."""
    free = [column for column in layout.unused if column.name in grid.columns]
    titles = {column.name: title for column in free if (title := _title(column))}

    def first(vocabulary: frozenset[str], but: str = "") -> Labels | None:
        named = (name for name, title in titles.items() if title.has(vocabulary) and name != but)
        read = (read_labels(grid, name) for name in named)
        return next((labels for labels in read if 1 < len(labels.names) <= MAX_CLASSES), None)

    folds = first(ONE_FOLD)
    if folds is None or len(folds.names) > MOST_FOLDS:
        return None
    if (repeats := first(REPEAT, but=folds.column)) is None:
        return folds
    if len(repeats.names) * len(folds.names) > MOST_FOLDS:
        return None
    codes = repeats.codes.astype(np.int32) * len(folds.names) + folds.codes
    codes[(folds.codes == MISSING) | (repeats.codes == MISSING)] = MISSING
    names = tuple(f"{repeat} {fold}" for repeat in repeats.names for fold in folds.names)
    return Labels(folds.column, codes, names)


def is_resampling(column: Column) -> bool:
    """Whether its values name folds or repeats: tidymodels calls Repeat1 `id` and Fold01 `id2`."""
    names = column.labels.names if column.is_categorical and not column.is_numeric else ()
    return bool(names) and all(map(_NUMBERED.fullmatch, names))


def names_passes(title: Name) -> bool:
    """Whether the name is that of a pass over the same cases, such as an epoch or a seed."""
    return title.has(PASS) and title.is_only(PASS | {"global", "random", "num", "number"})


def are_passes(title: Name, parts: Labels, truth: Labels) -> bool:
    """Whether the parts repeat the same cases. A seed may pick cases; an epoch may be a period."""
    is_few = len(parts.names) <= min(MAX_MODELS, len(parts.codes) // FEWEST_ROWS_TO_TELL)
    return are_contiguous(parts) and (
        (title.has(EPOCH) and is_few) or _have_same_classes(parts, truth)
    )


def are_contiguous(labels: Labels) -> bool:
    """Whether each label's rows end before the next label's begin."""
    codes = labels.codes[labels.codes != MISSING]
    return bool(np.count_nonzero(codes[1:] != codes[:-1]) < len(labels.names))


def _title(column: Column) -> Name | None:
    """The words that say what it numbers, if that may be folds or repeats."""
    if is_resampling(column):
        return Name.of(column.labels.names[0])
    is_named = column.title.is_only(FOLD | ONE_FOLD | _AROUND) and column.is_categorical
    return column.title if is_named and not any(map(kind_of_part, column.labels.names)) else None


def _have_same_classes(passes: Labels, truth: Labels) -> bool:
    """Whether each pass has as many rows of each class as the next."""
    sizes = set(passes.sizes())
    if len(sizes) != 1 or min(sizes) < FEWEST_ROWS_TO_TELL:
        return False
    in_order = np.lexsort((truth.codes, passes.codes))[-min(sizes) * len(passes.names) :]
    classes = truth.codes[in_order].reshape(len(passes.names), -1)
    return bool((classes == classes[0]).all())
