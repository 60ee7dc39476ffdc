"""A JSON object for each thread. The keys are a contract: see docs/scripting.md."""

from typing import BinaryIO

import msgspec

from mxbrowse.archive import Results
from mxbrowse.model import Thread

_THREAD = (
    "key",
    "kind",
    "repo",
    "number",
    "title",
    "author",
    "state",
    "url",
    "created",
    "updated",
    "messages",
    "participants",
)
_EVENT = (
    "kind", "id", "author", "date", "body", "earlier", "url", "truncated", "edited", "removed",
    "path", "line", "hunk", "discussion", "action", "message_id", "address",
)  # fmt: skip
_COMMIT = ("sha", "subject", "author", "branch", "role", "link", "evidence", "trailers")


def _fields(record: object, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}


def as_json(thread: Thread) -> dict[str, object]:
    events = [
        _fields(event, _EVENT) | {"attachments": [_fields(file, ("name", "size")) for file in event.attachments]}
        for event in thread.events
    ]
    return _fields(thread, _THREAD) | {
        "events": events,
        "commits": [_fields(commit, _COMMIT) for commit in thread.commits],
        "related": [_fields(related, ("key", "relation", "title")) for related in thread.related],
    }


def write(results: Results, out: BinaryIO) -> None:
    for thread in results.threads():
        out.write(msgspec.json.encode(as_json(thread)) + b"\n")
