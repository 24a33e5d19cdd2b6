"""How many of the rows could be judged. Leaving rows out can make a model look like anything."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...core.arrays import Amounts, Ints, Mask, ratio, tally_codes
from ...core.intervals import Estimate, proportion
from ...core.predictions import Omitted
from ..table.grid import Grid
from ..table.labels import MISSING, class_name, normalized
from .design_columns import MAX_WEIGHT
from .study_design import Study, Unmatched


class Completeness(NamedTuple):
    """The shares of the reported part's rows that could be judged, with their intervals."""

    shares: dict[str, Estimate]  # labelled; of those, scored; and of those, answered
    by_class: dict[str, Estimate]  # the share scored and answered, by weight, where it is under 1


def completeness(study: Study) -> Completeness:
    """Measure how many rows were labelled, scored and answered, in all and by class."""
    rows, unmatched = study.part(study.design.reported_on), study.unmatched
    judged = rows.cases
    if study.pooled:
        judged = int(_is_reported(study, study.pooled.rows).sum())
    nothing = np.zeros(0, np.intp)
    omitted = study.omitted or Omitted(nothing, nothing, nothing, nothing.astype(np.bool_))
    cases = omitted.cases * _is_reported(study, omitted.rows)
    has_truth = omitted.truth != MISSING
    lost = [
        cases[has_truth & omitted.is_scored].sum(),
        cases[has_truth & ~omitted.is_scored].sum() + unmatched.unscored.total(),
        cases[~has_truth].sum() + unmatched.unlabelled,
    ]
    sizes = np.cumsum([judged, *lost]).tolist()
    names = "share_answered", "share_scored", "share_labelled"
    shares = dict(zip(names, map(proportion, sizes, sizes[1:]), strict=True))

    classes, weights = len(rows.classes), _weights(study, omitted.rows)
    kept = np.array(rows.class_sizes) * (judged / rows.cases)
    mass, squares = (
        tally_codes(omitted.truth[has_truth], (cases * weights**power)[has_truth], classes)
        for power in (1, 2)
    )
    typical = ratio(np.array(rows.class_sizes), np.array(rows.class_units))
    absent = typical * [unmatched.unscored[name] for name in rows.classes]
    totals, squares = kept + mass + absent, squares + (kept + absent) * typical
    by_class = {
        name: proportion(
            kept.item(at), totals.item(at), size_ratio=totals.item(at) / squares.item(at)
        )
        for at, name in enumerate(rows.classes)
        if kept[at] < totals[at]
    }
    return Completeness(shares, by_class)


def unmatched_in(grid: Grid, truth: str | None, study: Study) -> Unmatched:
    """The rows that a join left out: those in the truth's file lack a score, and others a truth."""
    rows = grid.unmatched_rows(truth) if grid.unmatched and truth else None
    if rows is None or truth is None:
        return Unmatched(Counter(), grid.unmatched)
    split, part = study.design.split, study.design.reported_on
    keys = [truth, *([split] if part and split in rows.column_names else [])]
    texts = pa.table([rows[key].cast(pa.string()) for key in keys], keys)
    unscored = Counter[str]()
    for group in texts.group_by(keys).aggregate([([], "count_all")]).to_pylist():
        name, *row_part = (class_name(group[key] or "") for key in keys)
        if all(normalized(each) == normalized(part or "") for each in row_part):
            unscored[name] += group["count_all"]
    return Unmatched(unscored, max(grid.unmatched - len(rows), 0))


def _is_reported(study: Study, positions: Ints) -> Mask:
    if study.split is None or study.design.reported_on is None:
        return np.ones(len(positions), np.bool_)
    labels = study.split.labels
    return np.asarray(labels.codes[positions] == labels.names.index(study.design.reported_on))


def _weights(study: Study, positions: Ints) -> Amounts:
    """The weights of rows that were left out. They are unchecked: an invalid one counts as 1."""
    if (weights := study.columns.weights) is None:
        return np.ones(len(positions))
    given = weights.values[positions].astype(np.float64)
    return np.where(given >= 0, given.clip(max=MAX_WEIGHT), 1)
