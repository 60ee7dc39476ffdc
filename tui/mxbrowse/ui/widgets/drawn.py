"""The base of every widget that draws its own lines."""

from textual.reactive import reactive
from textual.widget import Widget

from mxbrowse.ui import styles


class Drawn(Widget):
    faded = reactive(False)  # a dialog lies over it

    @property
    def inks(self) -> styles.Styles:
        return styles.of(self.app, faded=self.faded)
