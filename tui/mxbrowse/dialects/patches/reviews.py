"""Finds the inline comments in a reply to a patch: text that is written under quoted lines of its diff."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from mxbrowse.base.text import squeeze, trim
from mxbrowse.dialects.patches.notices import opens_with_notice
from mxbrowse.model import Event, diffs

_QUOTE = re.compile(r" {0,2}>(?: ?>){0,30} ?")
_ELISION = re.compile(r"\W{0,3}(?:\.{2,5}|…|snip+(?:ed)?|cut|trim(?:med)?)\W{0,3}", re.I)
_TAG = re.compile(r" {0,8}[A-Z][a-z]+(?:-[A-Za-z]+){0,3}-[Bb]y: \S")
# "On Monday, Ada wrote:", in any language, on one line or wrapped onto two.
_ATTRIBUTION = re.compile(r"(?=[^@\d]*+[@\d]|.*wrote:$).{1,200}(?:\n.{1,200})?:")
_SIGNATURE = re.compile(r"^-- ?$", re.M)
_COURTESY = re.compile(
    r"(?:\W{0,4}(?:(?:many )?thanks?(?: you| a lot)?|thx|cheers|(?:with )?(?:best|kind|warm)(?: regards| wishes)?"
    r"|regards|br|hth|(?:otherwise,? )?(?:this |it )?(?:looks (?:good|fine|ok)(?: to me)?|lgtm)"
    r"|(?:feel free to|you can) add)\b){0,3}\W{0,4}(.*)",
    re.I,
)
_HEADER = ("diff --git ", "index ", "--- ", "+++ ", "new file", "deleted file")
_COMPARED_LINES = 8
# A shorter line, such as a name or "Why?", does not tell which comment it is quoted from.
_TELLING_LINE = 16
_MOST_CANDIDATES = 200
_LONGEST_HUNK = 400


class Spot(NamedTuple):
    path: str | None
    hunk: str
    line: int | None
    depth: int  # how often the diff is quoted
    final: bool = False  # the last line of its patch


class PatchIndex:
    """Finds quoted lines in the diffs that were sent. Mailers change whitespace in quotes, so it is ignored."""

    def __init__(self, patches: list[str]) -> None:
        self._files: list[diffs.FileDiff] = []
        self._last_files = set()
        for diff in patches:
            self._files += diffs.files(diff)
            self._last_files.add(len(self._files) - 1)
        self._bare = [[squeeze(line) for line in file.lines] for file in self._files]
        self._places: dict[str, list[tuple[int, int]]] = {}
        for number, lines in enumerate(self._bare):
            for at, line in enumerate(lines):
                self._places.setdefault(line, []).append((number, at))

    def find(self, quoted: list[str], path: str | None, depth: int) -> Spot | None:
        """The place in a patch where the quoted lines end."""
        wanted = [bare for line in quoted[-4 * _COMPARED_LINES :] if (bare := squeeze(line))][-_COMPARED_LINES:]
        best, best_score = None, (0, False)
        for number, at in self._places.get(wanted[-1], [])[:_MOST_CANDIDATES] if wanted else []:
            above = [line for line in self._bare[number][max(0, at - 4 * _COMPARED_LINES) : at + 1] if line]
            matched = 0
            for ours, theirs in zip(reversed(wanted), reversed(above), strict=False):
                if ours != theirs:
                    break
                matched += len(ours)
            score = (matched, self._files[number].path == path)
            if score > best_score:
                best, best_score = (number, at), score
        if best is None or (best_score[0] < 8 and not best_score[1]):
            return None
        file, end = self._files[best[0]], best[1] + 1
        start = next((at for at in range(end - 1, -1, -1) if file.lines[at].startswith("@@")), 0)
        line = diffs.last_line("\n".join(file.lines[start:end]))
        hunk = "\n".join(file.lines[max(start, end - _LONGEST_HUNK) : end]).rstrip()
        return Spot(file.path, hunk, line, depth, best[0] in self._last_files and end == len(file.lines))


class _Reader:
    """Follows a reply's quotes, to know which file and hunk its author is looking at."""

    def __init__(self, index: PatchIndex, earlier: Sequence[Event]) -> None:
        self._index = index
        self._remarks = {
            bare: comment
            for comment in earlier
            for line in comment.body.split("\n")
            if len(bare := squeeze(line)) >= _TELLING_LINE and not _QUOTE.match(line)
        }
        self._path: str | None = None
        self._hunk: list[str] = []
        self._spot: Spot | None = None

    def read(self, quote: list[str]) -> tuple[Spot | None, list[str]]:
        """Where a block of quoted lines leaves off, and the earlier reviewers' words at its end."""
        spot, context = self._in_diff(quote)
        comment = self._quoted_comment(context if spot and context else quote)
        if comment is None or (spot and not context and spot.line is not None):
            return spot, context
        if comment.kind != "review":
            return None, []
        # An answer belongs with the comment that it quotes, however little of the diff it keeps.
        return Spot(comment.path, comment.hunk or "", comment.line, 0), context if spot and context else quote

    def _quoted_comment(self, quote: list[str]) -> Event | None:
        """The part of the mail being answered in which a quote ends."""
        once = (line[found.end() :] for line in quote if (found := _QUOTE.match(line)) and found[0].count(">") == 1)
        last = list(filter(None, map(squeeze, once)))[-_COMPARED_LINES:]
        return next((self._remarks[line] for line in reversed(last) if line in self._remarks), None)

    def _in_diff(self, quote: list[str]) -> tuple[Spot | None, list[str]]:
        lines = [(found[0].count(">"), line[found.end() :]) for line in quote if (found := _QUOTE.match(line))]
        filled = [(depth, text) for depth, text in lines if text.strip()]
        if not filled:
            return self._spot, []
        depth = max(depth for depth, _ in filled)
        if self._spot and depth < self._spot.depth:
            return self._spot, quote
        deepest = [text for at, text in lines if at == depth]
        in_diff = self._follow(deepest)
        self._spot = None
        if in_diff is not False:
            self._spot = self._index.find(deepest, self._path, depth) or self._as_quoted(deepest, in_diff, depth)
        last = max(
            at for at, line in enumerate(quote) if (found := _QUOTE.match(line)) and found[0].count(">") == depth
        )
        return self._spot, quote[last + 1 :]

    def _follow(self, lines: list[str]) -> bool | None:
        """Track file and hunk. The result is whether the lines end in a diff, or None if they do not tell."""
        in_diff = True if self._path or self._hunk else None
        for line in lines:
            if line.startswith(_HEADER):
                named = diffs.path_named_by(line)
                self._path, self._hunk, in_diff = named or self._path, [], bool(named) or in_diff
            elif line.startswith("@@ -"):
                self._hunk, in_diff = [line], True
            elif line.rstrip() == "--" or line.startswith("base-commit: "):  # what git puts after the diff
                self._path, self._hunk, in_diff = None, [], False
            elif in_diff:
                self._hunk.append(line)
        return in_diff

    def _as_quoted(self, lines: list[str], in_diff: bool | None, depth: int) -> Spot | None:
        """The quote itself as the hunk, for when the patch is not in the archive."""
        hunk = self._hunk if in_diff else lines
        changed = sum(line.startswith(("+\t", "+  ", "-\t")) for line in hunk[-_COMPARED_LINES:])
        if not in_diff and not changed:
            return None
        # People trim quotes without saying so, so no line number is counted from one.
        return Spot(self._path, trim("\n".join(hunk[-_LONGEST_HUNK:])), None, depth)


