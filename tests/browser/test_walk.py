"""Whole visits, at random. After each step the page must show what `Analysis` gives.

More seeds: CUTLINE_WALKS=100:140 pytest tests/browser/test_walk.py
"""

import os
import random
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from metrics.analysis import analyse
from metrics.analysis.compare import ModelComparison
from metrics.analysis.request import GoalOptions, Group, Request, Words
from metrics.reading.dataset import Source, load
from metrics.samples import SAMPLES
from metrics.views import comparison, decision, groups, multiclass
from metrics.views.cases import safe_csv
from metrics.views.numbers import threshold_text
from metrics.views.report import html_report

from .driver import choose, download, drag, go, press, rest, type_in, upload

SEEDS = range(*map(int, os.environ.get("CUTLINE_WALKS", "0:3").split(":")))
STEPS = 30
PAGES = ["Explore", "Explain", "Decide", "Compare", "Groups"]
EXAMPLE = "breast-cancer"


def files():
    rng, rows = np.random.default_rng(0), 400
    region = rng.choice(["North", "South", "West"], rows)
    is_sick, pet = rng.random(rows) < 0.3, rng.integers(0, 3, rows)
    odds = np.exp(rng.normal(size=(rows, 3)) + 1.5 * np.eye(3)[pet])
    pets = np.array(["cat", "dog", "fox"])
    tables = {
        "two.csv": {
            "y_true": is_sick.astype(int),
            **{
                name: (1 / (1 + np.exp(1 - gap * is_sick - rng.normal(size=rows)))).round(4)
                for name, gap in {"new_score": 2.2, "old_score": 1.2}.items()
            },
        },
        "three.csv": {
            "y_true": pets[pet],
            **{f"p_{name}": (odds[:, at] / odds.sum(1)).round(5) for at, name in enumerate(pets)},
        },
    }
    return {
        name: pd.DataFrame(columns | {"region": region}).to_csv(index=False).encode()
        for name, columns in tables.items()
    }


FILES = files()
TABLES = {name: load([Source(name, content)]) for name, content in FILES.items()}
TABLES[EXAMPLE] = load([Source(SAMPLES[EXAMPLE].path.stem, SAMPLES[EXAMPLE].path)])


class Place(NamedTuple):
    """One entry of the browser's history."""

    page: str
    data: str | None
    model: str | None = None
    shown_class: str | None = None
    group: Group | None = None


