"""Figures about a set of threads: what was read, who did what, and how long review took."""

import time
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from statistics import median

from msgspec import Struct

from mxbrowse.archive.results import Results
from mxbrowse.dialects import is_bot
from mxbrowse.index.tables import listing

_TOP = 10
_DAY = 24 * 60 * 60


class Count(Struct, frozen=True):
    name: str
    count: int


class Skipped(Struct, frozen=True):
    file: str
    reason: str


class Overview(Struct, frozen=True):
    """docs/scripting.md defines each figure."""

    read: int
    duplicates: int
    unreadable: int
    threads: int
    kinds: dict[str, int]
    states: dict[str, int]
    activity: dict[str, int]
    activity_by_day: dict[str, int]
    authors: list[Count]
    reviewers: list[Count]
    bots: list[Count]
    files: list[Count]
    median_seconds_to_first_review: float | None
    median_seconds_to_merge: float | None
    skipped: list[Skipped]
    misread: int
    deleted: int


def overview(results: Results, bot_names: Collection[str], named: Callable[[str], str]) -> Overview:
    """`named` gives a file the name that the user knows it by."""
    index, corrected = results.view.index, results.view.states()
    kinds, states, authors, committers, reviewers, bots = (Counter[str]() for _ in range(6))
    days = Counter[int]()
    to_review, to_merge = [], []
    robot = cache(lambda name: is_bot(name, bot_names))
    for id, thread, activity in listing.activity(index, results.ids):
        state = corrected.get(id, thread.state)
        kinds[thread.kind] += 1
        states[state] += 1
        if thread.author and not robot(thread.author):
            (committers if thread.kind == "commit" else authors)[thread.author] += 1
        opened = reviewed = ended = None
        for author, kind, when in activity:
            if kind == "opened":
                opened = when
            elif kind in ("merged", "closed"):
                ended = when
            if author and robot(author):
                bots[author] += 1
                continue
            if when:
                days[when // _DAY] += 1
            if kind in ("review", "verdict") and author and author != thread.author:
                reviewers[author] += 1
                reviewed = reviewed or when
        if opened and reviewed and reviewed >= opened:
            to_review.append(reviewed - opened)
        if opened and ended and ended >= opened and state == "merged":
            to_merge.append(ended - opened)
    by_day = {time.strftime("%Y-%m-%d", time.gmtime(day * _DAY)): events for day, events in sorted(days.items())}
    months = Counter[str]()
    for date, events in by_day.items():
        months[date[:-3]] += events
    totals = listing.totals(index, results.ids)
    return Overview(
        totals.messages + totals.duplicates,
        totals.duplicates,
        totals.unreadable,
        totals.threads,
        dict(sorted(kinds.items())),
        dict(sorted(states.items())),
        dict(months),
        by_day,
        _top(authors or committers),
        _top(reviewers),
        _top(bots),
        [Count(*file) for file in listing.discussed_files(index, results.ids, _TOP)],
        median(to_review) if to_review else None,
        median(to_merge) if to_merge else None,
        [Skipped(named(file), why) for file, why in index.remarks().skipped],
        totals.misread,
        index.deleted(),
    )


def _top(counts: Counter[str]) -> list[Count]:
    return [Count(*entry) for entry in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:_TOP]]


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    hours = seconds / 3600
    return f"{seconds / 60:.0f} min" if hours < 1 else f"{hours:.1f} hours" if hours < 48 else f"{hours / 24:.1f} days"
