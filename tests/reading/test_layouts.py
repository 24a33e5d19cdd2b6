"""Column roles, in the layouts that tools write."""

import json

import numpy as np
import pytest

from metrics.reading.dataset import ReadOptions, Source, interpret, load

NO_YES = np.array(["no", "yes"])
WEKA = np.array(["1:tested_negative", "2:tested_positive"])


def spread(pattern, rows, names=("cat", "dog", "red fox")):
    return {pattern.format(name): rows[:, at] for at, name in enumerate(names)}


def lists(rows):
    return [json.dumps(row) for row in rows.tolist()]


TWO_CLASSES = {
    "H2O": lambda d: {"sex": d.flag, "predict": d.label, "p0": 1 - d.p, "p1": d.p, "lived": d.y},
    "tidymodels": lambda d: {
        ".pred_class": NO_YES[d.label],
        ".pred_no": 1 - d.p,
        ".pred_yes": d.p,
        "attrition": NO_YES[d.y],
        ".config": "Preprocessor1_Model1",
    },
    "KNIME": lambda d: {
        "Churn": d.y,
        "Abroad": d.flag,
        "P (Churn=0)": 1 - d.p,
        "P (Churn=1)": d.p,
        "Prediction (Churn)": d.label,
    },
    "Azure ML": lambda d: {
        "income": np.array(["<=50K", ">50K"])[d.y],
        "Scored Labels": np.array(["<=50K", ">50K"])[d.label],
        "Scored Probabilities": d.p,
    },
    "Spark": lambda d: {
        "features": lists(np.c_[d.feature, d.flag]),
        "label": d.y * 1.0,
        "rawPrediction": lists(np.c_[-d.margin, d.margin]),
        "probability": lists(np.c_[1 - d.p, d.p]),
        "prediction": d.label * 1.0,
    },
    "PyCaret 2": lambda d: {"x": d.flag, "late": d.y, "Label": d.label, "Score": d.confidence},
    "PyCaret 3": lambda d: {
        "x": d.feature,
        "late": d.y,
        "prediction_label": d.label,
        "prediction_score": d.confidence,
    },
    "Hugging Face": lambda d: {
        "gold": d.y,
        "label": [f"LABEL_{label}" for label in d.label],
        "score": d.confidence,
    },
    "Weka": lambda d: {
        "actual": WEKA[d.y],
        "predicted": WEKA[d.label],
        "error": np.where(d.y == d.label, "", "+"),
        "prediction": d.confidence,
    },
    "prediction is a probability": lambda d: {"target": d.y, "prediction": d.p, "x": d.feature},
    "label is the prediction": lambda d: {"target": d.y, "label": d.label, "score": d.p},
    "truth has a domain name": lambda d: {"churn": d.y, "label": d.label, "score": d.p},
    "the score names the truth": lambda d: {"is_new": d.flag, "is_spam": d.y, "spam_prob": d.p},
    "margin and probability": lambda d: {"y": d.y, "margin": d.margin, "prob": d.p},
    "a feature named score": lambda d: {"y": d.y, "credit_score": d.feature * 800, "prob": d.p},
    "probability and confidence": lambda d: {"y": d.y, "confidence": d.confidence, "prob": d.p},
    "positive column first": lambda d: {"y": d.y, "prob_pos": d.p, "prob_neg": 1 - d.p},
    "a model called logit": lambda d: {"y": d.y, "logit_0": 1 - d.p, "logit_1": d.p},
    "confidence in percent": lambda d: {"y": d.y, "pred": d.label, "Conf (%)": d.confidence * 100},
    "truth as name and number": lambda d: {
        "Label": np.array(["clear", "cloudy"])[d.y],
        "label_numeric": d.y,
        "prediction": d.label,
        "probability": d.p,
    },
    "the true class's probability": lambda d: {
        "y": d.y,
        "prob_true_class": np.where(d.y, d.p, 1 - d.p),
        "prob_1": d.p,
    },
    "a class called P": lambda d: {"actual": np.array(["P", "R"])[d.y], "p": d.p},
    "names in another language": lambda d: {"Wahrheit": d.y, "Wert": d.p},
}
THREE_CLASSES = {
    "caret": lambda d: {"pred": d.names[d.label], "obs": d.names[d.y], **spread("{}", d.p)},
    "mlr3": lambda d: {
        "truth": d.names[d.y],
        "response": d.names[d.label],
        **spread("prob.{}", d.p, ["cat", "dog", "red.fox"]),
    },
    "Azure ML": lambda d: {
        "animal": d.names[d.y],
        **spread('Scored Probabilities for Class "{}"', d.p),
        "Scored Labels": d.names[d.label],
    },
    "Ludwig": lambda d: {
        "kind": d.names[d.y],
        "kind_predictions": d.names[d.label],
        "kind_probabilities": lists(d.p),
        "kind_probability": d.p.max(1),
        **spread("kind_probabilities_{}", d.p),
    },
    "any order": lambda d: {"y": d.names[d.y], **spread("p_{}", d.p[:, ::-1], d.names[::-1])},
    "bare numbers": lambda d: {"label": d.y, **spread("{}", d.p, range(3))},
    "numbered columns": lambda d: {"label": d.names[d.y], **spread("p{}", d.p, range(3))},
    "index truth": lambda d: {"target": d.y, **spread("prob_{}", d.p)},
    "index from 1": lambda d: {"target": d.y + 1, **spread("p{}", d.p, range(3))},
    "one-hot truth": lambda d: {**spread("true_{}", d.one_hot), **spread("pred_{}", d.p)},
    "one-hot lists": lambda d: {"y_true": lists(d.one_hot), "y_pred": lists(d.p)},
    "NumPy lists": lambda d: {"y_true": d.y, "probs": [str(row) for row in d.p]},
    "logit lists": lambda d: {"label": d.names[d.y], "logits": lists(d.logits)},
    "logit columns": lambda d: {"label": d.y, **spread("logit_{}", d.logits, range(3))},
    "logits and probabilities": lambda d: {
        "y": d.names[d.y],
        **spread("logit_{}", d.logits),
        **spread("prob_{}", d.p),
    },
    "percentages": lambda d: {"y": d.names[d.y], **spread("{}", d.p * 100)},
}


