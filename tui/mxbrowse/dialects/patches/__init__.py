"""Patches sent by mail."""

from mxbrowse.dialects.patches import claims, postings, series
from mxbrowse.dialects.protocol import Dialect

DIALECT = Dialect("patches", postings.read, bots=("syzbot",), finish=series.finish, claims=claims.claims)
