"""An engine's cells through the ordinary reader, so that they mean what a file's rows would.

Intervals need the sum of squares as well as the sum. Two rows, one above the mean and one below,
can have a cell's number of cases, its sum and its sum of squares. So no analysis has to know.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import counted, quoted
from ...core.option_names import option
from ...core.predictions import Predictions
from ...core.sweep import Bins, Ranges
from ..encode.assemble import assemble
from ..encode.design_columns import DesignColumns, read_split, read_weights
from ..encode.diagnostics import (
    check_plausible,
    check_regression,
    other_predictions,
    unused_column_notes,
)
from ..encode.extraction import Extracted, ModelSource
from ..encode.score_transforms import ScoreTransform, scores_of
from ..encode.study_design import apply_design
from ..encode.usable_rows import CountColumn, ModelOutput, of_rows
from ..joins.stacked_models import model_names
from ..roles import design_rules
from ..roles.assignment import RoleAssignment
from ..roles.layout import Layout
from ..table.columns import profile
from ..table.grid import Grid, MemoryGrid
from ..table.label_columns import read_labels
from .binning import Top
from .counted import needs_rows
from .engine import Engine
from .query import Cells, Plan

_ROUNDING = 1e-12  # a variance under this share of the squared mean is none


class CellGrid(MemoryGrid):
    """The cells' keys as a table, of which the first column is the truth."""

    def __init__(self, name: str, cells: Cells) -> None:
        super().__init__(name, cells.keys, 1)
        self._rows = cells["rows"]

    def where(self, position: int) -> str:
        truth = self.column(self.columns[0])[position].as_py()
        value = "missing" if truth is None else quoted(truth)
        rows = counted(max(int(self._rows[position]), 1), "row")
        return f"{rows} where {quoted(self.columns[0])} is {value}"


class CellReading(NamedTuple):
    """The cells as predictions, with the table of their keys."""

    extracted: Extracted
    usable: Predictions  # of every part, and before any weights
    grid: Grid


def read_cells(engine: Engine, layout: Layout, plan: Plan, cells: Cells) -> CellReading:
    """Encode the cells as rows with counts, each at its least score."""
    sample, read_options = layout.assignment.grid, layout.assignment.read_options
    (columns,) = layout.models
    grid = CellGrid(engine.name, cells)
    labels = None if columns.predicted is None else read_labels(grid, columns.predicted)
    scores = cells["low"] if plan.score else None
    usable, (transform,) = assemble(
        read_labels(grid, plan.keys[0]),
        [ModelOutput(columns.name, scores, labels, None, column=plan.score, where=grid.where)],
        read_options,
        CountColumn(plan.count or "", cells["cases"]),
        grid.where,
        spare=lambda: other_predictions(profile(sample), layout),
    )
    if plan.binning:
        if not usable.is_binary or "exp" in transform.names:
            raise needs_rows(
                "A confidence in one of many classes, or its logarithm,",
                f"Judge the predicted labels alone ({option('no_score')}), or {engine.way_out}.",
            )
        usable = _with_bins(usable, transform, cells, plan.binning.scale.top)

    parts = read_split(grid, _split_column(layout, grid))
    weights = read_weights(sample, layout)
    weights = weights and weights._replace(values=cells["weight"])
    design = DesignColumns(parts, weights, count=cells["cases"].astype(np.float64))
    reported, study = apply_design(usable, design, read_options, grid.where)
    notes = [
        *layout.notes,
        *unused_column_notes(sample, layout, read_options),
        *check_regression(profile(sample), layout, read_options),
        *check_plausible(layout, usable),
    ]
    reported = reported.with_notes((*notes, *reported.notes), reported.rows_left_out)
    # Among stacked models, the sample may hold another than the one that was counted.
    saved = ModelSource(
        columns, transform, None if read_options.model else model_names(layout, None)[0]
    )
    return CellReading(Extracted(reported, study, sample, None, (saved,)), usable, grid)


def split_candidates(layout: Layout) -> list[str]:
    """The columns that may hold the split, including any that has been given that role."""
    assignment = layout.assignment
    if assignment.read_options.split:
        return [column.name for column in assignment.having("split")]
    free = [c for c in layout.unused if design_rules.may_hold_parts(c)]
    return [
        column.name
        for column in assignment.columns
        if column in (*free, *assignment.having("split"))
    ]


