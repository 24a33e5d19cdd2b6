"""xlsx, xls and ods: merged cells, and cells far from the table."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from metrics.core.messages import InputError
from metrics.reading.dataset import ReadOptions, Source, load

# AUC 0.875 and accuracy 0.75: one positive ties with one negative at 0.5.
ROWS = [["actual", "score"], [1, 0.8], [0, 0.5], [1, 0.5], [0, 0.2]]
TIES = [pytest.approx((0.75, 0.875))]
CALCEXT = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
FORMATTED = object()  # a cell with a style and no value


def at(rows, top=0, left=0):
    """A sheet: its cells by (row, column), from 0."""
    return {
        (top + r, left + c): value
        for r, row in enumerate(rows)
        for c, value in enumerate(row)
        if value is not None
    }


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def xlsx(sheets, merges=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for (row, column), value in cells.items():
            cell = sheet.cell(row + 1, column + 1, None if value is FORMATTED else value)
            cell.font = openpyxl.styles.Font(bold=True)
        for top, bottom, left, right in merges:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book)


def xls(sheets, merges=()):
    book = xlwt.Workbook()
    for name, cells in sheets.items():
        sheet = book.add_sheet(name)
        for (row, column), value in cells.items():
            sheet.write(row, column, None if value is FORMATTED else value)
        for merge in merges:
            sheet.merge(*merge)
    return saved(book)


def ods(sheets, merges=()):
    """With gaps as repeats, up to the sheet's edges, as LibreOffice saves them."""
    book = opendocument.OpenDocumentSpreadsheet()
    spans = {
        (top, left): (bottom - top + 1, right - left + 1) for top, bottom, left, right in merges
    }

    def add_row(sheet, cells, repeats=1):
        row, done = table.TableRow(numberrowsrepeated=repeats), 0
        for (number, column), value in [*cells, ((0, 16_384), None)]:
            if column > done:
                row.addElement(table.TableCell(numbercolumnsrepeated=column - done))
            if value is FORMATTED:
                row.addElement(table.TableCell(stylename="bold"))
            elif value is not None:
                kind = {"valuetype": "float", "value": value}
                cell = table.TableCell(
                    **{"valuetype": "string"} if isinstance(value, str) else kind
                )
                cell.addElement(text.P(text=str(value)))
                if span := spans.get((number, column)):
                    cell.setAttribute("numberrowsspanned", span[0])
                    cell.setAttribute("numbercolumnsspanned", span[1])
                row.addElement(cell)
            done = column + 1
        sheet.addElement(row)

    for name, cells in sheets.items():
        sheet, done = table.Table(name=name), 0
        for number in [*sorted({row for row, _ in cells}), 1 << 20]:
            if number > done:
                add_row(sheet, [], number - done)
            add_row(sheet, sorted(item for item in cells.items() if item[0][0] == number))
            done = number + 1
        book.spreadsheet.addElement(sheet)
    return saved(book)


def edited(content, part, change):
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return copy.getvalue()


def cells_of(content):
    grid = load([Source("p", content)]).grid(ReadOptions())
    return grid.read(grid.columns).to_pydict()


@pytest.fixture(params=[xlsx, xls, ods])
def book(request):
    return request.param


@pytest.fixture
def far(book):
    return (65_535, 94) if book is xls else (1_048_575, 94)


def test_each_format(read, write, book):
    assert read(write(book({"a & b": at(ROWS, 2, 1)}), "p")).results == TIES


def test_merged_cells_fill_their_range(book):
    rows = [
        ["Results for May"],
        ["region", "actual", "predicted"],
        ["north", "a", "b"],
        [None, "b", None],
        ["south", None, "a"],
        [None, None, "b"],
        [None, "b", "b"],
        ["Source: the May run"],
    ]
    merges = [(0, 0, 0, 2), (2, 3, 0, 0), (3, 3, 1, 2), (4, 5, 0, 1), (7, 7, 0, 2)]
    assert cells_of(book({"s": at(rows)}, merges)) == {
        "region": ["north", "north", "south", "south", None, "Source: the May run"],
        "actual": ["a", "b", "south", "south", "b", None],
        "predicted": ["b", "b", "a", "b", "b", None],
    }


