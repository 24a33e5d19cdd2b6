"""The search against brute force, and its promises against seeded simulations."""

from typing import get_args

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import roc_curve

from metrics import InputError, choose_threshold
from metrics.core.choice import goal_curve
from metrics.core.curves import gain
from metrics.core.objective import Goal
from metrics.core.sweep import Sweep
from metrics.reading.from_arrays import from_arrays
from tests import reference

GOALS = [goal for goal in get_args(Goal) if goal != "triage"]  # see test_review_band.py


def measures(truth, scores, count, costs, beta, threshold):
    flagged = scores >= threshold
    cells = [(truth == t) & (flagged == f) for t in (0, 1) for f in (0, 1)]
    tn, fp, fn, tp = (int(count[cell].sum()) for cell in cells)
    prices = [costs.get(f"cost_{name}", 0) for name in ("tn", "fp", "fn", "tp")]
    return {
        "f1": (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp),
        "youden": tp / (tp + fn) - fp / (fp + tn),
        "accuracy": (tp + tn) / (tp + tn + fp + fn),
        "recall": tp / (tp + fn),
        "precision": tp / (tp + fp) if tp + fp else np.nan,
        "cost": sum(
            (count * cell * price).sum() for cell, price in zip(cells, prices, strict=True)
        ),
        "fpr": fp / (fp + tn),
        "flagged": tp + fp,
    }


def meets(found, limits):
    return all(
        found[name[4:]] >= limit if name.startswith("min") else found[name[4:]] <= limit
        for name, limit in limits.items()
    )


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("seed", range(24))
def test_the_search_equals_brute_force(goal, seed):
    truth, scores, rng = reference.random_problem(seed, most=60)
    scores = scores.astype(np.float32) if seed % 4 == 1 else scores
    count = rng.integers(1, 5, len(truth)) if seed % 2 else np.ones(len(truth), int)
    offered = {
        "min_recall": 0.6,
        "min_precision": 0.6,
        "max_fpr": 0.4,
        "max_flagged": int(count.sum()) // 2,
    }
    limits = {name: limit for name, limit in offered.items() if rng.random() < 0.3}
    prices = [1.0, 4.0, -0.5, rng.normal(1, 3, len(truth)).round(1), rng.integers(0, 3, len(truth))]
    costs = {f"cost_{name}": prices[rng.integers(5)] for name in ("tn", "fp", "fn", "tp")}
    beta = float(rng.choice([1, 2, 0.5]))

    def at(threshold):
        return measures(truth, scores, count, costs, beta, threshold)

    tried = [at(threshold) for threshold in [*np.unique(scores), np.inf]]
    possible = [each[goal] for each in tried if meets(each, limits)]
    options = {"goal": goal, "beta": beta, "count": count, **limits, **costs}
    if not possible:
        with pytest.raises(InputError, match="No threshold meets"):
            choose_threshold(truth, scores, **options)
        return
    choice = choose_threshold(truth, scores, **options)
    chosen = at(choice.chosen.threshold)
    assert meets(chosen, limits)
    best = min(possible) if goal == "cost" else np.fmax.reduce(possible)
    assert chosen[goal] == approx(best, nan_ok=True)
    assert choice.value == (None if np.isnan(best) else approx(best))
    assert choice.chosen.cost == approx(chosen["cost"])
    assert choice.about_as_good[0] <= choice.chosen.threshold <= choice.about_as_good[1]

    predictions = from_arrays(truth, scores, count=count).predictions
    curve = goal_curve(predictions, predictions.models[0], choice)
    drawn = [at(float(threshold)) for threshold in curve.threshold]
    assert curve.value == approx([each[goal] for each in drawn], nan_ok=True)
    assert curve.is_allowed.tolist() == [meets(each, limits) for each in drawn]


def test_impossible_limits_name_the_nearest_possible():
    with pytest.raises(InputError) as error:
        choose_threshold([1, 0, 1, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5], min_recall=1, max_flagged=3)
    assert "highest recall is 66.66% (min_recall=0.6666)" in str(error.value)
    assert "lowest number flagged is 5" in str(error.value)


