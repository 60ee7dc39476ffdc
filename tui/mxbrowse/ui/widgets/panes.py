"""The list and the reader: side by side or in turns, and which of them is in use."""

from textual.containers import Horizontal
from textual.widget import Widget

from mxbrowse.archive import Archive
from mxbrowse.ui.widgets.box import Box
from mxbrowse.ui.widgets.listing import Listing
from mxbrowse.ui.widgets.reader import Reader

TWO_PANES_FROM = 110


class Panes(Horizontal):
    def __init__(self, archive: Archive, listing: Listing, reader: Reader) -> None:
        super().__init__(listing, reader)
        self.listing, self.reader = listing, reader
        self.reading = False  # whether the reader is the pane in use
        self.box: Box | None = None  # where typing goes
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
        self.listing.activate(not reader)
        self.reader.activate(reader)
        self._place()

    def on_resize(self) -> None:
        self._place()

    def _place(self) -> None:
        self.listing.display, self.reader.display = self.wide or not self.reading, self.wide or self.reading
        self.listing.set_class(self.wide, "beside")
        self.keep_up()

    def keep_up(self, *, reread: bool = False) -> None:
        """The reader follows the cursor, unless it is the pane in use. With `reread`, the index has changed."""
        results, reader = self.listing.results, self.reader
        if self.reading and reread and reader.summary:
            reader.show(self._archive.summary(reader.summary.key) or reader.summary, reread=True)
        elif not self.reading and results is not None:
            reader.show(self.listing.threads.current if self.wide else None, results.query, reread=reread)
