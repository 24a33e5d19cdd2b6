"""A headline must not mislead someone who reads nothing else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metrics
from metrics.analysis import analyse
from metrics.analysis.compare import ModelComparison
from metrics.analysis.from_options import request_from
from metrics.analysis.request import Scope
from metrics.reading.dataset import Source, load
from metrics.views import comparison, decision, groups
from metrics.views.terminal import as_text


def analysis_of(table, **options):
    content = pd.DataFrame(table).to_csv(index=False).encode()
    return analyse(load([Source("file.csv", content)]), request_from(options))


def cases(*kinds):
    """Each kind is a number of rows, and their values."""
    return pd.DataFrame([row for size, row in kinds for _ in range(size)])


def shop(name, caught, missed, alarms, cleared):
    sizes = {(1, 0.9): caught, (1, 0.1): missed, (0, 0.9): alarms, (0, 0.1): cleared}
    return [(n, {"y_true": y, "y_score": s, "shop": name}) for (y, s), n in sizes.items()]


def test_a_group_with_the_lowest_error_rate_is_said_to_miss_more():
    table = cases(*shop("a", 10, 30, 0, 3_000), *shop("b", 900, 100, 100, 900))
    analysis = analysis_of(table)
    verdict = groups.verdict(analysis.groups("shop"), analysis)
    assert verdict.text == "No: it raises more false alarms for “b”, and misses more for “a”."
    assert "at a threshold of 0.5" in verdict.question


def test_the_weak_spot_that_matters_most_comes_before_the_surest():
    table = cases(
        *shop("small", 0, 25, 0, 50), *shop("large", 800, 200, 0, 50), *shop("c", 880, 120, 0, 50)
    )
    spots = metrics.weak_spots(table.y_true, table.y_score, columns={"shop": table.shop})
    assert [spot.value for spot in spots] == ["large", "small"]
    assert spots[0].p > spots[1].p
    assert spots[0].excess == pytest.approx((200 - 1000 * 145 / 1025) / 345)


def test_the_scan_takes_a_few_regions_and_names_what_it_leaves():
    table = cases(
        *(row for n in (1, 2, 3) for row in shop(n, 90, 10, 5, 95)), *shop(4, 40, 60, 5, 95)
    )
    table = table.rename(columns={"shop": "region_id"}).assign(order_id=np.arange(800) + 10_000)
    analysis = analysis_of(table)
    (answer,) = groups.weak_spots(analysis.scan(), analysis)
    assert answer.text == "The weakest spot is where region_id is “4”: it misses more."
    assert answer.details[1].startswith("Not scanned: “order_id”.")
    assert answer.blocks[0].events == [["region_id", "4"]]


def scored(rows=400):
    rng = np.random.default_rng(1)
    truth = rng.random(rows) < 0.2
    score = 1 / (1 + np.exp(2 - 1.5 * truth - rng.normal(size=rows)))
    return pd.DataFrame({"y_true": truth.astype(int), "y_score": score.round(4)})


def test_savings_are_those_expected_on_new_data_and_name_a_broken_limit():
    table = scored()
    analysis = analysis_of(table, cost_fn="10", cost_fp="1", min_recall=0.7)
    choice, text = analysis.choice, as_text([decision.answer(analysis)])
    assert choice.held_out > choice.value
    line = next(line for line in text.splitlines() if "saving on doing nothing" in line)
    assert f"{10 * table.y_true.sum() - choice.held_out:.2f}" in line
    assert text.count("but breaks the limits") == 2


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cost_fn": "1", "cost_fp": "1", "cost_tp": "2"}, "a miss costs no more than a catch"),
        ({"cost_fn": "1", "cost_fp": "900"}, "the flags cost at least as much as the misses"),
        ({"goal": "accuracy"}, "at least as many false alarms as catches"),
        ({"max_flagged": 5}, "no threshold that flags anything has at most 5 flagged"),
    ],
)
def test_flag_nothing_gives_its_reason(options, reason):
    text = decision.answer(analysis_of(cases(*shop("a", 10, 10, 30, 200)), **options)).text
    assert text.startswith("Flag nothing")
    assert reason in text


@pytest.mark.parametrize("typed", ["5,000", "$5000", "5 000 €", "5'000", "5.000,00", "5e3"])
def test_a_cost_is_read_as_people_type_it(report, write, typed):
    table = scored()
    found = report(write(table.to_csv(index=False)), "--cost-fn", typed, "--cost-fp", "0,5")
    choice = found["models"][0]["choice"]
    (_, fp), (fn, _) = choice["confusion"]
    assert (choice["cost_of_nothing"], choice["cost"]) == (
        5_000 * table.y_true.sum(),
        5_000 * fn + fp / 2,
    )


def test_a_loss_may_be_blank_only_where_it_cannot_be_incurred(cutline, report, write):
    table = scored()
    table["loss"] = np.where(table.y_true, np.arange(len(table)), np.nan)
    path = write(table.to_csv(index=False))
    choice = report(path, "--cost-fn", "loss", "--cost-fp", "20")["models"][0]["choice"]
    assert choice["cost_of_nothing"] == table.loss.sum()
    assert "cost_by_expected_loss" not in choice  # it would rank by the truth
    assert "row 2, is missing" in cutline("report", path, "--cost-fp", "loss").stderr
    assert "up to 1e+15" in cutline("report", path, "--cost-fn", "1e308").stderr


def test_a_precision_floor_of_0_still_flags_something():
    table = cases(*shop("a", 10, 10, 30, 200))
    choice = metrics.choose_threshold(table.y_true, table.y_score, goal="accuracy", min_precision=0)
    assert choice.chosen.flagged == 40


def test_a_weak_store_among_thousands_is_named():
    stores = [row for n in range(1_200) for row in shop(f"S{n}", 9, 1, 1, 12)]
    analysis = analysis_of(cases(*stores, *shop("weak", 1, 14, 1, 5), *shop("tiny", 1, 1, 1, 1)))
    found = analysis.groups("shop")
    assert groups.verdict(found, analysis).text == "No: it misses more for “weak”."
    assert sum(group.rows for group in found) == analysis.predictions.cases
    assert groups.table(found, analysis.overall("shop"), 50).rows[0][0].text == "weak"
    assert [spot.value for spot in analysis.scan().spots] == ["weak"]


@pytest.mark.parametrize(
    ("second", "headline"),
    [
        ((8_000, 2_000, 1_000, 9_000), "Yes: none of the 2 groups does much worse."),
        ((7_800_000, 2_200_000, 10**6, 9 * 10**6), "Yes: none of the 2 groups does much worse."),
        ((8, 4, 2, 18), "Cannot tell: no group is clearly worse, but each has too few"),
    ],
)
def test_groups_are_cleared_only_where_a_gap_that_matters_is_ruled_out(second, headline):
    kinds = [*shop("a", 8 * 10**6, 2 * 10**6, 10**6, 9 * 10**6), *shop("b", *second)]
    analysis = analysis_of([row | {"count": size} for size, row in kinds], count="count")
    assert groups.verdict(analysis.groups("shop"), analysis).text.startswith(headline)


@pytest.mark.parametrize("written", ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"])
def test_the_scan_takes_timestamps_and_numbered_stores(written):
    table = scored(6_000).assign(store_id=lambda t: t.index % 75)
    times = pd.date_range("2025-01-01", "2025-12-31", periods=len(table))
    table.loc[(times.month == 7) | (table.store_id == 60), "y_score"] = 0.0
    found = analysis_of(
        table.assign(seen=times.strftime(written)), threshold=0.15, subject="none"
    ).scan()
    assert {(spot.column, spot.value) for spot in found.spots} == {
        ("seen", "Jul 2025"),
        ("store_id", "60"),
    }


def test_a_promise_is_withdrawn_by_the_test_rows():
    harder = scored(3_000).assign(split=lambda t: np.where(t.index % 2, "test", "validation"))
    harder.loc[harder.split == "test", "y_score"] *= 0.5
    for options in ({}, {"goal": "triage", "min_precision": 0.6}):
        analysis = analysis_of(harder, min_recall=0.9, **options)
        text = " ".join(as_text([decision.answer(analysis)]).split())
        assert "No promise of recall of at least 90%" in text
        assert "hold recall" not in text


def test_a_chosen_threshold_that_holds_its_floor_is_the_safe_one():
    for floor in ({"min_recall": 0.3}, {"min_precision": 0.25}, {"max_fpr": 0.6}):
        analysis = analysis_of(scored(3_000), goal="f1", **floor)
        assert analysis.choice.safe == analysis.choice.chosen
        assert "This holds" in as_text([decision.answer(analysis)])


def test_a_band_has_a_safe_threshold_at_each_end():
    choice = analysis_of(scored(6_000), goal="triage", min_recall=0.95, min_precision=0.6).choice
    assert (
        choice.safe_lower.threshold
        < choice.lower.threshold
        < choice.chosen.threshold
        < choice.safe.threshold
    )


def test_a_limit_that_the_data_is_too_small_to_show_says_so():
    text = as_text([decision.answer(analysis_of(scored(), max_fpr=1e-5))])
    assert "It takes 299,572 negative cases" in " ".join(text.split())  # ln 0.05 / ln(1 - 1e-5)


def test_one_threshold_does_not_decide_between_a_probability_and_points():
    table = scored(3_000).eval("points_score = 300 + 500 * y_score")
    pair = ModelComparison(
        analysis_of(table, score=("points_score", "y_score"), threshold=0.3)
    ).comparison
    assert (pair.only_a_right, pair.only_b_right, pair.is_equivalent) == (0, 0, True)


def test_the_model_on_show_does_not_change_a_comparison():
    table = scored(3_000).assign(new_score=lambda t: (t.y_score + 0.1 * t.y_true) ** 2 / 2)
    analysis = analysis_of(table, cost_fn="9", cost_fp="1")
    request = analysis.request.for_the_page().at_threshold(Scope("y_score"), 0.2)
    first, second = (
        ModelComparison(
            analyse(analysis.dataset, replace(request, model=name))
        ).comparison.to_dict()
        for name in ("y_score", "new_score")
    )
    assert first == second


def test_a_gap_too_small_to_matter_is_no_win():
    table = scored(2_000).assign(count=10**6, new_score=lambda t: t.y_score + 0.0001 * t.y_true)
    analysis = analysis_of(table)
    pair = ModelComparison(analysis).comparison
    assert pair.differences["roc_auc"].p < 1e-9
    assert comparison.verdict(analysis.predictions, pair).text.endswith("about equally good.")


def test_the_files_on_which_a_verdict_was_false(shared, report):
    def model(name, *options):
        return report(shared / "verdicts" / name, *options)["models"][0]

    audit = model("audited_sample.csv", "--min-recall", 0.9)
    assert (audit["metrics"]["recall"]["low"] < 0.65, audit["choice"]["safe"]) == (True, None)
    assert model("harder_test_rows.csv", "--min-recall", 0.95)["choice"]["safe"] is None
    stores = model("eighty_stores.csv", "--by", "store")["groups"]
    assert [each["value"] for each in stores if each["verdict"] == "worse"] == ["S79"]


def test_a_group_with_no_scores_gets_no_all_clear():
    table = cases(*(row for name in "abc" for row in shop(name, 800, 200, 100, 900)))
    analysis = analysis_of(table.assign(y_score=table.y_score.mask(table.shop == "a")))
    said = groups.verdict(analysis.groups("shop"), analysis).text
    assert said == "No group is clearly worse, but 2,000 rows could not be judged."
