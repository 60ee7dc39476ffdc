"""Archives and probes for the tests of the cache."""

import os
import random

from commands.running import run, wait_until
from mail import closed, comment, mail, mbox, opened, pushed, review
from mxbrowse.base import folders


def tangle():
    """Mail in an order where the later changes what the earlier means."""
    early_reply = mail("Seconded.", subject="Re: Plan", id="c@example.org", reply_to="b@example.org", at=9)
    return [
        early_reply,
        mail("Looks right to me.", subject="Re: Close idle sockets", reply_to="open@example.org", at=5),
        comment("First wording.", at=2),
        closed(at=30),
        mail("Another root.\nFrom here on it is prose.", subject="Plan", id="a@example.org", at=7),
        opened(id="open@example.org", at=0),
        review("Does this need the löck?", who="borrery", at=3),
        mail("The missing link.", subject="Re: Plan", id="b@example.org", reply_to="a@example.org", at=8),
        early_reply,
        comment("Second wording.", line="edited a comment on pull request", at=4),
        pushed(at=31),
        comment("Renamed.", 9002, title="Close stale sockets", at=32),
        mail("Same id, other words.", subject="Other", id="a@example.org", at=1),
    ]


def many(count, *, first=1, filler=0):
    """An mbox of `count` pull requests with two mails each, and `filler` more bytes in each."""
    padding = "lorem ipsum dolor sit amet consectetur\n" * (filler // 39)
    mails = []
    for n in range(first, first + count):
        mails.append(opened(f"Opening word{n}.\n{padding}", number=n, title=f"Change {n}", at=n))
        mails.append(comment(f"Remark {n}.", 9000 + n, number=n, title=f"Change {n}", who="borrery", at=n + 1))
    return mbox(*mails)


def outputs(*arguments):
    """Everything that the index decides: whole threads, the list, the figures, and a search of bodies."""
    views = (["--format", "jsonl"], ["--format", "table"], ["--stats"], ["-q", "body:wording"])
    return [run(*arguments, *view) for view in views]


def assert_as_clean(*paths):
    cached = outputs(*paths)
    assert cached == outputs(*paths, "--no-cache")
    assert [ran.code for ran in cached] == [0] * len(cached)
    return cached[0]


def cached_files(pattern="*"):
    return sorted(path for path in folders.cache().rglob(pattern) if path.is_file())


def overwrite(path, content):
    """Write in place and set mtime back. File times are coarse, so it is repeated until ctime has moved."""
    before = path.stat()

    def attempt():
        path.write_bytes(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return path.stat().st_ctime_ns != before.st_ctime_ns

    wait_until(attempt)


def append(path, content):
    with path.open("ab") as file:
        file.write(content.encode() if isinstance(content, str) else content)


def flipped(data):
    changed = bytearray(data)
    for at in random.Random(1).sample(range(len(data)), len(data) // 50):
        changed[at] ^= 0x10
    return bytes(changed)
