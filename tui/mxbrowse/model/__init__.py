"""What an archive holds, whichever system sent it."""

from mxbrowse.model.records import (
    Attachment,
    Commit,
    Event,
    EventKind,
    Link,
    Mail,
    Message,
    Origin,
    Record,
    Related,
    Role,
    State,
    Summary,
    Thread,
    ThreadKind,
)

__all__ = [
    "Attachment",
    "Commit",
    "Event",
    "EventKind",
    "Link",
    "Mail",
    "Message",
    "Origin",
    "Record",
    "Related",
    "Role",
    "State",
    "Summary",
    "Thread",
    "ThreadKind",
]
