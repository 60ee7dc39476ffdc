"""People's own mail, and any message that no other dialect knows."""

import re

from mxbrowse.base.text import short_hash, trim
from mxbrowse.dialects.footers import split_github_footer, without_bot_footer, without_cut_footer
from mxbrowse.model import Event, Message
from mxbrowse.model.notes import Reading, Trust

_REPLY = re.compile(r"(?:(\[[^]]{1,40}\] )?(?:re|aw|sv|antw|回复|答复)(?:\[\d+\]| ?)[:：] ?)+", re.I)


def bare_subject(subject: str) -> str:
    """A subject without its `Re:`, in any of the usual spellings. It is unchanged if the mail is no reply."""
    found = _REPLY.match(subject)
    if not found:
        return subject
    rest, tag = subject[found.end() :], found[1] or ""
    return rest if rest.startswith(tag) else tag + rest


def _words(message: Message) -> str:
    """Forges also send mail about no pull request, such as a failed build or a release, under the same footers."""
    address = message.address or ""
    if message.problem or not address.startswith(("notifications@", "git@")):
        return message.text
    return without_bot_footer(message.text) if address.startswith("git@") else split_github_footer(message.text)[0]


def event(message: Message) -> Event:
    snippet = message.form == "snippet"
    body, whole = without_cut_footer(message.text, message.text) if snippet else (trim(_words(message)), True)
    return Event(
        "mail",
        message.sender,
        message.date,
        body,
        truncated=not whole,
        action=message.problem and f"could not be parsed: {message.problem}",
        markdown=False,
        snippet=snippet,
        attachments=message.attachments,
    )


def read(message: Message) -> Reading:
    title = bare_subject(message.subject)
    # A snippet has no reply headers, so its subject is all there is to thread it by.
    home = f"mail:{short_hash(title)}" if message.form == "snippet" and title else None
    trust = Trust.STATED if title == message.subject else Trust.GUESSED
    return Reading("mail", (event(message),), title, trust, home=home)
