import csv
import io
from itertools import cycle, islice

import pyarrow as pa
import pytest

from metrics.analysis import analyse
from metrics.analysis.request import Request
from metrics.reading.dataset import Source, load
from metrics.views.cases import safe_csv


def test_text_that_a_spreadsheet_would_run_stays_text():
    texts = ["=1+1", " +cmd", "-2+3", "@x", "\tx", "-0.5", "007", "é", None]
    table = pa.table({"=name": texts, "number": [-1.5] * 9, "list": [[1]] * 9})
    header, *rows = csv.reader(io.StringIO(safe_csv(table).decode("utf-8-sig")))
    assert header == ["'=name", "number", "list"]
    assert [row[0] for row in rows] == [
        "'=1+1",
        "' +cmd",
        "'-2+3",
        "'@x",
        "'\tx",
        "-0.5",
        "007",
        "é",
        "",
    ]
    assert rows[0][1:] == ["-1.5", "[1]"]


def test_decisions_line_up_with_the_file_when_rows_were_left_out():
    table = load([Source("p.csv", b"y_true,y_score,flagged\n1,.9,a\n0,,b\n0,.1,c\n")])
    decided = analyse(table, Request()).decisions().to_pydict()
    assert (decided["flagged"], decided["cutline_flagged"]) == (["a", "b", "c"], [1, None, 0])


@pytest.mark.parametrize("rows", [0, 1, 200_001])
def test_a_file_written_in_parts_has_one_header_and_every_row_guarded(rows):
    cells = {"-": "'-", "-1": "-1", "": "", "-1-1": "'-1-1", "-1e5": "-1e5", "\xa0=1": "'\xa0=1"}
    given, expected = (list(islice(cycle(each), rows)) for each in (cells, cells.values()))
    table = pa.table({"text": pa.array(given, pa.string())})
    written = csv.reader(io.StringIO(safe_csv(table).decode("utf-8-sig")))
    assert [cell for (cell,) in written] == ["text", *expected]
