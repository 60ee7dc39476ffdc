"""Looks at what a run showed and at what it left on the disk."""

from commands.running import run
from mxbrowse.base import folders

EVERY = ["aside", "autumn", "last", "newest", "oldest", "reply", "root"]
LATEST = ["aside", "last", "newest", "reply", "root"]


def names_in(ran):
    return sorted(event["message_id"].partition("@")[0] for thread in ran.objects for event in thread["events"])


def visit(*arguments):
    """The names of the messages that a run prints, and what it says."""
    ran = run(*arguments, "--format", "jsonl")
    assert ran.code == 0, ran.err
    return names_in(ran), ran.err


def names(*arguments):
    return visit(*arguments)[0]


def refusal(*arguments):
    """The one line of a run that fails."""
    code, out, err = run(*arguments)
    *notices, line = err.splitlines()
    assert (code, out) == (1, b"")
    assert all("also has" in notice or "three months" in notice for notice in notices)
    return line


def stored(pattern="*"):
    return {path: path.read_bytes() for path in sorted(folders.data().rglob(pattern)) if path.is_file()}


def stored_messages():
    return sum(data.count(b"\nMessage-ID: ") for data in stored("*.mbox").values())