def check_settled_roles(path):
    """The roles, passed back, give the same models."""
    table = load([Source(path.name, path)])
    first = interpret(table, ReadOptions())
    again = interpret(table, first.roles)
    assert (again.roles, again.predictions.classes) == (first.roles, first.predictions.classes)
    for ours, theirs in zip(again.predictions.models, first.predictions.models, strict=True):
        np.testing.assert_array_equal(ours.scores, theirs.scores)


@pytest.mark.parametrize("layout", TWO_CLASSES)
def test_two_classes(read, save, two, layout):
    path = save(TWO_CLASSES[layout](two))
    assert read(path).results == [two.expected]
    check_settled_roles(path)


@pytest.mark.parametrize("layout", THREE_CLASSES)
def test_three_classes(read, save, three, layout):
    path = save(THREE_CLASSES[layout](three))
    found = read(path)
    assert found.results == [three.expected]
    assert ("softmax-applied" in found.notes) == layout.startswith("logit ")
    check_settled_roles(path)


def test_a_feature_from_0_to_1_is_no_score(read, save, two):
    path = save({"y_true": two.y, "y_pred": two.label, "ratio": two.feature})
    assert read(path).results == [(pytest.approx(np.mean(two.y == two.label)), None)]


def test_confidence_of_many_classes(read, save, three):
    columns = {"kind": three.names[three.y], "Label": three.names[three.label]}
    found = read(save(columns | {"Score": three.p.max(1)}))
    assert found.results == [(pytest.approx(three.accuracy), None)]