class Walk:
    """Each step acts in the browser, and edits the request that the visitor means."""

    def __init__(self, page, seed):
        self.page, self.random = page, random.Random(seed)
        self.requests = {name: Request() for name in FILES}
        self.requests[EXAMPLE] = Request(words=Words(SAMPLES[EXAMPLE].case[0]))
        self.at, self.data, self.replaced = "Open", None, set()
        self.history = [Place("Open", None)]

    @property
    def request(self):
        return self.requests[self.data]

    @request.setter
    def request(self, request):
        self.requests[self.data] = request

    def edit(self, **changes):
        self.request = replace(self.request, **changes)

    @property
    def analysis(self):
        whole = analyse(TABLES[self.data], self.request)
        return whole.in_group if self.at == "Explore" else whole

    def note_place(self):
        analysis = self.analysis
        model = analysis.model.name if analysis.model_index else None
        place = Place(self.at, self.data, model, self.request.shown_class, self.request.group)
        if place != self.history[-1]:
            self.history.append(place)

    def possible_steps(self):
        """Each with its weight."""
        if self.at == "Open":
            return {self.upload: 4, self.open_example: 1}
        analysis, at, last = self.analysis, self.at, self.history[-2]
        is_binary, has_models = analysis.predictions.is_binary, len(analysis.predictions.models) > 1
        is_two_classes = analysis.dataset.predictions.is_binary
        return {
            self.switch_page: 5,
            self.reload: 1.5,
            self.back: 2 * (last.data is not None and last.data not in self.replaced),
            self.switch_model: 1.5 * has_models,
            self.switch_class: (not is_two_classes) * (1 if is_binary else 6),
            self.change_and_cancel: 0.7 * (at != "Explain"),
            self.change_and_apply: 0.7 * (at != "Explain" and is_two_classes),
            self.type_threshold: 3 * (at == "Explore" and is_binary),
            self.drag: 3 * (at in ("Explore", "Explain") and is_binary),
            self.show_all_rows: 2 * (at == "Explore" and self.request.group is not None),
            self.open_group: 8 * (at == "Groups" and self.data in FILES),
            self.pin: 2 * (at == "Explain" and is_binary),
            self.type_word: 2 * (at == "Explain"),
            self.download_report: 3 * (at == "Explain"),
            self.type_limit: 3 * (at == "Decide" and is_binary),
            self.use_advice: 3 * (at == "Decide" and is_binary and self.is_advice_new()),
            self.download_decisions: 3 * (at == "Decide" and is_binary),
            self.drag_workload: 4 * (at == "Compare" and has_models),
        }

    def step(self):
        steps = self.possible_steps()
        (act,) = self.random.choices(list(steps), list(steps.values()))
        print(f"{self.at}, {self.data}: {act.__name__}")  # pytest shows the way to a failure
        act()
        self.note_place()
        self.check()

    # Steps

    def upload(self):
        name = self.random.choice(list(FILES))
        upload(self.page, FILES[name], name)
        self.replaced = (self.replaced | ({self.data} & set(FILES))) - {name}
        self.at, self.data = "Explore", name

    def open_example(self):
        press(self.page, "Open breast cancer")
        self.at, self.data = "Explore", EXAMPLE

    def switch_page(self):
        self.at = self.random.choice([name for name in [*PAGES, "Open"] if name != self.at])
        go(self.page, self.at)

    def reload(self):
        self.page.reload()

    def back(self):
        self.page.go_back()
        self.history.pop()
        self.at, self.data, model, shown_class, group = self.history[-1]
        self.request = replace(self.request.in_group(group), model=model, shown_class=shown_class)

    def switch_model(self):
        analysis = self.analysis
        name = analysis.predictions.models[1 - analysis.model_index].name
        choose(self.page, "Model", re.compile(f"Model: {name[:3]}"))
        self.edit(model=name)

    def switch_class(self):
        classes = [None, *self.analysis.dataset.predictions.classes]
        name = self.random.choice([each for each in classes if each != self.request.shown_class])
        choose(self.page, "Class", f"{name} against the rest" if name else "All classes")
        self.edit(shown_class=name)

    def change_and_cancel(self):
        press(self.page, "Change")
        choose(self.page, "True class", self.analysis.dataset.roles.score[0])
        if self.random.random() < 0.5:
            press(self.page, "Cancel")
        else:
            self.page.get_by_role("dialog").get_by_role("button", name="Close").click()

    def change_and_apply(self):
        dataset = self.analysis.dataset
        press(self.page, "Change")
        self.page.get_by_role("dialog").get_by_text("Lower scores mean positive").click()
        press(self.page, "Apply")
        positive = dataset.predictions.classes[1]
        self.edit(
            reading=replace(dataset.roles, positive=positive, reverse=not dataset.roles.reverse)
        )

    def type_threshold(self):
        text = f"{self.random.uniform(0.05, 0.9):.3f}"
        type_in(self.page.get_by_test_id("threshold"), text, self.random.choice(["Enter", "Tab"]))
        self.request = self.request.at_threshold(self.analysis.scope, float(text))

    def drag(self):
        slider = "threshold-slider" if self.at == "Explore" else "explain-slider"
        for _ in drag(self.page, slider, [0.02, self.random.uniform(0.2, 0.8)]):
            held = self.page.get_by_test_id(slider).get_attribute("aria-valuetext")
        self.request = self.request.at_threshold(self.analysis.scope, float(held.split(":")[0]))

    def drag_workload(self):
        before = ModelComparison(self.analysis).target("workload")
        for _ in drag(self.page, "matched-slider", [self.random.uniform(0.2, 0.8)]):
            held = int(self.page.get_by_test_id("matched-sentence").inner_text().split()[4])
        if held != before:
            self.edit(compare=replace(self.request.compare, target=held))

    def open_group(self):
        name = self.random.choice(self.analysis.grouping("region").names)
        self.page.get_by_role("button", name=name, exact=True).click()
        self.at, self.request = (
            "Explore",
            self.request.in_group(None).in_group(Group("region", name)),
        )

    def show_all_rows(self):
        press(self.page, "Show all rows")
        self.request = self.request.in_group(None)

    def pin(self):
        analysis = self.analysis
        press(self.page, "Pin to compare" if analysis.pin is None else "Unpin")
        pin = analysis.threshold if analysis.pin is None else None
        self.edit(pin=self.request.pin.set(analysis.scope, pin))

    def type_word(self):
        word = self.random.choice(["parcel", "visit", "claim"])
        press(self.page, "Wording")
        type_in(self.page.get_by_label("What is one case?"), word)
        self.page.keyboard.press("Escape")
        self.edit(words=replace(self.request.words, case=word))

    def type_limit(self):
        aim, percent = self.request.goal or GoalOptions("f1"), self.random.randrange(50, 96)
        field = self.page.get_by_label("Recall at least")
        if not aim.limits.given():
            self.page.get_by_text("Limits", exact=True).click()
        type_in(field, str(percent))
        self.edit(goal=replace(aim, limits=replace(aim.limits, min_recall=percent / 100)))

    def is_advice_new(self):
        analysis = self.analysis
        return analysis.choice.chosen.threshold != analysis.threshold

    def use_advice(self):
        analysis = self.analysis
        threshold = analysis.choice.chosen.threshold
        press(self.page, f"Use {threshold_text(threshold)} on every page")
        self.edit(goal=self.request.goal or GoalOptions("f1"))
        self.request = self.request.at_threshold(analysis.scope, threshold)

    def download_report(self):
        _, content = download(self.page, "Download report")
        is_same = content.decode() == html_report(self.analysis)  # too long for a diff
        assert is_same

    def download_decisions(self):
        analysis = self.analysis
        assert download(self.page, "Download the file") == (
            f"decisions-at-{threshold_text(analysis.threshold)}.csv",
            safe_csv(analysis.decisions()),
        )

    # What must be on the screen

    def check(self):
        """Once as soon as it holds, and again at rest, in case a late answer undoes it."""
        self.check_screen()
        rest(self.page)
        self.check_screen()

    def check_screen(self):
        page, analysis = self.page, self.analysis
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page).to_have_url(re.compile(rf"/{self.at.lower().replace('open', '')}\?data="))
        if self.at == "Open":
            self.says("Drop your predictions here")
            return
        title = SAMPLES[EXAMPLE].title if self.data == EXAMPLE else self.data
        expect(page.get_by_test_id("reading")).to_contain_text(title)
        if len(analysis.predictions.models) > 1:
            expect(page.get_by_role("combobox", name="Model")).to_have_value(
                re.compile(analysis.model.name[:3])
            )
        if not analysis.dataset.predictions.is_binary:
            expect(page.get_by_role("combobox", name="Class", exact=True)).to_have_value(
                re.compile(self.request.shown_class or "All classes")
            )
        getattr(self, f"check_{self.at.lower()}")(analysis)

    def says(self, *texts):
        for text in texts:
            expect(self.page.get_by_test_id("stMain")).to_contain_text(text)

    def slider_is_at(self, slider, analysis):
        counts = analysis.result.counts
        expect(self.page.get_by_test_id(slider)).to_have_attribute(
            "aria-valuetext", f"{analysis.threshold:.15g}: {counts.tp + counts.fp} flagged"
        )

    def check_explore(self, analysis):
        group = self.request.group
        expect(self.page.get_by_test_id("group")).to_contain_text([group.value] if group else [])
        expect(self.page.get_by_test_id("group")).to_have_count(int(bool(group)))
        if not analysis.predictions.is_binary:
            self.says(multiclass.headline(analysis.predictions, analysis.result).text)
            return
        self.slider_is_at("threshold-slider", analysis)
        for name, count in analysis.result.counts._asdict().items():
            expect(self.page.get_by_test_id(name)).to_have_text(str(count))

    def check_explain(self, analysis):
        self.says((self.request.words.case or "case")[:-1])
        if analysis.predictions.is_binary:
            self.slider_is_at("explain-slider", analysis)
            self.says("Pin to compare" if analysis.pin is None else "Unpin")
            if self.request.goal:
                self.says(decision.in_plain_words(analysis).text)

    def check_decide(self, analysis):
        if not analysis.predictions.is_binary:
            self.says("Pick a class")
            return
        answer = decision.answer(analysis)
        self.says(answer.question, answer.text)
        self.says(f"with decisions at {threshold_text(analysis.threshold)}")

    def check_compare(self, analysis):
        if len(analysis.predictions.models) == 1:
            self.says("There is only one model")
            return
        target = ModelComparison(analysis).target("workload")
        self.says(
            comparison.verdict(analysis.predictions, ModelComparison(analysis).comparison).text
        )
        self.says(f"Each model may flag {target} case", f"each flagging up to {target}")

    def check_groups(self, analysis):
        for column in analysis.group_columns:
            self.says(groups.verdict(analysis.groups(column), analysis).text)
            if analysis.threshold is not None:
                self.says(f"at a threshold of {threshold_text(analysis.threshold)}?")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_page_shows_what_the_visitor_asked_for_after_every_step(app, seed):
    walk = Walk(app(), seed)
    rest(walk.page)
    for _ in range(STEPS):
        walk.step()
