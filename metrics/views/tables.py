"""Tables of a model's results that the page, the report and the terminal share."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.baselines import baselines
from ..core.evaluation import ModelResult
from ..core.groups import rates
from ..core.intervals import Estimate
from ..core.predictions import Predictions
from ..core.registry import BY_KEY
from ..core.top_confusions import TOO_FEW_CASES
from .blocks import Cell, Table, count_cell, estimate_cell, number_cell
from .numbers import format_of
from .words import named

VERDICTS = {
    "worse": Cell("Worse", tone="bad"),
    "better": Cell("Better", tone="good"),
    "mixed": Cell("Mixed", tone="bad"),
    "no-clear-difference": Cell("No gap that matters", tone="good"),
    "too-few": Cell("Cannot tell", tone="plain"),
}


def metrics_and_rates(result: ModelResult) -> dict[str, Estimate]:
    """The metrics, with rates such as the share flagged that the registry does not hold."""
    return result.metrics | rates(result)


def full_name(key: str) -> str:
    metric = BY_KEY[key]
    return f"{metric.name} ({metric.also})" if metric.also else metric.name


def metrics_table(predictions: Predictions, result: ModelResult) -> Table:
    no_model = baselines(predictions.class_sizes)
    rows = [
        [
            Cell(full_name(key), BY_KEY[key].meaning),
            estimate_cell(estimate, format_of(key)),
            *(number_cell(each[key].value, format_of(key)) for each in no_model.values()),
        ]
        for key, estimate in result.metrics.items()
    ]
    columns = ["Metric", "This model", f"Always {named(predictions.majority)}", "Random guessing"]
    return Table("All metrics", columns, rows)


def confusion_table(predictions: Predictions, result: ModelResult) -> Table:
    rows = [
        [Cell(name), *map(count_cell, counts)]
        for name, counts in zip(predictions.classes, result.confusion.tolist(), strict=True)
    ]
    return Table("Confusion matrix", ["Actual \\ predicted", *predictions.classes], rows)


def class_table(
    predictions: Predictions, result: ModelResult, shown: Sequence[int], *, with_intervals: bool
) -> Table:
    keys = list(result.per_class[predictions.classes[0]])
    rows, evidence = [], result.evidence.sum(1)
    for index in shown:
        name, size = predictions.classes[index], predictions.class_sizes[index]
        cases = count_cell(size, "too few to trust" if evidence[index] < TOO_FEW_CASES else None)
        scores = [estimate_cell(result.per_class[name][key], format_of(key)) for key in keys]
        scores = scores if with_intervals else [replace(cell, sub=None) for cell in scores]
        rows.append([Cell(name), cases, *scores])
    is_all = len(shown) == len(predictions.classes)
    return Table(
        "Each class against the rest" if is_all else f"The {len(shown)} weakest classes",
        ["Class", "Cases", *(BY_KEY[key].name for key in keys)],
        rows,
        "The small figures are 95% intervals." if with_intervals else "",
        action="class",
        events=list(shown),
        sortable=True,
    )
