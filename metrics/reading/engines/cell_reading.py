"""Cells through the ordinary reader, so that they mean just what a file's rows would."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.errors import counted, quoted
from ...core.predictions import Predictions
from ...core.voices import option
from ..cells.columns import profile
from ..cells.grid import Grid, MemoryGrid
from ..cells.label_columns import check_classes, read_labels
from ..joins.stacked_models import model_names
from ..meaning.advice import advise
from ..meaning.arranging import DesignColumns, arrange
from ..meaning.assemble import assemble
from ..meaning.design_columns import read_weights
from ..meaning.extraction import Extracted, SavedModel
from ..meaning.outputs import Output
from ..meaning.plausibility import check_plausible
from ..meaning.regression import check_regression
from ..meaning.spare_columns import other_predictions
from ..roles import design_rules
from ..roles.casting import Casting
from ..roles.layout import Layout
from .binned_model import with_bins
from .counted import needs_rows
from .engine import Engine
from .query import Cells, Plan


class CellGrid(MemoryGrid):
    """The cells' keys, of which the first is the truth."""

    def __init__(self, name: str, cells: Cells) -> None:
        super().__init__(name, cells.keys, 1)
        self._rows = cells["rows"]

    def where(self, position: int) -> str:
        truth = self.column(self.columns[0])[position].as_py()
        value = "missing" if truth is None else quoted(truth)
        rows = counted(max(int(self._rows[position]), 1), "row")
        return f"{rows} where {quoted(self.columns[0])} is {value}"


class Read(NamedTuple):
    extracted: Extracted
    usable: Predictions  # of every part, and before any weights
    grid: Grid


def read_cells(engine: Engine, layout: Layout, plan: Plan, cells: Cells) -> Read:
    sample, choices, (columns,) = layout.cast.grid, layout.cast.choices, layout.models
    grid = CellGrid(engine.name, cells)
    labels = None if columns.predicted is None else read_labels(grid, columns.predicted)
    scores = cells["low"] if plan.score else None
    usable, (recipe,) = assemble(
        read_labels(grid, plan.keys[0]),
        [Output(columns.name, scores, labels, None, column=plan.score, where=grid.where)],
        choices,
        (plan.count or "", cells["cases"]),
        grid.where,
        spare=lambda: other_predictions(profile(sample), layout),
    )
    if plan.binning:
        if not usable.is_binary or "exp" in recipe.names:
            raise needs_rows(
                "A confidence in one of many classes, or its logarithm,",
                f"Judge the predicted labels alone ({option('no_score')}), or {engine.way_out}.",
            )
        usable = with_bins(usable, recipe, cells, plan.binning.scale.top)

    parts = None if (split := _split(layout, grid)) is None else read_labels(grid, split)
    if parts:
        check_classes(parts, "split")
    weights = read_weights(sample, layout)
    weights = weights and weights._replace(values=cells["weight"])
    design = DesignColumns(parts, weights, count=cells["cases"].astype(np.float64))
    found, arranged = arrange(usable, design, choices, grid.where)
    notes = [
        *layout.notes,
        *advise(sample, layout, choices),
        *check_regression(profile(sample), layout, choices),
        *check_plausible(layout, usable),
    ]
    found = found.with_notes((*notes, *found.notes), found.rows_left_out)
    # Among stacked models, the sample may hold another than the one that was counted.
    saved = SavedModel(columns, recipe, None if choices.model else model_names(layout, None)[0])
    return Read(Extracted(found, arranged, sample, None, (saved,)), usable, grid)


def split_candidates(layout: Layout) -> list[str]:
    """The same before and after one of them has been found to be the split."""
    cast = layout.cast
    if cast.choices.split:
        return [column.name for column in cast.having("split")]
    free = [c for c in layout.unused if design_rules.may_hold_parts(c)]
    return [column.name for column in cast.columns if column in (*free, *cast.having("split"))]


def _split(layout: Layout, grid: Grid) -> str | None:
    """The sample may have held only one part. The cells hold them all."""
    if layout.only("split") is None and (names := split_candidates(layout)):
        keys = MemoryGrid(grid.name, grid.read(names), 1)
        cast = Casting(keys, replace(layout.cast.choices, weight=None, subject=None))
        design_rules.RULES.run(cast, cast)
        for found in cast.having("split"):
            own = next(column for column in layout.unused if column.name == found.name)
            layout.cast.decide(cast.decision(found).rule, own)
    return layout.only("split")
