"""The app: its theme, its keys, the command palette, and how it speaks to the user."""

import gc
import os
import signal
from collections.abc import Iterable
from functools import partial

from textual import events
from textual.app import App, SystemCommand
from textual.markup import escape
from textual.screen import Screen

from mxbrowse.archive import Live
from mxbrowse.base.errors import ArchiveError
from mxbrowse.base.text import one_line
from mxbrowse.ui import bar, styles
from mxbrowse.ui.base import KeyedScreen
from mxbrowse.ui.home import Home
from mxbrowse.ui.render.lines import Target
from mxbrowse.user import config, keymap

_LONGEST_NOTICE = 300


class Browser(App[str]):
    """It exits with a line that says why, if the archive turns out to be unusable."""

    CSS_PATH = "app.tcss"
    TITLE = "mxbrowse"

    def __init__(self, live: Live, settings: config.Config, title: str, query: str = "") -> None:
        # With the terminal's own palette, NO_COLOR leaves no colour at all; otherwise Textual would paint in greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.live = live
        self.keys = keymap.bound(settings.keys)
        self.actions = {name: key.id for key in self.keys for name in key.keys.split(",") if name}
        self._settings = settings
        self._home = partial(Home, live, settings, title, one_line(query))
        self._inks: tuple[str, styles.Styles] | None = None
        self.register_theme(styles.DARK)
        self.register_theme(styles.LIGHT)
        self.theme = self._first_theme = self._starting_theme()

    def _starting_theme(self) -> str:
        """The theme last chosen in the palette, unless config.toml has named another since."""
        configured, archive = self._settings.theme, self.live.archive
        if configured and configured not in self.available_themes:
            raise config.mistake(
                "theme", f"no theme {configured!r}; there are {', '.join(sorted(self.available_themes))}"
            )
        if self.no_color:
            return "ansi-dark"
        chosen = archive.setting("theme") if archive.setting("configured_theme") == (configured or "") else None
        return chosen if chosen in self.available_themes else configured or styles.DARK.name

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember_theme(theme.name))

    def _remember_theme(self, name: str) -> None:
        if name != self._first_theme:
            self._first_theme = name
            self.live.archive.remember(theme=name, configured_theme=self._settings.theme or "")

    def get_default_screen(self) -> Screen[None]:
        self.home = self._home()
        return self.home

    @property
    def inks(self) -> styles.Styles:
        if self._inks is None or self._inks[0] != self.theme:
            self._inks = self.theme, styles.Styles(self.current_theme, self.get_css_variables())
        return self._inks[1]

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self.actions.get(event.key) == "quit" and not (event.is_printable and self._typing):
                self.exit()
                return
            if isinstance(self.screen, KeyedScreen):
                await self.screen.press(event)
                return
        await super().on_event(event)

    @property
    def _typing(self) -> bool:
        return self.focused is not None and self.focused.check_consume_key("a", "a")

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        def command(title: str, hint: str, target: Target) -> SystemCommand:
            return SystemCommand(escape(title), escape(hint), partial(self.home.actions.follow, target))

        yield command(
            "Mark all results as read", f"{self.key_for('undo')} undoes it", Target("action", "mark_all_read")
        )
        yield SystemCommand("Theme", "Choose the colours; the choice is remembered", self.action_change_theme)
        for name, query in self._settings.searches.items():
            yield command(f"Search: {one_line(name)}", one_line(query), Target("query", query))
        for key in self.keys:
            if key.group != "Move" and key.id not in ("palette", "leave", "quit"):
                yield command(key.help, " ".join(keymap.labels(key)), Target("action", key.id))
        yield SystemCommand("Quit", self.key_for("quit"), self.exit)

    def key_for(self, action: str) -> str:
        return bar.hint(self.keys, action)[0]

    def say(self, text: str, *, problem: bool = False) -> None:
        """Every notice passes here, so that none is read as markup."""
        if not problem:
            self.clear_notifications()
        text = one_line(text)
        text = text if len(text) <= _LONGEST_NOTICE else f"{text[:_LONGEST_NOTICE]}…"
        self.notify(text, severity="warning" if problem else "information", timeout=10 if problem else 3, markup=False)

    def copy(self, text: str) -> None:
        """Some terminals ignore a request to copy, so what was copied is shown."""
        self.copy_to_clipboard(text)
        self.say(f"Copied {text}")

    def open_link(self, url: str) -> None:
        if url.lower().startswith(("http://", "https://")):
            self.open_url(url)
            self.say(f"Opening {url}")
        else:
            self.say(f"Only http and https links are opened, not {url}", problem=True)

    def fail(self, reason: str) -> None:
        self.exit(reason)


def browse(live: Live, settings: config.Config, title: str, query: str) -> None:
    app = Browser(live, settings, title, query)
    signal.signal(signal.SIGTERM, lambda *_: app.exit())
    gc.freeze()  # what has been imported is no garbage, and need not be looked through again
    gc.enable()
    if reason := app.run():
        raise ArchiveError(reason)
    if app.return_code:
        raise SystemExit(app.return_code)
