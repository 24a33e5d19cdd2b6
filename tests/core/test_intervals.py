"""The parts of the intervals, against numerical derivatives and SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from metrics import evaluate
from metrics.core.evaluation import evaluate_model
from metrics.core.intervals import Z95, auc_bounds, auc_variance, gamma_bounds
from metrics.core.predictions import Model, Predictions
from metrics.core.sampling import Sampling
from tests import reference


@pytest.mark.parametrize("problem", [reference.random_problem, reference.random_multiclass])
@pytest.mark.parametrize("seed", range(6))
def test_every_value_has_an_interval(problem, seed):
    found = evaluate(*problem(seed)[:2]).models[0].metrics
    assert [key for key, each in found.items() if each.value is not None and each.low is None] == []


def test_many_class_intervals_tend_to_the_delta_methods():
    """Each row is counted so often that only the variance is left to set the width."""
    truth, scores, _ = reference.random_multiclass(3)
    truth, scores, times = truth[:40], scores[:40], 10**6
    answers, classes = scores.argmax(1), tuple(map(str, range(scores.shape[1])))

    def values(weight):
        given = {"sample_weight": weight}
        found = {
            "mcc": sk.matthews_corrcoef(truth, answers, **given),
            "kappa": sk.cohen_kappa_score(truth, answers, **given),
            "roc_auc": sk.roc_auc_score(truth, scores, multi_class="ovr", **given),
            "average_precision": sk.average_precision_score(truth, scores, **given),
        }
        for average in ("macro", "weighted"):
            three = sk.precision_recall_fscore_support(
                truth, answers, average=average, zero_division=0, **given
            )
            found |= {
                f"{n}_{average}": three[i] for i, n in enumerate(("precision", "recall", "f1"))
            }
        return found

    base, nudged = values(np.ones(40)), [values(1 + 1e-6 * row) for row in np.eye(40)]
    model = Model("a", "probability", scores, answers)
    rows = Predictions(truth, classes, (model,), Sampling(np.full(40, times)))
    found = evaluate_model(rows, model).metrics
    for key, value in base.items():
        se = np.linalg.norm([(each[key] - value) / 1e-6 for each in nudged]) / times**0.5
        assert (found[key].high - found[key].low) / 2 == approx(Z95 * se, rel=0.01), key


@pytest.mark.parametrize("auc", [0.2, 0.8, 1])
def test_the_aucs_lower_bound_is_z_of_its_own_errors_away(auc):
    low, _ = auc_bounds(auc, 300, 10, 1.3, Z95)
    assert auc - low == approx(Z95 * (1.3 * auc_variance(low, 300, 10)) ** 0.5, rel=1e-5)


def test_the_gamma_interval_of_a_count_is_the_exact_poisson_one():
    exact = stats.gamma.ppf([0.025, 0.975], [12, 13])
    assert gamma_bounds(12, 12, 1, Z95) == approx(exact, rel=2e-3)


def test_likelihood_ratios_tend_to_the_log_interval():
    tn, fp, fn, tp = counts = [9_000, 1_000, 2_000, 6_000]
    found = evaluate([0, 0, 1, 1], y_pred=[0, 1, 0, 1], count=counts).models[0].metrics
    for key, top, bottom in (("lr_positive", tp, fp), ("lr_negative", fn, tn)):
        se = (1 / top - 1 / (tp + fn) + 1 / bottom - 1 / (tn + fp)) ** 0.5
        expected = top / (tp + fn) / (bottom / (tn + fp)) * np.exp([-Z95 * se, 0, Z95 * se])
        assert [found[key].low, found[key].value, found[key].high] == approx(expected, rel=1e-3)


def test_a_likelihood_ratio_is_never_infinite():
    found = evaluate([0, 0, 1, 1], y_pred=[0, 0, 1, 1]).models[0].metrics
    assert found["lr_positive"].to_dict() == {"value": None, "why": "there are no false alarms"}
    assert 0 == found["lr_negative"].low == found["lr_negative"].value < found["lr_negative"].high


def test_plain_rows_need_no_scipy():
    script = (
        "import sys, numpy, metrics; metrics.evaluate([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]);"
        "metrics.evaluate([0, 1, 2] * 2, numpy.eye(3)[[0, 1, 2, 0, 2, 1]]);"
        "sys.exit('scipy.special' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
