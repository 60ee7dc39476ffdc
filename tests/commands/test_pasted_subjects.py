"""A title or a whole subject line, pasted as a search, finds its thread whatever it looks like."""

import pytest
from running import run, threads

import mxbrowse
from mail import mail, mbox, merged, opened, pushed

SHA = "1f8bb26" + "c4" * 16 + "d"
TITLES = [
    "Close idle sockets",
    "Close idle sockets sooner",
    "Fix the build :)",
    'Revert "pool: wait (twice',
    "Sort a list:",
]
MAILS = [opened(title=title, number=number, at=number) for number, title in enumerate(TITLES, 1)]


@pytest.fixture
def found(archive_of):
    archive = archive_of(*MAILS)
    return lambda query: [thread.number for thread in archive.search(query)]


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("Re: [example-org/widget] Close idle sockets (PR #1)", [1]),
        ("Re: [PR] Close idle sockets [widget]", [1]),
        ("[GitHub] [widget] aquill commented on pull request #2: Close idle sockets sooner", [2]),
        ("[GitHub] widget pull request #2: Close idle sockets so...", [2]),
        ("[jira] [Commented] (WIDGET-7) Close idle sockets", [1]),
        ("RE: idle sooner", [2]),
        ("[PR] Close idle", []),
        ("zebra Close idle sockets", []),
        ("is:closed [PR] Close idle sockets", []),
    ],
)
def test_a_subject_line_finds_the_thread_with_that_whole_title(found, subject, expected):
    assert found(subject) == expected


@pytest.mark.parametrize("number", [3, 4, 5])
def test_a_title_is_never_half_typed(write, number):
    assert [thread["number"] for thread in threads(write(mbox(*MAILS)), "-q", TITLES[number - 1])] == [number]


def test_what_is_no_title_here_is_still_half_typed(write):
    ran = run(write(mbox(*MAILS)), "-q", 'Revert "pool: wait (thrice')
    assert (ran.code, ran.out, ran.err) == (2, b"", 'mxbrowse: a " is not closed\n')


def test_a_closing_parenthesis_on_a_word_is_punctuation_unless_it_may_end_an_or(found):
    assert [found(query) for query in ("build :)", "build)", "title:build)", "(build))")] == [[3]] * 4
    with pytest.raises(mxbrowse.QueryError, match="closes no"):
        found("is:open build OR sockets)")


def test_a_request_to_pull_is_found_by_its_tag(archive_of):
    archive = archive_of(mail("Please pull from git.", subject="[GIT PULL] pool fixes for 1.1"), *MAILS)
    assert [thread.title for thread in archive.search("git pull")] == ["pool fixes for 1.1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Message-ID: <a@example.org>", [52]),
        ("Link: https://lore.example.org/r/a@example.org", [52]),
        ("lore.example.org/dev/a@example.org/T/#u", [52]),
        ("github.com/example-org/widget/pull/53/files", [53]),
        (f"commit {SHA}", [None, 52]),
        (f'Fixes: {SHA[:12]} ("As it was called then")', [None, 52]),
        (f"`{SHA[:7]}`", [None, 52]),
        ("PR #53", [53]),
        ("pr53", [53]),
        ("PR 54", []),
        (f"zebra {SHA}", []),
    ],
)
def test_a_name_is_found_with_the_words_that_cite_it(archive_of, text, expected):
    archive = archive_of(opened(id="a@example.org"), opened(number=53, at=1), merged(at=2), pushed(sha=SHA, at=3))
    assert [thread.number for thread in archive.search(text, sort="activity")] == expected
