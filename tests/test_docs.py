"""The docs name every metric and option, and their Python examples run."""

import doctest
from pathlib import Path

from metrics.cli import report
from metrics.core.registry import METRICS

DOCS = Path(__file__).parents[1] / "docs"


def test_every_metric_is_defined():
    text = (DOCS / "metrics.md").read_text("utf-8")
    assert [metric.key for metric in METRICS if f"`{metric.key}`" not in text] == []


def test_every_option_is_described():
    text = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    options = [name for each in report.params for name in each.opts if name.startswith("-")]
    assert [name for name in options if f"`{name}" not in text] == []


def test_the_python_examples_run():
    results = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert results.attempted > 5
    assert results.failed == 0