def test_a_header_of_two_rows(book):
    rows = [["actual", "probability"], [None, "cat", "dog"], ["cat", 0.7, 0.3], ["dog", 0.4, 0.6]]
    assert cells_of(book({"s": at(rows)}, [(0, 1, 0, 0), (0, 0, 1, 2)])) == {
        "actual": ["cat", "dog"],
        "cat": ["0.7", "0.4"],
        "dog": ["0.3", "0.6"],
    }


def test_merging_for_the_look_doubles_nothing(book):
    cells = {(2 * row, 2 * column): value for (row, column), value in at(ROWS).items()}
    merges = [(row, row + 1, column, column + 1) for row, column in cells]
    assert cells_of(book({"s": cells}, merges)) == cells_of(book({"s": at(ROWS)}))


def test_a_merged_total_is_no_case(read, write, book):
    rows = [
        ["id", *ROWS[0]],
        *([f"c{n}", *row] for n, row in enumerate(ROWS[1:])),
        ["Total", None, 2],
    ]
    found = read(write(book({"s": at(rows)}, [(5, 5, 0, 1)]), "p"))
    assert found.results == TIES
    assert "totals-row" in found.notes


def test_a_stray_cell(read, write, book, far):
    found = read(write(book({"s": at(ROWS) | {far: "x"}}), "p"))
    assert (found.rows, found.results) == (4, TIES)
    assert f"row {far[0] + 1:,}" in found.notes["rows-left-out"]


def test_rows_and_merges_keep_their_places_beside_a_stray_cell(book, far):
    cells = at([["region", "actual", "score"], ["north", 1, 0.8], [None, 0, 0.5]], 3, 2)
    content = book({"s": cells | {far: "x"}}, [(4, 5, 2, 2)])
    assert cells_of(content) == {
        "region": ["north", "north", None],
        "actual": ["1", "0", None],
        "score": ["0.8", "0.5", None],
        "column 95": [None, None, "x"],
    }
    assert load([Source("p", content)]).grid(ReadOptions()).where(1) == "row 6"


def test_far_cells_that_change_nothing(report, write, book, far):
    plain = report(write(book({"s": at(ROWS)}), "p"))
    for sheets in (
        {"s": at(ROWS) | {far: FORMATTED}},
        {"notes": {(0, 0): "About", far: "x"}, "s": at(ROWS), "more": {far: "x"}},
    ):
        assert report(write(book(sheets), "p")) == plain


def test_a_stray_cell_hides_no_sheet(refusal, write, book, far):
    content = book({"new": at(ROWS) | {far: "x"}, "old": at(ROWS)})
    assert "--sheet ('new' or 'old')" in refusal(write(content, "p"))


def test_xlsx_cells_without_addresses(read, write):
    content = xlsx({"s": at(ROWS) | {(1_048_575, 16_383): "x"}})
    content = edited(
        content, "xl/worksheets/sheet1.xml", lambda xml: re.sub(rb' r="[AB]?\d"', b"", xml)
    )
    assert read(write(content, "p")).results == TIES


def test_strict_xlsx(read, refusal, write):
    def strict(cells):
        def change(xml):
            usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
            return re.sub(usual, rb"purl.oclc.org/ooxml/\1", xml)

        return write(edited(xlsx({"s": cells}), "xl/workbook.xml", change), "p")

    assert read(strict(at(ROWS))).results == TIES
    assert "save it as plain xlsx" in refusal(strict(at(ROWS) | {(10**6, 94): "x"}))


