from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import average_precision_score

from metrics import compare, evaluate
from metrics.core.comparison import Comparison, Difference
from metrics.core.comparison import compare as compare_at
from metrics.core.intervals import Z95
from metrics.core.objective import Costs
from metrics.core.sampling import Sampling
from metrics.core.significance import fisher_mid_p, mcnemar_mid_p
from metrics.core.sweep import Sweep
from metrics.core.thresholds import matched
from metrics.reading.from_arrays import from_arrays
from tests import reference


def two_models(seed):
    truth, first, rng = reference.random_problem(seed)
    return truth, first, (0.6 * first + 0.4 * rng.random(len(truth))).round(2)


def half_width(found):
    return (found.high - found.low) / 2


@pytest.mark.parametrize("seed", range(6))
def test_with_many_cases_paired_tests_equal_the_slow_reference(seed):
    truth, a, b = two_models(seed)
    times, ones = 10**6, np.ones(len(truth))
    found = compare(truth, {"a": a, "b": b}, count=np.full(len(truth), times))[0].differences
    gaps = [
        y - x
        for x, y in zip(reference.placements(truth, a), reference.placements(truth, b), strict=True)
    ]
    assert found["roc_auc"].difference == approx(gaps[0].mean())
    eps = np.finfo(float).eps
    losses = [-np.log(np.where(truth, s, 1 - s).clip(eps, 1 - eps)) for s in (a, b)]
    variances = {
        "roc_auc": sum(each.var() / len(each) for each in gaps),
        "log_loss": np.var(losses[1] - losses[0]) / len(truth),
    }

    def gap(weights):
        first, second = (average_precision_score(truth, s, sample_weight=weights) for s in (a, b))
        return second - first

    if seed < 2:
        slopes = [(gap(ones + 1e-6 * row) - gap(ones)) / 1e-6 for row in np.eye(len(truth))]
        variances["average_precision"] = np.square(slopes).sum()
    for key, variance in variances.items():
        assert half_width(found[key]) == approx(Z95 * (variance / times) ** 0.5, rel=5e-3), key


