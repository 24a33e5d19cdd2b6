"""The command in a real shell: pipes, redirects, places to save, and output that fails."""

import gzip
import json
import os
import shlex
import subprocess
import sys
from hashlib import sha256

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs bash and /dev/full")

CSV = b"y_true,y_score\n1,0.9\n0,0.6\n1,0.4\n0,0.1\n"
BACKWARDS = b"y_true,y_score\n0,0.9\n0,0.4\n1,0.6\n1,0.1\n"  # gives a note
PARQUET = pd.DataFrame({"y_true": [1, 0, 1, 0], "y_score": [0.9, 0.6, 0.4, 0.1]}).to_parquet()


@pytest.fixture
def shell(write, tmp_path, pytestconfig):
    """Run a line of bash beside p.csv. No line may give a traceback."""
    write(CSV, "p.csv")
    command = shlex.join([sys.executable, "-c", "from metrics.cli import main; main()"])
    env = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath), "PYTHONUNBUFFERED": ""}

    def run(line):
        script = f'set -o pipefail; cutline() {{ timeout 120 {command} "$@"; }}; {line}'
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, input=b""
        )
        assert b"Traceback" not in done.stderr, done.stderr
        assert b"Exception ignored" not in done.stderr, done.stderr
        return done

    return run


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("cat data | cutline report - -o -", CSV),
        ("cat data | cutline report - -o -", PARQUET),
        ("cutline report - -o /dev/stdout < data > out; cat out", gzip.compress(CSV)),
        ("cutline report <(cat data) -o -", PARQUET),
        ("mkfifo pipe; cat data > pipe & cutline report pipe -o -", CSV),
        ("mv data ./-; cutline report ./- -o -", CSV),
    ],
    ids=["stdin", "parquet", "redirects", "substitution", "named pipe", "named dash"],
)
def test_the_report_has_the_hash_of_what_came_in(shell, write, line, content):
    write(content, "data")
    done = shell(line)
    assert done.returncode == 0, done.stderr
    html = done.stdout.decode().strip()
    assert f"SHA-256 {sha256(content).hexdigest()}" in html
    assert (html[:15].lower(), html[-7:]) == ("<!doctype html>", "</html>")


def test_standard_input_joins_a_file(shell, write):
    write("id,y_true\na,1\nb,0\nc,1\n", "truth.csv")
    done = shell(r"printf 'id,y_score\nc,.2\nb,.1\na,.9\n' | cutline report truth.csv - --json")
    assert json.loads(done.stdout)["models"][0]["confusion"] == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cutline report -", "'stdin' is empty"),
        ("cutline report - <&-", "Standard input is closed"),
        ("cutline report - - < p.csv", "only once"),
        ("mkfifo pipe; cutline report pipe ./pipe", "only once"),
        ("mkfifo pipe; cutline report pipe -o pipe", "overwrite"),
        ("cutline serve - < p.csv", "Save it as a file"),
        ("mkfifo pipe; cutline serve pipe", "Save it as a file"),
        ("cutline report p.csv -o - --json", "leave out --json"),
        ("cutline report p.csv -o /dev/stdout --json", "leave out --json"),
        ("cutline report p.csv -o p.csv", "overwrite"),
        ("ln -s p.csv link; cutline report p.csv -o link", "overwrite"),
        ("ln p.csv link; cutline report p.csv -o link", "overwrite"),
        ("cutline report - -o p.csv < p.csv", "overwrite"),
        ("cutline report p.csv -o - >> p.csv", "overwrite"),
        ("ln -s loop loop; cutline report p.csv -o loop", "Cannot write loop"),
        ("cutline report p.csv -o /dev/full", "Cannot write /dev/full: No space left"),
        ("cutline report p.csv > /dev/full", "standard output: No space left"),
        ("cutline report p.csv -o - > /dev/full", "standard output: No space left"),
        ("ulimit -f 8; PYTHONUNBUFFERED=1 cutline report p.csv -o - > out", "File too large"),
        ("cutline --help > /dev/full", "No space left"),
        ("cutline report p.csv --json >&-", "it is closed"),
        ("cutline report p.csv --truth nope 2> /dev/full", ""),
        ("cutline report p.csv --truth nope 2>&-", ""),
    ],
)
def test_what_cannot_be_done_exits_2_and_harms_nothing(shell, tmp_path, line, cause):
    done = shell(line)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr.decode()
    assert (tmp_path / "p.csv").read_bytes() == CSV


