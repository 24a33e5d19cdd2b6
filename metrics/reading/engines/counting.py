"""One reading of an engine's rows: counted again until the bins are fine enough for its needs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np

from ...core.evaluation import auc_bound
from ...core.messages import COUNTED_IN_ENGINE, InputError, Note, quoted
from ...core.predictions import Model, Predictions
from ..dataset import Dataset, Needs, dataset_of
from ..derived.costs import typed_amount
from ..roles.layout import Layout
from ..table.columns import find_columns
from ..table.grid import Progress
from ..table.label_columns import read_labels
from ..table.numerals import read_numbers
from .binning import AUC_BOUND, Binning, Scale, Top
from .cell_reading import CellReading, read_cells, saved_cuts, split_candidates, with_spread
from .countable import model_column, of_one_model
from .counted import Counted, CountingTable
from .engine import Engine
from .query import Cells, Plan, SourceFingerprint, count_cells

MOST_REFITS = 3
MOST_PASSES = MOST_REFITS + 4


class Count(NamedTuple):
    dataset: Counted
    plan: Plan
    state: SourceFingerprint
    rows: int


def first_plan(engine: Engine, layout: Layout) -> Plan:
    """From the sample alone."""
    assert layout.truth is not None
    sample, score = layout.assignment.grid, next(iter(layout.scores), None)
    plan = Plan(_labels(layout), score, count=layout.count, weight=layout.column_for("weight"))
    if score is None:
        return plan
    engine.number(score)  # before its values are relied on
    scores, truth = read_numbers(sample, [score], None)[:, 0], read_labels(sample, layout.truth)
    is_known = np.isfinite(scores)
    scores, is_first = scores[is_known], truth.codes[is_known] == 0
    scale = Scale(1) if ((scores >= 0) & (scores <= 1)).all() else Scale.raw(scores)
    binning = Binning.fitted(scale, scores, scores, is_first, np.ones(len(scores)))
    return replace(plan, binning=binning)


def count(
    table: CountingTable,
    engine: Engine,
    layout: Layout,
    plan: Plan,
    needs: Needs,
    progress: Progress,
) -> Count:
    """Only the last pass is used, so the result is of one state of the source."""
    costs = _cost_columns(layout, needs)
    plan, refits = replace(plan, costs=tuple(dict.fromkeys(costs.values()))), 0
    # Most scores are used as they are saved, and then a threshold is its own cut.
    cuts = [_as_saved(engine, plan, at) for at in needs.thresholds] if plan.score else []
    for attempt in range(MOST_PASSES):
        progress(f"Counting{' again' * bool(attempt)} in {engine.title}", None)
        plan = replace(plan, binning=plan.binning and plan.binning.cut_at(cuts))
        cells = count_cells(engine, plan)
        state, rows = SourceFingerprint.of(cells, _labels(layout), plan), int(cells["rows"].sum())
        if stacked := model_column(layout):
            cells = of_one_model(cells, stacked, layout.assignment.read_options.model)
        cells = with_spread(cells, plan)
        read = read_cells(engine, layout, plan, cells)
        if plan.binning is None:
            break
        (model,), transform = read.usable.models, read.extracted.model_sources[0].transform
        natural = 0.5 if model.kind == "probability" else model.even_odds or 0.0
        missed = saved_cuts(read.usable, transform, cells, [natural, *needs.thresholds])
        cuts += missed
        top = _top(model, transform.names)
        # The bins of groups are as coarse as memory requires.
        may_refit = needs.column is None and refits < MOST_REFITS
        if (top and top != plan.binning.scale.top) or (may_refit and _bound(read) > AUC_BOUND):
            refits += 1
            plan = replace(plan, binning=_refitted(read.extracted.predictions, cells, top, refits))
        elif not missed:
            break
    else:
        raise InputError(
            f"{engine.title} gave other scores each time that {quoted(engine.name)} was counted. "
            "Save it as a table first."
        )
    dataset = dataset_of(table, layout.assignment.read_options, layout, read.extracted)
    predictions = dataset.predictions
    notes = (*predictions.notes, _note(engine, rows, predictions))
    dataset = replace(dataset, predictions=predictions.with_notes(notes, predictions.rows_left_out))
    found = Counted(
        **{each.name: getattr(dataset, each.name) for each in fields(Dataset)},
        engine=engine.title,
        read_options=layout.assignment.read_options,
        counts=read.grid,
        costs={text: cells[f"cost{plan.costs.index(name)}"] for text, name in costs.items()},
        asked=needs,
        edges=plan.edges.get(needs.column or "", ()),
    )
    return Count(found, plan, state, rows)


def _labels(layout: Layout) -> tuple[str, ...]:
    names = layout.truth, *layout.predicted, *split_candidates(layout), model_column(layout)
    return tuple(dict.fromkeys(filter(None, names)))


def _cost_columns(layout: Layout, needs: Needs) -> dict[str, str]:
    """By the text that was given. What is neither a number nor a column is for `read_costs`."""
    columns, found = layout.assignment.columns, {}
    for text in sorted(needs.costs):
        if text in layout.assignment.grid.columns or typed_amount(text) is None:
            with suppress(InputError):
                found[text] = find_columns(columns, text, "cost_fn")[0].name
    return found


def _as_saved(engine: Engine, plan: Plan, threshold: float) -> float:
    with np.errstate(over="ignore"):
        return float(engine.precision(plan.score or "").type(threshold))


def _top(model: Model, steps: Sequence[str]) -> Top | None:
    """The highest value that the saved scores can have, if they are probabilities."""
    if model.kind == "raw":
        return None
    return 100 if "percent" in steps else 1


def _bound(read: CellReading) -> float:
    rows = read.extracted.predictions
    return auc_bound(rows, rows.models[0]) or 0


def _refitted(rows: Predictions, cells: Cells, top: Top | None, attempt: int) -> Binning:
    at, mass = rows.positions(np.arange(len(rows.truth))), rows.sampling.mass
    assert mass is not None
    low, high = cells["low"][at], cells["high"][at]
    scale = Scale(top) if top else Scale.raw(low)
    return Binning.fitted(scale, low, high, rows.is_positive, mass, attempt)


def _note(engine: Engine, rows: int, predictions: Predictions) -> Note:
    text = f"{engine.title} counted the {rows:,} rows{f', since {engine.why}' * bool(engine.why)}."
    if bound := auc_bound(predictions, predictions.models[0]):
        # Rounded up, so that it is still a bound.
        digits = Context(2, ROUND_CEILING).create_decimal_from_float(bound)
        text += (
            " Counts at every threshold shown are exact, and so are any log loss and Brier score. "
            f"The rest comes from fine bins of the score: the AUC is within {digits:.1e} of the "
            "rows' own."
        )
    return Note(COUNTED_IN_ENGINE, text)
