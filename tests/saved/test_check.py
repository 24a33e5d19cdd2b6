"""`cutline check` tells noise from change."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from metrics.samples import SAMPLES

from ..simulation.check_trials import RULES, draw, fallen, unchanged


@pytest.mark.parametrize(("rule", "new_positives"), [("best F1", 100), ("recall of 80%", 2_000)])
def test_fresh_data_seldom_fails_even_at_a_tuned_threshold(rule, new_positives):
    found = unchanged(RULES[rule], 100, new_positives, 200)
    assert found["fail"] <= 0.06
    assert found["pass"] >= 0.85


def test_a_fall_in_recall_is_found_or_at_least_not_passed():
    assert fallen(0.7, 500, 100)["fail"] >= 0.85
    assert fallen(0.6, 30, 300, of_all_scores=True)["pass"] <= 0.2


@pytest.fixture
def check(cutline, report, write, tmp_path):
    def run(reference, new, saving=(), checking=()):
        files = [write(t.to_csv(index=False), n) for t, n in ((reference, "a.csv"), (new, "b.csv"))]
        report(files[0], *saving, "--save", saved := tmp_path / "saved.json")
        result = cutline("check", files[1], "--against", saved, *checking, "--json")
        if result.exit_code == 2:
            return result.stderr
        found = json.loads(result.stdout)
        assert result.exit_code == (found["verdict"] != "pass")
        plain = cutline("check", files[1], "--against", saved, *checking)
        assert found["text"] in " ".join(plain.stdout.split())
        return found | {"failed": [c["name"] for c in found["checks"] if c["passed"] is False]}

    return run


def table(seed, positives=500, negatives=2_000, shift=1.5):
    truth, margins = draw(np.random.default_rng(seed), positives, negatives, shift)
    return pd.DataFrame({"y_true": truth, "y_score": expit(margins - 1).round(6)})


def test_a_broken_pipeline_fails_at_the_saved_threshold(check):
    new = table(1).eval("y_score = y_score / 2")
    found = check(table(0), new, ["--threshold", 0.45])
    assert (found["threshold"], found["failed"]) == (0.45, ["recall"])
    assert found["checks"][0]["new"]["value"] == (new.y_score[:500] >= 0.45).mean()
    assert check(table(0), table(1), ["--threshold", 0.45])["verdict"] == "pass"


def test_a_margin_excuses_a_fall_but_not_a_broken_limit(check):
    worse = table(1, shift=1.0)
    assert check(table(0), worse, ["--goal", "youden"], ["--margin", 0.3])["verdict"] == "pass"
    assert check(table(0), worse, ["--min-recall", 0.8], ["--margin", 0.3])["failed"] == [
        "min_recall"
    ]
    assert "write 0.02" in check(table(0), worse, [], ["--margin", 2])


def test_a_limit_on_the_number_flagged_is_scaled_and_a_moved_rate_is_told(check):
    limit = ["--max-flagged", 300]
    larger = check(table(0), table(1, 5_000, 20_000), limit)
    assert (larger["verdict"], larger["checks"][0]["limit"]) == ("pass", 300 / 2_500)
    assert not larger["positive_rate"]["moved"]
    commoner = check(table(0), table(1, 1_000, 1_500), limit)
    assert commoner["failed"] == ["max_flagged"]
    assert commoner["text"].endswith("the rate of positives has moved from 20.0% to 40.0%.")


@pytest.mark.parametrize("positives", [0, 1, 12])
def test_too_few_cases_are_no_pass(check, positives):
    assert check(table(0), table(1, positives, 4 * positives + 30))["verdict"] == "too-few"


def test_scores_on_another_scale_are_not_quietly_mended(check):
    def named(rows, factor=1):
        return rows.assign(probability=rows.pop("y_score") * factor)

    assert "false_positive_rate" in check(named(table(0)), named(table(1), 100))["failed"]
    assert "read its scores as percentages" in check(named(table(0), 100), named(table(1)))


def test_many_classes_are_checked_one_by_one(check):
    def pets(seed, skill):
        rng, names = np.random.default_rng(seed), np.array(["cat", "dog", "owl"])
        truth = rng.choice(3, 4_000, p=[0.49, 0.49, 0.02])
        chances = softmax(rng.normal(size=(4_000, 3)) + np.diag(skill)[truth], axis=1)
        return pd.DataFrame({"label": names[truth], "predicted": names[chances.argmax(1)]})

    assert check(pets(0, [2, 2, 2]), pets(1, [2, 2, 2]))["verdict"] == "pass"
    found = check(pets(0, [2, 2, 2]), pets(1, [2, 2, 0.5]))
    assert [each.get("class") for each in found["checks"][2:] if not each["passed"]] == ["owl"]
    assert "recall of “owl” fell" in found["text"]
    assert "has 3 classes" in check(pets(0, [2, 2, 2]), pets(1, [2, 2, 2]).replace("owl", "dog"))


def test_a_pass_says_how_large_a_fall_could_have_gone_unseen(check):
    found = check(table(0, 100, 400), table(0, 100, 400), ["--threshold", 0.45])
    recall = next(each for each in found["checks"] if each["name"] == "recall")
    share = recall["new"]["value"]
    assert recall["undetected"] == pytest.approx(1.645 * (share * (1 - share) / 50) ** 0.5, rel=0.1)
    assert "could have gone unseen" in found["text"]


def _blank(rows, column, chosen):
    return rows.assign(**{column: rows[column].mask(chosen)})


def _random_where_right(rows):
    rows = rows.assign(y_score=np.random.default_rng(0).random(len(rows)))
    return _blank(rows, "y_score", (rows.y_score >= 0.5) != rows.y_true)


@pytest.mark.parametrize(
    ("change", "verdict", "said"),
    [
        (_random_where_right, "fail", "share of rows scored fell from 100.0%"),
        (lambda t: _blank(t, "y_score", t.index % 20 > 0), "fail", "scored fell from 100.0% to 5.0%"),
        (lambda t: _blank(t, "y_true", t.index % 3 > 0), "too-few", "labelled fell from 100.0% to 33"),
        (lambda t: t.assign(y_score=t.y_true * 1.0), "too-few", "the truth has leaked"),
        (lambda t: t.assign(split="train"), "too-few", "these are training rows"),
        (lambda t: _blank(t, "y_score", t.index % 100 == 0), "pass", "scored is 99.0%"),
    ],
)  # fmt: skip
def test_a_broken_pipeline_is_no_pass(check, change, verdict, said):
    found = check(table(0), change(table(1)), ["--threshold", 0.5])
    assert (found["verdict"], said in found["text"]) == (verdict, True), found["text"]


def test_blanking_only_the_few_missed_positives_is_no_pass(check):
    new = table(1, 100, 9_000)
    found = check(table(0, 100, 9_000), _blank(new, "y_score", new.eval("y_true > y_score + 0.5")))
    assert found["failed"] == ["share_scored"]


def test_answers_of_unknown_are_no_pass(check):
    def answered(rows):
        return pd.DataFrame({"y_true": rows.y_true, "y_pred": (rows.y_score > 0.5).astype(int)})

    new = answered(table(1)).astype(str)
    new.loc[new.index % 10 > 0, "y_pred"] = "unknown"
    assert "share_answered" in check(answered(table(0)), new)["failed"]


def test_predictions_that_a_join_lacks_are_unscored(cutline, report, write, tmp_path):
    rows = table(0, 200, 9_000).assign(id=lambda t: t.index + 1_000)
    truth = write(rows[["id", "y_true"]].to_csv(index=False), "truth.csv")
    scores = write(rows[["id", "y_score"]].to_csv(index=False), "scores.csv")
    report(truth, scores, "--save", saved := tmp_path / "saved.json")
    write(rows.query("y_true < y_score + 0.5")[["id", "y_score"]].to_csv(index=False), "scores.csv")
    result = cutline("check", truth, scores, "--against", saved)
    assert (result.exit_code, "share of rows scored for “1” fell" in result.stdout) == (1, True)


def test_blank_rows_count_by_their_weight(check):
    def audited(rows):
        return rows.assign(sample_weight=np.where(rows.y_true & (rows.index < 40), 30, 1))

    new = audited(table(1, 2_000, 4_000))
    found = check(audited(table(0, 2_000, 4_000)), _blank(new, "y_score", new.sample_weight > 1))
    assert found["failed"] == ["share_scored"]


def test_another_models_blanks_are_no_fault_of_the_saved_one(check):
    def both(seed):
        return table(seed).assign(old_score=lambda t: t.y_score**2)

    new, saving = both(1), ["--score", "y_score", "--score", "old_score", "--goal", "f1"]
    found = check(both(0), _blank(new, "old_score", new.index % 2 == 0), saving)
    assert (found["verdict"], found["rows"]) == ("pass", 2_500)


def test_validation_rows_do_not_stand_in_for_the_test_rows(check):
    def parted(seed):
        return table(seed).assign(split=lambda t: np.array(["train", "val", "test"])[t.index % 3])

    new = parted(1)
    assert check(parted(0), new)["verdict"] == "pass"
    assert check(parted(0), _blank(new, "y_score", new.split == "test"))["doubts"] == [
        "test-rows-unusable"
    ]
    assert check(parted(0), new[new.split != "test"])["doubts"] == ["other-part"]
    assert check(parted(0), new.assign(split="train"), ["--report-on", "all"])["doubts"] == [
        "training-rows"
    ]
    assert (
        check(parted(0), new[new.split != "test"], [], ["--report-on", "val"])["verdict"] == "pass"
    )


@pytest.mark.parametrize("saving", [["a"], ["a", "b"]])
def test_another_model_is_refused_until_it_is_named(check, saving):
    reference = pd.concat([table(0).assign(model=name) for name in saving])
    assert check(reference, table(1).assign(model="a"))["verdict"] == "pass"
    stacked = pd.concat([table(1).assign(model="b", y_score=0.5), table(1).assign(model="a")])
    assert check(reference, stacked)["verdict"] == "pass"
    assert "for the model 'a'" in check(reference, table(1).assign(model="b"))
    assert check(reference, table(1).assign(model="b"), [], ["--model", "b"])["verdict"] == "pass"


def test_other_classes_are_refused_and_a_missing_class_is_no_pass(check):
    def answers(*names):
        truth = np.arange(900) % len(names)
        wrong = (truth + (np.arange(900) % 7 == 0)) % len(names)
        return pd.DataFrame({"label": np.take(names, truth), "predicted": np.take(names, wrong)})

    pets = answers("cat", "dog", "owl", "rat")
    assert "and this file has 'blue'" in check(pets, answers("red", "green", "blue"))
    found = check(pets, answers("cat", "dog", "owl"))
    assert (found["verdict"], "recall of “rat” is unknown" in found["text"]) == ("too-few", True)


def test_a_decision_for_least_cost_is_checked_on_cost(check):
    """The scores are as good as ever, but it now misses the large amounts."""

    def with_amounts(rows, is_against):
        amounts = np.sort(np.random.default_rng(0).lognormal(3, 1, len(rows)).round(2))
        order = rows.y_score.rank(method="first", ascending=not is_against).astype(int) - 1
        shuffled = np.random.default_rng(1).permutation(amounts[:500])
        own = (
            amounts[::5][order[:500].rank().astype(int) - 1]
            if is_against
            else amounts[::5][shuffled.argsort()]
        )
        return rows.assign(amount=np.concatenate([own, np.ones(2_000)]))

    saving = ["--cost-fn", "amount", "--cost-fp", 20]
    reference, new = with_amounts(table(0), False), with_amounts(table(1), True)
    found = check(reference, new, saving)
    flagged = new.y_score >= found["threshold"]
    cost = new.amount[:500][~flagged[:500]].sum() + 20 * flagged[500:].sum()
    assert found["failed"] == ["cost"]
    assert found["checks"][-1]["new"]["value"] == pytest.approx(cost / 2_500)
    assert check(reference, with_amounts(table(1), False), saving)["verdict"] == "pass"
    assert "no usable costs" in check(reference, table(1), saving)["text"]


def test_precision_is_judged_at_the_references_rate_but_a_floor_is_not(check):
    reference, rarer = table(0, 4_000, 16_000), table(1, 3_000, 17_000)
    found = check(reference, rarer, ["--threshold", 0.5])
    flags = rarer.y_score >= 0.5
    caught, alarms = 0.2 * flags[:3_000].mean(), 0.8 * flags[3_000:].mean()
    precision = next(each for each in found["checks"] if each["name"] == "precision")
    assert found["verdict"] == "pass"
    assert precision["new"]["value"] == pytest.approx(caught / (caught + alarms))
    assert check(reference, rarer, ["--min-precision", 0.5])["failed"] == ["min_precision"]


def test_a_fall_too_small_to_matter_passes_however_sure(check):
    def counted(caught):
        counts = np.array([caught, 1_000 - caught, 100, 3_900]) * 10**5
        return pd.DataFrame({"y_true": [1, 1, 0, 0], "y_score": [0.9, 0.1] * 2, "count": counts})

    assert check(counted(800), counted(795), ["--count", "count"])["verdict"] == "pass"
    assert "recall" in check(counted(800), counted(785), ["--count", "count"])["failed"]


def test_a_better_model_at_the_old_threshold_needs_a_new_one(check):
    retrained = table(1, shift=2.5).eval("y_score = y_score ** 4")
    found = check(table(0), retrained, ["--threshold", 0.4])
    assert (found["verdict"], found["needs_new_threshold"]) == ("fail", True)
    assert found["text"].startswith("It ranks better than the reference (the AUC rose from 0.8")


def test_a_file_of_format_1_cannot_vouch_for_many_unscored_rows(cutline, write):
    rows = pd.read_csv(SAMPLES["patients"].path)
    saved = Path(__file__).parents[1] / "saved_formats" / "1-patients.json"
    for one_in, code in ((50, 0), (5, 1)):
        blanked = _blank(rows, "p_abnormal", rows.index % one_in == 0)
        assert (
            cutline("check", write(blanked.to_csv(index=False)), "--against", saved).exit_code
            == code
        )


def test_the_report_leads_with_a_failed_check_and_drops_the_old_remarks(cutline, report, write):
    old, saved = write(table(0).to_csv(index=False), "old.csv"), write("", "saved.json")
    report(old, "--threshold", 0.5, "--remarks", "Ready to ship", "--save", saved)
    new = write(table(1, shift=0.8).to_csv(index=False), "new.csv")
    page = cutline("report", new, "--using", saved, "-o", "-").stdout
    assert ("Fails at 0.5" in page, "Ready to ship" in page, '"yes":"Yes"' in page) == (
        True,
        False,
        False,
    )
    assert "Fails at 0.5" in cutline("report", new, "--using", saved, "--threshold", 0.2).stdout
    assert "Ready to ship" in cutline("report", old, "--using", saved, "-o", "-").stdout
