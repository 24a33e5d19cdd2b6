"""How the test set was made up and read, in words: its part, weights, subjects and columns."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

import numpy as np

from .. import __version__
from ..analysis.analysis import Analysis
from ..core.messages import counted, listed
from ..core.study_design import Folds
from ..reading.dataset import Reason
from ..reading.engines.counted import Counted
from .blocks import Block, Cell, Heading, Table, Text
from .numbers import exact_percent, format_of

ROLES = {
    "truth": "True class",
    "score": "Score",
    "predicted": "Predicted label",
    "count": "Cases per row",
    "model_column": "Model",
    "split": "Split",
    "weight": "Weight",
    "subject": "Subject",
    None: "No role",
}


def rows_word(analysis: Analysis, part: str | None) -> str:
    """ "test rows", or just "rows"."""
    split = analysis.dataset.study.split
    return f"{split.word_for(part)} rows" if split and part else "rows"


def subjects(analysis: Analysis) -> str:
    """ "252 patients", or nothing."""
    found, rows = analysis.dataset.study.columns.subjects, analysis.predictions
    return counted(rows.sampling.subjects or rows.cases, found.noun) if found else ""


def phrases(analysis: Analysis) -> list[str]:
    """The size, and then whatever sets these rows apart from a plain file's."""
    design, rows = analysis.design, analysis.dataset.predictions
    study = analysis.dataset.study
    cases, left_out = analysis.dataset.size
    size = counted(cases, "row" if rows.sampling.count is None else "case")
    if design.per_subject:
        pooled = {"mean": "mean", "max": "highest"}[design.per_subject]
        part = f" in the {rows_word(analysis, design.reported_on)}" * bool(design.reported_on)
        size = f"{subjects(analysis)}{part}, each by its {pooled} score"
    elif design.reported_on:
        every = study.whole.cases + study.whole.rows_left_out
        size = f"{rows_word(analysis, design.reported_on)}, {cases:,} of {every:,}"
    elif design.split:
        size += ", all parts"
    if left_out:
        size += f", {left_out:,} left out"
    found = [
        size,
        rows.sampling.weight is not None and "weighted",
        not design.per_subject and subjects(analysis),
        isinstance(analysis.dataset, Counted) and f"counted in {analysis.dataset.engine}",
        design.real_rate and f"reweighted to {exact_percent(design.real_rate)} positive",
    ]
    return [phrase for phrase in found if phrase]


def columns(analysis: Analysis) -> list[tuple[str, str]]:
    """For whoever reads a report later."""
    design = analysis.design
    found = {
        "Split": design.split,
        "Threshold chosen on": analysis.request.aim and design.tuned_on,
        "Weight": design.weight,
        "Subject": design.subject,
    }
    return [(name, value) for name, value in found.items() if isinstance(value, str)]


def footing(analysis: Analysis, positives: Sequence[str] = ()) -> str:
    """What a story rests on, for someone who reads nothing else. Nothing for a plain file."""
    design, said = analysis.design, []
    if design.reported_on:
        said.append(f"This is measured on the {rows_word(analysis, design.reported_on)} alone.")
    if design.real_rate:
        said.append(
            f"The numbers are estimates for real use, where {exact_percent(design.real_rate)} "
            f"are {positives[1]}."
        )
    elif analysis.predictions.sampling.weight is not None:
        said.append("The numbers are estimates for the whole population, from a weighted sample.")
    return " ".join(said)


def tested_positives(analysis: Analysis, forms: Sequence[str]) -> str:
    """ "120 sick scans, from 41 patients"."""
    rows, found = analysis.predictions, analysis.dataset.study.columns.subjects

    def count() -> tuple[int, int]:
        part = rows.sampling.take(rows.is_positive)
        cases = np.count_nonzero(rows.is_positive) if part.count is None else part.count.sum()
        return int(cases), part.subjects

    cases, owners = rows.remember("tested positives", None, count)
    return counted(cases, *forms) + (
        f", from {counted(owners, found.noun)}" if owners and found else ""
    )


def over_folds(folds: Folds | None) -> str:
    if folds is None:
        return ""
    show = format_of(folds.metric)
    return f"{show(folds.mean)} ± {show(folds.sd)} over {len(folds.values):,} folds"


def _grouped(reasons: Sequence[Reason]) -> list[tuple[str, str, str]]:
    """The role, the columns and the reason. Neighbours that share both share a line."""
    return [
        (ROLES[role], listed([each.column for each in alike], most=40), why)
        for (role, why), alike in groupby(reasons, lambda reason: (reason.role, reason.why))
    ]


def as_table(reasons: Sequence[Reason]) -> Table:
    rows = [[Cell(columns), Cell(role), Cell(why)] for role, columns, why in _grouped(reasons)]
    return Table("Columns", ["Column", "Role", "Why"], rows)


def as_lines(reasons: Sequence[Reason]) -> list[Block]:
    lines = (Text(f"{columns}: {role.lower()}. {why}") for role, columns, why in _grouped(reasons))
    return [Heading("How the columns were read"), *lines]


def provenance(analysis: Analysis) -> list[tuple[str, str]]:
    dataset, predictions = analysis.dataset, analysis.dataset.predictions
    lines = [("File", f"{file.name} (SHA-256 {file.sha256})") for file in dataset.table.files]
    lines += [*dataset.summary, *columns(analysis)]
    if len(predictions.models) > 1:
        lines.append(("Model shown", dataset.model_names[analysis.model_index]))
    if dataset.positive is not None:
        lines.append(("Positive class", dataset.positive))
    if dataset.roles.reverse:
        lines.append(("Score reversed", "yes"))
    return [
        *lines,
        ("Tested on", " · ".join(phrases(analysis))),
        ("Made with", f"Cutline {__version__}, on {date.today().isoformat()}"),
    ]
