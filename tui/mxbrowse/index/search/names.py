"""Matches words against titles and people: exactly, by prefix, or with one slip.

A slip is looked for among the distinct words of the archive, which are few, and never among its titles.
"""

from typing import NamedTuple

from mxbrowse.base.words import UNSPACED, words
from mxbrowse.index.reader import Index
from mxbrowse.query.syntax import Term

COLUMNS = {"": ("title", "people"), "title": ("title",), "author": ("people",), "opened-by": ("opener",)}
_SHORTEST_FUZZY = 4
_SHORTEST_FUZZY_START = 5
_MOST_NEAR_MISSES = 50


class Hits(NamedTuple):
    threads: set[int]
    exact: set[int]
    shown: list[str]  # the starts of the words to highlight
    fuzzy: bool = False


def units(term: Term) -> list[list[str]]:
    """A term as the phrases that all have to occur: each word, but a quotation or unspaced script as one."""
    found = words(term.value)
    if term.quoted:
        return [found] if found else []
    phrases: list[list[str]] = []
    for word in found:
        if phrases and UNSPACED.match(word) and UNSPACED.match(phrases[-1][-1]):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    return phrases


def phrase(tokens: list[str], *, prefix: bool) -> str:
    """An FTS5 phrase. Words are letters and digits only, so none can be read as syntax."""
    return f'"{" ".join(tokens)}"{"*" * prefix}'


def find(index: Index, term: Term, tokens: list[str], *, widen: bool = False) -> Hits:
    """The threads that hold one phrase. Near misses count when nothing else does, or when asked to `widen`."""
    columns = COLUMNS[term.field]
    word = tokens[0]
    numeric = len(tokens) == 1 and word.isdigit()
    exact = _matching(
        index, (*columns, "numbers") if numeric and not term.field else columns, phrase(tokens, prefix=False)
    )
    threads = exact if term.quoted else exact | _matching(index, columns, phrase(tokens, prefix=True))
    if (threads and not widen) or term.negated or numeric or len(tokens) > 1 or (term.quoted and not term.field):
        return Hits(threads, exact, tokens)
    near, starts = _near_misses(index, word, columns)
    if near:
        threads = threads | _matching(index, columns, " OR ".join(phrase([other], prefix=starts) for other in near))
    return Hits(threads, exact, [word, *near], fuzzy=True)


def _matching(index: Index, columns: tuple[str, ...], expression: str) -> set[int]:
    return set(
        index.ids("SELECT rowid AS id FROM heads WHERE heads MATCH ?", f"{{{' '.join(columns)}}}: ({expression})")
    )


def _near_misses(index: Index, word: str, columns: tuple[str, ...]) -> tuple[list[str], bool]:
    """Words that are one slip away or, for a word still being typed, the starts of words that are."""
    if len(word) < _SHORTEST_FUZZY:
        return [], False
    known = [other for column in columns for other in index.vocabulary.get(column, ())]
    near = _one_slip_from(word, known)
    if near or len(word) < _SHORTEST_FUZZY_START:
        return near, False
    sizes = (len(word), len(word) + 1)
    likely = [other for other in known if other[0] == word[0]]
    return _one_slip_from(word, sorted({other[:size] for other in likely for size in sizes if len(other) > size})), True


def _one_slip_from(word: str, choices: list[str]) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=1, limit=None)
    return sorted({other for other, _, _ in found})[:_MOST_NEAR_MISSES]
