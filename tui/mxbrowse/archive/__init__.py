"""The one door. The app, the exports, the command line and scripts reach mail only through what is named here."""

from mxbrowse.archive.door import Archive, open
from mxbrowse.archive.live import Live, Status
from mxbrowse.archive.marking import Change
from mxbrowse.archive.overview import Overview, Reviewing, duration
from mxbrowse.archive.patches import SentPatch
from mxbrowse.archive.results import Results
from mxbrowse.archive.spread import Count, Spread
from mxbrowse.index.cache import clear as clear_cache
from mxbrowse.index.reader import Sort

__all__ = [
    "Archive",
    "Change",
    "Count",
    "Live",
    "Overview",
    "Results",
    "Reviewing",
    "SentPatch",
    "Sort",
    "Spread",
    "Status",
    "clear_cache",
    "duration",
    "open",
]
