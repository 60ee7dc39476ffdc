"""Completes notes from the stored fills. The index and an opened thread both pass through here, so they agree."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from mxbrowse.base.text import clean, one_line, trim
from mxbrowse.fills import matching, store
from mxbrowse.fills.store import Comment, Pull
from mxbrowse.model import Commit, Event, diffs
from mxbrowse.model.keys import Place
from mxbrowse.model.notes import ENDINGS, Note, Reading, Trust, placed
from mxbrowse.snippets.matching import replaced, starts_alike

Redact = Callable[[str], str]
_CHANGES = (*ENDINGS, "opened", "reopened")


def _stored(reading: Reading) -> list[Pull]:
    at = store.stamp() if reading.kind in ("pr", "issue") else ""
    host = at and matching.host_of(reading.url, reading.repo, reading.number)
    return store.pulls(host, reading.repo or "", reading.number, at) if host else []


def snippet(reading: Reading, redacted: Redact) -> Reading:
    """A snippet with its whole text and its date, under its pull request's true number."""
    cut, *others = reading.events
    fitting = [pull for pull in _stored(reading) if matching.belongs(pull, reading.number, reading.title, [cut])]
    if not fitting:
        return reading
    pull = next((pull for pull in fitting if matching.comment(cut, pull.comments)), fitting[0])
    if pull.number != reading.number:
        url = f"https://{pull.host}/{reading.repo}/{'pull' if reading.kind == 'pr' else 'issues'}/{pull.number}"
        reading = replace(placed(reading, Place(pull.host, reading.repo, pull.number)), url=url, follows=())
        anchor = (cut.url or "").partition("#")[2]
        cut = replace(cut, url=f"{url}#{anchor}" if anchor else url)
    if reading.trust < Trust.STATED and pull.title and matching.begins(pull.title, reading.title):
        reading = replace(reading, title=one_line(redacted(pull.title)), trust=Trust.STATED)
    if cut.kind == "opened":
        whole = _whole(cut, Comment("comment", "", pull.author, pull.created, pull.body), redacted)
    elif found := matching.comment(cut, pull.comments):
        whole = _whole(cut, found, redacted)
    else:
        return replace(reading, events=(cut, *others))
    events = [whole]
    if not matching.begins(whole.body, cut.body):  # edited since, so the snippet's text is kept as an earlier one
        before = replace(cut, id=whole.id, url=whole.url, date=whole.date)
        events = [before, replace(whole, edited=True)]
    return replace(reading, events=(*events, *others))


def _whole(cut: Event, found: Comment, redacted: Redact) -> Event:
    author = one_line(found.author or "")
    # Only damage is mended. Someone who has changed their login since is known to the rest of the mail by the old one.
    author = author if author and matching.is_by(cut, author) else cut.author or ""
    hunk = clean(found.hunk or "").rstrip() or None
    return replace(
        cut,
        author=author or None,
        login=author or None,
        date=found.date,
        body=trim(redacted(clean(found.body))),
        id=found.id or cut.id,
        url=found.url if re.fullmatch(r"https?://[!-~]{1,500}", found.url or "") else cut.url,
        path=one_line(found.path or "") or cut.path,
        hunk=hunk or cut.hunk,
        line=diffs.last_line(hunk or "") or found.line,
        topic=(found.reply_to or found.id) if found.kind == "review" else None,
        truncated=False,
        snippet=False,
        fetched=True,
    )


def thread(notes: Sequence[Note]) -> Sequence[Note]:
    """A thread that has snippets, with its pull request's state and merge commit, and its replies tied together.

    The notes may be slim.
    """
    reading = min((note.reading for note in notes), key=lambda r: (not r.home, bool(r.follows), not r.url))
    pull = next((p for p in _stored(reading) if p.number == reading.number and p.state != "unknown"), None)
    if pull is None:
        return notes
    kept = [note for note, needless in zip(notes, replaced(notes), strict=True) if note.snippet and not needless]
    if not kept or not any(matching.belongs(pull, reading.number, n.reading.title, n.reading.events) for n in notes):
        return notes
    # A snippet of the close tells the rest best. Its copies are treated alike, since any of them may be the one kept.
    teller = min(kept, key=lambda note: (note.reading.events[0].kind not in ENDINGS, note.id))
    told = [_told(note, pull, notes) if note.id == teller.id else note for note in notes]
    return _with_topics(told, pull)


def _told(note: Note, pull: Pull, notes: Sequence[Note]) -> Note:
    reading, events = note.reading, [event for other in notes for event in other.reading.events]
    if pull.author and not any(event.kind == "opened" for event in events):
        reading = replace(reading, author=one_line(pull.author))
    if pull.merge_commit:
        evidence, branch = "GitHub names it as the merge commit", one_line(pull.branch or "") or None
        commit = Commit(pull.merge_commit, "", branch=branch, link="exact", evidence=evidence)
        reading = replace(reading, commits=(*reading.commits, commit))
    dated = [event for event in events if event.kind in _CHANGES and event.date]
    if not any(event.date > pull.fetched for event in dated if event.date):  # later mail knows better
        reading = replace(reading, fetched_state=pull.state)
    if pull.state not in ENDINGS or any(event.kind in ENDINGS for event in dated):
        return replace(note, reading=reading)
    ending = Event("merged" if pull.state == "merged" else "closed", date=pull.closed, fetched=True)
    first, closer = reading.events[0], one_line(pull.closed_by or "") or None
    if first.kind in ENDINGS:
        ending = replace(first, kind=ending.kind, date=pull.closed, snippet=False, fetched=True)
        return replace(note, date=pull.closed, reading=replace(reading, events=(ending, *reading.events[1:])))
    ending = replace(ending, author=closer, login=closer)
    return replace(note, reading=replace(reading, events=(*reading.events, ending)))


def _with_topics(notes: list[Note], pull: Pull) -> list[Note]:
    """Put the review comments that were not fetched in the same discussions as those that were."""
    topics = {comment.id: comment.reply_to or comment.id for comment in pull.comments if comment.kind == "review"}
    fetched: dict[str | None, dict[str, str]] = {}
    for event in (event for note in notes for event in note.reading.events):
        if event.fetched and event.topic and event.hunk:
            fetched.setdefault(event.path, {})[event.topic] = event.hunk

    def tied(event: Event) -> Event:
        if event.kind != "review" or event.topic:
            return event
        hunks = fetched.get(event.path, {}) if event.hunk else {}
        alike = (topic for topic, hunk in hunks.items() if starts_alike(event.hunk or "", hunk))
        return replace(event, topic=topics.get(event.id or "") or min(alike, default=None))

    if not fetched:
        return notes
    return [replace(n, reading=replace(n.reading, events=tuple(map(tied, n.reading.events)))) for n in notes]
