"""The patches alone, in order and with the tags that replies gave them, as a mailbox for `git am`."""

import base64
import re
from collections.abc import Callable
from email.header import Header
from email.utils import format_datetime, formataddr
from typing import BinaryIO

from mxbrowse.archive import Archive, Results, SentPatch
from mxbrowse.base.text import count

_SEPARATOR = b"From mxbrowse Mon Sep 17 00:00:00 2001\n"
# Splitting a mailbox, git drops a CR before a line end, and begins a mail at a line that looks like a separator.
_FRAGILE = re.compile(rb"\r|\0|^From .*\d:\d\d", re.M)
_TRAILER = re.compile(r"(?:[\w-]+: .*|\[.*\]|\(cherry picked .*)")
_MOST_NAMED = 10


def write(archive: Archive, results: Results, out: BinaryIO, warn: Callable[[str], object]) -> None:
    """Postings come oldest first, since a later one may build on an earlier."""
    rows = [row for row in results if row.kind in ("patch", "mail")]
    current = [row for row in rows if row.kind == "patch" and not row.superseded]
    rows = [row for row in rows if not (current and row.superseded)]
    written = 0
    for row in sorted(rows, key=lambda row: (row.created is None, row.created, row.key)):
        patches, missing = archive.patches(archive.thread(row.key))
        if missing:
            named = [f"{part}/{total}" for part, total in missing[:_MOST_NAMED]] + ["…"] * (len(missing) > _MOST_NAMED)
            warn(f"{row.title}: missing {count(len(missing), 'part')}: {', '.join(named)}")
        elif row.kind == "patch" and not patches:
            warn(f"{row.title}: its patches are missing")
        out.writelines(_mail(patch, row.label) for patch in patches)
        written += len(patches)
    if results and not written and not any(row.kind == "patch" for row in rows):
        warn("no matching thread holds a patch")


def _mail(patch: SentPatch, label: str | None) -> bytes:
    commit = patch.commit
    part = f"{commit.part[0]}/{commit.part[1]}" if commit.part and commit.part[1] > 1 else None
    tags = " ".join(filter(None, ("PATCH", None if label == "v1" else label, part)))
    body = f"{_message(patch)}\n---\n".lstrip("\n").encode() + patch.diff + b"\n\n"
    fragile = _FRAGILE.search(body)
    fields = {
        "From": _author(commit.author or "", commit.address or ""),
        "Date": commit.date and format_datetime(commit.date),
        "Subject": f"[{tags}] {_encoded(commit.subject)}",
        "Message-ID": commit.message_id and commit.message_id.isprintable() and f"<{commit.message_id}>",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "base64" if fragile else "8bit",
    }
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    return _SEPARATOR + head.encode() + b"\n" + (base64.encodebytes(body) + b"\n" if fragile else body)


def _message(patch: SentPatch) -> str:
    """Tags join the trailers, or begin a paragraph if there are none."""
    if not patch.commit.collected:
        return patch.message
    gap = "\n" if _TRAILER.fullmatch(patch.message.rpartition("\n")[2]) else "\n\n"
    return gap.join([patch.message, "\n".join(patch.commit.collected)])


def _author(name: str, address: str) -> str:
    return formataddr((name, address)) if address.isascii() else f"{_encoded(name)} <{address}>"


def _encoded(text: str) -> str:
    return text if text.isascii() and "=?" not in text else Header(text, "utf-8").encode()
