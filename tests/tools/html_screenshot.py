"""Draws screenshots/html.png: the HTML export of a review in the bundled sample, as Chromium shows it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

import chromium  # noqa: E402


def main():
    if not chromium.PROGRAM:
        sys.exit("Install Chromium first (Debian: chromium).")
    with tempfile.TemporaryDirectory() as home, chromium.tab() as tab:
        folders = {f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CACHE", "CONFIG", "STATE")}
        command = [sys.executable, "-m", "mxbrowse", "--demo", "--query=#472 is:pr", "--format=html"]
        page = Path(home, "review.html")
        page.write_bytes(subprocess.check_output(command, env=os.environ | folders))
        tab.open(page, size=(1100, 1100))
        (ROOT / "screenshots" / "html.png").write_bytes(tab.picture())


if __name__ == "__main__":
    main()
