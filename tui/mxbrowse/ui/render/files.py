"""The Files tab: the whole change, with each discussion under its line."""

from mxbrowse.base.text import count
from mxbrowse.threads.discussions import by_file
from mxbrowse.ui.render import discussions, hunks
from mxbrowse.ui.render.lines import Span, joined
from mxbrowse.ui.render.page import Block, Context, notice, spaced


def total(context: Context) -> int:
    thread = context.thread
    return len({*by_file(thread.events), *(file.path for commit in thread.commits for file in commit.files or ())})


def page(context: Context) -> list[Block]:
    thread, parts = context.thread, []
    for path, groups in by_file(thread.events).items():
        key, comments = ("file", path), [comment for group in groups for comment in group]
        folded = context.folded(key, at_first=False)
        waiting = sum(discussions.waits(context, group) for group in groups)
        note = joined(
            [Span(f"◷ {waiting} waiting" if waiting else "", "warning"), Span(count(len(comments), "comment"), "muted")]
        )
        heading = hunks.heading(
            path or discussions.UNKNOWN_FILE, note, key, folded=folded, hidden=discussions.texts(comments)
        )
        heading.event, heading.url = comments[0], comments[0].url
        framed = [] if folded else spaced(discussions.framed(context, group, hunk_lines=10) for group in groups)
        parts.append([heading, *framed])
    for commit in [] if parts else thread.commits:
        parts.append(hunks.diff(context, ("files", commit.sha), commit.diff or "")[1:])
    return spaced(parts) or notice("No files", "The mail holds no diff, and no comment on a line.")
