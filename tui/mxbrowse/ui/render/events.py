"""Draws one event, or one discussion with its hunk."""

from collections.abc import Hashable, Sequence

from mxbrowse.base.text import count, one_line
from mxbrowse.model import Event, wording
from mxbrowse.threads import discussions
from mxbrowse.ui.render import hunks, prose
from mxbrowse.ui.render.lines import Line, Span, Target, clipped, joined, spread, width_of, wrapped
from mxbrowse.ui.render.page import Block, Context, fold_block, gap, moment, paragraph, person

# GitHub's own limit on a comment. Anything longer is not Markdown that someone wrote, and is slow to parse.
_LONGEST_MARKDOWN = 66_000
_CHANGES = {"merged": ("◆", "merged"), "closed": ("✕", "closed"), "reopened": ("○", "open"), "opened": ("○", "open")}
_VERDICTS = {"approve": "good", "request_changes": "bad"}


def event(context: Context, event: Event, *, answers: str | None = None) -> list[Block]:
    """`answers` is the author of the mail that this one replies to."""
    key = ("event", event.mails, event.id, event.path, event.line, event.body[:40], event.kind)
    wordless = not (event.body or event.truncated or event.attachments or event.removed)
    repeats = event.kind == "reopened" and any(
        e.kind == "opened" and e.body == event.body for e in context.thread.events
    )
    if repeats or (wordless and event.kind != "opened" and wording.action(event)):
        blocks = _change(context, event, key)
    else:
        blocks = _comment(context, event, key, answers)
    blocks[0].stop = True
    for block in blocks:
        block.event, block.url = event, event.url
    return blocks


def _stance(event: Event) -> str:
    return event.verdict.stance if event.verdict else ""


def _stamp(context: Context, event: Event) -> list[Span]:
    new = [Span("● new  ", "strong accent")] if context.is_unread(event) else []
    return [*new, Span(moment(event.date), "faint")]


def _headline(left: list[Span], right: list[Span], width: int) -> list[Line]:
    if width_of(left) + width_of(right) < width:
        return [Line(spread(left, right, width))]
    return wrapped([*left, Span("  "), *right], width)


def _change(context: Context, event: Event, key: Hashable) -> list[Block]:
    glyph, style = _CHANGES.get(event.kind, ("✓" if _stance(event) == "approve" else "·", ""))
    style = style or _VERDICTS.get(_stance(event), "muted")
    said = [Span(f"{glyph} ", style), person(event.author), Span(f" {wording.action(event)}", style)]
    blocks = [Block(lambda width: _headline(said, _stamp(context, event), width), "".join(span.text for span in said))]
    if event.diff and context.folded(key, at_first=True):
        blocks.append(fold_block("the diff that came with it", key, event.diff).behind([Span("  ")]))
    elif event.diff:
        blocks += hunks.diff(context, key, event.diff)
    blocks[0].fold = key if event.diff else None
    return blocks


def _comment(context: Context, event: Event, key: Hashable, answers: str | None) -> list[Block]:
    bot, own = context.is_bot(event.author), event.author is not None and event.author == context.thread.author
    long = event.body.count("\n") > 1 or len(event.body) > 200
    folded = context.folded(key, at_first=(bot and long and event.kind not in ("opened", "push")) or event.removed)
    facts = [
        person(event.author),
        Span(f"↳ {answers}" if answers else "", "muted"),
        Span(wording.action(event), _VERDICTS.get(_stance(event), "muted")),
        Span("bot" if bot else "author" if own and event.kind in ("comment", "review") else "", "muted"),
        *(Span(flag, "warning") for flag in wording.flags(event)),
        Span("from a digest" if event.snippet and not event.truncated else "", "faint"),
    ]
    blocks = [Block(lambda width: _headline(joined(facts), _stamp(context, event), width), event.author or "")]
    blocks += [_preview(event, key)] if folded and event.body else _body(context, event, key)
    for at, file in enumerate(event.attachments):
        target = Target("attachment", f"{event.mails[0]}:{at}", f"Save {file.name}")
        blocks.append(
            paragraph(
                Span("⎘ ", "accent"), Span(file.name, "link", target), Span(f"  {count(file.size, 'byte')}", "muted")
            )
        )
    bar = [Span("┃ ", "accent" if own else "faint" if bot else "rule")]
    for block in blocks:
        block.fold = block.fold or key
    return [block.behind(bar) for block in blocks]


def _preview(event: Event, key: Hashable) -> Block:
    def draw(width: int) -> list[Line]:
        first = one_line(event.body[:400].strip().partition("\n")[0].replace("**", "").lstrip("# "))
        if event.markdown and ":" in first:
            from mxbrowse.ui.render.markdown import with_emoji

            first = with_emoji(first)
        more = Span(f"  {count(event.body.count(chr(10)) + 1, 'line')}", "fold")
        return [Line([*clipped([Span("▸ ", "fold"), Span(first, "muted")], width - len(more.text)), more], fold=key)]

    return Block(draw, event.body, fold=key, hidden_by=key)


def _body(context: Context, event: Event, key: Hashable) -> list[Block]:
    if not event.body:
        nothing = "No description." if event.kind == "opened" else "No text."
        blocks = [] if event.truncated or event.attachments else [paragraph(Span(nothing, "faint emphasis"))]
    elif event.markdown and len(event.body) <= _LONGEST_MARKDOWN:
        parts = (key, "long parts")
        folded = context.folded(parts, at_first=True)

        def draw(width: int) -> list[Line]:
            from mxbrowse.ui.render.markdown import Markdown

            return Markdown(event.body, context.resolve, parts, folded, event.path, event.hunk).draw(width)

        size = min(event.body.count("\n") + 1 + len(event.body) // 120, 60)
        blocks = [Block(draw, event.body, size, hidden_by=parts if folded else None)]
    else:
        blocks = prose.blocks(context, key, event.body)
    if event.truncated:
        what = "… cut by the digest" + ("" if event.body else ", before the text begins")
        blocks.append(paragraph(Span(what, "warning emphasis")))
    return blocks


def discussion_notes(context: Context, comments: Sequence[Event]) -> list[Span]:
    guessed = len(comments) > 1 and any(comment.snippet for comment in comments)
    waiting = discussions.awaits_author(context.thread, comments)
    return joined(
        [Span("grouping is a guess" * guessed, "muted emphasis"), Span("◷ awaits the author" * waiting, "warning")]
    )


def discussion(context: Context, comments: Sequence[Event], hunk_lines: int) -> list[Block]:
    """The hunk once, and the comments beneath it."""
    fullest, blocks = discussions.fullest(comments), []
    if fullest.hunk:
        blocks = hunks.hunk(context, ("hunk", fullest.discussion), fullest.hunk, fullest.path, fullest.line, hunk_lines)
    for block in blocks:
        block.event, block.url = comments[0], comments[0].url
    for at, comment in enumerate(comments):
        blocks += [gap()] * bool(at) + event(context, comment)
    return blocks
