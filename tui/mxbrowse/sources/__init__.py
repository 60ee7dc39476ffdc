"""Files to messages."""

from collections.abc import Sequence
from typing import BinaryIO, Literal

from mxbrowse.base import limits
from mxbrowse.model import Record
from mxbrowse.snippets.page import Page
from mxbrowse.sources import mailboxes, mbox, mime, pasted
from mxbrowse.sources.store import Store

# "patches" is an mbox whose separators carry git's fixed date.
Form = Literal["mbox", "patches", "mail", "emlx", "digest", "log"]
_OVERSIZE_HEAD = 64 * 1024


class Source(Record, frozen=True):
    """A plain file of one form."""

    name: str  # as the user knows it
    file: bytes  # where its bytes are: the same file, or an unpacked copy. A file's name need not be text
    form: Form


class Stores:
    """A store for each form. What they need to know of senders is given to them, from the dialects."""

    def __init__(self, headers: Sequence[str], page: Page) -> None:
        parser = mime.Parser(headers)
        self._stores: dict[Form, Store] = {
            "mbox": mailboxes.Mbox(parser, git_dates=False),
            "patches": mailboxes.Mbox(parser, git_dates=True),
            "mail": mailboxes.MailFile(parser),
            "emlx": mailboxes.Emlx(parser),
            "log": pasted.SquashLog(),
            "digest": pasted.DigestPage(page),
        }

    def __getitem__(self, form: Form) -> Store:
        return self._stores[form]

    def form(self, head: bytes) -> Form | None:
        """The form of a plain file, by its first bytes, or None if it is no mail."""
        text = head.removeprefix(mbox.BOM).lstrip()
        return next((form for form, store in self._stores.items() if store.recognises(text)), None)


def load(file: BinaryIO, start: int, size: int) -> bytes:
    """A message's bytes; of one past the size limit, only enough to list it."""
    file.seek(start)
    return file.read(size if size <= limits.MESSAGE_BYTES else _OVERSIZE_HEAD)
