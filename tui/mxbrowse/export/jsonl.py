"""A JSON object for each thread. The keys are a contract: see docs/scripting.md."""

from typing import BinaryIO

import msgspec

from mxbrowse.archive import Results
from mxbrowse.model import Commit, Event, Revision, Thread, diffs

_THREAD = (
    "key", "kind", "repo", "number", "title", "author", "state", "url", "created", "updated", "messages",
    "participants", "label", "superseded",
)  # fmt: skip
_EVENT = (
    "kind", "id", "author", "date", "body", "earlier", "url", "truncated", "edited", "removed",
    "path", "line", "hunk", "discussion", "action", "message_id", "address", "revision", "inferred", "fetched",
    "subject",
)  # fmt: skip
_COMMIT = ("sha", "subject", "author", "branch", "role", "link", "evidence", "trailers", "part")
_REVISION = ("number", "label", "date", "author", "base")


def _fields(record: object, names: tuple[str, ...]) -> dict[str, object]:
    return {name: getattr(record, name) for name in names}


def _event(event: Event) -> dict[str, object]:
    return _fields(event, _EVENT) | {
        "verdict": event.verdict and _fields(event.verdict, ("stance", "label", "score")),
        "attachments": [_fields(file, ("name", "size")) for file in event.attachments],
    }


def _commit(commit: Commit) -> dict[str, object]:
    files = commit.files if commit.files is not None or not commit.diff else diffs.changes(commit.diff)
    listed = None if files is None else [_fields(file, ("path", "added", "deleted")) for file in files]
    return _fields(commit, _COMMIT) | {"files": listed}


def _revision(revision: Revision) -> dict[str, object]:
    return _fields(revision, _REVISION) | {"commits": [_fields(c, ("sha", "subject")) for c in revision.commits]}


def as_json(thread: Thread) -> dict[str, object]:
    return _fields(thread, _THREAD) | {
        "events": list(map(_event, thread.events)),
        "commits": list(map(_commit, thread.commits)),
        "revisions": list(map(_revision, thread.revisions)),
        "related": [_fields(related, ("key", "relation", "title")) for related in thread.related],
    }


def write(results: Results, out: BinaryIO) -> None:
    for thread in results.threads():
        out.write(msgspec.json.encode(as_json(thread)) + b"\n")
