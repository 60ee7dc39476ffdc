"""The query syntax, and what each term finds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mxbrowse
from mail import closed, comment, mail, merged, opened, pushed, review
from mxbrowse.query.syntax import FIELDS, parse, spell

DAY = 24 * 60
TOOL = {"number": 61, "title": "A tool for numpy.cumsum (WIP)"}
CAFE = {"number": 7, "title": "Café 连接池泄漏", "repo": "example-org/gadget", "path": "issues"}
MAILS = [
    opened(title="Close stale sockets"),
    review("Could this deadlock?", who="borrery", at=1),
    merged(at=2),
    pushed(at=3),
    opened(who="dana-farrow", at=40 * DAY, **TOOL),
    review("Why?", 6101, who="aquill", file="tools/Sum.py", at=40 * DAY + 1, **TOOL),
    review("Speed.", 6102, who="dana-farrow", file="tools/Sum.py", at=40 * DAY + 2, **TOOL),
    comment("Same here.", who="cmarlow", line="commented on issue", at=400 * DAY, **CAFE),
    mail("Shall we?", subject="Pool size", sender="Søren Åberg <soren@example.org>", at=401 * DAY),
]


@pytest.fixture
def found(archive_of):
    archive = archive_of(*MAILS)
    return lambda query, **options: [thread.number or thread.kind for thread in archive.search(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["mail", 7, 61, "commit", 52]),
        ("SOCKETS idle is:pr", [52]),
        ("stale", [52]),
        ("cumsum", [61]),
        ("numpy.cum", [61]),
        ("cafe", [7]),
        ("soren aberg", ["mail"]),
        ("接池", [7]),
        ("池接", []),
        ('"idle sockets" is:pr', [52]),
        ('"sockets idle"', []),
        ("is:pr -wip", [52]),
        ("-is:pr -is:commit", ["mail", 7]),
        ("author:aquill is:pr", [61, 52]),
        ("from:farrow", [61]),
        ("opened-by:aquill", [52]),
        ("title:farrow", []),
        ("subject:tool", [61]),
        ("body:deadlo", [52]),
        ('body:"this deadlock"', [52]),
        ("body:automated", []),
        ("deadlock", []),
        ("file:sum.PY", [61]),
        ("repo:gadget", [7]),
        ("#61", [61]),
        ("gadget#61", []),
        ("example-org/gadget#7", [7]),
        ("sha:1F8BB26", [52, "commit"]),
        ("after:2024-04", ["mail", 7, 61]),
        ("after:2024/4/1 before:2025", [61]),
        ("is:merged", [52]),
        ("is:open", [61]),
        ("is:issue is:unknown", [7]),
        ("is:unanswered", [52]),
        ("is:truncated", []),
    ],
)
def test_terms(found, query, expected):
    assert found(query) == expected


@pytest.mark.parametrize(
    "query", ["cumsun", "cumsuum", "cmsum", "cmusum", "dana farow", "author:farrwo", "title:numpi", "nmupy cumsun"]
)
def test_a_typo_finds_its_thread(found, query):
    assert found(query) == [61]


def test_an_exact_word_brings_no_near_misses(found):
    assert (found("pool"), found("tool"), found("wool"), found("wop")) == (["mail"], [61], ["mail", 61], [])


def test_whole_words_rank_above_starts_and_like_titles_above_newer_ones(archive_of):
    titles = ["Pool lock", "Drop the pool lock from the old scheduler", "Pooled lockers"]
    archive = archive_of(*(opened(number=n, title=title, at=n) for n, title in enumerate(titles, 1)))
    assert [thread.title for thread in archive.search("lock pool")] == titles


@pytest.mark.parametrize(
    ("sort", "expected"),
    [("activity", [1, 3, 2]), ("created", [3, 2, 1]), ("number", [3, 2, 1]), ("comments", [2, 1, 3])],
)
def test_sorting(archive_of, sort, expected):
    mails = [opened(number=n, at=n * 10) for n in (1, 2, 3)]
    archive = archive_of(*mails, comment("Hm.", number=2, at=21), closed(number=1, at=99))
    assert [thread.number for thread in archive.search(sort=sort)] == expected


@pytest.mark.parametrize("term", ["is:mer", "after:2024-13", "saved:none"])
def test_a_term_that_means_nothing_is_an_error_except_while_typing(found, term):
    with pytest.raises(mxbrowse.QueryError, match=term):
        found(f"cumsum {term}")
    assert found(f"cumsum {term}", strict=False) == [61]


QUERIES = st.lists(
    st.sampled_from([*(f"{field}:" for field in FIELDS), *"\"' -#*%_^(){}:\\\0", " OR ", "NEAR(", "pool", "52"])
    | st.text(max_size=5),
    max_size=12,
).map("".join)


def test_no_query_is_read_as_sql_or_fts_syntax(found):
    @given(QUERIES)
    def check(query):
        assert set(found(query, strict=False)) <= set(found(""))

    check()


@given(st.sampled_from(["author", "file", "body"]), st.text("ab -:#", min_size=1).map(str.strip).filter(bool))
def test_a_spelled_term_parses_back(field, value):
    (term,) = parse(f'{field}:"{value}"').terms
    assert parse(spell(term)).terms == [term]
