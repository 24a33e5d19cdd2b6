"""Private by default, and users' text stays text."""

import http.client
from contextlib import closing
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from .driver import dashboard, go, upload

IMAGE, BOLD = "![x](http://example.invalid/x.png)", "<b>b</b> :red[**x**]"
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def test_the_server_listens_on_loopback_and_connects_nowhere(app, server):
    app("explore?data=fraud").get_by_test_id("tp").wait_for()
    sockets = psutil.Process(server.process.pid).net_connections("inet")
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert {each.raddr.ip for each in sockets if each.raddr} == {"127.0.0.1"}


def status_of(server, method, path, headers):
    with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=20)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/_stcore/stream", HANDSHAKE, 101),
        ("GET", "/", {}, 200),
        ("GET", "/_stcore/health", {}, 200),
        ("GET", "/cutline-scripts/0/block_view.js", {}, 200),
        ("GET", "/cutline-download/0", {}, 404),
        ("POST", "/cutline-upload", {}, 409),
    ],
)
def test_other_sites_and_host_names_are_refused_everywhere(server, method, path, headers, status):
    def answer(**more):
        return status_of(server, method, path, headers | more)

    assert answer() == answer(Host="localhost:8501") == status
    assert answer(Origin="http://example.invalid") == 403
    assert answer(Host="example.invalid", Origin="http://example.invalid") == 400
    assert answer(Host="localhost.example.invalid") == 400


def test_requests_and_the_websocket_read_the_allowed_hosts_alike():
    allowed = {"STREAMLIT_SERVER_ALLOWED_HOSTS": "127.0.0.1 ::1 *.Team.invalid"}
    with dashboard(environment=allowed) as server:
        for host, statuses in {
            "[::1]:8501": (200, 101),
            "a.team.invalid": (200, 101),
            "team.invalid": (400, 400),
            "localhost": (400, 400),
        }.items():
            assert statuses == (
                status_of(server, "GET", "/", {"Host": host}),
                status_of(server, "GET", "/_stcore/stream", HANDSHAKE | {"Host": host}),
            )
        assert "Traceback" not in server.log.read_text()


def test_markup_in_names_shows_as_typed_on_every_page(app):
    rows = range(120)
    table = pd.DataFrame(
        {
            "actual": [BOLD if row % 3 == 0 else IMAGE for row in rows],
            "<i>a</i>_score": [0.9 - row % 3 * 0.3 + row / 2_000 for row in rows],
            "*b*_score": [0.9 - row % 3 * 0.1 - row / 500 for row in rows],
            "<u>place</u>": [BOLD if row % 2 else IMAGE for row in rows],
        }
    )
    page = app()
    upload(page, table.to_csv(index=False), "`f` _g_.csv")
    for name in (BOLD, "<i>a</i>_score", "`f` _g_.csv"):
        expect(page.get_by_test_id("reading")).to_contain_text(name)
    expect(page.locator(".cl-hero .xtick text").nth(1)).to_contain_text("<b>b</b>")
    for name, text in {
        "Explain": BOLD,
        "Decide": BOLD,
        "Compare": "“*b*_score”",
        "Groups": "“<u>place</u>”",
    }.items():
        go(page, name)
        page.wait_for_url(f"**/{name.lower()}*")
        expect(
            page.locator(".cl-headline, .cl-story-text, .cl-question").filter(has_text=text).first
        ).to_be_visible()
        expect(page.get_by_test_id("stMain").locator("img, u, s, em")).to_have_count(0)
