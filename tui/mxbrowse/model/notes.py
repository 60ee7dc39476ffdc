"""What passes from the dialects to the threading rules: one note for each message."""

from datetime import datetime, timedelta
from enum import IntEnum

from msgspec.structs import replace
from xxhash import xxh32_hexdigest

from mxbrowse.model import Commit, Event, Origin, Record, Revision, Role, State, ThreadKind
from mxbrowse.model.keys import Place

# The index keeps only this much of a text. A rule that decides anything shown in a list must look no further,
# so that the list and the opened thread agree.
GIST = 120
HUNK_HEAD = 40
HUNK_TAIL = 80
# The mails of one series are sent within this time.
SERIES_SPREAD = timedelta(hours=1)
ENDINGS = ("closed", "merged")
# How the action of a reply begins that takes some patches of a series, and not yet the last.
PARTLY_APPLIED = "applied in part"


class Trust(IntEnum):
    """How far a title can be believed."""

    GUESSED = 0
    DAMAGED = 1
    STATED = 2


class Series(Record, frozen=True):
    """A patch's place in its series. Part 0 is the cover letter."""

    version: int
    part: int
    total: int
    target: str = ""  # the branch that a backport or a pull is for; it is no version of the patch that it copies


class Claim(Record, frozen=True):
    """A commit's word that it belongs to a thread: to a number in its own repository, or to one of `commit_names`."""

    evidence: str
    number: int | None = None
    repo: str | None = None  # where the text names one beside the number
    name: str | None = None
    role: Role = "landed"


class Reading(Record, frozen=True):
    """What a dialect makes of one message."""

    kind: ThreadKind
    events: tuple[Event, ...]
    title: str = ""
    trust: Trust = Trust.STATED
    home: str | None = None  # what its thread is known by, if it names one
    repo: str | None = None
    number: int | None = None
    url: str | None = None
    commits: tuple[Commit, ...] = ()
    label: str | None = None
    # A message that cannot be sure of its home follows the first message known by one of these names.
    follows: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # the names it is known by, besides its id
    series: Series | None = None
    lineage: tuple[str, ...] = ()  # threads that share one of these are versions of one piece of work
    mirrored: bool = False  # relayed by a host whose commit mail names a repository without its owner
    unfinished: bool = False  # the dialect has to see the whole thread: see `dialects.finish`
    # Further search terms: words of the title, people, and numbers that `#N` finds.
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    key: str | None = None  # its thread's key, where that is spelled otherwise than `home`
    author: str | None = None  # of the thread, where a mail other than the opening names them
    revision: Revision | None = None  # the version of the change that it brings
    paths: tuple[str, ...] = ()  # the files that the change touches, for `file:`
    commit_names: tuple[str, ...] = ()  # what a commit's `Claim` may call the thread
    related: tuple[tuple[str, str, str], ...] = ()  # another thread's key, what that is to this one, and the reverse
    announces: tuple[str, ...] = ()  # the ids of other threads' postings that it reports as merged
    state: State | None = None  # of the thread when the mail was sent, where it tells that and is no change of state
    copied: bool = False  # it passes on another mail, and is a duplicate if that one is there
    fetched_state: State | None = None  # of the thread, by the system's own server; it outranks all mail


def placed(reading: Reading, place: Place) -> Reading:
    """A reading in the thread of a numbered review or ticket."""
    return replace(reading, home=place.home, key=place.key, repo=reading.repo or place.repo, number=place.number)


class Note(Record, frozen=True):
    """A reading, with what identifies its message."""

    id: str
    digest: int  # of the body, whitespace aside
    date: datetime | None
    parents: tuple[str, ...]
    dialect: str
    snippet: bool
    unreadable: bool
    origin: Origin
    reading: Reading
    mark: int = 0
    subject: str = ""
    address: str | None = None
    recipients: str = ""  # To and, on a second line, Cc, as they were written
    list_id: str = ""
    seen: bool = False
    misread: bool = False  # its dialect failed on it, so it is read as plain mail
    claims: tuple[tuple[str, Claim], ...] = ()  # by the hash of each landed commit that it reports
    enclosure: str | None = None  # the id of the digest that it came in

    @property
    def message_id(self) -> str | None:
        """None where the id was made up, because the message has none."""
        return None if self.id.startswith(("no-id:", "snippet:", "log:")) else self.id

    @property
    def settled(self) -> bool:
        """Whether it knows its thread without looking at other mail."""
        return self.reading.home is not None and not self.reading.follows


def is_untagged_cover(mail: Note, patch: Note) -> bool:
    """Some cover letters lack "[PATCH 0/n]". Such a one starts a thread, and its author's patches follow at once."""
    ours, theirs = mail.reading, patch.reading
    if ours.kind != "mail" or mail.parents or not theirs.series or theirs.series.total < 2:
        return False
    soon = mail.date and patch.date and abs(patch.date - mail.date) <= SERIES_SPREAD
    return bool(soon) and mail.id in patch.parents and ours.events[0].author == theirs.events[0].author


def slim(note: Note) -> Note:
    """The note as the index stores it: enough to thread and list by, without the long texts."""
    reading = note.reading
    events = tuple(
        [
            replace(
                e,
                body=e.body[:GIST],
                hunk=_slim_hunk(e.hunk),
                diff=None,
                url=None,
                earlier=e.earlier and (e.earlier[0][:GIST],),
            )
            for e in reading.events
        ]
    )
    if not (reading.commits or reading.revision):
        return replace(note, reading=replace(reading, events=events))
    commits = tuple([replace(c, message="", trailers=(), diff=None, url=None, files=None) for c in reading.commits])
    revision = reading.revision and replace(reading.revision, commits=())
    return replace(note, reading=replace(reading, events=events, commits=commits, revision=revision))


def _slim_hunk(hunk: str | None) -> str | None:
    if hunk is None or len(hunk) <= HUNK_HEAD + HUNK_TAIL:
        return hunk
    return f"{hunk[:HUNK_HEAD]}{xxh32_hexdigest(hunk.encode())}{hunk[-HUNK_TAIL:]}"
