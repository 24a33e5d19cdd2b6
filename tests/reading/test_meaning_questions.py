"""The values settle what they can, and each question that remains has usable answers."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import accuracy_score, roc_auc_score

from metrics import InputError, Question, evaluate
from metrics.reading.dataset import Source, interpret, load
from metrics.reading.options import ReadOptions


def asked(path, **read_options):
    with pytest.raises(Question) as raised:
        interpret(load([Source(path.name, path)]), ReadOptions(**read_options))
    return raised.value.option, raised.value.answers


@pytest.mark.parametrize("names", [(1, 2), (2, 1), ("oak", "elm"), ("elm", "oak")])
def test_the_labels_tell_whose_score_it_is(two, save, read, names):
    names = np.array(names)
    path = save({"actual": names[two.y], "predicted": names[two.label], "probability": two.p})
    found = read(path)
    assert (found.positive, found.results) == (str(names[1]), [two.expected])
    other = read(path, "--positive", names[0])
    assert (other.results, "score-of-other-class" in other.notes) == ([two.expected], True)


@pytest.mark.parametrize("order", [[1, 2, 0], [0, 2, 1], [2, 1, 0]])
def test_a_shuffled_matrix_beside_indexes_is_a_question(three, order):
    with pytest.raises(Question) as raised:
        evaluate(three.y, three.p[:, order])
    assert raised.value.answers == (",".join(map(str, order)), "0,1,2")
    found = [evaluate(three.y, three.p[:, order], classes=each) for each in raised.value.answers]
    assert [each.models[0].metrics["accuracy"].value for each in found] == pytest.approx(
        [three.accuracy, accuracy_score(three.y, three.p[:, order].argmax(1))]
    )


def test_two_swapped_columns_are_a_question_unless_reversed(two):
    scores = np.column_stack([two.p, 1 - two.p])
    with pytest.raises(Question, match="classes="):
        evaluate(two.y, scores)
    found = evaluate(two.y, scores, reverse=True).models[0].metrics["roc_auc"].value
    assert found == pytest.approx(roc_auc_score(two.y, two.p))


@pytest.mark.parametrize(("classes", "rows"), [(3, 12), (3, 300), (10, 100), (50, 200)])
def test_a_useless_model_is_no_question(classes, rows):
    random = np.random.default_rng(0)
    for _ in range(5):
        evaluate(np.arange(rows) % classes, softmax(random.normal(size=(rows, classes)), axis=1))


def test_a_lone_confidence_can_be_either(two, save, read):
    path = save({"y_true": two.y, "confidence": two.confidence, "said": two.label})
    alone = {"score": ("confidence",), "predicted": ()}
    assert asked(path, **alone) == ("score_kind", ("confidence", "positive"))
    assert asked(path, **alone, score_kind="confidence") == ("predicted", ("said",))
    assert read(path, "--score-kind", "confidence", "--predicted", "said").results == [two.expected]


def test_labels_that_share_nothing_are_never_offered_as_written(two, three, save):
    pets = three.names
    path = save({"y": pets[three.y], "a": two.flag, "b": three.label, "c": pets[three.label]})
    assert asked(path, truth="y", predicted=("a",), score=()) == ("predicted", ("c",))
    assert asked(path, truth="y", predicted=("b",), score=()) == (
        "coding",
        ("in-order", "reversed"),
    )


def test_a_regression_offers_the_other_truths(two, save):
    age = np.random.default_rng(0).integers(18, 90, len(two.y))
    columns = {"actual": age, "predicted": age + np.where(two.flag, 2, -3)}
    with pytest.raises(InputError, match="regression") as raised:
        interpret(load([Source("p.csv", save(columns))]), ReadOptions())
    assert not isinstance(raised.value, Question)
    path = save(columns | {"smoker": two.y, "smoker_pred": two.label})
    assert asked(path, predicted=("predicted",), score=()) == ("truth", ("smoker", "actual"))


def test_the_order_of_listed_labels_makes_no_class(write, read):
    rows = 'a|b,b|a\na,a\nb,b\nb|c,c\n"c, b",b|c\n,\na,\n'
    found = read(write(f"y_true,y_pred\n{rows}"), "--label", "none")
    assert (found.rows, found.results[0][0]) == (7, pytest.approx(5 / 7))  # "," has no label


@pytest.mark.parametrize("rows", [3_000, 50_000])
def test_many_combinations_of_a_few_labels(save, read, rows):
    random, tags = np.random.default_rng(0), np.array([f"t{n}" for n in range(16)])
    actual = random.random((rows, 16)) < 0.5
    given = actual ^ (random.random((rows, 16)) < 0.1)
    cells = [["|".join(tags[row]) for row in each] for each in (actual, given)]
    found = read(save(dict(zip(("y_true", "y_pred"), cells, strict=True))), "--label", "t3")
    assert found.results[0][0] == pytest.approx(accuracy_score(actual[:, 3], given[:, 3]))
