"""The same columns give one result, or one question, from a file and from Python."""

import inspect
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, brier_score_loss, roc_auc_score

import metrics
from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.analysis.results import evaluation_of
from metrics.reading.dataset import Source, load

ROWS = 150
PETS = np.array(["cat", "dog", "fox"])


def layouts(seed):
    """By name: the truth, the score columns, the predicted labels, and options."""
    random = np.random.default_rng(seed)
    y = (random.random(ROWS) < 0.35).astype(int)
    margin = random.normal(size=ROWS) + 2 * y - 1
    p, q = expit(margin), expit(margin + random.normal(size=ROWS))
    label, top, words = (p >= 0.5).astype(int), np.maximum(p, 1 - p), np.array(["ok", "fraud"])
    k = random.integers(0, 3, ROWS)
    logits = random.normal(size=(ROWS, 3)) + 2 * np.eye(3)[k]
    chance = softmax(logits, axis=1)
    shuffled, gaps = chance[:, [1, 2, 0]], random.random((2, ROWS)) < 0.1
    cased = np.where(gaps[0], np.char.upper(PETS[k]), PETS[k])
    low = (p >= 0.7).astype(int)

    def named(names, values):
        return dict(zip(names.split(), values.T, strict=True))

    def layout(truth, scores, labels=None, **options):
        return truth, scores, labels, options

    return {
        "two classes": layout(y, {"y_score": p}),
        "threshold": layout(words[y], {"y_score": p}, threshold=0.3),
        "raw": layout(y, {"margin": margin}),
        "reversed": layout(y, {"y_score": 1 - p}, reverse=True),
        "other class": layout(words[y], {"p_ok": 1 - p}),
        "contradicted guess": layout(PETS[y], {"y_score": 1 - p}),
        "both classes": layout(words[y], {"p_fraud": p, "p_ok": 1 - p}),
        "labels": layout(y, {}, label),
        "other codes": layout(y, {}, label + 1),
        "other codes, settled": layout(y, {}, label + 1, coding="in-order"),
        "spellings": layout(cased, {}, PETS[chance.argmax(1)]),
        "spellings, settled": layout(cased, {}, PETS[chance.argmax(1)], spelling="merge"),
        "score and labels": layout(y, {"y_score": p}, label),
        "confidence": layout(y, {"confidence": top}, label),
        "confidence in percent": layout(y, {"confidence": 100 * top}, label),
        "confidence alone": layout(y, {"confidence": top}),
        "folded score": layout(y, {"y_score": top}),
        "confidence or not": layout(y, {"y_score": np.where(low, p, 1 - p)}, low),
        "confidence, stated": layout(y, {"y_score": top}, label, score_kind="confidence"),
        "missing": layout(np.where(gaps[0], np.nan, y), {"y_score": np.where(gaps[1], np.nan, p)}),
        "percent": layout(y, {"probability": 100 * p}),
        "0 to 100": layout(y, {"y_score": 100 * p}),
        "models": layout(y, {"rf_prob": p, "svm_prob": 100 * q}),
        "numbered models": layout(y + 1, {"score_1": p, "score_2": q}, positive="2"),
        "many": layout(PETS[k], named("p_fox p_cat p_dog", chance[:, [2, 0, 1]])),
        "many by order": layout(PETS[k], named("p1 p2 p3", chance)),
        "many numbered from 1": layout(k, named("p1 p2 p3", chance)),
        "many named by columns": layout(k, named("p_cat p_dog p_fox", chance)),
        "many shuffled": layout(PETS[k], named("p1 p2 p3", shuffled)),
        "many, stated": layout(PETS[k], named("p1 p2 p3", shuffled), classes=("dog", "fox", "cat")),
        "many in one cell": layout(PETS[k], {"y_score": chance.tolist()}),
        "many in one cell, shuffled": layout(PETS[k], {"y_score": shuffled.tolist()}),
        "many in percent": layout(k, named("p0 p1 p2", 100 * chance)),
        "many with confidence": layout(k, {"confidence": chance.max(1)}, chance.argmax(1)),
        "one of many": layout(PETS[k], named("cat dog fox", chance), positive="dog"),
        "logits": layout(k, named("logit_0 logit_1 logit_2", logits)),
        "logits by name": layout(k, named("logit_0 logit_1 logit_2", expit(logits))),
        "logits, stated": layout(k, named("s0 s1 s2", expit(logits)), score_kind="logits"),
    }


QUESTIONS = {
    "contradicted guess": "positive",
    "other codes": "coding",
    "spellings": "spelling",
    "confidence alone": "score_kind",
    "confidence or not": "score_kind",
    "many shuffled": "classes",
    "many in one cell, shuffled": "classes",
}


def outcome(compute):
    """Without a lone model's name, or the last digits, which the layout in memory can move."""
    try:
        text = json.dumps(compute().to_dict())
        found = json.loads(text, parse_float=lambda number: round(float(number), 10))
    except metrics.Question as question:
        return question.option, question.answers
    if "notes" in found:
        found["notes"] = [note["code"] for note in found["notes"]]
    if len(found.get("models", ())) == 1:
        del found["models"][0]["name"]
    return found


