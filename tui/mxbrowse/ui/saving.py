"""Asks what to export and where, and writes it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from mxbrowse import export
from mxbrowse.archive import Results
from mxbrowse.base import atomic
from mxbrowse.base.errors import ArchiveError, reason
from mxbrowse.base.text import count
from mxbrowse.export import files
from mxbrowse.model import Summary
from mxbrowse.ui.dialogs import Question, picker
from mxbrowse.ui.latest import in_thread
from mxbrowse.ui.render.lines import Target

if TYPE_CHECKING:
    from mxbrowse.ui.app import Browser

Write = Callable[[BinaryIO], object]
_FORMATS = {"markdown": "Markdown", "csv": "CSV", "jsonl": "JSON Lines", "mbox": "mbox"}


async def export_threads(app: "Browser", thread: Summary | None, results: Results) -> None:
    archive = app.live.archive
    scopes = {"results": (f"The results ({count(len(results), 'thread')})", "threads", results)} if results else {}
    if thread:
        name = files.safe_name(thread.key.replace(":", "-"))
        scopes = {"thread": ("This thread", name, archive.search().only({thread.key}))} | scopes

    async def chosen(target: Target) -> None:
        scope, format = target.value.split()
        _, name, threads = scopes[scope]
        extension = export.FORMATS[format].extension
        await ask_where(app, f"{name}.{extension}", partial(export.write, format, archive, threads))

    choices = [
        Target("choice", f"{scope} {format}", f"{label} as {spelled}")
        for scope, (label, _, _) in scopes.items()
        for format, spelled in _FORMATS.items()
    ]
    if choices:
        await app.push_screen(
            picker("Export, while indexing is not finished" if app.live.status.indexing else "Export", choices, chosen)
        )


async def ask_where(app: "Browser", name: str, write: Write) -> None:
    async def answered(text: str) -> None:
        try:
            path = Path(text).expanduser()
            path = path / name if path.is_dir() else path
            refused, exists = app.live.archive.holds(path), path.exists()
        except (OSError, RuntimeError) as error:
            app.say(f"{text}: {reason(error) if isinstance(error, OSError) else 'no such home folder'}", problem=True)
            return

        async def confirmed(target: Target) -> None:
            if target.value == "yes":
                app.run_worker(_save(app, path, write))

        if refused:
            app.say(f"{path} is part of the open archive, which is never written to", problem=True)
        elif exists:
            choices = [Target("choice", "no", "Keep it"), Target("choice", "yes", "Overwrite it")]
            await app.push_screen(picker(f"{path.name} exists", choices, confirmed))
        else:
            app.run_worker(_save(app, path, write))

    await app.push_screen(Question("Save as", name, answered))


async def _save(app: "Browser", path: Path, write: Write) -> None:
    slow = app.set_timer(0.5, lambda: app.say(f"Writing {path}…"))
    try:
        await in_thread(partial(atomic.write, path, write))
        app.say(f"Saved {path.absolute()}")
    except OSError as error:
        app.say(f"{path}: {reason(error)}", problem=True)
    except ArchiveError as error:
        app.say(f"Not saved: {error}", problem=True)
    finally:
        slow.stop()
