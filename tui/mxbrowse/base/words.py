"""Splits text into the words that searches match, the same way for the index and for a query."""

import unicodedata
from functools import lru_cache

from mxbrowse.base.patterns import pattern

# Each match takes the ASCII before a run too, which is several times quicker than searching for the run.
_NON_ASCII = pattern(r"([\x00-\x7f]*+)([^\x00-\x7f]*+)")
_WORD = pattern(r"[^\W_]+")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul put no space between words, so each character is one.
UNSPACED = pattern(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff])"
)
# The first character of a part of a word (Cross|Entropy, HTTP|Server, base|64), and the last of one (md5|sum).
_PART_START = pattern(r"[A-Z0-9](?:(?<=[a-z].)|(?<=[0-9][A-Z])|(?<=[A-Z][0-9])|(?<=[A-Z]{2})(?=[a-z]{2}))")
_PART_END = pattern(r"[0-9](?=[a-z]{2})")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """Text without accents, with a space for other punctuation than ASCII's. SQLite's tokenizer does the rest."""
    return text if text.isascii() else _NON_ASCII.sub(lambda run: run[1] + _fold_run(run[2]), text)


@lru_cache(maxsize=4096)
def _fold_run(run: str) -> str:
    apart = unicodedata.normalize("NFKD", run.casefold()).translate(_STROKED)
    bare = unicodedata.normalize("NFC", "".join(c for c in apart if unicodedata.category(c)[0] != "M"))
    return UNSPACED.sub(r" \1 ", "".join(c if c.isalnum() else " " for c in bare))


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text).lower())


def in_parts(text: str) -> str:
    """Text with a space between the parts of each word. It is the same object if no word has any."""
    return _PART_END.sub(lambda last: last[0] + " ", _PART_START.sub(lambda first: " " + first[0], text))
