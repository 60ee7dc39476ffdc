"""Reads commits from a local git clone. Git is run without a shell, and only to read."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec
from msgspec.structs import replace

from mxbrowse import dialects
from mxbrowse.base import atomic
from mxbrowse.base.errors import ArchiveError, QueryError, reason
from mxbrowse.base.text import clean, count, one_line, trim
from mxbrowse.dialects import commits
from mxbrowse.model import Commit, diffs
from mxbrowse.model.notes import Claim
from mxbrowse.sources.mime import decode

_SPEC = re.compile(r"([\w.-]+/[\w.-]+)=(.+)")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_DATED = re.compile(r"\0(\d+) ([0-9a-f]+)")
# No lock, no fetch from a partial clone's remote, and no program named by the clone's own configuration.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}
_LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8")
_PATCH = ("--patch", "--root", "-m", "--first-parent", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/")
_FORMAT = "--format=%H%n%an%n%B%x00"


class Logged(NamedTuple):
    sha: str
    subject: str
    author: str
    claims: list[Claim]


class Clone:
    def __init__(self, spec: str) -> None:
        """`spec` is `DIR` or `OWNER/NAME=DIR`."""
        named = None if os.path.isdir(spec) else _SPEC.fullmatch(spec)
        self.repo: str | None = named[1] if named else None
        self.folder: str = os.path.expanduser(named[2]) if named else spec
        if not os.path.isdir(self.folder):
            raise ArchiveError(f"{self.folder}: no such folder")
        self.git_folder = self._git("rev-parse", "--absolute-git-dir").strip()
        self.common_folder = os.path.join(self.folder, self._git("rev-parse", "--git-common-dir").strip())
        self._lines: dict[tuple[str, str, int], list[str]] = {}

    @property
    def branch(self) -> str | None:
        return one_line(self._git("symbolic-ref", "--quiet", "--short", "HEAD", check=False)) or None

    def state(self) -> str:
        """Changes when the history of HEAD does. Deepening a shallow clone adds history without moving HEAD."""
        shallow = Path(self.common_folder, "shallow")
        return f"{self._head()}:{shallow.exists() and shallow.stat().st_mtime_ns}"

    def _head(self) -> str:
        return self._git("rev-parse", "--verify", "--quiet", "HEAD", check=False).strip()

    def _git(self, *arguments: str, check: bool = True) -> str:
        inherited = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
        try:
            done = subprocess.run(
                ["git", "-c", "core.quotePath=false", *arguments],
                cwd=self.folder,
                env=inherited | _ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except OSError as error:
            raise ArchiveError(f"{self.folder}: cannot run git: {reason(error)}") from None
        if done.returncode and check:
            said = decode(done.stderr).partition("\n")[0].removeprefix("fatal: ")
            raise ArchiveError(f"{self.folder}: {one_line(said).partition(' (or any')[0]}")
        return decode(done.stdout)

    def history(self, stored_at: Path | None, version: str) -> list[Logged]:
        """The commits in the history of HEAD that name a thread, oldest first. Other branches hold backports."""
        if not (head := self._head()):
            return []
        state = f"{version}:{self.state()}"
        with suppress(OSError, ValueError):
            stored = stored_at.read_bytes() if stored_at else b""
            known, logged = msgspec.msgpack.decode(stored[16:], type=tuple[str, list[Logged]])
            if known == state and stored[:16] == _fingerprint(stored[16:]):
                return logged
        logged = []
        for record in self._git(*_LOG, _FORMAT, "--reverse", head, "--").split("\0")[:-1]:
            sha, author, subject, message = (*record.lstrip("\n").split("\n", 3), "", "")[:4]
            if claims := dialects.claims(Commit(sha, subject.strip(), message=message)):
                logged.append(Logged(sha, one_line(subject), one_line(author), claims))
        content = msgspec.msgpack.encode((state, logged))
        with suppress(OSError):
            if stored_at:
                atomic.write(stored_at, lambda file: file.write(_fingerprint(content) + content))
        return logged

    def has_file(self, path: str) -> bool:
        return "\0" not in path and self._git("cat-file", "-t", f"HEAD:{path}", check=False).strip() == "blob"

    def line_history(self, path: str, line: int) -> list[str]:
        """The commits that changed a line of a file in HEAD, the last first, with the merges that brought them in."""
        if (known := self._lines.get((head := self._head(), path, line))) is not None:
            return known
        text = self._git("cat-file", "blob", f"{head}:{path}")
        if not 1 <= line <= (length := text.count("\n") + (text[-1:] not in ("", "\n"))):
            raise QueryError(f"blame: {one_line(path)} has {count(length, 'line')}, so there is no line {line}")
        blamed = self._git("blame", "--porcelain", "--no-textconv", f"-L{line},{line}", head, "--", path)
        log = (*_LOG, "--format=%x00%ct %H", "--no-patch", f"-L{line},{line}:{path}", head)
        # Should a clone lack an old version of the file, what git found before it stopped still holds.
        logs = self._git(*log, check=False) + self._git(*log, "--first-parent", check=False)
        dated = sorted(_DATED.findall(logs), key=lambda commit: -int(commit[0]))
        found = self._lines[head, path, line] = list(dict.fromkeys([blamed.split()[0], *(sha for _, sha in dated)]))
        return found

    def detail(self, commit: Commit) -> Commit | None:
        """A commit with its real message and diff, if this clone has it."""
        if not commit.sha or not _HASH.fullmatch(commit.sha):
            return None
        shown = self._git(*_LOG, _FORMAT, *_PATCH, "-1", f"{commit.sha}^{{commit}}", "--", check=False)
        head, found, patch = shown.partition("\0")
        if not found:
            return None
        sha, author, message = clean(head).split("\n", 2)
        real, patch = commits.commit(sha, message, author), clean(patch)
        at = diffs.find_diff(patch)
        diff = None if at is None else trim(patch[at:])
        return replace(
            commit,
            sha=sha,
            subject=real.subject,
            author=real.author,
            message=real.message,
            trailers=real.trailers,
            diff=diff,
            truncated=False,
        )


def _fingerprint(content: bytes) -> bytes:
    return f"{crc32(content):016x}".encode()
