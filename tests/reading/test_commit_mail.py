"""Commit mail and squash logs, and the evidence that links a commit to a pull request."""

import pytest
from layouts import DIFF, SHA, TITLE, cgi, snippet

from mail import REPO, closed, mail, merged, opened, pushed

WIP = f"""Repository: widget
Updated Branches:
  refs/heads/main 0a1b2c3 -> 1f8bb26


Close idle sockets

They pile up.


Project: http://git.example.org/repos/asf/widget/repo
Commit: http://git.example.org/repos/asf/widget/commit/1f8bb26c
Tree: http://git.example.org/repos/asf/widget/tree/1f8bb26c

Branch: refs/heads/main
Commit: {SHA}
Parents: 0a1b2c3
Author: Ada Quill <ada@example.org>
Committer: Ben Orrery <ben@example.org>

{"-" * 70}
 src/pool.py | 1 +
{"-" * 70}


http://git.example.org/repos/asf/widget/blob/1f8bb26c/src/pool.py
{"-" * 70}
{DIFF}"""
LISTED = f"""This is an automated email from the ASF dual-hosted git repository.

borrery pushed a change to branch main
in repository https://git.example.org/repos/{REPO}.git.

    from 0a1b2c3  Start
     add 1f8bb26  Close idle sockets (#52)
    omit 9e8d7c6  Dropped
"""


def pull_request(threads):
    return next(thread for thread in threads if thread.number == 52)


def test_multimail(threads_of):
    (thread,) = threads_of(pushed("Close them\n\nThey pile up.\n\nCo-authored-by: Cy <cy@example.org>", diff=DIFF))
    (commit,) = thread.commits
    assert (thread.kind, thread.repo, thread.title, thread.author) == ("commit", REPO, "Close them", "Ada Quill")
    assert (commit.sha, commit.branch, commit.role, commit.link) == (SHA, "main", "landed", None)
    assert (commit.message, commit.trailers) == ("They pile up.", ("Co-authored-by: Cy <cy@example.org>",))
    assert commit.diff == DIFF


def test_git_wip(threads_of):
    (thread,) = threads_of(mail(WIP, subject=f"[1/2] widget git commit: {TITLE}", sender="ben@example.org"))
    (commit,) = thread.commits
    assert (thread.repo, thread.title, thread.events[0].author) == ("apache/widget", TITLE, "ben")
    assert (commit.sha, commit.author, commit.branch, commit.message) == (SHA, "Ada Quill", "main", "They pile up.")
    assert commit.diff == DIFF


def test_an_svn_revision_has_no_sha(threads_of):
    body = (
        "Author: aquill\nDate: Mon Mar  4 08:00:00 2024\nNew Revision: 1742\n\nURL: http://svn.example.org/r1742\n"
        "Log:\nPublish the site\n\nModified:\n    site/a.html\n\n"
        "--- site/a.html (original)\n+++ site/a.html\n@@ -1 +1 @@"
    )
    (thread,) = threads_of(mail(body, subject="svn commit: r1742 - /site/a.html"))
    assert [(c.sha, c.subject, c.author, c.role) for c in thread.commits] == [
        (None, "Publish the site", "aquill", "landed")
    ]


def test_a_squash_log(write, open_archive):
    log = (
        "Pool work (#460)\n\n* Close sockets\n\nSigned-off-by: Ada Quill <ada@example.org>\n\n"
        "* #87 Add a test\nfor the pool\nSigned-off-by: Ben <ben@example.org>\n"
        "Co-authored-by: Cy Marlow <c@example.org>"
    )
    archive = open_archive(write(log))
    (thread,) = archive.threads()
    assert (thread.kind, thread.title, thread.messages, thread.repo) == ("commit", "Pool work (#460)", 1, None)
    assert [(c.subject, c.author, c.message, c.role) for c in thread.commits] == [
        ("Close sockets", "Ada Quill", "", "proposed"),
        ("#87 Add a test", "Ben", "for the pool", "proposed"),
    ]
    assert [len(archive.search(query)) for query in ("#87", "author:marlow", "#88")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("message", "evidence"),
    [
        ("#7 Tidy (#52)", "its subject ends in (#52)"),
        ("Merge pull request #52 from aquill/idle", 'its subject says "Merge pull request #52"'),
        ("Tidy\n\n" + "Long story. " * 20 + "\nThis closes #52", 'its message says "closes #52"'),
    ],
)
def test_a_close_and_a_linked_commit_are_a_merge(threads_of, message, evidence):
    threads = threads_of(closed(), pushed(message, branch="release", at=1))
    (commit,) = pull_request(threads).commits
    assert (pull_request(threads).state, commit.link, commit.evidence) == ("merged", "exact", evidence)
    assert commit.thread == threads[0].key
    assert [related.key for related in threads[0].related] == [f"{REPO}#52"]


