"""Every page with every awkward kind of data, without a browser."""

import json
import re
import secrets
import time
from unittest.mock import patch

import pytest
from streamlit.testing.v1 import AppTest

from app import PAGES as PAGES_FOLDER
from metrics.analysis.request import GoalOptions, Overridable, Request
from metrics.reading.dataset import ReadOptions, Source, interpret, load
from metrics.samples import SAMPLES
from metrics.saved.schema import PageState
from pages.server.tab import Tab
from pages.server.upload_store import Data, UploadStore
from pages.widgets.header import why_gone

FILES = {
    **{key: sample.path.read_bytes() for key, sample in SAMPLES.items()},
    "one row": b"y_true,y_score,g\n1,0.9,a\n",
    "no positives": b"y_true,a_score,b_score,g\n0,0.9,0.1,a\n0,0.2,0.3,b\n",
    "one positive": b"y_true,a_score,b_score,g\n1,0.9,0.1,a\n0,0.2,0.3,b\n0,0.1,0.5,b\n",
    "constant": b"y_true,a_score,b_score,g\n1,0.3,1e-9,a\n0,0.3,1e-9,a\n1,0.3,1e-9,a\n0,0.3,1e-9,a\n",
    "raw scores": b"y_true,a_score,b_score,g\n1,3.5,9,a\n0,-2.5,2.5,b\n1,-1,7,a\n0,-4,3,b\n",
    "labels": b"y_true,a_pred,b_pred,g\n1,1,0,a\n0,0,0,b\n1,0,1,a\n0,1,0,b\n",
    "counts": b"y_true,y_score,count\n1,0.8,30\n0,0.8,10\n1,0.2,5\n0,0.2,900\n",
    "design": b"y_true,a_score,b_score,sample_weight,patient_id,stage,g\n"
    + b"".join(
        b"%d,0.%d,0.%d,0.0%d,%d,%s,%d\n"
        % (
            n % 2,
            n % 5 + 4 * (n % 2),
            n % 7,
            n % 9 + 1,
            n // 4,
            [b"train", b"dev", b"test"][n % 3],
            n % 4,
        )
        for n in range(150)
    ),
    "three patients": b"y_true,a_score,b_score,patient_id,g\n"
    + b"".join(b"%d,0.%d,0.%d,%d,%d\n" % (n % 2, n % 9, n % 7, n % 3, n % 5) for n in range(90)),
    "weighted classes": b"y_true,p_x,p_y,p_z,sample_weight\nx,0.8,0.1,0.1,0.2\ny,0.2,0.3,0.5,0.01\nz,0.2,0.3,0.5,3\n",
    "class labels": b"y_true,a_pred,b_pred,g\nx,x,x,a\ny,y,z,b\nz,z,z,a\n",
    "all wrong": b"y_true,y_pred\nx,y\ny,z\nz,x\n",
    "confidence": b"y_true,y_pred,confidence\nx,x,0.9\ny,z,0.4\nz,z,0.7\n",
    "absent class": b"y_true,p_x,p_y,p_z\nx,0.8,0.1,0.1\ny,0.2,0.3,0.5\n",
}
PAGES = ["explore", "explain", "decide", "compare", "groups"]


def run(page, data=None):
    app = AppTest.from_string("import app; app.main()", default_timeout=60)
    with patch("pages.server.session.browser_name", return_value=secrets.token_hex()):
        app.run().session_state["tab"].show(data)
        return app.switch_page(str(PAGES_FOLDER / f"{page}.py")).run()


@pytest.mark.parametrize("name", FILES)
def test_every_page_shows_something_and_no_error(name):
    read_options = ReadOptions(count="count") if name == "counts" else ReadOptions()
    table = load([Source("file.csv", FILES[name])])
    classes = () if name == "moderation" else interpret(table, read_options).predictions.classes
    for shown in [None, *classes[2:3]]:
        request = Request(read_options, shown_class=shown, goal=GoalOptions("f1"))
        for page in PAGES:
            app = run(page, Data("test", "file.csv", table, request, PageState(is_scanning=True)))
            assert not app.exception, (page, app.exception[0].stack_trace)
            assert 'data-testid="reading"' in "".join(each.proto.body for each in app.get("html"))


@pytest.mark.parametrize("name", FILES)
def test_the_terminal_and_the_report_show_every_kind(cutline, write, tmp_path, name):
    options = [
        write(FILES[name]),
        "--calibration",
        *(["--count", "count"] if name == "counts" else []),
    ]
    assert ("All averages" if name == "moderation" else "All metrics") in cutline(
        "report", *options
    ).stdout
    result = cutline("report", *options, "--json", "-o", tmp_path / "report.html")
    made = re.search("Tested on</dt><dd>(.*)</dd>", (tmp_path / "report.html").read_text("utf-8"))
    assert f"{json.loads(result.stdout)['rows']:,} " in made[1]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_without_data_says_what_to_do(page):
    assert run(page).button[0].label == "Open a file or an example"


def test_an_upload_is_kept_for_twelve_hours_after_its_last_use_and_its_request_longer(monkeypatch):
    shelf, start = UploadStore(), time.time()
    tab = Tab("tab", shelf.browser("browser"))

    def drop_file():
        tab.show(shelf.keep(tab.browser, load([Source("file.csv", FILES["constant"])])))

    def is_open_after(hours):
        monkeypatch.setattr(time, "time", lambda: start + hours * 3_600)
        shelf.tidy()
        return tab.analysis() is not None

    drop_file()
    tab.edit(threshold=Overridable(0.2))
    assert is_open_after(11.9)
    tab.touch()
    assert is_open_after(23.8)
    assert not is_open_after(24)
    assert "“file.csv” is no longer in memory: it was not used for 12 hours" in why_gone(tab)
    tab = Tab("another tab", shelf.browser("browser"))
    drop_file()
    assert tab.analysis().threshold == 0.2


def test_groups_does_not_ask_for_a_column_when_there_are_only_ids():
    table = load([Source("file.csv", FILES["digits"])])
    app = run("groups", Data("test", "file.csv", table, Request()))
    assert "only ids" in "".join(each.proto.body for each in app.get("html"))
