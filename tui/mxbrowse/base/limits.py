"""Bounds on input, each far above real mail. docs/formats.md states them for users."""

MIB = 1 << 20

MESSAGE_BYTES = 64 * MIB
MIME_DEPTH = 50
# The MIME parser recurses on the C stack, so depth is bounded before it runs, by counting part headers.
MIME_PARTS = 2000
# It also takes quadratic time over a header that opens encoded words and never closes them.
ENCODED_WORDS = 1000
# Digests and commit logs have no separators to seek by, so each is read whole.
TEXT_BYTES = 256 * MIB
# A compressed file may expand to EXPANSION_FREE plus EXPANSION_RATIO times the bytes read from it.
EXPANSION_FREE = 128 * MIB
EXPANSION_RATIO = 200
PACKING_DEPTH = 4
REFERENCES = 30
TITLE_CHARS = 1000
REPLY_DEPTH = 6
# Forges take no longer comment. Anything longer is not Markdown that someone wrote, and is slow to parse.
MARKDOWN_CHARS = 66_000
