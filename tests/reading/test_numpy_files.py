import io

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from metrics.reading.dataset import ReadOptions, Source, load, preview


def npy(array, **options):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asarray(array), **options)
    return file.getvalue()


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def first_rows(content, name="p.npz"):
    return preview(load([Source(name, content)]), ReadOptions())


@pytest.mark.parametrize("kind", ["<f8", ">f8", "<f4", np.longdouble])
def test_two_files_are_joined_by_position(read, write, two, kind):
    files = (
        write(npy(two.y == 1), "y_true.npy"),
        write(npy(two.p.astype(kind)[:, None]), "y_score.npy"),
    )
    assert read(*files).results == [two.expected]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("truth", ["y", "one_hot"])
@pytest.mark.parametrize("scores", ["p", "logits"])
def test_a_score_matrix(read, write, three, truth, scores, order):
    content = npz(labels=getattr(three, truth), outputs=getattr(three, scores).copy(order))
    assert read(write(content, "p.npz")).results == [three.expected]


@pytest.mark.parametrize("as_names", [True, False])
def test_a_classes_array_names_the_scores(read, write, three, as_names):
    order = np.array([2, 0, 1])
    truth = three.names[three.y] if as_names else np.argsort(order)[three.y]
    content = npz(
        y_true=truth,
        probs=three.p[:, order],
        classes=three.names[order],
        class_weights=np.ones(3),
        threshold=0.5,
    )
    found = read(write(content, "p.npz"))
    assert found.results == [three.expected]
    assert sorted(found.classes) == ["cat", "dog", "red fox"]
    assert "array-left-out" not in found.notes


def test_arrays_that_are_no_columns_are_named(read, write, two):
    others = {
        "losses": np.ones(7),
        "images": np.zeros((len(two.y), 2, 2)),
        "ids": two.ids.astype(object),
    }
    for name, other in others.items():
        found = read(write(npz(y_true=two.y, y_score=two.p, **{name: other}), "p.npz"))
        assert found.results == [two.expected]
        assert f"'{name}'" in found.notes["array-left-out"]


def test_tables_of_two_lengths_are_sheets(read, refusal, write, two):
    path = write(
        npz(y_val=two.y[:50], val_probs=two.q[:50], y_test=two.y, test_probs=two.p), "p.npz"
    )
    assert "--sheet ('50 rows' or '120 rows')" in refusal(path)
    assert read(path, "--sheet", "120 rows").results == [two.expected]


def test_a_table_as_long_as_another_is_wide_is_kept(two):
    content = npz(x=np.ones((120, 50)), y_train=two.y, y_test=two.y[:50], test_probs=two.p[:50])
    assert load([Source("p.npz", content)]).sheets == ("120 rows", "50 rows")


def test_a_structured_array(read, write, three):
    fields = [("actual", "S8"), ("probs", ">f8", (3,)), ("día 日", "M8[D]")]
    records = np.zeros(len(three.y), fields)
    records["actual"], records["probs"] = three.names[three.y], three.p
    content = npy(records, version=(3, 0))
    assert read(write(content, "p.npy")).results == [three.expected]
    assert first_rows(content)["día 日"][0].as_py() == "1970-01-01"


def test_truth_and_score_stacked_in_one_matrix(read, write, two):
    assert read(write(npy(np.c_[two.y, two.p]), "predictions.npy")).results == [two.expected]


def test_multilabel_matrices(read, write, two):
    content = npz(y_true=np.c_[two.flag, two.y], y_prob=np.c_[two.feature, two.p])
    assert read(write(content, "p.npz"), "--label", "1").results == [two.expected]


def test_half_precision_is_kept(read, write, two):
    scores = two.p.astype(np.float16)
    content = npz(y_true=two.y, y_score=scores)
    assert first_rows(content)["y_score"].type == pa.float16()
    expected = accuracy_score(two.y, scores >= 0.5), roc_auc_score(two.y, scores)
    assert read(write(content, "p.npz")).results == [pytest.approx(expected)]


def test_bfloat16_is_widened_exactly():
    raw = np.array([0x3F80, 0x3F33, 0xC000], "<u2").view("V2")
    assert first_rows(npy(raw), "s.npy")["s"].to_pylist() == [1, 179 / 256, -2]


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(refusal, write, tmp_path):
    objects = np.array([Marker(tmp_path / "ran")] * 3)
    for content in (npy(objects), npz(y_true=objects, y_score=np.ones(3), y_pred=np.ones(3))):
        assert "only unpickling could read" in refusal(write(content, "p.npy"))
    assert not (tmp_path / "ran").exists()


def claiming(shape, kind="<f8"):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": kind, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (claiming((10**12,)), "claims the shape"),
        (claiming((2**32, 2**32)), "claims the shape"),
        (claiming((10**12, 0)), "no rows"),
        (claiming((10**12,), "<U0"), "no rows"),
        (npy(np.ones(100))[:-200], "cut off"),
        (npy(0.5), "no rows"),
        (npy(np.ones((4, 3, 2))), "shape (4, 3, 2)"),
        (npy(np.ones(4, complex)), "not numbers or text"),
        (npz(y_true=np.ones(10), y_pred=np.ones(9)), "9 rows where others have 10"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(refusal, write, content, cause):
    assert cause in refusal(write(content, "p.npy"))