def test_runners_up_are_no_models(read, save, three):
    columns = {"label": three.y}
    for rank in (1, 2, 3):
        columns[f"top{rank}"] = np.argsort(-three.p)[:, rank - 1]
        columns[f"top{rank}_prob"] = np.sort(three.p)[:, -rank]
    assert read(save(columns)).models == {"top1_prob": (pytest.approx(three.accuracy), None)}


def test_a_confidence_under_a_half_is_a_question(read, refusal, save, two):
    label = (two.p >= 0.3).astype(int)
    path = save({"y": two.y, "pred": label, "score": np.where(label, two.p, 1 - two.p)})
    assert "--score-kind" in refusal(path)
    assert read(path, "--score-kind", "confidence", "--threshold", 0.5).results == [two.expected]


def test_a_truth_cut_from_the_score_is_a_question(read, refusal, save, two):
    path = save({"label": two.label, "score": two.p})
    assert "model's own answer" in refusal(path)
    assert read(path, "--truth", "label").results == [(1, 1)]


def test_two_plausible_truths_are_a_question(refusal, save, two):
    assert "--truth ('a' or 'b')" in refusal(save({"a": two.flag, "b": two.y, "score": two.p}))


@pytest.mark.parametrize("codes", [(1, 2), (-1, 1)])
def test_other_codes_are_a_question(read, refusal, save, two, codes):
    path = save({"y_true": two.y, "y_pred": np.array(codes)[two.label]})
    assert "--coding" in refusal(path)
    assert read(path, "--coding", "in-order").results[0][0] == np.mean(two.y == two.label)


def test_scores_in_another_order_are_a_question(read, refusal, save, three):
    path = save({"y": three.names[three.y], "probs": lists(three.p[:, [2, 0, 1]])})
    assert "--classes ('red fox,cat,dog'" in refusal(path)
    assert read(path, "--classes", "red fox,cat,dog").results == [three.expected]


def test_scores_named_one_for_each_class(read, save, two, three):
    path = save({"y": three.y, **spread("{}", three.logits, "abc")})
    assert read(path, "--score", "a", "--score", "b", "--score", "c").results == [three.expected]
    path = save({"y": NO_YES[two.y], "no": 1 - two.p, "yes": two.p})
    assert read(path, "--score", "yes", "--score", "no").results == [two.expected]


def test_faulty_probabilities_name_the_cause(refusal, save, three):
    truth = {"y": three.names[three.y]}
    assert "'red fox' has no score" in refusal(
        save(truth | spread("p_{}", three.p, ["cat", "dog"]))
    )
    assert "not 1" in refusal(save(truth | spread("p_{}", three.p * 0.8)))
    long = {"y": three.y.repeat(3), "pred": np.tile(range(3), len(three.y)), "p": three.p.ravel()}
    assert "a row for each case and each class" in refusal(save(long))


@pytest.mark.parametrize(
    ("text", "options", "key", "value"),
    [
        ("y,p_fraud\nfraud,.9\nfraud,.4\nok,.6\nok,.2\nok,.1", [], "average_precision", 0.8333),
        (
            "y,p_fraud\nfraud,.9\nfraud,.4\nok,.6\nok,.2\nok,.1",
            ["--positive", "ok"],
            "average_precision",
            0.9167,
        ),
        ("y,s\n1,.2\n1,.6\n1,.9", [], "log_loss", 0.74187),
        ("y,s\n0,.9\n0,.4\n1,.6\n1,.1", [], "roc_auc", 0.25),
        ("y,s\n0,40\n0,41\n1,42\n1,43", [], "roc_auc", 1),
        ("y,s\n1,.3\n0,.1", ["--threshold", 0.3], "recall", 1),
        ("y,low,high\nlow,.9,.1\nhigh,.2,.8", [], "log_loss", 0.16425),
        ("y,p_1,p_2,p_10\n1,1,0,0\n2,0,1,0\n10,0,0,1", [], "accuracy", 1),
        ("y,p0,p1,p2,p3\n0,.7,.1,.1,.1\n1,.1,.7,.1,.1\n3,.1,.1,.1,.7", [], "f1_macro", 1),
        ("y,predicted,s\n0,0,.95\n0,0,.8\n1,1,.7\n1,1,.6", [], "roc_auc", 1),
    ],
)
def test_edge_cases(read, write, text, options, key, value):
    assert read(write(text), *options).metrics[key]["value"] == pytest.approx(value, abs=1e-4)


