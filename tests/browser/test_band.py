"""Both handles of a review band, against counts made here."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from .driver import download, go, press, rest, type_in, upload
from .test_explorer import problem

CELLS = ("tn", "rn", "fp", "fn", "rp", "tp")


def expect_counts(page, truth, scores):
    *shown, low, high = page.evaluate(
        """(ids) => ids.map((id) => document.querySelector(`[data-testid="${id}"]`)).map((e) => e.value ?? e.textContent)""",
        [*CELLS, "clear-below", "threshold"],
    )
    band = (scores >= float(low)).astype(int) + (scores >= float(high))
    assert [int(each.replace(",", "")) for each in shown] == np.bincount(
        3 * truth + band, minlength=6
    ).tolist()
    return float(low), float(high)


def drag_handle(page, test_id, shares):
    slider = page.get_by_test_id(test_id)
    box, at = slider.bounding_box(), slider.evaluate("(range) => range.value / range.max")
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 12 + at * (box["width"] - 24), y)
    page.mouse.down()
    for share in shares:
        page.mouse.move(box["x"] + share * box["width"], y, steps=3)
        yield share
    page.mouse.up()


@pytest.mark.parametrize("rows", [400, 20_000])
def test_both_handles_drag_type_and_survive(app, visit, tmp_path, rows):
    truth, scores, table = problem(rows)
    page = app()
    upload(page, table.to_csv(index=False))
    press(page, "Add a review band")
    markers = page.locator(".cl-hero .cl-marker")
    expect(markers).to_have_count(2)
    for handle, shares, moving in (
        ("clear-below-slider", [0.3, 0.1], 0),
        ("threshold-slider", [0.5, 0.8], 1),
    ):
        seen = [
            (
                expect_counts(page, truth, scores),
                markers.nth(1 - moving).bounding_box()["y"],
                page.get_by_test_id("summary").inner_text(),
            )
            for _ in drag_handle(page, handle, shares)
        ]
        assert all(len(set(each)) == 2 for each in zip(*seen, strict=True))
        assert seen[0][0][1 - moving] == seen[1][0][1 - moving]

    before = expect_counts(page, truth, scores)
    page.get_by_test_id("clear-below-slider").press("ArrowRight")
    assert expect_counts(page, truth, scores)[0] > before[0]
    for _ in drag_handle(page, "clear-below-slider", [0.99]):
        assert expect_counts(page, truth, scores) == (before[1], before[1])
    type_in(page.get_by_test_id("clear-below"), "0.0123457")
    type_in(page.get_by_test_id("threshold"), "0.4000001")
    rest(page)
    page.reload()
    expect(page.get_by_test_id("clear-below")).to_have_value("0.0123457")
    assert expect_counts(page, truth, scores) == (0.0123457, 0.4000001)

    reviewed = (scores >= 0.0123457) & (scores < 0.4000001)
    page.get_by_test_id("rp").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{(reviewed & (truth == 1)).sum():,} rows")
    page.keyboard.press("Escape")
    go(page, "Decide")
    name, content = download(page, "Download the file")
    assert name == "decisions-at-0.0123457-and-0.4000001.csv"
    assert (pd.read_csv(io.BytesIO(content)).decision == "reviewed").tolist() == reviewed.tolist()
    go(page, "Explain")
    expect(page.get_by_test_id("story")).to_contain_text("for a person")
    (saved := tmp_path / "report.html").write_bytes(download(page, "Download report")[1])
    report = visit(saved.as_uri())
    expect(report.get_by_test_id("story")).to_have_text(page.get_by_test_id("story").inner_text())

    go(page, "Explore")
    press(page, "Remove the band")
    rest(page)
    page.reload()
    expect(page.get_by_test_id("threshold")).to_have_value("0.4000001")
    expect(page.get_by_test_id("rp")).to_have_count(0)


def test_decide_finds_a_band_and_puts_it_in_force(app):
    page = app("decide?data=breast-cancer")
    page.get_by_text("Least review").click()
    use = page.get_by_role("button", name="Use").filter(has_text=" and ").first
    _, low, _, high, *_ = use.inner_text().split()
    use.click()
    expect(page.get_by_text("are in use on every page")).to_be_visible()
    go(page, "Explore")
    expect(page.get_by_test_id("clear-below")).to_have_value(low)
    expect(page.get_by_test_id("threshold")).to_have_value(high)
    assert int(page.get_by_test_id("fn").inner_text()) == 10  # 5% of 212, rounded down
    assert int(page.get_by_test_id("fp").inner_text()) == 3  # 1% of 357


def test_the_tour_counts_the_same_misses_as_the_story(app):
    page = app("explain?data=breast-cancer&clear=0.1")
    tour = page.get_by_test_id("tour")
    missed = page.get_by_test_id("story").inner_text().partition("misses ")[2].split()[0]
    press(page, "Next")
    expect(tour.locator(".cl-bars strong").first).to_have_text(missed)
    press(page, "Next")
    expect(tour).to_contain_text(f"or {1 - int(missed) / 212:.0%} with the review")
