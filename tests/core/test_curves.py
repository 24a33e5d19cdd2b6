"""The slider's table: exact at every stop, short to type, and bounded."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import f1_score, precision_recall_curve

from metrics.core.curves import MOST_STOPS, histogram, stops
from metrics.core.sweep import Sweep
from metrics.core.thresholds import best_f1
from metrics.views.numbers import threshold_text
from tests import reference

RNG = np.random.default_rng(0)
SCORES = {
    "probabilities": RNG.random(300),
    "many": RNG.beta(0.3, 9, 30_000),
    "float32": RNG.random(5_000).astype(np.float32),
    "float16": RNG.random(900).astype(np.float16),
    "grades": RNG.integers(1, 11, 200).astype(float),
    "logits": RNG.normal(0, 30, 4_000),
    "adjacent floats": 0.5 + np.arange(40) * 2.0**-53,
    "adjacent float32": np.float32(0.7) + np.arange(40, dtype=np.float32) * np.float32(2**-24),
    "tiny": 10.0 ** -RNG.uniform(0, 300, 500),
    "huge": RNG.normal(0, 1e200, 100),
    "constant": np.full(10, 0.3),
    "zeros": np.zeros(10),
    "zero or one": RNG.integers(0, 2, 50).astype(float),
}


@pytest.mark.parametrize("kind", SCORES)
def test_typing_a_stop_into_production_code_gives_its_counts(kind):
    scores = SCORES[kind]
    truth = np.arange(len(scores)) % 3 == 0
    sweep = Sweep.of(truth, scores)
    table = stops(sweep)
    for threshold, tp, fp in zip(table.threshold, table.tp, table.fp, strict=True):
        flagged = scores >= float(threshold_text(threshold))
        assert (tp, fp) == ((flagged & truth).sum(), (flagged & ~truth).sum())
    flagged = table.tp + table.fp
    assert (flagged[0], flagged[-1]) == (len(scores), 0)
    assert len(flagged) <= MOST_STOPS + 4
    assert (np.diff(table.position) > 0).all()
    if table.scores is not None:
        assert len(flagged) == len(set(flagged)) == len(np.unique(scores)) + 1
    bins = histogram(sweep)
    assert (bins.positives.sum(), bins.negatives.sum()) == (truth.sum(), (~truth).sum())


def test_grades_stop_on_whole_numbers():
    scores = SCORES["grades"]
    assert stops(Sweep.of(scores > 5, scores)).threshold.tolist() == list(range(1, 12))


def test_the_useful_range_is_wide_when_nearly_all_scores_are_low():
    rng = np.random.default_rng(1)
    scores = rng.beta(0.15, 9, 50_000)
    table = stops(Sweep.of(rng.random(len(scores)) < scores, scores))
    assert (scores < 0.1).mean() > 0.95
    recall = table.tp / table.tp[0]
    useful = table.position[(recall > 0.1) & (recall < 0.9)]
    assert np.ptp(useful) / table.position[-1] > 0.45


@pytest.mark.parametrize("seed", range(20))
def test_best_f1_is_the_best_of_all_thresholds(seed):
    truth, scores, _ = reference.random_problem(seed)
    precision, recall, _ = precision_recall_curve(truth, scores)
    best = (2 * precision * recall / np.maximum(precision + recall, 1e-300)).max()
    assert f1_score(truth, scores >= best_f1(Sweep.of(truth == 1, scores))) == approx(best)
