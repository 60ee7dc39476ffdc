"""Removes what lists append to a message.

Each list words its own footer. What they share is a shape, a few lines under a rule at the very end, and a subject:
the list that carried the mail. A signature has the same shape, so the subject decides.
"""

import re
from functools import lru_cache

from mxbrowse.base.looking import contains
from mxbrowse.base.patterns import pattern
from mxbrowse.model import Message

_FOOTER_CHARS = 1200
_FOOTER_LINES = 16
_SIGNED_WITHIN = 4  # words
_RULE = r"(?:-++|[-_=*~+#]{10,}+)[ \t]*+\n"
# The last rule that has words under it, and all that follows.
_LAST_BLOCK = re.compile(rf"(?s:.*)\n({_RULE})\n?(?=[^\w\n]{{0,9}}\w)")
_DANGLING_RULE = pattern(r"(?:-- ?|-{60,})\Z")
# The list managers' own wordings, which need no header to vouch for them.
_STOCK = pattern(
    r"To unsubscribe(?:, e-mail:| from this list:)"
    r"|(?:Sent via )?\S+ mailing list(?: -- | \(|\s+)\S+(?:@| at )\S"
    r"|You received this message because you are subscribed to the Google\s+Groups"
    r"|(?:Groups\.io )?Links: You receive all messages"
)
# A page or an address by which a named list is joined or left.
_OFFICE = pattern(
    r"/(?:listinfo|options|mailpref|postorius/lists|sympa/\w+)/([\w-]+)"
    r"|(?<![\w-])([\w-]+?)[-+](?:request|leave|unsubscribe|help)@"
    r"|(?<![\w-])([\w-]+)(?:@[\w.-]+)? mailing list"
)
_OFFICE_WORDS = ("list", "/options/", "/mailpref/", "/sympa/", "request@", "leave@", "unsubscribe@", "help@")
_TARGET = pattern(r"<(?:mailto:|https?://)([^<>?\s]+?)/?[?>]")
_WAY_OUT = pattern(r"^\W{0,4}(?:to )?unsubscribe\b(?! from this thread)", re.M)
_NOT_PROSE = pattern(r"@|://|subscri|\bplease\b|\A\W*\Z", re.I)
_QUOTE_OR_DIFF = pattern(r"^(?:>|@@ |diff -)", re.M)
_ONLY_DIFF_LINES = pattern(r"(?:[-+ ].*+\n?|\n)++\Z")
_OFFICES = ("list-subscribe", "list-help", "list-unsubscribe", "list-archive")
_SCRUBBED = pattern(
    r"\n-{14} next part -{14}\nAn? [\w -]{1,60} was scrubbed\.\.\.\n(?:Name: (.*)\n)?(?:[A-Z][a-z]{1,9}: .*\n){0,6}?"
    r"U(?:RL|rl) ?: <?([^\s>]*)>?"
)
_UNINTERESTING = (None, "not available", "signature.asc", "smime.p7s")


def without_list_trailer(message: Message) -> str:
    """A message's text; the very same, if no list appended anything to it."""
    text, removed = message.text, None
    for _ in range(4):  # one for each list that it passed through
        tail = text[-_FOOTER_CHARS:]
        if contains(tail.encode(), b"was scrubbed"):
            text = _SCRUBBED.sub(_attachment_link, text)
            tail = text[-_FOOTER_CHARS:]
        found = _LAST_BLOCK.match(f"\n{tail}" if len(text) < _FOOTER_CHARS else f" {tail}")
        if not found:
            break
        block = tail[found.end() - 1 :].rstrip()
        # The carrying list adds one footer. Above it, a mention of that list is the writer's own.
        if not (block == removed or _is_footer(block, found[1], message, last=removed is None)):
            break
        text, removed = text[: max(0, len(text) - len(tail) + found.start(1) - 2)], block
        if _DANGLING_RULE.match(text, text.rfind("\n") + 1):  # some lists draw two
            text = text[: text.rfind("\n") + 1]
    return text


def _is_footer(block: str, rule: str, message: Message, *, last: bool) -> bool:
    opening = _opening(block)
    if opening is None:
        return False
    if _STOCK.match(block) or (rule.startswith("_" * 20) and " mailing list" in opening.partition("\n")[0]):
        return True
    if not last or (_ONLY_DIFF_LINES.match(block) and "\n@@ " in message.text):
        return False
    return _is_about_the_list(opening, block, message.headers) and not _is_signed(opening, message)


@lru_cache(maxsize=256)
def _opening(block: str) -> str | None:
    """A block's first paragraph in lower case, unless the block holds what no footer does."""
    opening, *rest = block.split("\n\n")
    if block.count("\n") >= _FOOTER_LINES or _QUOTE_OR_DIFF.search(block) or not all(map(_NOT_PROSE.search, rest)):
        return None
    opening = opening.lower()
    return opening if "@" in opening or "/" in opening or "ubscri" in opening or _STOCK.match(block) else None


def _is_about_the_list(opening: str, block: str, headers: dict[str, list[str]]) -> bool:
    # Forges write List-Unsubscribe and List-Archive too, and their footers are for their dialects to read.
    if "list-subscribe" in headers or "list-help" in headers:
        offices = "".join([headers[name][0] for name in _OFFICES if name in headers])
        if _names_an_office(opening, offices) or (len(opening) == len(block) and _WAY_OUT.search(opening)):
            return True
    names = _lists_named(opening)
    if not names:
        return False
    lists = " ".join([value for name in ("list-id", "to", "cc") for value in headers.get(name, ())]).lower()
    return not names.isdisjoint(re.findall(r"(?<![\w.@-])([\w-]++)[@.]", lists))


@lru_cache(maxsize=256)
def _lists_named(opening: str) -> frozenset[str]:
    if not any(word in opening for word in _OFFICE_WORDS):  # a forge's footer differs in each mail
        return frozenset()
    return frozenset("".join(groups) for groups in _OFFICE.findall(opening))


@lru_cache(maxsize=256)
def _names_an_office(opening: str, offices: str) -> bool:
    """A link to one archived message begins as the archive's does, and a bare host may be anyone's home page."""
    targets = [target for target in _TARGET.findall(offices[:2000].lower()) if "/" in target or "@" in target]
    return any(re.search(rf"{re.escape(target)}(?!/?[\w-])", opening) for target in targets)


def _is_signed(opening: str, message: Message) -> bool:
    """Whether it begins as a signature does, with a part of the sender's name."""
    name = (message.name or "").lower().partition(" via ")[0].replace(",", " ").split()
    return not set(name).isdisjoint(opening.replace(",", " ").split()[:_SIGNED_WITHIN])


def _attachment_link(scrubbed: re.Match[str]) -> str:
    """Pipermail puts a notice in place of each part but the text. A named file's link is all that is left of it."""
    name, url = scrubbed.groups()
    return "" if name in _UNINTERESTING else f"\n[{name}] {url}"
