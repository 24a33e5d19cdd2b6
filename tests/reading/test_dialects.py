"""The same table, however it was typed or saved."""

import csv
import io
import random
import unicodedata

import pytest

from metrics.reading.dataset import ReadOptions, Source, interpret, load

# AUC 0.875 and accuracy 0.75: one positive ties with one negative at 0.5.
TIES = pytest.approx((0.75, 0.875))
SAME_AS_CLEAN = {
    "byte-order mark": "\ufeffy_true,y_score\n1,.8\n0,.5\n1,.5\n0,.2\n",
    "Unicode text": "y_true\ty_score\r\n1\t.8\r\n0\t.5\r\n1\t.5\r\n0\t.2\r\n".encode("utf-16"),
    "old Mac line ends": "y_true,y_score\r1,.8\r0,.5\r1,.5\r0,.2",
    "decimal commas": "y_true;y_score\n1;0,8\n0;0,5\n1;0,5\n0;0,2\n",
    "spaces and quotes": '"y_true", "y_score"\n"1", ".8"\n"0", ".5"\n"1", ".5"\n"0", ".2"\n',
    "blank rows": "\ny_true,y_score\n1,.8\n\n0,.5\n,\n1,.5\n  \n0,.2\n,\n",
    "index": ",y_true,y_score\n0,1,.8\n1,0,.5\n2,1,.5\n3,0,.2\n",
    "R's row names": '"truth" "score"\n"1" 1 0.8\n"2" 0 0.5\n"3" 1 0.5\n"4" 0 0.2\n',
    "NumPy's savetxt": "# y_true y_score\n1e+00 8e-01\n0e+00 5e-01\n1e+00 5e-01\n0e+00 2e-01\n",
    "no header": "1,.8\n0,.5\n1,.5\n0,.2\n",
    "pandas' default header": "0,1\n1,.8\n0,.5\n1,.5\n0,.2\n",
    "header in words": " Y Score ,TRUE  Label\n.8,1\n.5,0\n.5,1\n.2,0\n",
    "spellings of 1": "y,score\nTrue,.8\n0.0,.5\n1e+00,.5\n 0 ,.2\n",
    "title": "Results, May\n\ny_true,y_score\n1,.8\n0,.5\n1,.5\n0,.2\n",
    "totals": "y_true,y_score\n1,.8\n0,.5\n1,.5\n0,.2\nTotal,2\n",
    "percent signs": "y,score\n1,80%\n0,50 %\n1,50.0%\n0,20%\n",
    "case and period": "y,score\nyes,.8\nno,.5\nYes.,.5\nNO,.2\n",
    "tensors": "y,score\ntensor(1),tensor(0.8)\ntensor(0),[0.5]\n1,np.float32(0.5)\n0,.2\n",
    "junk elsewhere": 'y,score,x,x\n1,.8,#REF!,"a\nb"\n0,.5,5" nail,\n1,.5\n0,.2,\0,1e999\n',
    "a backslash that ends a path": 'path,y,score\n"C:\\a\\",1,.8\n"D:\\",0,.5\ne,1,.5\nf,0,.2\n',
    "Spark's quotes": 'text,y,score\n"a \\"b\\", c",1,.8\nd,0,.5\ne,1,.5\nf,0,.2\n',
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_same_as_a_clean_file(read, write, form):
    found = read(write(SAME_AS_CLEAN[form]))
    assert (found.rows, found.rows_left_out, found.results) == (4, 0, [TIES])


def written_at_random(rows, choice):
    separator = choice(",;\t|")
    decimal, encoding = choice(".,"), choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    accents = "NFC" if encoding == "cp1252" else choice(["NFC", "NFD"])
    header = [choice([str.upper, str.title, str])(name) for name in ("actual", "score", "note")]
    table = [header] + [
        [
            unicodedata.normalize(accents, label) + choice(["", " "]),
            repr(score).replace(".", decimal),
            choice(["", "a, b; c", 'say "x"', "two\nlines", "plain"]),
        ]
        for label, score in rows
    ]
    order = choice([(0, 1, 2), (2, 1, 0), (1, 2, 0)])
    table = [[row[at] for at in order] for row in table]
    if choice([True, False]):
        table = [[at - 1 if at else "", *row] for at, row in enumerate(table)]
    table.insert(choice(range(1, len(table))), choice([[], [""] * len(table[0])]))
    table = choice([[], [["Model results"], []]]) + table
    text = io.StringIO()
    quoting, end = choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end).writerows(table)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize("seed", range(60))
