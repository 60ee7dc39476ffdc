"""Decodes one mail."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import webencodings
from fast_mail_parser import ParseError, PyLazyMimePart, PyMimePart, parse_email_tree

from mxbrowse.base import limits
from mxbrowse.base.text import clean, one_line, short_hash
from mxbrowse.model import Attachment, Message
from mxbrowse.sources import headers as fields
from mxbrowse.sources import html, nesting

Part = PyMimePart | PyLazyMimePart

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_HEADERS_END = re.compile(rb"\n\r?\n")
_HEADER_LINE = re.compile(rb"^(?:from|subject|date|message-id|in-reply-to|references):.*\n(?:[ \t].*\n)*+", re.I | re.M)
# What servers put on top of a message is most of its headers, and decoding it would be half the parser's work.
_TRANSPORT = "Received|Return-Path|Delivered-To|DKIM-|ARC-|Authentication-|Mailing-List|Precedence|List-|X-"
_OWN_HEADERS = ("list-",)
_LISTED_HEADER_BYTES = 4000
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_PLAIN_DIGEST_RULE = re.compile(rb"\n\r?\n-{30}\r?\n\r?\n|\n-{70}\r?\n\r?\n")


class _UnreadableError(Exception):
    pass


def decode(data: bytes, content_type: str = "") -> str:
    text: str = webencodings.decode(data, _encoding(content_type))[0]
    return text


@lru_cache(maxsize=256)
def _encoding(content_type: str) -> object:
    label = _CHARSET.search(content_type)
    return (label and webencodings.lookup(label[1])) or webencodings.UTF8


class Parser:
    def __init__(self, wanted: Sequence[str]) -> None:
        """Headers whose names begin with one of the `wanted` are always parsed."""
        kept = "|".join(map(re.escape, (*_OWN_HEADERS, *wanted)))
        header = rf"(?={_TRANSPORT})(?!(?=[LX])(?i:{kept}))[!-9;-~]*+:.*+\n(?:[ \t].*+\n)*+"
        self._transport = re.compile(rf"(?:{header})++(?=\S)".encode())

    def parse(self, raw: bytes, separator: bytes = b"", depth: int = 0) -> list[tuple[Message, bytes]]:
        """A mail as one message, or a list's digest as the messages in it; each with its raw bytes."""
        try:
            transport = self._transport.match(raw)
            root = _tree(raw[transport.end() :] if transport else raw)
            headers = _headers(root)
            if (root.children or " Digest, Vol " in fields.first(headers, "subject")) and (
                enclosed := _digested(root, headers)
            ):
                if depth >= limits.PACKING_DEPTH:
                    raise _UnreadableError(f"its digests nest deeper than the limit of {limits.PACKING_DEPTH}")
                return [entry for inner in enclosed for entry in self.parse(inner, separator, depth + 1)]
            return [(_message(root, headers, raw, separator), raw)]
        except (ParseError, _UnreadableError) as error:
            return [(unreadable(raw, separator, one_line(str(error))), raw)]


def unreadable(raw: bytes, separator: bytes, problem: str) -> Message:
    """A message that shows its raw text, listed under whichever of its headers can still be read."""
    head = _HEADERS_END.split(raw[: limits.MIB], 1)[0] + b"\n"
    lines = [line[:_LISTED_HEADER_BYTES].rstrip() for line in _HEADER_LINE.findall(head)]
    try:
        headers = _headers(parse_email_tree(b"\n".join(lines) + b"\n\n", mode="lazy"))
    except ParseError:
        headers = {}
    return _with_envelope(headers, raw, separator, clean(decode(raw)), problem=problem)


def attachments(raw: bytes) -> list[tuple[str, bytes]]:
    """The name and content of each attachment, in the order of `Message.attachments`."""
    return [(_name(part), _content(part)) for part, shown in _leaves(_tree(raw)) if not shown]


def _tree(raw: bytes) -> Part:
    if problem := nesting.excess(raw):
        raise _UnreadableError(problem)
    # Decoding everything at once is quicker, but then one broken attachment would fail the whole message.
    return (
        parse_email_tree(raw, mode="lazy")
        if raw.find(b"ultipart/", 0, raw.find(b"\n\n")) >= 0
        else parse_email_tree(raw)
    )


