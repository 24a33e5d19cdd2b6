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
from ..table.buffers import contiguous, take_rows
from ..table.grid import row_by_position
from ..table.label_columns import encode_parts
from ..table.labels import MISSING
from ..table.numerals import decimal_of, parse_lists, parse_numbers

Thresholds = tuple[float, float | None]  # the threshold, and where any review band begins


def with_decisions(
    dataset: Dataset,
    model_index: int,
    class_index: int | None,
    threshold: float,
    clear_below: float | None = None,
) -> pa.Table:
    """Every row with 1 for flagged, 0 for not, or nothing. Rows that found no match come last."""
    matched, rows = _matched_and_all_rows(dataset, model_index)
    thresholds = threshold, clear_below
    decisions = _decisions(dataset, model_index, class_index, thresholds, matched, rows)
    return _with_columns(rows, decisions, has_band=clear_below is not None)


def with_label_decisions(
    labels: Mapping[str, tuple[Dataset, Thresholds]], model_index: int
) -> pa.Table:
    """Every row with a decision for each label, and for the case the strongest of those."""
    matched, rows = _matched_and_all_rows(next(iter(labels.values()))[0], model_index)
    table, strongest = rows, np.full(rows.num_rows, MISSING, np.int8)
    is_undecided = np.zeros(rows.num_rows, np.bool_)
    for label, (dataset, thresholds) in labels.items():
        decisions = _decisions(dataset, model_index, None, thresholds, matched, rows)
        table = _with_columns(table, decisions, f"_{label}", has_band=thresholds[1] is not None)
        strongest, is_undecided = (
            np.maximum(strongest, decisions),
            is_undecided | (decisions == MISSING),
        )
    # A label with no score might have flagged the case.
    strongest[is_undecided & (strongest < BANDS.index("flagged"))] = MISSING
    has_band = any(low is not None for _, (_, low) in labels.values())
    return _with_columns(table, strongest, has_band=has_band)


def _matched_and_all_rows(dataset: Dataset, model_index: int) -> tuple[pa.Table, pa.Table]:
    """The rows that a join matched, and the same followed by the scored ones that it did not."""
    matched, score = dataset.rows(), dataset.model_sources[model_index].columns.scores[0]
    return matched, _appended(matched, dataset.unmatched_rows(score))


def _decisions(
    dataset: Dataset,
    model_index: int,
    class_index: int | None,
    thresholds: Thresholds,
    matched: pa.Table,
    rows: pa.Table,
) -> Ints:
    """Each row's index into BANDS, or MISSING. Rows that were not judged are scored anew."""
    threshold, clear_below = thresholds

    def flags(model: Model) -> Ints:
        binary = model if class_index is None else model.of_class(class_index)
        return bands(binary, threshold if clear_below is None else clear_below, threshold)

    predictions, source = dataset.study.whole, dataset.model_sources[model_index]
    decisions = np.full(rows.num_rows, MISSING, np.int8)
    judged = predictions.positions(np.arange(len(predictions.truth)))
    decisions[judged] = flags(predictions.models[model_index])

    if pooled := dataset.study.pooled:
        decisions[: len(pooled.keys)] = _broadcast_to_subjects(decisions, judged, pooled.keys)

    # A row that found no match has no known subject.
    others = np.flatnonzero(decisions[: matched.num_rows if pooled else None] == MISSING)
    if len(others):
        unjudged = take_rows(rows, others)
        scores = _scores(dataset, source, unjudged, matched)
        labels = _labels(source, unjudged, predictions.classes)
        is_known = np.isfinite(scores.reshape(len(others), -1)).all(axis=1)
        is_known &= labels is None or labels != MISSING
        if is_known.any():
            labels = None if labels is None else labels[is_known]
            model, known = source.transform.model("", scores[is_known], labels), others[is_known]
            if pooled:
                pools = Pools.of(pooled.keys[known])
                decisions[known] = flags(pooled_scores(model, pools, pooled.how))[pools.of_row]
            else:
                decisions[known] = flags(model)
    return decisions


def _with_columns(rows: pa.Table, decisions: Ints, suffix: str = "", *, has_band: bool) -> pa.Table:
    is_undecided = decisions == MISSING
    added = {f"flagged{suffix}": pa.array(decisions // 2, mask=is_undecided)}
    if has_band:
        added[f"decision{suffix}"] = pa.array(BANDS).take(pa.array(decisions, mask=is_undecided))
    for name, values in added.items():
        while name in rows.column_names:
            name = f"cutline_{name}"
        rows = rows.append_column(name, values)
    return rows


def _broadcast_to_subjects(decisions: Ints, cases: Ints, keys: Ints) -> Ints:
    """Every row of a pooled subject gets the decision that was made at `cases`."""
    by_key = np.full(int(keys.max()) + 1, MISSING, np.int8)
    by_key[keys[cases]] = decisions[cases]
    return by_key[keys]


def _appended(rows: pa.Table, more: pa.Table | None) -> pa.Table:
    """Append rows that may lack some columns, or hold them in another type."""
    if more is None:
        return rows
    columns = []
    for name, top in zip(rows.column_names, rows.columns, strict=True):
        parts = [top, more[name] if name in more.column_names else pa.nulls(len(more), top.type)]
        if parts[1].type != top.type:  # ids that one file saves as numbers and another as text
            parts = [part.cast(pa.large_string()) for part in parts]
        columns.append(pa.chunked_array([*parts[0].chunks, contiguous(parts[1])]))
    return pa.Table.from_arrays(columns, rows.column_names)


def _scores(dataset: Dataset, source: ModelSource, rows: pa.Table, matched: pa.Table) -> Floats:
    """Parse these rows' saved scores, with the decimal mark and precision of the `matched`."""
    like, names = source.transform.empty_scores, source.columns.scores
    assert like is not None

    def column(name: str) -> Floats:
        values = contiguous(rows[name])
        if source.columns.is_list:
            return _parsed_or_nan(
                values, like.shape[1:] or (1,), lambda v: parse_lists(v, name, str)
            )
        mark = dataset.roles.decimal or decimal_of(matched[name], name, row_by_position)
        return _parsed_or_nan(values, (), lambda cells: parse_numbers(cells, name, str, mark))

    scores = np.stack([column(name) for name in names], axis=1)
    return scores.reshape(len(rows), *like.shape[1:]).astype(like.dtype)


def _parsed_or_nan(
    cells: pa.Array, shape: tuple[int, ...], parse: Callable[[pa.Array], Floats]
) -> Floats:
    """Parse scores, with NaN for a cell that holds none: unmatched rows were never checked."""
    try:
        scores = parse(cells)
        if scores.shape[1:] == shape:
            return scores
    except InputError:
        if half := len(cells) // 2:
            halves = cells[:half], cells[half:]
            return np.concatenate([_parsed_or_nan(part, shape, parse) for part in halves])
    return np.full((len(cells), *shape), np.nan)


def _labels(source: ModelSource, rows: pa.Table, classes: tuple[str, ...]) -> Ints | None:
    """The predicted classes, where the score is the confidence in them."""
    column, read_as = source.columns.predicted, source.transform.read_as
    if column is None or not source.transform.needs_labels:
        return None
    labels = encode_parts(rows[column].chunks, column, len(rows))
    names = [read_as.get(name, name) for name in spelled_like(labels.names, list(read_as))]
    return labels.recoded(spelled_like(names, classes), classes).codes
