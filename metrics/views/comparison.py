"""Models side by side: the verdict, the leaderboard, the curves and the paired tests."""

from collections.abc import Sequence

from ..analysis.analysis import Analysis
from ..analysis.compare import ModelComparison
from ..core.baselines import baselines
from ..core.choice import Outcome
from ..core.comparison import Comparison, best_first, ranking_key
from ..core.curves import curve_points
from ..core.evaluation import ModelResult, plain
from ..core.intervals import Estimate
from ..core.messages import InputError, counted, how_many
from ..core.predictions import Predictions
from ..core.registry import BY_KEY
from ..core.significance import LEVEL
from ..core.thresholds import Matched, Terms
from .blocks import (
    Answer,
    Block,
    Cell,
    Figure,
    Live,
    Row,
    Table,
    Text,
    count_cell,
    estimate_cell,
    number_cell,
)
from .figures import guide, line, plot, series_style, share_axis
from .goals import aim_text
from .numbers import Format, amount, decimal, format_of, interval, p_value, percent, threshold_text
from .tables import VERDICTS
from .words import joined, named, shortened, told_apart

MOST_CURVES = 8

_NAMES = {
    "roc_auc": "AUC",
    "average_precision": "average precision",
    "log_loss": "log loss",
    "error_rate": "error rate",
    "cost": "cost",
}
_SKILLS = {
    "roc_auc": "ranking overall",
    "average_precision": "finding real ones first",
    "log_loss": "giving the right odds",
    "error_rate": "avoiding mistakes",
    "cost": "keeping the cost down",
}


def _signed(show: Format) -> Format:
    return lambda value: f"+{show(value)}" if value and value > 0 else show(value)


def _format(key: str) -> Format:
    if key == "error_rate":
        return lambda share: percent(share, 2).replace("%", " points")
    return amount if key == "cost" else decimal


def verdict(
    predictions: Predictions,
    pair: Comparison,
    case: Sequence[str] = ("case", "cases"),
    *,
    is_plain: bool = False,
) -> Answer:
    a, b, key = named(pair.a), named(pair.b), pair.judged_by
    cases, question = counted(predictions.cases, *case), "Which model is better?" * is_plain

    def skills(keys: Sequence[str]) -> str:
        return joined([(_SKILLS if is_plain else _NAMES)[each] for each in keys])

    at = "at" if is_plain else "by"
    if pair.verdict == "mixed":
        text = (
            f"It depends: {b} is better {at} {skills(pair.better_at)}, but {a} is better {at} "
            f"{skills(pair.worse_at)}."
        )
        detail = (
            f"Both were tried on the same {cases}, and each of these gaps is too large to be luck."
        )
        return Answer(text, [detail, *_where_counted(pair)], question=question)
    is_clear, hints = pair.verdict != "no-clear-difference", pair.better_at or pair.worse_at
    text = (
        f"{b} is {pair.verdict} than {a}"
        if is_clear
        else f"These data cannot tell {b} and {a} apart"
    )
    details = []
    if pair.is_equivalent:
        text = f"{b} and {a} are about equally good"
    elif key != next(iter(pair.differences)):
        text += f" {at} {skills(hints)}"
    elif hints and not is_clear:
        text += " overall"
        details.append(
            f"{b} may be {'better' if pair.better_at else 'worse'} {at} {skills(hints)}, but among "
            "several measures one can stand out by luck."
        )
    if pair.differences[key].low is None:
        lead = "The rows come from too few subjects for any test."
    elif is_plain:
        luck = "is too large to be luck" if is_clear else "could be luck"
        size = "is too small to matter" if pair.is_equivalent else luck
        lead = f"Both were tried on the same {cases}. The gap in {_SKILLS[key]} {size}."
    else:
        lead = f"{_gap(pair)}, on the {cases} that they share."
    return Answer(f"{text}.", [lead, *details, *_where_counted(pair)], question=question)


