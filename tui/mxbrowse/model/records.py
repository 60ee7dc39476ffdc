"""What an archive holds, as immutable records.

These are msgspec structs rather than dataclasses because the indexer makes one for every event, sends it between
processes and stores it, and a frozen dataclass takes over thirty times as long for that round trip.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct

ThreadKind = Literal["pr", "issue", "discussion", "patch", "commit", "mail"]
State = Literal["open", "merged", "closed", "unknown"]
EventKind = Literal["opened", "comment", "review", "verdict", "push", "closed", "merged", "reopened", "mail"]
Role = Literal["landed", "proposed", "mentioned"]
Link = Literal["exact", "inferred"]


class Record(Struct, frozen=True, array_like=True, gc=False):
    """Base of every record: immutable, and stored without its field names."""


class Attachment(Record, frozen=True):
    name: str
    size: int


class Message(Record, frozen=True):
    """One mail, digest snippet or commit log, decoded and clean."""

    id: str
    text: str
    subject: str = ""
    name: str | None = None
    address: str | None = None
    date: datetime | None = None
    parents: tuple[str, ...] = ()  # the ids it replies to, nearest first
    html: str | None = None
    headers: dict[str, list[str]] = {}  # by lower-case name, and not cleaned
    attachments: tuple[Attachment, ...] = ()
    form: Literal["mail", "snippet", "log"] = "mail"
    problem: str | None = None  # why it could not be parsed; `text` is then its raw text

    @property
    def sender(self) -> str | None:
        return self.name or self.address


class Origin(Record, frozen=True):
    """Where a message lies, with the checksum that proves it is still there."""

    source: int
    start: int
    size: int
    checksum: int
    part: int = 0  # which of the messages in a MIME digest


class Mail(Record, frozen=True):
    """A thread's record of one of its messages."""

    origin: Origin
    mark: int  # what a read mark remembers it by
    duplicate: bool
    parent: int | None  # the mail it answers, as an index into `Thread.mails`


class Event(Record, frozen=True):
    """One thing that someone wrote or did."""

    kind: EventKind
    author: str | None = None
    date: datetime | None = None
    body: str = ""
    id: str | None = None
    url: str | None = None
    path: str | None = None
    hunk: str | None = None
    line: int | None = None
    discussion: int | None = None
    earlier: tuple[str, ...] = ()
    truncated: bool = False
    edited: bool = False
    removed: bool = False
    name: str | None = None  # the display name, where `author` is a login
    action: str | None = None  # what was done, where the kind does not say: "approved", "sent patch 2/5"
    markdown: bool = True
    snippet: bool = False
    diff: str | None = None
    attachments: tuple[Attachment, ...] = ()
    mails: tuple[int, ...] = ()  # the mail it came from, as indexes into `Thread.mails`


class Commit(Record, frozen=True):
    sha: str | None
    subject: str
    author: str | None = None
    role: Role = "landed"
    branch: str | None = None
    link: Link | None = None
    evidence: str | None = None
    message: str = ""  # without the subject and the trailers
    trailers: tuple[str, ...] = ()
    diff: str | None = None
    truncated: bool = False  # the subject is cut
    url: str | None = None
    thread: str | None = None  # the key of the commit's own thread


class Related(Record, frozen=True):
    """A way to another thread."""

    key: str
    relation: str
    title: str


class Thread(Record, frozen=True):
    """A pull request, issue, discussion, patch series, commit or conversation."""

    key: str
    kind: ThreadKind
    repo: str | None
    number: int | None
    title: str
    author: str | None
    state: State
    url: str | None
    created: datetime | None
    updated: datetime | None
    messages: int
    participants: tuple[str, ...]
    events: tuple[Event, ...]
    commits: tuple[Commit, ...]
    mails: tuple[Mail, ...] = ()
    related: tuple[Related, ...] = ()


class Summary(Record, frozen=True):
    """A thread as a list shows it. It comes from the index, without a look at the archive."""

    key: str
    kind: ThreadKind
    repo: str | None
    number: int | None
    title: str
    author: str | None
    state: State
    created: datetime | None
    updated: datetime | None
    messages: int
    comments: int
    participants: tuple[str, ...]
    label: str | None = None  # stands where a number would: a short hash, a series' version
    unread: int = 0
    starred: bool = False
