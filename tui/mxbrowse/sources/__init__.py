"""Files to messages."""

from collections.abc import Iterator
from typing import BinaryIO, Literal

from mxbrowse.base import limits
from mxbrowse.model import Message, Record
from mxbrowse.sources import digests, mbox, mime

# "patches" is an mbox whose separators carry git's fixed date.
Form = Literal["mbox", "patches", "mail", "emlx", "digest", "log"]
_OVERSIZE_HEAD = 64 * 1024


class Source(Record, frozen=True):
    """A plain file of one form."""

    name: str  # as the user knows it
    file: bytes  # where its bytes are: the same file, or an unpacked copy. A file's name need not be text
    form: Form


def extents(file: BinaryIO, form: Form, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The offset and size of each message between two offsets."""
    if form in ("mbox", "patches"):
        starts = sorted({start, *mbox.starts(file, start, end, git_dates=form == "patches")})
        yield from ((first, after - first) for first, after in zip(starts, [*starts[1:], end], strict=True))
    elif form == "digest":
        file.seek(start)
        yield from ((start + first, after - first) for first, after in digests.split(file.read(end - start)))
    else:
        yield start, end - start


def load(file: BinaryIO, start: int, size: int) -> bytes:
    """A message's bytes; of one past the size limit, only enough to list it."""
    file.seek(start)
    return file.read(size if size <= limits.MESSAGE_BYTES else _OVERSIZE_HEAD)


def originals(form: Form, data: bytes) -> tuple[bytes, bytes]:
    """The mbox separator, if any, and the message without its container's framing."""
    if form in ("mbox", "patches"):
        return mbox.unwrap(data)
    data = data.removeprefix(mbox.BOM).lstrip()
    if form == "emlx":
        length, _, rest = data.partition(b"\n")
        return b"", rest[: int(length)] if length.strip().isdigit() else data
    return b"", data


def messages(form: Form, data: bytes, size: int) -> list[tuple[Message, bytes]]:
    """The messages in one extent, each with its raw bytes. Only a MIME digest has more than one."""
    separator, raw = originals(form, data)
    if form == "digest":
        return [(digests.snippet(raw), raw)]
    if form == "log":
        return [(digests.log(raw), raw)]
    if size > limits.MESSAGE_BYTES:
        problem = f"it is larger than the limit of {limits.MESSAGE_BYTES // limits.MIB} MiB; this is its start"
        return [(mime.unreadable(raw, separator, problem), raw)]
    return mime.parse(raw, separator)
