"""A split, weights and subjects across several files, sheets and stacked models."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from metrics.analysis import analyse
from metrics.analysis.from_options import request_from
from metrics.reading.dataset import Source, load

AT = np.arange(120)


@pytest.fixture
def table(two):
    """Parts of equal length, whose ids restart."""
    design = {"split": np.repeat(["valid", "test"], 60), "patient": AT // 2 + 300}
    outputs = {"y": two.y, "score": two.p, "sample_weight": two.feature + 0.5}
    return pd.DataFrame({"id": AT % 60} | design | outputs)


@pytest.fixture
def parts(table):
    return [table[table.split == part].drop(columns="split") for part in ("valid", "test")]


@pytest.fixture
def aucs(two):
    """Of both models, on the weighted test rows."""
    weights = two.feature[60:] + 0.5
    return [
        pytest.approx(roc_auc_score(two.y[60:], p[60:], sample_weight=weights))
        for p in (two.p, two.q)
    ]


@pytest.fixture
def put(tmp_path):
    def save_at(rows, name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (rows.to_parquet if name.endswith("parquet") else rows.to_csv)(path, index=False)
        return path

    return save_at


def check(found, aucs):
    assert [auc for _, auc in found.results] == aucs
    assert (found.rows, found.design["subjects"]) == (60, 30)
    assert found.design["tuned_on"] in ("val", "valid")


@pytest.mark.parametrize(
    "names",
    [
        ("valid.csv", "test.csv"),
        ("preds_val.parquet", "preds_test.csv"),
        ("rfValPreds.csv", "rfHoldOutPreds.csv"),
        ("eval_dev.csv", "eval_test.csv"),
        ("validation/predictions.csv", "test/predictions.csv"),
        ("val.csv", "final_test_scores.csv"),
    ],
)
def test_two_files_are_one_with_a_split(report, save, put, table, parts, names):
    expected = report(save(table), "--goal", "f1")
    found = report(*reversed([*map(put, parts, names)]), "--goal", "f1")
    assert (found["models"], found["notes"]) == (expected["models"], expected["notes"])


def test_files_sorted_by_class_are_not_two_models(read, put, two):
    halves = [
        pd.DataFrame({"id": AT[:60], "y": AT[:60] // 30, "score": p}) for p in np.split(two.p, 2)
    ]
    found = read(*map(put, halves, ("val.csv", "test.csv")))
    assert (len(found.models), found.design["reported_on"], found.design["subject"]) == (
        1,
        "test",
        None,
    )


def test_sheets_zips_and_folders(read, put, tmp_path, parts, aucs):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"about": ["a run"]}).to_excel(book, sheet_name="Notes", index=False)
        for rows, name in zip(parts, ("Valid", "Test"), strict=True):
            rows.to_excel(book, sheet_name=name, index=False)
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        for rows, name in zip(parts, ("run/val.csv", "run/test.csv"), strict=True):
            archive.writestr(name, rows.to_csv(index=False))
    for rows, name in zip(parts, ("valid", "test"), strict=True):
        put(rows, f"shards/{name}-00000-of-00001.parquet")
        put(rows, f"spark/{name}/part-0.csv")
    for name in ("book.xlsx", "run.zip", "shards", "spark"):
        check(read(tmp_path / name), aucs[:1])
    assert read(tmp_path / "book.xlsx", "--sheet", "Test").design["split"] is None


def test_columns_named_by_their_part_or_in_one_file_only(read, put, parts, aucs):
    valid = parts[0].rename(columns={"y": "y_val", "score": "val_prob"})
    test = parts[1].rename(columns={"y": "y_test", "score": "test_prob"})
    train = parts[0].drop(columns=["score", "sample_weight"]).assign(patient=AT[:60], age=40)
    check(read(*map(put, (train, valid, test), ("train.csv", "val.csv", "test.csv"))), aucs[:1])


def test_a_fault_is_named_in_its_own_file(refusal, put, parts):
    parts[1].loc[63, "sample_weight"] = -1
    assert "row 5 of 'test.csv', is -1" in refusal(*map(put, parts, ("valid.csv", "test.csv")))


def test_files_that_mark_their_own_part(read, put, table, aucs):
    rows = table.rename(columns={"split": "stage"})
    found = read(put(rows[:60], "val.csv"), put(rows[60:], "test.csv"))
    check(found, aucs[:1])
    assert found.design["split"] == "stage"


@pytest.mark.parametrize(
    "names", [("test_modelA.csv", "test_modelB.csv"), ("dev_rf.csv", "test_svm.csv")]
)
def test_two_models_on_one_test_set_are_compared(read, put, two, parts, aucs, names):
    found = read(*map(put, (parts[1], parts[1].assign(score=two.q[60:])), names))
    assert ([auc for _, auc in found.results], found.design["split"]) == (aucs, None)


@pytest.mark.parametrize("name", ["{model}_{part}.csv", "{model}/{part}/predictions.csv"])
def test_a_file_for_each_model_and_part(read, put, two, parts, aucs, name):
    paths = [
        put(
            rows.assign(score=scores[rows.index]).sample(frac=1, random_state=seed),
            name.format(model=model, part=part),
        )
        for part, rows in zip(("val", "test"), parts, strict=True)
        for seed, (model, scores) in enumerate({"rf": two.p, "svm": two.q}.items())
    ]
    found = read(*paths)
    check(found, aucs)
    assert [name.split(":")[0].split("/")[0] for name in found.models] == ["rf", "svm"]


def test_arrays_of_truths_and_scores_for_each_part(read, tmp_path, two):
    arrays = {
        "y_val": two.y[:50],
        "y_test": two.y[50:],
        "prob_val": two.p[:50],
        "prob_test": two.p[50:],
    }
    for name, values in arrays.items():
        np.save(tmp_path / name, values)
    found = read(*(tmp_path / f"{name}.npy" for name in arrays))
    assert found.results[0][1] == pytest.approx(roc_auc_score(two.y[50:], two.p[50:]))


def test_one_truth_file_beside_a_file_for_each_part(read, put, table, aucs):
    table = table.assign(id=AT)
    truth, scores = table.drop(columns="score"), table[["id", "score"]]
    for labels in (truth, truth.drop(columns="split")):
        paths = map(put, (labels, scores[:60], scores[60:]), ("labels.csv", "val.csv", "test.csv"))
        check(read(*paths), aucs[:1])


@pytest.mark.parametrize("split", ["split", "stage"])
def test_a_split_column_in_joined_files(read, save, two, table, aucs, split):
    table = table.rename(columns={"split": split})
    truth, scores = table.drop(columns="score"), table[["id", split, "score"]]
    check(read(save(truth), save(scores[::-1])), aucs[:1])
    check(read(save(table), save(table.assign(score=two.q)[::-1])), aucs)
    stacked = pd.concat([table.assign(model="new"), table.assign(model="old", score=two.q)[::-1]])
    check(read(save(stacked)), aucs)


def test_chosen_columns_in_a_file_for_each_model(read, save, two, table, aucs):
    table = table.rename(columns={"sample_weight": "u", "patient": "who"})
    table["u"] /= 2
    paths = save(table), save(table.assign(score=two.q))
    check(read(*paths, "--weight", "u", "--subject", "who"), aucs)


def test_models_with_different_splits_or_weights_are_refused(refusal, save, two, table):
    table = table.assign(id=AT)
    other = table.assign(score=two.q, split=table.split.to_numpy()[two.shuffle])
    assert "disagree on 'split'" in refusal(save(table), save(other))
    stacked = pd.concat([table.assign(model="new"), table.assign(model="old", sample_weight=2)])
    assert "disagree on 'sample_weight'" in refusal(save(stacked))


def test_stacked_files_whose_ids_restart_have_no_subjects(read, put, parts):
    halves = [rows.drop(columns="patient") for rows in parts]
    found = read(*map(put, halves, ("fold1.csv", "fold2.csv")), "--combine", "stack")
    assert (found.rows, found.design["subject"]) == (120, None)


def test_counts_in_parts(read, put, two, parts):
    count = two.flag + 1
    paths = map(put, (rows.assign(n=count[rows.index]) for rows in parts), ("val.csv", "test.csv"))
    found = read(*paths, "--count", "n")
    expected = roc_auc_score(
        two.y[60:], two.p[60:], sample_weight=(count * (two.feature + 0.5))[60:]
    )
    assert (found.rows, found.results[0][1]) == (count[60:].sum(), pytest.approx(expected))


def test_uploads_get_a_decision_in_every_row(two, parts):
    files = zip(("valid.csv", "test.csv"), parts, strict=True)
    table = load([Source(name, rows.to_csv(index=False).encode()) for name, rows in files])
    decided = analyse(table, request_from({"threshold": 0.3})).decisions()
    assert decided["flagged"].to_pylist() == (two.p >= 0.3).tolist()
    assert decided["split"].to_pylist() == ["valid"] * 60 + ["test"] * 60
