"""Puts the best match first."""

from dataclasses import dataclass, field

from mxbrowse.base.words import words
from mxbrowse.index.database import EACH, each
from mxbrowse.index.reader import KINDS, Index
from mxbrowse.index.search import wording

# With more hits than this, a search is too wide for the likeness of titles to tell anything.
_MOST_COMPARED = 3000


@dataclass
class Evidence:
    """What a search met on its way that bears on the order."""

    units: list[wording.Unit] = field(default_factory=list)
    named: set[int] = field(default_factory=set)  # by a key, a link or the like
    order: list[int] = field(default_factory=list)  # as a term itself gave it
    reviews_first: bool = False  # before the threads of their commits


def rank(ids: list[int], index: Index, evidence: Evidence) -> None:
    """Sort by each measure in turn, the least important first. Sorting keeps the order of equals."""
    if evidence.units:
        if len(ids) <= _MOST_COMPARED:
            ids.sort(key=_likeness(index, ids, evidence.units).__getitem__, reverse=True)
        if len(evidence.units) > 1 or len(evidence.units[0].tiers) > 1 or len(evidence.units[0].found) < len(ids):
            scores = wording.scores(evidence.units, set(ids), len(index.order("activity")))
            ids.sort(key=scores.__getitem__, reverse=True)
    if evidence.reviews_first or evidence.named:
        ids.sort(key=lambda id: (id not in evidence.named, index.kinds[id] == KINDS.index("commit")))
    if evidence.order:
        positions = {id: at for at, id in reversed(list(enumerate(evidence.order)))}
        ids.sort(key=lambda id: positions.get(id, len(positions)))


def _likeness(index: Index, ids: list[int], units: list[wording.Unit]) -> dict[int, float]:
    """How like the query each title is. A thread found only by its people scores 0, and stays newest first."""
    from rapidfuzz import fuzz

    wanted = " ".join(token for unit in units for token in unit.tokens)
    shown = tuple(word for unit in units for word in unit.highlights)
    scores = dict.fromkeys(ids, 0.0)
    for id, title in index.rows(f"SELECT id, title FROM threads WHERE id IN {EACH}", each(ids)):
        own = words(title)
        squeezed = "".join(own)
        if any(word in squeezed for word in shown):
            scores[id] = fuzz.token_sort_ratio(wanted, " ".join(own))
    return scores
