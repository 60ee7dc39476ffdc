"""The mail of OpenJDK's Skara bot."""

import pytest
from forges import JDK, inline, rfr, skara
from layouts import SHA, TITLE, quote, said

FIRST = "src/Pool.java line 9:\n\n> 8:   void close() {\n> 9:     idle.clear();\n\nOne?"
SECOND = "src/Pool.java line 40:\n\n> 40:   return;\n\n> the manual\n\nTwo?"


def links(*ids):
    return "\n".join(f"PR Review Comment: {JDK}#discussion_r{id}" for id in ids)


def test_several_comments_and_a_verdict_in_one_mail(threads_of):
    footer = f"Changes requested by ben (Reviewer).\n\nPR Review: {JDK}#pullrequestreview-3\n{links(71, 72)}"
    (thread,) = threads_of(rfr(), skara(f"> They pile up.\n\nNearly.\n\n{FIRST}\n\n{SECOND}", footer, at=1))
    assert (thread.title, said(thread)[1]) == (f"8001: {TITLE}", ("verdict", "Ben Orrery", "Nearly."))
    assert inline(thread) == [("src/Pool.java", 9, 1, "One?"), ("src/Pool.java", 40, 2, "> the manual\n\nTwo?")]
    assert [event.id for event in thread.events[1:]] == ["3", "71", "72"]
    assert thread.events[2].hunk == "   void close() {\n     idle.clear();"


@pytest.mark.parametrize("footer", [f"PR Review: {JDK}#pullrequestreview-3", f"PR: {JDK}"])
def test_a_verdict_with_no_text_stands_above_the_rule(threads_of, footer):
    (event,) = threads_of(skara("> They pile up.\n\nMarked as reviewed by ben (Reviewer).", footer))[0].events
    assert (event.verdict.stance, event.body) == ("approve", "")


def test_replies_stay_in_their_discussion_after_the_quotes_lose_its_file(threads_of):
    (thread,) = threads_of(
        skara(f"{FIRST}\n\n{SECOND}", links(1, 2), id="a@x"),
        skara(f">> They pile up.\n>\n{quote(FIRST).replace('> >', '>>')}\n\nIt is safe.", links(3), id="b@x", at=1),
        skara(">> One?\n>\n> It is safe.\n\nNot always.", links(4), reply_to="b@x", id="c@x", at=2),
        skara("> always\n\nWhen not?", links(5), reply_to="c@x", at=3),
    )
    assert [row[2:] for row in inline(thread)[2:]] == [
        (1, "It is safe."),
        (1, "Not always."),
        (1, "> always\n\nWhen not?"),
    ]
    assert [event.inferred for event in thread.events[2:]] == [False, True, True]


def test_a_writers_own_quote_stays(threads_of):
    text = "> pile up\n\nWhere?"
    (thread,) = threads_of(rfr(), skara(text, f"PR Comment: {JDK}#issuecomment-7", at=1))
    assert thread.events[-1].body == text


def test_a_comment_on_a_whole_file(threads_of):
    assert inline(threads_of(skara("src/Pool.java:\n\nMove it.", links(1)))[0]) == [
        ("src/Pool.java", None, 1, "Move it.")
    ]


@pytest.mark.parametrize(
    ("listed", "subjects"),
    [("  Fix it\n  \n  Fully.", ["Fix it"]), (" - Second\n - First\n - ... and 9 more: x", ["First", "Second"])],
)
def test_a_push_is_a_version(threads_of, listed, subjects):
    text = f"> They pile up.\n\nAda Quill has updated the pull request incrementally with some commits:\n\n{listed}"
    footer = f"Changes:\n  - all: {JDK}/files\n\nPR: {JDK}"
    (thread,) = threads_of(rfr(), skara(text, footer, who="Ada Quill", subject=f"Re: RFR: 8001: {TITLE} [v3]", at=1))
    assert [(r.number, [c.subject for c in r.commits]) for r in thread.revisions] == [
        (1, [f"8001: {TITLE}", "Add a test"]),
        (3, subjects),
    ]
    assert thread.title == f"8001: {TITLE}"


def test_integrated_and_withdrawn(threads_of):
    text = (
        f"> They pile up.\n\nThis pull request has now been integrated.\n\nChangeset: {SHA[:8]}\n"
        f"Author:    Ada Quill <ada@example.org>\nURL:       https://git.example.org/jdk/commit/{SHA}\n\n"
        "8001: Close them\n\nReviewed-by: ben"
    )
    (thread,) = threads_of(skara(text, who="Ada Quill", subject="Integrated: 8001: Close them"))
    assert (thread.state, thread.author) == ("merged", "Ada Quill")
    assert [(c.sha, c.subject, c.trailers) for c in thread.commits] == [
        (SHA, "8001: Close them", ("Reviewed-by: ben",))
    ]
    closed = skara("This pull request has been closed without being integrated.", subject="Withdrawn: 8001: Close them")
    assert threads_of(closed)[0].state == "closed"


@pytest.mark.parametrize(
    ("text", "bodies"),
    [("One.\n\n> pile\n\nTwo.", ["One.", "> pile\n\nTwo."]), ("One.\n\nMore.\n\nTwo.", ["One.\n\nMore.\n\nTwo."])],
)
def test_general_comments_are_parted_only_where_that_is_sure(threads_of, text, bodies):
    links = f"PR Comment: {JDK}#issuecomment-7\nPR Comment: {JDK}#issuecomment-8"
    (thread,) = threads_of(rfr(), skara(f"> They pile up.\n\n{text}", links, at=1))
    assert [(event.id, event.body) for event in thread.events[1:]] == list(zip("78", bodies, strict=False))
