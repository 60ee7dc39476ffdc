"""The base of every widget that draws its own lines."""

from textual.widget import Widget

from mxbrowse.ui import styles


class Drawn(Widget):
    @property
    def inks(self) -> styles.Styles:
        """Its colours, which fade while a dialog lies over it."""
        faded = any(node.has_class("faded") for node in self.ancestors_with_self)
        return styles.of(self.app, faded=faded)
