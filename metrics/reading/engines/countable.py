"""What counts cannot answer for. Each is refused or asked about, so that no number is wrong."""

import narwhals as nw
import numpy as np
import pyarrow as pa

from ...core.messages import InputError, Question, listed, quoted
from ...core.option_names import option
from ..joins.stacked_models import surely_names_models
from ..joins.subjects import NO_ID, find_subjects, may_name_subjects
from ..options import NONE, POOLED
from ..roles.layout import Layout
from ..table.columns import Column, find_columns
from ..table.grid import MemoryGrid
from ..table.label_columns import read_labels
from ..table.labels import class_name
from .counted import needs_rows
from .engine import Engine
from .query import Cells

ALL_IDS_UP_TO = 5_000_000  # rows. Past that, a slice of the ids is followed through all of them
_ONE_MODEL = "Counts lose which case is which, so models cannot be paired."


def check_layout(engine: Engine, layout: Layout) -> None:
    """Refuse a layout that needs the rows: several labels, models or scores, or subjects."""
    or_else = f"or {engine.way_out}."
    read_options = layout.assignment.read_options
    if layout.labels or read_options.label or layout.truth is None:
        raise needs_rows(
            "A truth of several labels or columns", f"Select one truth and its score, {or_else}"
        )
    if len(layout.models) > 1:
        is_scored = all(len(model.scores) == 1 for model in layout.models)
        raise Question(
            f"{engine.title} counts for one model at a time. {_ONE_MODEL} Which do you want to "
            f"see? To compare them, {engine.way_out}.",
            "score" if is_scored else "predicted",
            layout.scores if is_scored else layout.predicted,
        )
    if len(layout.scores) > 1 or layout.models[0].is_list:
        raise needs_rows(
            "A score for each class",
            f"Of two classes, give the positive one's as a column ({option('score')}). Of more, "
            f"judge the predicted labels alone ({option('no_score')}), {or_else}",
        )
    if (subject := layout.column_for("subject")) or read_options.per_subject:
        raise needs_rows(
            f"Allowing for the subjects{f' in {quoted(subject)}' if subject else ''}",
            f"Pool each subject's rows there, take the rows as independent "
            f"({option('subject', NONE)}), {or_else}",
        )


def check_ids(engine: Engine, layout: Layout, rows: int) -> None:
    """Ask before rows are taken as independent, if an id column has repeated values."""
    if layout.assignment.read_options.subject is not None:
        return
    sample = layout.assignment.grid
    named = [column.name for column in layout.unused if may_name_subjects(column)]
    seen = find_subjects(sample, layout, read_labels(sample, layout.truth or "").codes, [])
    columns = (column for column in layout.assignment.columns if column.name in named)
    name = seen.column if seen else next((c.name for c in columns if _recurs(engine, c, rows)), "")
    if name:
        raise Question(
            f"The same id recurs in {quoted(name)}, so the rows may not be independent. Counts "
            "cannot allow for that: the values would be right, but the intervals too narrow. Take "
            f"the rows as independent all the same? If not, pool each id's rows in {engine.title}, "
            f"or {engine.way_out}.",
            "subject",
            (NONE,),
        )


def model_column(layout: Layout) -> str | None:
    """The column that tells stacked models apart, if any."""
    read_options = layout.assignment.read_options
    if read_options.model == (POOLED,) or read_options.model_column == NONE:
        return None
    if read_options.model_column:
        columns = find_columns(layout.assignment.columns, read_options.model_column, "model_column")
        return columns[0].name
    name = next((column.name for column in layout.unused if surely_names_models(column)), None)
    if read_options.model and name is None:
        raise InputError(
            f"{option('model')} needs a column that names the models. Give "
            f"{option('model_column')}."
        )
    return name


def of_one_model(cells: Cells, column: str, wanted: tuple[str, ...] | None) -> Cells:
    """The cells of the wanted model. Asks which one, if the column names several."""
    models = read_labels(MemoryGrid("", cells.keys, 1), column)
    if not wanted and len(models.names) < 2:
        return cells
    if not wanted or len(wanted) > 1 or class_name(wanted[0]) not in models.names:
        raise Question(
            f"Column {quoted(column)} names the models {listed(models.names)}. {_ONE_MODEL} Which "
            "one do you want to see?",
            "model",
            (*models.names, POOLED),
        )
    return cells.take(np.flatnonzero(models.codes == models.names.index(class_name(wanted[0]))))


def _recurs(engine: Engine, column: Column, rows: int) -> bool:
    """Whether any id occurs twice. In a large table, only a slice of the ids is checked."""
    ids, one = nw.col("id"), column.values.drop_null()[:1].to_pylist()
    frame = engine.frame.select(id=engine.column(column.name))
    if pa.types.is_floating(column.values.type):
        frame = frame.filter(~ids.is_nan())
    elif not pa.types.is_integer(column.values.type):
        frame = frame.select(ids.cast(nw.String))
        frame = frame.filter(~ids.str.to_lowercase().is_in(NO_ID))
    if rows > ALL_IDS_UP_TO and one:
        if isinstance(one[0], int | float):
            parts = rows // ALL_IDS_UP_TO * 2 + 1
            frame = frame.filter(ids.abs() % parts == abs(one[0]) % parts)
        else:
            frame = frame.filter(ids.str.ends_with(str(one[0])[-2:]))
    sizes = frame.filter(~ids.is_null()).group_by("id").agg(nw.len().alias("n"))
    return bool(engine.run(sizes.filter(nw.col("n") > 1).head(1)).num_rows)