@pytest.mark.parametrize(
    "commit",
    [
        pushed("#52 Tidy"),
        pushed("Tidy\n\nprefixes #52"),
        pushed(TITLE),
        pushed("Tidy (#52) and more"),
        pushed("Tidy (#52)", repo="example-org/gadget"),
        pushed("Tidy\n\nCloses example-org/gadget#52"),
    ],
    ids=["leading", "no keyword", "same title", "not final", "other repository", "names another repository"],
)
def test_what_is_no_evidence(threads_of, commit):
    thread = pull_request(threads_of(closed(), commit))
    assert (thread.state, thread.commits) == ("closed", ())


def test_a_landed_commit_is_a_merge_though_the_closing_mail_is_missing(threads_of):
    thread = pull_request(threads_of(opened(), pushed(at=1)))
    assert (thread.state, [commit.sha for commit in thread.commits]) == ("merged", [SHA])


def test_a_row_of_a_push_links_too(threads_of):
    thread = pull_request(threads_of(merged(), mail(LISTED, subject="[widget] branch main updated (0a1 -> 1f8)")))
    assert [(c.sha, c.branch, c.link) for c in thread.commits] == [("1f8bb26", "main", "exact")]


@pytest.mark.parametrize(("titles", "links"), [([TITLE], ["inferred"]), ([TITLE, f"{TITLE} again"], [])])
def test_a_cut_subject_links_only_to_the_one_closed_title_that_holds_it(write, open_archive, titles, links):
    cut = snippet(pushed()).partition("(#5")[0] + "(#5\n"
    closes = [cgi("closed pull request", number=52 + at, title=title) for at, title in enumerate(titles)]
    page = cut + "".join(map(snippet, [*closes, cgi("closed pull request", number=5, title="Other")]))
    threads = [thread for thread in open_archive(write(page)).threads() if thread.number]
    assert [(t.number, c.link) for t in threads for c in t.commits] == [(52, link) for link in links]


def test_git_wip_marks_the_mail_of_a_large_push(threads_of):
    (thread,) = threads_of(mail(WIP, subject=f"[01/50] [abbrv] widget git commit: {TITLE}"))
    assert [commit.sha for commit in thread.commits] == [SHA]


def test_svn_file_headings_are_in_neither_the_text_nor_the_diff(threads_of):
    changes = [f"--- site/{name} (original)\n+++ site/{name}\n@@ -1 +1 @@\n-old\n+new" for name in "ab"]
    headed = "".join(f"\n\nModified: site/x\nURL: http://svn.example.org/x\n{'=' * 78}\n{diff}" for diff in changes)
    said = "Publish\n\nModified:\n    site/a\n    site/b"
    (thread,) = threads_of(mail(f"Author: ada\nNew Revision: 7\n\nLog:\n{said}{headed}", subject="svn commit: r7"))
    assert (thread.events[0].body, thread.commits[0].diff) == (said, "\n".join(changes))


def test_multimails_stock_paragraphs_are_cut(threads_of):
    stock = 'The 2 revisions listed above as "new" are entirely new to this\nrepository.\n\n'
    footer = "\n-- \nTo stop receiving notification emails like this one, please contact\nben@example.org.\n"
    (listed,) = threads_of(mail(f"{LISTED}\n{stock}{footer}"))
    (empty,) = threads_of(pushed("Merge it").partition("\n---\n")[0] + footer)
    assert (listed.events[0].body.endswith("Dropped"), empty.events[0].body) == (True, "Merge it")


def test_a_squash_log_with_no_heading_is_titled_by_what_it_is(write, open_archive):
    signed = "".join(f"* Step\nSigned-off-by: {name} <x@example.org>\n" for name in ("Ben", "Ada", "Ada"))
    (thread,) = open_archive(write(signed)).threads()
    assert (thread.title, thread.author, thread.events[0].action) == (
        "Squash of 3 commits",
        "Ada",
        "signed off 2 of 3 commits",
    )


@pytest.mark.parametrize(
    "words",
    [
        "Close #52",
        "closed: #52",
        "Fix #52",
        "fixes GH-52",
        f"Resolved {REPO}#52",
        f"Resolves https://github.com/{REPO}/pull/52",
    ],
)
def test_every_closing_keyword(threads_of, words):
    assert pull_request(threads_of(closed(), pushed(f"Tidy\n\n{words}."))).state == "merged"


def test_remarks_among_trailers_end_the_message(threads_of):
    signers = "Reviewed-by: Cy <cy@example.org>", "Signed-off-by: Ada <ada@example.org>"
    (commit,) = threads_of(pushed(f"Tidy\n\nWhy.\n\n{signers[0]}\n[ada: rebased]\n{signers[1]}"))[0].commits
    assert (commit.message, commit.trailers) == ("Why.\n\n[ada: rebased]", signers)


def test_a_title_that_a_page_cut_ends_in_an_ellipsis(write, open_archive):
    (thread,) = open_archive(write(snippet(pushed("Close idle sockets " * 9)))).threads()
    assert thread.title == f"{thread.commits[0].subject}…"
