"""What the dialects of review systems share."""

from collections.abc import Sequence

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line, trim
from mxbrowse.dialects import plain
from mxbrowse.model import Commit, Event, Message, Stance, Verdict
from mxbrowse.model.notes import Note
from mxbrowse.sources.headers import first

_ACTIONS: dict[Stance, str] = {"approve": "approved", "request_changes": "requested changes", "comment": "reviewed"}
_UNMARKED_QUOTE = pattern(
    r"\n(?:-{3,12} ?(?:Original Message|Forwarded [Mm]essage)|Begin forwarded message:|\*?From:.*\n\*?Sent:)"
)
_FORWARD = pattern(r"(?i)(?:\[[^]]{1,40}\] )?\[?(?:fwd?|wg|tr): ")


def header(message: Message, name: str) -> str:
    return one_line(first(message.headers, name)).strip("<>")


def tidy(text: str) -> str:
    """Text without spaces at the ends of lines, which archives add and remove at will."""
    return "\n".join(map(str.rstrip, text.split("\n")))


def is_answer(message: Message) -> bool:
    """Whether the subject is that of a reply or a forward, for systems that never write one so."""
    return plain.bare_subject(message.subject) != message.subject or _FORWARD.match(message.subject) is not None


def encloses_mail(text: str) -> bool:
    """Some mail programs quote without `>`, so that a bot's footer in a person's mail looks like its own."""
    return _UNMARKED_QUOTE.search(f"\n{text}") is not None


def notice(event: Event, action: str) -> Event:
    """A line of the timeline, which is nobody's comment."""
    return replace(event, kind="mail", body="", action=one_line(action).rstrip(".:") or None)


def unknown(event: Event, text: str) -> Event:
    """Mail in a layout that is cut or not known keeps its text, and is taken for nothing more."""
    return replace(event, kind="mail", body=trim(text), markdown=False)


def verdict(event: Event, stance: Stance, body: str = "") -> Event:
    return replace(event, kind="verdict", body=trim(body), action=_ACTIONS[stance], verdict=Verdict(stance))


def offered(commit: Commit, evidence: str) -> Commit:
    return replace(commit, role="proposed", link="exact", evidence=evidence)


def landed(commit: Commit, evidence: str) -> Commit:
    return replace(commit, role="landed", link="exact", evidence=evidence)


def in_order(notes: Sequence[Note]) -> list[Note]:
    """Oldest first, and the same whatever the order of the input."""
    return sorted(notes, key=lambda note: (note.date is None, note.date, note.id, note.digest, note.recipients))


def with_events(note: Note, events: Sequence[Event]) -> Note:
    return replace(note, reading=replace(note.reading, events=tuple(events)))


def with_last_commits(notes: Sequence[Note]) -> list[Note]:
    """Where each version replaces the one before, only the last one's commits are still offered."""
    bringing = [note for note in in_order(notes) if note.reading.revision and note.reading.commits]
    replaced = {(note.id, note.digest) for note in bringing} - {(note.id, note.digest) for note in bringing[-1:]}
    return [_without_offers(note) if (note.id, note.digest) in replaced else note for note in notes]


def _without_offers(note: Note) -> Note:
    kept = tuple(commit for commit in note.reading.commits if commit.role != "proposed")
    return replace(note, reading=replace(note.reading, commits=kept))
