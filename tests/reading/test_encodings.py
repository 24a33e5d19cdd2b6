"""Labels survive in every encoding that Excel and Python write, however short the file."""

import gzip
import io
import json
import zipfile

import pytest

from metrics.core.messages import FileChangedError, InputError
from metrics.reading.dataset import ReadOptions, Source, columns, interpret, load

WESTERN = [("é", "ü"), ("Ã", "ß"), ("€", "œ")]
OTHERS = [("猫", "犬"), ("да", "нет"), ("😀", "😢")]
CASES = [
    *((pair, "cp1252") for pair in WESTERN),
    *((pair, code) for pair in WESTERN + OTHERS for code in ("utf-8", "utf-8-sig", "utf-16")),
]


@pytest.mark.parametrize(("labels", "encoding"), CASES)
def test_labels_are_read_as_written(report, write, labels, encoding):
    first, second = labels
    text = f"y_true,y_pred\n{first},{first}\n{second},{first}\n"
    assert set(report(write(text.encode(encoding)))["classes"]) == set(labels)


RUSSIAN = "y_true,y_pred\nда,да\nнет,да\n"


@pytest.mark.parametrize(
    ("labels", "encoding"),
    [
        (("да", "нет"), "Windows-1251"),
        (("猫", "犬"), "gbk"),
        (("表", "ソ"), "shift_jis"),  # each ends in the byte of a backslash
        (("a", "b"), "utf-16-le"),
        (("é", "ü"), "utf-8-sig"),
    ],
)
def test_a_named_encoding(report, write, labels, encoding):
    first, second = labels
    rows = [{"y_true": first, "y_pred": first}, {"y_true": second, "y_pred": first}]
    for text in (
        f"y_true,y_pred\n{first},{first}\n{second},{first}\n",
        json.dumps(rows, ensure_ascii=False),
    ):
        found = report(write(text.encode(encoding)), "--encoding", encoding)
        assert set(found["classes"]) == set(labels)


def test_a_byte_order_mark_outranks_the_name(report, write):
    path = write(("\ufeff" + RUSSIAN).encode("utf-16-be"))
    assert set(report(path, "--encoding", "utf-16")["classes"]) == {"да", "нет"}


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        ("klingon", "no encoding 'klingon'"),
        ("base64", "no encoding 'base64'"),
        ("utf-8", "not text in 'utf-8'"),
        ("ascii", "not text in 'ascii'"),
    ],
)
def test_a_wrong_encoding(refusal, write, encoding, cause):
    message = refusal(write(RUSSIAN.encode("cp1251")), "--encoding", encoding)
    assert cause in message
    assert "--encoding" in message


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("p.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_the_encoding_changes_after_loading(pack):
    table = load([Source("p", pack(RUSSIAN.encode("cp1251")))])
    for read_options, encoding, classes in (
        (ReadOptions(encoding="cp1251"), "cp1251", {"да", "нет"}),
        (ReadOptions(), "windows-1252", {"äà", "íåò"}),
    ):
        assert table.encoding(read_options) == encoding
        assert set(interpret(table, read_options).predictions.classes) == classes
    for wrong in (ReadOptions(encoding="utf-8"), ReadOptions(encoding="klingon")):
        with pytest.raises(InputError, match="encoding"):
            interpret(table, wrong)
        assert columns(table, wrong) == ["y_true", "y_pred"]


def test_utf8_is_neither_named_nor_kept():
    table = load([Source("p.csv", RUSSIAN.encode("utf-8-sig"))])
    assert table.encoding(ReadOptions()) is table.encoding(ReadOptions(encoding="cp1251")) is None


def test_a_changed_file_is_not_decoded_again(write):
    table = load([Source("p.csv", write(RUSSIAN.encode("cp1251")))])
    assert table.encoding(ReadOptions(encoding="koi8-r")) == "koi8-r"
    write((RUSSIAN * 2).encode("cp1251"))
    with pytest.raises(FileChangedError):
        interpret(table, ReadOptions(encoding="cp1251"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", ["", "\n"])
def test_nothing_is_logged_for_an_empty_file(refusal, write, caplog, text, encoding):
    assert "is empty" in refusal(write(text.encode(encoding)))
    assert caplog.messages == []
