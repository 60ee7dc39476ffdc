"""Apache's relays of GitHub, in each layout."""

import pytest
from layouts import DIFF, RULE, SHA, TITLE, URL, cgi, cgi_review, mirror, said

from mail import FOOTER, HUNK, REPO, closed, comment, gitbox, indent, mail, merged, opened, review, review_block

OFFER = f"""You can merge this pull request into a Git repository by running:

    $ git pull https://github.com/aquill/widget idle

    This closes #52

----
commit {SHA}
Author: Ada Quill <ada@example.org>
Date:   2017-11-01T10:00:00Z

    Close them

    They pile up.

commit {"ab" * 20}
Author: Cy Marlow <cy@example.org>
Date:   2017-11-01T11:00:00Z

    Add a test

----"""


def test_the_mirror_gives_the_whole_title_and_the_offered_commits(threads_of):
    (thread,) = threads_of(
        mirror("opened a pull request", f"{TITLE}\n\nThey pile up.", after=OFFER, subject="pull request: Close id..."),
        mirror("commented on the issue", "Thanks.", who="cmarlow", at=1, subject="issue #52: Close id..."),
    )
    assert (thread.key, thread.kind, thread.title, thread.state) == (f"{REPO}#52", "pr", TITLE, "open")
    assert said(thread) == [("opened", "aquill", "They pile up."), ("comment", "cmarlow", "Thanks.")]
    assert [(c.sha, c.subject, c.author, c.message, c.role) for c in thread.commits] == [
        (SHA, "Close them", "Ada Quill", "They pile up.", "proposed"),
        ("ab" * 20, "Add a test", "Cy Marlow", "", "proposed"),
    ]


def test_the_mirror_reviews_closes_and_reopens(threads_of):
    text = f"--- Diff: src/pool.py ---\n{HUNK}\n--- End diff --\n\nNeeds the lock."
    (thread,) = threads_of(
        mirror("commented on a diff in the pull request", text, anchor="#discussion_r7"),
        mirror("commented on the pull request", "From before hunks were sent.", anchor="#discussion_r8", at=1),
        mirror("closed the pull request at", at=2),
        mirror("reopened a pull request", f"{TITLE}\n\nAgain.", at=3),
    )
    assert [(e.kind, e.id, e.path, e.hunk, e.line, e.body) for e in thread.events] == [
        ("review", "7", "src/pool.py", HUNK, 11, "Needs the lock."),
        ("review", "8", None, None, None, "From before hunks were sent."),
        ("closed", None, None, None, None, ""),
        ("reopened", None, None, None, None, "Again."),
    ]
    assert thread.state == "open"


def test_the_first_gitbox_layout(threads_of):
    fork = indent("This is a PR merged from a forked repository.\nAs GitHub hides the original diff, here it is:")
    (thread,) = threads_of(
        cgi("opened a new pull request", indent("They pile up.\r\n\r\n    code()")),
        cgi("commented on a change in pull request", cgi_review("Lock?"), anchor="#discussion_r7", who="ben", at=1),
        cgi("commented on issue", indent("Done."), anchor="#issuecomment-9", at=2),
        cgi("closed pull request", f"{fork}\n\n{DIFF}", at=3),
    )
    assert (thread.kind, thread.title, thread.author, thread.state) == ("pr", TITLE, "aquill", "closed")
    assert [event.body for event in thread.events] == ["They pile up.\n\n    code()", "Lock?", "Done.", ""]
    assert (thread.events[1].path, thread.events[1].hunk, thread.events[1].line) == ("src/pool.py", HUNK, 11)
    assert thread.events[2].url == f"{URL}/pull/52#issuecomment-9"
    assert thread.events[3].diff == DIFF


@pytest.mark.parametrize("title", ["Bad URL: https://example.org/x fails", "#13: [docs] Use a: b", "Merge #7: again"])
def test_a_title_may_look_like_framing(threads_of, title):
    (thread,) = threads_of(cgi("opened a new pull request", indent("Why."), title=title))
    assert (thread.number, thread.title, thread.events[0].body) == (52, title, "Why.")


