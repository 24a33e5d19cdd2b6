"""The user's file with a decision in each row that has a score, judged or not."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa

from ...core.arrays import Floats, Ints
from ...core.messages import InputError
from ...core.predictions import Model
from ...core.review_band import BANDS, bands
from ..dataset import Dataset
from ..encode.classes import spelled_like
from ..encode.extraction import ModelSource
from ..encode.pooling import Pools, pooled_scores
from ..table.buffers import take_rows, whole
from ..table.grid import row_by_position
from ..table.label_columns import encode_parts
from ..table.labels import MISSING
from ..table.numerals import decimal_of, parse_lists, parse_numbers

Cuts = tuple[float, float | None]  # the threshold, and where any review band begins


def with_decisions(
    dataset: Dataset,
    model_index: int,
    class_index: int | None,
    threshold: float,
    clear_below: float | None = None,
) -> pa.Table:
    """Every row with 1 for flagged, 0 for not, or nothing. Rows that found no match come last."""
    matched, rows = _rows(dataset, model_index)
    cuts = threshold, clear_below
    decisions = _decided(dataset, model_index, class_index, cuts, matched, rows)
    return _with_columns(rows, decisions, has_band=clear_below is not None)


def with_label_decisions(labels: Mapping[str, tuple[Dataset, Cuts]], model_index: int) -> pa.Table:
    """Columns for each label, and then for the case: the strongest of its labels' decisions."""
    matched, rows = _rows(next(iter(labels.values()))[0], model_index)
    table, strongest = rows, np.full(rows.num_rows, MISSING, np.int8)
    is_open = np.zeros(rows.num_rows, np.bool_)
    for label, (dataset, cuts) in labels.items():
        decisions = _decided(dataset, model_index, None, cuts, matched, rows)
        table = _with_columns(table, decisions, f"_{label}", has_band=cuts[1] is not None)
        strongest, is_open = np.maximum(strongest, decisions), is_open | (decisions == MISSING)
    # A label with no score might have flagged the case.
    strongest[is_open & (strongest < BANDS.index("flagged"))] = MISSING
    has_band = any(low is not None for _, (_, low) in labels.values())
    return _with_columns(table, strongest, has_band=has_band)


def _rows(dataset: Dataset, model_index: int) -> tuple[pa.Table, pa.Table]:
    """Those that were matched, and all."""
    matched, score = dataset.rows(), dataset.saved[model_index].columns.scores[0]
    return matched, _followed_by(matched, dataset.unmatched_rows(score))


def _decided(
    dataset: Dataset,
    model_index: int,
    class_index: int | None,
    cuts: Cuts,
    matched: pa.Table,
    rows: pa.Table,
) -> Ints:
    threshold, clear_below = cuts

    def flags(model: Model) -> Ints:
        own = model if class_index is None else model.of_class(class_index)
        return bands(own, threshold if clear_below is None else clear_below, threshold)

    predictions, saved = dataset.study.whole, dataset.saved[model_index]
    decisions = np.full(rows.num_rows, MISSING, np.int8)
    judged = predictions.positions(np.arange(len(predictions.truth)))
    decisions[judged] = flags(predictions.models[model_index])

    if pooled := dataset.study.pooled:
        decisions[: len(pooled.keys)] = _shared(decisions, judged, pooled.keys)

    # A row that found no match has no known subject.
    others = np.flatnonzero(decisions[: matched.num_rows if pooled else None] == MISSING)
    if len(others):
        unjudged = take_rows(rows, others)
        scores = _scores(dataset, saved, unjudged, matched)
        labels = _labels(saved, unjudged, predictions.classes)
        is_known = np.isfinite(scores.reshape(len(others), -1)).all(axis=1)
        is_known &= labels is None or labels != MISSING
        if is_known.any():
            labels = None if labels is None else labels[is_known]
            model, known = saved.transform.model("", scores[is_known], labels), others[is_known]
            if pooled:
                pools = Pools.of(pooled.keys[known])
                decisions[known] = flags(pooled_scores(model, pools, pooled.how))[pools.of_row]
            else:
                decisions[known] = flags(model)
    return decisions


def _with_columns(rows: pa.Table, decisions: Ints, suffix: str = "", *, has_band: bool) -> pa.Table:
    is_open = decisions == MISSING
    added = {f"flagged{suffix}": pa.array(decisions // 2, mask=is_open)}
    if has_band:
        added[f"decision{suffix}"] = pa.array(BANDS).take(pa.array(decisions, mask=is_open))
    for name, values in added.items():
        while name in rows.column_names:
            name = f"cutline_{name}"
        rows = rows.append_column(name, values)
    return rows


def _shared(decisions: Ints, cases: Ints, keys: Ints) -> Ints:
    """Every row of a pooled subject gets the decision that was made at `cases`."""
    by_key = np.full(int(keys.max()) + 1, MISSING, np.int8)
    by_key[keys[cases]] = decisions[cases]
    return by_key[keys]


def _followed_by(rows: pa.Table, more: pa.Table | None) -> pa.Table:
    if more is None:
        return rows
    columns = []
    for name, top in zip(rows.column_names, rows.columns, strict=True):
        parts = [top, more[name] if name in more.column_names else pa.nulls(len(more), top.type)]
        if parts[1].type != top.type:  # ids that one file saves as numbers and another as text
            parts = [part.cast(pa.large_string()) for part in parts]
        columns.append(pa.chunked_array([*parts[0].chunks, whole(parts[1])]))
    return pa.Table.from_arrays(columns, rows.column_names)


def _scores(dataset: Dataset, saved: ModelSource, rows: pa.Table, matched: pa.Table) -> Floats:
    """With the decimal mark and the precision of the `matched` rows."""
    like, names = saved.transform.no_scores, saved.columns.scores
    assert like is not None

    def column(name: str) -> Floats:
        values = whole(rows[name])
        if saved.columns.is_list:
            return _readable(values, like.shape[1:] or (1,), lambda v: parse_lists(v, name, str))
        mark = dataset.roles.decimal or decimal_of(matched[name], name, row_by_position)
        return _readable(values, (), lambda cells: parse_numbers(cells, name, str, mark))

    found = np.stack([column(name) for name in names], axis=1)
    return found.reshape(len(rows), *like.shape[1:]).astype(like.dtype)


def _readable(
    cells: pa.Array, shape: tuple[int, ...], parse: Callable[[pa.Array], Floats]
) -> Floats:
    """NaN for a cell that holds no score: nothing has checked the rows that found no match."""
    try:
        found = parse(cells)
        if found.shape[1:] == shape:
            return found
    except InputError:
        if half := len(cells) // 2:
            halves = cells[:half], cells[half:]
            return np.concatenate([_readable(each, shape, parse) for each in halves])
    return np.full((len(cells), *shape), np.nan)


def _labels(saved: ModelSource, rows: pa.Table, classes: tuple[str, ...]) -> Ints | None:
    """The predicted classes, where the score is the confidence in them."""
    column, read_as = saved.columns.predicted, saved.transform.read_as
    if column is None or not saved.transform.needs_labels:
        return None
    labels = encode_parts(rows[column].chunks, column, len(rows))
    names = [read_as.get(name, name) for name in spelled_like(labels.names, list(read_as))]
    return labels.recoded(spelled_like(names, classes), classes).codes
