"""Dates as the index stores them."""

from datetime import datetime


def seconds(date: datetime | None) -> int | None:
    return int(date.timestamp()) if date else None
