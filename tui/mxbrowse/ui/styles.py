"""The two built-in themes, and the colours that any theme gives to each role of text."""

from collections.abc import Mapping
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from mxbrowse.ui.render.lines import Line

DARK = Theme(
    "mxbrowse-dark", primary="#6cb2ff", secondary="#5fd0c5", accent="#c39bff", success="#6fd08c", warning="#e8b860",
    error="#ff8080", foreground="#d9dfe8", background="#12161d", surface="#1a202a", panel="#242c39",
)  # fmt: skip
LIGHT = Theme(
    "mxbrowse-light", primary="#0b62c4", secondary="#0a7570", accent="#7b3fd0", success="#1a7a38", warning="#8f5c00",
    error="#c42632", foreground="#20262e", background="#fcfcfa", surface="#f1f2f2", panel="#e3e7eb", dark=False,
)  # fmt: skip
_INKS = {
    "primary": "accent link function fold heading hue0",
    "secondary": "type hunk code hue1",
    "accent": "merged keyword hue2",
    "success": "open good string hue3",
    "warning": "warning number hue4",
    "error": "closed bad hue5",
}
_PLAIN = {
    "strong": Style(bold=True),
    "heading": Style(bold=True),
    "emphasis": Style(italic=True),
    "comment": Style(italic=True),
    "struck": Style(strike=True),
    "link": Style(underline=True),
    "match": Style(bold=True, underline=True),
    "badge": Style(reverse=True),
}


class Styles:
    def __init__(self, theme: Theme, variables: Mapping[str, str], *, faded: bool) -> None:
        self._mixed: dict[str, Style] = {}
        own = theme in (DARK, LIGHT) or theme.ansi
        # Other themes choose their colours for buttons, so Textual's more readable variants of them are taken.
        inks = {name: Color.parse((own and getattr(theme, name)) or variables[f"text-{name}"]) for name in _INKS}
        roles = {role: Style(color=inks[name].rich_color) for name, names in _INKS.items() for role in names.split()}
        roles |= _terminal_roles() if theme.ansi else _blended_roles(inks, variables)
        self._roles = {role: roles.get(role, Style()) + _PLAIN.get(role) for role in {*roles, *_PLAIN}}
        if faded:
            paper = None if theme.ansi else Color.parse(variables["background"])
            self._roles = {role: _faded(style, paper) for role, style in self._roles.items()}

    def __getitem__(self, names: str) -> Style:
        if names not in self._mixed:
            self._mixed[names] = Style.combine([self._roles["text"], *(self._roles[name] for name in names.split())])
        return self._mixed[names]

    def strip(self, line: Line, width: int, under: str = "") -> Strip:
        """`under` is a style that the whole line lies on."""
        segments = [Segment(span.text, self[f"{under} {span.style}"]) for span in line.spans if span.text]
        return Strip(segments).adjust_cell_length(width, self[f"{under} {line.fill}"])


_made: dict[tuple[str, bool], Styles] = {}


def of(app: App[Any], *, faded: bool = False) -> Styles:
    """The styles of an app's present theme."""
    if (app.theme, faded) not in _made:
        _made[app.theme, faded] = Styles(app.current_theme, app.get_css_variables(), faded=faded)
    return _made[app.theme, faded]


def _faded(style: Style, paper: Color | None) -> Style:
    if paper is None:
        return style + Style(dim=True)
    ink, ground = (c and Color.from_rich_color(c).blend(paper, 0.6).rich_color for c in (style.color, style.bgcolor))
    return style + Style(color=ink, bgcolor=ground)


def _blended_roles(inks: Mapping[str, Color], variables: Mapping[str, str]) -> dict[str, Style]:
    text, paper = Color.parse(variables["foreground"]).with_alpha(1), Color.parse(variables["background"])

    def tint(colour: Color, amount: float) -> Style:
        return Style(bgcolor=paper.blend(colour, amount).rich_color)

    def grey(amount: float) -> Style:
        return Style(color=paper.blend(text, amount).rich_color)

    return {
        "text": grey(1) + tint(text, 0),
        "muted": grey(0.72),
        "comment": grey(0.6),
        "faint": grey(0.54),
        "rule": grey(0.25),
        "panel": tint(text, 0.045),
        "code": tint(text, 0.07) + Style(color=inks["secondary"].rich_color),
        "band": tint(text, 0.1),
        "added": tint(inks["success"], 0.14),
        "deleted": tint(inks["error"], 0.14),
        "cursor": tint(inks["primary"], 0.2),
        "trouble": tint(inks["warning"], 0.2),
        "resting": tint(text, 0.08),
        "selected": tint(inks["primary"], 0.4),
        "match": tint(inks["warning"], 0.2) + Style(color=inks["warning"].rich_color),
    }


def _terminal_roles() -> dict[str, Style]:
    """For a theme that uses the terminal's own colours, which cannot be blended; and for NO_COLOR."""
    plain = dict.fromkeys(("text", "muted", "panel", "added", "deleted", "resting", "cursor", "trouble"), Style())
    dim = dict.fromkeys(("comment", "faint", "rule"), Style(dim=True))
    return plain | dim | {"band": Style(bold=True), "selected": Style(reverse=True), "match": Style(reverse=True)}