def split(reply: Event, index: PatchIndex, earlier: Sequence[Event]) -> list[Event]:
    """A reply as its inline comments, after a `mail` event for whatever else it says. It answers `earlier`."""
    reader = _Reader(index, earlier)
    comments: list[Event] = []
    rest: list[str] = []
    own_words = False
    passages = _passages(reply.body)
    for at, (quote, lines) in enumerate(passages, 1):
        spot, context = reader.read(quote)
        said = trim("\n".join(lines))
        tagged = any(_TAG.match(line) for line in lines)
        # A notice, or a tag under the whole patch, is about the patch and not about the line that happens to be above.
        if at == len(passages) and not comments and (opens_with_notice(said) or (tagged and spot and spot.final)):
            return [reply]
        if (tagged or at == len(passages)) and _is_sign_off(said, reply.author):
            if comments and not tagged:
                comments[-1] = replace(comments[-1], body=f"{comments[-1].body}\n\n{said}")
            else:
                rest += lines if spot else [*quote, *lines]
                own_words = True
        elif spot:
            body = "\n\n".join(filter(None, (_without_blank_ends(context), said)))
            hunk = spot.hunk or None
            comments.append(
                replace(reply, kind="review", body=body, path=spot.path, hunk=hunk, line=spot.line, attachments=())
            )
        else:
            rest += [*quote, *lines]
            own_words = own_words or bool(quote) or not _ATTRIBUTION.fullmatch(said)
    if not comments:
        return [reply]
    return [replace(reply, body=trim("\n".join(rest))), *comments] if own_words or reply.attachments else comments


def _passages(text: str) -> list[tuple[list[str], list[str]]]:
    """Each run of the author's lines, after the quote above it. A "[...]" between two quotes joins them."""
    found = []
    quote: list[str] = []
    for quoted, group in groupby(text.split("\n"), lambda line: _QUOTE.match(line) is not None):
        lines = list(group)
        said = "".join(lines).strip()
        if quoted or not said or _ELISION.fullmatch(said):
            quote += lines if quoted or quote else []
        else:
            found.append((quote, _without_last_elision(lines)))
            quote = []
    return found


def _without_last_elision(lines: list[str]) -> list[str]:
    """A "[...]" that stands alone after a comment is about the next quote."""
    above, gap, last = "\n".join(lines).rstrip().rpartition("\n\n")
    return [*above.split("\n"), ""] if gap and _ELISION.fullmatch(last.strip()) else lines


def _is_sign_off(said: str, author: str | None) -> bool:
    """Whether text is only tags, thanks, its author's name and a signature, which are about no line of code."""
    names = _words(author or "")
    for line in _SIGNATURE.split(said, 1)[0].split("\n"):
        left = _COURTESY.match(line.strip())
        if left and not _TAG.match(line):
            # People sign with a short form of their name, or with initials.
            initials = "".join(name[0] for name in names)
            if not all(word == initials or any(name.startswith(word) for name in names) for word in _words(left[1])):
                return False
    return any(character.isalpha() for character in said)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _without_blank_ends(quote: list[str]) -> str:
    filled = [at for at, line in enumerate(quote) if line.strip("> \t")]
    return "\n".join(quote[filled[0] : filled[-1] + 1]) if filled else ""
