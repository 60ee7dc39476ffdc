"""The list and the reader: side by side or in turns, and which of them is in use."""

from textual.containers import Horizontal
from textual.widget import Widget

from mxbrowse.archive import Archive
from mxbrowse.ui import references
from mxbrowse.ui.widgets.box import Box
from mxbrowse.ui.widgets.listing import Listing
from mxbrowse.ui.widgets.reader import Reader

TWO_PANES_FROM = 110
_LIST_SHARE = 0.44
_NARROWEST_LIST, _WIDEST_LIST = 42, 104
# Mail is written 72 to 80 columns wide, and the reader's margins take some more.
_READING_WIDTH = 86


class Panes(Horizontal):
    def __init__(self, archive: Archive, listing: Listing, reader: Reader) -> None:
        super().__init__(listing, reader)
        self.listing, self.reader = listing, reader
        self.reading = False  # whether the reader is the pane in use
        self.box: Box | None = None  # where typing goes
        self.steady = False  # the reader was entered by the mouse, so nothing may move from under it
        self._archive = archive

    def on_mount(self) -> None:
        self.use(reader=False)

    @property
    def wide(self) -> bool:
        return self.app.size.width >= TWO_PANES_FROM

    @property
    def in_use(self) -> Widget:
        return self.box or (self.reader.view if self.reading else self.listing.threads)

    def use(self, *, reader: bool, typing: bool = False) -> None:
        self.reading = reader
        self.box = (self.reader.finder if reader else self.listing.box) if typing else None
        self.reader.finder.display = reader and typing
        if not reader:
            self.reader.trail.clear()
            self.steady = False
        self.listing.activate(not reader)
        self.reader.activate(reader)
        self._place()

    def on_resize(self) -> None:
        self._place()

    def _place(self) -> None:
        """While a thread is read, the list gives up as much room as mail needs."""
        width = self.app.size.width
        beside = min(round(width * _LIST_SHARE), _WIDEST_LIST)
        if self.reading and not self.steady:
            beside = min(beside, width - _READING_WIDTH)
        both = self.wide and beside >= _NARROWEST_LIST
        self.listing.display, self.reader.display = both or not self.reading, both or self.reading
        self.listing.set_class(both, "beside")
        self.listing.styles.width = beside if both else "1fr"
        self.keep_up()

    def keep_up(self, *, reread: bool = False) -> None:
        """The reader follows the cursor, unless it is the pane in use. With `reread`, the index has changed."""
        results, reader = self.listing.results, self.reader
        if self.reading and reread and reader.summary:
            now = self._archive.summary(reader.summary.key)
            if now is None and reader.last_read and reader.last_read.key == reader.summary.key:
                now = references.successor(self._archive, reader.last_read)
            reader.show(now or reader.summary, reread=True)
        elif not self.reading and results is not None:
            reader.show(self.listing.threads.current if self.wide else None, results.query, reread=reread)
