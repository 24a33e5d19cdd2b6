"""Notes as a page shows them. One that weakens a claim stands beside it, and is never folded."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.compare import ModelComparison
from ..analysis.multilabel import MultilabelAnalysis
from ..core.evaluation import NO_BETTER_THAN_MAJORITY, SCORE_BACKWARDS
from ..core.messages import ABSTAINED, COUNTED_IN_ENGINE, LABEL_IGNORED, ROWS_LEFT_OUT, Note
from ..core.option_names import as_control
from .blocks import Notes
from .words import named

# What a page asserts: counts at the threshold in force, scores as chances, or a model's details.
Claim = Literal["counts", "chances", "details"]

# A note that is not listed here weakens every claim.
_WEAKENS_ONLY: dict[Claim | None, str] = {
    "counts": "threshold-is-median threshold-not-applied labels-differ-from-scores",
    "chances": "softmax-applied log-loss-clipped sums-drift probabilities-overshoot",
    "details": "training-gap class-never-predicted",
    None: (
        "one-against-the-rest header-repeated totals-row models-stacked weight-zero score-reversed "
        "positive-from-labels positive-guessed spellings-merged score-of-other-class percentages "
        "score-is-confidence log-probabilities log-confidence multilabel scores-not-used "
        "per-subject sheets-joined member-left-out array-left-out labels-listed "
        "label-counts-as-zero "
        f"{COUNTED_IN_ENGINE} {LABEL_IGNORED} {NO_BETTER_THAN_MAJORITY}"
    ),
}
_TOPICS = {code: claim for claim, codes in _WEAKENS_ONLY.items() for code in codes.split()}
_ACTIONS = {
    SCORE_BACKWARDS: ("reverse", "Reverse the score"),
    **dict.fromkeys((ROWS_LEFT_OUT, LABEL_IGNORED), ("unused", "List them")),
    ABSTAINED: ("unused", "List the others"),
}


def fixed_notes(analysis: AnyAnalysis) -> list[Note]:
    """The notes that no slider changes. The two-class explorer gives that on accuracy live."""
    if isinstance(analysis, MultilabelAnalysis):
        return analysis.notes
    rows = analysis.predictions
    of_file = () if analysis.group is None else analysis.dataset.predictions.notes
    return [
        note
        for note in (*weakening(of_file), *rows.notes, *analysis.result.notes)
        if not (rows.is_binary and note.code == NO_BETTER_THAN_MAJORITY)
    ]


def weakening(notes: Iterable[Note], *claims: Claim) -> list[Note]:
    """The notes that weaken every claim, or one of these."""
    found = [note for note in notes if note.code not in _TOPICS or _TOPICS[note.code] in claims]
    return sorted(found, key=lambda note: note.code != SCORE_BACKWARDS)


def every_note(analysis: AnyAnalysis) -> Notes:
    notes = fixed_notes(analysis)
    first = weakening(notes, "counts", "details")
    notes = [*first, *(note for note in notes if note not in first)]
    actions = _ACTIONS if isinstance(analysis, Analysis) else {}  # each is for one label
    return Notes(_texts(notes), max(len(first), 1), [actions.get(note.code) for note in notes])


def beside(analysis: AnyAnalysis, *claims: Claim) -> Notes:
    """The notes to show, unfolded, beside these claims."""
    texts = _texts(weakening(fixed_notes(analysis), *claims))
    return Notes(texts, len(texts))


def of_compared_pair(analysis: Analysis) -> Notes:
    notes = list(analysis.predictions.notes)
    own = {name: analysis.of_model(name).result.notes for name in ModelComparison(analysis).pair}
    shared = set.intersection(*map(set, own.values()))
    for name, each in own.items():
        notes += [
            note if note in shared else replace(note, sentence=f"{named(name)}: {note.sentence}")
            for note in each
        ]
    texts = _texts(weakening(dict.fromkeys(notes), "chances"))
    return Notes(texts, len(texts))


def on_chances(analysis: Analysis) -> list[str]:
    return _texts(note for note in fixed_notes(analysis) if _TOPICS.get(note.code) == "chances")


def _texts(notes: Iterable[Note]) -> list[str]:
    return [note.said(as_control) for note in notes]
