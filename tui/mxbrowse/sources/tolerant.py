"""The standard library's MIME parser, for the few mails that the fast one misreads. It takes many times as long."""

import email.message
from collections.abc import Iterator
from contextlib import contextmanager
from email.parser import BytesParser
from email.policy import Compat32
from typing import NamedTuple, cast

from fast_mail_parser import ParseError, parse_email_tree

from mxbrowse.sources import nesting
from mxbrowse.sources.headers import with_whole_words

# It takes quadratic time over a header's parameters.
_PARAMETER_CHARS = 4000


class TolerantPart(NamedTuple):
    content_type: str
    headers: dict[str, list[str]]
    filename: str
    disposition: str | None
    is_message: bool
    content: bytes | None
    children: list["TolerantPart"]


class Node(email.message.Message):
    depth = 0

    def attach(self, payload: "email.message.Message | str") -> None:
        assert isinstance(payload, Node)
        payload.depth = self.depth + 1
        nesting.check_depth(payload.depth)
        super().attach(payload)

    def get_content_maintype(self) -> str:
        """The parser looks for headers in every `message/` part: a delivery report too, and one that is encoded."""
        stated = super().get_content_maintype()
        encoded = self.get("content-transfer-encoding", "").strip().lower() in ("base64", "quoted-printable")
        return "application" if stated == "message" and (encoded or not self.is_message) else stated

    @property
    def is_message(self) -> bool:
        return self.get_content_type() in ("message/rfc822", "message/global")

    @property
    def children(self) -> list["Node"]:
        return cast(list[Node], self.get_payload()) if self.is_multipart() else []


class _Verbatim(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:_PARAMETER_CHARS]

    def fold_binary(self, name: str, value: str) -> bytes:
        return f"{name}: {value}\n".encode("ascii", "surrogateescape")


_POLICY = _Verbatim(mangle_from_=False)


@contextmanager
def faults_as_parse_errors() -> Iterator[None]:
    """Some malformed parameters and parts make the library raise whatever its code happens to."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ParseError(f"its MIME structure is malformed: {error}") from None


def parse(raw: bytes) -> Node:
    return cast(Node, BytesParser(Node, policy=_POLICY).parsebytes(raw))


def tree(raw: bytes) -> TolerantPart:
    with faults_as_parse_errors():
        return _part(parse(raw), 0)


def _part(node: Node, depth: int) -> TolerantPart:
    """Headers are left to the fast parser, so that they read the same in either tree."""
    nesting.check_depth(depth)
    head = b"".join(_POLICY.fold_binary(name, value) for name, value in node.raw_items())
    said = parse_email_tree(with_whole_words(head) + b"\n", mode="lazy")
    children, content = node.children, cast(bytes | None, node.get_payload(decode=True))
    if node.is_message:
        children = children or [parse(content or b"")]
        content = content or children[0].as_bytes()
    return TolerantPart(
        "message/rfc822" if node.is_message else said.content_type,
        said.headers,
        said.filename,
        said.disposition,
        node.is_message,
        content,
        [_part(child, depth + 1) for child in children],
    )
