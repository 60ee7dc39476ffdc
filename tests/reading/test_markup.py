"""Markdown with HTML in it, read into parts."""

import pytest

from mxbrowse.base import limits
from mxbrowse.presentation.markup import Run, parse


def shape(parts):
    """Each part as its kind, its info and its text or its own parts."""
    return [
        (f"{part.kind} {part.info}".strip(), *filter(None, ["".join(r.text for r in part.runs), shape(part.parts)]))
        for part in parts
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Use List<String> or Map<K, V> here",
        "Pair<A, B> and List<B> and Set<S>",
        "Add a <p> before it, and drop the </div>",
        "<dependency>\n<groupId>x</groupId>\n</dependency>",
        "<script>alert(1)</script>",
        "<textarea>kept</textarea> <?php echo 1 ?> <!DOCTYPE html>",
        "a <!-- that never ends",
        "if a < b and c > d",
    ],
)
def test_what_only_looks_like_html_stays_text(text):
    assert shape(parse(text)) == [("paragraph", text)]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("<!-- a template\n\nof two paragraphs -->\nReal", [("paragraph", "Real")]),
        ("one <!-- hidden --> two", [("paragraph", "one  two")]),
        ("<!-- cut in the mid", []),
        ("```html\n<!-- kept --><b>x</b>\n```", [("code html", "<!-- kept --><b>x</b>")]),
        ("`<b>x</b>` <b>y</b>", [("paragraph", "<b>x</b> y")]),
        ("a<br>b<BR/>c", [("paragraph", "a\nb\nc")]),
        (
            "<details>\n<summary>Log</summary>\n\n**bad**\n\n</details>\n\nAfter",
            [("details", "Log", [("paragraph", "bad")]), ("paragraph", "After")],
        ),
        (
            "<details open><summary>Log</summary>\n```\nList<b>\n</b>\n```\n</details>",
            [("details open", "Log", [("code", "List<b>\n</b>")])],
        ),
        ("<details><summary>Cut</summary><p>Vec<T> is", [("details", "Cut", [("paragraph", "Vec<T> is")])]),
        (
            '<ol start="4"><li>a<li>b</ol>',
            [("list", [("item 4", [("paragraph", "a")]), ("item 5", [("paragraph", "b")])])],
        ),
        (
            '<table><tr><td>a<td align="right">b</table>',
            [("table", [("row", [("cell", [("paragraph", "a")]), ("cell right", [("paragraph", "b")])])])],
        ),
        ("<h2>Notes &amp; <i>more</i></h2>", [("heading 2", "Notes & more")]),
        ("<pre>a\n\n  *b*</pre>", [("code", "a\n\n  *b*")]),
        ("| a |\n|---|\n| 1 | extra |", [("code", "| a |\n|---|\n| 1 | extra |")]),
    ],
)
def test_parts(text, parts):
    assert shape(parse(text)) == parts


def test_links_and_images_keep_where_they_lead():
    (part,) = parse('<a href="https://example.org/?a=1&amp;b"><b>docs</b></a><img alt="A chart" src="c.png">')
    assert part.runs == [Run("docs", ("strong",), "https://example.org/?a=1&b"), Run("A chart", (), "c.png", True)]


def test_an_entity_brings_back_no_control_character():
    (part,) = parse('<p>a&#x202e;b<img alt="&#27;[2Jc" src="&#x202e;d"></p>')
    assert [(run.text, run.url) for run in part.runs] == [("ab", None), ("c", "d")]


@pytest.mark.parametrize("text", ["<div>" * 5000 + "x", "> " * 100 + "x", "x" * (limits.MARKDOWN_CHARS + 1)], ids=len)
def test_what_is_too_deep_or_too_long_is_not_parsed(text):
    assert parse(text) is None
