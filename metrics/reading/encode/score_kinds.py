"""What kind of score a column holds: percentages, logarithms, a confidence or logits."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.messages import Note, Question, counted, quoted
from ...core.option_names import option
from ..options import ScoreKind
from ..table.columns import FEWEST_ROWS_TO_TELL, sum_to_one
from ..table.grid import SAMPLE_ROWS
from ..table.labels import MISSING, Labels
from ..table.names import CONFIDENCE, LOGIT, PERCENT, PREDICTED, PROBABILITY, Name
from .classes import SpareColumns
from .score_transforms import from_log, from_percent
from .usable_rows import ModelOutput, strided_sample

_LOG = re.compile(r"\b(?:log|ln) ?(2|10)? ?(?:p\b|prob|softmax|sigmoid|posterior|conf)")
_GRADE = frozenset({"grade", "grades", "rating", "ratings", "points", "mark", "marks", "exam"})
_MARGIN = LOGIT | {"decision"}
_MOST_STEPS = 12  # of a rating in whole numbers
_AS_RAW = f"If it is no probability, use {option('score_kind', 'logits')}."


class _Sample(NamedTuple):
    """Rows that have a score and a truth."""

    scores: Floats
    weights: Floats
    is_positive: Mask | None  # the class with the higher scores, where there are two

    def mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.weights))

    def fits_prevalence(self, probabilities: Floats) -> bool:
        """Whether these probabilities come to about the rate of positives."""
        if self.is_positive is None or self.weights.sum() < FEWEST_ROWS_TO_TELL:
            return False
        expected, rate = self.mean(probabilities), self.mean(self.is_positive)
        noise = min((self.weights.sum() * rate * (1 - rate)) ** -0.5, 0.5)
        odds_ratio = (
            expected * (1 - rate) / ((1 - expected) * rate) if 0 < expected < 1 else math.inf
        )
        return bool(abs(math.log(odds_ratio)) <= 0.5 + noise)


def with_kinds(
    outputs: Sequence[ModelOutput],
    truth: Labels,
    count: Floats | None,
    stated: ScoreKind | None,
    spare: SpareColumns,
    notes: list[Note],
) -> list[ModelOutput]:
    """Settle each output's kind of score: as `stated`, or else by its name and its values."""

    def with_kind(output: ModelOutput) -> ModelOutput:
        scores, labels, title = output.scores, output.predicted, Name.of(output.title)
        if scores is None:
            return output
        if scores.ndim == 2:
            is_named = title.has(LOGIT) and not sum_to_one(scores[:SAMPLE_ROWS])
            return replace(output, is_logits=stated == "logits" or is_named or None)
        if labels is None and stated == "confidence":
            text = "A confidence needs the predicted label beside it. Which column holds that?"
            raise Question(text, "predicted", spare())
        if stated == "positive" or any(_are_numbered_models(output, other) for other in outputs):
            output = replace(output, score_classes=())
        if stated == "logits":
            return replace(output, is_logits=True, is_confidence=False)
        output = _with_scale(output, truth, count, notes)
        assert output.scores is not None
        if labels is None and stated is None:
            _check_lone_confidence(output.name, title, output.scores, notes)
        return replace(output, is_confidence=_is_confidence(title, output.scores, labels, stated))

    return [with_kind(output) for output in outputs]


def with_overshoot(
    output: ModelOutput, truth: Labels, count: Floats | None, notes: list[Note]
) -> ModelOutput:
    """Keep the threshold of 0.5 for a probability that strays past 0 or 1, as a linear one may."""
    scores = output.scores
    assert scores is not None
    if output.even_odds is not None or Name.of(output.title).has(_MARGIN):
        return output
    if not _is_near_probability(_sample(scores, truth, count)):
        return output
    outside = int(np.count_nonzero((scores < 0) | (scores > 1)))
    text = (
        f"{quoted(output.name)} looks like a probability, but {counted(outside, 'score')} "
        f"{'lies' if outside == 1 else 'lie'} outside 0 to 1 (it runs from {scores.min():.7g} to "
        f"{scores.max():.7g}). The scores are used as given, with 0.5 as the usual threshold; log "
        f"loss, Brier score and calibration need them within 0 to 1. {_AS_RAW}"
    )
    notes.append(Note("probabilities-overshoot", text))
    return replace(output, even_odds=0.5)


