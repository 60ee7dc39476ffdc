"""The command with nothing to open: it offers the mirrors and recent archives, or says how to begin."""

import shlex

from mxbrowse.archive import WAYS_TO_BEGIN, Place, places
from mxbrowse.base.text import one_line
from mxbrowse.user import config


def choose(settings: config.Config, *, browsing: bool) -> list[str]:
    """The paths and URLs that the user picked. Without a screen to pick on, the choices are printed."""
    known = places()
    if known and browsing:
        from mxbrowse.ui.picker import pick

        place = pick(known, settings)
        return list(place.arguments) if place else []
    if known:
        _print("Mirrors and recent archives:", [(_command(place), _about(place)) for place in known])
    else:
        _print("Nothing has been opened yet. Three ways to begin:", list(WAYS_TO_BEGIN))
    return []


def _command(place: Place) -> str:
    return one_line(shlex.join(["mxbrowse", *place.arguments]))


def _about(place: Place) -> str:
    when = f", {place.opened.astimezone():%Y-%m-%d}" if place.opened else ""
    return f"{place.title} ({'mirror' if place.mirror else 'archive'}{when})"


def _print(heading: str, choices: list[tuple[str, str]]) -> None:
    lines = [heading, *(f"\n  {about}\n    {command}" for command, about in choices)]
    print(*lines, "\nmxbrowse --help lists the flags.", sep="\n", flush=True)