@pytest.mark.parametrize("models", [2, 4])
@pytest.mark.parametrize("given", [None, "weight", "subject"])
def test_a_verdict_never_contradicts_its_interval(models, given):
    verdicts, withdrawn = set(), 0
    for seed in range(30):
        truth, _, rng = reference.random_problem(seed, 200)
        scores = {
            str(at): stats.norm.cdf(rng.normal(size=len(truth)) + rng.uniform(0, 3) * truth - 1)
            for at in range(models)
        }
        columns = {"weight": rng.lognormal(size=len(truth)), "subject": np.arange(len(truth)) // 2}
        sampling = Sampling.of(**({given: columns[given]} if given else {}))
        rows = replace(from_arrays(truth, scores).predictions, sampling=sampling)
        costs = Costs(fp=1, fn=rng.lognormal(size=len(truth)))
        for pair in compare_at(rows, [0.5] * models, costs):
            verdicts.add(pair.verdict)
            for key, each in pair.differences.items():
                if each.low is not None:
                    assert each.low <= each.difference <= each.high
                    assert (key in pair.better_at + pair.worse_at) != (each.low <= 0 <= each.high)
                    withdrawn += each.p < 0.05 <= each.p_adjusted
    assert {"better", "worse", "no-clear-difference"} <= verdicts
    assert bool(withdrawn) == (models > 2)


def test_a_higher_auc_that_is_worse_at_the_top_is_mixed():
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.03
    obvious = truth & (rng.random(len(truth)) < 0.5)
    champion = stats.norm.cdf(rng.normal(size=len(truth)) / 3 + 3 * obvious - 2)
    challenger = stats.norm.cdf(rng.normal(size=len(truth)) / 3 + 0.5 * truth - 2)
    found = compare(truth, {"champion": champion, "challenger": challenger})[0]
    assert (found.verdict, found.better_at) == ("mixed", ["roc_auc"])
    assert found.worse_at == ["average_precision", "log_loss"]
    assert found.swapped().better_at == found.worse_at


@pytest.mark.parametrize(
    ("p", "verdict", "judged_by"),
    [(0.01, "no-clear-difference", "roc_auc"), (1e-5, "worse", "log_loss")],
)
def test_another_metric_decides_only_when_it_is_far_beyond_luck(p, verdict, judged_by):
    differences = {
        "roc_auc": Difference(0.01, -0.01, 0.03, 0.3, 0.3),
        "log_loss": Difference(0.1, 0.02, 0.18, p, p),
    }
    found = Comparison("a", "b", differences, 0, 0, (None, None))
    assert (found.verdict, found.judged_by, found.worse_at) == (verdict, judged_by, ["log_loss"])


@pytest.mark.parametrize("seed", range(6))
def test_swapping_models_flips_the_sign(seed):
    truth, a, b = two_models(seed)
    forward, backward = compare(truth, {"a": a, "b": b})[0], compare(truth, {"b": b, "a": a})[0]
    assert reference.numbers(forward.swapped().to_dict()) == approx(
        reference.numbers(backward.to_dict())
    )
    assert forward.differences["roc_auc"].difference == -backward.differences["roc_auc"].difference


@pytest.mark.parametrize("problem", [reference.random_problem, reference.random_multiclass])
def test_identical_models_give_p_of_1(problem):
    truth, scores, _ = problem(1)
    found = compare(truth, {"a": scores, "b": scores.copy()})[0]
    assert {"roc_auc", "error_rate", "log_loss"} <= set(found.differences)
    assert {(each.difference, each.p) for each in found.differences.values()} == {(0, 1)}
    assert found.verdict == "no-clear-difference"


def test_errors_are_compared_at_equal_workload_unless_a_threshold_is_given():
    truth, scores = [0, 0, 0, 1, 0, 1, 1, 1], np.array([1, 2, 3, 4, 6, 7, 8, 9]) / 10
    models = {"bold": scores, "timid": scores / 2}  # one ranking; at 0.5 they flag 4 and 0
    fair = compare(truth, models)[0]
    assert (fair.only_a_right, fair.only_b_right, fair.thresholds) == (0, 0, (0.8, 0.4))
    shared = compare(truth, models, threshold=0.5)[0]
    assert (shared.only_a_right, shared.only_b_right, shared.thresholds) == (3, 1, (0.5, 0.5))


def test_labels_alone_are_judged_by_their_errors():
    truth = np.arange(60) % 3
    worse = np.where(np.arange(60) < 12, (truth + 1) % 3, truth)
    found = compare(truth, y_pred={"old": worse, "new": truth})[0]
    assert (list(found.differences), found.verdict, found.only_b_right) == (
        ["error_rate"],
        "better",
        12,
    )
    assert found.differences["error_rate"].p == approx(0.5**12)


def test_many_pairs_get_holms_correction():
    truth, a, b = two_models(4)
    tests = [each.differences["roc_auc"] for each in compare(truth, {"a": a, "b": b, "c": a * b})]
    smallest = min(tests, key=lambda each: each.p)
    assert smallest.p_adjusted == approx(min(3 * smallest.p, 1))


@pytest.mark.parametrize(("b", "c"), [(0, 1), (1, 7), (20, 9), (500, 560)])
def test_mid_p_mcnemar_equals_the_binomial(b, c):
    binomial = stats.binom(b + c, 0.5)
    assert mcnemar_mid_p(b, c) == approx(2 * binomial.cdf(min(b, c)) - binomial.pmf(min(b, c)))


@pytest.mark.parametrize(
    "case",
    [
        (3, 10, 8, 40),
        (0, 5, 0, 20),
        (9, 9, 30, 31),
        (700, 5_000, 9_000, 70_000),
        (50_300, 10**5, 5 * 10**5, 10**6),
    ],
)
def test_mid_p_fisher_equals_the_hypergeometric(case):
    hits, cases, all_hits, all_cases = case
    drawn = stats.hypergeom(all_cases, all_hits, cases)
    assert fisher_mid_p(*np.c_[list(case)]) == approx(
        drawn.sf(hits) + drawn.pmf(hits) / 2, rel=1e-3
    )


@pytest.mark.parametrize("seed", range(9))
def test_equal_terms_are_as_near_as_ties_allow(seed):
    truth, scores, _ = reference.random_problem(seed)
    sweep = Sweep.of(truth == 1, scores)
    options = [reference.counts(truth, scores, at) for at in [*np.unique(scores), np.inf]]
    options = [(tp, fp) for (_, fp), (_, tp) in options]
    workloads, recalls = np.arange(len(truth) + 1), np.arange(truth.sum() + 1)
    found = matched(sweep, "workload", workloads)
    assert (found.tp + found.fp).tolist() == [
        max(sum(o) for o in options if sum(o) <= k) for k in workloads
    ]
    found = matched(sweep, "recall", recalls)
    assert list(zip(found.tp, found.fp, strict=True)) == [
        min(o for o in options if o[0] >= k) for k in recalls
    ]


def test_the_tie_margin_bounds_what_rounding_did():
    truth, scores, _ = reference.random_problem(1)
    exact, rounded = (evaluate(truth, s).models[0] for s in (scores, scores.round(1)))
    moved = abs(exact.metrics["roc_auc"].value - rounded.metrics["roc_auc"].value)
    assert exact.auc_tie_margin == 0 < moved <= rounded.auc_tie_margin
    worst = evaluate(truth, scores.round(1) + 0.01 * truth).models[0].metrics["roc_auc"].value
    assert worst == approx(rounded.metrics["roc_auc"].value + rounded.auc_tie_margin)
