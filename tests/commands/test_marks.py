"""Read marks and stars: what they survive, and the stored format."""

import gzip
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from running import run, run_apart, started, threads

from mail import comment, mbox, opened

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEY = "example-org/widget#52"
MAILS = [opened(), comment("Yes.", at=1), opened(number=53, at=2)]
PYTHON = [sys.executable, "-c"]


@pytest.fixture
def store(home):
    (home / "state/mxbrowse").mkdir(parents=True)
    return home / "state/mxbrowse/marks.db"


def marks(archive):
    return {thread.number or thread.title: (thread.unread, thread.starred) for thread in archive.search()}


def numbers(path, query):
    return [thread["number"] for thread in threads(path, "-q", query)]


def test_marks_survive_a_cleared_cache_and_another_download(archive_of, write):
    archive = archive_of(*MAILS)
    archive.search("#52").mark_read()
    archive.star(KEY)
    assert run("--clear-cache").code == 0
    again = write(gzip.compress(mbox(*reversed(MAILS), *MAILS).replace("\n", "\r\n").encode()))
    assert (numbers(again, "is:unread"), numbers(again, "is:starred")) == ([53], [52])


def test_new_mail_makes_a_thread_unread_again(archive_of):
    archive_of(*MAILS).search().mark_read()
    assert marks(archive_of(*MAILS, comment("No.", 9002, at=5))) == {52: (1, False), 53: (0, False)}


def test_undo_takes_back_only_what_changed(archive_of):
    archive = archive_of(*MAILS)
    archive.search("#53").mark_read()
    archive.undo(archive.search().mark_read())
    assert marks(archive) == {52: (2, False), 53: (0, False)}


def test_a_mark_outlives_a_kill(write):
    path = write(mbox(*MAILS))
    script = "import mxbrowse, os, sys; mxbrowse.open(sys.argv[1]).search('#52').mark_read(); os.kill(os.getpid(), 9)"
    assert run_apart(script, path, command=PYTHON).code == -signal.SIGKILL
    assert numbers(path, "is:unread") == [53]


def test_two_copies_at_once_lose_nothing(write):
    path = write(mbox(*(opened(number=n) for n in range(1, 41))))
    script = (
        "import mxbrowse, sys\narchive = mxbrowse.open(sys.argv[1])\n"
        "for n in range(int(sys.argv[2]), 41, 2): archive.search(f'#{n}').mark_read()"
    )
    with started(script, path, 1, command=PYTHON) as odd, started(script, path, 2, command=PYTHON) as even:
        assert (odd.wait(), even.wait()) == (0, 0)
    assert numbers(path, "is:unread") == []


def newer(store):
    with closing(sqlite3.connect(store)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 3")


@pytest.mark.parametrize(
    ("spoil", "said"), [(newer, "newer mxbrowse"), (lambda store: store.write_bytes(b"junk" * 2000), "not a database")]
)
def test_a_damaged_or_newer_store_is_never_overwritten(archive_of, store, spoil, said):
    spoil(store)
    before, archive = store.read_bytes(), archive_of(*MAILS)
    archive.star(KEY)
    assert marks(archive)[52] == (2, True)
    assert said in archive.warnings[0]
    assert store.read_bytes() == before


def test_format_1_opens_whole(store, open_archive):
    """These two fixtures never change. They also pin the keys of threads and the hashes of messages."""
    store.write_bytes((FIXTURES / "marks-1.db").read_bytes())
    archive = open_archive(FIXTURES / "marks-1.mbox")
    assert marks(archive) == {
        52: (1, True),
        53: (1, False),
        "Close idle sockets (#52)": (0, False),
        "Release plan": (0, True),
        "pool: drop the lock": (0, False),
    }
    assert (archive.searches(), archive.setting("theme")) == (["is:unread", "file:pool.py"], "nord")
    assert archive.warnings == []
