"""Joins the lines that a mailer wrapped with `format=flowed` (RFC 3676), and leaves a diff's lines as they are."""

from functools import lru_cache

from mxbrowse.base.patterns import pattern

_FLOWED = pattern(r"""(?i)format\s*=\s*["']?flowed""")
_DELETES_SPACE = pattern(r"""(?i)delsp\s*=\s*["']?yes""")
# A line break with a space on either side of it, then the next line's quote marks and the space that stuffs it.
_BREAK = pattern(r"\n(?:(?<= \n)|(?= ))((?:> ?)*+)( ?)")
_MARKS = pattern(r"(?:> ?)*+")
_DIFF = pattern(
    r"(\n(?:diff -|Index: |--- \S.*\n\+\+\+ |@@ -\d).*+"
    r"(?:\n++(?:[-+ \t\\]|@@ |diff -|index |===="
    r"|(?:new|deleted) file |(?:old|new) mode |similarity |rename |copy ).*+)*+)"
)
_NO_CONTINUATION = pattern(r"--(?: ?\n|-)|____|\n|\Z")
_DIFF_LINE = pattern(r"[-+ \t]|@@ |diff -")


@lru_cache(maxsize=256)
def applies(content_type: str) -> bool:
    return _FLOWED.search(content_type) is not None


def unflowed(text: str, content_type: str) -> str:
    deletes_space = _DELETES_SPACE.search(content_type) is not None
    pieces = _DIFF.split("\n" + text.replace("\r\n", "\n"))
    pieces[::2] = [_joined(prose, deletes_space) for prose in pieces[::2]]
    return "".join(pieces)[1:]


def _joined(text: str, deletes_space: bool) -> str:
    pieces, done = [], 0
    for found in _BREAK.finditer(text):
        at, marks = found.start(), found[1]
        if _is_soft(text[text.rfind("\n", 0, at) + 1 : at], marks, text, found.end(1)):
            pieces.append(text[done : at - deletes_space])
            done = found.end()
        elif not marks:
            pieces.append(text[done : at + 1])
            done = found.end()
    return "".join([*pieces, text[done:]])


def _is_soft(line: str, next_marks: str, text: str, next_start: int) -> bool:
    """Whether a line goes on in the next. A quote does not show where a diff begins, so each line has to tell."""
    words = line.lstrip("> ")
    if not line.endswith(" ") or words in ("", "-- ") or _NO_CONTINUATION.match(text, next_start):
        return False
    marks = _MARKS.match(line)
    if not marks or marks[0].count(">") != next_marks.count(">"):
        return False
    return not (next_marks and _DIFF_LINE.match(text, next_start))
