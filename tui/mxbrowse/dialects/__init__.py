"""One message to events. There is a module for each sender; docs/architecture.md says how to add one."""

from collections.abc import Callable, Sequence
from zlib import crc32

from msgspec.structs import replace

from mxbrowse.dialects import plain, pushes, squash
from mxbrowse.dialects.apache import discussions, gitbox, mirror
from mxbrowse.dialects.footers import without_list_trailer
from mxbrowse.dialects.github import notifications
from mxbrowse.dialects.patches import postings, series
from mxbrowse.model import Message, Origin
from mxbrowse.model.notes import Note, Reading

# The first reader to recognise a message has it. Whatever none recognises is plain mail.
READERS: dict[str, Callable[[Message], Reading | None]] = {
    "gitbox": gitbox.read,
    "github": notifications.read,
    "asf_mirror": mirror.read,
    "asf_discussions": discussions.read,
    "pushes": pushes.read,
    "squash": squash.read,
    "patches": postings.read,
}
FINISHERS: dict[str, Callable[[Sequence[Note]], list[Note]]] = {"patches": series.finish}


def note(message: Message, origin: Origin) -> Note:
    """Read a message with the dialect that knows it."""
    if not message.problem and (text := without_list_trailer(message.text)) is not message.text:
        message = replace(message, text=text)
    dialect, reading = _read(message)
    snippet, unreadable = message.form == "snippet", message.problem is not None
    digest = _digest(message.text)
    return Note(message.id, digest, message.date, message.parents, dialect, snippet, unreadable, origin, reading)


def finish(notes: Sequence[Note]) -> Sequence[Note]:
    """Let each dialect complete the readings that depend on other mail of their thread. It needs whole texts."""
    for dialect in sorted({note.dialect for note in notes if note.reading.unfinished}):
        notes = FINISHERS[dialect](notes)
    return notes


def _read(message: Message) -> tuple[str, Reading]:
    if not message.problem:
        for name, read in READERS.items():
            if reading := read(message):
                return name, reading
    return "plain", plain.read(message)


def _digest(text: str) -> int:
    """Archivers wrap text, and escape `From ` lines with more or fewer `>`."""
    return crc32(text.encode().translate(None, b" \t\n>"))
