"""A readable review: the conversation, then the discussions by file, then the commits."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from mxbrowse.archive import Archive, Results
from mxbrowse.model import Commit, Event, Thread
from mxbrowse.model.wording import action, flags
from mxbrowse.threads import discussions

_SPECIAL = re.compile(r"[\\`*<\[\]|]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_TAG_OR_CODE = re.compile(r"(\\.|(?<!`)(`++)[^`\n]++\2(?!`))|<(?=[A-Za-z/!?])(?!https?://)|!(?=\[)")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")


def write(archive: Archive, results: Results, out: BinaryIO) -> None:
    for thread in results.threads():
        out.write(("\n\n".join(_thread(thread, archive)) + "\n\n").encode())


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _quoted(markdown: str) -> str:
    """A comment as a quotation, which ends any fence it left open. Its HTML and images are shown, and not run."""
    lines, fence, indent = [], "", ""
    for line in markdown.split("\n"):
        if line.strip() and not line.startswith(indent):  # an indented fence ends with the list item that holds it
            fence = indent = ""
        marker = _FENCE.match(line) if line.lstrip().startswith(("```", "~~~")) else None
        if fence:
            if marker and marker[1].startswith(fence) and not marker[2].strip():
                fence = indent = ""
        elif marker:
            fence, indent = marker[1], line[: marker.start(1)]
        else:
            line = _TAG_OR_CODE.sub(lambda found: found[0] if found[1] else f"\\{found[0]}", line)
        lines.append(f"> {line}".rstrip())
    return "\n".join(lines)


def _thread(thread: Thread, archive: Archive) -> Iterator[str]:
    yield f"# {'' if thread.number is None else f'#{thread.number} '}{_plain(thread.title)}"
    facts = (
        thread.repo,
        thread.kind,
        thread.state != "unknown" and thread.state,
        thread.author and f"by {thread.author}",
    )
    yield " · ".join([*(_plain(fact) for fact in facts if fact), *([f"<{thread.url}>"] if thread.url else [])])
    yield from (f"See {_plain(f'{other.key} {other.title} ({other.relation})')}" for other in thread.related)
    if talk := [event for event in thread.events if event.kind != "review"]:
        yield "## Conversation"
        yield from (part for event in talk for part in _event(event))
    if files := discussions.by_file(thread.events):
        yield "## Files"
    for path, groups in files.items():
        yield f"### {_plain(path or 'File unknown')}"
        for comments in groups:
            if hunk := discussions.fullest(comments).hunk:
                yield _fenced(hunk, "diff")
            yield from (part for event in comments for part in _event(event))
    if thread.commits:
        yield "## Commits"
        yield from (part for commit in thread.commits for part in _commit(archive.detail(commit)))


def _event(event: Event) -> Iterator[str]:
    when = f"{event.date:%Y-%m-%d %H:%M} UTC" if event.date else None
    facts = [f"**{_plain(event.author or 'unknown')}** {_plain(action(event))}".rstrip(), when, *flags(event)]
    yield " · ".join(filter(None, [*facts, event.id and event.url and f"<{event.url}>"]))
    if event.body:
        yield _quoted(event.body) if event.markdown else _fenced(event.body, "text")
    if event.truncated:
        yield "*… cut by the digest*"
    yield from (f"Attached: {_plain(file.name)} ({file.size:,} bytes)" for file in event.attachments)


def _commit(commit: Commit) -> Iterator[str]:
    yield f"### {f'{commit.sha[:7]} ' if commit.sha else ''}{_plain(commit.subject)}{'…' * commit.truncated}"
    facts = (commit.role, commit.author, commit.branch, commit.link and f"{commit.link}: {commit.evidence}")
    yield " · ".join(_plain(fact) for fact in facts if fact)
    if said := "\n\n".join(filter(None, (commit.message, "\n".join(commit.trailers)))):
        yield _fenced(said, "text")
    if commit.diff:
        yield _fenced(commit.diff, "diff")