def _headers(part: Part) -> fields.Headers:
    return {name.lower(): values for name, values in part.headers.items()}


def _message(root: Part, headers: fields.Headers, raw: bytes, separator: bytes) -> Message:
    if root.content_type == "text/plain" and not root.filename:
        return _with_envelope(headers, raw, separator, clean(_text(root, headers)))
    if root.content_type.startswith("multipart/") and not root.children:
        # Some exports keep the multipart header over a plain body.
        body = _HEADERS_END.split(raw, 1)[1:]
        return _with_envelope(
            headers, raw, separator, clean(decode(b"".join(body), fields.first(headers, "content-type")))
        )
    texts, pages, attached = [], [], []
    for part, shown in _leaves(root):
        if not shown:
            attached.append(Attachment(_name(part), len(_content(part))))
        elif part.content_type == "text/html":
            pages.append(_text(part, _headers(part)))
            if shown == "text":
                texts.append(html.to_text(pages[-1]))
        elif shown == "text":
            texts.append(_text(part, _headers(part)))
    text = clean("\n".join(texts))
    return _with_envelope(headers, raw, separator, text, page="".join(pages) or None, attached=tuple(attached))


def _leaves(part: Part, depth: int = 0, role: str = "text") -> Iterator[tuple[Part, str]]:
    """Each leaf with its role: "text" to read, an "alternative" to that text, or "" for an attachment."""
    if depth > limits.MIME_DEPTH:
        raise _UnreadableError(f"its MIME parts nest deeper than the limit of {limits.MIME_DEPTH}")
    if part.content_type == "multipart/alternative" and part.children:
        plain = (child for child in part.children if child.content_type == "text/plain" and _content(child).strip())
        chosen = next(plain, part.children[-1])
        for child in part.children:
            yield from _leaves(child, depth + 1, role if child is chosen else "alternative")
    elif part.content_type.startswith("multipart/"):
        for child in part.children:
            yield from _leaves(child, depth + 1, role)
    elif part.content_type not in _SIGNATURES:
        named = part.disposition == "attachment" or (part.filename and depth and part.disposition != "inline")
        yield part, role if part.content_type.startswith("text/") and not named else ""


def _name(part: Part) -> str:
    return one_line(part.filename) or ("message.eml" if part.is_message else f"unnamed.{_extension(part)}")


def _extension(part: Part) -> str:
    return one_line(part.content_type).rpartition("/")[2]


def _content(part: Part) -> bytes:
    """A part's bytes. One broken attachment must not cost the text beside it, so it counts as empty."""
    try:
        return part.content or b""
    except ParseError:
        return b""


def _text(part: Part, headers: fields.Headers) -> str:
    return decode(part.content or b"", fields.first(headers, "content-type"))


def _digested(root: Part, headers: fields.Headers) -> list[bytes]:
    """The mails inside a MIME digest, or inside a plain one (RFC 1153)."""
    if root.children:
        digests = [part for part in (root, *root.children) if part.content_type == "multipart/digest"]
        return [_content(child) for digest in digests for child in digest.children if child.is_message]
    if not fields.first(headers, "subject").lower().startswith("re:"):
        pieces = _PLAIN_DIGEST_RULE.split(_content(root))[1:]
        return [piece for piece in pieces if _HEADER_LINE.search(piece[:2000]) and b"Digest Footer" not in piece[:40]]
    return []


def _with_envelope(
    headers: fields.Headers,
    raw: bytes,
    separator: bytes,
    text: str,
    *,
    page: str | None = None,
    attached: tuple[Attachment, ...] = (),
    problem: str | None = None,
) -> Message:
    sender, subject = fields.first(headers, "from"), one_line(fields.first(headers, "subject"))
    stated = fields.first(headers, "message-id")
    id = (fields.ids(stated) or [stated.strip("<> \t")])[0]
    id = id or f"no-id:{short_hash(one_line(sender) + one_line(fields.first(headers, 'date')) + subject)}"
    name, address = fields.sender(sender)
    date, parents = fields.date(headers, separator, raw), fields.parents(headers, id)
    return Message(id, text, subject, name, address, date, parents, page, headers, attached, "mail", problem)
