"""A multilabel model in plain words."""

from dataclasses import replace

from ..core.estimate import Estimate
from ..multilabel import Multilabel
from . import design
from .blocks import Answer, Block, Live, Row
from .explain import beats_baseline
from .figures import intervals_figure
from .notes import beside
from .numbers import in_words, interval, percent, rough_percent
from .wording import Wording
from .words import named

MOST_DRAWN = 12


def story(whole: Multilabel) -> list[Block]:
    wording = Wording.of(whole.analysis)
    plural = wording.case[1]
    finds = _by_label(whole, "recall", "It finds {}", f"{{}} {plural}", "Share found")
    is_right = _by_label(
        whole, "precision", "It is right in {}", "{} flags", "Flags that are right"
    )
    rows = [
        [
            replace(answer, question=question)
            for answer, question in (
                (finds, "What does it find?"),
                (is_right, "Can its flags be trusted?"),
            )
            if answer
        ],
        _against_nothing(whole, plural),
    ]
    return [
        beside(whole.analysis, "counts"),
        _lead(whole, wording),
        *(Row(row) for row in rows if row),
    ]


def _lead(whole: Multilabel, wording: Wording) -> Answer:
    result, (singular, plural) = whole.result, wording.case
    found = {key: each.value for key, each in result.metrics.items()}
    details = [f"Each {singular} can have any of {len(whole.labels):,} labels, or none."]
    details += filter(None, [design.footing(whole.analysis.without_real_rate)])
    clean, flagged = result.baseline["exact_match"].value, found["share_flagged"]
    if clean is None or flagged is None:
        return Answer(f"No {singular} can be judged on every label.", details)
    is_weighted = whole.all.cases.sampling.weight is not None
    cases = float(result.complete_rows) if is_weighted else result.complete_rows
    scale = wording.scale_for((1 - clean) * cases, cases)

    def some(share: float | None) -> str:
        return in_words(round((share or 0) * scale), share or 0)

    text = (
        f"Of {scale:,} {singular if scale == 1 else plural}, {some(1 - clean)} should get a label. "
        f"The model flags {some(flagged)}{f' to {wording.action}' * bool(wording.action)}"
    )
    if "share_reviewed" in found:
        text += f", and sends {some(found['share_reviewed'])} to review"
    details[0] += (
        f" The model gets every label right for {some(found['exact_match'])} of the {scale:,}."
    )
    return Answer(f"{text}.", details, [Live("presentButton", {})])


def _by_label(whole: Multilabel, key: str, lead: str, of: str, title: str) -> Answer | None:
    """The best and the worst. `lead` takes the share, and `of` the label."""
    rates = {label: each.result.metrics[key] for label, each in whole.labels.items()}
    known = [label for label, rate in rates.items() if rate.value is not None]
    judged = [label for label in known if not whole.is_too_rare(label)]
    names = sorted(judged if len(judged) > 1 else known, key=lambda name: -(rates[name].value or 0))
    if not names:
        return None
    best, worst = (
        f"{rough_percent(rates[name].value)} of {of.replace('{}', named(name), 1)}"
        for name in (names[0], names[-1])
    )
    is_even = rough_percent(rates[names[0]].value) == rough_percent(rates[names[-1]].value)
    text = lead.format(
        best if len(names) == 1 else f"{best}, {'and' if is_even else 'but'} {worst}"
    )
    details = []
    if len(names) > MOST_DRAWN:
        details.append(f"The best and the worst of {len(names):,} labels are drawn.")
        names = names[: MOST_DRAWN // 2] + names[-MOST_DRAWN // 2 :]
    if len(judged) < 2:
        details.append("Each label is rare in the test, so these shares are rough.")
    figure = intervals_figure(title, names, [rates[name] for name in names], percent)
    return Answer(f"{text}.", details, [figure])


def _against_nothing(whole: Multilabel, plural: str) -> list[Answer]:
    result = whole.result
    right, idle = result.metrics["exact_match"], result.baseline["exact_match"].value
    if right.value is None or idle is None:
        return []
    verdict = beats_baseline(whole.analysis, right, idle)
    compared = intervals_figure(
        f"Share of {plural} with every label right",
        ["This model", "Flagging nothing"],
        [right, Estimate(idle)],
        percent,
        is_full_scale=True,
    )
    caught = result.metrics["recall_micro"]
    expected = f"Expect it to find {interval(caught, rough_percent)} of the labels that apply."
    basis = f"That holds for new {plural} like the {whole.all.cases.tested:,} tested here."
    if caught.low is None:
        expected, basis = "We cannot say.", "The test is too small."
    sure = intervals_figure(
        "The likely range", ["This model"], [caught], percent, is_full_scale=True
    )
    return [
        Answer(
            f"{verdict} It gets every label right for {rough_percent(right.value)} of {plural}.",
            [f"Flagging nothing does so for {rough_percent(idle)}, but it finds nothing."],
            [compared],
            "Is it right more often than doing nothing?",
        ),
        Answer(expected, [basis], [sure] * (caught.value is not None), "How sure are we?"),
    ]
