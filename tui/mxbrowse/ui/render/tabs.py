"""The reader's three pages: Conversation, Files and Commits."""

from collections.abc import Iterator

from msgspec.structs import replace

from mxbrowse.base import limits
from mxbrowse.base.text import count
from mxbrowse.model import Commit, Event, Thread, diffs
from mxbrowse.threads import discussions
from mxbrowse.ui.render import events, hunks, prose
from mxbrowse.ui.render.lines import Span, Target, joined
from mxbrowse.ui.render.page import Block, Context, fold_block, gap, notice, paragraph, person

NAMES = ("Conversation", "Files", "Commits")
_UNKNOWN_FILE = "file unknown"
_ROLE_STYLES = {"landed": "merged", "proposed": "open", "mentioned": "muted"}
_INDENT = [Span("  ")]


def counts(thread: Thread) -> tuple[int, int, int]:
    said = sum(bool(event.body or event.truncated) for event in thread.events) or len(thread.events)
    files = len(discussions.by_file(thread.events)) or sum(len(diffs.files(c.diff or "")) for c in _own_diffs(thread))
    return said, files, len(thread.commits)


def _own_diffs(thread: Thread) -> list[Commit]:
    return [commit for commit in thread.commits if commit.diff] if thread.kind == "commit" else []


def page(context: Context, tab: int) -> list[Block]:
    return (conversation, files, commits)[tab](context)


def conversation(context: Context) -> list[Block]:
    thread = context.thread
    blocks = _related(thread)
    groups = discussions.grouped(thread.events)
    # A described commit says all that its push does.
    described = thread.kind == "commit" and len(thread.commits) == 1 and not thread.commits[0].truncated
    for event, depth, answers in _in_reply_order(thread):
        if event.discussion is None:
            part = (
                _push(context, event)
                if described and event.kind == "push"
                else events.event(context, event, answers=answers)
            )
        elif comments := groups.pop(event.discussion, None):
            key = ("discussion", event.discussion)
            folded = context.folded(key, at_first=False)
            note = events.discussion_notes(context, comments)
            part = [
                hunks.heading(
                    event.path or _UNKNOWN_FILE, note, key, folded=folded, hidden=_texts(comments) if folded else ""
                )
            ]
            part[0].event, part[0].url = event, event.url
            part += [] if folded else events.discussion(context, comments, hunk_lines=4)
        else:
            continue
        indent = [Span("  " * min(depth, limits.REPLY_DEPTH))]
        blocks += [gap()] * bool(blocks) + ([block.behind(indent) for block in part] if depth else part)
    return [*blocks, gap(), *commits(context)] if described else blocks


def _push(context: Context, event: Event) -> list[Block]:
    return events.event(context, replace(event, body="", truncated=False))


def _texts(comments: list[Event]) -> str:
    return "\n".join(comment.body for comment in comments)


def _related(thread: Thread) -> list[Block]:
    blocks = []
    for other in thread.related:
        name = f"#{other.key.partition('#')[2]} " if "#" in other.key else ""
        target = Target("thread", other.key, name + other.title)
        block = paragraph(
            Span("→ ", "accent"), Span(target.label, "link", target), Span(f"  {other.relation}", "muted"), hang=2
        )
        block.target, block.stop = target, True
        blocks.append(block)
    return blocks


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


def files(context: Context) -> list[Block]:
    thread, blocks = context.thread, []
    for path, groups in discussions.by_file(thread.events).items():
        key, comments = ("file", path), [comment for group in groups for comment in group]
        folded = context.folded(key, at_first=False)
        waiting = sum(discussions.awaits_author(thread, group) for group in groups)
        note = joined(
            [Span(f"◷ {waiting} waiting" if waiting else "", "warning"), Span(count(len(comments), "comment"), "muted")]
        )
        blocks += [
            gap(),
            hunks.heading(path or _UNKNOWN_FILE, note, key, folded=folded, hidden=_texts(comments) if folded else ""),
        ]
        blocks[-1].event, blocks[-1].url = comments[0], comments[0].url
        for at, group in enumerate([] if folded else groups):
            notes = events.discussion_notes(context, group)
            blocks += [gap()] * bool(at) + events.discussion(context, group, hunk_lines=10)
            blocks += [paragraph(*notes)] if notes else []
    for commit in [] if blocks else _own_diffs(thread):
        blocks += hunks.diff(context, ("files", commit.sha), commit.diff or "")
    if blocks:
        return blocks[1:]
    if thread.kind in ("pr", "patch"):
        hint = " Its diffs are under Commits." if any(commit.diff for commit in thread.commits) else ""
        return notice("No review comments", f"Nobody commented on a line of this change in this archive's mail.{hint}")
    if thread.kind == "commit":
        return notice("No files", "The mail about this commit holds no diff.")
    return notice("No files", "Only pull requests and patches have comments on files.")


def commits(context: Context) -> list[Block]:
    thread = context.thread
    blocks = [block for at, commit in enumerate(thread.commits) for block in (gap(), *_commit(context, at, commit))]
    if blocks:
        return blocks[1:]
    if thread.kind == "pr":
        return notice(
            "No linked commit",
            f"No commit in this archive names #{thread.number}. "
            "Open the project's commit list with it, or give a clone with --git.",
        )
    return notice("No commits", "No mail of this thread offers a commit, and no commit names it.")


def _commit(context: Context, at: int, commit: Commit) -> list[Block]:
    key = ("commit", at)
    several = sum(other.sha is not None or other.diff is not None for other in context.thread.commits) > 3
    folded = context.folded(key, at_first=several)
    commit = commit if folded else context.detail(commit)
    target = Target("thread", commit.thread, commit.subject) if commit.thread else None
    title = [
        Span(f"{commit.sha[:7]} " if commit.sha else "• ", "strong warning"),
        Span(commit.subject, "strong link" if target else "strong", target),
    ]
    facts = [
        Span(commit.role, _ROLE_STYLES[commit.role]),
        person(commit.author) if commit.author else None,
        Span(commit.branch or "", "muted"),
    ]
    blocks = [
        paragraph(*title, Span("… cut short" * commit.truncated, "warning emphasis"), hang=2),
        paragraph(*joined(facts)).behind(_INDENT),
    ]
    if commit.link:
        why = (
            Span(f"{commit.link} link: ", "good" if commit.link == "exact" else "warning"),
            Span(commit.evidence or "", "muted"),
        )
        blocks.append(paragraph(*why).behind(_INDENT))
    said = [] if folded or not commit.message else [gap(), *prose.blocks(context, key, commit.message)]
    trailers = [line.partition(": ") for line in commit.trailers]
    said += [gap()] * bool(said and trailers)
    said += [
        paragraph(Span(f"{name}: ", "muted" if name.startswith(("Signed", "Cc")) else "good"), Span(value), hang=2)
        for name, _, value in trailers
    ]
    blocks += [block.behind(_INDENT) for block in said]
    if folded and (commit.diff or commit.message or commit.link):
        blocks.append(fold_block("message and diff", key, f"{commit.message}\n{commit.diff or ''}").behind(_INDENT))
    blocks[0].stop = True
    for block in blocks:
        block.target, block.fold = target, block.fold or key
    blocks += hunks.diff(context, key, commit.diff) if commit.diff and not folded else []
    for block in blocks:
        block.url = commit.url
    return blocks
