"""Weights and subjects: the values are scikit-learn's, and the intervals know the difference."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import t
from sklearn import metrics as sk

from metrics import evaluate
from metrics.core.arrays import in_order
from metrics.core.calibration import calibration
from metrics.core.choice import choose
from metrics.core.comparison import compare
from metrics.core.curves import model_stops
from metrics.core.effective_size import effective_sizes_at, effective_sizes_of_labels
from metrics.core.evaluation import evaluate_model, plain
from metrics.core.groups import Grouping, scan_groups
from metrics.core.objective import Costs, Limits, Objective
from metrics.core.predictions import Model, Predictions
from metrics.core.sampling import Sampling

ROWS = 400


def drawn(seed, classes=2):
    random = np.random.default_rng(seed)
    truth = random.integers(0, classes, ROWS)
    odds = [np.exp(random.normal(size=(ROWS, classes)) + np.eye(classes)[truth]) for _ in "ab"]
    chances = [each / each.sum(1, keepdims=True) for each in odds]
    if classes == 2:
        chances = [each[:, 1].round(2).clip(0.01, 0.99) for each in chances]
    return truth, chances, random.lognormal(size=ROWS), random.integers(0, 60, ROWS)


def rows_of(truth, chances, **sampling):
    classes = tuple(map(str, range(truth.max() + 1)))
    models = tuple(
        Model(name, "probability", each, each.argmax(1) if each.ndim > 1 else None)
        for name, each in zip("ab", chances, strict=False)
    )
    return Predictions(truth.astype(np.int8), classes, models, Sampling.of(**sampling))


def numbers(found):
    found = plain(found)
    if isinstance(found, dict | list):
        items = found.values() if isinstance(found, dict) else found
        return [number for each in items for number in numbers(each)]
    return [found] if isinstance(found, int | float) else []


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("seed", range(4))
def test_rows_are_put_in_the_exact_order(seed, dtype):
    random = np.random.default_rng(seed)
    near = 0.5 + random.integers(0, 9, 3_000) * 2.0**-53
    scores = np.concatenate([random.normal(size=3_000), near, [-0.0, 0.0, 6e4]]).astype(dtype)
    scores = random.permutation(np.abs(scores) if seed % 2 else scores)
    chosen = random.random(len(scores)) < 0.8
    values, rows = in_order(scores, chosen)
    assert values.tolist() == np.sort(scores[chosen]).tolist() == scores[rows].tolist()
    assert sorted(rows) == np.flatnonzero(chosen).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_two_class_values_are_scikit_learns(seed):
    truth, (p, _), weight, subject = drawn(seed)
    rows = rows_of(truth, [p], weight=weight, subject=subject if seed else None)
    result = evaluate_model(rows, rows.models[0], 0.4)
    expected = {
        **{k: f(truth, p >= 0.4, sample_weight=weight) for k, f in [
            ("precision", sk.precision_score), ("recall", sk.recall_score), ("f1", sk.f1_score),
            ("accuracy", sk.accuracy_score), ("balanced_accuracy", sk.balanced_accuracy_score),
            ("mcc", sk.matthews_corrcoef), ("kappa", sk.cohen_kappa_score)]},
        **{k: f(truth, p, sample_weight=weight) for k, f in [
            ("roc_auc", sk.roc_auc_score), ("average_precision", sk.average_precision_score),
            ("log_loss", sk.log_loss), ("brier", sk.brier_score_loss)]},
    }  # fmt: skip
    assert {key: result.metrics[key].value for key in expected} == approx(expected, abs=1e-11)
    assert result.confusion == approx(sk.confusion_matrix(truth, p >= 0.4, sample_weight=weight))


@pytest.mark.parametrize("has_subjects", [False, True])
def test_many_class_values_are_scikit_learns(has_subjects):
    truth, (p, _), weight, subject = drawn(1, 4)
    rows = rows_of(truth, [p], weight=weight, subject=subject if has_subjects else None)
    found, given = evaluate_model(rows, rows.models[0]).metrics, {"sample_weight": weight}
    expected = {
        "f1_macro": sk.f1_score(truth, p.argmax(1), average="macro", **given),
        "precision_weighted": sk.precision_score(truth, p.argmax(1), average="weighted", **given),
        "mcc": sk.matthews_corrcoef(truth, p.argmax(1), **given),
        "roc_auc": sk.roc_auc_score(truth, p, multi_class="ovr", **given),
        "top_2_accuracy": sk.top_k_accuracy_score(truth, p, **given),
        "log_loss": sk.log_loss(truth, p, **given),
    }
    assert {key: found[key].value for key in expected} == approx(expected, abs=1e-11)


def claims(rows):
    """Every rate, interval and p-value."""
    model, at = rows.models[0], 0.4 if rows.is_binary else None
    result, sites = evaluate_model(rows, model, at), np.arange(ROWS) % 3
    found = [result.metrics, result.per_class, compare(rows, (at, at))[0].differences]
    if not rows.sampling.is_plain:
        sites = Grouping(
            "site", np.where(model.scores.reshape(ROWS, -1)[:, 0] > 0.6, 0, sites), ("u", "v", "w")
        )
        found += [[test.p for test in scan_groups(rows, model, at, [sites]).spots]]
        found += [calibration(rows, model).p]
    if rows.is_binary and not rows.sampling.is_plain:
        choice = choose(rows, model, Objective("f1", Limits(min_recall=0.6)))
        found += [
            choice.chosen.threshold,
            choice.safe.threshold,
            choice.held_out,
            choice.about_as_good,
        ]
    return numbers(found)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("has_subjects", [False, True])
@pytest.mark.parametrize("factor", [1e-6, 1 / 3, 7e5])
def test_scaling_all_weights_changes_no_rate_and_no_interval(classes, has_subjects, factor):
    truth, chances, weight, subject = drawn(2, classes)
    subject = subject if has_subjects else None
    usual, scaled = (
        claims(rows_of(truth, chances, weight=weight * f, subject=subject)) for f in (1, factor)
    )
    assert scaled == approx(usual, rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
def test_weights_of_one_and_a_subject_for_each_row_change_nothing(classes):
    truth, chances, *_ = drawn(3, classes)
    expected = claims(rows_of(truth, chances))
    found = claims(rows_of(truth, chances, weight=np.ones(ROWS), subject=np.arange(ROWS)))
    assert found[: len(expected)] == approx(expected)


def test_copies_of_a_row_add_no_certainty():
    truth, (p, q), *_ = drawn(4)
    once = rows_of(truth, [p, q])
    copies = rows_of(truth.repeat(5), [p.repeat(5), q.repeat(5)], subject=np.arange(ROWS).repeat(5))
    found, expected = (evaluate_model(rows, rows.models[0]).metrics for rows in (copies, once))
    assert found["roc_auc"].se == approx(expected["roc_auc"].se)
    assert numbers(found) == approx(numbers(expected), abs=2e-3)


def test_the_auc_variance_is_obuchowskis():
    """By the formula for clustered data, from every pair of rows, where no subject spans classes."""
    truth, (p, _), _, subject = drawn(5)
    subject = subject * 2 + truth
    wins = (p[truth == 1, None] > p[truth == 0]) + 0.5 * (p[truth == 1, None] == p[truth == 0])
    variance = 0
    for own, placements in (
        (subject[truth == 1], wins.mean(1)),
        (subject[truth == 0], wins.mean(0)),
    ):
        sizes = np.bincount(own)
        subjects = sizes.sum() ** 2 / (sizes**2).sum()
        sums = np.bincount(own, placements - wins.mean())
        variance += subjects / (subjects - 1) * (sums**2).sum() / len(own) ** 2
    rows = rows_of(truth, [p], subject=subject)
    assert evaluate_model(rows, rows.models[0]).metrics["roc_auc"].se == approx(variance**0.5)


def test_a_rates_effective_size_is_the_one_that_has_its_variance():
    truth, (p, _), weight, subject = drawn(6)
    weight = 1.0 + (weight > 1)  # so even that no heavy case can be missing
    at_risk, caught = weight * truth, p >= 0.4
    recall = (at_risk * caught).sum() / at_risk.sum()
    variance = (np.bincount(subject, at_risk * (caught - recall)) ** 2).sum() / at_risk.sum() ** 2
    subjects = at_risk.sum() ** 2 / (np.bincount(subject, at_risk) ** 2).sum()
    totals = np.bincount(subject, weight)
    evenness = (totals**2).sum() ** 3 / (totals**4).sum() / totals.sum() ** 2
    freedom = subjects * evenness - 1
    size = recall * (1 - recall) / variance
    size *= freedom / (freedom + 1) * (1.959964 / t.ppf(0.975, freedom)) ** 2
    rows = rows_of(truth, [p], weight=weight, subject=subject)
    assert effective_sizes_at(rows.sweep(rows.models[0]), 0.4).of(
        "recall"
    ) * at_risk.sum() == approx(size, rel=1e-5)


@pytest.mark.parametrize("given", [("weight",), ("subject",), ("weight", "subject", "count")])
def test_the_stops_one_threshold_and_labels_agree_on_effective_sizes(given):
    truth, (p, _), weight, subject = drawn(7)
    columns = {"weight": weight, "subject": subject, "count": subject % 3 + 1}
    rows = rows_of(truth, [p], **{name: columns[name] for name in given})
    stops = model_stops(rows, rows.models[0])
    for at in (0, 3, 40, len(stops.threshold) - 1):
        threshold, expected = (
            stops.threshold[at],
            {key: each[at] for key, each in stops.size_ratio.items()},
        )
        assert effective_sizes_at(rows.sweep(rows.models[0]), threshold).overall == approx(
            expected, rel=1e-6
        )
        labels = (p >= threshold).astype(int)
        assert effective_sizes_of_labels(truth, labels, rows.sampling, 2).overall == approx(
            expected, rel=1e-6
        )


@pytest.mark.parametrize("has_subjects", [False, True])
def test_the_least_weighted_cost_is_found(has_subjects):
    truth, (p, _), weight, subject = drawn(8)
    loss = np.random.default_rng(0).gamma(2, 2, ROWS)
    costs = [(weight * np.where(p >= at, 1 - truth, truth * loss)).sum() for at in np.unique(p)]
    rows = rows_of(truth, [p], weight=weight, subject=subject if has_subjects else None)
    assert choose(
        rows, rows.models[0], Objective("cost", costs=Costs(fp=1, fn=loss))
    ).value == approx(min(costs))


def test_every_weighted_case_can_be_caught():
    truth, (p, _), weight, _ = drawn(9)
    rows = rows_of(truth, [p], weight=weight / 7)
    assert (
        choose(rows, rows.models[0], Objective("precision", Limits(min_recall=1))).chosen.counts.fn
        == 0
    )


def test_another_rate_of_positives_follows_bayes_rule():
    truth, scores = np.array([0, 0, 1, 1]), np.array([0.1, 0.9, 0.1, 0.9])
    rows = rows_of(truth, [scores], count=np.array([90, 10, 20, 80])).at_rate(0.01)
    assert evaluate_model(rows, rows.models[0]).metrics["precision"].value == approx(0.008 / 0.107)
    assert rows.total == approx(200)


def test_four_subjects_give_no_interval_and_no_verdict():
    truth, chances, _, subject = drawn(10)
    rows = rows_of(truth, chances, subject=subject % 4)
    result = evaluate_model(rows, rows.models[0])
    assert {each.low for each in result.metrics.values()} == {None}
    assert "too-few-subjects" in [note.code for note in result.notes]
    assert {(d.low, d.p) for d in compare(rows, (0.5, 0.5))[0].differences.values()} == {(None, 1)}
    assert choose(rows, rows.models[0], Objective("f1", Limits(min_recall=0.2))).safe is None


@pytest.mark.parametrize("key", ["roc_auc", "average_precision"])
def test_the_scale_of_the_weights_does_not_move_the_interval_of_a_perfect_ranking(key):
    truth, scores = np.arange(10) > 6, np.linspace(0.1, 0.9, 10)
    weight = np.random.default_rng(0).gamma(2, size=10)
    results = [evaluate(truth, scores, sample_weight=weight * k) for k in np.linspace(1, 3, 60)]
    assert np.ptp([result.models[0].metrics[key].low for result in results]) < 1e-9
