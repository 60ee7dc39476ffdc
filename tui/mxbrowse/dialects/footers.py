"""Removes what lists append to a message."""

import re

_TRAILER_CHARS = 900
_LIST_TRAILER = re.compile(
    r"\n(?:-{20,80}\nTo unsubscribe, e-mail:.*(?:\nFor additional commands, e-mail:.*)?"
    r"|_{20,80}\n.* mailing list.*(?:\n.+){1,4}"
    r"|-- ?\nYou received this message because you are subscribed to the Google Groups(?:.+)(?:\n.+){1,8}"
    r"|-- ?\nTo unsubscribe from this list: send the line.*(?:\n.+){1,3}"
    r"|(?:-=){8,20}-\n(?:Groups\.io )?Links: You receive all messages.*(?:\n.+){1,12}"
    r")\s*+\Z"
)
_SCRUBBED = re.compile(
    r"\n-{14} next part -{14}\nAn? [\w -]{1,60} was scrubbed\.\.\.\n(?:Name: (.*)\n)?(?:[A-Z][a-z]{1,9}: .*\n){0,6}?"
    r"U(?:RL|rl) ?: <?([^\s>]*)>?"
)
_UNINTERESTING = (None, "not available", "signature.asc", "smime.p7s")


def without_list_trailer(text: str) -> str:
    """The text itself, if no list appended anything to it."""
    for _ in range(4):  # one for each list that it passed through
        tail = text[-_TRAILER_CHARS:]
        if "was scrubbed" in tail:
            text = _SCRUBBED.sub(_attachment_link, text)
            tail = text[-_TRAILER_CHARS:]
        if not ("nsubscribe" in tail or " mailing list" in tail) or not (found := _LIST_TRAILER.search(tail)):
            break
        text = text[: len(text) - len(tail) + found.start()]
    return text


def _attachment_link(scrubbed: re.Match[str]) -> str:
    """Pipermail puts a notice in place of each part but the text. A named file's link is all that is left of it."""
    name, url = scrubbed.groups()
    return "" if name in _UNINTERESTING else f"\n[{name}] {url}"
