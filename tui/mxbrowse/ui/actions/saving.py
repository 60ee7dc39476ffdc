"""Asks what to export and where, and writes it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from mxbrowse import export
from mxbrowse.base import atomic
from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.text import count
from mxbrowse.export.files import safe_name
from mxbrowse.ui.actions.desk import Desk
from mxbrowse.ui.render.lines import Target
from mxbrowse.ui.render.menus import Choice
from mxbrowse.ui.widgets.dialog import Menu, Question
from mxbrowse.ui.widgets.latest import in_thread

Write = Callable[[BinaryIO], object]
_FORMATS = ("markdown", "csv", "jsonl", "mbox")


async def export_threads(desk: Desk) -> None:
    archive, thread, results = desk.archive, desk.thread, desk.listing.results
    scopes = {"results": (f"The results ({count(len(results), 'thread')})", "threads", results)} if results else {}
    if thread:
        name = safe_name(thread.key.replace(":", "-"))
        scopes = {"thread": ("This thread", name, archive.search().only({thread.key}))} | scopes

    async def chosen(target: Target) -> None:
        scope, format = target.value.split()
        _, name, threads = scopes[scope]
        _ask_where(desk, f"{name}.{export.FORMATS[format].extension}", partial(export.write, format, archive, threads))

    choices = [
        Choice(Target("choice", f"{scope} {format}", f"{label} as {export.FORMATS[format].title}"))
        for scope, (label, _, _) in scopes.items()
        for format in _FORMATS
    ]
    if choices:
        desk.ask(
            Menu("Export, while indexing is not finished" if desk.live.status.indexing else "Export", choices), chosen
        )


def save_attachment(desk: Desk, place: str) -> None:
    """`place` is the mail's position in the thread and the attachment's in the mail, as `2:0`."""
    mail, at = map(int, place.split(":"))
    mails = desk.reader.shown.context.thread.mails if desk.reader.shown else ()
    for name, content in desk.archive.attachments(mails[mail])[at : at + 1] if mail < len(mails) else ():
        _ask_where(desk, safe_name(name), partial(_put, content))


def _put(content: bytes, out: BinaryIO) -> None:
    out.write(content)


def _ask_where(desk: Desk, name: str, write: Write) -> None:
    async def answered(answer: Target) -> None:
        text = answer.value
        try:
            path = Path(text).expanduser()
            path = path / name if path.is_dir() else path
            refused, exists = desk.archive.holds(path), path.exists()
        except (OSError, RuntimeError) as error:
            desk.say(f"{text}: {reason(error) if isinstance(error, OSError) else 'no such home folder'}", "problem")
            return

        async def confirmed(target: Target) -> None:
            if target.value == "yes":
                desk.panes.run_worker(_save(desk, path, write))

        if refused:
            desk.say(f"{path} is part of the open archive, which is never written to", "problem")
        elif exists:
            choices = [Choice(Target("choice", "no", "Keep it")), Choice(Target("choice", "yes", "Overwrite it"))]
            desk.ask(Menu(f"{path.name} exists", choices), confirmed)
        else:
            desk.panes.run_worker(_save(desk, path, write))

    desk.ask(Question("Save as", name, "save"), answered)


async def _save(desk: Desk, path: Path, write: Write) -> None:
    slow = desk.panes.set_timer(0.5, lambda: desk.say(f"Writing {path}…"))
    try:
        await in_thread(partial(atomic.write, path, write))
        desk.say(f"Saved {path.absolute()}")
    except OSError as error:
        desk.say(f"{path}: {reason(error)}", "problem")
    except ArchiveError as error:
        desk.say(f"Not saved: {error}", "problem")
    finally:
        slow.stop()
