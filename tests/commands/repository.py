"""Makes small git repositories."""

import os
import shutil
import subprocess
from datetime import timedelta

import pytest

from mail import START

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments, given=b"", at=None):
    """`at` dates a commit, in the minutes that mail is dated in."""
    identity = ["-c", "user.name=Ada Quill", "-c", "user.email=ada@example.org"]
    date = (START + timedelta(minutes=at or 0)).isoformat()
    dates = {} if at is None else {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, input=given, capture_output=True, env=os.environ | dates
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def commit(folder, message, files, *options, at=600):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    git(folder, "add", ".")
    git(folder, "commit", "-m", message, *options, at=at)
    return git(folder, "rev-parse", "HEAD")


def start(folder):
    """A repository that the diffs of `patching` apply to."""
    git(folder.parent, "init", "-b", "main", folder.name)
    commit(folder, "Start", dict.fromkeys(["pool.py", "net.py", "log.py"], "start()\n"), at=-100_000)
    return folder
