"""The original messages, duplicates too, as an mboxrd file."""

import mailbox
import shutil
import tempfile
from email.header import Header
from pathlib import Path
from typing import BinaryIO

from mxbrowse.archive import Archive, Results
from mxbrowse.base import limits
from mxbrowse.model import Mail
from mxbrowse.sources import headers, mbox

_NO_DATE = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970"
_BATCH = 4 * limits.MIB


def write(archive: Archive, results: Results, out: BinaryIO) -> None:
    batch: list[bytes] = []
    size = 0
    for thread in results.threads():
        for mail in thread.mails:
            batch.append(_entry(archive, mail, thread.title))
            size += len(batch[-1])
        if size > _BATCH:
            _flush(batch, out)
            batch, size = [], 0
    _flush(batch, out)


def _entry(archive: Archive, mail: Mail, title: str) -> bytes:
    separator, raw, headed = archive.original(mail, whole=True)
    if not headed:
        raw = f"Subject: {Header(title).encode()}\nContent-Type: text/plain; charset=utf-8\n\n".encode() + raw
    dated = headers.separator_date(separator)
    # `mailbox` escapes only `From `, which cannot be undone; with every level escaped first, it finds none left.
    return (separator if dated else _NO_DATE) + b"\n" + mbox.escape(b"\n" + raw)[1:]


def _flush(entries: list[bytes], out: BinaryIO) -> None:
    """`mailbox` writes only to a file that it can seek in, so each batch passes through one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "batch")
        box = mailbox.mbox(path)
        for entry in entries:
            box.add(entry)
        box.close()
        with path.open("rb") as written:
            shutil.copyfileobj(written, out)
