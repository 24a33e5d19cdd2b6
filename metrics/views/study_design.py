"""How the test set was made up and read, in words: its part, weights, subjects and columns."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

import numpy as np

from .. import __version__
from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..core.messages import counted, listed
from ..core.study_design import Folds
from ..reading.dataset import Reason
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


def rows_word(analysis: AnyAnalysis, part: str | None) -> str:
    """A part's rows by name, such as "test rows", or just "rows"."""
    split = analysis.dataset.extent.split
    return f"{split.word_for(part)} rows" if split and part else "rows"


def subjects(analysis: AnyAnalysis) -> str:
    """The number of subjects, such as "252 patients", or nothing."""
    extent = analysis.dataset.extent
    noun = extent.subject_noun
    return counted(extent.sampling.subjects or extent.cases, noun) if noun else ""


def phrases(analysis: AnyAnalysis) -> list[str]:
    """The size, and then whatever sets these rows apart from a plain file's."""
    design, extent = analysis.design, analysis.dataset.extent
    size = counted(extent.cases, "row" if extent.sampling.count is None else "case")
    reported = rows_word(analysis, design.reported_on)
    if design.per_subject:
        pooled = {"mean": "mean", "max": "highest"}[design.per_subject]
        part = f" in the {reported}" * bool(design.reported_on)
        size = f"{subjects(analysis)}{part}, each by its {pooled} score"
    elif design.reported_on:
        size = f"{reported}, {extent.cases:,} of {extent.in_all_parts:,}"
    elif design.split:
        size += ", all parts"
    if extent.left_out:
        size += f", {extent.left_out:,} left out"
    found = [
        size,
        extent.sampling.weight is not None and "weighted",
        not design.per_subject and subjects(analysis),
        extent.engine and f"counted in {extent.engine}",
        design.real_rate and f"reweighted to {exact_percent(design.real_rate)} positive",
    ]
    return [phrase for phrase in found if phrase]


def columns(analysis: AnyAnalysis) -> list[tuple[str, str]]:
    """The columns of the study design, by role, for whoever reads a report later."""
    design = analysis.design
    found = {
        "Split": design.split,
        "Threshold chosen on": analysis.request.goal and design.tuned_on,
        "Weight": design.weight,
        "Subject": design.subject,
    }
    return [(name, value) for name, value in found.items() if isinstance(value, str)]


def basis(analysis: AnyAnalysis, positives: Sequence[str] = ()) -> str:
    """What a story rests on, for someone who reads nothing else. Nothing for a plain file."""
    design, said = analysis.design, []
    if design.reported_on:
        said.append(f"This is measured on the {rows_word(analysis, design.reported_on)} alone.")
    if design.real_rate and isinstance(analysis, Analysis):  # averages over labels are as tested
        said.append(
            f"The numbers are estimates for real use, where {exact_percent(design.real_rate)} "
            f"are {positives[1]}."
        )
    elif analysis.dataset.extent.sampling.weight is not None:
        said.append("The numbers are estimates for the whole population, from a weighted sample.")
    return " ".join(said)


def tested_positives(analysis: Analysis, forms: Sequence[str]) -> str:
    """The number of positives, such as "120 sick scans, from 41 patients"."""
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


def provenance(analysis: AnyAnalysis) -> list[tuple[str, str]]:
    """The lines at the end of a report that say what it was made from."""
    dataset = analysis.dataset
    lines = [("File", f"{file.name} (SHA-256 {file.sha256})") for file in dataset.table.files]
    lines += [*dataset.summary, *columns(analysis)]
    if len(dataset.model_names) > 1:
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
