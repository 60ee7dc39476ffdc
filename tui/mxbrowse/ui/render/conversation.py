"""The Conversation tab: every event in order, with each discussion where it began."""

from collections.abc import Iterator

from msgspec.structs import replace

from mxbrowse.base import limits
from mxbrowse.model import Event, Related, Thread
from mxbrowse.threads.discussions import grouped
from mxbrowse.ui.render import commits, discussions, events
from mxbrowse.ui.render.lines import Span, Target
from mxbrowse.ui.render.page import Block, Context, paragraph, spaced


def page(context: Context) -> list[Block]:
    thread = context.thread
    parts = [[*(_related(context, other) for other in thread.related), *events.cut_note(context, list(thread.events))]]
    groups = grouped(thread.events)
    # A described commit says all that its push does.
    described = thread.kind == "commit" and len(thread.commits) == 1 and not thread.commits[0].truncated
    for event, depth, answers in _in_reply_order(thread):
        if event.discussion is not None:
            comments = groups.pop(event.discussion, None)
            part = discussions.headed(context, comments) if comments else []
        elif described and event.kind == "push":
            part = events.event(context, replace(event, body="", truncated=False))
        else:
            part = events.event(context, event, answers=answers)
        indent = [Span("  " * min(depth, limits.REPLY_DEPTH))]
        parts.append([block.behind(indent) for block in part] if depth else part)
    return spaced([*parts, commits.page(context) if described else []])


def _related(context: Context, other: Related) -> Block:
    target = context.resolve(other.key) or Target("thread", other.key, other.title)
    block = paragraph(
        Span("→ ", "accent"), Span(f"{other.relation}  ", "muted"), Span(target.label, "link", target), hang=2
    )
    block.target, block.stop = target, True
    return block


def _in_reply_order(thread: Thread) -> Iterator[tuple[Event, int, str | None]]:
    """Each event with its depth and the author it answers. Mail comes as a tree; a forge's events come flat."""
    if thread.kind not in ("mail", "patch"):
        yield from ((event, 0, None) for event in thread.events)
        return
    by_mail: dict[int, list[Event]] = {}
    for event in thread.events:
        by_mail.setdefault(event.mails[0], []).append(event)
    children: dict[int | None, list[int]] = {}
    for mail, (first, *_) in by_mail.items():
        parent = thread.mails[mail].parent
        children.setdefault(parent if parent in by_mail and first.kind != "push" else None, []).append(mail)
    pending = [(mail, 0) for mail in reversed(children.get(None, []))]
    while pending:
        mail, depth = pending.pop()
        parent = thread.mails[mail].parent
        answers = by_mail[parent][0].author if depth and parent is not None else None
        yield from ((event, depth, answers) for event in by_mail[mail])
        pending += [(child, depth + 1) for child in reversed(children.get(mail, []))]
