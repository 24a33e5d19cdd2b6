"""The rows behind a cell, and the story in a large matrix."""

import numpy as np
import pytest

from metrics.core import top_confusions
from metrics.core.predictions import answers, most_wrong_first, predicted, rows_in_cell
from metrics.reading.from_arrays import from_arrays


@pytest.mark.parametrize(
    ("actual", "answered", "expected"),
    [(0, 1, [2, 1]), (1, 0, [4, 3]), (1, 1, [6, 5]), (0, 0, [0])],
)
def test_two_class_cells_list_the_most_wrong_first(actual, answered, expected):
    predictions = from_arrays(
        [0, 0, 0, 1, 1, 1, 1], [0.2, 0.5, 0.9, 0.4, 0.1, 0.8, 0.6]
    ).predictions
    model = predictions.models[0]
    rows = rows_in_cell(predictions, predicted(model, 0.5), [actual], [answered])
    assert most_wrong_first(predictions, model, rows).tolist() == expected
    assert most_wrong_first(predictions, model, rows, most=1).tolist() == expected[:1]


def test_many_class_cells_and_confidence():
    scores = [[0.3, 0.5, 0.2], [0.05, 0.9, 0.05], [0.1, 0.7, 0.2], [0.1, 0.1, 0.8]]
    predictions = from_arrays([0, 0, 1, 2], scores).predictions
    model = predictions.models[0]
    rows = rows_in_cell(predictions, model.predicted, [0], [1])
    assert most_wrong_first(predictions, model, rows).tolist() == [1, 0]
    sure = answers(predictions, model)
    answered = sure.sweep(sure.models[0]).counts(0.7)
    assert (answered.tp, answered.fp) == (2, 1)


CONFUSION = np.array([[50, 0, 10, 0], [0, 1, 0, 19], [8, 0, 40, 0], [0, 3, 1, 30]])


def test_mixups_are_ranked_by_cases():
    assert top_confusions.most_common(CONFUSION, 2) == [
        top_confusions.Confusion(1, 3, 19, 0.95),
        top_confusions.Confusion(0, 2, 10, 1 / 6),
    ]
    assert top_confusions.rarely_found(CONFUSION) == [1]


def test_folding_loses_no_case():
    matrix = top_confusions.folded(CONFUSION, top_confusions.with_partners(CONFUSION, [1], 2))
    assert matrix.shown == [1, 3]
    assert matrix.counts.tolist() == [[1, 19, 0], [3, 30, 1], [0, 0, 108]]
    assert matrix.right_among_rest == 90


def test_confused_classes_become_neighbours():
    order = top_confusions.confused_side_by_side(CONFUSION)
    assert {frozenset(order[:2]), frozenset(order[2:])} == {frozenset({0, 2}), frozenset({1, 3})}
