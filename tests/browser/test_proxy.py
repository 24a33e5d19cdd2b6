"""The set-up in docs/sharing.md, taken from that page and run behind nginx."""

import base64
import http.client
import re
import shlex
import ssl
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests import reference
from tests.programs import need

from .driver import ROOT, dashboard, download, drag, go, rest, shown_counts, upload
from .nginx import free_port, nginx
from .test_explorer import problem
from .test_privacy import HANDSHAKE

HOST = "tools.localhost"  # Chromium takes it to loopback, without a look-up
SIGN_IN = {"username": "ada", "password": "lovelace"}
SIGNED_IN = {"Authorization": f"Basic {base64.b64encode(b'ada:lovelace').decode()}"}


def documented(language):
    page = (ROOT / "docs" / "sharing.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.fixture(scope="module", params=[True, False], ids=["with Host", "without Host"])
def site(request, tmp_path_factory):
    need("nginx")
    passes_host, folder, port = request.param, tmp_path_factory.mktemp("nginx"), free_port()
    origin = f"https://{HOST}:{port}"
    (script, fallback), (block,) = documented("sh"), documented("nginx")
    if not passes_host:
        script += fallback
        block = re.sub(r"proxy_set_header Host .*", "", block)
    script = script.replace("https://tools.example.com", origin).replace("tools.example.com", HOST)
    settings = dict(word.split("=") for word in shlex.split(script) if "=" in word)
    base = settings["STREAMLIT_SERVER_BASE_URL_PATH"]
    (folder / "cutline.htpasswd").write_text("{username}:{{PLAIN}}{password}\n".format(**SIGN_IN))
    with dashboard(base=base, environment=settings) as server:
        block = block.replace("127.0.0.1:8501", urlsplit(server.url).netloc)
        with nginx(block.replace("/etc/nginx", str(folder)), port, folder) as log:
            yield SimpleNamespace(
                url=f"{origin}/{base}/", origin=origin, passes_host=passes_host, log=log
            )
        assert "Traceback" not in server.log.read_text()


def status_of(site, path, headers):
    url = urlsplit(site.url + path)
    trust = ssl.create_default_context(cafile=site.log.with_name("certificate.pem"))
    trust.check_hostname = False
    connection = http.client.HTTPSConnection("127.0.0.1", url.port, timeout=20, context=trust)
    with closing(connection):
        connection.request("GET", url.path, headers={"Host": url.netloc} | headers)
        return connection.getresponse().status


def test_a_visitor_signs_in_uploads_drags_reloads_and_downloads(site, visit):
    truth, scores, table = problem(400)
    page = visit(site.url, http_credentials=SIGN_IN, ignore_https_errors=True)
    # Over the 1 MB that nginx takes by default.
    upload(page, table.assign(note="word " * 600).to_csv(index=False))
    seen = []
    for _ in drag(page, "threshold-slider", [0.3, 0.7]):
        counts, threshold = shown_counts(page)
        assert counts == reference.counts(truth, scores, threshold)
        seen.append(threshold)
    assert seen[0] < seen[1]

    rest(page)
    page.reload()
    assert shown_counts(page) == (counts, threshold)
    (cookie,) = (each for each in page.context.cookies() if each["name"] == "cutline-browser")
    assert (cookie["secure"], cookie["path"]) == (True, "/cutline")

    go(page, "Explain")
    assert download(page, "Download report")[1].rstrip().endswith(b"</html>")
    assert "temporary file" not in site.log.read_text()


@pytest.mark.parametrize(
    ("path", "headers", "status"), [("", {}, 200), ("_stcore/stream", HANDSHAKE, 101)]
)
def test_strangers_other_sites_and_other_hosts_are_refused(site, path, headers, status):
    own = headers | SIGNED_IN | {"Origin": site.origin}
    elsewhere = own | {"Origin": "https://example.invalid"}
    assert status_of(site, path, own) == status
    assert status_of(site, path, headers) == 401
    assert status_of(site, path, elsewhere) == 403
    refusal = 400 if site.passes_host else 403
    assert status_of(site, path, elsewhere | {"Host": "example.invalid"}) == refusal
