"""Reads unified diffs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_FILE_START = re.compile(r"^(?:diff --git |diff --cc |Index: \S|--- \S.*\n\+\+\+ \S)", re.M)


class FileDiff(NamedTuple):
    path: str
    lines: list[str]  # its hunks, with their `@@` lines

    @property
    def added(self) -> int:
        return sum(line.startswith("+") for line in self.lines)

    @property
    def deleted(self) -> int:
        return sum(line.startswith("-") for line in self.lines)


def find_diff(text: str) -> int | None:
    """Where the first file of a diff starts in a text."""
    found = _FILE_START.search(text)
    return found.start() if found else None


def path_named_by(line: str) -> str | None:
    """The file that a `diff --git` or `+++` line introduces."""
    if line.startswith("diff --git "):
        names = line[11:].strip().replace('"', "")
        return names.rpartition(" b/")[2] if " b/" in names else names.rpartition(" ")[2].removeprefix("a/")
    if line.startswith("+++ "):
        name = line[4:].split("\t")[0].strip().strip('"').removesuffix(" (added)").removesuffix(" (original)")
        return None if name == "/dev/null" else name.removeprefix("b/") or None
    return None


def files(diff: str) -> list[FileDiff]:
    """A diff, file by file. A file with no hunk keeps the line that says why, such as a rename."""
    found: list[FileDiff] = []
    lines = diff.split("\n")
    in_header = False
    for at, line in enumerate(lines):
        following = lines[at + 1] if at + 1 < len(lines) else ""
        if line.startswith(("diff --git ", "diff --cc ")):
            found.append(FileDiff(path_named_by(line) or line[10:], []))
            in_header = True
        elif line.startswith("--- ") and following.startswith("+++ "):
            if not in_header:
                found.append(FileDiff(path_named_by(following) or line[4:].removeprefix("a/"), []))
            in_header = True
        elif line.startswith("@@") and found:
            found[-1].lines.append(line)
            in_header = False
        elif found and (not in_header or line.startswith(("Binary files", "rename from", "new mode"))):
            found[-1].lines.append(line)
    for file in found:
        while file.lines and not file.lines[-1]:
            file.lines.pop()
    return found


def numbered(lines: list[str]) -> Iterator[int | None]:
    """Each line's number: in the old file for a removed line, else in the new. None where no `@@` line tells."""
    old = new = None
    for line in lines:
        if line.startswith("@@"):
            header = HUNK_HEADER.match(line)
            old, new = (int(header[1]), int(header[2])) if header else (None, None)
            yield None
        elif old is None or new is None or line[:1] not in ("", " ", "+", "-"):
            yield None
        else:
            yield old if line.startswith("-") else new
            old += not line.startswith("+")
            new += not line.startswith("-")


def last_line(hunk: str) -> int | None:
    """The number of a hunk's last line, which is the one a review comment is about."""
    header = HUNK_HEADER.match(hunk)
    if not header or "\n" not in hunk:
        return None
    removed = hunk.startswith("-", hunk.rfind("\n") + 1)
    other_side = hunk.count("\n+" if removed else "\n-") + hunk.count("\n\\")
    return int(header[1 if removed else 2]) + hunk.count("\n") - other_side - 1
