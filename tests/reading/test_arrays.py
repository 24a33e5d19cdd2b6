"""Columns as the Python API receives them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import logit

import metrics


def results(*columns, **options):
    models = metrics.evaluate(*columns, **options).models
    return [(each.metrics["accuracy"].value, each.metrics["roc_auc"].value) for each in models]


def test_categorical_truth(two):
    words = np.array(["no", "yes"])[two.y].tolist()
    for truth in (
        pl.Series(words, dtype=pl.Categorical),
        pl.Series(words, dtype=pl.Enum(["yes", "maybe", "no"])),
        pd.Series(words, dtype="category"),
        pd.cut(pd.Series(two.y), 2),
    ):
        assert results(truth, two.p) == [two.expected]


@pytest.mark.parametrize("names", [["B", "C", "a"], ["c1", "c10", "c2"], ["c1", "c2", "c10"]])
def test_columns_in_natural_or_scikit_learns_order(three, names):
    assert results(np.array(names)[three.y], three.p) == [three.expected]


def test_columns_named_positive_and_negative(two):
    assert results(two.y, pd.DataFrame({"pos": two.p, "neg": 1 - two.p})) == [two.expected]


@pytest.mark.parametrize("names", [("rf", "svm"), ("old", "new")])
@pytest.mark.parametrize("scale", [np.asarray, logit])
def test_data_frame_of_models(two, names, scale):
    scores = pd.DataFrame(dict(zip(names, (scale(two.p), scale(two.q)), strict=True)))
    assert results(two.y, scores) == [two.expected, two.q_expected]


def test_data_frame_of_two_logits_is_one_model(two):
    scores = pd.DataFrame({"first": -two.margin / 2, "second": two.margin / 2})
    assert results(two.y, scores) == [two.expected]


def test_column_of_lists_and_one_hot_truth(three):
    assert results(three.one_hot, pd.Series(three.p.tolist())) == [three.expected]
    assert results(three.y, pl.Series(three.p.tolist())) == [three.expected]


def test_same_index_in_another_order_is_refused(two):
    with pytest.raises(metrics.InputError, match="reindex"):
        results(pd.Series(two.y), pd.Series(two.p).iloc[two.shuffle])


def test_another_index_is_matched_by_position(two):
    assert results(pd.Series(two.y, index=two.shuffle * 3), pd.Series(two.p)) == [two.expected]


def test_masked_scores_are_missing():
    assert results([0, 1, 1], np.ma.array([0.2, 0.9, 0.1], mask=[0, 0, 1])) == [(1, 1)]


@pytest.mark.parametrize(
    ("truth", "scores", "cause"),
    [
        ([0, 1], [[0.1, 0.9], [0.2]], "differ in length"),
        ([0, 1], pd.date_range("2020", periods=2), "not real numbers"),
        (pl.Series([[0, 1], [1, 1]]), [0.1, 0.9], "one column"),
    ],
)
def test_odd_shapes_and_types_are_named(truth, scores, cause):
    with pytest.raises(metrics.InputError, match=cause):
        results(truth, scores)


@pytest.mark.parametrize("dtype", [int, str, object])
def test_ids_as_predicted_labels_are_refused(dtype):
    ids = np.r_[0, 1, -9_000:-10]  # all but two look like codes for no answer
    with pytest.raises(metrics.InputError, match="the limit for classes"):
        metrics.evaluate(ids % 2, y_pred=ids.astype(dtype))
