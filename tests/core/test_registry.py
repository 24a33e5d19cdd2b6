"""What holds for every entry of the registry, and what a new entry gets without more code."""

import numpy as np
import pytest
from pytest import approx

from metrics import compare, evaluate
from metrics.core import evaluation, registry
from metrics.core.influence import auc_influence
from metrics.core.intervals import Estimate
from metrics.core.ranking import ONE_CLASS, roc_auc
from metrics.core.registry import METRICS, Metric
from tests import reference


@pytest.mark.parametrize(
    ("task", "problem"),
    [("binary", reference.random_problem), ("multiclass", reference.random_multiclass)],
)
def test_results_and_baselines_have_the_metrics_of_their_task(task, problem):
    result = evaluate(*problem(0)[:2])
    expected = {metric.key for metric in METRICS if metric.task in ("any", task)}
    expected -= {f"top_{k}_accuracy" for k in range(len(result.classes), 6)}
    assert result.models[0].metrics.keys() == expected
    assert all(baseline.keys() == expected for baseline in result.baselines.values())


@pytest.mark.parametrize("key", [metric.key for metric in METRICS if metric.of_sweep])
@pytest.mark.parametrize("seed", range(4))
def test_a_ranking_metric_depends_only_on_the_order_of_the_scores(key, seed):
    truth, scores, _ = reference.random_problem(seed)
    ranks = np.unique(scores, return_inverse=True)[1] - 3.5
    before, after = (evaluate(truth, each).models[0].metrics[key] for each in (scores, ranks))
    assert after.to_dict() == approx(before.to_dict())


@pytest.fixture
def register(monkeypatch):
    """Add a metric with the AUC's value, and only the given fields."""

    def add(**fields):
        metric = Metric(
            "new", "New", "", "binary", of_sweep=lambda s: Estimate(roc_auc(s).value), **fields
        )
        monkeypatch.setitem(registry.BY_KEY, metric.key, metric)
        for module in (registry, evaluation):
            monkeypatch.setattr(module, "METRICS", (*METRICS, metric))

    return add


def two_models():
    rng = np.random.default_rng(0)
    truth = rng.random(400) < 0.5
    return truth, {name: rng.normal(size=400) + truth for name in "ab"}


def test_a_function_of_the_sweep_is_all_that_a_metric_needs(register):
    register()
    result = evaluate(*two_models())
    assert result.models[0].metrics["new"].value == result.models[0].metrics["roc_auc"].value
    assert result.baselines["random"]["new"].why == "it has no baseline"
    assert "new" not in result.comparisons[0].differences
    assert evaluate([0, 1], y_pred=[0, 1]).models[0].metrics["new"].value is None
    assert evaluate([1, 1], [0.2, 0.9]).models[0].metrics["new"].why == ONE_CLASS


def test_an_influence_function_gives_a_paired_test(register):
    register(influence=auc_influence)
    differences = compare(*two_models())[0].differences
    assert differences["new"].to_dict() == approx(differences["roc_auc"].to_dict())


def test_a_per_class_metric_is_of_each_class_against_the_rest(register):
    register(is_per_class=True)
    for of_class in evaluate(*reference.random_multiclass(0)[:2]).models[0].per_class.values():
        assert of_class["new"].value == of_class["roc_auc"].value
