"""Months in UTC, counted from the year 0, so that they can be compared and subtracted."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime

FIRST = 1970 * 12
FIRST_VISIT = 3


def of(day: date) -> int:
    return day.year * 12 + day.month - 1


def now() -> int:
    return of(datetime.now(UTC))


def start(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def name(month: int) -> str:
    return f"{month // 12:04}-{month % 12 + 1:02}"


def parse(text: str) -> int | None:
    """The month of `2024-03`, `2024-3` or `2024/03/15`; January for `2024`."""
    if found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text, re.A):
        with suppress(ValueError):
            return of(date(*(int(part) for part in found.groups("1"))))
    return None


def since(text: str) -> int:
    """The month that `--since` reaches back to. Raises ValueError."""
    text = text.strip()
    month = FIRST if text.lower() == "all" else parse(text)
    if month is None:
        raise ValueError(f"{text!r} is not a date such as 2024, 2024-03 or 2024-03-15, nor 'all'")
    return min(max(month, FIRST), now())


def first_visit(active: Iterable[int]) -> int:
    """Where a first visit begins, given the months that have mail. A date in the future is a wrong clock's."""
    present = now()
    return min(sorted({month for month in active if month <= present})[-FIRST_VISIT:], default=present)