def with_spread(cells: Cells, plan: Plan) -> Cells:
    """Split each cell whose weights or costs vary into two rows with its mean and variance."""
    squares = {f"cost{at}": f"cost{at}_2" for at in range(len(plan.costs))}
    squares |= {"weight": "weight2"} if plan.weight else {}
    if not squares:
        return cells
    cases = cells["cases"]
    with np.errstate(all="ignore"):  # missing and faulty values are for the reader to tell of
        variances = {name: _variance(cells[name], cells[of]) for name, of in squares.items()}
        if plan.weight:
            variances["weight"][~(cells["weight"] > 0)] = 0
        relative = np.fmax.reduce([v / cells[name] ** 2 for name, v in variances.items()])
        varied = np.flatnonzero((relative > 0) & (cases > 1))
        # Few enough are above the mean that those below it keep its sign.
        above = np.floor(cases[varied] / (1 + relative[varied]) / 2).clip(min=1)
    spread = cells.take(np.append(np.arange(len(cases)), varied))
    upper = slice(len(cases), None)
    spread["cases"][varied], spread["cases"][upper] = cases[varied] - above, above
    spread["rows"][upper] = 0
    odds = above / (cases[varied] - above)
    for name in reversed(squares):  # the weight first, since costs are means by weight
        values, deviation = spread[name], np.sqrt(variances[name][varied])
        values[varied] -= deviation * np.sqrt(odds)
        values[upper] += deviation / np.sqrt(odds)
        if name == "weight":
            values[varied] = np.maximum(values[varied], values[upper] * 1e-16)
            odds = odds * values[upper] / values[varied]
    return spread


def saved_cuts(
    rows: Predictions, transform: ScoreTransform, cells: Cells, thresholds: Iterable[float]
) -> list[float]:
    """The saved scores at which a flag changes, by bisection, for thresholds inside a cell."""
    (model,), cuts = rows.models, list[float]()
    low, high = (of_rows(cells[name], rows) for name in ("low", "high"))

    def flags(saved: Floats, labels: Ints | None, threshold: float) -> np.ndarray:
        scores = scores_of(transform.model(model.name, saved, labels))
        return scores >= scores.dtype.type(threshold)

    for threshold in thresholds:
        at_low = flags(low, model.predicted, threshold)
        split = np.flatnonzero(at_low != flags(high, model.predicted, threshold))
        labels = None if model.predicted is None else model.predicted[split]
        under, over = low[split], high[split]
        while (np.nextafter(under, over) < over).any():
            middle = np.maximum(under / 2 + over / 2, np.nextafter(under, over))
            is_under = flags(middle, labels, threshold) == at_low[split]
            under, over = np.where(is_under, middle, under), np.where(is_under, over, middle)
        # With the neighbours, for an engine that reads a number's last digit in its own way.
        for cut in np.unique(over).astype(np.float64):
            cuts += [np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf)]
    return cuts


def _split_column(layout: Layout, grid: Grid) -> str | None:
    """Find the split among the cells, which hold every part. The sample may hold only one."""
    if layout.column_for("split") is None and (names := split_candidates(layout)):
        keys = MemoryGrid(grid.name, grid.read(names), 1)
        assignment = RoleAssignment(
            keys, replace(layout.assignment.read_options, weight=None, subject=None)
        )
        design_rules.RULES.run(assignment, assignment)
        for split in assignment.having("split"):
            sampled = next(column for column in layout.unused if column.name == split.name)
            layout.assignment.decide(assignment.decision(split).rule, sampled)
    return layout.column_for("split")


def _with_bins(
    rows: Predictions, transform: ScoreTransform, cells: Cells, top: Top | None
) -> Predictions:
    """Give the model each cell's range of scores, and its exact log loss and Brier terms.

    `rows` were read from the cells' least scores, which the transform may have reversed.
    """
    (least,) = rows.models
    greatest = transform.model(least.name, of_rows(cells["high"], rows), least.predicted)
    ends = scores_of(least), scores_of(greatest)
    ranges, joined = Ranges.covering(np.minimum(*ends), np.maximum(*ends))
    model, blurred = replace(least, scores=ranges.low[joined]), ranges.wide
    if least.unrounded is not None and greatest.unrounded is not None:
        exact = least.unrounded, greatest.unrounded
        ranked, joined = Ranges.covering(np.minimum(*exact), np.maximum(*exact))
        model, blurred = replace(model, unrounded=ranked.low[joined]), ranked.wide
    bins = Bins(ranges, blurred)
    if least.kind == "probability" and top:
        # Whether the saved number is the probability of the truth, and not of the other class.
        is_of_truth = rows.is_positive == (ends[0] <= ends[1])
        mean, square = (of_rows(cells[name], rows) for name in ("score", "score2"))
        likelihood = np.exp(
            np.where(is_of_truth, of_rows(cells["up"], rows), of_rows(cells["down"], rows))
        )
        error = square / top**2 + is_of_truth * (1 - 2 * mean / top)
        # A mean lies between the ends. That mends its rounding, and makes a lone score's exact.
        wide = [each.astype(np.float64) for each in ends]
        likelihoods = [np.where(rows.is_positive, each, 1 - each) for each in wide]
        errors = [(rows.is_positive - each) ** 2 for each in wide]
        bins = Bins(ranges, blurred, _between(likelihood, *likelihoods), _between(error, *errors))
    return replace(rows, models=(replace(model, bins=bins),))


def _between(values: Floats, one: Floats, other: Floats) -> Floats:
    return np.asarray(values.clip(np.minimum(one, other), np.maximum(one, other)))


def _variance(mean: Floats, square: Floats) -> Floats:
    variance = square - mean**2
    return np.where(np.isfinite(variance) & (variance > _ROUNDING * mean**2), variance, 0)
