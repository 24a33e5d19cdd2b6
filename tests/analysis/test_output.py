"""A save either succeeds or leaves what was there."""

import os
import stat
from pathlib import Path

import pytest

from metrics.analysis.output import write_atomically

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and named pipes")


def test_a_link_is_followed_and_the_mode_kept(write, tmp_path):
    target, link = write("old", "target"), tmp_path / "link"
    target.chmod(0o640)
    link.symlink_to("target")
    write_atomically(link, b"new")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)
    assert link.is_symlink()
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_a_new_file_has_the_usual_mode_and_any_name(write, tmp_path):
    path = tmp_path / ("x" * 255)
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", write("").stat().st_mode)


def test_a_named_pipe_is_written_and_stays_one(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


def test_a_descriptor_is_written_through(write):
    with write("old").open("r+b") as stream:
        write_atomically(Path(f"/dev/fd/{stream.fileno()}"), b"new")
        assert stream.read() == b"new"


def test_a_read_only_file_is_kept(write):
    (path := write("old")).chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("root may write anything")
    with pytest.raises(PermissionError):
        write_atomically(path, b"new")
    assert path.read_text() == "old"
