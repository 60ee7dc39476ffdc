"""Taking something from a thread: its links, its text, and its mail as it was sent."""

from mxbrowse.model import Event
from mxbrowse.ui.actions.desk import Desk
from mxbrowse.ui.render import sheets
from mxbrowse.ui.render.page import Block
from mxbrowse.ui.widgets.dialog import Sheet

_MOST_RAW_MAILS = 50


def _above(desk: Desk) -> list[Block]:
    """The blocks from the reader's cursor upward; from the list, none."""
    view = desk.reader.view
    return view.document.blocks[view.cursor[0] :: -1] if desk.panes.reading else []


def _event(desk: Desk) -> Event | None:
    """The event under the cursor, or else the thread's first."""
    events = desk.reader.shown.context.thread.events if desk.reader.shown else ()
    return next((block.event for block in _above(desk) if block.event), events[0] if events else None)


async def _link(desk: Desk) -> str | None:
    """The link of the comment or commit under the cursor; from the list, the thread's."""
    await desk.load()
    shown = desk.reader.shown
    url = next((block.url for block in _above(desk) if block.url or block.stop), None)
    url = url or (shown.context.thread.url if shown else None)
    if not url:
        desk.say("This mail has no link")
    return url


def _copy(desk: Desk, text: str) -> None:
    """Some terminals ignore a request to copy, so what was copied is shown."""
    desk.app.copy_to_clipboard(text)
    desk.say(f"Copied {text}")


def copy_selection(desk: Desk) -> bool:
    if text := desk.view.selected_text:
        _copy(desk, text)
        desk.view.unselect()
    return bool(text)


async def copy_link(desk: Desk) -> None:
    if not copy_selection(desk) and (url := await _link(desk)):
        _copy(desk, url)


def open_url(desk: Desk, url: str) -> None:
    if url.lower().startswith(("http://", "https://")):
        desk.app.open_url(url)
        desk.say(f"Opening {url}")
    else:
        desk.say(f"Only http and https links are opened, not {url}", "problem")


async def open_link(desk: Desk) -> None:
    if url := await _link(desk):
        open_url(desk, url)


async def raw(desk: Desk) -> None:
    await desk.load()
    if shown := desk.reader.shown:
        event, mails = _event(desk), shown.context.thread.mails
        chosen = [mails[at] for at in event.mails] if event else mails[:1]
        desk.ask(Sheet("Raw mail", sheets.raw(event, [desk.archive.raw(mail) for mail in chosen[:_MOST_RAW_MAILS]])))
