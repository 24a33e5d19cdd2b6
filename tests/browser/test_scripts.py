"""The browser's arithmetic and sentences, called directly."""

from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from pytest import approx

from metrics.core.confusion import Margins, confusion_metrics
from metrics.core.effective_size import RATES, STRETCH, EffectiveSizes
from metrics.views.cases import defused
from metrics.views.numbers import decimal, percent

WORDS = {
    "yes": "Yes",
    "case": ["transaction", "transactions"],
    "positive": "fraud",
    "positiveCase": ["fraud", "frauds"],
    "action": "",
    "scale": 1000,
}


@pytest.fixture(scope="module")
def call(browser, server):
    page = browser.new_page()
    page.goto(f"{server.url}_stcore/health")
    yield lambda module, name, *calls: page.evaluate(
        "async ([url, name, calls]) => { const m = await import(url); return calls.map((each) => m[name](...each)); }",
        [f"{server.url}cutline-scripts/any/{module}.js", name, [list(each) for each in calls]],
    )
    page.close()


def counts(tn, fp, fn, tp):
    return {"tn": tn, "fp": fp, "fn": fn, "tp": tp}


UNEVEN = dict(zip([*RATES, STRETCH], np.linspace(0.2, 1.3, len(RATES) + 1).tolist(), strict=True))


@pytest.mark.parametrize("size_ratio", [None, UNEVEN, dict.fromkeys(UNEVEN, 0)])
def test_live_metrics_equal_pythons(call, size_ratio):
    sizes = [0, 1, 17, 6 * 10**9] if size_ratio is None else [0, 0.25, 17.5, 4_000]
    cells = [each for each in product(sizes, repeat=4) if sum(each)]
    found = call("rates", "rates", *([counts(*each) | {"sizeRatio": size_ratio}] for each in cells))
    by_class = size_ratio and {
        "recall": np.array([size_ratio["specificity"], size_ratio["recall"]])
    }
    for each, live in zip(cells, found, strict=True):
        margins = Margins.of(
            np.reshape(each, (2, 2)), size_ratio and EffectiveSizes(size_ratio, by_class)
        )
        expected = confusion_metrics(margins)
        for key, estimate in expected.items():
            assert live[key] == approx(estimate.to_dict(), abs=1e-9 * max(estimate.high or 0, 1))


def test_the_two_formula_guards_agree(call):
    starts = ["", " ", "\t", "\r", "\n", "\v", "\xa0", "\u2003", "\ufeff", "a"]
    texts = [
        a + b
        for a in starts
        for b in ("=1+1", "+cmd", "-2+3", "@x", "-0.5", "-1,5", "+1e-3", "-", "x", "-1\n=2")
    ]
    assert (
        call("dom", "defused", *([text] for text in texts)) == defused(pa.array(texts)).to_pylist()
    )


def test_number_formats_equal_pythons(call):
    values = [0, 1, 0.5, 0.0625, 0.12345, 0.99996, 4e-7, -0.0001, -0.25, 48.488, None]
    for name, ours in {"percent": percent, "decimal": decimal}.items():
        assert call("format", name, *([value] for value in values)) == [
            ours(value) for value in values
        ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            (944, 38, 9, 9),
            "18 are fraud. The model flags 47. 9 of those are fraud and 38 are false alarms. It misses 9 frauds.",
        ),
        ((982, 0, 18, 0), "18 are fraud. The model flags none. It misses 18 frauds."),
        (
            (0, 982, 0, 18),
            "18 are fraud. The model flags every one. 18 of those are fraud and 982 are false alarms. It misses no frauds.",
        ),
        (
            (999, 0, 0, 1),
            "those that are fraud number just 1. The model flags 1. It is right about that one. It misses no frauds.",
        ),
        (
            (998, 1, 1, 0),
            "those that are fraud number just 1. The model flags 1. That one is a false alarm. It misses 1 fraud.",
        ),
        (
            (982, 0, 0, 18),
            "18 are fraud. The model flags 18. All of those are fraud. It misses no frauds.",
        ),
        (
            (0, 982, 18, 0),
            "18 are fraud. The model flags 982. All of those are false alarms. It misses 18 frauds.",
        ),
        (
            (997, 1, 1, 1),
            "2 are fraud. The model flags 2. It is right about 1 of those, and 1 is a false alarm. It misses 1 fraud.",
        ),
        (
            (98_199, 1, 1, 1_799),
            "18 are fraud. The model flags 18. Nearly all of those are fraud. It misses hardly any frauds.",
        ),
        (
            (98_200, 0, 1_799, 1),
            "18 are fraud. The model flags hardly any. It misses 18 frauds.",
        ),
        ((1_000, 0, 0, 0), "none are fraud. The model flags none."),
    ],
)
def test_the_headline_at_the_extremes(call, cells, expected):
    [sentences] = call("sentences", "headline", [counts(*cells), WORDS])
    assert " ".join(filter(None, sentences)) == f"Of 1,000 transactions, {expected}"


def test_rounded_numbers_add_up_and_stay_close(call):
    cells = np.random.default_rng(0).integers(0, [90_000, 900, 300, 300], (200, 4)).tolist()
    for real, shown in zip(
        cells, call("sentences", "scaled", *([counts(*c), 1000] for c in cells)), strict=True
    ):
        assert sum(shown.values()) == 1000
        assert shown == approx(
            counts(*np.multiply(real, 1000 / sum(real))) | {"rp": 0, "rn": 0}, abs=1
        )


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ((883, 99, 5, 13), "It catches 4 more frauds, with 61 more false alarms."),
        ((945, 37, 10, 8), "It catches 1 fewer fraud, with 1 fewer false alarm."),
        ((940, 42, 9, 9), "It catches the same frauds, with 4 more false alarms."),
    ],
)
def test_what_a_change_buys(call, after, expected):
    assert call("sentences", "change", [counts(944, 38, 9, 9), counts(*after), WORDS]) == [expected]


@pytest.mark.parametrize(
    ("cells", "start"),
    [
        ((944, 38, 9, 9), "Yes"),
        ((982, 0, 18, 0), "No"),
        ((0, 982, 0, 18), "No"),
        ((0, 982, 18, 0), "No"),
        ((491, 491, 8, 10), "Cannot tell"),
        ((9_795, 5, 195, 5), "Barely"),
        ((9, 1, 0, 0), "These data"),
    ],
)
def test_better_than_guessing(call, cells, start):
    assert (
        call("sentences", "againstGuessing", [counts(*cells), WORDS])[0]["text"]
        .split(":")[0]
        .startswith(start)
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((90_000, 3_680, 843, 920), "Catches 920 of 1,763 frauds; 1 in 5 alerts is real."),
        ((0, 30, 0, 71), "Catches 71 of 71 frauds; about 7 in 10 alerts are real."),
        ((0, 1, 0, 999), "Catches 999 of 999 frauds; 999 in 1,000 alerts are real."),
        ((5, 0, 1, 0), "Catches 0 of 1 fraud; nothing is flagged."),
        ((5, 3, 0, 0), "There are no frauds to catch; every alert is false."),
    ],
)
def test_the_explorers_sentence(call, cells, expected):
    assert call("explorer", "summary", [counts(*cells), WORDS["positiveCase"]]) == [expected]
