"""A squash commit's message, pasted as text: each bullet was once a commit."""

import re

from msgspec.structs import replace

from mxbrowse.base.text import one_line
from mxbrowse.dialects import commits
from mxbrowse.dialects.protocol import Dialect
from mxbrowse.model import Commit, Event, Message
from mxbrowse.model.notes import Reading

_NUMBER = re.compile(r"#(\d{1,12})\b")


def read(message: Message) -> Reading | None:
    if message.form != "log":
        return None
    heading, *bullets = f"\n{message.text}".split("\n* ")
    offered = tuple(map(_commit, bullets))
    people = {commits.person(line.partition(": ")[2]) for commit in offered for line in commit.trailers}
    return Reading(
        "commit",
        (Event("push", body=message.text, markdown=False, action="squashed"),),
        one_line(heading) or (offered[0].subject if offered else ""),
        home=message.id,
        commits=offered,
        label="log",
        keywords=tuple(commit.subject for commit in offered),
        people=tuple(sorted(filter(None, people))),
        numbers=tuple(sorted({int(number) for number in _NUMBER.findall(message.text)})),
    )


def _commit(bullet: str) -> Commit:
    subject, *lines = bullet.split("\n")
    trailers = tuple(one_line(line) for line in lines if commits.TRAILER.match(line))
    signer = next((line.partition(": ")[2] for line in trailers if line.lower().startswith("signed-off-by")), None)
    message = "\n".join(line for line in lines if not commits.TRAILER.match(line))
    return replace(commits.commit(None, subject, signer), role="proposed", message=message, trailers=trailers)


DIALECT = Dialect("squash", read)
