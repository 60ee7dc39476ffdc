"""Puts a thread's events in order and works out its state."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from mxbrowse.model import Event, State
from mxbrowse.model.notes import Note
from mxbrowse.threads.duplicates import ENDINGS, NEVER

_DAWN = datetime.min.replace(tzinfo=UTC)
_RANKS = {"opened": 0, "verdict": 1, "closed": 3, "merged": 3}
_STATES: dict[str, State] = {"opened": "open", "reopened": "open", "closed": "closed", "merged": "merged"}
_SAME_ACT = timedelta(hours=1)


def ordered(events: Sequence[Event], notes: Sequence[Note]) -> list[Event]:
    """Oldest first. An undated opening comes first, an undated close last, and undated comments go by id."""
    dated = sorted((e.kind, int(e.id), e.date) for e in events if e.date and e.id) if notes[-1].date is None else []

    def place(event: Event) -> tuple[datetime, int, int, int]:
        rank = _RANKS.get(event.kind, 2)
        series = notes[event.mails[0]].reading.series
        if event.date:
            return event.date, rank, series.part if series else 0, event.mails[0]
        id = int(event.id or 0)
        if event.id:
            at = bisect_left(dated, (event.kind, id))
            return dated[at - 1][2] if at and dated[at - 1][0] == event.kind else _DAWN, rank, id, event.mails[0]
        return _DAWN if event.kind == "opened" else NEVER, rank, 0, event.mails[0]

    return _with_each_change_once(sorted(events, key=place), notes)


def _with_each_change_once(events: list[Event], notes: Sequence[Note]) -> list[Event]:
    """Merge two reports of one change of state, and call an opening after a close a reopening."""
    result: list[Event] = []
    last: int | None = None
    for event in events:
        if event.kind in _STATES:
            if last is not None and _is_same_act(result[last], event, notes):
                result[last] = _combined(result[last], event)
                continue
            if last is not None and event.kind == "opened":
                event = replace(event, kind="reopened")
            last = len(result)
        result.append(event)
    return result


def _is_same_act(first: Event, second: Event, notes: Sequence[Note]) -> bool:
    if (first.kind in ENDINGS) != (second.kind in ENDINGS):
        return False
    other_sender = notes[first.mails[0]].dialect != notes[second.mails[0]].dialect
    return other_sender or not first.date or not second.date or second.date - first.date <= _SAME_ACT


def _combined(first: Event, second: Event) -> Event:
    best = max(first, second, key=lambda event: (event.kind == "merged", not event.snippet))
    return replace(
        best,
        date=first.date or second.date,
        name=best.name or (first.name or second.name if first.author == second.author else None),
        diff=first.diff or second.diff,
        mails=tuple(sorted({*first.mails, *second.mails})),
    )


def state(events: Sequence[Event]) -> State:
    """The last open, close or merge decides. `links.state` may yet find that a close was a merge."""
    return next((_STATES[event.kind] for event in reversed(events) if event.kind in _STATES), "unknown")
