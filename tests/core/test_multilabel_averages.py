"""A multilabel model's averages against scikit-learn, and their intervals in simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as sk

import metrics

RATES = ("precision", "recall", "f1")


def draw(random, rows, labels=4, per_subject=1):
    """The labels of a case go together, in their truth and in their errors."""
    temper, error = np.repeat(random.normal(size=(2, rows // per_subject, 1)), per_subject, 1)
    truth = random.random((rows, labels)) < expit(temper - np.linspace(0.5, 2.5, labels))
    return truth, expit(2.5 * truth - 1.5 + 0.8 * error + 0.6 * random.normal(size=truth.shape))


def by_scikit_learn(truth, flags, weight=None):
    found = {
        "exact_match": sk.accuracy_score(truth, flags, sample_weight=weight),
        "hamming_loss": sk.hamming_loss(truth, flags, sample_weight=weight),
        "share_flagged": np.average(flags.any(axis=1), weights=weight),
    }
    for kind in ("micro", "macro", "samples"):
        rates = sk.precision_recall_fscore_support(
            truth, flags, average=kind, sample_weight=weight, zero_division=0
        )
        found |= {f"{name}_{kind}": rate for name, rate in zip(RATES, rates, strict=False)}
    return found


def values(estimates, keys):
    return {key: estimates[key].value or 0 for key in keys}


@pytest.mark.parametrize("seed", range(24))
def test_averages_with_ties_weights_and_counts(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(6, 80)
    truth, scores = draw(random, rows, random.integers(2, 7))
    truth[:2], scores = [[True], [False]], scores.round(1)
    weight = random.lognormal(size=rows) if seed & 1 else None
    count = random.integers(1, 5, rows) if seed & 2 else None
    threshold = random.choice([0.3, 0.5, 0.9, 1.1])
    (found,) = metrics.evaluate(
        truth, scores, threshold=threshold, sample_weight=weight, count=count
    ).overall

    each = np.repeat(np.arange(rows), 1 if count is None else count)
    truth, scores, weight = truth[each], scores[each], None if weight is None else weight[each]
    for estimates, given in ((found.metrics, scores), (found.baseline, 0 * scores)):
        expected = by_scikit_learn(truth, given >= threshold, weight) | {
            "roc_auc_macro": sk.roc_auc_score(truth, given, sample_weight=weight),
            "average_precision_macro": sk.average_precision_score(
                truth, given, sample_weight=weight
            ),
        }
        assert estimates.keys() == expected.keys()
        assert values(estimates, expected) == pytest.approx(expected)
    assert all(e.low <= e.value <= e.high for e in found.metrics.values() if e.value is not None)


def test_a_count_is_as_many_rows_in_the_intervals_too():
    truth, scores = draw(random := np.random.default_rng(0), 60)
    count = random.integers(1, 5, 60)
    counted = metrics.evaluate(truth, scores, count=count).to_frame()
    repeated = metrics.evaluate(truth.repeat(count, 0), scores.repeat(count, 0)).to_frame()
    pd.testing.assert_frame_equal(counted, repeated)


@pytest.mark.parametrize("has_subjects", [False, True])
def test_a_missing_label_leaves_the_others_in(has_subjects):
    truth, scores = draw(random := np.random.default_rng(1), 200)
    weight, gaps = random.lognormal(size=200), random.random((2, *truth.shape)) < 0.08
    result = metrics.evaluate(
        np.where(gaps[0], np.nan, truth),
        np.where(gaps[1], np.nan, scores),
        sample_weight=weight,
        subject=np.arange(200) // 4 if has_subjects else None,
    )
    known, flags = ~gaps.any(axis=0), scores >= 0.5
    whole, cell_weight = known.all(axis=1), np.broadcast_to(weight[:, None], truth.shape)
    expected = by_scikit_learn(truth[whole], flags[whole], weight[whole])
    expected = {key: expected[key] for key in ("exact_match", "f1_samples", "share_flagged")} | {
        "f1_micro": sk.f1_score(truth[known], flags[known], sample_weight=cell_weight[known]),
        "f1_macro": np.mean(
            [
                sk.f1_score(y[k], said[k], sample_weight=weight[k])
                for y, said, k in zip(truth.T, flags.T, known.T, strict=True)
            ]
        ),
    }
    assert values(result.overall[0].metrics, expected) == pytest.approx(expected)
    assert (result.rows, result.overall[0].complete_rows) == (known.any(1).sum(), whole.sum())
    assert "labels-incomplete" in [note.code for note in result.notes]


def test_no_complete_case_leaves_only_the_figures_per_case_undefined():
    truth = [[1, np.nan], [0, np.nan], [np.nan, 1], [np.nan, 0]]
    found = metrics.evaluate(truth, [[0.9, 0.9]] * 4).overall[0].metrics
    assert (found["precision_micro"].value, found["exact_match"].value) == (0.5, None)


def test_shares_that_any_label_flags_or_reviews():
    truth, scores = draw(np.random.default_rng(2), 300)
    found = metrics.evaluate(truth, scores, threshold=0.7, clear_below=0.4).overall[0].metrics
    expected = {
        "share_flagged": (scores >= 0.7).any(1).mean(),
        "share_reviewed": ((scores >= 0.4) & (scores < 0.7)).any(1).mean(),
        "share_flagged_or_reviewed": (scores >= 0.4).any(1).mean(),
    }
    assert values(found, expected) == pytest.approx(expected)


@pytest.mark.parametrize("design", ["plain", "weights", "subjects"])
def test_intervals_cover(design):
    random, rows, trials = np.random.default_rng(3), 240, 150
    truth, scores = draw(random, 150_000)
    true, covered = by_scikit_learn(truth, scores >= 0.5), []
    for _ in range(trials):
        truth, scores = draw(random, rows, per_subject=4 if design == "subjects" else 1)
        found = (
            metrics.evaluate(
                truth,
                scores,
                sample_weight=random.lognormal(0, 0.6, rows) if design == "weights" else None,
                subject=np.arange(rows) // 4 if design == "subjects" else None,
            )
            .overall[0]
            .metrics
        )
        covered.append([found[key].low <= value <= found[key].high for key, value in true.items()])
    coverage = np.mean(covered, axis=0)
    assert 0.89 <= coverage.min() <= coverage.mean() <= 0.98, dict(zip(true, coverage, strict=True))
