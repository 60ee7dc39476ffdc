"""The Commits tab: what was proposed and what landed, each with the evidence that links it."""

from mxbrowse.model import Commit
from mxbrowse.ui.render import hunks, prose
from mxbrowse.ui.render.context import Context
from mxbrowse.ui.render.lines import Span, Target, joined
from mxbrowse.ui.render.page import Block, fold_block, gap, notice, paragraph, person, spaced

_ROLE_STYLES = {"landed": "merged", "proposed": "open", "mentioned": "muted"}
_INDENT = [Span("  ")]


def page(context: Context) -> list[Block]:
    thread = context.thread
    several = sum(commit.sha is not None or commit.diff is not None for commit in thread.commits) > 3
    if blocks := spaced(_commit(context, at, commit, several=several) for at, commit in enumerate(thread.commits)):
        return blocks
    if thread.kind == "pr":
        return notice(
            "No linked commit",
            f"No commit in this archive names {thread.label or f'#{thread.number}'}. "
            "Open the project's commit list with it, or give a clone with --git.",
        )
    return notice("No commits", "No mail of this thread offers a commit, and no commit names it.")


def _commit(context: Context, at: int, commit: Commit, *, several: bool) -> list[Block]:
    """Of `several`, each starts folded."""
    key = ("commit", at)
    folded = context.folded(key, at_first=several)
    commit = commit if folded else context.detail(commit)
    target = Target("thread", commit.thread, commit.subject) if commit.thread else None
    blocks = _summary(commit, target)
    said = [] if folded or not commit.message else [gap(), *prose.blocks(context, key, commit.message)]
    if said and commit.trailers:
        said.append(gap())
    for name, _, value in (line.partition(": ") for line in commit.trailers):
        style = "muted" if name.startswith(("Signed", "Cc")) else "good"
        said.append(paragraph(Span(f"{name}: ", style), Span(value), hang=2))
    blocks += [block.behind(_INDENT) for block in said]
    if folded and (commit.diff or commit.message or commit.link):
        blocks.append(fold_block("message and diff", key, f"{commit.message}\n{commit.diff or ''}").behind(_INDENT))
    blocks[0].stop = True
    for block in blocks:
        block.target, block.fold = target, block.fold or key
    if commit.diff and not folded:
        blocks += hunks.diff(context, key, commit.diff)
    for block in blocks:
        block.commit = commit
    return blocks


def _summary(commit: Commit, target: Target | None) -> list[Block]:
    title = [
        Span(f"{commit.part[0]}/{commit.part[1]} " if commit.part else "" if commit.sha else "• ", "strong accent"),
        Span(f"{commit.sha[:7]} " if commit.sha else "", "strong warning"),
        Span(commit.subject, "strong link" if target else "strong", target),
        Span("…" if commit.truncated and not commit.subject.endswith(("...", "…")) else "", "warning"),
    ]
    facts = [
        Span(commit.role, _ROLE_STYLES[commit.role]),
        person(commit.author) if commit.author else None,
        Span(commit.branch or "", "muted"),
    ]
    spans = joined(facts)
    if files := commit.files:
        spans += [Span("  "), *hunks.tally(sum(file.added for file in files), sum(file.deleted for file in files))]
    blocks = [paragraph(*title, hang=2), paragraph(*spans).behind(_INDENT)]
    if commit.link:
        link = Span(f"{commit.link} link: ", "good" if commit.link == "exact" else "warning")
        blocks.append(paragraph(link, Span(commit.evidence or "", "muted")).behind(_INDENT))
    return blocks
