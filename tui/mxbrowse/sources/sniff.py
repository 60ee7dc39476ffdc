"""Tells how a file is packed from its first bytes."""

import re
from typing import Literal

from mxbrowse.sources import Stores, mbox

Packing = Literal["gzip", "bzip2", "xz", "zip", "tar", "mmdf", "babyl", "utf-16", "cr"]

HEAD_BYTES = 64 * 1024
_MAGIC: dict[bytes, Packing] = {
    b"\x1f\x8b": "gzip",
    b"\xfd7zXZ\x00": "xz",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\xff\xfe": "utf-16",
    b"\xfe\xff": "utf-16",
}


def packing(head: bytes, stores: Stores) -> Packing | None:
    """How a file is packed, if it has to be unpacked before its messages have offsets."""
    for magic, name in _MAGIC.items():
        if head.startswith(magic):
            return name
    if re.match(rb"BZh\d(?:1AY&SY|\x17rE8P)", head):
        return "bzip2"
    if head[257:262] == b"ustar":
        return "tar"
    if b"\r" in head and b"\n" not in head and stores.form(head.replace(b"\r", b"\n")):
        return "cr"  # the line ends of classic Mac OS
    text = head.removeprefix(mbox.BOM).lstrip()
    return "mmdf" if text.startswith(b"\x01" * 4) else "babyl" if text.startswith(b"BABYL OPTIONS:") else None


def why_not_mail(head: bytes) -> str:
    return "a binary file, not mail" if b"\0" in head else "not mail: no mbox separator, mail header or digest snippet"
