"""Parquet that is too large for memory, through the commands and the pages."""

import sys

import pytest

import metrics
from metrics.analysis.request import GoalOptions, Request
from metrics.core.messages import FileChangedError
from metrics.reading.dataset import Source
from metrics.reading.engines import routing
from metrics.saved.loading import loaded
from metrics.saved.schema import PageState
from pages.server.upload_store import Data
from tests.pages.test_pages import PAGES, run


@pytest.fixture
def file(rows, tmp_path):
    rows.to_parquet(path := tmp_path / "run [1].parquet")
    return path


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr(routing, "BYTES_A_ROW", routing.total_memory())


def note_of(found):
    return next((n["text"] for n in found["notes"] if n["code"] == "counted-in-engine"), None)


def test_it_goes_through_duckdb_and_says_so(report, cutline, file, small_machine, monkeypatch):
    saved = file.with_name("model.json")
    ours = report(file, "--threshold", 0.3, "--save", saved)
    assert note_of(ours).startswith("DuckDB counted the 6,000 rows, since it is too large")
    checked = cutline("check", file, "--against", saved)
    assert (checked.exit_code, "DuckDB counted" in checked.stderr) == (0, True)
    monkeypatch.setenv("CUTLINE_ENGINE", "memory")
    theirs = report(file, "--using", saved)
    assert not {"counted-in-engine", "other-data"} & {note["code"] for note in theirs["notes"]}
    assert ours["models"][0]["confusion"] == theirs["models"][0]["confusion"]


def test_folders_and_file_names_are_columns(report, rows, tmp_path, monkeypatch):
    for (part, region), some in rows.groupby([rows.index % 2, "region"]):
        (folder := tmp_path / f"region={region}").mkdir(exist_ok=True)
        some.drop(columns="region").to_parquet(folder / f"{('train', 'test')[part]}-0.parquet")
    theirs = report(tmp_path, "--by", "region")
    monkeypatch.setenv("CUTLINE_ENGINE", "duckdb")
    ours = report(tmp_path, "--by", "region")
    assert (note_of(theirs), "CUTLINE_ENGINE" in note_of(ours)) == (None, True)
    assert (ours["design"], ours["design"]["split"]) == (theirs["design"], "split")
    groups = [[g["confusion"] for g in each["models"][0]["groups"]] for each in (ours, theirs)]
    assert groups[0] == groups[1]


def test_a_rewritten_file_is_not_counted_again(file, rows, small_machine):
    analysis = metrics.report(file)._analysis
    rows.assign(region="west").to_parquet(file)
    with pytest.raises(FileChangedError):
        analysis.groups("region")


def test_without_duckdb_it_says_what_to_install(cutline, file, small_machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    result = cutline("report", file)
    assert (result.exit_code, "cutline[duckdb]" in result.stderr) == (2, True)


def test_a_wrong_setting_is_told(cutline, file, monkeypatch):
    monkeypatch.setenv("CUTLINE_ENGINE", "spark")
    assert "CUTLINE_ENGINE must be" in cutline("report", file).stderr


def test_what_needs_the_rows_says_so(file, small_machine):
    analysis = metrics.report(file)._analysis
    for work in (analysis.decisions, analysis.scan, analysis.dataset.rows):
        with pytest.raises(metrics.InputError, match="needs the rows"):
            work()


def test_every_page_shows_something_and_no_error(file, small_machine):
    table, *_ = loaded([Source(file.name, file)], {})
    aim = GoalOptions("cost", costs=(("fn", "amount"), ("fp", "5")))
    request = Request(goal=aim, by=("region",))
    for page in PAGES:
        app = run(page, Data("test", file.name, table, request, PageState(is_scanning=True)))
        assert not app.exception, (page, app.exception[0].stack_trace)
        assert "DuckDB" in "".join(each.proto.body for each in app.get("html"))