@pytest.mark.parametrize(
    ("output", "is_refused"),
    [
        ("data/part-0.parquet", True),
        ("data/report.html", True),
        ("data/day=1/report.html", True),
        ("alias/report.html", True),
        ("leads-in", True),
        ("data/leads-out", True),
        ("linked-part", True),
        ("data/_report.html", False),
        ("data/../report.html", False),
    ],
)
def test_the_report_stays_out_of_a_folders_data(cutline, write, tmp_path, output, is_refused):
    (tmp_path / "data/day=1").mkdir(parents=True)
    parts = write(PARQUET, "data/part-0.parquet"), write(PARQUET, "linked-part")
    (tmp_path / "data/part-1.parquet").symlink_to("../linked-part")
    (tmp_path / "alias").symlink_to("data")
    (tmp_path / "leads-in").symlink_to("data/report.html")
    (tmp_path / "data/leads-out").symlink_to("../report.html")
    if output == "data/../report.html":
        (tmp_path / "data/leads-out").unlink()
    result = cutline("report", tmp_path / "data", "-o", tmp_path / output)
    assert (result.exit_code, "--output" in result.stderr) == (2 * is_refused, is_refused)
    assert [part.read_bytes() for part in parts] == [PARQUET] * 2


def test_a_failed_write_keeps_the_previous_report(shell, write, tmp_path):
    previous = write("previous", "r.html")
    done = shell("ulimit -f 8; cutline report p.csv -o r.html")
    assert (done.returncode, previous.read_text()) == (2, "previous")
    assert b"Cannot write r.html: File too large" in done.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["p.csv", "r.html"]


def test_a_reader_that_stops_early_ends_it_quietly(shell):
    done = shell("cutline report p.csv -o - | head -c 2")
    assert (done.returncode, done.stdout, done.stderr) == (1, b"<!", b"")


@pytest.mark.parametrize(("redirect", "code"), [("2>&-", 0), ("2> /dev/full", 2)])
def test_notes_that_cannot_be_written_leave_the_json_whole(shell, write, redirect, code):
    write(BACKWARDS, "p.csv")
    done = shell(f"cutline report p.csv --json {redirect}")
    assert (done.returncode, json.loads(done.stdout)["rows"]) == (code, 4)


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "utf-8"])
def test_a_name_that_the_console_cannot_encode(shell, tmp_path, encoding):
    done = shell(f"PYTHONIOENCODING={encoding} cutline report p.csv -o 报.html")
    assert done.stdout == ("Saved 报.html\n" if encoding == "utf-8" else "Saved ?.html\n").encode()
    assert sha256(CSV).hexdigest() in (tmp_path / "报.html").read_text("utf-8")


@pytest.mark.parametrize("content", [CSV, PARQUET], ids=["csv", "parquet"])
def test_a_name_that_is_no_text(cutline, report, write, tmp_path, content):
    name = os.fsdecode(b"caf\xe9")
    files = write(content, name), write(content, "tea")
    both = (*files, "--combine", "position")
    assert [model["name"] for model in report(*both)["models"]] == ["caf?", "tea"]
    assert "caf?" in cutline("report", *both).stdout
    saved = tmp_path / f"{name}.html"
    assert cutline("report", files[0], "-o", saved, "--title", name).exit_code == 0
    assert f"caf? (SHA-256 {sha256(content).hexdigest()})" in saved.read_text("utf-8")
