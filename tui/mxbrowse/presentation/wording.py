"""The words for a thread or an event that the screen and the exports share."""

from mxbrowse.model import Event, Summary, Thread

_ACTIONS = {"opened": "opened", "closed": "closed", "merged": "merged", "reopened": "reopened", "push": "pushed"}
_STANCES = {"approve": "approved", "request_changes": "requested changes", "comment": "reviewed"}


def label(thread: Thread | Summary) -> str:
    """What stands before a title."""
    return thread.label or ("" if thread.number is None else f"#{thread.number}")


def action(event: Event) -> str:
    """What was done. A verdict adds its label and score, unless the words have them: "approved, Code-Review +2"."""
    said, verdict = event.action or _ACTIONS.get(event.kind, ""), event.verdict
    if verdict is None:
        return said
    label = "" if not verdict.label or verdict.label.lower() in said.lower() else verdict.label
    score = "" if verdict.score is None or f"{verdict.score:+}" in said else f"{verdict.score:+}"
    vote = f"{label} {score}".strip()
    return ", ".join(filter(None, [said, vote])) or _STANCES[verdict.stance]


def version(thread: Thread, event: Event) -> str:
    """Which version a comment is about, where its thread has seen several: "on v2"."""
    several = len(thread.revisions) > 1 or (event.revision or 0) > 1
    if event.revision is None or event.kind in ("opened", "push") or thread.kind == "patch" or not several:
        return ""
    label = next((own.label for own in thread.revisions if own.number == event.revision), None)
    return f"on {label or f'v{event.revision}'}"


def flags(event: Event) -> list[str]:
    marks = {"edited": event.edited, "removed": event.removed, "fetched": event.fetched}
    marks["file inferred"] = event.inferred
    return [word for word, applies in marks.items() if applies]