def test_one_table_in_random_dialects(two, seed):
    rows = [(("bénin", "malin")[y], p) for y, p in zip(two.y, two.p.tolist(), strict=True)]
    content = written_at_random(rows, random.Random(seed).choice)
    found = interpret(load([Source("p.csv", content)]), ReadOptions()).predictions
    assert found.classes == ("bénin", "malin")
    assert found.truth.tolist() == two.y.tolist()
    assert found.models[0].scores.tolist() == two.p.tolist()


def scores_of(*cells, **read_options):
    text = "y\tscore\n" + "".join(f"{at % 2}\t{cell}\n" for at, cell in enumerate(cells))
    dataset = interpret(load([Source("p.tsv", text.encode())]), ReadOptions(**read_options))
    return dataset.predictions.models[0].scores.tolist()


def test_text_is_rounded_correctly():
    cells = [
        "0.1000000000000000055511151231257827",
        "2.2250738585072011e-308",
        "0.29999999999999999",
    ]
    assert scores_of(*cells) == [float(cell) for cell in cells]
    assert scores_of("57.7%", "1.1%") == [0.577, 0.011]


def test_thousands(refusal, write):
    assert scores_of("1,234.5", "12.25") == [1234.5, 12.25]
    assert scores_of("1.234,5", "12,25", "1 000") == [1234.5, 12.25, 1000]
    assert "--decimal" in refusal(write("y\tscore\n0\t1,234\n1\t2,500\n"))
    assert scores_of("1,234", "2,500", decimal="point") == [1234, 2500]
    assert scores_of("1,234", "2,500", decimal="comma") == [1.234, 2.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Title\n\ny,score\n1,.8\n\n0,high\n1,.3\n", "'score' holds 'high' in row 6"),
        ("y,score\n(class),(0-1)\n1,.8\n0,.5\n1,.4\n", "'(0-1)' in row 2"),
        ("y,score\n1,.8\n0,inf\n", "row 3, is infinite"),
        ("y,pred\na,a\nb,a\npred,y\nb,b\n", "row 4 repeats the header with the columns in another"),
        ("y,score\n1,.8\n0\n\ny,score\n0,.1\n1,high\n", "'high' in row 7"),
        ("y,pred\n(id),(id)\n1,1\n0,1\n0,0\n1,1\n", "'(id)' in row 2"),
        ("y_true,y_score\n1.5,.2\n2.7,.3\n3.1,.9\n", "continuous"),
        ("y_true,y_pred\n" + "".join(f"c{n},c{n}\n" for n in range(2001)), "2,000 different"),
        ("y_true,y_pred\n,a\n,b\n", "Every row lacks a value in 'y_true'"),
        ("y_score\n.1\n.2\n", "no column with the true class"),
        ("y_true\n1\n0\n", "no score or predicted label"),
        ("y,pred\ncat,cat\nCat,dog\ndog,dog\nfox,fox\n", "--spelling"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_values_are_pointed_at(refusal, write, text, cause):
    assert cause in refusal(write(text))


def test_missing_values_are_left_out_and_shown(read, write):
    found = read(write("y,score\n1,.8\n0,.5\n\n,.1\n1,NA\n1,.5\n0,.2\n"))
    assert (found.rows, found.rows_left_out, found.results) == (4, 2, [TIES])
    assert "row 5, row 6" in found.notes["rows-left-out"]


def test_classes_named_none_or_na(read, write):
    found = read(write("y,predicted\nNone,None\nNA,Mild\nMild,Mild\nNone,Mild\n"))
    assert (found.rows, found.classes, found.results[0][0]) == (4, ["Mild", "NA", "None"], 0.5)


def test_leading_zeros_tell_classes_apart(read, write):
    found = read(write("y,predicted\n007,007\n07,007\n7,7\n7,7\n"))
    assert (sorted(found.classes), found.results[0][0]) == (["007", "07", "7"], 0.75)


def cells_of(text):
    grid = load([Source("p.csv", text.encode())]).grid(ReadOptions())
    return grid, [list(row.values()) for row in grid.read(grid.columns).to_pylist()]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"He said, \"no\""', 'He said, "no"'),
        (r'"5\" nail"', '5" nail'),
        (r'"a\",b"', 'a",b'),
        (r'"\"C:\\\""', '"C:\\"'),
        (r'"{""a"": ""\""b\""""}"', r'{"a": "\"b\""}'),
        ('"He said, ""no"""', 'He said, "no"'),
        ('5" nail', '5" nail'),
    ],
)
def test_quotes_late_in_a_file(written, meant):
    text = "note,y,score\n" + "a\\b,1,.8\nc\\,0,.2\n" * 1000 + f'{written},1,.4\n"d,e",0,.3\n'
    assert cells_of(text)[1][-4:] == [
        ["a\\b", "1", ".8"],
        ["c\\", "0", ".2"],
        [meant, "1", ".4"],
        ["d,e", "0", ".3"],
    ]