def test_well_known_pairs_are_no_guess_unless_the_scores_disagree(read, refusal, save, two):
    truth = np.array(["legit", "fraud"])[two.y]
    found = read(save({"actual": truth, "score": two.p}))
    assert (found.positive, "positive-guessed" in found.notes) == ("fraud", False)
    assert "--positive" in refusal(save({"actual": truth, "score": 1 - two.p}))


def test_counts(read, refusal, write):
    tally = write("truth,predicted,count\n0,0,9795\n0,1,5\n1,0,195\n1,1,5\n")
    assert "--count" in refusal(tally)
    found = read(tally, "--count", "count")
    assert (found.rows, found.results[0][0]) == (10_000, 0.98)
    assert read(tally, "--count", "none").rows == 4
    grouped = write("y,score,region,count\n1,.9,a,5\n0,.9,a,1\n1,.1,b,2\n0,.1,b,50\n")
    assert "--count" in refusal(grouped)
    assert read(grouped, "--count", "count").results[0][0] == pytest.approx(55 / 58)
    scored = write("y,score,n,sample_weight\n1,.8,3,.5\n0,.5,2,1.5\n")
    assert "count-not-applied" in read(scored).notes
    message = refusal(scored, "--count", "sample_weight")
    assert "row 2, is 0.5" in message
    assert "use --weight in place of --count" in message


def exact_match(report):
    return report["overall"][0]["metrics"]["exact_match"]["value"]


def test_multilabel_in_one_file(read, report, save, two):
    path = save({"true_a": two.y, "true_b": two.flag, "prob_a": two.p, "prob_b": two.feature})
    found = read(path, "--label", "a")
    exact = np.mean((two.y == two.label) & (two.flag == (two.feature >= 0.5)))
    assert found.results == [two.expected]
    assert exact_match(report(path)) == pytest.approx(exact)


@pytest.mark.parametrize("spell", [",".join, " | ".join, str, json.dumps])
def test_multilabel_listed_in_cells(read, report, save, two, spell):
    def cells(love, fear):
        return [spell(["love"] * a + ["fear"] * b) for a, b in zip(love, fear, strict=True)]

    path = save(
        {
            "id": two.ids,
            "actual": cells(two.y, two.flag),
            "predicted": cells(two.label, two.q_label),
        }
    )
    found = read(path, "--label", "love")
    assert (found.rows, found.positive) == (120, "love")
    assert found.results == [(pytest.approx(np.mean(two.y == two.label)), None)]
    exact = np.mean((two.y == two.label) & (two.flag == two.q_label))
    assert exact_match(report(path)) == pytest.approx(exact)
    assert len(read(path, "--label", "none").classes) > 2


def test_comma_in_a_class_name_lists_nothing(read, save, three):
    names = np.array(["Portland, OR", "Portland, ME", "Salem, OR"])
    assert len(read(save({"actual": names[three.y], "predicted": names[three.label]})).classes) == 3


def test_listed_labels_match_in_any_letter_case(read, report, write):
    path = write("actual,predicted\nlove,Love\nfear,FEAR\nlove|fear,Fear|love.\n")
    found = read(path, "--label", "love")
    assert (found.results, exact_match(report(path))) == ([(1, None)], 1)


def test_too_many_predicted_lists_are_refused(refusal, save):
    columns = {"actual": ["a", "b", "a|b"] * 3_000, "predicted": [f"a|x{n}" for n in range(9_000)]}
    assert "more than 2,000" in refusal(save(columns), "--label", "a")
