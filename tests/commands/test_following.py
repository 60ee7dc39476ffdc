"""`--follow` when printing, and `update`, beyond mail that is appended."""

import json
import shlex
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from running import COMMAND, started
from test_clone import commit, git

from index.caching import append
from mail import closed, mail, mbox, opened, pushed

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@contextmanager
def following(*arguments):
    """A function that waits for the next thread to be printed, and the process."""
    with started(*arguments, "--follow", "--format", "jsonl") as process:
        yield (lambda: json.loads(process.stdout.readline())), process


def test_a_change_of_state_alone_is_printed(write):
    path = write(mbox(opened(), closed(at=1)))
    with following(path, "-q", "is:pr") as (printed, _):
        assert printed()["state"] == "closed"
        append(path, mbox(pushed(at=2)))
        assert printed()["state"] == "merged"


def test_a_rotated_file_is_waited_for(write):
    path = write(mbox(mail(subject="First")))
    with following(path) as (printed, process):
        assert printed()["title"] == "First"
        path.rename(path.with_name("old"))
        assert process.stderr.readline().decode() == f"mxbrowse: {path}: no such file or directory; still following\n"
        path.write_text(mbox(mail(subject="Second", at=1)))
        assert printed()["title"] == "Second"


def test_mail_delivered_to_a_maildir_is_printed(write):
    box = write(mail(subject="First"), "box/cur/1:2,").parents[1]
    (box / "new").mkdir()
    (box / "tmp").mkdir()
    with following(box) as (printed, _):
        assert printed()["title"] == "First"
        write(mail(subject="Second", at=1), "box/tmp/2").rename(box / "new/2")
        assert printed()["title"] == "Second"


@needs_git
def test_a_clones_new_commit_is_seen_with_no_new_mail(write, tmp_path, open_archive):
    git(tmp_path, "init", "clone")
    path, clone = write(mbox(opened(), closed(at=1))), tmp_path / "clone"
    archive = open_archive(path, git=clone)
    with following(path, "--git", clone) as (printed, _):
        assert printed()["state"] == "closed"
        commit(clone, "Close idle sockets (#52)")
        assert printed()["state"] == "merged"
    assert not archive.is_current()
    archive.update()
    assert archive.search()[0].state == "merged"


@pytest.mark.parametrize(
    ("redirect", "code", "prints", "says"),
    [(">&-", 1, False, "mxbrowse: standard output is closed\n"), ("2>&-", 0, True, ""), ("<&-", 0, True, "")],
)
def test_a_closed_stream(redirect, code, prints, says):
    done = subprocess.run(f"{shlex.join(COMMAND)} --demo {redirect}", shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stdout.startswith("STATE"), done.stderr) == (code, prints, says)
