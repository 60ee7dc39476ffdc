"""The command: its arguments, printing and errors."""

from mxbrowse.cli.command import main

__all__ = ["main"]