def _with_scale(
    output: ModelOutput, truth: Labels, count: Floats | None, notes: list[Note]
) -> ModelOutput:
    """Rescale percentages and log-confidences. A log-probability only gets its `even_odds`."""
    scores, labels, title = output.scores, output.predicted, Name.of(output.title)
    assert scores is not None
    sampled = scores[strided_sample(len(scores))]
    # A few values out of range, which the sample may miss, are left to `with_overshoot`.
    if not ((sampled < 0) | (sampled > 1)).any():
        return output
    sample, name = _sample(scores, truth, count), quoted(output.name)
    if len(sample.scores) == 0:
        return output
    if _is_percentage(title, sample, labels) and _none_outside(scores, 0, 100):
        text = f"{name} was read as a percentage"
        why = "." if title.has(PROBABILITY) else f", since its mean fits the truth. {_AS_RAW}"
        notes.append(Note("percentages", text + why))
        return replace(output, scores=scores / 100, applied_steps=(from_percent,))
    base = _base_of_logarithm(title, sample)
    if base is None or not _none_outside(scores, -math.inf, 1e-6):
        return output
    even = math.log(0.5, base)
    if labels is not None and base == math.e and sample.scores.min() >= even - 1e-4:
        notes.append(Note("log-confidence", f"{name} was read as the logarithm of a confidence."))
        return replace(output, scores=np.exp(scores.clip(max=0)), applied_steps=(from_log,))
    text = (
        f"{name} was read as the logarithm of a probability, so {even:.4f}, the logarithm of 0.5, "
        f"is its usual threshold. {_AS_RAW}"
    )
    notes.append(Note("log-probabilities", text))
    return replace(output, even_odds=even)


def _sample(scores: Floats, truth: Labels, count: Floats | None) -> _Sample:
    rows = strided_sample(len(scores))
    sampled, codes = scores[rows].astype(np.float64), truth.codes[rows]
    weights = np.ones(len(sampled)) if count is None else count[rows].astype(np.float64)
    is_known = (np.abs(sampled) < 1e100) & (codes != MISSING) & (weights > 0) & (weights < np.inf)
    sampled, codes, weights = sampled[is_known], codes[is_known], weights[is_known]
    sizes = np.bincount(codes, weights, 2)
    two = np.argsort(sizes)[-2:]  # a third may be a word for "missing"
    if sizes[two[0]] == 0 or sizes[two].sum() < 0.9 * sizes.sum():
        return _Sample(sampled, weights, None)
    means = np.bincount(codes, sampled * weights)[two] / sizes[two]
    return _Sample(sampled, weights, codes == two[means.argmax()])


def _is_percentage(title: Name, sample: _Sample, labels: Labels | None) -> bool:
    """Whether this is a probability from 0 to 100, and no grade or column with a few typos."""
    scores = sample.scores
    large = scores[scores > 1]
    if len(large) == 0 or not _none_outside(scores, 0, 100):
        return False
    if title.has(PROBABILITY):
        return _is_named_percentage(title, sample, large, labels)
    if len(large) < 2 or _is_rating(scores) or title.has(_GRADE | _MARGIN):
        return False
    return sample.fits_prevalence(scores / 100) and not _is_underconfident(sample)


def _is_named_percentage(
    title: Name, sample: _Sample, large: Floats, labels: Labels | None
) -> bool:
    """The same for a column that is named as a probability. `large` are its values over 1."""
    scores = sample.scores
    if "%" in title.text or title.has(PERCENT):
        return True
    is_mostly_large = len(large) > len(scores) / 2
    is_confidence = labels is not None and len(labels.names) > 2
    if is_mostly_large and (is_confidence or large.max() > 50):
        return True
    if len(large) < 2 or _is_rating(scores):
        return False
    # Percentages of a rare event run on past 1, whereas mistyped values stand far apart.
    runs_on = large.min() < 3 and np.count_nonzero(large > 1.5) >= max(3, len(scores) / 100)
    return bool(is_mostly_large or runs_on or sample.fits_prevalence(scores / 100))


def _is_rating(scores: Floats) -> bool:
    """Whether this is a scale of a few steps, or a short one that is not bunched at 0."""
    if (scores == scores.round()).all():
        return bool(scores.max() <= 20 or len(np.unique(scores)) <= _MOST_STEPS)
    return bool(scores.max() <= 10 and np.median(scores) > scores.max() / 4)


def _is_underconfident(sample: _Sample) -> bool:
    """Whether the calibration slope is over 2, as for exam marks that average the pass rate."""
    assert sample.is_positive is not None
    apart = sample.scores / 100 - sample.mean(sample.scores / 100)
    return sample.mean(apart * sample.is_positive) > 2 * sample.mean(apart**2)


