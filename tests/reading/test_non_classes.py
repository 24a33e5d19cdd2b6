"""Truths that mean "not labelled", and answers that decline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from metrics import InputError, Question, evaluate, report
from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.reading.dataset import Source, load

ROWS = np.arange(120)
SOME = ROWS % 4 == 0


def accuracy(result, model=0):
    return result.models[model].metrics["accuracy"].value


def notes(result):
    return {note.code: note.text for note in result.notes}


@pytest.mark.parametrize("filler", [-100, -1, 255, 999, -9999, 65535])
@pytest.mark.parametrize("output", ["labels", "columns", "list"])
def test_a_filler_is_left_out_and_counted(three, save, read, filler, output):
    outputs = {
        "labels": {"y_pred": three.label},
        "columns": {f"p_{k}": three.p[:, k] for k in range(3)},
        "list": {"logits": three.logits.tolist()},
    }
    found = read(save({"y_true": np.where(SOME, filler, three.y), **outputs[output]}))
    assert (found.rows, found.rows_left_out, found.classes) == (90, 30, ["0", "1", "2"])
    assert found.results[0][0] == pytest.approx(accuracy_score(three.y[~SOME], three.label[~SOME]))
    assert "30 rows" in found.notes["label-ignored"]
    assert "rows-left-out" not in found.notes


def test_a_filler_beside_two_classes(two, save, read):
    expected = pytest.approx(roc_auc_score(two.y[~SOME], two.p[~SOME]))
    path = save({"y_true": np.where(SOME, -100, two.y), "prob": np.where(SOME, np.nan, two.p)})
    assert read(path).results[0][1] == expected
    found = evaluate(np.where(SOME, -1, two.y), np.column_stack([1 - two.p, two.p]))
    assert found.models[0].metrics["roc_auc"].value == expected


def test_padding_in_both_columns(three):
    truth, labels = (np.where(SOME, -100, each) for each in (three.y, three.label))
    assert evaluate(truth, y_pred=labels).rows == 90


def test_real_classes_are_kept(two, three):
    assert evaluate(2 * two.y - 1, two.p).rows == 120
    assert evaluate(255 * two.y, y_pred=0 * two.y).rows == 120
    assert evaluate(three.y - 1, three.p).rows == 120
    assert evaluate(ROWS % 100, y_pred=ROWS % 99).rows == 120
    coded = np.array([0, 1, 999])
    assert evaluate(coded[three.y], y_pred=coded[three.label]).rows == 120
    found = evaluate(three.y - 1, y_pred=two.label)
    assert (found.rows, "label-may-be-filler" in notes(found)) == (120, True)


def test_the_option(three, save, read):
    truth = np.where(SOME, -100, three.y)
    path = save({"y_true": truth, "y_pred": three.label})
    kept = read(path, "--ignore-label", "none")
    assert kept.results[0][0] == pytest.approx(accuracy_score(truth, three.label))
    assert (
        read(path, "--ignore-label", -100, "--ignore-label", 2).rows == np.isin(truth, [0, 1]).sum()
    )
    assert "label-not-found" in read(path, "--ignore-label", "owl").notes
    for given in (0, 0.0, [0], np.array([0])):
        assert evaluate(truth, y_pred=three.label, ignore_label=given).rows == (truth > 0).sum()
    with pytest.raises(InputError, match="Every row's truth"):
        evaluate(truth, y_pred=three.label, ignore_label=[0, 1, 2])
    assert evaluate(truth, y_pred=three.label, count=np.full(120, 3)).rows_left_out == 90


def test_a_doubtful_class_without_scores_offers_the_option(two, three):
    with pytest.raises(InputError, match="ignore_label='-1'"):
        evaluate(np.where(SOME, -1, two.y), two.p)
    truth = np.where(SOME, "other", three.names[three.y])
    scores = pd.DataFrame(three.p, columns=three.names)
    with pytest.raises(InputError, match="ignore_label='other'"):
        evaluate(truth, scores)
    assert evaluate(truth, scores, ignore_label="Other").rows == 90


def test_fillers_and_abstentions_among_stacked_models(three, save, read):
    truth = np.where(SOME, -100, three.y)
    parts = [("a", three.label), ("b", np.where(ROWS % 4 == 1, -1, three.label))]
    rows = [pd.DataFrame({"model": m, "id": ROWS, "y_true": truth, "y_pred": p}) for m, p in parts]
    found = read(save(pd.concat(rows)))
    assert (found.rows, found.rows_left_out, found.classes) == (60, 60, ["0", "1", "2"])


@pytest.mark.parametrize(
    "word", ["-1", "abstain", "Unknown", "REJECT", "no_answer", "I don't know"]
)
@pytest.mark.parametrize("classes", [("0", "1"), ("no", "yes")])
def test_results_are_for_the_answered_rows(two, save, report, word, classes):
    names = np.array(classes)
    truth, labels = names[two.y], np.where(SOME, word, names[two.label])
    path = save({"y_true": truth, "y_pred": labels})
    found = report(path)
    model = found["models"][0]
    assert (found["classes"], found["rows"], model["share_answered"]) == ([*classes], 90, 0.75)
    expected = accuracy_score(truth[~SOME], labels[~SOME])
    assert model["metrics"]["accuracy"]["value"] == pytest.approx(expected)
    assert "answered rows: 90 of 120 (75%)" in found["notes"][0]["text"]
    kept = evaluate(truth, y_pred=labels, coding="as-written")
    assert accuracy(kept) == pytest.approx(accuracy_score(truth, labels))


def test_zero_declines_between_minus_one_and_one(two):
    assert evaluate(2 * two.y - 1, y_pred=np.where(SOME, 0, 2 * two.label - 1)).rows == 90


def test_other_codes_and_real_classes_are_no_abstentions(two, three):
    for truth, labels in ((two.y, 2 * two.label - 1), (three.y, three.label - 1)):
        with pytest.raises(Question, match="coding="):
            evaluate(truth, y_pred=labels)
    names = np.array(["accept", "review", "reject"])
    assert evaluate(names[three.y], y_pred=names[three.label]).rows == 120
    assert evaluate(two.y, y_pred=three.label).rows == 120


def test_models_are_judged_on_the_rows_that_all_answered(two):
    found = evaluate(two.y, y_pred={"shy": np.where(SOME, -1, two.label), "bold": two.q_label})
    assert [model.share_answered for model in found.models] == [0.75, 1]
    assert accuracy(found, 1) == pytest.approx(accuracy_score(two.y[~SOME], two.q_label[~SOME]))
    assert "'shy' 75%, 'bold' 100%" in notes(found)["answered-rows-only"]
    apart = {"a": np.where(SOME, -1, two.label), "b": np.where(SOME, two.label, -1)}
    with pytest.raises(InputError, match="no row which every model answered"):
        evaluate(two.y, y_pred=apart)


def test_rows_that_are_left_out_still_get_decisions(two):
    frame = pd.DataFrame({"y_true": np.where(SOME, -100, two.y), "probability": 100 * two.p})
    table = load([Source("p.csv", frame.to_csv(index=False).encode())])
    flags = analyse(table, request_from({})).decisions()["flagged"]
    assert flags.to_pylist() == two.label.tolist()


def test_a_column_of_ids_is_refused_though_its_values_look_like_abstentions():
    ids = -np.arange(9_000)
    frame = pd.DataFrame({"y_true": ids % 2, "y_pred": ids})
    with pytest.raises(InputError, match="the limit for classes"):
        report(frame, truth="y_true", predicted="y_pred")
