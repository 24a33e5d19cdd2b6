"""What is set in one place holds in every other: on the pages, and in the downloads."""

import io

import pandas as pd
from playwright.sync_api import expect

from metrics.samples import SAMPLES
from tests import reference

from .driver import choose, download, drag, go, press, rest, shown_counts, type_in, upload


def test_the_safe_threshold_reaches_the_file_the_matrix_and_the_advice(app):
    page = app("decide?data=breast-cancer")
    page.get_by_text("Best precision").click()
    type_in(page.get_by_label("Recall at least"), "95")
    press(page, "Use 0.0475 on every page")
    matrix = page.get_by_role("group", name="Cases in each cell, at 0.0475")
    matrix.wait_for()

    name, content = download(page, "Download the file with decisions at 0.0475")
    rows = pd.read_csv(io.BytesIO(content))
    scores = rows["p_malignant"]
    assert name == "decisions-at-0.0475.csv"
    assert rows["flagged"].tolist() == (scores >= 0.0475).tolist()
    counts = reference.counts(rows["actual"] == "malignant", scores, 0.0475)
    expect(matrix.locator("td")).to_contain_text([str(each) for row in counts for each in row])

    go(page, "Explain")
    expect(page.get_by_text("Flag scores of 0.0475 or more")).to_be_visible()
    expect(page.get_by_text("This is the setting shown above.")).to_be_visible()


def test_a_report_from_a_link_with_costs_has_them_unless_they_are_unticked(app):
    page = app("explain?data=fraud&goal=cost&fn=amount&fp=5&tp=5&tn=0")
    assert b"The cost in each cell" in download(page, "Download report")[1]
    press(page, "Report options")
    page.get_by_text("Include the choice of threshold").click()
    assert b"The cost in each cell" not in download(page, "Download report")[1]


def test_a_report_holds_what_was_typed_the_moment_before(app):
    page = app("explain?data=breast-cancer")
    for number in range(1, 5):
        press(page, "Report options")
        type_in(page.get_by_label("Your remarks"), f"Take {number}", end=None)
        is_in = f">Take {number}<".encode() in download(page, "Download report")[1]
        assert is_in
        press(page, "Wording")
        type_in(page.get_by_label("per how many cases"), f"{number}700", end=None)
        is_in = f'"scale":{number}700'.encode() in download(page, "Download report")[1]
        assert is_in


def test_compare_follows_the_threshold_applied_last_and_names_the_goal(app):
    scores = pd.read_csv(SAMPLES["fraud"].path)["new_model_score"]
    page = app("compare?data=fraud&goal=accuracy")
    sentence = page.get_by_test_id("matched-sentence")
    for _ in drag(page, "matched-slider", [0.8]):
        dragged = sentence.inner_text().split()[4]
    expect(page.get_by_text(f"each flagging up to {dragged}")).to_be_visible()
    go(page, "Decide")
    button = page.get_by_role("button", name="on every page")
    threshold = float(button.inner_text().split()[1])
    button.click()
    go(page, "Compare")
    expect(sentence).to_contain_text(f"may flag {(scores >= threshold).sum():,} cases")

    page.get_by_text("Each at its own best").click()
    page.get_by_text("Each at its best accuracy").wait_for()
    page.reload()
    expect(page.get_by_text("Each at its best accuracy")).to_be_visible()


def test_best_f1_in_a_group_leaves_the_threshold_of_all_rows(app):
    page = app("groups?data=fraud&threshold=0.9")
    page.get_by_role("button", name="West", exact=True).click()
    press(page, "Best F1")
    rest(page)
    in_group = shown_counts(page)
    assert in_group[1] != 0.9
    page.reload()
    assert shown_counts(page) == in_group
    press(page, "Show all rows")
    expect(page.get_by_test_id("threshold")).to_have_value("0.9")


def test_the_order_of_dates_can_be_changed_and_the_scan_follows(app):
    """Every mistake is on 03/xx: in one month if the month comes first, else spread over all."""
    days = [(first, second) for first in range(1, 13) for second in range(1, 13)] * 6
    rows = "".join(
        f"{row // 144 % 2},{0.9 if row // 144 % 2 != (first == 3) else 0.1},{first:02}/{second:02}/2025\n"
        for row, (first, second) in enumerate(days)
    )
    page = app()
    upload(page, f"y_true,y_score,day\n{rows}")
    page.get_by_test_id("tp").wait_for()
    go(page, "Groups")
    press(page, "Find weak spots")
    expect(page.get_by_text("Not scanned: “day”")).to_be_visible()
    choose(page, "Group by", "day")
    page.get_by_text("Month first", exact=True).click()
    expect(page.get_by_text("The weakest spot is where day is “Mar 2025”")).to_be_visible()
    page.get_by_text("Day first", exact=True).click()
    expect(
        page.get_by_text("No group is clearly worse, but 12 of the 12 have too few")
    ).to_be_visible()


def test_a_field_that_is_opened_late_shows_what_the_request_holds(app):
    page = app("explain?data=breast-cancer")
    page.get_by_test_id("explain-slider").press("End")
    page.wait_for_url("**threshold=*")
    press(page, "Wording")
    expect(page.get_by_label("What is one case?")).to_have_value("biopsy")
    volume = page.get_by_label("per how many cases")
    for typed, told in {"25,000": "Of 25,000 biopsies", " ": "Of 569 biopsies"}.items():
        type_in(volume, typed)
        expect(page.get_by_test_id("story")).to_contain_text(told)
        rest(page)
