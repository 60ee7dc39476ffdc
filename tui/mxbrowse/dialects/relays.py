"""Gives a message back its writer, where a list or a relay put its own address in `From` to pass DMARC."""

from functools import lru_cache

from msgspec.structs import replace

from mxbrowse.base.patterns import pattern
from mxbrowse.model import Message
from mxbrowse.sources import headers as fields

HEADERS = ("x-original-from", "x-original-sender", "x-mailfrom")
# "Ada via Dev" by Mailman, Google Groups and the relays; "Ada (via dev Mailing List)" by Sympa.
_VIA = pattern(r"(.*) via ([^()]+)|(.*?) ?\((?:(\S+@\S+) )?via (.+) Mailing List\)")
_RELAYS = ("b4 relay", "gitgitgadget")
_ESCAPE = pattern(r'\\([\\"\'(),.])')
# ezmlm appends ".INVALID"; others fold the address into one of their own, as "ada=example.org@lists.example.net".
_DISGUISE = pattern(r"(.+@.+)\.INVALID|([^=@]+)=(?:40)?((?:[\w-]+\.)+[a-z]{2,})@(?:dmarc|lists?|groups)\..+")
_MAILBOX = pattern(r'(?:"[^"]{0,200}"|[^,\n])+')
_MOST_MAILBOXES = 500
_LONGEST_SENDER = 300


@lru_cache(maxsize=256)
def mailboxes(header: str) -> tuple[str, ...]:
    """The entries of a To or Cc."""
    found: list[str] = _MAILBOX.findall(header[: 200 * _MOST_MAILBOXES])
    return tuple(found[:_MOST_MAILBOXES])


def undone(message: Message) -> Message:
    """The message itself, if its `From` is as the writer sent it."""
    changed = _tidied(message.name, message.address)
    if changed is None:
        return message
    name, address = changed
    via = _VIA.fullmatch(name) if name else None
    if via:
        own = (via[1] or via[3] or "").strip("\"' ")
        if address != message.address:
            name = own
        elif _is_relay(message, via[2] or via[5]):
            name, address = own, via[4] or _original_address(message, own)
    if name and name.endswith("---"):  # Mailman 3, for a writer with no display name
        name = None if address else name.removesuffix("---")
    return replace(message, name=name or None, address=address)


@lru_cache(maxsize=4096)
def _tidied(name: str | None, address: str | None) -> tuple[str | None, str | None] | None:
    """The name unescaped and the address undisguised; None if there is nothing to undo."""
    if len(name or "") + len(address or "") > _LONGEST_SENDER:
        return None
    plain_name = _ESCAPE.sub(r"\1", name) if name and "\\" in name else name
    suspect = address and ("=" in address or address.endswith(".INVALID"))
    disguise = _DISGUISE.fullmatch(address) if address and suspect else None
    plain_address = (disguise[1] or f"{disguise[2]}@{disguise[3]}") if disguise else address
    rewritten = plain_name and "via " in plain_name and _VIA.fullmatch(plain_name)
    return (plain_name, plain_address) if rewritten or (plain_name, plain_address) != (name, address) else None


def _is_relay(message: Message, relay: str) -> bool:
    """Whether `From` has a list's or a relay's address. A review system that writes "via" keeps its own."""
    address, headers = (message.address or "").lower(), message.headers
    if relay.lower() in _RELAYS or "x-original-from" in headers:
        return True
    if address.partition("@")[0] == relay.lower().replace(" ", "-") or "@lists." in address:
        return True
    listed = fields.first(headers, "list-id").lower()
    return "@" in address and (address.replace("@", ".") in listed or address in fields.first(headers, "to").lower())


def _original_address(message: Message, name: str) -> str | None:
    headers, relay = message.headers, (message.address or "").lower()
    stated = [fields.sender(fields.first(headers, header)) for header in HEADERS]
    if address := next((address for _, address in stated if address and address.lower() != relay), None):
        return address
    replies = [fields.sender(entry) for entry in mailboxes(fields.first(headers, "reply-to"))]
    others = [fields.sender(entry) for entry in mailboxes(fields.first(headers, "cc"))]
    if message.text.startswith("From: "):  # git's line for a patch's author
        others.append(fields.sender(message.text[6:300].partition("\n")[0]))
    candidates = [(other, address) for other, address in (*replies, *others) if address and address.lower() != relay]
    alike = (address for other, address in candidates if name in (other, f"{address.partition('@')[0]}---"))
    alone = replies[0][1] if len(replies) == 1 and replies[0] in candidates else None
    return next(alike, alone)
