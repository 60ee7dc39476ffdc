"""What an archive holds, as immutable records.

These are msgspec structs rather than dataclasses because the indexer makes one for every event, sends it between
processes and stores it, and a frozen dataclass takes over thirty times as long for that round trip.
"""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from mxbrowse.model.people import Person

ThreadKind = Literal["pr", "issue", "discussion", "patch", "commit", "mail"]
State = Literal["open", "merged", "closed", "unknown"]
EventKind = Literal["opened", "comment", "review", "verdict", "push", "closed", "merged", "reopened", "mail"]
Role = Literal["landed", "proposed", "mentioned"]
Link = Literal["exact", "inferred"]
Stance = Literal["approve", "request_changes", "comment"]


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
    seen: bool = False  # its folder marks it as read
    deleted: bool = False  # its folder marks it as deleted, so it is counted and not listed
    patches: tuple[str, ...] = ()  # the text of each attachment that holds a diff
    aliases: tuple[str, ...] = ()  # other ids by which replies may cite it
    enclosure: str | None = None  # the id of the digest that it came in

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
    mark: int  # what stars and read marks know it by
    duplicate: bool
    parent: int | None  # the mail it answers, as an index into `Thread.mails`
    seen: bool = False  # its folder marks it as read


class Anchor(NamedTuple):
    """Where in a change a comment stands. Any part may be unknown."""

    path: str | None
    line: int | None
    hunk: str | None
    revision: int | None


class Verdict(Record, frozen=True):
    """A reviewer's judgement, with the system's own label and score where it has them: `Code-Review`, 2."""

    stance: Stance
    label: str | None = None
    score: int | None = None


class Event(Record, frozen=True):
    """One thing that someone wrote or did.

    Its `person` and its `anchor` are kept as plain fields, because scripts know them by these names and in this order.
    """

    kind: EventKind
    author: str | None = None
    date: datetime | None = None
    body: str = ""
    id: str | None = None  # any string, unique among the events of its kind in a thread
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
    message_id: str | None = None  # of the first of those mails
    address: str | None = None  # the writer's own, and never that of a bot that relays them
    login: str | None = None
    verdict: Verdict | None = None
    revision: int | None = None  # the version of the change that it is about
    topic: str | None = None  # the system's own name for its discussion, which outranks the anchor
    inferred: bool = False  # the mail does not name the path; it was worked out
    subject: str | None = None  # of a reply that changed it
    fetched: bool = False  # the text came from the system's own server, and not from mail
    mentions: tuple[str, ...] = ()  # the logins that its own words call on with `@`
    quoting: bool = False  # a comment that answers by quoting, as one sent by mail does
    part: int | None = None  # the patch of its series that a comment is on
    wiki: bool = False  # the text is in JIRA's markup

    @property
    def person(self) -> Person:
        return Person(
            self.name or (None if self.author in (self.login, self.address) else self.author), self.address, self.login
        )

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.path, self.line, self.hunk, self.revision)


class FileChange(Record, frozen=True):
    path: str  # after any rename
    added: int
    deleted: int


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
    files: tuple[FileChange, ...] | None = None  # None if no diff is known
    part: tuple[int, int] | None = None  # the third of six is (3, 6)
    # Of a patch: its author's address and date, as `git am` would record them, and the mail that holds it.
    address: str | None = None
    date: datetime | None = None
    message_id: str | None = None
    mail: int | None = None  # as `Mail.mark`
    patch_id: str | None = None
    collected: tuple[str, ...] = ()  # the tags that replies gave it. `Thread.commits` has them in `trailers` too


class Revision(Record, frozen=True):
    """One version of a change: a push, a patch set or a posting."""

    number: int | None = None  # a dialect may leave it out, and pushes are then counted
    commits: tuple[Commit, ...] = ()
    base: str | None = None
    patch_ids: tuple[str, ...] = ()
    date: datetime | None = None
    author: str | None = None
    thread: str | None = None  # the key of the thread that holds it
    label: str | None = None  # where the number does not say it all: "v5.1"
    partial: bool = False  # `commits` are only those that it brought, as in the mail about a push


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
    label: str | None = None  # as in `Summary`
    revisions: tuple[Revision, ...] = ()  # its own, oldest first
    superseded: bool = False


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
    label: str | None = None  # what rows show before the title, if not `#number`: `!12`, a short hash, a version
    unread: int = 0
    starred: bool = False
    superseded: bool = False
    reason: str | None = None  # why it needs attention, where a search asked for such threads