def test_a_stray_cell_changes_no_value_in_xlsx():
    """It sends the sheet to another library."""
    day = datetime.datetime(2020, 1, 2)
    values = [1, 2.5, 10**20, True, " a ", "#DIV/0!", "=1+1", day, day.replace(hour=3), day.date()]
    values += [datetime.time(3, 4), datetime.timedelta(hours=30), "a_x000D_b"]
    cells = at([["id", "value"], *enumerate(values)])
    plain, strayed = (cells_of(xlsx({"s": cells | more})) for more in ({}, {(10**6, 0): 99}))
    assert strayed["value"] == [*plain["value"], None]


@pytest.mark.parametrize(
    ("kind", "inner", "expected"),
    [
        ('"percentage" office:value="0.250"', "<text:p>25%</text:p>", "0.25"),
        ('"boolean" office:boolean-value="true"', "<text:p>WAHR</text:p>", "True"),
        ('"date" office:date-value="2020-01-02T03:04:05"', "", "2020-01-02 03:04:05"),
        ('"time" office:time-value="PT10H05M00S"', "", "10:05:00"),
        ('"string" office:string-value="a"', "<text:p>b</text:p>", "a"),
        ('"string"', '<text:p>a<text:s text:c="2"/>b</text:p><text:p>c</text:p>', "a  b\nc"),
        ('"string"', "<text:p>a<text:span>b</text:span>c</text:p>", "abc"),
        ('"string"', "<office:annotation><text:p>b</text:p></office:annotation><text:p>a</text:p>", "a"),
        (f'"string" xmlns:calcext="{CALCEXT}" calcext:value-type="error"', "<text:p>#N/A</text:p>", None),
    ],
)  # fmt: skip
def test_each_kind_of_value_in_ods(kind, inner, expected):
    def change(xml):
        return xml.replace(b'"string"><text:p>HERE</text:p>', f"{kind}>{inner}".encode())

    content = edited(ods({"s": at([["id", "value"], [1, "HERE"]])}), "content.xml", change)
    assert cells_of(content)["value"] == [expected]


@pytest.mark.parametrize("book", [xlsx, ods])
def test_scattered_cells_are_refused_by_name(refusal, write, book):
    content = book({"s": {(n, n): 1 for n in range(2_400)}})
    assert "as far as CNH2400" in refusal(write(content, "p"))


def test_repeated_values_in_ods(refusal, write):
    def repeated(rows, columns):
        def change(xml):
            xml = xml.replace(b'rows-repeated="1"', b'rows-repeated="%d"' % rows)
            return xml.replace(
                b'value="7"', b'value="7" table:number-columns-repeated="%d"' % columns
            )

        return edited(ods({"s": {(0, 0): 7}}), "content.xml", change)

    assert cells_of(repeated(3, 2)) == {"column 1": ["7"] * 3, "column 2": ["7"] * 3}
    assert "as far as XFD1048576" in refusal(write(repeated(1 << 20, 1 << 14), "p"))


def test_protected_workbooks():
    old = xls({"s": at(ROWS)})
    second_record, file_pass = b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00"
    stream = "Workbook".encode("utf-16-le").ljust(32, b"\0")
    locked = b'"><manifest:encryption-data/></manifest:file-entry>'
    for content in (
        old.replace(second_record, file_pass),
        old.replace(stream, "EncryptedPackage".encode("utf-16-le")),  # how xlsx is protected
        edited(
            ods({"s": at(ROWS)}),
            "META-INF/manifest.xml",
            lambda xml: xml.replace(b'text/xml"/>', b"text/xml" + locked),
        ),
    ):
        with pytest.raises(InputError, match="'p' is protected by a password"):
            load([Source("p", content)])


def test_other_office_files(refusal, write):
    content = xls({"s": at(ROWS)}).replace(
        "Workbook".encode("utf-16-le"), "Document".encode("utf-16-le")
    )
    assert "not a workbook" in refusal(write(content, "p.doc"))
    assert "not a workbook" in refusal(write(saved(opendocument.OpenDocumentText()), "p.odt"))
