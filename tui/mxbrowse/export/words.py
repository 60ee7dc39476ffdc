"""The words that the Markdown and HTML exports share."""

from datetime import datetime

from mxbrowse.model import Commit, Event, Summary, Thread, ThreadKind
from mxbrowse.presentation import wording

KINDS: dict[ThreadKind, str] = {
    "pr": "pull request", "issue": "issue", "discussion": "discussion", "patch": "patch series", "commit": "commit",
    "mail": "mail",
}  # fmt: skip


def state(thread: Thread | Summary) -> str | None:
    return "superseded" if thread.superseded else None if thread.state == "unknown" else thread.state


def moment(date: datetime | None) -> str | None:
    return f"{date:%Y-%m-%d %H:%M} UTC" if date else None


def notes(thread: Thread, event: Event) -> list[str]:
    return list(filter(None, [wording.version(thread, event), *wording.flags(event)]))


def commit_label(commit: Commit) -> str:
    part = f"{commit.part[0]}/{commit.part[1]}" if commit.part and commit.part[1] > 1 else None
    return " ".join(filter(None, (part, commit.sha and commit.sha[:7])))
