import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from metrics.core.messages import InputError
from metrics.reading.dataset import Source, load
from metrics.reading.formats import limits

JUNK = {
    "__MACOSX/run/._p.csv": b"\0\5\x16\7",
    "run/.DS_Store": b"\0\0",
    "run/README.txt": "a,b\n1,2\n3,4\n",
    "run/roc.png": b"\x89PNG",
}


@pytest.fixture
def frame(two):
    return pd.DataFrame({"id": two.ids, "y_true": two.y, "y_score": two.p})


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def csv(frame):
    return frame.to_csv(index=False).encode()


def saved_by(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


WRITERS = {
    "p.csv": csv,
    "p.csv.gz": lambda f: gzip.compress(csv(f)),
    "p.parquet": lambda f: f.to_parquet(),
    "p.jsonl": lambda f: f.to_json(orient="records", lines=True),
    "p.xlsx": lambda f: saved_by(f.to_excel),
    "p.npz": lambda f: saved_by(lambda file: np.savez(file, y_true=f.y_true, y_score=f.y_score)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_one_table_among_junk(read, write, two, frame, name):
    found = read(write(zipped(JUNK | {f"run/{name}": WRITERS[name](frame)}), "p.zip"))
    assert found.results == [two.expected]
    assert "member-left-out" not in found.notes


def test_a_lone_file_may_have_any_name(read, write, two, frame):
    assert read(write(zipped({"-": csv(frame)}), "p.zip")).results == [two.expected]


def test_truth_and_predictions_as_two_members(read, write, two, frame):
    members = {
        "run/truth.csv": csv(frame[["id", "y_true"]]),
        "run/scores.csv": csv(frame[["id", "y_score"]].iloc[two.shuffle]),
        "run/config.json": '{"rate": 0.1}',
    }
    found = read(write(zipped(JUNK | members), "p.zip"))
    assert found.results == [two.expected]
    assert "'config.json'" in found.notes["member-left-out"]


def test_whole_tables_are_sheets(read, refusal, write, two, frame):
    path = write(
        zipped({"a/new.csv": csv(frame), "a/old.csv": csv(frame.assign(y_score=two.q))}), "p.zip"
    )
    assert "--sheet ('new.csv' or 'old.csv')" in refusal(path)
    assert read(path, "--sheet", "old.csv").results == [two.q_expected]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize(
    "pattern", ["part-{}", "out/part.{}", "data/test-0000{}-of-00002", "out/day={}/data_0"]
)
def test_parts_are_one_table(read, write, two, frame, pattern, kind):
    parts = {
        f"{pattern.format(n)}.{kind}": WRITERS[f"p.{kind}"](part)
        for n, part in enumerate((frame[:50], frame[50:]))
    }
    assert read(write(zipped(parts | {"out/_SUCCESS": ""}), "p.zip")).results == [two.expected]


@pytest.mark.parametrize("is_zipped", [True, False])
def test_folders_of_csv_parts_become_columns(read, write, tmp_path, two, frame, is_zipped):
    members = {
        "out/model=new/part-0.csv": csv(frame),
        "out/model=old%20one/data_0.csv": csv(frame.assign(y_score=two.q)),
    }
    path = write(zipped(members), "p.zip")
    if not is_zipped:
        zipfile.ZipFile(path).extractall(tmp_path)
        path = tmp_path / "out"
    assert read(path).models == {"new": two.expected, "old one": two.q_expected}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({}), "holds nothing"),
        (zipped({"a.png": "", "b.png": ""}), "no table, only 'a.png' and 'b.png'"),
        (zipped({"m/data.pkl": b"\x80\x02", "m/version": "3"}), "pickle"),
        (zipped({"inner.zip": zipped({"p.csv": "y,p\n1,0.5"})}), "zip inside a zip"),
        (zipped({"p.csv": "y,p\n1,0.5"}, zipfile.ZIP_BZIP2), "unusual way"),
        (
            zipped({"a.csv": "y,p\n1,0.5\n0,0.2", "b.csv": "y,p\n"}),
            "'b.csv' has a header but no rows",
        ),
        (
            zipped({"part-0.csv": "y,p\n1,0.5\n", "part-1.csv": "y,p,q\n1,0.5,0.1\n"}),
            "no column 'q'",
        ),
        (zipped({f"{n}.csv": "y,p\n1,0.5" for n in range(101)}), "over 100 tables"),
        (zipped({f"part-{n}.csv": "" for n in range(10_001)}), "over 10,000 data files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(refusal, write, content, cause):
    assert cause in refusal(write(content, "p.zip"))


def test_a_password_is_named(refusal, write, frame):
    content = bytearray(zipped({"p.csv": csv(frame)}))
    content[content.index(b"PK\1\2") + 8] |= 1
    assert "password" in refusal(write(bytes(content), "p.zip"))


def test_a_member_longer_than_it_claims_is_damaged(frame):
    content = bytearray(zipped({"p.csv": csv(frame)}))
    at = content.index(b"PK\1\2") + 24
    content[at : at + 4] = (500).to_bytes(4, "little")
    with pytest.raises(InputError, match="damaged"):
        load([Source("p.zip", bytes(content))])


def test_one_limit_holds_for_all_members_and_layers(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    text = b"y,score\n" + b"1,0.9\n0,0.2\n" * 500
    packed = gzip.compress(text)
    arrays = saved_by(lambda file: np.savez_compressed(file, y=np.ones(700)))
    for each, kind in ((text, "csv"), (packed, "csv.gz"), (packed, "txt"), (arrays, "npz")):
        load([Source("p.zip", zipped({f"a.{kind}": each}))])
        with pytest.raises(InputError, match="over 1 GB once decompressed"):
            load([Source("p.zip", zipped({f"a.{kind}": each, f"b.{kind}": each}))])
