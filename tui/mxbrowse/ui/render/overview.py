"""Draws the overview of a set of results."""

from functools import partial

from rich.cells import cell_len

from mxbrowse.archive import Count, Overview, duration
from mxbrowse.base.text import count
from mxbrowse.query.syntax import Term, spell
from mxbrowse.ui.render import chart
from mxbrowse.ui.render.lines import Line, Span, Target, clipped, joined
from mxbrowse.ui.render.page import Block, gap, paragraph

_RANKED = 8


def page(figures: Overview) -> list[Block]:
    states = [Span(f"{n:,} {state}", state) for state, n in figures.states.items() if state != "unknown"]
    totals = [
        Span(count(figures.threads, "thread"), "strong"),
        Span(count(figures.read - figures.duplicates, "message")),
    ]
    blocks = [paragraph(*joined([*totals, *states]))]
    medians = (("first review", figures.median_seconds_to_first_review), ("merge", figures.median_seconds_to_merge))
    spans = [
        span
        for name, value in medians
        for span in (Span(f"Median time to {name} ", "muted"), Span(f"{duration(value)}   ", "strong"))
    ]
    blocks += [paragraph(*spans), *_title("Activity", "events by people")]
    blocks.append(
        Block(partial(chart.lines, figures.activity_by_day), size=chart.HEIGHT + 2)
        if figures.activity
        else paragraph(Span("No event here has a date.", "muted"))
    )
    for title, unit, field, entries in (
        ("Authors", "threads opened", "opened-by", figures.authors),
        ("Reviewers", "review comments and verdicts", "author", figures.reviewers),
        ("Files", "review comments", "file", figures.files),
        ("Bots", "events", "author", figures.bots),
    ):
        blocks += _title(title, unit) if entries else []
        longest = max([20, *(cell_len(entry.name) for entry in entries[:_RANKED])])
        for entry in entries[:_RANKED]:
            target = Target("query", spell(Term(field, entry.name, quoted=field != "file")))
            draw = partial(_bar, entry, entries[0].count, longest, target)
            blocks.append(Block(draw, entry.name, stop=True, target=target))
    return blocks


def _title(name: str, unit: str) -> list[Block]:
    return [gap(), paragraph(Span(name, "heading"), Span(f"  {unit}", "faint"))]


def _bar(entry: Count, most: int, longest: int, target: Target, width: int) -> list[Line]:
    room = min(width // 2, longest + 1)
    name = entry.name if len(entry.name) <= room else "…" + entry.name[1 - room :]
    bar = "━" * max(1, (width - room - 9) * entry.count // most)
    return [
        Line(
            [
                *clipped([Span(name, "", target)], room, pad=True),
                Span(f"{entry.count:>7,} ", "muted"),
                Span(bar, "accent"),
            ]
        )
    ]