def _gap(pair: Comparison) -> str:
    key = pair.judged_by
    found, show = pair.differences[key], _format(key)
    size = found if found.difference >= 0 else found.swapped()
    gap = f"{show(size.difference)} {'higher' if found.difference > 0 else 'lower'}"
    corrected = ", both corrected for all the pairs" if found.p_adjusted != found.p else ""
    return (
        f"The {_NAMES[key]} of {named(pair.b)} is {gap if found.difference else 'the same'} "
        f"({100 * found.level:.4g}% interval {show(size.low)} to {show(size.high)}; "
        f"p {'' if found.p_adjusted < 0.001 else '= '}{p_value(found.p_adjusted)}{corrected})"
    )


def _where_counted(pair: Comparison) -> list[str]:
    """Only where the headline rests on it."""
    named_in_it = [*pair.better_at, *pair.worse_at] if pair.verdict == "mixed" else [pair.judged_by]
    if pair.judged_by != next(iter(pair.differences)):
        named_in_it = pair.better_at + pair.worse_at
    places = zip((pair.a, pair.b), pair.thresholds, strict=True)
    cuts = [f"{threshold_text(at)} for {named(name)}" for name, at in places if at is not None]
    is_counted = cuts and {"error_rate", "cost"} & {*named_in_it}
    return [f"Mistakes are counted at a threshold of {joined(cuts)}."] if is_counted else []


def leaderboard(predictions: Predictions, results: Sequence[ModelResult]) -> Table:
    keys = ["roc_auc", "average_precision", "log_loss", "brier"]
    keys = [key for key in keys if any(each.metrics[key].value is not None for each in results)]
    # Two-class models with scores have no fair shared threshold, so none is used here.
    if not predictions.is_binary or ranking_key(results) == "accuracy":
        keys += ["accuracy", "balanced_accuracy", "f1" if predictions.is_binary else "f1_macro"]
    order = best_first(results)
    rows = [
        [
            Cell(results[at].name),
            *(estimate_cell(results[at].metrics[key], format_of(key)) for key in keys),
        ]
        for at in order
    ]
    names = {"majority": f"Always {named(predictions.majority)}", "random": "Random guessing"}
    footer = [
        [
            Cell(names[name], tone="plain"),
            *(number_cell(dumb[key].value, format_of(key)) for key in keys),
        ]
        for name, dumb in baselines(predictions.class_sizes).items()
    ]
    if [cell.text for cell in footer[0][1:]] == [cell.text for cell in footer[1][1:]]:
        footer = [[Cell("No model", tone="plain"), *footer[0][1:]]]
    columns = ["Model", *(BY_KEY[key].name for key in keys)]
    return Table(
        "Leaderboard", columns, rows, action="model", events=order, sortable=True, footer=footer
    )


def curves(predictions: Predictions, results: Sequence[ModelResult]) -> list[Block]:
    if not predictions.is_binary:
        return []
    scored = [at for at in best_first(results) if results[at].metrics["roc_auc"].value is not None]
    names = shortened(told_apart([model.name for model in predictions.models]), 32)
    rocs, precisions = [], []
    for place, at in enumerate(scored[:MOST_CURVES]):
        model = predictions.models[at]
        points = curve_points(predictions.ranked_sweep(model))
        rocs.append(line(points.false_positive_rate, points.recall, names[at], series_style(place)))
        precisions.append(
            line(points.recall, points.precision, names[at], series_style(place) | {"shape": "hv"})
        )
    if not rocs:
        return []
    rate = predictions.class_sizes[1] / predictions.total
    caption = f"The best {MOST_CURVES} models." if len(scored) > MOST_CURVES else ""
    roc = plot(
        [*rocs, guide([0, 1], [0, 1])],
        share_axis("False alarm rate (false positive rate)"),
        share_axis("Share caught (recall)"),
    )
    precision = plot(
        [*precisions, guide([0, 1], [rate, rate])], share_axis("Recall"), share_axis("Precision")
    )
    height = 300 + 14 * len(rocs)
    return [
        Row(
            [
                Figure("ROC curves", roc, caption, height),
                Figure("Precision against recall", precision, caption, height),
            ]
        )
    ]