def _base_of_logarithm(title: Name, sample: _Sample) -> float | None:
    """The base, if the scores are log-probabilities by their name or by their values."""
    scores = sample.scores
    if scores.max() > 1e-6:
        return None
    if named := _LOG.search(" ".join(title.words)):
        return float(named[1] or math.e)
    is_varied = np.ptp(scores) > 1 and (scores != scores.round()).any()
    if is_varied and not title.has(_MARGIN) and sample.fits_prevalence(np.exp(scores)):
        return math.e
    return None


def _is_near_probability(sample: _Sample) -> bool:
    """Whether each class centres within 0 to 1. A margin's negatives centre well below 0."""
    scores, is_positive = sample.scores, sample.is_positive
    if len(scores) == 0:
        return False
    inside = (scores >= 0) & (scores <= 1)
    far = np.count_nonzero(np.abs(scores - 0.5) > 1)
    if far > max(len(scores) // 50, len(scores) >= 10) or not (inside & (scores % 1 > 0)).any():
        return False
    if is_positive is not None:
        low, high = (np.median(scores[side]) for side in (~is_positive, is_positive))
        slack = abs(high - low) / 10
        if low < -slack or high > 1 + slack:
            return False
        # Where most cases are positive, a margin's mean is nearer 2r - 1 than their rate r.
        mean, rate = sample.mean(scores.clip(-1, 2)), sample.mean(is_positive)
        if scores.min() < -0.02 and abs(mean - (2 * rate - 1)) < abs(mean - rate):
            return False
    share = sample.mean(inside)
    is_plain = share >= 0.99 or (share >= 0.85 and scores.max() > 0.5)
    return bool(is_plain or sample.fits_prevalence(scores.clip(-0.5, 1.5)))


def _are_numbered_models(first: ModelOutput, second: ModelOutput) -> bool:
    """Whether these, like score_1 and score_2, rise together and so are models, not classes."""
    a, b = first.scores, second.scores
    if a is None or b is None or b.ndim == 2 or first.title == second.title:
        return False
    if re.sub(r"\d+", "0", first.title) != re.sub(r"\d+", "0", second.title):
        return False
    pairs = np.stack([a[strided_sample(len(a))], b[strided_sample(len(b))]], dtype=np.float64)
    pairs = pairs[:, (np.abs(pairs) < 1e100).all(axis=0)]
    return pairs.shape[1] < 2 or bool(np.cov(pairs)[0, 1] >= 0)


def _is_confidence(
    title: Name, scores: Floats, labels: Labels | None, stated: ScoreKind | None
) -> bool | None:
    """Whether a single score is that of the predicted label. None leaves it to the usual rule."""
    if stated is not None:
        return stated == "confidence"
    if labels is None or len(labels.names) > 2:
        return None
    sampled, codes = scores[strided_sample(len(scores))], labels.codes[strided_sample(len(scores))]
    sides = [sampled[(codes == code) & np.isfinite(sampled)] for code in (0, 1)]
    known = np.concatenate(sides)
    if not _lies_within(known, 0, 1):
        return None
    if known.min() >= 0.5:
        is_named = title.is_only(CONFIDENCE) or (title.has(PREDICTED) and "score" in title.words)
        return True if is_named and not title.stem[1:] and known.max() > 0.5 else None
    # With a threshold other than 0.5, the confidence in a label can be under a half.
    if all(map(len, sides)):
        low, high = sorted(sides, key=np.min)
        if (high.min() >= 0.5 or title.is_only(CONFIDENCE)) and low.max() > np.median(high):
            raise Question(
                f"{quoted(title.text)} is high for both predicted labels. Is it the confidence in "
                "the predicted label, or the score of the positive class?",
                "score_kind",
                ("confidence", "positive"),
            )
    return None


def _check_lone_confidence(name: str, title: Name, scores: Floats, notes: list[Note]) -> None:
    """Ask or warn about a score that is never under 0.5 and has no predicted label."""
    if len(scores) < FEWEST_ROWS_TO_TELL or not _lies_within(scores, 0.5, 1 + 1e-6):
        return
    if title.has(CONFIDENCE):
        raise Question(
            f"{quoted(name)} is never under 0.5. Is it the confidence in a predicted label, which "
            "needs that label's column beside it, or the score of the positive class?",
            "score_kind",
            ("confidence", "positive"),
        )
    text = (
        f"{quoted(name)} is never under 0.5. If it is the confidence in the predicted label, name "
        f"that label's column ({option('predicted')})."
    )
    notes.append(Note("score-may-be-confidence", text))


def _none_outside(scores: Floats, low: float, high: float) -> bool:
    return not ((scores < low) | (scores > high)).any()


def _lies_within(scores: Floats, low: float, high: float) -> bool:
    """Whether there are scores, and all lie in this range. Missing values are skipped."""
    return _none_outside(scores, low, high) and not np.isnan(scores).all()
