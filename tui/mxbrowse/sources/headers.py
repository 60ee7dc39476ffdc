"""Reads dates, senders and ids from headers, however they are malformed."""

import binascii
import re
import unicodedata
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_tz
from functools import lru_cache

from mxbrowse.base import limits
from mxbrowse.base.patterns import pattern
from mxbrowse.base.text import one_line
from mxbrowse.sources import mbox

Headers = dict[str, list[str]]
# `headers.get(name, NONE)[0]` is `first` without the call, for what is asked of every message.
NONE = ("",)

_CTIME = re.compile(mbox.CTIME)
_ID = re.compile(r"<([^<>]{1,998})>")
_ONE_ID = re.compile(r"<([^<> \t]{1,998})>")
_USUAL_DATE = re.compile(r"(\w{3}, +\d\d? \w{3} \d{4}) ((?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d) ([+-][01]\d[0-5]\d)", re.A)
_RECEIVED = re.compile(rb"^Received:.*(?:\n[ \t].*)*", re.M)
_PIPERMAIL_ADDRESS = re.compile(r"(\S+) at (\S+)")
# "Message from Ada <ada@example.org> of ...", or "Ada <ada@example.org>'s message of ..."
_NAMED_WRITER = pattern(
    r"\bfrom (?:[^<>]{0,200}<[^<>]{1,300}>|[^<>\s]{1,300})(?= +(?:of|on|dated)\b)|<[^<>]{1,300}>'s\b", re.I
)
_ADDRESS = pattern(r"[^\s<>,;]+")
_WORD = rb"=\?([\w.:-]{1,40})\?([BbQq])\?([^?\s]*+)\?="
_FIRST_DAY = datetime(1970, 1, 2, tzinfo=UTC)  # the 1970 placeholder, in any zone, falls before this
_LAST_DAY = datetime(9999, 1, 1, tzinfo=UTC)  # later dates overflow when they are moved to another zone


def first(headers: Headers, name: str) -> str:
    values = headers.get(name)
    return values[0] if values else ""


def date(headers: Headers, separator: bytes, raw: bytes) -> datetime | None:
    """When a message was sent: by its Date, else its mbox separator, else its last hop."""
    text = headers.get("date", NONE)[0]
    # Nearly every Date has the standard shape, in which only the day needs the slow library, and days repeat.
    if (usual := _USUAL_DATE.match(text)) and (day := _iso_day(usual[1])):
        return datetime.fromisoformat(day + usual[2] + usual[3]).astimezone(UTC)
    return _parse_date(text) or separator_date(separator) or _last_hop(raw)


@lru_cache(maxsize=1024)
def _iso_day(day: str) -> str | None:
    """None also for a day that some zone would put out of range."""
    midnight = _parse_date(f"{day} 00:00:00 +0000")
    return f"{midnight.date()}T" if midnight and _FIRST_DAY.year < midnight.year < _LAST_DAY.year - 1 else None


def _last_hop(raw: bytes) -> datetime | None:
    found = _RECEIVED.search(raw, 0, 8192)
    return _parse_date(found[0].rpartition(b";")[2].decode("latin-1")) if found else None


def separator_date(separator: bytes) -> datetime | None:
    found = _CTIME.search(separator[:400])
    if not found or mbox.GIT_DATE in separator:
        return None
    month, day, time, zone, year = (part.decode() for part in found.groups(b"+0000"))
    return _parse_date(f"{day} {month} {year} {time} {zone}")


def _parse_date(text: str) -> datetime | None:
    text = text[:100].strip()
    try:
        if text[:4].isdigit():
            moment = datetime.fromisoformat(text.replace("/", "-").replace(" +", "+").replace(" -", "-"))
            moment = moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
        elif parts := parsedate_tz(text):
            moment = datetime(*parts[:5], 0, 0, UTC) + timedelta(0, parts[5] - (parts[9] or 0))
        else:
            return None
        return moment if _FIRST_DAY <= moment < _LAST_DAY else None
    except (ValueError, OverflowError, OSError, IndexError):
        return None


