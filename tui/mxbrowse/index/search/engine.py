"""Runs a query: narrows the threads term by term, then puts the best match first."""

from array import array
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Protocol, get_args

from mxbrowse.base.words import words
from mxbrowse.index.database import EACH, each
from mxbrowse.index.reader import KINDS, Index, Sort
from mxbrowse.index.search import names, pasted
from mxbrowse.index.tables import links
from mxbrowse.model import State
from mxbrowse.query.syntax import Query, Term, moment

# With more hits than this, a search is too wide for the likeness of titles to tell anything.
_MOST_COMPARED = 3000
_SHORTEST_BODY_PREFIX = 3


class Surroundings(Protocol):
    """What a search needs to know that is not in the index: the user's marks, and a clone's commits."""

    def read(self) -> set[int]: ...
    def starred(self) -> set[int]: ...
    def states(self) -> Mapping[int, State]: ...
    def superseded(self) -> Mapping[int, bool]: ...
    def landed(self, sha: str) -> set[int]: ...


class Found(NamedTuple):
    ids: "array[int]"
    highlights: list[str]


def run(query: Query, index: Index, around: Surroundings, sort: Sort | None) -> Found:
    """With no `sort`, the best match comes first, and among equals the newest."""
    worded = [
        (term, tokens)
        for term in query.terms
        if term.field in names.COLUMNS and not term.negated
        for tokens in names.units(term)
    ]
    hits = [names.find(index, term, tokens) for term, tokens in worded]
    if any(hit.fuzzy for hit in hits) and not set.intersection(*(hit.threads for hit in hits)):
        # Someone who slipped once may have slipped again, into a word that happens to exist.
        hits = [names.find(index, term, tokens, widen=True) for term, tokens in worded]
    required, excluded = [hit.threads for hit in hits], set[int]()
    for term in query.terms:
        threads = _threads(term, index, around) if term.negated or term.field not in names.COLUMNS else None
        if threads is not None:
            excluded.update(threads) if term.negated else required.append(threads)
    order = index.order(sort or "activity")
    if not required:
        return Found(array("I", [id for id in order if id not in excluded]) if excluded else order, [])
    matching = set.intersection(*sorted(required, key=len)) - excluded
    ids = list(filter(matching.__contains__, order))
    if sort is None and len(ids) > 1:
        _rank(ids, query, index, hits, [" ".join(tokens) for term, tokens in worded if term.field in ("", "title")])
    return Found(array("I", ids), [word for hit in hits for word in hit.shown])


def _threads(term: Term, index: Index, around: Surroundings) -> set[int] | None:
    """The threads that one term matches, or None if it asks for nothing."""
    field, value = term.field, term.value
    if field in names.COLUMNS:
        found = [names.find(index, term, tokens).threads for tokens in names.units(term)]
        return set.intersection(*found) if found else None
    if field == "body":
        tokens = words(value)
        prefix = not term.quoted and len("".join(tokens)) >= _SHORTEST_BODY_PREFIX
        sql = "SELECT thread AS id FROM bodies JOIN members ON message = bodies.rowid WHERE bodies MATCH ?"
        return set(index.ids(sql, names.phrase(tokens, prefix=prefix))) if tokens else None
    if field == "file":
        return links.touching(index, value)
    if field == "repo":
        return _where(index, f"repo IN {EACH}", each(_repos(index, value)))
    if field == "number":
        repo, _, number = value.partition("#")
        threads = set(index.ids("SELECT rowid AS id FROM heads WHERE heads MATCH ?", f"numbers: {number}"))
        return threads & _where(index, f"repo IN {EACH}", each(_repos(index, repo))) if repo else threads
    if field == "sha":
        return links.with_commit(index, value) | around.landed(value)
    if field == "id":
        return pasted.with_message(index, value)
    if field == "is":
        return _flagged(value, index, around)
    return _where(index, "updated >= ?" if field == "after" else "created < ?", moment(value))


def _where(index: Index, condition: str, *values: object) -> set[int]:
    return set(index.ids(f"SELECT id FROM threads WHERE {condition}", *values))


def _repos(index: Index, value: str) -> list[str]:
    """The repository of that name if there is one, else all whose name holds it."""
    value = value.lower()
    named = [repo for repo in index.repos if f"/{repo.lower()}".endswith(f"/{value}")]
    return named or [repo for repo in index.repos if value in repo.lower()]


def _flagged(flag: str, index: Index, around: Surroundings) -> set[int]:
    if flag in KINDS:
        return _where(index, "kind = ?", flag)
    if flag in get_args(State):
        corrected = around.states()
        return _where(index, "state = ?", flag).difference(corrected) | {
            id for id in corrected if corrected[id] == flag
        }
    if flag == "superseded":
        replaced = around.superseded()
        return _where(index, "superseded").difference(replaced) | {id for id in replaced if replaced[id]}
    if flag == "unread":
        return set(index.order("activity")) - around.read()
    if flag == "starred":
        return around.starred()
    return _where(index, "truncated" if flag == "truncated" else "unanswered")


def _rank(ids: list[int], query: Query, index: Index, hits: list[names.Hits], title_words: list[str]) -> None:
    """Sort by each measure in turn, the least important first. Sorting keeps the order of equals."""
    if any(term.field in ("sha", "number") for term in query.terms):
        ids.sort(key=lambda id: index.kinds[id] == KINDS.index("commit"))
    if title_words and len(ids) <= _MOST_COMPARED:
        likeness = _likeness(index, ids, title_words, hits)
        ids.sort(key=lambda id: -likeness.get(id, 0))
    exact = Counter(id for hit in hits for id in hit.exact)
    if exact:
        ids.sort(key=lambda id: -exact.get(id, 0))


def _likeness(index: Index, ids: list[int], title_words: list[str], hits: list[names.Hits]) -> dict[int, float]:
    """How like the query each title is. A thread found only by its people has no score, and stays newest first."""
    from rapidfuzz import fuzz

    wanted = " ".join(title_words)
    shown = [word for hit in hits for word in hit.shown]
    scores: dict[int, float] = {}
    for id, title, number in index.rows(f"SELECT id, title, number FROM threads WHERE id IN {EACH}", each(ids)):
        bare = " " + " ".join(words(title))
        if str(number) in title_words:
            scores[id] = 200
        elif any(f" {word}" in bare for word in shown):
            scores[id] = fuzz.token_sort_ratio(wanted, bare)
    return scores
