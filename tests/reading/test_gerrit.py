"""Gerrit's mail."""

import pytest
from forges import CHANGE, CHANGE_ID, acts, gerrit, gerrit_review, inline, patch_set
from layouts import DIFF, SHA, TITLE, patch, said

from mail import pushed
from mxbrowse.model import Verdict


def test_patch_sets_are_versions_and_only_the_last_is_offered(threads_of):
    second = patch_set("newpatchset", "has uploaded a new patch set (#2)", DIFF.replace("30", "60"), patch_set=2, at=1)
    (thread,) = threads_of(patch_set(), second)
    assert (thread.title, thread.repo, thread.number) == (TITLE, "widget", 52)
    assert [(r.number, "60" in r.commits[0].diff) for r in thread.revisions] == [(1, False), (2, True)]
    assert [(c.role, c.evidence, c.trailers) for c in thread.commits] == [
        ("proposed", "patch set 2", (f"Change-Id: {CHANGE_ID}",))
    ]


@pytest.mark.parametrize(
    ("line", "verdicts"),
    [
        ("Code-Review+2", [Verdict("approve", "Code-Review", 2)]),
        (
            "Code-Review-1 Verified+1",
            [Verdict("request_changes", "Code-Review", -1), Verdict("approve", "Verified", 1)],
        ),
        ("-Code-Review", [Verdict("comment", "Code-Review", 0)]),
        (
            "Fails; Do not submit",
            [Verdict("request_changes", "Verified", -1), Verdict("request_changes", "Code-Review", -2)],
        ),
        ("", []),
    ],
)
def test_votes(threads_of, line, verdicts):
    (thread,) = threads_of(gerrit_review(f"Patch Set 3: {line}\n\nSee above."))
    assert [event.verdict for event in thread.events if event.verdict] == verdicts
    first = thread.events[0]
    assert (first.body, first.revision, first.address) == ("See above.", 3, "ben@example.org")


def test_an_outdated_approval_is_no_vote(threads_of):
    sentence = "has uploaded a new patch set (#2).\n\nThe following approvals got outdated:\nCode-Review+2 by Ben"
    (thread,) = threads_of(patch_set("newpatchset", sentence, patch_set=2))
    assert (acts(thread), thread.state) == ([("push", "Ada Quill", "uploaded patch set 2")], "open")


def test_inline_comments_and_their_replies(threads_of):
    first = (
        f"Patch Set 1:\n\n(4 comments)\n\nPatchset:\n\n{CHANGE}/comment/a_0 :\nPS1: \nNearly.\n\n\n"
        f"Commit Message:\n\n{CHANGE}/comment/a_1 :\nPS1, Line 7: Close idle\nReword.\n\n\n"
        f"File src/pool.py:\n\n{CHANGE}/comment/a_2?usp=email :\nPS1, Line 11: idle.clear()\n             : return\n"
        f"> the manual\n\nsays otherwise.\n\n\n{CHANGE}/comment/a_3 :\nPS1, Line 90: idle.clear()\nAnd here."
    )
    reply = (
        f"Patch Set 2:\n\n(1 comment)\n\nFile src/pool.py:\n\n{CHANGE}/comment/b_1 :\n"
        "PS1, Line 90: idle.clear()\n> And here.\nDone"
    )
    (thread,) = threads_of(gerrit_review(first), gerrit_review(reply, who="Ada Quill", patch_set=2, at=1))
    assert said(thread)[0] == ("comment", "Ben Orrery", "Nearly.")
    assert inline(thread) == [
        ("/COMMIT_MSG", 7, 1, "Reword."),
        ("src/pool.py", 11, 2, "> the manual\n\nsays otherwise."),
        ("src/pool.py", 90, 3, "And here."),
        ("src/pool.py", 90, 3, "Done"),
    ]
    assert thread.events[2].hunk == "@@ -11,2 +11,2 @@\n idle.clear()\n return"
    assert (thread.events[-1].id, thread.events[-1].revision) == ("b_1", 1)


@pytest.mark.parametrize(
    "heading",
    ["https://review.example.org/#/c/52/1/src/pool.py\nFile src/pool.py:\n", f"{'.' * 52}\nFile src/pool.py"],
    ids=["2.8", "2.4"],
)
def test_the_old_inline_layouts(threads_of, heading):
    text = (
        f"Patch Set 1: I would prefer that you didn't submit this\n\n(2 inline comments)\n\nClose.\n\n{heading}\n"
        "Line 10: def close():\nLine 11:     idle.clear()\nToo early.\nLine 12: return\n\n\nLine 40: x\nWhy?"
    )
    (thread,) = threads_of(gerrit_review(text, old=True))
    assert (thread.key, said(thread)[0]) == ("widget#52", ("verdict", "Ben Orrery", "Close."))
    assert inline(thread) == [("src/pool.py", 11, 1, "Too early."), ("src/pool.py", 40, 2, "Why?")]


