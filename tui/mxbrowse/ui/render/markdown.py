"""Draws a comment's Markdown.

HTML is not interpreted, so `Vec<String>` and `<details>` stay text, and each comment is parsed alone, so a fence
that is never closed ends with its comment.
"""

import re
from collections.abc import Hashable, Sequence
from functools import cache, lru_cache
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from rich.emoji import Emoji

from mxbrowse.base.text import clean, count
from mxbrowse.ui.render import hunks, prose
from mxbrowse.ui.render.lines import Line, Span, clipped, prefixed, restyled, width_of, wrapped, wrapped_code
from mxbrowse.ui.render.page import Resolve, fold_mark
from mxbrowse.ui.render.syntax import coloured

_DEEPEST = 30
_LONG_CODE = 24
_INLINE_STYLES = {"strong": "strong", "em": "emphasis", "s": "struck"}
_TASKS = {"[ ] ": Span("☐ ", "muted"), "[x] ": Span("☑ ", "good"), "[X] ": Span("☑ ", "good")}
_SHORTCODE = re.compile(r"(?<![\w:]):[a-z0-9_+-]{1,40}:(?![\w])")
_HTML = re.compile(
    r"</?(?:details|summary|br|p|a|img|su[bp]|[uo]l|li|h\d|code|em|blockquote|div)\b[^<>]{0,300}>|<!--.{0,500}?(?:-->|$)"
)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


@cache
def _parser() -> MarkdownIt:
    # Without the rule for link definitions they stay on screen, where they would vanish with it.
    options = {"html": False, "maxNesting": _DEEPEST + 2}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("reference")


@lru_cache(maxsize=64)
def _tree(text: str) -> Node | None:
    """None if the text nests so deeply that the parser would drop some of it."""
    tokens = _parser().parse(text)
    inner = (child for token in tokens for child in token.children or ())
    return None if any(token.level >= _DEEPEST for token in (*tokens, *inner)) else Node(tokens)


def with_emoji(text: str) -> str:
    # Terminals disagree on how wide a variation selector makes a character.
    return _SHORTCODE.sub(lambda code: Emoji.replace(code[0]).replace("\ufe0f", ""), text)


