"""The mail of LLVM's bridge from GitHub."""

import pytest
from forges import LLVM, acts, inline, llvm, llvm_inline, llvm_push
from layouts import DIFF, SHA, said

from mail import HUNK, pushed


def test_each_push_is_a_version_with_its_patches(threads_of):
    (thread,) = threads_of(llvm_push(text="None\n\n"), llvm_push("updated", "", sha="a" * 40, at=1))
    assert (thread.kind, said(thread)[0]) == ("pr", ("opened", "aquill", ""))
    assert [[c.sha for c in revision.commits] for revision in thread.revisions] == [[SHA], ["a" * 40]]
    assert [(c.sha, c.subject, c.author, c.message, c.diff) for c in thread.commits] == [
        ("a" * 40, "Close idle sockets", "Adà", "Why.", DIFF)
    ]


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        ("[Lldb-commits] [lldb] [lldb] Fix it", "[lldb] Fix it"),
        ("[clang] [llvm] [lld] Fix it", "[lld] Fix it"),
        ("[clang] [mlir][doc] Fix it", "[mlir][doc] Fix it"),
    ],
)
def test_only_the_bots_tags_leave_the_title(threads_of, subject, title):
    assert threads_of(llvm_push(subject=f"{subject} (PR #52)"))[0].title == title


def test_a_comments_file_is_inferred_where_one_patch_has_its_hunk(threads_of):
    (thread,) = threads_of(llvm_push(), llvm_inline(HUNK, at=1), llvm_inline("@@ -1 +1 @@\n+elsewhere()", at=2))
    assert inline(thread) == [("src/pool.py", 11, 1, "Too early?"), (None, 1, 2, "Too early?")]
    assert [event.inferred for event in thread.events] == [False, True, False]
    twice = llvm_push(diff=f"{DIFF}\n{DIFF.replace('pool.py', 'copy.py')}")
    assert inline(threads_of(twice, llvm_inline(HUNK, at=1))[0])[0][0] is None


def test_comments_verdicts_and_other_events(threads_of):
    (thread,) = threads_of(
        llvm(f"borrery wrote:\n\nSee {LLVM}\n\n{LLVM}"),
        llvm(f"https://github.com/borrery approved this pull request.\n\nGood.\n\n{LLVM}", at=1),
        llvm(f"https://github.com/aquill ready_for_review {LLVM}", at=2),
        llvm(f"https://github.com/borrery closed {LLVM}", at=3),
    )
    assert [event.body for event in thread.events] == [f"See {LLVM}", "Good.", "", ""]
    assert acts(thread)[1:] == [
        ("verdict", "borrery", "approved"),
        ("mail", "aquill", "ready for review"),
        ("closed", "borrery", None),
    ]


def test_a_commit_tells_a_merge_from_a_close(threads_of):
    close = llvm(f"https://github.com/borrery closed {LLVM}")
    assert threads_of(close, pushed(repo="llvm/llvm-project", at=1))[1].state == "merged"


@pytest.mark.parametrize(("second", "messages"), [("cfe@example.org", 1), ("llvm@example.org", 2)])
def test_the_same_mail_on_a_second_list_is_a_duplicate(threads_of, second, messages):
    copies = llvm_inline(HUNK, id="a@x", To="llvm@example.org"), llvm_inline(HUNK, id="b@x", To=second)
    assert threads_of(*copies)[0].messages == messages


def test_headers_that_spilled_into_the_text_are_left_out(threads_of):
    text = f"=?utf-8?q?Ad=C3=A0?= <a@example.org>\nIn-Reply-To: <x@example.org>\n\n\nborrery wrote:\n\nYes.\n\n{LLVM}"
    assert said(threads_of(llvm("").replace("\n\n\n", f"\n\n{text}"))[0]) == [("comment", "borrery", "Yes.")]


def test_a_link_that_was_wrapped_is_no_part_of_the_description(threads_of):
    (thread,) = threads_of(llvm_push().replace(" created https", " created \nhttps"))
    assert thread.events[0].body == "They pile up."
