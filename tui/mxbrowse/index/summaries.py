"""What the index records about a thread: its row in lists, its search terms, and its commits."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from struct import pack

import msgspec

from mxbrowse.base.words import fold
from mxbrowse.index.database import EACH, encode
from mxbrowse.model import Summary, Thread
from mxbrowse.model.notes import Note, Trust
from mxbrowse.threads import discussions, links
from mxbrowse.threads.build import principal

_SAID = ("comment", "review", "verdict", "mail")
_OWNER = {
    "threads": "id",
    "heads": "rowid",
    "details": "thread",
    "paths": "thread",
    "lineage": "thread",
    "commits": "thread",
}
_decode_claims = msgspec.msgpack.Decoder(list[links.Claim]).decode


def _seconds(date: datetime | None) -> int | None:
    return int(date.timestamp()) if date else None


class Batch:
    """The rows of many threads, to be written together."""

    def __init__(self) -> None:
        self._rows: dict[str, list[tuple[object, ...]]] = {table: [] for table in _OWNER}

    def add(self, id: int, thread: Thread, notes: Sequence[Note]) -> None:
        t, rows = thread, self._rows
        label = principal(notes).reading.label if t.number is None else None
        comments = sum([event.kind in _SAID and bool(event.body or event.kind != "mail") for event in t.events])
        summary = Summary(
            t.key, t.kind, t.repo, t.number, t.title, t.author, t.state, t.created, t.updated, t.messages, comments,
            t.participants, label,
        )  # fmt: skip
        groups = discussions.grouped(t.events).values()
        kept = {mail.origin for mail in t.mails if not mail.duplicate} if t.messages < len(notes) else None
        rows["threads"].append((
            id, t.key, t.kind, t.repo, t.number, t.state, t.state, _seconds(t.created), _seconds(t.updated),
            t.messages, len(notes) - t.messages, sum([n.unreadable for n in notes if not kept or n.origin in kept]),
            comments, any(event.truncated for event in t.events),
            any(discussions.awaits_author(t, group) for group in groups),
            any(note.reading.mirrored for note in notes), hash(frozenset([n.digest for n in notes])), t.title,
        ))  # fmt: skip
        marks = [mail.mark for mail in t.mails if not mail.duplicate]
        activity = [(event.author, event.kind, _seconds(event.date)) for event in t.events]
        rows["details"].append((id, encode(summary), pack(f"<{len(marks)}I", *marks), encode(activity)))
        rows["heads"].append((id, *_terms(t, notes)))
        if groups:
            paths = Counter([event.path for event in t.events if event.path])
            rows["paths"] += [(id, path, count) for path, count in paths.items()]
        if t.kind == "patch":
            rows["lineage"] += [(id, name) for name in {name for note in notes for name in note.reading.lineage}]
        if t.commits:
            rows["commits"] += _commit_rows(id, t)

    def write(self, db: sqlite3.Connection, replacing: str) -> None:
        for table, rows in self._rows.items():
            db.execute(f"DELETE FROM {table} WHERE {_OWNER[table]} IN {EACH}", (replacing,))
            columns = "(rowid, title, people, opener, numbers)" if table == "heads" else ""
            if rows:
                db.executemany(f"INSERT INTO {table} {columns} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _terms(thread: Thread, notes: Sequence[Note]) -> list[str]:
    """The columns of `heads`. Earlier titles and display names are searchable too."""
    titles, people, opener = {thread.title}, set(thread.participants), {thread.author}
    numbers = set() if thread.number is None else {thread.number}
    for note in notes:
        reading = note.reading
        if reading.trust == Trust.STATED and reading.home:
            titles.add(reading.title)
        if reading.keywords or reading.people or reading.numbers:
            titles.update(reading.keywords)
            people.update(reading.people)
            numbers.update(reading.numbers)
    for event in thread.events:
        if event.name:
            people.add(event.name)
            opener.add(event.name if event.author == thread.author else None)
    columns = (titles, people, filter(None, opener), map(str, numbers))
    return [fold("\n".join(sorted(column))) for column in columns]


def _commit_rows(id: int, thread: Thread) -> list[tuple[object, ...]]:
    """Every hash, for `sha:`; and for a commit that landed, in its own thread, what could link it to another."""
    rows: list[tuple[object, ...]] = []
    for commit in thread.commits:
        claims, fragment = None, None
        if thread.kind == "commit" and commit.role == "landed" and thread.repo:
            found = links.claims(commit.subject, "\n".join((commit.message, *commit.trailers)), cut=commit.truncated)
            claims = encode(found) if found else None
            fragment = links.fragment(commit.subject) if commit.truncated else None
        if commit.sha:
            rows.append((id, commit.sha, thread.repo if commit.role == "landed" else None, claims, fragment))
    return rows


TARGETS = (
    "SELECT id, repo, number, mirrored, iif(kind = 'pr' AND stated IN ('closed', 'merged'), title, NULL) "
    "FROM threads WHERE number NOT NULL AND repo NOT NULL"
)


def link(db: sqlite3.Connection) -> None:
    """Work out every link between a commit and a pull request afresh, and the states that follow from them."""
    rows = db.execute(
        "SELECT thread, sha, repo, claims, fragment FROM commits WHERE claims NOT NULL OR fragment NOT NULL"
    ).fetchall()
    commits = (links.Candidate(at, r[2], _decode_claims(r[3]) if r[3] else [], r[4]) for at, r in enumerate(rows))
    found = list(links.match(commits, map(links.Target._make, db.execute(TARGETS)))) if rows else []
    db.execute("DELETE FROM links")
    db.executemany(
        "INSERT INTO links VALUES (?, ?, ?, ?, ?)", [(m.target, *rows[m.commit][:2], m.link, m.evidence) for m in found]
    )
    landed = "id IN (SELECT thread FROM links UNION ALL SELECT thread FROM commits WHERE repo NOT NULL)"
    closed = db.execute(f"SELECT id, kind, state, {landed} FROM threads WHERE stated = 'closed'").fetchall()
    states = [
        (new, id) for id, kind, old, linked in closed if (new := links.state(kind, "closed", landed=linked)) != old
    ]
    db.executemany("UPDATE threads SET state = ? WHERE id = ?", states)
