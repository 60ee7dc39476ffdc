"""The stores of `sources`, told what the dialects need of them."""

from mxbrowse import dialects
from mxbrowse.sources import Stores

STORES = Stores(dialects.HEADERS, dialects.PAGE)
