"""Takes the text of a patch apart, much as `git am` does."""

import re

from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line, trim
from mxbrowse.model import Record, diffs

_SCISSORS = pattern(r"\n(?=.{0,6}-)[ -]*+(?:>8|8<|>%|%<)[ ><8%-]*+(?:cut here[ ><8%-]*+)?\n", re.I)
_SEPARATOR = pattern(r"\n>?From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001\n")
_HEADER = pattern(
    r"(From|Subject|Date|Message-I[Dd]|In-Reply-To|References|To|Cc|MIME-Version|Content-[\w-]+): "
    r"(.*(?:\n[ \t]+\S.*)*)\n"
)
_FIRST_HEADERS = ("From: ", "Subject: ", "Date: ", "Message-I")
_STAT = pattern(
    r"\n(?: ?(?:\S[^|\n]{0,300} \| +(?:\d+|Bin)\b.*|\d+ files? changed.*|(?:create|delete) mode \d.*|mode change \d.*"
    r"|(?:rename|copy|rewrite) .{1,500}\(\d+%\))$)",
    re.M,
)
# What tools put after a diff.
_FRAMING = pattern(r"^(?:---|(?:base-commit|change-id|prerequisite-[a-z-]+): .*|Best regards,)$", re.M)
_SIGNATURE = pattern(r"^-- ?$", re.M)


class Body(Record, frozen=True):
    intro: str  # what stands above a line of scissors, or above a pasted mail
    headers: dict[str, str]  # by lower-case name. They outrank those of the mail
    message: str
    notes: str  # between `---` and the diff
    diff: str  # without its last line end
    after: str


def split(text: str) -> Body:
    start = diffs.find_diff(text)
    above, rest = ("\n" + text, "") if start is None else ("\n" + text[:start], text[start:])
    cut = _SEPARATOR.search(above) if " Mon Sep 17 " in above else None
    if not cut and rest and ("8" in above or "%" in above):
        cut = _SCISSORS.search(above)
    intro, above = (above[: cut.start()], above[cut.end() :]) if cut else ("", above)
    headers, above = _headers(above.lstrip("\n"))
    message, _, notes = f"\n{above}\n".partition("\n---\n")
    end = diffs.find_end(rest) if rest else 0
    return Body(trim(intro), headers, trim(message), notes, rest[:end], rest[end:])


def _headers(text: str) -> tuple[dict[str, str], str]:
    headers, at = {}, 0
    if text.startswith(_FIRST_HEADERS):
        while found := _HEADER.match(text, at):
            headers[found[1].lower()], at = _decoded(one_line(found[2])), found.end()
    return headers, text[at:]


def _decoded(value: str) -> str:
    if "=?" not in value:
        return value
    from email.policy import default

    return one_line(str(default.header_factory("subject", value)))


def without_stat(notes: str) -> str:
    return trim(_STAT.sub("", f"\n{notes}")).removesuffix("---").rstrip()


def closing_words(after: str) -> str:
    """What its sender wrote under a diff, which is seldom anything."""
    return trim(_FRAMING.sub("", _SIGNATURE.split(after, 1)[0]))


def without_version(text: str) -> str:
    """Cut git's signature, which is its version."""
    above, found, signature = text.rpartition("\n-- \n")
    signature = signature.strip()
    is_version = (signature[:1].isdigit() or signature == "gitgitgadget") and "\n" not in signature
    return trim(above if found and is_version else text)
