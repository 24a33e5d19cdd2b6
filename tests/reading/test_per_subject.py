"""Subjects pooled to one case each, against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, confusion_matrix, log_loss, roc_auc_score

import metrics
from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.reading.dataset import Source, load

HOW = pytest.mark.parametrize("how", ["mean", "max"])


@pytest.fixture
def scans():
    random = np.random.default_rng(3)
    patient = random.permutation(np.repeat(np.arange(60), random.integers(1, 6, 60)))
    y = (random.random(60) < 0.4).astype(int)[patient]
    return pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in patient],
            "view": random.choice(["front", "side"], len(y)),
            "ward": np.array(["east", "west"])[patient % 2],
            "price": 10 + patient % 7,
            "y": y,
            "score": expit(random.normal(size=len(y)) + y - 0.8),
        }
    )


def analysis(rows, how, **request):
    table = load([Source("scans.csv", rows.to_csv(index=False).encode())])
    return analyse(table, request_from({"per_subject": how, **request}))


def pooled(scans, how, **more):
    return scans.groupby("patient_id", sort=False).agg({"y": "first", "score": how} | more)


@HOW
def test_two_models(read, save, scans, how):
    scans["old_score"] = expit(np.random.default_rng(4).normal(size=len(scans)) + scans.y)
    people = pooled(scans, how, old_score=how)
    found = read(save(scans), "--per-subject", how)
    assert (found.rows, found.design["subjects"]) == (60, 60)
    assert found.results == [
        pytest.approx((accuracy_score(people.y, p >= 0.5), roc_auc_score(people.y, p)))
        for p in (people.score, people.old_score)
    ]
    arrays = metrics.evaluate(scans.y, scans.score, subject=scans.patient_id, per_subject=how)
    assert arrays.to_dict()["models"][0]["metrics"] == found.metrics


@HOW
def test_many_classes(how):
    random = np.random.default_rng(5)
    subject = np.repeat(np.arange(50), 3)
    truth = random.integers(0, 3, 50)
    p = softmax(random.normal(size=(150, 3)) + np.eye(3)[truth[subject]], axis=1)
    own = getattr(p.reshape(50, 3, 3), how)(axis=1)
    own /= own.sum(1, keepdims=True)
    found = metrics.evaluate(truth[subject], p, subject=subject, per_subject=how).models[0].metrics
    assert [found[key].value for key in ("accuracy", "roc_auc", "log_loss")] == pytest.approx(
        [
            accuracy_score(truth, own.argmax(1)),
            roc_auc_score(truth, own, multi_class="ovr"),
            log_loss(truth, own),
        ]
    )


def test_labels_vote():
    def confusion(truth, labels, how, confidence=None):
        subject = np.repeat(np.arange(len(truth)), 3)
        found = metrics.evaluate(
            np.array(truth)[subject], confidence, y_pred=labels, subject=subject, per_subject=how,
            score_kind=confidence and "confidence",
        )  # fmt: skip
        return found.models[0].confusion.tolist()

    two, three = [0, 0, 1, 1, 1, 0, 0, 0, 0], [0, 0, 1, 2, 1, 1, 0, 0, 2]
    assert confusion([0, 1, 0], two, "mean") == [[2, 0], [0, 1]]
    assert confusion([0, 1, 0], two, "max") == [[1, 1], [0, 1]]
    assert confusion([0, 1, 2], three, "mean") == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    sure = [0.4, 0.4, 0.9, 0.7, 0.6, 0.6, 0.5, 0.5, 0.95]
    assert confusion([0, 1, 2], three, "mean", sure) == [[0, 1, 0], [0, 1, 0], [1, 0, 0]]
    assert confusion([0, 1, 2], three, "max", sure) == [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    with pytest.raises(metrics.InputError, match="majority vote"):
        confusion([0, 1, 2], three, "max")


def test_the_threshold_that_labels_imply_is_kept(report, save, scans):
    found = report(save(scans.assign(pred=scans.score >= 0.3)), "--per-subject", "mean")
    assert found["models"][0]["threshold"] == pytest.approx(0.3, abs=0.02)


def test_equal_scores_stay_equal():
    subject, scores = [0, 0, 0, 1, 1, 1, 2, 2, 2], [0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 0.7, 0.7, 0.7]
    truth = [0] * 3 + [1] * 6
    found = metrics.evaluate(truth, scores, subject=subject, per_subject="mean", threshold=0.7)
    assert [found.models[0].metrics[key].value for key in ("roc_auc", "recall")] == [0.75, 0.5]


def test_weights_are_averaged_and_counts_repeat_rows(read, save, scans):
    scans = scans.assign(n=np.arange(len(scans)) % 3 + 1, sample_weight=scans.price + scans.score)
    people = pooled(scans.loc[scans.index.repeat(scans.n)], "mean", sample_weight="mean")
    found = read(save(scans), "--per-subject", "mean", "--count", "n")
    expected = roc_auc_score(people.y, people.score, sample_weight=people.sample_weight)
    assert (found.rows, found.results[0][1]) == (60, pytest.approx(expected))


def test_each_part_is_pooled_on_its_own(read, save, scans):
    scans["split"] = np.where(scans.view == "front", "train", "test")
    people = pooled(scans[scans.split == "test"], "max")
    found = read(save(scans), "--per-subject", "max")
    assert (found.rows, found.rows_left_out) == (len(people), 0)
    assert found.results[0][1] == pytest.approx(roc_auc_score(people.y, people.score))
    assert read(save(scans), "--per-subject", "max", "--report-on", "all").rows == 60


def test_a_subject_with_two_truths_is_named(refusal, write):
    path = write("patient_id,y,score\nP1,0,.2\nP2,1,.4\nP1,0,.6\nP2,0,.3\n")
    message = refusal(path, "--per-subject", "mean")
    assert "patient 'P2' has the truths '1' and '0' (row 3 and row 5)" in message


def test_pooling_needs_subjects(refusal, save, scans):
    assert "needs a subject column" in refusal(save(scans[["y", "score"]]), "--per-subject", "max")


def test_groups_and_costs_must_be_the_subjects_own(report, refusal, save, scans):
    path, people = save(scans), pooled(scans, "mean", ward="first", price="first")
    options = ["--per-subject", "mean"]
    groups = report(path, *options, "--by", "ward")["models"][0]["groups"]
    assert [group["confusion"] for group in groups] == [
        confusion_matrix(own.y, own.score >= 0.5).tolist() for _, own in people.groupby("ward")
    ]
    costs = ["--cost-fp", "9", "--cost-fn"]
    expected = report(save(people, index=True), *costs, "price")["models"][0]["choice"]
    found = report(path, *options, *costs, "price")["models"][0]["choice"]
    assert found["value"] == pytest.approx(expected["value"])
    assert "'view' differs between the rows of patient" in refusal(path, *options, "--by", "view")
    varied = save(scans.assign(price=scans.index % 9))
    assert "'price' differs between the rows" in refusal(varied, *options, *costs, "price")
    assert analysis(scans, "mean").group_columns == ("ward",)
    assert analysis(scans, "mean").scan().skipped == ["patient_id", "view"]


def test_a_listed_case_shows_what_its_rows_share(scans):
    found = analysis(scans, "mean")
    listed = (
        found.dataset.rows(found.worst_first(np.arange(60))).to_pandas().set_index("patient_id")
    )
    people = scans.groupby("patient_id")
    assert listed["score (mean)"].to_dict() == pytest.approx(people.score.mean().to_dict())
    assert listed["rows pooled"].to_dict() == people.size().to_dict()
    assert listed["view"].isna().to_dict() == (people.view.nunique() > 1).to_dict()


@HOW
def test_every_row_gets_its_subjects_decision(scans, how):
    is_unlabelled = scans.patient_id.isin(["P1", "P2", "P3", "P4", "P5"])
    found = analysis(scans.assign(y=scans.y.mask(is_unlabelled)), how, threshold=0.45)
    expected = scans.groupby("patient_id").score.transform(how) >= 0.45
    assert found.decisions()["flagged"].to_pylist() == expected.tolist()
    assert found.dataset.left_out().tolist() == np.flatnonzero(is_unlabelled).tolist()
