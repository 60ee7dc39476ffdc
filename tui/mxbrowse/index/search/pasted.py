"""Finds a thread by what people copy from elsewhere: a Message-ID, a link, a hash or a printed key."""

from zlib import crc32

from mxbrowse.index.database import decode_note
from mxbrowse.index.reader import Index


def with_message(index: Index, id: str) -> set[int]:
    """The thread of a message. Threading already keeps a hash of every id, which replies share."""
    id = id.strip("<> ")
    rows = index.rows(
        "SELECT thread, note FROM members JOIN messages ON messages.id = message WHERE message IN "
        "(SELECT message FROM ties WHERE name = ?1 UNION ALL SELECT message FROM loose_ties WHERE name = ?1)",
        crc32(id.encode()),
    )
    return {thread for thread, note in rows if index.decoded(decode_note, note).id == id}
