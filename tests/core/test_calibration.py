import numpy as np
import pytest
from pytest import approx
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from metrics import calibration
from tests import reference


@pytest.mark.parametrize("seed", range(9))
def test_the_brier_split_and_curve_equal_scikit_learns_isotonic_fit(seed):
    truth, scores, _ = reference.random_problem(seed)
    fit = IsotonicRegression().fit(scores, truth)
    recalibrated = np.mean((fit.predict(scores) - truth) ** 2)
    found = calibration(truth, scores)
    assert found.miscalibration == approx(np.mean((scores - truth) ** 2) - recalibrated)
    assert found.discrimination == approx(truth.var() - recalibrated, abs=1e-12)
    assert found.uncertainty == approx(truth.var())
    assert found.curve["observed"] == approx(fit.predict(np.unique(scores)))


def test_the_split_stays_exact_when_stretches_are_fitted_first():
    rng = np.random.default_rng(3)
    scores = rng.random(300_000).round(5)
    truth = rng.random(len(scores)) < scores**2 / 2 + 0.4
    recalibrated = np.mean((IsotonicRegression().fit_transform(scores, truth) - truth) ** 2)
    assert calibration(truth, scores).discrimination == approx(
        truth.var() - recalibrated, rel=1e-10
    )


def test_calibrated_data_is_seldom_called_miscalibrated():
    rng = np.random.default_rng(0)
    verdicts = []
    for trial in range(100):
        chance = rng.beta(1, 3, 2_000 if trial % 4 == 0 else 150)
        verdicts.append(calibration(rng.random(len(chance)) < chance, chance).verdict)
    assert verdicts.count("miscalibrated") / len(verdicts) <= 0.07


def test_an_overconfident_model_is_caught_and_quoted():
    rng = np.random.default_rng(1)
    scores = rng.beta(1, 5, 20_000)
    found = calibration(rng.random(len(scores)) < scores / 2, scores)
    assert found.verdict == "miscalibrated"
    assert found.happens == approx(found.says / 2, abs=0.04)


def test_many_classes_get_top_label_calibration():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.5] * 4, 3_000)
    truth = (rng.random((3_000, 1)) > chances.cumsum(1)).sum(1)
    sharpened = chances**3 / (chances**3).sum(1, keepdims=True)
    assert calibration(truth, chances).verdict == "calibrated"
    assert calibration(truth, sharpened).verdict == "miscalibrated"


def test_raw_scores_and_tiny_files_get_no_verdict():
    assert calibration([0, 1], [-3, 4]).to_dict() == {
        "verdict": None,
        "why": "the scores are not probabilities",
    }
    assert calibration([0, 1], [0.2, 0.7]).verdict == "too-few"


def test_fifty_cases_are_no_yes_and_a_slight_gap_on_many_is_no_no():
    rng = np.random.default_rng(2)
    few, many = rng.beta(1, 4, 50), rng.beta(1, 30, 400_000)
    assert calibration(rng.random(50) < few, few).verdict == "too-few"
    slight = calibration(rng.random(len(many)) < 1.15 * many, many)
    assert (slight.verdict, slight.p) == ("calibrated", 0.002)


def test_a_thin_tail_that_is_far_off_is_the_gap_quoted():
    rng = np.random.default_rng(3)
    scores = np.append(rng.beta(2, 90, 200_000), np.full(300, 0.81))
    found = calibration(
        rng.random(len(scores)) < np.where(scores > 0.8, 0.47, 1.2 * scores), scores
    )
    assert (found.verdict, found.says) == ("miscalibrated", approx(0.81))
    assert found.happens == approx(0.47, abs=0.06)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_slope_intercept_and_ratio_equal_a_logistic_regressions(is_weighted):
    rng = np.random.default_rng(4)
    odds = rng.normal(-1, 1.5, 3_000)
    truth, scores = rng.random(3_000) < expit(0.7 * odds - 0.4), expit(odds)
    weight = rng.lognormal(0, 0.5, 3_000) if is_weighted else np.ones(3_000)
    found = calibration(truth, scores, sample_weight=weight)
    fit = LogisticRegression(C=np.inf, tol=1e-10).fit(odds[:, None], truth, weight)
    intercept = brentq(lambda shift: weight @ (truth - expit(odds + shift)), -5, 5)
    assert found.slope.value == approx(fit.coef_.item(), abs=1e-6)
    assert found.intercept.value == approx(intercept, abs=1e-8)
    assert found.observed_to_expected.value == approx(weight @ truth / (weight @ scores))
    if not is_weighted:
        chance = expit(odds + intercept)
        assert found.intercept.high - intercept == approx(1.959964 / (chance @ (1 - chance)) ** 0.5)


@pytest.mark.parametrize(
    ("truth", "scores"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.8, 0.9]),
        ([0, 1, 1], [0.5] * 3),
        ([0, 1], [0, 0]),
        ([1, 1], [1, 0.5]),
    ],
)
def test_a_slope_that_does_not_exist_says_why(truth, scores):
    assert calibration(truth, scores, positive=1, score_kind="positive").slope.why
