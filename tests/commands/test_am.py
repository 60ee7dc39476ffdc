"""`--format am`, applied by git itself."""

import subprocess
import sys
from pathlib import Path

import pytest
from repository import commit, git, needs_git, start
from running import printed, run

from mail import mail, mbox
from patching import ADA, BEN, attaching, change, posting, reply, series, text

pytestmark = needs_git
DAY = 24 * 60
TAG = f"Reviewed-by: {BEN}"
REVIEWED = [*reversed(series()), reply(TAG, "2v1@x", subject="[PATCH 2/2] net: wait")]


@pytest.fixture
def clone(tmp_path):
    return start(tmp_path / "clone")


@pytest.fixture
def apply(write, clone):
    def apply(*mails, query=""):
        git(clone, "am", given=printed(write(mbox(*mails)), "-q", query, "--format", "am").out)
        return git(clone, "log", "--reverse", "--format=%s").split("\n")[1:]

    return apply


def test_the_patches_come_alone_in_order_and_with_their_tags(apply, clone):
    assert apply(*REVIEWED, mail("Noon.", subject="Lunch")) == ["pool: close", "net: wait"]
    assert git(clone, "log", "-1", "--format=%an <%ae> %aI%n%b") == (
        f"{ADA} 2024-03-04T08:00:00+00:00\nThey pile up.\n\nSigned-off-by: {ADA}\n{TAG}"
    )


@pytest.mark.parametrize(("query", "limit"), [("", 30), ("id:v1@x", 20)])
def test_a_superseded_posting_is_left_out_unless_only_it_matches(apply, clone, query, limit):
    assert len(apply(*series(), *series(2, line="limit = 30", at=DAY), query=query)) == 2
    assert (clone / "net.py").read_text() == f"start()\nlimit = {limit}\n"


def test_a_part_that_was_not_sent_again_is_carried_over_with_its_tags(apply, clone):
    again = posting("PATCH v2 1/2", diff=change(line="limit = 31"), reply_to=["v1@x", "1v1@x"], at=DAY)
    assert apply(*REVIEWED, again) == ["pool: close", "net: wait"]
    assert ((clone / "pool.py").read_text(), git(clone, "log", "-1", "--format=%b")[-len(TAG) :]) == (
        "start()\nlimit = 31\n",
        TAG,
    )


@pytest.mark.parametrize(("kept", "warning"), [(2, "missing 1 part: 2/2"), (1, "its patches are missing")])
def test_a_missing_part_gets_a_warning(write, kept, warning):
    code, out, err = run(write(mbox(*series()[:kept])), "--format", "am")
    assert (code, out.count(b"\nSubject: "), err) == (0, kept - 1, f"mxbrowse: Pool work: {warning}\n")


def test_the_author_and_subject_under_scissors_are_the_commits(apply, clone):
    body = f"Try this.\n\n-- >8 --\nFrom: Inés Ruiz <ines@example.org>\nSubject: añadir {'más ' * 30}\n\n{text()}"
    assert apply(mail(body, subject="[PATCH] a fix")) == [f"añadir {'más ' * 30}".strip()]
    assert git(clone, "log", "-1", "--format=%an%n%b").startswith("Inés Ruiz\nThey pile up.")


def test_a_message_may_hold_what_looks_like_the_next_mail(apply, clone):
    line = "From ada@example.org Mon Mar  4 08:00:00 2024"
    apply(posting(message=f"It splits at\n{line}\nin a body."))
    assert line in git(clone, "log", "-1", "--format=%b")


@pytest.mark.parametrize("way", ["inline", "attached", "--attach"])
@pytest.mark.parametrize(
    "content", [b"caf\xe9\n\x0c\n\x1b[1m\n", b"one\r\ntwo\r\n", b"\0\1\2" * 99, b"-- \n\n", b"no end"], ids=repr
)
def test_a_diff_keeps_its_bytes(write, clone, content, way):
    commit(clone, "Add it\n\nFixes: a slip\n\nAcked-by: Cy <cy@example.org>", {"data": content})
    message = git(clone, "log", "-1", "--format=%B")
    git(clone, "format-patch", "-1", *[way] * way.startswith("--"), f"--output={clone.parent / 'sent'}")
    sent = (clone.parent / "sent").read_bytes()
    git(clone, "reset", "--hard", "HEAD~")
    git(clone, "am", given=printed(write(attaching([sent]) if way == "attached" else sent), "--format", "am").out)
    assert ((clone / "data").read_bytes(), git(clone, "log", "-1", "--format=%B")) == (content, message)


def test_b4_makes_the_same_commits(write, clone):
    path = write(mbox(*series(), REVIEWED[-1]))
    b4 = [Path(sys.executable).with_name("b4"), "--offline-mode", "--no-stdin", "am", "-m", path, "-o", "-", "v1@x"]
    theirs = subprocess.run(b4, cwd=clone, capture_output=True, check=True).stdout
    logs = []
    for patches in (theirs, printed(path, "--format", "am").out):
        git(clone, "checkout", "--detach", "main")
        git(clone, "am", given=patches)
        logs.append(git(clone, "log", "--format=%T %an %ae %at%n%B"))
    assert (logs[0], TAG in logs[0]) == (logs[1], True)
