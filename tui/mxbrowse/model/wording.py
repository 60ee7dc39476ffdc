"""The words for an event that the screen and the Markdown export share."""

from mxbrowse.model import Event

_ACTIONS = {"opened": "opened", "closed": "closed", "merged": "merged", "reopened": "reopened", "push": "pushed"}


def action(event: Event) -> str:
    return event.action or _ACTIONS.get(event.kind, "")


def flags(event: Event) -> list[str]:
    return [word for word, applies in (("edited", event.edited), ("removed", event.removed)) if applies]
