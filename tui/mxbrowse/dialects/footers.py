"""Removes what lists and bots append to a message."""

import re

from mxbrowse.base.text import trim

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
_GITHUB = re.compile(
    r"(?:\A|\n)(?:-- ?|---|—)\n(?=You are receiving this|Reply to this email directly|View it on GitHub)"
)
_AUTOMATED = "This is an automated message from the Apache Git Service"
_FOOTER_STARTS = (
    _AUTOMATED,
    "If your project is set up for it, you can reply to this email",
    "This is an automatically sent email for",
    "To unsubscribe, e-mail:",
)
_UNINDENTED_STARTS = [f"\n{start}" for start in _FOOTER_STARTS[:3]]
# A snippet is 300 characters less the rules that the page deletes, so a shorter one had a rule in it.
_SHORTENED = 260
_CERTAIN = len("This is an a")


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


def split_github_footer(text: str) -> tuple[str, str]:
    """Cut at the last separator: a reply sent by mail quotes an older footer."""
    *_, last = None, *_GITHUB.finditer(text)
    return (text[: last.start()], text[last.end() :]) if last else (text, "")


def without_bot_footer(text: str) -> str:
    """Cut an Apache bot's footer. What people wrote is indented, so a footer that they quote stays."""
    for start in _UNINDENTED_STARTS:
        if (at := text.rfind(start)) >= 0:
            text = text[:at]
            break
    text = text.rstrip()
    at = text.rfind("\n--")
    return text[:at] if at >= 0 and not text[at + 1 :].strip("-") else text


def without_cut_footer(text: str, snippet: str) -> tuple[str, bool]:
    """Cut whatever survives of a footer from the end of a snippet's text; say whether the text itself is whole."""
    flat = text.replace("\n", " ")
    for start in _FOOTER_STARTS:
        if (at := flat.find(start)) >= 0:
            return _without_rule(text[:at]), True
    shortened = len(snippet) < _SHORTENED
    for at in range(max(0, len(flat) - len(_FOOTER_STARTS[1])), len(flat)):
        fragment = flat[at:]
        if flat[at - 1 : at] in ("", " ", "-") and any(start.startswith(fragment) for start in _FOOTER_STARTS):
            set_off = at == 0 or text[at - 1] in "\n-" or flat[:at].endswith("- ")
            if shortened or len(fragment) > _CERTAIN + 4 or (set_off and len(fragment) >= 4):
                return _without_rule(text[:at]), shortened or len(fragment) >= _CERTAIN
    return _without_rule(text), False


def _without_rule(text: str) -> str:
    bare = text.rstrip().rstrip("-")
    return trim(bare if not bare or bare[-1].isspace() else text)
