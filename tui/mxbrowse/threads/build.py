"""Builds one thread from its notes."""

from collections.abc import Sequence

from msgspec.structs import replace

from mxbrowse.model import Commit, Event, Mail, Revision, Thread, diffs
from mxbrowse.model.notes import Note, Trust
from mxbrowse.threads import comments, discussions, subjects, timeline
from mxbrowse.threads.duplicates import age, duplicates

_KIND_ORDER = ("pr", "issue", "discussion", "commit", "patch", "mail")


def build(home: str, notes: Sequence[Note]) -> Thread:
    """The thread as its own mail tells it, before commits from elsewhere are linked."""
    notes = sorted(notes, key=age)
    flags = duplicates(notes)
    kept = [note for note, duplicate in zip(notes, flags, strict=True) if not duplicate]
    events = [
        replace(event, mails=(at,), message_id=note.message_id)
        for at, note in enumerate(notes)
        if not flags[at]
        for event in note.reading.events
    ]
    if len(events) > 1 or (events and events[0].edited):  # a lone edit must not pass for the opening
        events = timeline.ordered(comments.fold(events, notes), notes)
    events = discussions.number(subjects.with_changes(events, notes))
    # Replies from people have no say in what a thread is, unless there is nothing else.
    own = [note for note in kept if note.reading.home or note.reading.series] or kept
    main = principal(own)
    commits = tuple(map(_with_files, _commits(kept)))
    fetched = next((note.reading.fetched_state for note in kept if note.reading.fetched_state), None)
    state = fetched or timeline.state(events, notes)
    dates = [note.date for note in kept if note.date]
    author = _author(main, own, commits)
    people = dict.fromkeys([author, *[event.author for event in events]])
    key = next((note.reading.key for note in (main, *own) if note.reading.home == home), None) or home
    return Thread(
        key,
        main.reading.kind,
        main.reading.repo,
        main.reading.number,
        _title(main, own, events, notes) or "(no subject)",
        author,
        "open" if state == "unknown" and main.reading.series else state,
        main.reading.url,
        dates[0] if dates else None,
        dates[-1] if dates else None,
        len(kept),
        tuple(filter(None, people)),
        tuple(events),
        commits,
        _mails(notes, flags),
        label=main.reading.label,
        revisions=_revisions(key, kept),
    )


def principal(notes: Sequence[Note]) -> Note:
    """The note that says best what its thread is. A link to a pull request outranks the word "issue"."""
    first = notes[0]
    if len(notes) == 1 or (first.reading.kind == "pr" and first.reading.url and not first.snippet):
        return first
    return min(notes, key=_authority)


def _authority(note: Note) -> tuple[bool, bool, bool, int, int]:
    reading = note.reading
    anchored = reading.home is not None or reading.series is not None
    if not anchored:
        return True, bool(note.parents), False, 0, 0
    part = reading.series.part if reading.series else 0
    return False, not note.settled and note.snippet, reading.url is None, _KIND_ORDER.index(reading.kind), part


def _title(main: Note, own: Sequence[Note], events: Sequence[Event], notes: Sequence[Note]) -> str:
    """A forge's latest title. One that a subject line cut short gives way to the whole of it."""
    if not main.reading.home or len(own) == 1:
        return main.reading.title
    if own[-1].date is None:
        own = [notes[at] for event in events for at in event.mails if notes[at].reading.home]
    titled = [note.reading for note in own if note.reading.title]
    if not titled:
        return ""
    trust = max(reading.trust for reading in titled)
    title = next(reading.title for reading in reversed(titled) if reading.trust == trust)
    if title.endswith("..."):
        whole = (r.title for r in reversed(titled) if r.title.startswith(title[:-3]) and not r.title.endswith("..."))
        return next(whole, title)
    return title


def _author(main: Note, own: Sequence[Note], commits: Sequence[Commit]) -> str | None:
    first = main.reading.events[0]
    if main.reading.kind == "commit":
        described = commits[0].author if len(commits) == 1 else None
        return described or (first.author if first.kind == "push" else None)
    if not main.reading.home:
        return first.author if main.reading.trust == Trust.STATED else None
    openings = (event for note in own for event in note.reading.events[:1] if event.kind == "opened")
    stated = next((note.reading.author for note in reversed(own) if note.reading.author), None)
    return stated or next((event.author for event in openings if not event.edited), None)


def _commits(notes: Sequence[Note]) -> tuple[Commit, ...]:
    """Each commit once, in its fullest form: patches in their order, then the rest as they came."""
    offering = [note for note in notes if note.reading.commits]
    if len(offering) <= 1:
        return offering[0].reading.commits if offering else ()
    found: dict[object, Commit] = {}
    for note in offering:
        for at, commit in enumerate(note.reading.commits):
            key = commit.sha[:7] if commit.sha else (commit.subject, commit.part or at, commit.mail)
            found[key] = max(found.get(key, commit), commit, key=lambda c: (c.role == "landed", not c.truncated))
    hashed = {commit.subject for commit in found.values() if commit.sha and commit.role == "proposed"}
    listed = [commit for commit in found.values() if commit.sha or commit.subject not in hashed]
    return tuple(sorted(listed, key=lambda c: (0, c.part[0]) if c.part and c.role == "proposed" else (1, 0)))


def _with_files(commit: Commit) -> Commit:
    return replace(commit, files=diffs.changes(commit.diff)) if commit.diff and commit.files is None else commit


def _revisions(key: str, notes: Sequence[Note]) -> tuple[Revision, ...]:
    """Each version once. One with no number follows the last; of several mails about one, the fullest tells."""
    found: dict[tuple[int, str | None], Revision] = {}
    highest = 0
    for note in notes:
        if revision := note.reading.revision:
            number = highest + 1 if revision.number is None else revision.number
            name, highest = (number, revision.label), max(highest, number)
            if name not in found or len(revision.commits) > len(found[name].commits):
                date, author = revision.date or note.date, revision.author or note.reading.events[0].author
                commits = tuple(map(_with_files, revision.commits))
                found[name] = replace(revision, number=number, commits=commits, date=date, author=author, thread=key)
    return tuple(sorted(found.values(), key=lambda revision: revision.number or 0))


def _mails(notes: Sequence[Note], flags: Sequence[bool]) -> tuple[Mail, ...]:
    positions: dict[str, int] = {}
    mails = []
    for at, (note, duplicate) in enumerate(zip(notes, flags, strict=True)):
        parent = None if note.reading.home else next((positions[id] for id in note.parents if id in positions), None)
        mails.append(Mail(note.origin, note.mark, duplicate, parent, note.seen))
        if not duplicate:
            positions.setdefault(note.id, at)
    return tuple(mails)