def test_only_the_merge_names_the_landed_commit(threads_of):
    approvals = "\nApprovals:\n  Ben Orrery: Looks good to me, approved\n"
    sentence = "has submitted this change and it was merged"
    merge = patch_set("merged", sentence, after=approvals, who="Ben Orrery", X_Gerrit_Commit=SHA, at=1)
    (thread,) = threads_of(patch_set(X_Gerrit_Commit="a" * 40), merge)
    assert (thread.state, thread.author) == ("merged", "Ada Quill")
    assert [(c.sha, c.role, c.branch) for c in thread.commits] == [(SHA, "landed", "main")]
    assert thread.events[-1].action == "merged into main (Ben Orrery: Looks good to me, approved)"


def test_abandoned_and_restored(threads_of):
    abandon = gerrit("abandon", "has abandoned this change", "Abandoned\n\nFolded into another.", at=1)
    (thread,) = threads_of(patch_set(), abandon)
    assert (thread.state, said(thread)[-1]) == ("closed", ("closed", "Ada Quill", "Folded into another."))
    (thread,) = threads_of(patch_set(), abandon, gerrit("restore", "has restored this change", "Restored", at=2))
    assert (thread.state, said(thread)[-1]) == ("open", ("reopened", "Ada Quill", ""))


def test_other_events_are_lines_of_the_timeline(threads_of):
    (thread,) = threads_of(
        patch_set(),
        patch_set(at=100),
        gerrit("deleteVote", "has removed a vote from this change", "Removed Code-Review+2 by Ben", at=101),
        gerrit("revert", "has created a revert of this change", "", at=102),
    )
    assert [action for _, _, action in acts(thread)[1:]] == [
        "asked for a review",
        "removed Code-Review+2 by Ben",
        "created a revert of this change",
    ]


def test_a_change_id_that_two_changes_share_merges_neither(threads_of):
    changes = patch_set(), patch_set(number=53, at=1)
    _, backport, change = threads_of(*changes, pushed(f"{TITLE}\n\nChange-Id: {CHANGE_ID}", at=2))
    assert (change.state, backport.state, change.commits[-1].role) == ("open", "open", "mentioned")
    _, backport, change = threads_of(
        *changes, pushed(f"{TITLE}\n\nChange-Id: {CHANGE_ID}\nReviewed-on: {CHANGE}", at=2)
    )
    assert (change.state, backport.state) == ("merged", "open")


def test_a_patch_with_gerrits_trailers_is_a_patch(threads_of):
    assert threads_of(patch(notes=f"{CHANGE}\nGerrit-Branch: main\n"))[0].kind == "patch"


def test_a_merge_that_kept_earlier_approvals(threads_of):
    since = "\n\n (\n\n1 is the latest approved patch-set.\n\n--- a/old.py\n+++ b/old.py\n@@ -1 +1 @@\n-a\n+b\n )"
    merge = patch_set("merged", "has submitted this change", patch_set=2)
    (thread,) = threads_of(merge.replace("\n\nChange subject:", f"{since}Change subject:"))
    assert (thread.state, thread.title, thread.events[0].body) == ("merged", TITLE, "")
    assert "old.py" not in thread.commits[0].diff


@pytest.mark.parametrize("link", ["infra/c/widget/+/52", "code/review/#/c/52/", "infra/52"])
def test_a_site_below_any_folder(threads_of, link):
    url = f"https://review.example.org/{link}"
    commit = pushed(f"{TITLE}\n\nChange-Id: I{'0' * 40}\nReviewed-on: {url}", at=5)
    _, thread = threads_of(patch_set().replace(CHANGE, url), commit)
    assert (thread.key, thread.state) == ("widget#52", "merged")


def test_a_site_that_marks_its_senders_otherwise(threads_of):
    push = patch_set("newpatchset", "asks again", patch_set=2, sender='"Ada Quill (Gerrit)" <gerrit@example.org>')
    assert acts(threads_of(push)[0]) == [("push", "Ada Quill", "uploaded patch set 2")]
