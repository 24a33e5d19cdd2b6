"""An analysis saved on the page opens for someone else, with its own data or with new."""

import json

from playwright.sync_api import expect

from tests.saved.test_restore import predictions

from .driver import choose, dashboard, download, go, press, rest, type_in, upload


def drop(page, *paths):
    page.set_input_files("input[type=file]", list(paths))


def test_it_restores_everything_asks_for_its_data_and_judges_new_data(app, cutline, write):
    data, page = write(predictions().to_csv(index=False), "march.csv"), app()
    drop(page, data)
    choose(page, "Model", "Model: new_score")
    rest(page)
    type_in(page.get_by_test_id("threshold"), "0.31")
    go(page, "Explain")
    press(page, "Pin to compare")
    press(page, "Wording")
    type_in(page.get_by_label("What is one case?"), "parcel", end=None)
    name, content = download(page, "Save")  # the click also commits the word
    assert name == "march.cutline.json"
    assert json.loads(content)["decision"]["threshold"] == 0.31
    saved, story = write(content, name), page.get_by_test_id("story")
    expect(story).to_contain_text("parcels")

    together = app()
    drop(together, saved, data)
    expect(together.get_by_test_id("threshold")).to_have_value("0.31")
    expect(together.get_by_text("saved with other data")).to_have_count(0)
    go(together, "Explain")
    expect(together.get_by_test_id("story")).to_have_text(story.inner_text())
    expect(together.get_by_role("button", name="Unpin")).to_be_visible()

    alone = app()
    drop(alone, saved)
    expect(alone.get_by_test_id("question")).to_contain_text("Drop its data, “march.csv”")
    upload(alone, "label,other\nfraud,0.9\nlegit,0.1\n")
    expect(alone.get_by_test_id("problem")).to_contain_text("reads its score from 'new_score'")
    new = write(predictions(1).eval("new_score = new_score / 2").to_csv(index=False), "may.csv")
    drop(alone, new)
    expect(alone.get_by_test_id("threshold")).to_have_value("0.31")
    said = json.loads(cutline("check", new, "--against", saved, "--json").stdout)["text"]
    assert said.startswith("Fails at 0.31: recall fell")
    type_in(alone.get_by_test_id("threshold"), "0.1")
    rest(alone)
    alone.reload()
    expect(alone.get_by_text(said)).to_be_visible()

    type_in(page.get_by_test_id("explain-slider"), "", end="End")
    go(page, "Open")
    rest(page)
    drop(page, write(content[:200], "cut.json"))
    expect(page.get_by_test_id("problem")).to_contain_text("'cut.json' is damaged")
    drop(page, saved)  # its data is open here
    expect(page.get_by_test_id("threshold")).to_have_value("0.31")


def test_serve_starts_from_it(visit, report, write, tmp_path):
    data, saved = write(predictions().to_csv(index=False)), tmp_path / "saved.json"
    found = report(data, "--min-recall", 0.9, "--case-name", "parcel", "--save", saved)
    with dashboard(data, "--using", saved) as server:
        page = visit(server.url)
        expect(page.get_by_test_id("threshold")).to_have_value(str(found["models"][0]["threshold"]))
        go(page, "Decide")
        expect(page.get_by_text("with recall of at least 90%").first).to_be_visible()
        go(page, "Explain")
        expect(page.get_by_test_id("story")).to_contain_text("parcels")


def test_one_saved_from_an_example_needs_no_file(app, write):
    page = app("explore?data=breast-cancer")
    type_in(page.get_by_test_id("threshold"), "0.31")
    rest(page)
    name, content = download(page, "Save")
    other = app()
    drop(other, write(content, name))
    press(other, "Use its example")
    expect(other.get_by_test_id("threshold")).to_have_value("0.31")
