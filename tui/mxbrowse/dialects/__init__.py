"""One message to events. There is a module or a folder for each sender, and a line for it in `registry`."""

from mxbrowse.dialects.declared import HEADERS, PAGE, claims, is_bot, locate, named_in_title
from mxbrowse.dialects.reading import finish, note
from mxbrowse.dialects.relays import mailboxes

__all__ = ["HEADERS", "PAGE", "claims", "finish", "is_bot", "locate", "mailboxes", "named_in_title", "note"]
