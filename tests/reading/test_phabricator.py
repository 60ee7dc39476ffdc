"""Phabricator's mail."""

import pytest
from forges import REVISION, acts, differential, inline, phab_inline, phabricator
from layouts import DIFF, SHA, said


def test_a_revision_is_no_patch_series(threads_of):
    update = differential("aquill updated this revision to Diff 9001.\naquill added a comment.\n\nRebased.", at=1)
    (thread,) = threads_of(differential(), update)
    assert (thread.kind, thread.number, len(thread.commits)) == ("pr", 52, 1)
    assert [(r.number, r.commits[0].diff) for r in thread.revisions] == [(1, DIFF), (2, DIFF)]
    assert said(thread)[-2:] == [("push", "aquill", ""), ("comment", "aquill", "Rebased.")]


def test_several_events_in_one_mail(threads_of):
    text = (
        "borrery requested changes to this revision.\nborrery added a subscriber: cy.\nborrery added a comment.\n"
        "Herald added a project: Widget.\nThis revision now requires changes to proceed.\n\n"
        f"I added notes.\n\n\n{phab_inline('One?')}{phab_inline('Two?', '40-44')}"
    )
    reply = phab_inline("borrery wrote:\n> One?\nYes.")
    (thread,) = threads_of(
        phabricator(text), phabricator(f"aquill marked an inline comment as done.\n\n\n{reply}", at=1)
    )
    assert said(thread)[0] == ("verdict", "borrery", "I added notes.")
    assert acts(thread)[:2] == [
        ("verdict", "borrery", "requested changes"),
        ("mail", "borrery", "added a subscriber: cy"),
    ]
    assert inline(thread) == [
        ("src/pool.py", 11, 1, "One?"),
        ("src/pool.py", 40, 2, "Two?"),
        ("src/pool.py", 11, 1, "Yes."),
    ]
    assert thread.events[2].hunk == " def close(self):\n+    clear()"


def test_phabricators_own_layout(threads_of):
    tail = f"REPOSITORY\n  rW Widget\n\nREVISION DETAIL\n  {REVISION}\n\n"
    fields = {"subject": "[Differential] [Request, 3 lines] D52: Title"}
    opening = phabricator(
        "aquill created this revision.\n\nREVISION SUMMARY\n  They pile up.\n\nTEST PLAN\n  Ran it.",
        f"{tail}AFFECTED FILES\n  src/pool.py\n\nCHANGE DETAILS\n\n{DIFF}\n\n\n\nTo: aquill\nCc: dev",
        **fields,
    )
    review = (
        "borrery added a comment.\n\n\n  Nearly.\n\nINLINE COMMENTS\n\n"
        "> pool.py:11\n> +clear()\n\nOne?\n\n> net.py:4\n> +x\n\nTwo?"
    )
    reply = "aquill added inline comments.\n\nINLINE COMMENTS\n\n> borrery wrote in pool.py:11\n> One?\n\nYes."
    (thread,) = threads_of(opening, phabricator(review, tail, at=1, **fields), phabricator(reply, tail, at=2, **fields))
    assert [event.body for event in thread.events[:2]] == ["They pile up.\n\nTest plan:\nRan it.", "Nearly."]
    assert inline(thread) == [("src/pool.py", 11, 1, "One?"), ("net.py", 4, 2, "Two?"), ("src/pool.py", 11, 1, "Yes.")]
    assert (thread.events[2].inferred, thread.commits[0].diff) == (True, DIFF)


@pytest.mark.parametrize(
    ("text", "state", "landed"),
    [
        (f"Closed by commit rG{SHA[:12]}: Close them (authored by aquill).", "merged", [SHA[:12]]),
        ("Closed by commit rL345678: Close them (authored by aquill, committed by ben).", "merged", []),
        ("This revision was automatically updated to reflect the committed changes.", "merged", []),
        ("aquill abandoned this revision.", "closed", []),
        ("aquill reclaimed this revision.", "open", []),
        ("borrery accepted this revision.\nThis revision is now accepted and ready to land.", "unknown", []),
    ],
)
def test_states(threads_of, text, state, landed):
    (thread,) = threads_of(phabricator(text))
    assert (thread.state, [commit.sha for commit in thread.commits], thread.events[0].body) == (state, landed, "")


def test_commandeering_changes_the_author(threads_of):
    assert threads_of(differential(), phabricator("borrery commandeered this revision.", at=1))[0].author == "borrery"


def test_an_unknown_layout_is_no_patch_either(threads_of):
    (thread,) = threads_of(
        differential("Hi all,\n\nplease look.", X_Phabricator_Sent_This_Message=None).replace(" via Phabricator", "")
    )
    assert (thread.key, thread.kind, said(thread)) == ("D52", "pr", [("mail", "Ada Quill", "Hi all,\n\nplease look.")])


@pytest.mark.parametrize(
    "by", ["authored by borrery", "authored by borrery, committed by ", "authored by aquill, committed by borrery"]
)
def test_a_mail_that_only_reports_the_commit(threads_of, by):
    text = (
        "This revision was automatically updated to reflect the committed changes.\n"
        f"Closed by commit rW1f8bb26c4c4c: Close idle sockets ({by})."
    )
    assert acts(threads_of(phabricator(text))[0]) == [("merged", "borrery", None)]


@pytest.mark.parametrize("text", [f"See\n\n{REVISION}\n\nfor more.", "Two faults.\n\nFiles:\n  too many\n\nAnd more."])
def test_a_comment_that_looks_like_the_tail_is_whole(threads_of, text):
    assert threads_of(phabricator(f"borrery added a comment.\n\n{text}"))[0].events[0].body == text


def test_a_subject_without_the_number_is_still_the_title(threads_of):
    (thread,) = threads_of(differential(subject="[PATCH] Close idle sockets"))
    assert (thread.key, thread.title) == ("D52", "Close idle sockets")