def matched_slider(
    predictions: Predictions,
    terms: Terms,
    targets: list[float],
    models: dict[str, Matched],
    start: float,
) -> Live:
    model = {
        "terms": terms,
        "targets": targets,
        "positives": predictions.class_sizes[1],
        "cases": predictions.total,
        "isWeighted": predictions.sampling.weight is not None,
        "models": [{"name": name, **plain(vars(each))} for name, each in models.items()],
    }
    return Live("matched", model, start)


def operating_points(title: str, outcomes: dict[str, Outcome]) -> Table:
    has_costs = any(each.cost is not None for each in outcomes.values())
    rows = [
        [
            Cell(name),
            Cell(threshold_text(each.threshold), value=each.threshold),
            *map(count_cell, (each.flagged, each.counts.tp, each.counts.fp)),
            *([number_cell(each.cost, amount)] if has_costs else []),
        ]
        for name, each in outcomes.items()
    ]
    columns = [
        "Model",
        "Threshold",
        "Flagged",
        "Caught",
        "False alarms",
        *(["Cost"] if has_costs else []),
    ]
    return Table(title, columns, rows, sortable=True)


def disagreements(pair: Comparison) -> Table:
    only = {pair.b: pair.only_b_right, pair.a: pair.only_a_right}
    rows = [
        [Cell(f"Only {named(name)} is right"), count_cell(cases)] for name, cases in only.items()
    ]
    return Table(
        "Where they disagree", ["List the cases", "Cases"], rows, action="only", events=list(only)
    )


def paired_tests(pair: Comparison, where: str | None) -> Table:
    """`where` names the thresholds. None: they are not on equal terms, so errors are left out."""
    rows = []
    for key, found in pair.differences.items():
        if where is None and key in ("error_rate", "cost"):
            continue
        show = _signed(_format(key))
        bounds = interval(Estimate(None, found.low, found.high), show).replace(" points to", " to")
        rows.append(
            [
                Cell(
                    BY_KEY[key].name if key in BY_KEY else "Cost",
                    where if key in ("error_rate", "cost") else None,
                ),
                Cell(show(found.difference), bounds, found.difference, found.low, found.high),
                number_cell(found.p_adjusted, p_value),
                VERDICTS["too-few" if found.sameness == "cannot-tell" else found.verdict(key)],
            ]
        )
    is_widened = any(each.level > 1 - LEVEL for each in pair.differences.values())
    return Table(
        f"{named(pair.b)} against {named(pair.a)}",
        ["Metric", "Difference", "p, corrected", "Verdict"],
        rows,
        "The intervals are widened to allow for all the pairs." * is_widened,
    )


def blocks(analysis: Analysis) -> list[Block]:
    footing, pair = ModelComparison(analysis).terms, ModelComparison(analysis).comparison
    shown, words = list[Block](), ""
    if footing != "as-set":
        try:
            shown, words = _own_best(analysis) if footing == "own" else _equal(analysis, footing)
        except InputError:
            advice = "The goal on the Decide page cannot be met by every model. Relax it there."
            return [Text(advice, "bad"), paired_tests(pair, None)]
    tests = [paired_tests(pair, words), disagreements(pair)]
    return [*shown, Row(tests, (2, 1))]


def _equal(analysis: Analysis, terms: Terms) -> tuple[list[Block], str]:
    models = ModelComparison(analysis)
    target, targets = models.target(terms), models.targets(terms)
    slider = matched_slider(
        analysis.predictions, terms, targets.tolist(), models.matched(terms, targets), target
    )
    doing = "catching" if terms == "recall" else "flagging up to"
    return [slider], f"each {doing} {how_many(target)}"


def _own_best(analysis: Analysis) -> tuple[list[Block], str]:
    chosen = {each.model.name: each.choice.chosen for each in analysis.of_each_model}
    title = f"Each at its {aim_text(analysis.objective)}: the goal on the Decide page"
    return [operating_points(title, chosen)], "each at its own best"
