"""Lines of styled text, and fitting them to a width."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

_PIECE = re.compile(r" +|[^ ]+")


class Target(NamedTuple):
    """Where a piece of text leads."""

    kind: Literal["thread", "url", "attachment", "query", "tab", "file", "compare", "copy", "action", "choice"]
    value: str
    label: str = ""


class Span(NamedTuple):
    text: str
    style: str = ""  # names of roles in `ui.styles`, with spaces between
    target: Target | None = None


class Line(NamedTuple):
    spans: Sequence[Span] = ()
    fill: str = ""  # the style of the space after the text
    margin: int = 0  # how many characters at the start are decoration, which is neither found nor copied
    fold: Hashable = None  # what this line folds or unfolds
    hides: str = ""  # the text behind it, while it is folded

    @property
    def text(self) -> str:
        return "".join([span.text for span in self.spans])


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def target_at(line: Line, column: int) -> Target | None:
    for span in line.spans:
        column -= cell_len(span.text)
        if column < 0:
            return span.target
    return None


def prefixed(prefix: Sequence[Span], line: Line) -> Line:
    return line._replace(spans=[*prefix, *line.spans], margin=line.margin + sum(len(span.text) for span in prefix))


def joined(parts: Iterable[Span | None], separator: str = " · ") -> list[Span]:
    spans: list[Span] = []
    for part in parts:
        if part and part.text:
            spans += [Span(separator, "faint"), part] if spans else [part]
    return spans


def clipped(spans: Sequence[Span], width: int, *, pad: bool = False) -> list[Span]:
    """Spans cut to a width, ending in an ellipsis if anything is lost."""
    total = width_of(spans)
    if total <= width:
        return [*spans, Span(" " * (width - total))] if pad else list(spans)
    kept, room = [], width - 1
    for span in spans if width > 0 else ():
        if cell_len(span.text) > room:
            kept.append(span._replace(text=set_cell_size(span.text, room) + "…"))
            break
        kept.append(span)
        room -= cell_len(span.text)
    return kept


def at_most(number: int, lines: list[Line], width: int) -> list[Line]:
    """The first lines, ending in an ellipsis if any are lost."""
    if len(lines) <= number:
        return lines
    return [*lines[: number - 1], Line(clipped([*lines[number - 1].spans, Span(" " * (width + 1))], width))]


def spread(left: Sequence[Span], right: Sequence[Span], width: int) -> list[Span]:
    """One line with `right` at its far end. `left` gives way."""
    right = clipped(right, width)
    room = width - width_of(right)
    return (
        [*clipped(left, room - 1, pad=True), Span(" "), *right] if right and room else clipped([*right, *left], width)
    )


def wrapped(spans: Sequence[Span], width: int, hang: Sequence[Span] = ()) -> list[Line]:
    """Break at spaces, and inside a word only if it is longer than a line. Later lines start with `hang`."""
    if width_of(spans) <= width:
        return [Line(spans)]
    hang = hang if width_of(hang) < width // 2 else ()
    indent, width = width_of(hang), max(width, 2)
    rows: list[list[Span]] = [[]]
    used = 0
    for word in _words(spans):
        size = width_of(word)
        if used + size > width and word[0].text[0] == " ":
            used = width  # a space at the end of a line is its break
            continue
        if used + size > width and ((size <= width - indent and not _blank(rows[-1])) or used >= width):
            rows.append(list(hang))
            used = indent
        if used + size <= width:
            rows[-1] += word
            used += size
            continue
        first, *rest = chopped(word, width - indent, first=width - used)
        rows[-1] += first
        rows += [[*hang, *row] for row in rest]
        used = width_of(rows[-1])
    return [Line(row) for row in rows]


def _blank(spans: Sequence[Span]) -> bool:
    return not any(span.text.strip() for span in spans)


def wrapped_code(spans: Sequence[Span], width: int) -> list[Sequence[Span]]:
    """A line of code. What does not fit goes on under it, indented a little further."""
    text = "".join([span.text for span in spans])
    return [line.spans for line in wrapped(spans, width, [Span(" " * (len(text) - len(text.lstrip(" ")) + 2))])]


def _words(spans: Sequence[Span]) -> list[list[Span]]:
    """Runs of spaces and runs of other characters. A word may change style in its middle."""
    words: list[list[Span]] = []
    for span in spans:
        for at, piece in enumerate(_PIECE.findall(span.text)):
            part = Span(piece, span.style, span.target)
            if at == 0 and words and piece[0] != " " and words[-1][-1].text[-1] != " ":
                words[-1].append(part)
            else:
                words.append([part])
    return words


def chopped(spans: Sequence[Span], width: int, first: int | None = None) -> list[list[Span]]:
    """Break at the width, wherever that falls."""
    width = max(width, 2)
    rows: list[list[Span]] = [[]]
    room = width if first is None else first
    for span in spans:
        text = span.text
        while (size := cell_len(text[: 4 * width + 8])) > room or len(text) > 4 * width + 8:
            head = text[:room] if text[: room + 1].isascii() else chop_cells(text[: 4 * width], max(room, 2))[0]
            if cell_len(head) <= room:
                rows[-1].append(span._replace(text=head))
                text = text[len(head) :]
            rows.append([])
            room = width
        rows[-1].append(span._replace(text=text))
        room -= size
    return rows


def restyled(spans: Sequence[Span], ranges: Iterable[tuple[int, int]], style: str) -> list[Span]:
    """Spans with a style added over ranges of their characters."""
    result = list(spans)
    for start, end in ranges:
        before, result, at = result, [], 0
        for span in before:
            low, high = max(start - at, 0), min(end - at, len(span.text))
            at += len(span.text)
            if low >= high:
                result.append(span)
                continue
            parts = (
                (span.text[:low], span.style),
                (span.text[low:high], f"{span.style} {style}"),
                (span.text[high:], span.style),
            )
            result += [Span(text, own, span.target) for text, own in parts if text]
    return result
