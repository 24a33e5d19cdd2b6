"""Rows that were not judged are decided as the judged ones were. Worked out by hand."""

import io

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from metrics.analysis import analyse
from metrics.analysis.request import Overridable, Request
from metrics.reading.dataset import Source, load
from metrics.reading.options import ReadOptions


def decided(*files, threshold=0.5, show=None, of=None, **read_options):
    """A file is Parquet, or CSV with a space between rows."""
    sources = [
        Source(f"{name}.csv", file.replace(" ", "\n").encode())
        if isinstance(file, str)
        else Source(f"{name}.parquet", file)
        for name, file in zip("abc", files, strict=False)
    ]
    request = Request(
        ReadOptions(**read_options), model=of, shown_class=show, threshold=Overridable(threshold)
    )
    return analyse(load(sources), request).decisions().to_pydict()


def parquet(**columns):
    pq.write_table(pa.table(columns), saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("y_true,y_score 1,.9 0,.1 ,.5 ,.49 1,", {}, [1, 0, 1, 0, None]),
        # 1 - 0.9 is 0.1 exactly, as for a judged row
        (
            "y_true,y_score 1,.2 0,.95 ,.9 ,.91",
            {"reverse": True, "threshold": 0.1},
            [1, 0, 1, 0],
        ),
        # A raw score is negated, though the new ones look like probabilities
        ("y_true,y_score 1,-3 0,2 ,.2 ,0", {"reverse": True, "threshold": 0}, [1, 0, 0, 1]),
        ("y_true,p_ok fraud,.2 ok,.9 ,.3 ,.8", {"positive": "fraud"}, [1, 0, 1, 0]),
        ("y_true,probability 1,90 0,10 1,70 ,0.9 ,50", {}, [1, 0, 1, 0, 1]),
        # The chances of 1 are 0.2, 0.8, 0.3, and unknown without a label
        (
            "y_true,y_pred,confidence 1,1,.9 0,0,.9 ,0,.8 ,1,.8 ,0,.7 ,,.9",
            {"threshold": 0.3},
            [1, 0, 0, 1, 1, None],
        ),
        (
            "y_true,y_pred,confidence 1,2,.9 0,1,.9 ,1,.8 ,2,.8",
            {"coding": "in-order", "predicted": ("y_pred",)},
            [1, 0, 0, 1],
        ),
        ("y_true,p_1,p_0 1,.9,.1 0,.2,.8 ,.6,.4 ,.4,.6 ,.7,", {}, [1, 0, 1, 0, None]),
        # The softmax of (0.2, 0.8) is 0.646, and of (0, 1) it is 0.731
        (
            "y_true,s_0,s_1 1,-2,3 0,4,-1 ,.2,.8 ,0,1",
            {"threshold": 0.7, "score": ("s_0", "s_1")},
            [1, 0, 0, 1],
        ),
        (
            "y_true,p_c,p_a,p_b a,10,80,10 b,10,10,80 c,80,10,10 ,30,40,30 ,41,39,20",
            {"show": "a", "threshold": 0.4},
            [1, 0, 0, 1, 0],
        ),
        # The third class has 1/3, and e / (2 + e) = 0.576
        (
            "y_true,logit_0,logit_1,logit_2 0,3,0,0 1,0,3,0 2,0,0,3 ,.9,.9,.9 ,0,0,1",
            {"show": "2"},
            [0, 0, 1, 0, 1],
        ),
        ("y_true,rf_prob,svm_prob 1,.9,.8 0,.1,.2 1,.7, 0,,.9", {}, [1, 0, 1, None]),
        (
            "y_true,rf_prob,svm_prob 1,.9,.8 0,.1,.2 1,.7, 0,,.9",
            {"of": "svm_prob"},
            [1, 0, None, 1],
        ),
        ("y_true,y_score,n 1,.9,3 0,.1,2 0,.8,0 1,.2,0", {"count": "n"}, [1, 0, 1, 0]),
    ],
)
def test_rows_of_one_file(file, options, expected):
    assert decided(file, **options)["flagged"] == expected


def test_a_float32_is_compared_in_its_own_precision():
    scores = np.array([0.9, 0.1, 0.7, 0.69], np.float32)
    file = parquet(y_true=[1, 0, None, None], y_score=scores)
    assert decided(file, threshold=0.7)["flagged"] == [1, 0, 1, 0]


def test_predictions_with_no_match_in_the_truth_file_come_last():
    found = decided(
        "id,y_true,shop a,1,x b,0,y z,1,x",
        "id,probability n,0.9 b,20 m,60 a,90 e, f,failed",
        score=("probability",),
    )
    assert found["id"] == ["a", "b", "n", "m", "e", "f"]
    assert found["shop"] == ["x", "y", None, None, None, None]
    assert found["flagged"] == [1, 0, 0, 1, None, None]


def test_unmatched_rows_keep_an_id_of_another_name_and_type():
    scores = parquet(case_id=[3, 2, 1], y_score=np.array([0.7, 0.1, 0.9], np.float32))
    found = decided("id,y_true 1,1 2,0", scores, threshold=0.7)
    assert (found["id"], found["flagged"]) == (["1", "2", "3"], [1, 0, 1])


def test_unmatched_rows_keep_the_decimal_mark():
    found = decided("id,y_true a,1 b,0", "id;y_score a;2,5 b;0,5 c;1,250 d;2,250", threshold=2)
    assert found["flagged"] == [1, 0, 0, 1]


def test_unmatched_confidences_and_lists():
    truth = "id,y_true a,yes b,no"
    answers = "id,y_pred,confidence a,YES,.9 b,NO,.8 c,NO,.9 d,yes,.6 e,maybe,.9"
    assert decided(truth, answers, predicted=("y_pred",))["flagged"] == [1, 0, 0, 1, None]
    lists = parquet(id=[*"abcde"], probs=[[0.1, 0.9], [0.8, 0.2], [0.3, 0.7], [1.0], None])
    assert decided(truth, lists)["flagged"] == [1, 0, 1, None, None]


def test_a_case_that_another_models_file_lacks():
    files = "id,y_true,y_score a,1,.9 b,0,.1 c,0,.8", "id,y_true,y_score d,1,.2 a,1,.7 b,0,.6"
    first, second = decided(*files), decided(*files, of="b")
    assert (first["id"], first["flagged"]) == ([*"abc"], [1, 0, 1])
    assert (second["id"], second["y_true"], second["flagged"]) == ([*"abd"], [*"101"], [1, 1, 0])


def test_a_case_that_another_stacked_model_lacks():
    file = (
        "id,model,y_true,y_score a,rf,1,.9 b,rf,0,.1 c,rf,0,.8 e,rf,,.3 "
        "d,svm,1,.2 a,svm,1,.7 b,svm,0,.6 e,svm,,.6"
    )
    first, second = decided(file), decided(file, of="svm")
    assert (first["id"], first["flagged"]) == ([*"abec"], [1, 0, 0, 1])
    assert (second["id"], second["flagged"]) == ([*"abed"], [1, 1, 1, 0])
