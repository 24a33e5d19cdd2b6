"""Models side by side: the verdict, the leaderboard, the curves and the paired tests."""

from collections.abc import Sequence

from ..analysis.analysis import Analysis
from ..analysis.compare import ModelComparison
from ..core.baselines import baselines
from ..core.choice import Outcome
from ..core.comparison import AT_THRESHOLD, Comparison, best_first, ranking_key
from ..core.curves import curve_points
from ..core.evaluation import ModelResult, plain
from ..core.intervals import Estimate
from ..core.messages import InputError, counted, how_many
from ..core.predictions import Predictions
from ..core.registry import BY_KEY, MAIN_METRIC, METRICS
from ..core.significance import LEVEL
from ..core.thresholds import Terms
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
from .figures import guide, line, plot, roc_plot, series_style, share_axis
from .goals import goal_text
from .numbers import Format, amount, decimal, format_of, interval, p_value, percent, threshold_text
from .tables import VERDICTS
from .words import joined, named, shortened, told_apart

MOST_CURVES = 8


def verdict(
    predictions: Predictions,
    pair: Comparison,
    case: Sequence[str] = ("case", "cases"),
    *,
    is_plain: bool = False,
) -> Answer:
    """Which of two models is better, and on what evidence. `is_plain` names no metrics."""
    a, b, key = named(pair.a), named(pair.b), pair.judged_by
    cases = counted(predictions.cases, *case)
    question = "Which model is better?" if is_plain else ""

    def by(keys: Sequence[str]) -> str:
        names = joined([_plain_name(each) if is_plain else _name(each) for each in keys])
        return f"at {names}" if is_plain else f"by {names}"

    if pair.verdict == "mixed":
        text = (
            f"It depends: {b} is better {by(pair.better_at)}, but {a} is better "
            f"{by(pair.worse_at)}."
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
    details = [_evidence(pair, cases, is_plain=is_plain)]
    if pair.is_equivalent:
        text = f"{b} and {a} are about equally good"
    elif key != next(iter(pair.differences)):
        text += f" {by(hints)}"
    elif hints and not is_clear:
        text += " overall"
        details.append(
            f"{b} may be {'better' if pair.better_at else 'worse'} {by(hints)}, but among "
            "several measures one can stand out by luck."
        )
    return Answer(f"{text}.", [*details, *_where_counted(pair)], question=question)


def leaderboard(predictions: Predictions, results: Sequence[ModelResult]) -> Table:
    """A table of the models, best first, with the baselines beneath."""
    keys = _leaderboard_keys(predictions, results)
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
            *(number_cell(baseline[key].value, format_of(key)) for key in keys),
        ]
        for name, baseline in baselines(predictions.class_sizes).items()
    ]
    if [cell.text for cell in footer[0][1:]] == [cell.text for cell in footer[1][1:]]:
        footer = [[Cell("No model", tone="plain"), *footer[0][1:]]]
    columns = ["Model", *(BY_KEY[key].name for key in keys)]
    return Table(
        "Leaderboard", columns, rows, action="model", events=order, sortable=True, footer=footer
    )


def curves(predictions: Predictions, results: Sequence[ModelResult]) -> list[Block]:
    """The best models' ROC and precision-recall curves, overlaid."""
    if not predictions.is_binary:
        return []
    scored = [
        at for at in best_first(results) if results[at].metrics[MAIN_METRIC].value is not None
    ]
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
    precision = plot(
        [*precisions, guide([0, 1], [rate, rate])], share_axis("Recall"), share_axis("Precision")
    )
    height = 300 + 14 * len(rocs)
    roc = Figure("ROC curves", roc_plot(rocs), caption, height)
    return [Row([roc, Figure("Precision against recall", precision, caption, height)])]


def operating_points(title: str, outcomes: dict[str, Outcome]) -> Table:
    """A table of each model's threshold, and what it flags there."""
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
    """A table of the cases that only one of the two models gets right."""
    only = {pair.b: pair.only_b_right, pair.a: pair.only_a_right}
    rows = [
        [Cell(f"Only {named(name)} is right"), count_cell(cases)] for name, cases in only.items()
    ]
    return Table(
        "Where they disagree", ["List the cases", "Cases"], rows, action="only", events=list(only)
    )


def paired_tests(pair: Comparison, where: str | None) -> Table:
    """A table of the differences. With no `where`, it omits those that need a threshold."""
    rows = []
    for key, difference in pair.differences.items():
        if where is None and key in AT_THRESHOLD:
            continue
        show = _signed(_format(key))
        low, value, high = difference.low, difference.difference, difference.high
        bounds = interval(Estimate(None, low, high), show).replace(" points to", " to")
        name = BY_KEY[key].name if key in BY_KEY else "Cost"
        outcome = "too-few" if difference.sameness == "cannot-tell" else difference.verdict(key)
        rows.append(
            [
                Cell(name, where if key in AT_THRESHOLD else None),
                Cell(show(value), bounds, value, low, high),
                number_cell(difference.p_adjusted, p_value),
                VERDICTS[outcome],
            ]
        )
    is_widened = any(each.level > 1 - LEVEL for each in pair.differences.values())
    return Table(
        f"{named(pair.b)} against {named(pair.a)}",
        ["Metric", "Difference", "p, corrected", "Verdict"],
        rows,
        "The intervals are widened to allow for all the pairs." if is_widened else "",
    )