@pytest.mark.parametrize("share", [0.0001, 0.05, 0.9, 1])
def test_short_rows_keep_their_places(share):
    chance = random.Random(0).random
    rows = [[str(at), str(at % 2), "x\ny" * 20, "note"] for at in range(30_000)]
    rows = [row[:3] if at == 29_999 or chance() < share else row for at, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text).writerows([["id", "actual", "text", "note"], *rows])
    grid, found = cells_of(text.getvalue())
    assert found == [[*row, None][:4] for row in rows]
    assert grid.where(29_999) == "row 30,001"


def test_a_cell_longer_than_a_block():
    long = "x" * 3_000_000
    assert cells_of(f"y,score,note\n1,.8,a\n0,.2,{long}\n1,.6,b\n")[1][1] == ["0", ".2", long]


SHARDS = {
    "scores": "y,score\n1,.8\n0,.5\n1,.5\n0,.2\n",
    "labels": "y,pred\na,a\nb,a\nb,b\na,a\n",
    "unknown names": "rater,judge\na,a\nb,a\nb,b\na,a\n",
    "marks and quotes": '\ufeff"y","score"\r\n1,.8\r\n0,.5\r\n1,.5\r\n0,.2\r\n',
    "index": ",y,score\n0,1,.8\n1,0,.5\n2,1,.5\n3,0,.2\n",
    "NumPy": "# y_true y_score\n1 .8\n0 .5\n1 .5\n0 .2\n",
}


@pytest.mark.parametrize("copies", [2, 5, 100])
@pytest.mark.parametrize("form", SHARDS)
def test_files_put_end_to_end(form, copies):
    grid, rows = cells_of(SHARDS[form] * copies)
    one, own = cells_of(SHARDS[form])
    assert (grid.columns, rows) == (one.columns, own * copies)
    assert len(own) == 4
    assert [note.code for note in grid.notes] == ["header-repeated"]
    assert "row 6" in grid.notes[0].sentence
    assert grid.where(4) == "row 7"


def test_a_repeated_header_is_told(read, write):
    found = read(write(SHARDS["scores"] * 3))
    assert (found.rows, found.rows_left_out, found.results) == (12, 0, [TIES])
    assert "row 6 and 1 later row" in found.notes["header-repeated"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1\n" + "1,.8\n0,.2\n" * 150 + "0,1\n", 301),
        ("cat,dog\ndog,dog\ncat,dog\ncat,cat\n", 4),
        ("label,pred\nlabel,label\ntext,label\ntext,text\n", 3),
    ],
)
def test_cases_that_look_like_the_header(text, rows):
    grid, _ = cells_of(text)
    assert (grid.length, grid.notes) == (rows, [])
