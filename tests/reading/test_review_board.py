"""Review Board's mail."""

import pytest
from forges import REQUEST, acts, board, board_reply, board_review, inline, request_text, review_request
from layouts import SHA, multipart, said

from mail import pushed

UPDATED = "(Updated March 5, 2024, noon)\n\n\n"


def block(text, link, place="src/pool.py\nLines 10-12 (original), 11-13 (patched)"):
    return f"{place}\n<{REQUEST}{link}>\n\n    {text}"


def test_a_new_diff_is_a_revision(archive_of):
    update = request_text(f"{UPDATED}Changes\n-------\n\nRebased.\n\n\n", "Diffs (updated)", 2)
    (thread,) = archive_of(review_request(), board(update, at=1)).search("file:pool.py").threads()
    assert (thread.repo, [revision.number for revision in thread.revisions]) == ("widget", [1, 2])
    assert said(thread)[1:] == [("push", "Ada Quill", "Rebased.")]


@pytest.mark.parametrize("text", ["Ship it!\n\n\nShip It!", "Fix it, then Ship it!"])
def test_ship_it(threads_of, text):
    (thread,) = threads_of(board_review(text))
    assert [(e.author, e.verdict.stance, e.body, e.address) for e in thread.events] == [
        ("Ben Orrery", "approve", "", None)
    ]
    assert thread.author == "Ada Quill"


@pytest.mark.parametrize(
    ("place", "quoted", "line"),
    [
        ("src/pool.py\nLine 10 (original), 11 (patched)",) * 2 + (11,),
        ("src/pool.py (lines 11 - 13)", "src/pool.py, lines 11-13", 11),
        ("src/pool.py", "src/pool.py, line 11", None),
    ],
)
def test_a_reply_finds_its_comment(threads_of, place, quoted, line):
    comments = (
        f"Two things.\n\n\n{block('One?', '#comment1', place)}\n\n\n{block('Two?', '#comment2', place)}\n\n\nThanks."
    )
    earlier = "> \n> Cy Marlow wrote:\n>     Unsure.\n"
    (thread,) = threads_of(
        board_review(comments),
        board_reply(block("One?", "diff/1/?#file8line11", quoted), "Yes.", earlier=earlier, at=1),
    )
    assert said(thread)[0] == ("verdict", "Ben Orrery", "Two things.\n\nThanks.")
    assert inline(thread) == [
        ("src/pool.py", line, 1, "One?"),
        ("src/pool.py", line, 2, "Two?"),
        ("src/pool.py", 11, 1, "Yes."),
    ]


def test_the_html_has_the_source(threads_of):
    rows = [("10", "def close():", "10", "def close():"), ("", "", "11", "clear()")]
    cells = "".join(f"<tr><th>{a}</th><td>{b}</td><th>{c}</th><td>{d}</td></tr>" for a, b, c, d in rows)
    link = f"<a href='{REQUEST}diff/2/?#file8line10'>src/pool.py</a>"
    page = f"<table><thead><tr><th>{link}</th></tr></thead><tbody>{cells}</tbody></table>"
    text = board_review(block("One?", "#comment1", "src/pool.py")).partition("\n\n")[2]
    parts = [("Content-Type: text/plain", text), ("Content-Type: text/html", page)]
    (event,) = threads_of(multipart(parts, "alternative", subject="Re: Review Request: Title"))[0].events
    assert (event.hunk, event.line, event.revision) == ("@@ -10,1 +10,2 @@\n def close():\n+clear()", 10, 2)


@pytest.mark.parametrize(
    ("status", "note", "state", "landed"),
    [
        ("marked as submitted", "Pushed to main (2161502)", "merged", ["2161502"]),
        ("marked as submitted", "Committed in revision 1234567", "merged", []),
        ("discarded", "See 1f8bb26.", "closed", []),
    ],
)
def test_closing(threads_of, status, note, state, landed):
    top = f"{UPDATED}Status\n------\n\nThis change has been {status}.\n\n\nChanges\n-------\n\n{note}\n\n\n"
    (thread,) = threads_of(review_request(), board(request_text(top), at=1))
    assert (thread.state, thread.events[-1].body, [commit.sha for commit in thread.commits]) == (state, note, landed)


def test_an_update_that_changes_no_diff_reopens_nothing(threads_of):
    (thread,) = threads_of(board(request_text(UPDATED)))
    assert (thread.state, acts(thread)) == ("unknown", [("mail", "Ada Quill", "updated the request")])


def test_kde_names_its_commits(threads_of):
    hook = board_review(f"This review has been submitted with commit {SHA} by Ada Quill to branch master.")
    assert [(c.sha, c.branch) for c in threads_of(hook)[0].commits] == [(SHA, "master")]
    assert threads_of(review_request(), pushed("Tidy\n\nREVIEW: 52", at=1))[1].state == "merged"


@pytest.mark.parametrize("sender", ["ada@example.org", "ada at example.org (ada at example.org)"])
def test_the_signature_names_a_sender_who_has_no_name(threads_of, sender):
    assert threads_of(review_request(sender=sender))[0].events[0].author == "Ada Quill"
