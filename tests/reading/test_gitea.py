"""The mail of Gitea and Forgejo."""

import html

import pytest
from forges import acts, gitea, inline, tea_inline
from layouts import SHA, github, multipart, said

from mail import REPO

BARE = {"X_Gitea_Sender": None, "X_GitHub_Sender": None, "X_GitLab_Project": None}


@pytest.mark.parametrize(
    ("sentence", "stance"),
    [
        ("approved this pull request.", "approve"),
        ("requested changes on this pull request.", "request_changes"),
        ("hat Änderungen auf diesem Pull-Request angefordert.", "request_changes"),
        ("hat diesen Pull-Request approved.", "approve"),
        ("schválil/a tento požadavek.", "comment"),
    ],
)
def test_reviews_in_any_language(threads_of, sentence, stance):
    text = f"*@borrery* {sentence}\n\nSee below.\n\n{tea_inline('Too early?', heading='V src/pool.py:')}"
    (thread,) = threads_of(gitea("/comment/7", text, footer="Zobrazit na Gitea"))
    verdict, comment = thread.events
    assert (verdict.verdict.stance, verdict.body, inline(thread)) == (
        stance,
        "See below.",
        [("src/pool.py", 11, 1, "Too early?")],
    )
    assert comment.hunk == "@@ -10,2 +10,3 @@\n def close(self):\n+    self.idle.clear()"


def test_states_come_from_the_id(threads_of):
    changes = [
        gitea(f"/{what}/17{at}", "*@borrery* hat #52 geändert.", at=at)
        for at, what in enumerate(["close", "reopen", "merge"])
    ]
    assert [threads_of(*changes[:count])[0].state for count in (1, 2, 3)] == ["closed", "open", "merged"]


def test_a_close_and_a_reopening_in_one_second(threads_of):
    (thread,) = threads_of(gitea("", "Why."), gitea("/reopen/2", "", at=90), gitea("/close/1", "", at=90))
    assert [event.kind for event in thread.events] == ["opened", "closed", "reopened"]


def test_pushes(threads_of):
    link = f"https://tea.example.org/{REPO}/commit/{SHA}"
    push = gitea("/comment/8", f"*@borrery* hat einen Commit auf idle gepusht\n\n* {SHA[:10]} ( {link} ) - Add a test")
    forced = gitea("/comment/9", f"*borrery* force-pushed the *idle* from *1* ( {link} ) to *2* ( {link} ).", at=1)
    (thread,) = threads_of(push, forced)
    assert acts(thread) == [("push", "borrery", None), ("push", "borrery", "force-pushed")]
    assert [(c.sha, c.subject) for c in thread.commits] == [(SHA, "Add a test")]


def test_a_comment_that_begins_with_a_bold_name_is_a_comment(threads_of):
    text = "*@aquill* approved it last week."
    assert said(threads_of(gitea("/comment/7", text, **BARE))[0]) == [("comment", "Ben Orrery", text)]


def test_an_issue_is_not_taken_for_githubs(threads_of):
    ours, theirs = threads_of(
        github("", "Theirs.", thread="issues/52"),
        gitea("", "*@borrery* created #52.", thread="issues/52", at=1, **BARE),
        gitea("/comment/7", "Ours.", thread="issues/52", at=2, **BARE),
    )
    assert (ours.kind, ours.url) == ("issue", f"https://tea.example.org/{REPO}/issues/52")
    assert said(ours) == [("opened", "borrery", ""), ("comment", "borrery", "Ours.")]
    assert theirs.messages == 1


def test_forgejo_behind_a_relay_that_replaces_ids(threads_of):
    fields = {"X_Gitea_Sender": None, "X_Forgejo_Sender": "borrery", "subject": f"Re: [{REPO}] Title (PR #52)"}
    (thread,) = threads_of(gitea("/merge/1", "*@borrery* merged #52 into main.", id="relay@x", **fields))
    assert (thread.title, acts(thread)) == ("Title", [("merged", "borrery", "merged into main")])


def test_the_html_has_the_hunk_with_its_empty_lines(threads_of):
    hunk = "@@ -10,2 +10,3 @@\n a\n \n+b"
    comment = tea_inline("Same.", hunk.replace("\n ", "\n"))
    plain = gitea("/comment/7", f"*@borrery* commented on this pull request.\n\n{comment}")
    page = f"<pre>diff --git a/src/pool.py b/src/pool.py\n{html.escape(hunk)}</pre>"
    parts = [("Content-Type: text/plain", plain.partition("\n\n")[2]), ("Content-Type: text/html", page)]
    (thread,) = threads_of(multipart(parts, "alternative", id=f"{REPO}/pulls/52/comment/7@tea.example.org"))
    assert [(event.hunk, event.line, event.body) for event in thread.events] == [(hunk, 12, "Same.")]


def test_a_review_may_say_the_same_thing_twice(threads_of):
    text = f"*@borrery* approved this pull request.\n\n{tea_inline('Nit.')}\n\n{tea_inline('Nit.')}"
    assert len(inline(threads_of(gitea("/comment/7", text))[0])) == 2


def test_a_sentence_that_is_not_known_is_shown_and_is_no_verdict(threads_of):
    (event,) = threads_of(gitea("/comment/7", "*@borrery* schválil/a tento požadavek.\n\nGood."))[0].events
    assert (event.action, event.body, event.verdict) == ("schválil/a tento požadavek", "Good.", None)
