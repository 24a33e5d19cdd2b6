"""The command line's promises: exit codes, streams, and the same results as from Python."""

import json
import re

import pandas as pd
import pytest

import metrics
from metrics.samples import SAMPLES

FRAUD = SAMPLES["fraud"].path
SMALL = "y_true,y_score,amount\n1,0.9,10\n0,0.6,20\n1,0.4,30\n0,0.1,40\n"


def test_the_json_equals_the_python_apis(report):
    table = pd.read_csv(FRAUD)
    scores = {name: table[name] for name in ("new_model_score", "old_model_score")}
    expected = metrics.evaluate(
        table["actual"], scores, threshold=0.2, by=table[["region", "amount", "date"]]
    )
    by = ("--by", "region", "--by", "amount", "--by", "date")
    assert report(FRAUD, "--threshold", 0.2, *by) == expected.to_dict()


def test_notes_go_to_standard_error_and_json_stands_alone(cutline, write):
    result = cutline("report", write("y_true,y_score\n0,0.9\n0,0.4\n1,0.6\n1,0.1\n"), "--json")
    notes = json.loads(result.stdout)["notes"]
    assert result.stderr.splitlines() == [f"Note: {note['text']}" for note in notes]
    assert "score-backwards" in [note["code"] for note in notes]


def test_the_summary_reads_in_a_terminal_and_users_text_cannot_control_it(cutline, write):
    result = cutline(
        "report",
        write(SMALL.replace("\n1,", "\n\x1b[2Jbad,").replace("\n0,", "\nok,")),
        "--positive",
        "\x1b[2Jbad",
    )
    assert "catches 1 of 2" in result.stdout
    assert "\x1b" not in result.output


def test_a_goal_sets_the_threshold(report, write):
    model = report(write(SMALL), "--goal", "cost", "--cost-fn", "amount", "--cost-fp", 5)["models"][
        0
    ]
    assert (model["threshold"], model["choice"]["value"]) == (0.4, 5)
    assert model["confusion"] == [[1, 1], [0, 2]]


@pytest.mark.parametrize("amount", ["${}", '"{},00 €"', "£ {}.0"])
def test_a_cost_column_may_carry_its_currency(report, write, amount):
    text = re.sub(r"\d0$", lambda match: amount.format(match[0]), SMALL, flags=re.M)
    assert (
        report(write(text), "--cost-fn", "amount")["models"][0]["choice"]["cost_of_nothing"] == 40
    )


def test_one_class_against_the_rest(report):
    digits = SAMPLES["digits"].path
    alone = report(digits, "--positive", 8, "--goal", "f1")
    assert alone["classes"] == ["not 8", "8"]
    assert (
        alone["models"][0]["metrics"]["roc_auc"]
        == report(digits)["models"][0]["per_class"]["8"]["roc_auc"]
    )


@pytest.mark.parametrize(
    ("content", "options", "causes"),
    [
        ("", [], ["empty"]),
        (SMALL, ["--truth", "nope"], ["nope", "y_true"]),
        (SMALL, ["--threshold", "nan"], ["finite"]),
        (SMALL, ["--threshold", 0.3, "--goal", "f1"], ["not both"]),
        (SMALL, ["--goal", "cost"], ["--cost-fn"]),
        (SMALL, ["--cost-fn", "inf"], ["finite"]),
        (SMALL, ["--cost-fn", "price"], ["price", "--cost-fn"]),
        (SMALL.replace("30", ""), ["--cost-fn", "amount"], ["amount", "row 4"]),
        (SMALL.replace("30", "lots"), ["--cost-fn", "amount"], ["amount", "row 4", "lots"]),
        (SMALL.replace("10", "$10").replace("30", "€30"), ["--cost-fn", "amount"], ["€30"]),
        (SMALL, ["--min-recall", 80], ["0.8"]),
        (SMALL, ["--min-recall", 1, "--max-flagged", 1], ["--min-recall", "--max-flagged"]),
        (SMALL, ["--by", "region"], ["region", "--by"]),
        (SMALL, ["-o", "no/such/folder/report.html"], ["Cannot write"]),
        ("y_true,y_pred\n1,1\n0,0\n", ["--goal", "f1"], ["scores"]),
        ("y_true,y_pred\na,a\nb,b\nc,c\n", ["--goal", "f1"], ["--positive"]),
        ("y_true,y_score,day\n1,0.9,01/02/2025\n0,0.1,03/04/2025\n", ["--by", "day"], ["--dates"]),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(cutline, write, content, options, causes):
    result = cutline("report", write(content), *options, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(cause in result.stderr for cause in causes), result.stderr


@pytest.mark.parametrize(
    ("scores", "instruction"),
    [
        ((530, 626, 640, 747), "scores of 630 or less"),
        ((0.1, 0.2, 0.25, 0.9), "scores of 0.2 or less"),
    ],
)
def test_a_reversed_score_is_chosen_in_the_files_own_terms(cutline, write, scores, instruction):
    rows = "".join(f"{truth},{score}\n" for truth, score in zip((1, 1, 0, 0), scores, strict=True))
    result = cutline("report", write(f"y_true,y_score\n{rows}"), "--reverse", "--goal", "f1")
    assert f"Flag {instruction}" in result.stdout


def test_an_empty_file_gets_one_message(cutline, write, caplog):
    assert "is empty" in cutline("report", write("")).stderr
    assert caplog.messages == []
