"""Who has a part in each thread, and as what. The distinct voices are also the evidence by which people are joined.

A thread has one row of tokens, each a role's letter and a voice in hex. So the full-text index gives the threads of
a voice, and its vocabulary gives every voice, without a row for each message or a count to keep up.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import msgspec

from mxbrowse import dialects
from mxbrowse.base.text import one_line
from mxbrowse.index.database import EACH, each, encode
from mxbrowse.index.reader import Index
from mxbrowse.index.tables.part import Built, Part, Rows
from mxbrowse.model import identity
from mxbrowse.model.people import Voice, voice_of
from mxbrowse.sources.headers import sender
from mxbrowse.threads.turns import is_written

_SCHEMA = """
CREATE VIRTUAL TABLE parties USING fts5 (tokens, tokenize = 'ascii', detail = none, columnsize = 0);
CREATE VIRTUAL TABLE party_tokens USING fts5vocab (parties, 'row');
-- One row: the people who go by several names, as far as the mail alone shows.
CREATE TABLE individuals (joined BLOB);
"""
OPENED, WROTE, ACTED = "o", "w", "x"  # the author; others who wrote; others who only closed, pushed or are credited
MENTIONED, RECIPIENT, LIST = "m", "r", "l"
PRESENT = OPENED + WROTE + ACTED

_OF_ROLE = "SELECT term, doc FROM party_tokens WHERE term > ?1 AND term < ?1 || 'g'"
_decode_individuals = msgspec.msgpack.Decoder(list[identity.Individual]).decode


@lru_cache(maxsize=16384)
def _hex(voice: Voice) -> str:
    return "\0".join([field or "" for field in voice]).encode().hex()


@lru_cache(maxsize=16384)
def _voice(token: str) -> Voice:
    author, name, address, login = bytes.fromhex(token[1:]).decode().split("\0")
    return Voice(author, name or None, address or None, login or None)


@lru_cache(maxsize=4096)
def recipient(mailbox: str) -> Voice:
    name, address = sender(mailbox)
    return Voice(name or address or "", None, address)


@lru_cache(maxsize=256)
def _envelope(recipients: str, list_id: str) -> list[str]:
    voices = [voice for mailbox in dialects.mailboxes(recipients) if (voice := recipient(mailbox)).address]
    name = one_line(list_id.rpartition("<")[2].partition(">")[0]).lower()
    return [RECIPIENT + _hex(voice) for voice in voices] + ([LIST + _hex(Voice(name))] if name else [])


def _add(built: Built, rows: Rows) -> None:
    id, _, thread, notes = built
    events, author = thread.events, thread.author
    writers = set(map(voice_of, filter(is_written, events)))
    tokens = [
        (OPENED if voice[0] == author else WROTE if voice in writers else ACTED) + _hex(voice)
        for voice in dict.fromkeys(map(voice_of, events))
        if voice[0]
    ]
    if author and not any(token[0] == OPENED for token in tokens):
        tokens.append(OPENED + _hex(Voice(author)))
    others: set[str] = set()
    for name in {name for event in events if event.mentions for name in event.mentions}:
        others.add(MENTIONED + _hex(Voice(name, address=name) if "@" in name else Voice(name, login=name)))
    for recipients, list_id, credited in {(note.recipients, note.list_id, note.reading.people) for note in notes}:
        others.update(_envelope(recipients, list_id))
        if credited:
            others.update([ACTED + _hex(Voice(name)) for name in credited])
    rows["parties (rowid, tokens)"].append((id, " ".join(tokens + sorted(others))))


def _join(counted: Iterable[tuple[str, int]], ties: Sequence[identity.Tie] = ()) -> list[identity.Individual]:
    threads = Counter[Voice]()
    for token, count in counted:
        threads[_voice(token)] += count
    return identity.join(threads, dialects.is_bot, ties)


def _derive(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM individuals")
    if joined := _join(row for role in PRESENT for row in db.execute(_OF_ROLE, (role,))):
        db.execute("INSERT INTO individuals VALUES (?)", (encode(joined),))


PART = Part(_SCHEMA, {"parties": "rowid"}, _add, _derive)


def individuals(index: Index, ties: Sequence[identity.Tie]) -> list[identity.Individual]:
    if ties:
        return _join((row for role in PRESENT for row in index.rows(_OF_ROLE, role)), ties)
    rows = index.rows("SELECT joined FROM individuals")
    return index.decoded(_decode_individuals, rows[0][0]) if rows else []


def voices(index: Index, role: str) -> dict[Voice, str]:
    """Every voice that has this role in some thread, with the token that finds those threads."""
    return {index.decoded(_voice, token): token for token, _ in index.rows(_OF_ROLE, role)}


def threads(index: Index, tokens: Iterable[str]) -> set[int]:
    sql = "SELECT parties.rowid AS id FROM json_each(?) CROSS JOIN parties WHERE parties MATCH value"
    return set(index.ids(sql, each(tokens)))


def present(index: Index, ids: Iterable[int]) -> dict[int, list[tuple[str, Voice]]]:
    """The role and voice of each who appears in these threads, in the order that they first do."""
    return {
        id: index.decoded(_present, tokens)
        for id, tokens in index.rows(f"SELECT rowid, tokens FROM parties WHERE rowid IN {EACH}", each(ids))
    }


def _present(tokens: str) -> list[tuple[str, Voice]]:
    return [(token[0], _voice(token)) for token in tokens.split() if token[0] in PRESENT]
