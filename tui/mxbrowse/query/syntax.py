"""Parses the one syntax that the search box and `--query` share."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple, get_args

from mxbrowse.base.text import clean
from mxbrowse.model import State, ThreadKind

FIELDS = ("author", "title", "opened-by", "body", "file", "repo", "sha", "id", "is", "after", "before", "saved")
FLAGS = (*get_args(ThreadKind), *get_args(State), "unread", "starred", "truncated", "unanswered", "superseded")
_SYNONYMS = {"from": "author", "subject": "title"}
_TOKEN = re.compile(r'(-?)(?:([A-Za-z-]{2,9}):)?(?:["“]([^"”]*)["”]?|(\S*))')
_NUMBER = re.compile(r"([\w.-]{1,100}(?:/[\w.-]{1,100})?)?#([0-9]{1,12})")
_DATE = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?")
_LONGEST = 2000
_MOST_TERMS = 40


class Term(NamedTuple):
    field: str  # "" for bare words, and "number" for `#N`
    value: str
    negated: bool = False
    quoted: bool = False


class Query(NamedTuple):
    terms: list[Term]
    problems: list[str]  # terms that were left out, and why. In the box they are only half typed


def parse(text: str, saved: Mapping[str, str] | None = None) -> Query:
    query = Query([], [])
    for term in _terms(clean(text[:_LONGEST])):
        if term.field == "saved" and term.value in (saved or {}) and not term.negated:
            inner = parse((saved or {})[term.value])
            query.terms.extend(inner.terms)
            query.problems.extend(inner.problems)
        elif problem := _problem(term):
            query.problems.append(problem)
        else:
            query.terms.append(term)
    if len(text) > _LONGEST or len(query.terms) > _MOST_TERMS:
        query.problems.append(f"a search holds at most {_MOST_TERMS} terms and {_LONGEST:,} characters")
    return Query(query.terms[:_MOST_TERMS], query.problems)


def _terms(text: str) -> Iterator[Term]:
    for token in _TOKEN.finditer(text):
        minus, name, phrase, word = token.groups()
        field = _SYNONYMS.get((name or "").lower(), (name or "").lower())
        value = (phrase or word or "").strip()
        if name and field not in FIELDS:  # "fix:" and "https://…" are words
            field, value = "", f"{name}:{value}"
        if not field and phrase is None and (number := _NUMBER.fullmatch(value)):
            yield Term("number", f"{number[1] or ''}#{int(number[2])}", bool(minus))
        elif value:
            yield Term(field, value.lower() if field in ("is", "sha") else value, bool(minus), phrase is not None)


def _problem(term: Term) -> str | None:
    if term.field == "is" and term.value not in FLAGS:
        return f"is:{term.value} is unknown; is: takes {', '.join(FLAGS)}"
    if term.field in ("after", "before") and moment(term.value) is None:
        return f"{term.field}:{term.value} is no date; write 2024, 2024-03 or 2024-03-04"
    if term.field == "saved" and term.negated:
        return f"-saved:{term.value}: a saved search cannot be negated"
    if term.field == "saved":
        return f"saved:{term.value} is not among the searches in config.toml"
    return None


def moment(value: str) -> int | None:
    """The first second of a year, month or day, in UTC."""
    found = _DATE.fullmatch(value)
    try:
        year, month, day = map(int, found.groups("1")) if found else (0, 0, 0)
        return int(datetime(year, month, day, tzinfo=UTC).timestamp())
    except ValueError:
        return None


def spell(term: Term) -> str:
    """A term as a user would type it."""
    value = term.value.replace('"', " ")
    field = f"{term.field}:" if term.field not in ("", "number") else ""
    return f"{'-' * term.negated}{field}" + (f'"{value}"' if term.quoted or " " in value else value)


def in_bodies(query: Query) -> str | None:
    """The same search with its bare words looked for in the text of messages, if it has any."""
    if all(term.field for term in query.terms):
        return None
    return " ".join(spell(term if term.field else term._replace(field="body")) for term in query.terms)
