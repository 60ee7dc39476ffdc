"""The one door. The app, the exports, the command line and scripts reach mail only through `Archive`."""

from mxbrowse.archive.door import Archive, open

__all__ = ["Archive", "open"]
