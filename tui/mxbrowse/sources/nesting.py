"""Finds, without parsing it, a mail that would crash or stall the MIME parser, which recurses on the C stack."""

import binascii
import re
from collections.abc import Iterator

from mxbrowse.base import limits

_ENCODING = re.compile(rb"\ncontent-transfer-encoding:\s{0,80}(base64|quoted-printable)")
_NO_MESSAGE = re.compile(rb"\ncontent-type:\s{0,80}(?!message)[a-z]+/")
HEADERS_END = re.compile(rb"\n\r?\n")
_HEADER = re.compile(rb"^[!-9;-~]{1,200}+ ?:.*+(?:\n[ \t].*+)*+", re.M)
_HEADER_BYTES = 2000
# A smaller message has no room for that many part headers.
_SMALL = 16 * limits.MIME_PARTS


class ExcessError(Exception):
    """A mail is past a limit. The text says which."""


def check(raw: bytes) -> None:
    if len(raw) <= _SMALL:
        return
    blank = HEADERS_END.search(raw)
    head = raw[: blank.start()].lower() if blank else None
    if head and head.count(b"content-type") == head.count(b"content-type: text/"):
        raw = head  # it has no parts, so the rest is never looked into
    if _parts(raw, 0) > limits.MIME_PARTS:
        raise ExcessError(f"it has more than the limit of {limits.MIME_PARTS:,} MIME parts")
    if _is_overloaded(raw) and any(_is_overloaded(header[0]) for header in _HEADER.finditer(raw)):
        raise ExcessError(f"a header has more than the limit of {limits.ENCODED_WORDS:,} encoded words")


def check_depth(depth: int) -> None:
    if depth > limits.MIME_DEPTH:
        raise ExcessError(f"its MIME parts nest deeper than the limit of {limits.MIME_DEPTH}")


def _is_overloaded(text: bytes) -> bool:
    return text.count(b"=?") > limits.ENCODED_WORDS


def _parts(raw: bytes, depth: int) -> int:
    lower = raw.lower()
    count = lower.count(b"\ncontent-type")
    if b"message/rfc822" in lower or b"multipart/digest" in lower:
        for enclosed in _encoded_messages(raw, lower):
            count += _parts(enclosed, depth + 1) if depth < limits.PACKING_DEPTH else limits.MIME_PARTS + 1
    return count


def _encoded_messages(raw: bytes, lower: bytes) -> Iterator[bytes]:
    """The enclosed messages whose part headers a transfer encoding hides."""
    at = 0
    while (found := _ENCODING.search(lower, at)) and (blank := HEADERS_END.search(raw, found.end())):
        earliest = max(at, found.start() - _HEADER_BYTES)
        opening = raw.rfind(b"\n--", earliest, found.start())
        at = blank.start()
        if _NO_MESSAGE.search(lower, max(earliest, opening), at):
            continue
        end = raw.find(raw[opening : raw.find(b"\n", opening + 1)].rstrip(), at) if opening >= 0 else -1
        at = end if end >= 0 else len(raw)
        try:
            yield (binascii.a2b_base64 if found[1] == b"base64" else binascii.a2b_qp)(raw[blank.end() : at])
        except binascii.Error:  # the parser refuses it too
            continue
