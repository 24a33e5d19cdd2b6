"""Seeded random problems, against scikit-learn, SciPy and the slow reference."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn import metrics as sk

from metrics import evaluate
from metrics.core.registry import BY_KEY
from tests import reference

SEEDS = range(30)


def common_metrics(truth, labels):
    return {
        "accuracy": sk.accuracy_score(truth, labels),
        "error_rate": sk.zero_one_loss(truth, labels),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, labels),
        "mcc": sk.matthews_corrcoef(truth, labels),
        "kappa": sk.cohen_kappa_score(truth, labels),
    }


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_two_classes_agree_with_scikit_learn(seed):
    truth, scores, _ = reference.random_problem(seed)
    threshold = float(np.unique(scores)[len(np.unique(scores)) // 2])
    labels = (scores >= threshold).astype(int)
    result = evaluate(truth, scores, threshold=threshold).models[0]
    assert result.confusion.tolist() == reference.counts(truth, scores, threshold)
    ratios = sk.class_likelihood_ratios(truth, labels)
    expected = common_metrics(truth, labels) | {
        "precision": sk.precision_score(truth, labels),
        "recall": sk.recall_score(truth, labels),
        "specificity": sk.recall_score(truth, labels, pos_label=0),
        "npv": sk.precision_score(truth, labels, pos_label=0),
        "f1": sk.f1_score(truth, labels),
        "lr_positive": None if np.isnan(ratios[0]) else ratios[0],
        "lr_negative": None if np.isnan(ratios[1]) else ratios[1],
        "roc_auc": sk.roc_auc_score(truth, scores),
        "average_precision": sk.average_precision_score(truth, scores),
        "log_loss": sk.log_loss(truth, scores),
        "brier": sk.brier_score_loss(truth, scores),
    }
    assert {key: result.metrics[key].value for key in expected} == approx(expected, abs=1e-12)
    variance = reference.delong_variance(*reference.placements(truth, scores))
    assert result.metrics["roc_auc"].se ** 2 == approx(variance, abs=1e-14)
    wilson = binomtest(result.counts.tp, int(truth.sum())).proportion_ci(method="wilson")
    assert (result.metrics["recall"].low, result.metrics["recall"].high) == approx(tuple(wilson))


@pytest.mark.parametrize("digits", [2, 17])
def test_long_columns_agree_across_chunks_and_threads(digits):
    rng = np.random.default_rng(digits)
    truth = rng.random(450_000 if digits == 2 else 2_400_000) < 0.1 + 0.4 * (digits == 2)
    scores = ((rng.random(len(truth)) + 0.4 * truth) / 1.4).round(digits)
    found = evaluate(truth, scores).models[0].metrics
    assert found["roc_auc"].value == approx(sk.roc_auc_score(truth, scores), abs=1e-12)
    assert found["average_precision"].value == approx(sk.average_precision_score(truth, scores))
    assert found["brier"].value == approx(np.mean((scores - truth) ** 2))


@pytest.mark.parametrize("seed", range(15))
def test_many_classes_agree_with_scikit_learn(seed):
    truth, scores, _ = reference.random_multiclass(seed)
    labels, one_hot = scores.argmax(1), np.eye(scores.shape[1])[truth]
    expected = common_metrics(truth, labels) | {
        "roc_auc": sk.roc_auc_score(truth, scores, multi_class="ovr"),
        "roc_auc_ovo": sk.roc_auc_score(truth, scores, multi_class="ovo"),
        "average_precision": sk.average_precision_score(one_hot, scores),
        "log_loss": sk.log_loss(truth, scores),
        "brier": sk.brier_score_loss(truth, scores),
    }
    if seed % 3:  # scikit-learn breaks ties by column order
        expected["top_2_accuracy"] = sk.top_k_accuracy_score(truth, scores, k=2)
    for average in ("macro", "micro", "weighted"):
        three = sk.precision_recall_fscore_support(truth, labels, average=average, zero_division=0)
        expected |= {
            f"{name}_{average}": three[at] for at, name in enumerate(("precision", "recall", "f1"))
        }
    result = evaluate(truth, scores).models[0]
    assert {key: result.metrics[key].value for key in expected} == approx(expected, abs=1e-12)
    assert result.confusion.tolist() == sk.confusion_matrix(truth, labels).tolist()
    aucs = [each["roc_auc"].value for each in result.per_class.values()]
    assert aucs == approx(sk.roc_auc_score(one_hot, scores, average=None))


def test_tied_classes_share_the_top_places():
    found = evaluate([0, 1, 2, 3], np.full((4, 4), 0.25)).models[0].metrics
    assert found["top_2_accuracy"].value == 0.5


@pytest.mark.parametrize("problem", [reference.random_problem, reference.random_multiclass])
@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_repeated_rows_in_any_order(problem, seed):
    truth, scores, rng = problem(seed)
    count = rng.integers(0, 5, len(truth))
    count[:16] += 1
    rows = rng.permutation(np.repeat(np.arange(len(truth)), count))
    counted = evaluate(truth, scores, count=count).to_dict()
    repeated = evaluate(truth[rows], scores[rows]).to_dict()
    assert reference.numbers(counted) == approx(reference.numbers(repeated), abs=1e-12)


@pytest.mark.parametrize("problem", [reference.random_problem, reference.random_multiclass])
@pytest.mark.parametrize("seed", range(12))
def test_every_metric_stays_in_its_range_and_inside_its_interval(problem, seed):
    for key, found in evaluate(*problem(seed)[:2]).models[0].metrics.items():
        ordered = [BY_KEY[key].bounds[0], found.low, found.value, found.high, BY_KEY[key].bounds[1]]
        known = [value for value in ordered if value is not None]
        assert known == sorted(known), key
        assert (found.value is None) == bool(found.why)


@pytest.mark.parametrize("sizes", [(7, 3), (5, 3, 2)])
def test_baselines_equal_the_dumb_models_written_out(sizes):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    dumb = evaluate(truth, y_pred=truth).baselines
    every_pairing = np.repeat(truth, len(truth)), np.tile(truth, len(truth))
    for name, (actual, answers) in {
        "majority": (truth, 0 * truth),
        "random": every_pairing,
    }.items():
        expected = common_metrics(actual, answers)
        assert {key: dumb[name][key].value or 0 for key in expected} == approx(expected)
        frequencies = np.tile(np.array(sizes) / len(truth), (len(truth), 1))
        assert dumb[name]["log_loss"].value == approx(sk.log_loss(truth, frequencies))
        assert dumb[name]["brier"].value == approx(sk.brier_score_loss(truth, frequencies))
