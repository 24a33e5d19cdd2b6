"""Every role rule has a table that is read rightly with it, and wrongly without it."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from metrics.core.messages import Question
from metrics.reading.dataset import ReadOptions, Source, interpret, load
from metrics.reading.joins.subjects import REPEATS
from metrics.reading.roles import (
    design_rules,
    first_rules,
    indicators,
    name_rules,
    truth_rules,
    value_rules,
)
from metrics.reading.roles.guessing import find_layout

TABLES = [
    each.RULES
    for each in (first_rules, design_rules, indicators, truth_rules, name_rules, value_rules)
]
CODES = [rule.code for table in TABLES for rule, _ in table.rows]
PETS = np.array(["cat", "dog", "fox"])


@pytest.fixture(scope="module")
def d(two, three):
    """Two classes: truth y, scores p and q with labels a and b. Three: truth k, scores P, labels g."""
    random = np.random.default_rng(5)
    return SimpleNamespace(
        **{"y": two.y, "p": two.p, "q": two.q, "a": two.label, "b": two.q_label, "m": two.margin},
        **{"k": three.y, "P": three.p, "L": three.logits, "g": three.label},
        sure=two.confidence,
        noise=two.feature,
        flag=two.flag,
        shuffled=two.shuffle,
        g2=np.where(random.random(120) < 0.7, three.y, random.integers(0, 3, 120)),
        other=random.integers(0, 3, 120),
        second=three.p.argsort(1)[:, 1],
        prose=[f"note number {n}" for n in range(120)],
    )


def spread(pattern, rows, names=PETS):
    return {pattern.format(name): rows[:, at] for at, name in enumerate(names)}


def lists(rows):
    return [json.dumps(row) for row in rows.tolist()]


# By rule: the table (or files by name), what should be read, and perhaps the user's choices.
# "truth | score+labels, ... | ~unused but named", or "?option: answers".
EXAMPLES = {
    "count-chosen": (lambda d: {"y": d.y, "p": d.p, "k": d.k}, "y | p | count k", {"count": "k"}),
    "truth-chosen": (lambda d: {"y": d.flag, "u": d.y, "p": d.p}, "u | p", {"truth": "u"}),
    "score-chosen": (lambda d: {"y": d.y, "p": d.p, "u": d.q}, "y | u", {"score": ("u",)}),
    "predicted-chosen": (lambda d: {"y": d.y, "u": d.a, "v": d.b}, "y | +v | ~u", {"predicted": ("v",)}),
    "identifies-rows": (lambda d: {"row": np.arange(120), "y": d.y, "u": d.m}, "y | u"),
    "split-chosen": (lambda d: {"y": d.y, "p": d.p, "k": d.k}, "y | p | split k", {"split": "k"}),
    "weight-chosen": (lambda d: {"y": d.y, "u": d.p, "v": d.q}, "y | u | weight v", {"weight": "v"}),
    "subject-chosen": (lambda d: {"y": d.y, "p": d.p, "k": d.k}, "y | p | subject k", {"subject": "k"}),
    "names-the-parts": (
        lambda d: {"ill": d.y, "p": d.p, "kind": np.where(d.flag, "Train", "hold-out")},
        "ill | p | split kind",
    ),
    "marks-one-part": (lambda d: {"ill": d.y, "is_train": d.flag, "p": d.p}, "ill | p | split is_train"),
    "numbers-the-parts": (lambda d: {"ill": d.y, "p": d.p, "split": np.arange(len(d.y)) % 5 // 4}, "ill | p | split split"),
    "named-as-weights": (lambda d: {"y": d.y, "p": d.p, "case_wts": d.noise}, "y | p | weight case_wts"),
    "weights-not-in-use": (lambda d: {"y": d.y, "p": d.p, "sample_weight": 6 - 5 * d.y + d.noise}, "y | p", {"weight": "none"}),
    "one-hot": (
        lambda d: spread("true_{}", np.eye(3, dtype=int)[d.k]) | spread("p_{}", d.P),
        "true_cat true_dog true_fox | p_cat p_dog p_fox",
    ),
    "label-on-show": (
        lambda d: {"true_u": d.y, "true_v": d.flag, "prob_u": d.p, "prob_v": d.noise},
        "true_u | prob_u",
    ),
    "named-as-output": (lambda d: {"ill": d.y, "prediction": d.a}, "ill | +prediction"),
    "named-as-record": (lambda d: {"ill": d.y, "fold": d.flag, "score": d.p}, "ill | score"),
    "free-text": (lambda d: {"reference": d.prose, "ill": d.y, "score": d.p}, "ill | score"),
    "marks-right-answers": (
        lambda d: {"matches_truth": d.y == d.a, "ill_label": d.y, "pred": d.a},
        "ill_label | +pred",
    ),
    "cut-from-own-score": (lambda d: {"u": d.a, "u_prob": d.p, "died": d.y}, "died | u_prob+u"),
    "holds-no-classes": (lambda d: {"label": d.y, "p": d.p, "actual": 99 * d.noise}, "label | p"),
    "plainly-named": (lambda d: {"y_true": d.y, "y_pred": d.a + 1, "class": d.flag + 1}, "y_true | +y_pred"),
    "models-own-answer": (lambda d: {"ill": d.y, "label": d.a, "score": d.p}, "ill | score+label"),
    "label-beside-the-truth": (lambda d: {"true_pet": d.k, "label": d.g}, "true_pet | +label"),
    "named-at-all": (lambda d: {"target": PETS[d.k], "u": d.other, "pred": d.g}, "target | +pred"),
    "fits-the-output": (lambda d: {"class": PETS[d.k], "ill_label": d.y, "pred": d.a}, "ill_label | +pred"),
    "named-best": (lambda d: {"target": d.y, "age_class": d.flag, "p": d.p}, "target | p"),
    "in-the-truth-file": (
        lambda d: [("submission", {"ill": d.a}), ("solution", {"ill": d.y})],
        "solution: ill | +submission: ill",
    ),
    "not-a-runner-up": (lambda d: {"label": d.k, "pred": d.g, "class": d.second}, "label | +pred"),
    "scores-name-its-classes": (
        lambda d: {"ward": d.other, "pet": PETS[d.k]} | spread("{}", d.P),
        "pet | cat dog fox",
    ),
    "quoted-by-an-output": (lambda d: {"ill": d.y, "old": d.flag, "P (ill=yes)": d.p}, "ill | P (ill=yes)"),
    "beside-the-output": (lambda d: {"old": d.flag, "ill": d.y, "pred": d.a}, "ill | +pred"),
    "same-in-other-codes": (lambda d: {"label": PETS[d.y], "target": d.y, "p": d.p}, "label | p"),
    "given-by-people": (lambda d: {"bot_label": d.g, "human_label": d.k}, "human_label | +bot_label"),
    "several-could-be": (lambda d: {"u": d.y, "v": d.flag, "p": d.p}, "?truth: u v"),
    "name-against-values": (lambda d: {"class": PETS[d.k], "ill": d.y, "p": d.p}, "?truth: ill class"),
    "answer-with-its-confidence": (lambda d: {"label": d.a, "score": d.sure}, "?truth: label"),
    "rests-on-nothing": (lambda d: {"side": PETS[d.flag], "score": d.p}, "?truth: side"),
    "truth-by-name": (lambda d: {"actual": d.y, "p": d.p}, "actual | p"),
    "truth-by-values": (lambda d: {"krank": d.y, "p": d.p}, "krank | p"),
    "no-score-chosen": (lambda d: {"y": d.y, "p": d.p, "pred": d.a}, "y | +pred", {"score": ()}),
    "no-predicted-chosen": (lambda d: {"y": d.y, "p": d.p, "pred": d.a}, "y | p", {"predicted": ()}),
    "of-another-label": (
        lambda d: {"true_u": d.y, "true_v": d.flag, "prob_u": d.p, "prob_v": d.noise},
        "true_u | prob_u",
        {"label": "u"},
    ),
    "of-another-task": (
        lambda d: {"gold_u": d.k, "gold_v": d.other, "pred_u_svm": d.g, "pred_v_svm": d.other},
        "gold_u | +pred_u_svm | ~pred_v_svm",
        {"truth": "gold_u"},
    ),
    "runner-up": (lambda d: {"y": d.k, "pred": d.g, "second_pred": d.second}, "y | +pred"),
    "logits-beside-probabilities": (
        lambda d: {"y": PETS[d.k]} | spread("logit_{}", d.L) | spread("p_{}", d.P),
        "y | p_cat p_dog p_fox",
    ),
    "score-per-class": (lambda d: {"y": PETS[d.k]} | spread("{}", d.P), "y | cat dog fox"),
    "list-of-scores": (lambda d: {"y": d.k, "u": lists(d.P)}, "y | u"),
    "logit-per-class": (
        lambda d: {"y": d.k, "pred": d.g} | spread("logit_{}", d.L, "uvw"),
        "y | logit_u logit_v logit_w+pred",
    ),
    "about-another-score": (lambda d: {"y": d.y, "prob": d.p, "prob_lower": d.p * d.q}, "y | prob | ~prob_lower"),
    "record-about-rows": (lambda d: {"y": d.y, "p": d.p, "prediction_time": 9 * d.noise}, "y | p"),
    "named-and-fitting": (lambda d: {"y": d.y, "pred_u": d.a, "pred_v": d.b}, "y | +pred_u, +pred_v"),
    "named-in-other-codes": (
        lambda d: {"y": d.y, "odd_score": -d.m, "odd_prediction": 1 - 2 * d.a},
        "y | odd_score+odd_prediction",
    ),
    "top-scores": (
        lambda d: {"y": d.k, "pred": d.g, "probs": lists(np.sort(d.P)[:, ::-1])},
        "y | +pred | ~probs",
    ),
    "named-as-truth": (lambda d: {"y": d.y, "p": d.p, "prob_true_class": abs(1 - d.y - d.p)}, "y | p"),
    "score-in-words": (lambda d: {"y": d.y, "pred": d.a, "confidence": PETS[d.other]}, "y | +pred"),
    "repeats-the-class-scores": (
        lambda d: {"y": d.y, "rf_p_0": 1 - d.p, "rf_p_1": d.p, "rf_confidence": d.sure},
        "y | rf_p_0 rf_p_1",
    ),
    "constant-beside-labels": (lambda d: {"y": d.k, "pred": d.g, "model_f1": 0.81}, "y | +pred | ~model_f1"),
    "not-a-confidence": (lambda d: {"y": d.k, "pred": d.g, "score": 9 * d.noise}, "y | +pred | ~score"),
    "rates-the-answers": (lambda d: {"y": d.y, "pred": d.a, "confidence": d.other + 1}, "y | +pred | ~confidence"),
    "unrelated-to-the-answers": (
        lambda d: {"y": d.y, "pred": d.flag, "rain_probability": d.noise},
        "y | +pred | ~rain_probability",
    ),
    "sureness-or-prior": (lambda d: {"y": d.y, "p": d.p, "prior_prob": d.noise}, "y | p | ~prior_prob"),
    "named-as-score": (lambda d: {"y": d.y, "pred": d.b, "probability": d.p}, "y | probability+pred"),
    "named-like-a-score": (lambda d: {"y": d.y, "new_score": d.p, "old_score": d.q}, "y | new_score, old_score"),
    "named-like-its-rival": (lambda d: {"y": d.y, "score": d.p, "score_neu": d.q}, "y | score, score_neu"),
    "derived-score": (lambda d: {"y": d.y, "logit": d.m, "prob": d.p}, "y | prob"),
    "copies-the-truth": (lambda d: {"y_true": d.y, "label": d.y, "p": d.p}, "y_true | p"),
    "labels-of-a-score": (lambda d: {"y": d.y, "rf": d.b, "rf_prob": d.p}, "y | rf_prob+rf"),
    "called-a-label": (lambda d: {"y_true": d.y, "label": d.b, "p": d.p}, "y_true | p+label"),
    "given-by-the-scores": (lambda d: {"y": d.y, "p": d.p, "alert": d.p > 0.7}, "y | p+alert"),
    "label-of-a-confidence": (
        lambda d: {"y_true": PETS[d.k], "u": PETS[d.g], "confidence": d.P.max(1)},
        "y_true | confidence+u",
    ),
    "holds-the-classes": (lambda d: {"y": d.k, "u": d.g, "v": d.g2, "ward": d.other}, "y | +u, +v"),
    "gives-the-labels": (lambda d: {"y": d.y, "pred": d.a, "u": d.p}, "y | u+pred"),
    "confidence-in-the-labels": (lambda d: {"y": d.k, "pred": d.g, "u": d.P.max(1)}, "y | u+pred"),
    "labels-in-their-own-file": (
        lambda d: [("t", {"y": d.y}), ("one", {"prob": d.q}), ("two", {"u": d.a})],
        "y | prob, +u",
    ),
    "alone-in-its-file": (
        lambda d: [("t", {"y": d.y}), ("one", {"u": d.m}), ("two", {"v": d.q})],
        "y | u, v",
    ),
    "only-possible-score": (lambda d: {"y": d.y, "age": d.other + 30, "u": d.p}, "y | u"),
    "among-named-models": (lambda d: {"y": d.y, "xgb": d.p, "mine": d.q}, "y | xgb, mine"),
    "of-a-model-not-chosen": (
        lambda d: {"y": d.y, "rf_p": d.p, "rf_pred": d.a, "svm_p": d.q, "svm_pred": d.b},
        "y | svm_p+svm_pred",
        {"score": ("svm_p",)},
    ),
    "which-score": (lambda d: {"y": d.y, "u": d.p, "v": d.q}, "?score: u v"),
    "which-labels": (lambda d: {"y": d.y, "u": d.a, "v": d.flag}, "?predicted: u v"),
    "repeats-the-score": (lambda d: {"y": d.y, "p": d.p, "u": d.p**2}, "y | p"),
    "could-be-an-output": (lambda d: {"y": d.y, "p": d.p, "u": d.q, "v": d.noise}, "y | p | ~u"),
}  # fmt: skip

# Further tables that a rule must get right, in the same form.
MORE = {
    "0/1 columns that all agree with the truth": (
        lambda d: {"y": d.y, "u": d.a, "v": d.p > 0.4, "ward": PETS[d.other]}, "y | +u, +v",
    ),
    "0/1 columns beside a named model": (
        lambda d: {"svm": d.b, "final": d.a, "male": d.flag, "y": d.y}, "y | +svm, +final",
    ),
    "an unnamed truth beside named models": (lambda d: {"svm": d.g, "tone": d.k, "rf": d.g2}, "tone | +svm, +rf"),
    "a mark of right answers is not offered": (
        lambda d: {"u": d.k, "v": d.g, "w": d.k == d.g}, "?truth: u v",
    ),
    "two tasks whose truths have plain names": (
        lambda d: {"hue": d.k, "size": d.other, "hue_pred": d.g, "size_pred": d.other},
        "hue | +hue_pred | ~size_pred",
        {"truth": "hue"},
    ),
    "two logits beside their softmax": (
        lambda d: {"y": d.y, "logit_safe": -d.m / 2, "logit_toxic": d.m / 2, "p_new": d.p}, "y | p_new",
    ),
    "two logits beside another model": (
        lambda d: {"y": d.y, "logit_safe": -d.m / 2, "logit_toxic": d.m / 2, "rf_prob": d.q},
        "y | logit_safe logit_toxic, rf_prob",
    ),
    "a constant baseline": (
        lambda d: {"y": d.y, "baseline_score": 0.3, "rf_score": d.p, "pred": d.a},
        "y | baseline_score, rf_score+pred",
    ),
    "a generated text and its score": (lambda d: {"prediction": d.prose, "y": d.y, "score": d.p}, "y | score"),
    "a p-value": (lambda d: {"y": d.y, "prob": d.p, "p_value": d.noise}, "y | prob | ~p_value"),
    "an unnamed share that tracks many classes": (
        lambda d: {"y": d.k, "pred": d.g, "u": d.P[:, 0]}, "y | +pred | ~u",
    ),
    "an unnamed truth after many features": (
        lambda d: {f"f{n}": d.noise + n for n in range(40)} | {"ill": d.y, "pred": d.a}, "ill | +pred",
    ),
    "unnamed scores in a file of their own": (
        lambda d: [("t", {"y": d.y}), ("one", {"pred": d.a}), ("two", {"u": d.q})], "y | +pred, u",
    ),
    "a score and labels chosen from two files": (
        lambda d: [("t", {"y": d.y}), ("one", {"pred": d.a}), ("two", {"p": d.q})],
        "y | +pred, p",
        {"score": ("p",), "predicted": ("pred",)},
    ),
}  # fmt: skip


def layout_of(columns, read_options=None):
    files = columns if isinstance(columns, list) else [("file", columns)]
    sources = [Source(n, pd.DataFrame(c).to_csv(index=False).encode()) for n, c in files]
    read_options = ReadOptions(**read_options or {})
    return find_layout(load(sources).grid(read_options), read_options)


def outcome(layout):
    if isinstance(layout.error, Question):
        return f"?{layout.error.option}: {' '.join(layout.error.answers)}"
    models = [
        " ".join(m.scores) + (f"+{m.predicted}" if m.predicted else "") for m in layout.models
    ]
    parts = [" ".join(layout.one_hot) or layout.truth, ", ".join(models)]
    roles = ("count", "split", "weight", "subject")
    parts += [f"{role} {layout.column_for(role)}" for role in roles if layout.column_for(role)]
    parts += [f"~{each.column}" for each in layout.passed_over]
    return str(layout.error) if layout.error else " | ".join(parts)


def switch_off(monkeypatch, code):
    for table in TABLES:
        monkeypatch.setattr(table, "rows", [row for row in table.rows if row[0].code != code])


def test_every_rule_has_a_code_of_its_own_and_an_example():
    assert sorted(CODES) == sorted([*EXAMPLES, "no-sign-of-an-output"])


@pytest.mark.parametrize("code", EXAMPLES)
def test_a_rule_is_needed(d, monkeypatch, code):
    columns, expected, *read_options = EXAMPLES[code]

    def read():
        layout = layout_of(columns(d), *read_options)
        return outcome(layout), [note.code for note in layout.notes]

    found = read()
    assert found[0] == expected
    switch_off(monkeypatch, code)
    assert read() != found


def test_the_subject_rule_is_needed(d):
    """It looks at the rows once models are unstacked, so it stands in no table."""

    def read(ids):
        text = pd.DataFrame({"mrn": ids, "y": d.y, "p": d.p}).to_csv(index=False)
        found = interpret(load([Source("file", text.encode())]), ReadOptions())
        return found.reasons[0].rules == (REPEATS.code,), found.design.subjects

    assert read(d.shuffled // 3) == (True, 40)
    assert read(d.shuffled) == (False, None)


@pytest.mark.parametrize("case", MORE)
def test_further_tables(d, case):
    columns, expected, *read_options = MORE[case]
    assert outcome(layout_of(columns(d), *read_options)) == expected


@pytest.mark.parametrize(
    "columns",
    [
        lambda d: {"label": d.p > 0.3, "score": d.p},
        lambda d: {"class": d.a, "score": d.m},
        lambda d: {"class": PETS[d.g]} | spread("p_{}", d.P),
        lambda d: {"prediction": d.a, "prob": d.p, "needs_review": d.p > 0.6},
    ],
)
def test_truth_that_the_score_gives_is_a_question(d, save, refusal, columns):
    assert "may have no truth" in refusal(save(columns(d)))


def test_an_id_is_not_offered_as_the_truth(d, save, refusal):
    path = save({"id": d.shuffled, "pred": d.a, "prob": d.p})
    assert "There is no column with the true class" in refusal(path)


def test_tasks_are_found_under_any_name_for_the_cases(d, save, read, refusal):
    cases, parts = [f"CC{n // 2}" for n in range(120)], ["u", "v"] * 60
    assert "different tasks" in refusal(save({"smiles": cases, "assay": parts, "y": d.y, "p": d.p}))
    assert read(save({"jour": cases, "magasin": parts, "y": d.y, "p": d.p})).rows == 120


def test_every_column_has_a_reason(d, monkeypatch):
    columns = {"id": d.shuffled, "y": d.y, "p": d.p, "ward": PETS[d.other]}
    assert [(r.role, r.rules[-1]) for r in layout_of(columns).reasons] == [
        (None, "identifies-rows"),
        ("truth", "truth-by-name"),
        ("score", "named-as-score"),
        (None, "no-sign-of-an-output"),
    ]
    switch_off(monkeypatch, "no-sign-of-an-output")
    assert "output" not in layout_of(columns).reasons[-1].why