class Markdown:
    def __init__(
        self, text: str, resolve: Resolve, fold: Hashable, folded: bool, path: str | None, hunk: str | None
    ) -> None:
        """`fold` is the key of the comment's long parts. A suggestion is drawn against the end of `hunk`."""
        self._text, self._resolve = text, resolve
        self._fold, self._folded = fold, folded
        self._path, self._hunk = path, hunk

    def draw(self, width: int) -> list[Line]:
        tree = _tree(self._text)
        return self._blocks(tree.children, width) if tree else self._verbatim(self._text.split("\n"), width)

    def _verbatim(self, lines: list[str], width: int) -> list[Line]:
        return prose.draw(lines, self._resolve, False, width)

    def _blocks(self, nodes: Sequence[Node], width: int, style: str = "", *, tight: bool = False) -> list[Line]:
        lines: list[Line] = []
        for node in nodes:
            lines += [Line()] * (bool(lines) and not tight) + self._block(node, max(width, 6), style)
        return lines

    def _block(self, node: Node, width: int, style: str) -> list[Line]:
        match node.type:
            case "paragraph":
                return self._shortened(self._paragraph(node, width, style), prose.LONG_LOG, source=node)
            case "heading":
                return self._paragraph(node, width, "heading")
            case "blockquote":
                inner = self._blocks(node.children, width - 2, "muted") or [Line()]
                return self._shortened([prefixed([Span("▎ ", "faint")], line) for line in inner], prose.LONG_QUOTE)
            case "bullet_list" | "ordered_list":
                return [line for item in node.children for line in self._item(item, width, style)]
            case "fence" | "code_block":
                return self._shortened(self._code(node, width), _LONG_CODE)
            case "table":
                return self._table(node, width)
            case _:
                return [Line([Span("─" * width, "faint")])]

    def _shortened(self, lines: list[Line], most: int, source: Node | None = None) -> list[Line]:
        """Fold a long part. A paragraph is long by the lines it was written in, and not by wrapping."""
        size = source.map[1] - source.map[0] if source and source.map else len(lines)
        if size <= most:
            return lines
        kept = most // 2 if self._folded else len(lines)
        mark = [fold_mark(count(len(lines) - kept, "more line"), self._fold)] if self._folded else []
        return [line._replace(fold=self._fold) for line in lines[:kept]] + mark

    def _paragraph(self, node: Node, width: int, style: str) -> list[Line]:
        return [line for row in self._rows(node, style) for line in wrapped(row, width)]

    def _rows(self, node: Node, style: str, *, urls: bool = True) -> list[list[Span]]:
        """Inline text, with a row for each line it was written in, as GitHub shows it."""
        rows: list[list[Span]] = [[]]
        for span in self._inline(node, style, urls):
            if span.text == "\n":
                rows.append([])
            else:
                rows[-1].append(span)
        return rows

    def _inline(self, node: Node, style: str, urls: bool) -> list[Span]:
        if node.type in ("softbreak", "hardbreak"):
            return [Span("\n")]
        if node.type in ("text", "text_special", "code_inline"):
            # An entity such as `&#x202e;` has only now become the character that it stands for.
            text = clean(node.content).replace("\n", " ").expandtabs(4)
            if node.type == "code_inline":
                return prose.linked(text, f"{style} code", self._resolve)
            text = with_emoji(text)
            return restyled(
                prose.linked(text, style, self._resolve), [tag.span() for tag in _HTML.finditer(text)], "faint"
            )
        style = f"{style} {_INLINE_STYLES.get(node.type, '')}"
        spans = [span for child in node.children for span in self._inline(child, style, urls)]
        if node.type not in ("link", "image"):
            return spans
        url = clean(str(node.attrs.get("href") or node.attrs.get("src") or ""))
        target = prose.link(url, self._resolve)
        spans = [Span("image: ", "muted"), *spans] if node.type == "image" else spans
        shown = [Span(span.text, f"{span.style} link", target) for span in spans]
        named = "".join(span.text for span in spans) in (url, url.removeprefix("mailto:"))
        return shown if named or (spans and not urls) else [*shown, Span(f" ({url})", "faint", target)]

    def _item(self, item: Node, width: int, style: str) -> list[Line]:
        marker = Span(f"{item.info}{item.markup} " if item.info else "• ", "accent")
        lines = self._blocks(item.children, width - len(marker.text), style, tight=True) or [Line()]
        if lines[0].spans and (box := _TASKS.get(lines[0].text[:4])):
            marker, lines[0] = (
                box if not item.info else Span(marker.text + box.text, box.style),
                _without_start(lines[0], 4),
            )
        blank = Span(" " * min(len(marker.text), 2 if not item.info else len(item.info) + 2))
        return [line._replace(spans=[blank if at else marker, *line.spans], margin=0) for at, line in enumerate(lines)]

    def _code(self, node: Node, width: int) -> list[Line]:
        code = node.content.removesuffix("\n").split("\n")
        language = next(iter(node.info.lower().split()), None)
        if language == "suggestion":
            replaced = (self._hunk or "").rpartition("\n")[2]
            old = [f"-{replaced[1:]}"] if replaced[:1] in ("+", " ") else []
            new = [f"+{line}" for line in code] if node.content else []
            label = Line([Span(" Suggested change", "band muted")], "band")
            return [label, *hunks.draw([(None, line, False) for line in old + new], self._path, 0, width)]
        rows = [row for spans in coloured(code, language) for row in wrapped_code(spans, width - 2)]
        return [
            Line([Span(" ", "panel"), *(Span(s.text, f"panel {s.style}") for s in row)], "panel", 1) for row in rows
        ]

    def _table(self, node: Node, width: int) -> list[Line]:
        rows = [row for section in node.children for row in section.children]
        source = self._text.split("\n")[slice(*node.map or (0, 0))]
        columns = len(rows[0].children)
        # The parser drops cells beyond the header's, so such a table is shown as it was typed.
        overfull = any(len(_CELL_BORDER.split(line.strip(" >").strip("|"))) > columns for line in source)
        if overfull or columns * 6 > width:
            return self._verbatim(source, width)
        cells = [
            [self._rows(cell, "" if at else "strong", urls=False)[0] for cell in row.children]
            for at, row in enumerate(rows)
        ]
        widths = [max(1, *(min(width_of(row[at]), width) for row in cells)) for at in range(columns)]
        while sum(widths) + 3 * (columns - 1) > width:
            widths[widths.index(max(widths))] -= 1
        right = ["right" in str(cell.attrs.get("style", "")) for cell in rows[0].children]
        lines = [line for row in cells for line in _table_row(row, widths, right)]
        lines.insert(
            len(_table_row(cells[0], widths, right)), Line([Span("─┼─".join("─" * w for w in widths), "faint")])
        )
        return lines


def _table_row(cells: list[list[Span]], widths: list[int], right: list[bool]) -> list[Line]:
    lines = []
    for parts in zip_longest(*map(wrapped, cells, widths), fillvalue=Line()):
        spans: list[Span] = []
        for part, size, to_right in zip(parts, widths, right, strict=True):
            lead = Span(" " * (size - width_of(part.spans)) * to_right)
            spans += [Span(" │ ", "faint"), *clipped([lead, *part.spans], size, pad=True)]
        lines.append(Line(spans[1:]))
    return lines


def _without_start(line: Line, size: int) -> Line:
    spans = []
    for span in line.spans:
        spans.append(span._replace(text=span.text[size:]))
        size = max(0, size - len(span.text))
    return line._replace(spans=spans)