def both_ways(layout, extra, for_file, for_python):
    truth, scores, labels, options = layout
    frame = pd.DataFrame({"y_true": truth, **scores, **extra})
    y_score = frame[list(scores) if len(scores) > 1 else next(iter(scores))] if scores else None
    if list(scores) == ["y_score"]:
        y_score = np.array(scores["y_score"])
    if labels is not None:
        frame["y_pred"] = labels
    table = load([Source("p.csv", frame.to_csv(index=False).encode())])
    request = request_from({"truth": "y_true", "score": tuple(scores)} | options | for_file)
    keywords = {"y_true": truth, "y_score": y_score, "y_pred": labels} | options | for_python
    return lambda: analyse(table, request), keywords


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", layouts(0))
def test_one_evaluation(name, seed):
    random = np.random.default_rng(seed)
    extra = {
        "7": random.choice(["north", "south", ""], ROWS),
        "age": random.normal(40, 9, ROWS).round(1).astype(str),
        "n": random.integers(0, 4, ROWS),
    }
    for_file, for_python = [
        ({"count": "none"}, {}),
        ({"count": "n"}, {"count": extra["n"]}),
        ({"count": "none", "by": ("7", "age")}, {"by": {7: extra["7"], "age": extra["age"]}}),
    ][seed]
    analysis, keywords = both_ways(layouts(seed)[name], extra, for_file, for_python)
    found = outcome(lambda: metrics.evaluate(**keywords))
    assert found == outcome(lambda: evaluation_of(analysis()))
    assert (found[0] if isinstance(found, tuple) else None) == QUESTIONS.get(name)


@pytest.mark.parametrize("name", ["two classes", "missing", "percent", "one of many"])
def test_one_choice_by_costs(name):
    amount = np.random.default_rng(4).gamma(2, 20, ROWS)
    analysis, keywords = both_ways(
        layouts(4)[name],
        {"amount": amount},
        {"cost_fn": "amount", "cost_fp": "5"},
        {"cost_fn": amount, "cost_fp": 5},
    )
    assert metrics.choose_threshold(**keywords).to_dict() == analysis().choice.to_dict()


def test_percentages_keep_their_brier_score(two):
    for scores in (pd.Series(100 * two.p, name="prob"), {"probability": 100 * two.p}):
        brier = metrics.evaluate(two.y, scores).models[0].metrics["brier"].value
        assert brier == pytest.approx(brier_score_loss(two.y, two.p))


def test_a_questions_answer_can_be_passed_as_it_is(three):
    truth, scores = three.names[three.y], three.p[:, [1, 2, 0]]
    with pytest.raises(metrics.Question) as asked:
        metrics.evaluate(truth, scores)
    settled = metrics.evaluate(truth, scores, **{asked.value.option: asked.value.answers[0]})
    assert settled.models[0].metrics["accuracy"].value == pytest.approx(three.accuracy)


def test_digits_that_scikit_learn_sorted_as_text():
    random = np.random.default_rng(5)
    names, k = np.array(sorted(map(str, range(12)))), random.integers(0, 12, 600)
    chance = softmax(random.normal(size=(600, 12)) + 2 * np.eye(12)[k], axis=1)
    found = metrics.evaluate(names[k], chance).models[0].metrics["accuracy"].value
    assert found == pytest.approx(accuracy_score(k, chance.argmax(1)))


def test_an_index_picks_one_of_many_named_columns(three):
    found = metrics.evaluate(three.y, pd.DataFrame(three.p, columns=PETS), positive=2)
    expected = roc_auc_score(three.y == 2, three.p[:, 2])
    assert found.models[0].metrics["roc_auc"].value == pytest.approx(expected)


def test_columns_whose_names_clash_or_look_like_numbers():
    by = {1: list("aabb"), "1": list("cddd"), "cost_fn": list("eeee")}
    groups = metrics.by_group([0, 1, 0, 1], [0.1, 0.9, 0.4, 0.6], by=by)
    assert [(g.value, g.rows) for g in groups] == list(zip("abcde", [2, 2, 1, 3, 4], strict=True))


FUNCTIONS = [
    getattr(metrics, name)
    for name in metrics.__all__
    if name.islower() and name not in ("report", "check")  # those take no arrays
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_mistyped_keyword_names_the_function(function):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\) got an unexpected keyword"):
        function([0, 1], [0.1, 0.9], postive=1)


def test_messages_name_only_keywords_that_every_function_has():
    said = []
    for layout in layouts(0).values():
        keywords = both_ways(layout, {}, {}, {})[1]
        for more in ({}, {"reverse": True}, {"score_kind": "confidence"}, {"positive": "owl"}):
            try:
                said += [note.text for note in metrics.evaluate(**keywords | more).notes]
            except metrics.InputError as error:
                said.append(str(error))
    text = " ".join(said)
    named = set(re.findall(r"(\w+)=", text))
    assert "--" not in text
    assert named >= {"positive", "classes", "reverse", "spelling", "coding", "score_kind"}
    assert all(named <= inspect.signature(each).parameters.keys() for each in FUNCTIONS)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"spelling": "same"}, "spelling= must be 'merge' or 'keep'"),
        ({"cost_fn": "amount"}, "cost_fn= must be a number, or a column's values"),
        ({"cost_fn": [1, None]}, "'cost_fn', row 2, is missing"),
        ({"cost_fn": [1]}, "'cost_fn' has 1 rows"),
    ],
)
def test_bad_values_are_named(keywords, cause):
    with pytest.raises(metrics.InputError, match=cause):
        metrics.choose_threshold([0, 1], [0.1, 0.9], **keywords)
