import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pytest

from ownwords.runtime.errors import InputError
from ownwords.storage.atomic import atomic_file, check_writable, together

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def test_file_appears_only_when_whole(tmp_path):
    target = tmp_path / "new" / "folders" / "out.npy"
    with atomic_file(target) as temporary:
        np.save(temporary, [1, 2])  # Adds ".npy" to a name that lacks it.
        assert not target.exists()
    assert np.load(target).tolist() == [1, 2]
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt, FileNotFoundError])
@pytest.mark.parametrize("name", ["old.txt", "new/folders/new.txt"])
def test_failure_changes_nothing(tmp_path, failure, name):
    old = tmp_path / "old.txt"
    old.write_text("old")
    with pytest.raises(failure), atomic_file(tmp_path / name) as temporary:
        temporary.write_text("half")
        raise failure
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_full_disk_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"no space left.*Free some"), atomic_file(tmp_path / "x"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_check_creates_nothing(tmp_path):
    check_writable(tmp_path / "a" / "b.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("file/a/b", "is a file"), ("x" * 300, "too long")]
)
def test_impossible_places_are_refused(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root may write anywhere")
@pytest.mark.parametrize("name", ["old.txt", "new.txt", "sub/new.txt"])
def test_read_only_places_are_refused(tmp_path, name):
    (tmp_path / "old.txt").touch(mode=0o444)
    tmp_path.chmod(0o555)
    with pytest.raises(InputError, match="Change the permissions"):
        check_writable(tmp_path / name)
    tmp_path.chmod(0o755)


@posix
def test_new_files_follow_the_umask_and_old_ones_keep_their_mode(tmp_path):
    (tmp_path / "ordinary").touch()
    (tmp_path / "private").touch(mode=0o600)
    for name in ("new", "private"):
        with atomic_file(tmp_path / name) as temporary:
            temporary.write_text("x")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


@posix
def test_link_is_followed_and_kept(tmp_path):
    link = tmp_path / "link"
    link.symlink_to("elsewhere/real")
    for text in ("first", "second"):
        with atomic_file(link) as temporary:
            temporary.write_text(text)
        assert link.is_symlink()
        assert (tmp_path / "elsewhere" / "real").read_text() == text


@posix
def test_pipe_receives_the_bytes_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    check_writable(pipe)  # Must not wait for a reader.
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_text)
        with atomic_file(pipe) as temporary:
            temporary.write_text("through")
        assert received.result() == "through"
    assert pipe.is_fifo()


@posix
def test_null_device_stays_a_device():
    with atomic_file(os.devnull) as temporary:
        assert temporary.parent != Path(os.devnull).parent
        temporary.write_text("gone")
    assert Path(os.devnull).is_char_device()


@posix
@pytest.mark.slow
def test_redirected_standard_output_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("before,")
    code = (
        "from ownwords.storage.atomic import atomic_file\n"
        "with atomic_file('/dev/stdout') as temporary: temporary.write_text('after')"
    )
    with log.open("a") as output:
        subprocess.run([sys.executable, "-c", code], stdout=output, check=True)
    assert log.read_text() == "before,after"


def write_pair(folder, text, between=lambda: None):
    with together():
        for name in "ab":
            with atomic_file(folder / name) as draft:
                draft.write_text(text)
            between()


def texts_in(folder):
    return [path.read_text() for path in sorted(folder.iterdir())]


def test_a_failure_after_the_first_of_two_files_leaves_both_old(tmp_path):
    write_pair(tmp_path, "old")
    for folder in tmp_path, tmp_path / "new":
        with pytest.raises(ZeroDivisionError):
            write_pair(folder, "new", lambda: 1 / 0)
    assert texts_in(tmp_path) == ["old", "old"]


def test_a_signal_between_two_moves_leaves_both_new(tmp_path, monkeypatch):
    def move_and_stop(draft, final):
        monkeypatch.undo()
        draft.replace(final)
        raise KeyboardInterrupt

    write_pair(tmp_path, "old")
    monkeypatch.setattr(Path, "replace", move_and_stop)
    with pytest.raises(KeyboardInterrupt):
        write_pair(tmp_path, "new")
    assert texts_in(tmp_path) == ["new", "new"]


def test_a_second_writer_cannot_come_between_two_moves(tmp_path, monkeypatch):
    def move_and_let_the_rival_try(draft, final):
        monkeypatch.undo()
        draft.replace(final)
        wait([pool.submit(write_pair, tmp_path, "second")], timeout=0.2)

    monkeypatch.setattr(Path, "replace", move_and_let_the_rival_try)
    with ThreadPoolExecutor() as pool:
        write_pair(tmp_path, "first")
    assert texts_in(tmp_path) == ["second", "second"]
