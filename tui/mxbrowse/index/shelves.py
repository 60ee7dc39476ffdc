"""Files beside the database, in which a worker leaves the bulk of what it has read.

Sending that to the writer and back would copy it eight times, and the database would write it twice.
"""

import os
import shutil
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from mxbrowse.base.errors import DamagedIndexError
from mxbrowse.base.limits import MIB
from mxbrowse.index.database import checksum_of
from mxbrowse.model import Record

TEXTS = "texts"  # wait for the full-text index
WHOLE = "whole"  # notes, which wait for their threads to be built


class Piece(Record, frozen=True):
    """A part of a file."""

    file: int
    start: int
    size: int


class Shelf:
    """A folder of files, each named by its checksum."""

    def __init__(self, build: Path, name: str) -> None:
        self._folder = build / name

    def put(self, pieces: Sequence[bytes]) -> int:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        file = checksum_of(pieces)
        with open(self._path(file), "wb", buffering=MIB // 16) as opened:
            opened.writelines(pieces)
        return file

    def take(self, file: int) -> bytes:
        """A file that an earlier run may have left, and so is checked."""
        path = self._path(file)
        if not path.is_file() or checksum_of([data := path.read_bytes()]) != file:
            raise DamagedIndexError(f"{path}: is damaged")
        return data

    def pieces(self, wanted: Iterable[Piece]) -> dict[Piece, bytes]:
        found: dict[Piece, bytes] = {}
        for file, pieces in groupby(sorted(wanted, key=lambda piece: piece.file), lambda piece: piece.file):
            with open(self._path(file), "rb", buffering=0) as opened:
                found |= {piece: os.pread(opened.fileno(), piece.size, piece.start) for piece in pieces}
        return found

    def drop(self, file: int) -> None:
        self._path(file).unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, file: int) -> Path:
        return self._folder / str(file)
