"""The order in which a conversation is read."""

from collections.abc import Iterator

from mxbrowse.model.records import Event, Thread


def in_reply_order(thread: Thread) -> Iterator[tuple[Event, int, str | None]]:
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