def test_the_threshold_has_as_few_digits_as_reproduce_its_counts():
    assert choose_threshold([0, 0, 1, 1], [0.11, 0.2871, 0.3149, 0.9]).chosen.threshold == 0.3


def test_flagging_nothing_or_everything_can_win():
    truth, scores = [0, 1, 0, 1], [0.9, 0.6, 0.3, 0.1]
    assert choose_threshold(truth, scores, cost_fp=10, cost_fn=1).chosen.flagged == 0
    assert choose_threshold(truth, scores, cost_fp=1, cost_fn=10).chosen.flagged == 4


def binormal(rng, positives, negatives, separation):
    truth = np.repeat([1, 0], [positives, negatives])
    return truth, rng.normal(size=len(truth)) + separation * truth


def test_the_held_out_estimate_removes_most_of_the_flattery():
    rng = np.random.default_rng(0)
    flattery, error = [], []
    for _ in range(80):
        choice = choose_threshold(*binormal(rng, 40, 120, 1), goal="youden")
        true = norm.sf(choice.chosen.threshold - 1) - norm.sf(choice.chosen.threshold)
        flattery.append(choice.value - true)
        error.append(choice.held_out - true)
    assert np.mean(flattery) > 0.06
    assert abs(np.mean(error)) < 0.03


@pytest.mark.parametrize("floor", ["min_recall", "min_precision"])
def test_the_safe_threshold_holds_its_floor_95_times_in_100(floor):
    def holds(threshold):
        recall, alarms = norm.sf(threshold - 2), norm.sf(threshold)
        return (
            recall if floor == "min_recall" else 0.25 * recall / (0.25 * recall + 0.75 * alarms)
        ) >= 0.7

    rng = np.random.default_rng(1)
    read_options = []
    for _ in range(200):
        truth = rng.random(4_000) < 0.25
        read_options.append(
            choose_threshold(truth, rng.normal(size=4_000) + 2 * truth, **{floor: 0.7})
        )
    assert np.mean([holds(each.safe.threshold) for each in read_options]) >= 0.93
    if (
        floor == "min_precision"
    ):  # the plain choice sits on the floor, and fails about half the time
        assert np.mean([holds(each.chosen.threshold) for each in read_options]) < 0.65


def test_too_few_cases_promise_nothing():
    assert choose_threshold([0, 1, 1], [0.1, 0.8, 0.9], min_recall=0.9).safe is None


def test_ranking_by_expected_loss():
    truth, scores, value = [1, 1, 0, 0], [0.9, 0.3, 0.5, 0.1], [10, 1000, 10, 10]
    choice = choose_threshold(truth, scores, cost_fn=value, cost_fp=1, max_flagged=1)
    assert (choice.cost_of_nothing, choice.value, choice.cost_by_expected_loss) == (1010, 1000, 10)


def test_a_missing_cost_names_its_row():
    with pytest.raises(InputError, match=r"cost_fp.*row 2"):
        choose_threshold([1, 0], [0.9, 0.1], cost_fp=[3, None])


def test_gain_shares_out_a_tie():
    sweep = Sweep.of(np.array([1, 1, 0, 0], bool), np.array([0.9, 0.5, 0.5, 0.1]))
    assert gain(sweep, [0.25, 0.5, 0.75, 1]).tolist() == [0.5, 0.75, 1, 1]


@pytest.mark.parametrize("goal", ["youden", "recall", "cost"])
def test_the_search_stays_exact_when_the_positives_are_searched_a_run_at_a_time(goal):
    rng = np.random.default_rng(2)
    truth, scores = binormal(rng, 150_000, 150_000, 1)
    fpr, recall, _ = roc_curve(truth, scores, drop_intermediate=False)
    values = {
        "youden": recall - fpr,
        "recall": recall,
        "cost": -150_000 * (3 * (1 - recall) + 2 * fpr),
    }
    choice = choose_threshold(truth, scores, goal=goal, max_fpr=0.4, cost_fn=3, cost_fp=2)
    assert choice.value == approx(abs(values[goal][fpr <= 0.4].max()), rel=1e-12)
