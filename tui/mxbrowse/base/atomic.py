"""Writes a file whole or not at all."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO


def write(path: Path, fill: Callable[[BinaryIO], object]) -> None:
    """A reader sees all of the old file or all of the new. The new one is private to its owner."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".mxbrowse-")
    try:
        with open(handle, "wb") as file:
            fill(file)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