def blocks(analysis: Analysis) -> list[Block]:
    """The models at comparable thresholds, with the selected pair's tests and disagreements."""
    models = ModelComparison(analysis)
    terms, pair = models.terms, models.comparison
    shown, where = list[Block](), ""
    if terms != "as-set":
        try:
            shown, where = (
                _own_best_blocks(analysis) if terms == "own" else _matched_blocks(analysis, terms)
            )
        except InputError:
            advice = "The goal on the Decide page cannot be met by every model. Relax it there."
            return [Text(advice, "bad"), paired_tests(pair, None)]
    tests = [paired_tests(pair, where), disagreements(pair)]
    return [*shown, Row(tests, (2, 1))]


def _matched_blocks(analysis: Analysis, terms: Terms) -> tuple[list[Block], str]:
    """The slider that holds all models at one recall or number flagged, and where it stands."""
    models, predictions = ModelComparison(analysis), analysis.predictions
    target, targets = models.target(terms), models.targets(terms)
    matched = models.matched(terms, targets)
    slider = {
        "terms": terms,
        "targets": targets.tolist(),
        "positives": predictions.class_sizes[1],
        "cases": predictions.total,
        "isWeighted": predictions.sampling.weight is not None,
        "models": [{"name": name, **plain(vars(each))} for name, each in matched.items()],
    }
    doing = "catching" if terms == "recall" else "flagging up to"
    return [Live("matched", slider, target)], f"each {doing} {how_many(target)}"


def _own_best_blocks(analysis: Analysis) -> tuple[list[Block], str]:
    """The table of each model at its own chosen threshold, and the words for that."""
    chosen = {each.model.name: each.choice.chosen for each in analysis.of_each_model}
    title = f"Each at its {goal_text(analysis.objective)}: the goal on the Decide page"
    return [operating_points(title, chosen)], "each at its own best"


def _evidence(pair: Comparison, cases: str, *, is_plain: bool) -> str:
    """The sentence on the gap in the deciding metric."""
    key = pair.judged_by
    if pair.differences[key].low is None:
        return "The rows come from too few subjects for any test."
    if not is_plain:
        return f"{_gap(pair)}, on the {cases} that they share."
    luck = "could be luck" if pair.verdict == "no-clear-difference" else "is too large to be luck"
    size = "is too small to matter" if pair.is_equivalent else luck
    return f"Both were tried on the same {cases}. The gap in {_plain_name(key)} {size}."


def _gap(pair: Comparison) -> str:
    """The deciding difference in words, with its interval and p-value."""
    key = pair.judged_by
    signed, show = pair.differences[key], _format(key)
    size = signed if signed.difference >= 0 else signed.swapped()
    gap = f"{show(size.difference)} {'higher' if signed.difference > 0 else 'lower'}"
    corrected = ", both corrected for all the pairs" if signed.p_adjusted != signed.p else ""
    return (
        f"The {_name(key)} of {named(pair.b)} is {gap if signed.difference else 'the same'} "
        f"({100 * signed.level:.4g}% interval {show(size.low)} to {show(size.high)}; "
        f"p {'' if signed.p_adjusted < 0.001 else '= '}{p_value(signed.p_adjusted)}{corrected})"
    )


def _where_counted(pair: Comparison) -> list[str]:
    """A sentence that names the thresholds, if the headline rests on them."""
    named_in_it = [*pair.better_at, *pair.worse_at] if pair.verdict == "mixed" else [pair.judged_by]
    if pair.judged_by != next(iter(pair.differences)):
        named_in_it = pair.better_at + pair.worse_at
    places = zip((pair.a, pair.b), pair.thresholds, strict=True)
    thresholds = [
        f"{threshold_text(at)} for {named(name)}" for name, at in places if at is not None
    ]
    is_counted = thresholds and set(AT_THRESHOLD) & set(named_in_it)
    return [f"Mistakes are counted at a threshold of {joined(thresholds)}."] if is_counted else []


def _leaderboard_keys(predictions: Predictions, results: Sequence[ModelResult]) -> list[str]:
    """The score metrics that some model has, and then any that depend on the threshold."""
    metrics = [m for m in METRICS if m.is_on_leaderboard and m.key in results[0].metrics]
    keys = [
        metric.key
        for metric in metrics
        if metric.needs_scores and any(r.metrics[metric.key].value is not None for r in results)
    ]
    # Two-class models with scores have no fair shared threshold, so none is used here.
    if predictions.is_binary and ranking_key(results) == MAIN_METRIC:
        return keys
    general_first = sorted(metrics, key=lambda metric: metric.task != "any")
    return keys + [metric.key for metric in general_first if not metric.needs_scores]


def _name(key: str) -> str:
    """What a difference is called within a sentence. Cost is compared too, but is no metric."""
    return "cost" if key == "cost" else BY_KEY[key].sentence_name


def _plain_name(key: str) -> str:
    """What a model is "better at", for a reader who knows no metrics."""
    return "keeping the cost down" if key == "cost" else BY_KEY[key].in_plain_words or _name(key)


def _format(key: str) -> Format:
    if key == "error_rate":
        return lambda share: percent(share, 2).replace("%", " points")
    return amount if key == "cost" else decimal


def _signed(show: Format) -> Format:
    return lambda value: f"+{show(value)}" if value and value > 0 else show(value)
