"""A multilabel file as a whole: its layouts, a goal for every label, saving and checking."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import f1_score, precision_score, recall_score

import metrics
from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.analysis.request import Words
from metrics.reading.dataset import ReadOptions, Source, interpret, load
from metrics.reading.encode import extraction
from metrics.reading.roles import design_rules
from metrics.views import explain, multilabel
from metrics.views.terminal import as_text
from pages.widgets.reading_form import Form

from ..core.test_multilabel_averages import draw

LABELS = ["hate", "news", "spam"]
Y, S = draw(np.random.default_rng(0), 400, 3)
Y, S = Y.astype(int), S.round(4)
OTHER = (S + np.random.default_rng(1).normal(0, 0.2, S.shape)).clip(0.001, 0.999).round(4)


def spread(pattern, rows):
    return {pattern.format(label): rows[:, at] for at, label in enumerate(LABELS)}


def lists(rows):
    return [json.dumps(row) for row in rows.tolist()]


def listing(rows):
    return ["|".join(np.array(LABELS)[row == 1]) for row in rows]


def table(truth=Y, scores=S, **more):
    return pd.DataFrame(spread("true_{}", truth) | spread("prob_{}", scores) | more)


def f1s(found):
    return [each["metrics"]["f1_macro"]["value"] for each in found["overall"]]


def macro(*scores):
    return pytest.approx([f1_score(Y, each >= 0.5, average="macro") for each in scores])


@pytest.fixture
def save(write):
    return lambda columns, name="p.csv": write(pd.DataFrame(columns).to_csv(index=False), name)


LAYOUTS = {
    "columns": lambda: table(),
    "bare truths": lambda: spread("{}", Y) | spread("{}_prob", S),
    "multi-hot": lambda: {"labels": lists(Y), "probs": lists(S)},
    "multi-hot and logits": lambda: {"y_true": lists(Y), "logits": lists(logit(S))},
    "multi-hot twice": lambda: {"y_true": lists(Y), "y_pred": lists((S >= 0.5) * 1)},
    "listed twice": lambda: {
        "id": range(400),
        "actual": listing(Y),
        "predicted": listing(S >= 0.5),
    },
    "listed and sigmoids": lambda: {"actual": listing(Y)} | spread("p_{}", S),
    "listed and flags": lambda: {"actual": listing(Y)} | spread("pred_{}", (S >= 0.5) * 1),
    "listed and a list": lambda: {"actual": listing(Y), "scores": lists(S)},
    "columns and a list": lambda: spread("true_{}", Y) | {"probs": lists(S)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_label_is_what_it_is_alone(report, save, layout):
    path = save(LAYOUTS[layout]())
    found = report(path, "--explain")
    assert (f1s(found), found["rows"], len(found["labels"])) == (macro(S), 400, 3)
    for label, own in found["labels"].items():
        assert own == report(path, "--label", label, "--explain")


def test_lists_can_be_named_and_chosen(report, save):
    path = save({"y": lists(Y), "first": lists(S), "second": lists(OTHER)})
    found = report(path, "--truth", "y", "--score", "second", "--classes", "c,b,a")
    assert (f1s(found), [*found["labels"]]) == (macro(OTHER), ["c", "b", "a"])


def test_numbered_labels_name_no_class(report, tmp_path):
    np.savez(tmp_path / "p.npz", y_true=Y, y_prob=S)
    assert f1s(report(tmp_path / "p.npz")) == macro(S)


def test_several_models(report, save):
    beside = spread("true_{}", Y) | spread("rf_prob_{}", S) | spread("svm_prob_{}", OTHER)
    ids = {"id": np.arange(400)}
    stacked = pd.concat([table(model="rf", **ids), table(Y, OTHER, model="svm", **ids)])
    files = [
        save(spread("{}", x), f"{n}.csv") for n, x in (("truth", Y), ("rf", S), ("svm", OTHER))
    ]
    for paths in ([save(beside, "beside.csv")], [save(stacked, "stacked.csv")], files):
        found = report(*paths)
        assert f1s(found) == macro(S, OTHER)
        assert [each["name"][:2] for each in found["overall"]] == ["rf", "sv"]


def test_chosen_scores_go_to_their_own_labels(report, save):
    path = save(table())
    assert f1s(report(path, *(f"--score=prob_{label}" for label in LABELS))) == macro(S)
    assert (
        report(path, "--score", "prob_news")["models"] == report(path, "--label", "news")["models"]
    )


def test_a_label_that_never_occurs_or_is_always_right(report, save):
    truth, flags = Y.copy(), (S >= 0.5) * 1
    truth[:, 0], flags[:, 0], flags[:, 1] = 0, 0, truth[:, 1]
    found = report(save(spread("true_{}", truth) | spread("pred_{}", flags)))
    assert f1s(found) == pytest.approx([f1_score(truth, flags, average="macro", zero_division=0)])
    assert "label-counts-as-zero" in [note["code"] for note in found["notes"]]


def test_shared_columns_are_judged_and_read_once(monkeypatch, save):
    calls = []
    for owner, name in ((design_rules.RULES, "run"), (extraction, "read_design")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, f=real, n=name: calls.append(n) or f(*a))
    path = save(table(sample_weight=np.arange(1, 401)))
    assert len(interpret(load([Source("p", path)]), ReadOptions()).labels) == 3
    assert calls == ["run", "read_design"]


def test_a_goal_is_tuned_on_one_part_and_reported_on_another(report, save):
    weight, is_test = np.random.default_rng(2).lognormal(size=400), np.arange(400) >= 200
    design = {"split": np.where(is_test, "test", "valid"), "patient_id": np.arange(400) // 2}
    path = save(table(sample_weight=weight, **design))
    found = report(path, "--goal", "f1")
    assert found["labels"]["spam"] == report(path, "--goal", "f1", "--label", "spam")
    cuts = [each["models"][0]["threshold"] for each in found["labels"].values()]
    expected = f1_score(Y, cuts <= S, average="macro", sample_weight=weight * is_test)
    assert (f1s(found), found["design"]["subjects"]) == (pytest.approx([expected]), 100)


def test_a_goal_says_where_it_cannot_be_met(cutline, report, save, tmp_path):
    scores = S.copy()
    scores[:, 2] = np.random.default_rng(3).random(400).round(2)
    path, kept = save(table(Y, scores)), tmp_path / "saved.json"
    goal = "--min-recall", 0.5, "--min-precision", 0.6
    found = report(path, *goal, "--save", kept)
    cuts = [each["models"][0]["threshold"] for each in found["labels"].values()]
    assert (recall_score(Y, scores >= cuts, average=None)[:2] >= 0.5).all()
    assert (precision_score(Y, scores >= cuts, average=None)[:2] >= 0.6).all()
    (unmet,) = [note["text"] for note in found["notes"] if note["code"] == "goal-unmet"]
    assert (cuts[2], unmet.startswith("'spam'")) == (0.5, True)
    assert "The goal cannot be met for “spam”" in cutline("report", path, *goal).stdout
    assert cutline("check", path, "--against", kept).exit_code == 0
    assert "No label can" in cutline("report", path, "--min-recall=1", "--min-precision=1").stderr


def test_saved_bands_come_back_and_check_names_the_label(cutline, report, save, tmp_path):
    path, kept = save(table()), tmp_path / "saved.json"
    first = report(path, "--goal=triage", "--min-recall=0.95", "--max-fpr=0.02", "--save", kept)
    assert report(path, "--using", kept)["overall"] == first["overall"]
    (alone,) = report(path, "--using", kept, "--label", "news")["models"]
    assert alone["triage"] == first["labels"]["news"]["models"][0]["triage"]

    truth, scores = draw(np.random.default_rng(5), 2_000, 3)
    assert metrics.check(table(truth * 1, scores), against=kept).passed
    assert metrics.check(table(Y[:30], S[:30]), against=kept).verdict == "too-few"
    scores[:, 1] **= 3
    result = cutline(
        "check", save(table(truth * 1, scores), "new.csv"), "--against", kept, "--json"
    )
    found = json.loads(result.stdout)
    assert (result.exit_code, "“news”" in found["text"]) == (1, True)
    assert {check["label"] for check in found["checks"] if not check["passed"]} == {"news"}
    with pytest.raises(metrics.InputError, match="lacks 'spam'"):
        metrics.check(table().filter(regex="hate|news"), against=kept)


def test_check_shares_its_risk_among_the_labels(tmp_path):
    random, kept, failed = np.random.default_rng(6), tmp_path / "saved.json", []

    def fresh():
        truth, scores = draw(random, 400, 12)
        return (
            pd.DataFrame(truth * 1)
            .add_prefix("true_")
            .join(pd.DataFrame(scores).add_prefix("prob_"))
        )

    for _ in range(40):
        metrics.report(fresh(), save=kept)
        failed.append(metrics.check(fresh(), against=kept).verdict == "fail")
    assert np.mean(failed) <= 0.05


def test_decisions_for_each_label_and_the_case():
    frame = table().astype({"true_hate": float})
    frame.loc[0, "true_hate"] = np.nan
    data = load([Source("p", frame.to_csv(index=False).encode())])
    whole = analyse(data, request_from({"threshold": 0.7, "clear_below": 0.4}))
    found = whole.decisions().to_pandas()
    assert (found[[f"flagged_{label}" for label in LABELS]].to_numpy() == (S >= 0.7)).all()
    strongest = (S.max(1) >= 0.4) * 1 + (S.max(1) >= 0.7)
    assert (found["decision"] == np.array(["cleared", "reviewed", "flagged"])[strongest]).all()


def test_another_truth_brings_its_own_score():
    data = load([Source("p", table().to_csv(index=False).encode())])
    form = Form("", data, interpret(data, ReadOptions(label="hate")).roles, ())
    form.changes["truth"] = "true_spam"
    roles = interpret(data, form.changed).roles
    assert (roles.label, roles.score) == ("spam", ("prob_spam",))


def test_python_matches_frames_by_name(tmp_path):
    truth, scores = pd.DataFrame(spread("{}", Y)), pd.DataFrame(spread("p_{}", S)).iloc[:, ::-1]
    result = metrics.evaluate(truth, {"new": scores, "old": OTHER})
    assert (f1s(result.to_dict()), [*result.labels]) == (macro(S, OTHER), LABELS)
    assert f1s(metrics.evaluate(Y.tolist(), y_pred=S >= 0.5).to_dict()) == macro(S)
    frame = result.to_frame().query("metric == 'f1' and model == 'old'")
    assert [*frame.value] == pytest.approx(f1_score(Y, OTHER >= 0.5, average=None))
    assert "The weakest label" in result._repr_html_()
    assert "Each label" in result.show(model="old").html
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    result.save(tmp_path / "saved.json")
    assert metrics.check(table(), against=tmp_path / "saved.json").passed
    with pytest.raises(metrics.InputError, match="one label at a time"):
        metrics.choose_threshold(Y, S)
    with pytest.raises(metrics.InputError, match=r"shape \(400, 2\)"):
        metrics.evaluate(Y, S[:, :2])


def test_a_row_with_no_label_and_no_prediction_is_a_case(report, write):
    def lists(rows):
        return ["|".join(np.compress(row, LABELS)) for row in rows]

    flags = S >= 0.5
    last = np.flatnonzero((Y | flags).any(axis=1))[-1] + 1
    table = pd.DataFrame({"labels": lists(Y), "predicted": lists(flags)})[:last]
    assert (table == "").all(axis=1).sum() > 10
    found = report(write(table.to_csv(index=False) + ",\n,\n"))
    assert found["rows"] == last
    exact = found["overall"][0]["metrics"]["exact_match"]["value"]
    assert exact == (flags == Y).all(axis=1)[:last].mean()


def test_the_story_takes_any_word_and_a_band_shows_no_recall_below_its_floor(save):
    options = {"goal": "triage", "min_recall": 0.95, "max_fpr": 0.02}
    request = replace(request_from(options), words=Words("images"))
    whole = analyse(load([Source("p.csv", Path(save(table())))]), request)
    assert "Each image can have" in as_text(explain.story(whole))
    assert "Recall, micro" not in as_text([multilabel.answer(whole)])
