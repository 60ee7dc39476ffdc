"""The one door. The app, the exports, the command line and scripts reach mail only through what is named here."""

from mxbrowse.archive.door import Archive, open
from mxbrowse.archive.live import Linked, Live, Status
from mxbrowse.archive.marking import Change
from mxbrowse.archive.mirroring import parse_since
from mxbrowse.archive.overview import Overview, Reviewing, duration
from mxbrowse.archive.patches import SentPatch
from mxbrowse.archive.recent import WAYS_TO_BEGIN, Choice, choices
from mxbrowse.archive.results import Results
from mxbrowse.archive.spread import Count, Spread
from mxbrowse.index.cache import clear as clear_cache
from mxbrowse.index.reader import Sort
from mxbrowse.remotes.progress import Progress

__all__ = [
    "WAYS_TO_BEGIN",
    "Archive",
    "Change",
    "Choice",
    "Count",
    "Linked",
    "Live",
    "Overview",
    "Progress",
    "Results",
    "Reviewing",
    "SentPatch",
    "Sort",
    "Spread",
    "Status",
    "choices",
    "clear_cache",
    "duration",
    "open",
    "parse_since",
]