@pytest.mark.parametrize("rule", [RULE, "-- "])
def test_the_2020_layout_has_an_encoded_subject_and_batches(threads_of, rule):
    block = "##########\nFile path: {}\n##########\n" + HUNK + "\n\nReview comment:\n       {}\n   More.\n\n"
    body = (
        f"\nben commented on a change in pull request #52:\nURL: {URL}/pull/52#discussion_r7\n\n\n\n"
        f"{block.format('a.py', 'First.')}{block.format('b.py', 'Second.')}\n{rule}\n{FOOTER}"
    )
    subject = (
        "=?utf-8?q?=5BGitHub=5D_=5Bwidget=5D_ben_commented_on_a_change_in_pull_req?=\n"
        " =?utf-8?q?uest_=2352=3A_Close_idle_sockets?="
    )
    (thread,) = threads_of(mail(body, subject=subject))
    assert thread.title == TITLE
    assert [(e.id, e.path, e.body) for e in thread.events] == [
        ("7", "a.py", "First.\nMore."),
        (None, "b.py", "Second.\nMore."),
    ]


def test_todays_layout(threads_of):
    (thread,) = threads_of(
        opened("(no comment)"),
        review("Lock?", who="ben", at=1, more=[review_block("Whole file.", "README.md", "")]),
        comment("Quoting a footer:\n-- \n" + FOOTER.strip(), at=2),
        merged(who="ben", at=3),
    )
    assert (thread.title, thread.state, thread.url) == (TITLE, "merged", f"{URL}/pull/52")
    assert [(e.kind, e.path, e.hunk, e.body) for e in thread.events] == [
        ("opened", None, None, ""),
        ("review", "src/pool.py", HUNK, "Lock?"),
        ("review", "README.md", None, "Whole file."),
        ("comment", None, None, "Quoting a footer:\n-- \n" + FOOTER.strip()),
        ("merged", None, None, ""),
    ]
    assert thread.participants == ("aquill", "ben")


def test_an_issue(threads_of):
    (thread,) = threads_of(
        gitbox("opened a new issue,", indent("It leaks."), path="issues"), gitbox("closed issue", path="issues", at=1)
    )
    assert (thread.kind, thread.state, thread.url) == ("issue", "closed", f"{URL}/issues/52")


@pytest.mark.parametrize("subject", [f"[GH] {TITLE} (widget)", f"[dev] Re: [PR] {TITLE} [widget]", TITLE])
def test_a_custom_subject_still_gives_the_title(threads_of, subject):
    (thread,) = threads_of(closed(Subject=subject))
    assert (thread.key, thread.title) == (f"{REPO}#52", TITLE)


def test_a_list_trailer_after_the_footer_is_cut(threads_of):
    trailer = f"{'-' * 69}\nTo unsubscribe, e-mail: dev-unsubscribe@example.org\nFor additional commands, e-mail: h@x\n"
    bot, human = threads_of(comment("Fine.", at=1) + trailer, mail(f"Hello.\n\n{trailer}"))
    assert (bot.events[0].body, human.events[0].body) == ("Fine.", "Hello.")


def test_a_discussion(threads_of):
    def relayed(who, action, text, anchor, at):
        link = f"GitHub link: {URL}/discussions/8{anchor}"
        footer = "----\nThis is an automatically sent email for dev@example.org."
        return mail(f"GitHub user {who} {action}: Pool size?\n\n{text}\n\n{link}\n\n{footer}", at=at)

    (thread,) = threads_of(
        relayed("aquill", "created a discussion", "How large?", "", 0),
        relayed("ben", "added a comment to the discussion", "Ten.", "#discussioncomment-4", 1),
        relayed("ben", "edited a comment on the discussion", "Twelve.", "#discussioncomment-4", 2),
        relayed("aquill", "closed a discussion", "", "", 3),
    )
    assert (thread.key, thread.kind, thread.title, thread.state) == (f"{REPO}#8", "discussion", "Pool size?", "closed")
    assert said(thread) == [("opened", "aquill", "How large?"), ("comment", "ben", "Twelve."), ("closed", "aquill", "")]
    assert thread.events[1].earlier == ("Ten.",)


@pytest.mark.parametrize("subject", [f"[PR] Merged: {TITLE} (widget)", f"widget: {TITLE} is in"])
def test_a_custom_subject_does_not_retitle(threads_of, subject):
    merge = merged(at=1).replace(f"Re: [PR] {TITLE} [widget]", subject)
    assert threads_of(opened(), merge)[0].title == TITLE


@pytest.mark.parametrize(
    "message", [review("Too early?"), cgi("commented on a change in pull request", cgi_review("Too early?"))]
)
def test_trailing_spaces_do_not_hide_a_comments_file(threads_of, message):
    head, _, body = message.partition("\n\n")
    (event,) = threads_of(f"{head}\n\n" + body.replace("\n", "  \n"))[0].events
    assert (event.path, event.hunk, event.body) == ("src/pool.py", HUNK, "Too early?")
