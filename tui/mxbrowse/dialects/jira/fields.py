"""The block of `Name: value  (was: old)` lines in JIRA's mail, and the comment that follows it."""

import re
from typing import NamedTuple

from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line, trim

_NAME = r"[A-Za-z][^:\n]{0,60}"
_FIRST = pattern(rf"\n*( +{_NAME}):(?= |\n|\Z)")
_ANY = pattern(rf"\n( +{_NAME}):(?= |\n|\Z)")
_DELETED = pattern(r"\s*+Comment: was deleted\s*+\(was: ((?s:.*))")
_LONG_WAS = pattern(r"\n\n  was:")
# Their values may hold empty lines, even where they begin beside the name.
_LONG = ("Description", "Environment", "Release Note", "Comment")


class Field(NamedTuple):
    name: str
    value: str
    was: str | None = None


def split(text: str) -> tuple[list[Field], str]:
    """The fields at the start of a text, and the words after them."""
    first = _FIRST.match(text)
    if not first:
        return [], trim(text)
    if deleted := _DELETED.match(text):  # all the rest is the comment, whatever brackets and labels it holds
        return [Field("Comment", "was deleted", deleted[1].rstrip().removesuffix(")"))], ""
    fields = []
    heading = first
    # Names are aligned at their colons, which tells them from a value's own lines.
    for following in _ANY.finditer(text, first.end()):
        if len(following[1]) == len(first[1]):
            field, said = _field(heading, text[heading.end() : following.start()], last=False)
            if said:
                break
            fields.append(field)
            heading = following
    field, said = _field(heading, text[heading.end() :], last=True)
    return [*fields, field], trim(said)


def _field(heading: re.Match[str], text: str, *, last: bool) -> tuple[Field, str]:
    """A field, and what follows its value."""
    name = heading[1].strip()
    # A value of several lines starts below its name, whatever a project has called the field.
    if text.startswith("\n") and (name in _LONG or text[1:2].strip()):
        new, *old = _LONG_WAS.split(text, 1)
        kept, said = _apart(old[0], new) if old and last else ("".join(old), "")
        return Field(name, trim(new), trim(kept) if old else None), said
    end = text.find("\n\n")
    if name in _LONG and 0 <= (was := text.find("(was: ")) <= end + 2:
        end = _closing(text, was)
    value, said = (text, "") if end < 0 else (text[:end], text[end:])
    if name in _LONG:
        new, found, before = value.partition("(was: ")
        return Field(name, new.strip(), before.rstrip().removesuffix(")") if found else None), said.strip()
    return _short(name, value), said if said.strip() else ""


def _short(name: str, text: str) -> Field:
    """A field such as `Fix Version/s` has a line for each value that came or went."""
    lines = [f"  {line.strip()}".partition("  (was: ") for line in text.split("\n")]
    new = ", ".join(filter(None, (one_line(line[0]) for line in lines)))
    old = ", ".join(one_line(line[2]).removesuffix(")") for line in lines if line[1])
    return Field(name, new, old or None)


def _closing(text: str, start: int) -> int:
    """Where a `(was: ...)` ends that may hold brackets and paragraphs of its own."""
    depth, at, first = 0, start, -1
    for paragraph in text[start:].split("\n\n"):
        depth += paragraph.count("(") - paragraph.count(")")
        at += len(paragraph) + 2
        if paragraph.rstrip().endswith(")"):
            if depth <= 0:
                return at - 2
            first = at - 2 if first < 0 else first
    return first  # its own brackets do not pair up


def _apart(old: str, new: str) -> tuple[str, str]:
    """Only two empty lines part an old text from a comment. Where the new text has those words too, they are none."""
    before, found, after = old.rstrip().rpartition("\n\n\n")
    return (before, after) if found and after.strip()[:40] not in new and after.strip()[-40:] not in new else (old, "")
