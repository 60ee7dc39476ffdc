"""The one list of key bindings. The footer, the help screen, config.toml and the docs' table all come from it."""

from collections.abc import Mapping
from typing import NamedTuple


class Key(NamedTuple):
    id: str  # its name in config.toml, and the name of its action
    keys: str  # with none, it is reached from the palette
    help: str
    group: str


KEYS = (
    Key("down", "j,down", "Down", "Move"),
    Key("up", "k,up", "Up", "Move"),
    Key("top", "g,home", "To the top", "Move"),
    Key("bottom", "G,end", "To the bottom", "Move"),
    Key("half_down", "ctrl+d", "Half a page down", "Move"),
    Key("half_up", "ctrl+u", "Half a page up", "Move"),
    Key("page_down", "space,pagedown", "A page down", "Move"),
    Key("page_up", "pageup", "A page up", "Move"),
    Key("open", "enter,l,right", "Open the thread, or follow the link under the cursor", "Move"),
    Key("back", "escape,h,left", "Back; in the list, clear the search", "Move"),
    Key("other_pane", "tab", "The other pane", "Move"),
    Key("search", "slash", "Search the list, or find in the reader", "Search"),
    Key("next_match", "n", "Next match in the reader", "Search"),
    Key("previous_match", "N", "Previous match in the reader", "Search"),
    Key("in_text", "ctrl+t", "Look for the same words in the text of the messages", "Search"),
    Key("history", "ctrl+r", "Recall an earlier or saved search", "Search"),
    Key("sort", "s", "Sort by activity, creation, number or comments", "Search"),
    Key("overview", "i", "Overview of the results", "Search"),
    Key("conversation", "1", "Conversation", "Read"),
    Key("files", "2", "Files", "Read"),
    Key("commits", "3", "Commits", "Read"),
    Key("versions", "4", "Versions", "Read"),
    Key("previous_tab", "left_square_bracket", "Previous tab of this pane", "Read"),
    Key("next_tab", "right_square_bracket", "Next tab of this pane", "Read"),
    Key("next_comment", "J", "Next comment or commit", "Read"),
    Key("previous_comment", "K", "Previous comment or commit", "Read"),
    Key("next_file", "right_curly_bracket", "Next file", "Read"),
    Key("previous_file", "left_curly_bracket", "Previous file", "Read"),
    Key("fold", "z", "Fold or unfold", "Read"),
    Key("fill", "f", "Fetch the text that a digest cut, from GitHub", "Read"),
    Key("next_unread", "u", "Open the next unread thread", "Keep up"),
    Key("toggle_read", "m", "Mark as read or unread", "Keep up"),
    Key("mark_all_read", "", "Mark all results as read", "Keep up"),
    Key("star", "F", "Star or unstar", "Keep up"),
    Key("undo", "U", "Undo the last change of read marks", "Keep up"),
    Key("copy_link", "y", "Copy the comment's link, or the selected text", "Take away"),
    Key("open_link", "o", "Open the comment's link in a browser", "Take away"),
    Key("raw", "r", "Raw mail and earlier edits", "Take away"),
    Key("export", "e", "Export the thread or the results", "Take away"),
    Key("pipe", "vertical_line", "Pipe the thread to a command", "Take away"),
    Key("reply", "R", "Draft a reply to the comment or patch in your editor", "Take away"),
    Key("help", "question_mark", "Help", "App"),
    Key("palette", "ctrl+p", "Command palette", "App"),
    Key("rows", "v", "Rows of one line or two", "App"),
    Key("theme", "", "Theme", "App"),
    Key("notices", "", "Read the notices again", "App"),
    Key("leave", "q", "Back, then quit", "App"),
    Key("quit", "ctrl+c", "Quit", "App"),
)
# What each pane's footer offers, as ids and labels. In a narrow window the last two stay, and those before them go.
LIST_FOOTER = {
    "down/up": "move", "open": "open", "search": "search", "next_tab": "tab", "next_unread": "unread", "sort": "sort",
    "overview": "overview", "star": "star", "export": "export", "palette": "commands", "help": "help", "leave": "quit",
}  # fmt: skip
READER_FOOTER = {
    "down/up": "move", "conversation-versions": "tabs", "next_comment": "next", "fold": "fold",
    "copy_link": "copy link", "search": "find", "next_unread": "unread", "open_link": "browser", "reply": "reply",
    "raw": "raw", "export": "export", "help": "help", "back": "back",
}  # fmt: skip
_SYMBOLS = {
    "slash": "/",
    "question_mark": "?",
    "vertical_line": "|",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "left_curly_bracket": "{",
    "right_curly_bracket": "}",
}
_NAMES = {symbol: name for name, symbol in _SYMBOLS.items()}


class Keymap:
    """The bindings with a user's own keys in place. A key given to one action is taken from any other."""

    def __init__(self, overrides: Mapping[str, str]) -> None:
        own = {id: [_NAMES.get(key.strip(), key.strip()) for key in keys.split(",")] for id, keys in overrides.items()}
        taken = {key for keys in own.values() for key in keys}
        self.bound = [
            key._replace(keys=",".join(own.get(key.id) or [k for k in key.keys.split(",") if k not in taken]))
            for key in KEYS
        ]
        self._actions = {name: key.id for key in self.bound for name in key.keys.split(",") if name}
        self._first = {key.id: next(iter(labels(key)), "").replace("escape", "esc") for key in self.bound}

    def action(self, key: str, character: str | None) -> str | None:
        return self._actions.get(key) or self._actions.get(character or "")

    def first(self, id: str) -> str:
        """An action's first key as hints print it, or nothing if it has none."""
        return self._first[id]


def labels(key: Key) -> list[str]:
    """A binding's keys as they are printed."""
    return [_SYMBOLS.get(name, name) for name in key.keys.split(",") if name]