@lru_cache(maxsize=4096)
def sender(value: str) -> tuple[str | None, str | None]:
    """The display name and the address in a From header whose encoded words are already decoded."""
    value = unicodedata.normalize("NFC", one_line(value))
    if "<" in value:
        name, _, address = value.rpartition("<")
        address = address.partition(">")[0]
    elif value.endswith(")") and " (" in value:
        address, _, name = value[:-1].partition(" (")
    else:
        name, address = "", value
    if " at " in address and (obscured := _PIPERMAIL_ADDRESS.fullmatch(address)):
        address = f"{obscured[1]}@{obscured[2]}"
    name = name.strip().replace('\\"', '"')
    if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1].strip()
    return name or None, address.strip() or None


def ids(value: str) -> list[str]:
    """The message ids in a header. Folding may have put spaces inside one, and old mailers leave off the brackets."""
    if (whole_ids := _ONE_ID.findall(value)) and len(whole_ids) == value.count("<"):
        return whole_ids
    found = _ID.findall(value) or [word.strip("<>") for word in value.split() if "@" in word]
    return [id for id in (item.replace(" ", "").replace("\t", "") for item in found) if id]


def own_id(value: str) -> str:
    usual = _ONE_ID.fullmatch(value)
    return usual[1] if usual else (ids(value) or [value.strip("<> \t")])[0]


def parents(headers: Headers, own_id: str) -> tuple[str, ...]:
    """The ids that a message replies to, nearest first. Of a long chain, the nearest and the root are kept."""
    replied_to = headers.get("in-reply-to", NONE)[0]
    if "references" not in headers:
        chain = _replied_to(replied_to, headers, []) if replied_to else []
        return () if chain == [own_id] else tuple(chain)
    chain = ids(" ".join(headers["references"]))[::-1]
    if replied_to and not (chain and replied_to == f"<{chain[0]}>"):
        chain[:0] = _replied_to(replied_to, headers, chain)
    unique = dict.fromkeys(chain)
    unique.pop(own_id, None)
    kept = tuple(unique)
    return kept if len(kept) <= limits.REFERENCES else (*kept[: limits.REFERENCES - 1], kept[-1])


def _replied_to(value: str, headers: Headers, references: list[str]) -> list[str]:
    """The id in In-Reply-To, if any. Old mailers write a sentence there, with the parent's writer and address in it."""
    if whole := _ONE_ID.fullmatch(value):
        return [] if _is_recipient(whole[1], headers) else [whole[1]]
    found = [id for id in ids(_NAMED_WRITER.sub("", value))[: limits.REFERENCES] if not _is_recipient(id, headers)]
    cited = [id for id in found if id in references[:1]]
    return cited[:1] or (found[:1] if value.startswith("<") else found[-1:])


def _is_recipient(id: str, headers: Headers) -> bool:
    recipients = f"{headers.get('to', NONE)[0]},{headers.get('cc', NONE)[0]}"
    return id in recipients and id in _ADDRESS.findall(recipients)


def with_whole_words(head: bytes) -> bytes:
    """Headers with each run of encoded words as one, since some mailers end a word in the middle of a character."""
    return re.sub(rb"%b(?:[ \t]*+(?:\r?\n[ \t]++)?=\?\1\?[BbQq]\?[^?\s]*+\?=)++" % _WORD, _one_word, head, flags=re.I)


def _one_word(run: re.Match[bytes]) -> bytes:
    try:
        data = b"".join(
            binascii.a2b_base64(text + b"==") if encoding in b"Bb" else binascii.a2b_qp(text, header=True)
            for _, encoding, text in re.findall(_WORD, run[0])
        )
    except binascii.Error:
        return run[0]
    return b"=?%b?B?%b?=" % (run[1], binascii.b2a_base64(data, newline=False))
