"""The benchmark's rows for a list that is mirrored, from an imitation of Pony Mail on loopback."""

import re
import subprocess
import sys
from collections import Counter
from contextlib import closing
from datetime import timedelta
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import invented

from mail import START, mbox
from remote.lists import PonyMail
from remote.serving import Reply, json

MONTHS = 10
FETCH_ONLY = (
    "import sys; from mxbrowse.archive import Archive\n"
    "with Archive(sys.argv[1:], since='all') as archive: archive.fetch()\n"
    "print(open('/proc/self/status').read())"
)


class Served(PonyMail):
    """It sends each month from a file."""

    def __init__(self, folder, messages):
        super().__init__([])
        self.folder, self.sizes = Path(folder), Counter()
        self.folder.mkdir()
        mails = invented.Inventor().mails()
        for at in range(MONTHS):
            month = f"{START + timedelta(31 * at):%Y-%m}"
            self.sizes[month] = messages // MONTHS
            with open(self.folder / month, "w") as file:
                file.writelines(map(mbox, islice(mails, self.sizes[month])))

    def answer(self, request):
        if request.path == "/api/stats.lua":
            return json({"active_months": self.sizes})
        if request.path == "/api/mbox.lua":
            return Reply(self.blocks(self.folder / request.query["d"]))
        return super().answer(request)

    def blocks(self, path):
        with open(path, "rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")


def megabytes_to_download(site, home):
    """Of the download alone. Indexing is measured in the other rows."""
    command = [sys.executable, "-c", FETCH_ONLY, site.url]
    status = subprocess.run(command, env=home, check=True, capture_output=True, text=True).stdout
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def rows(folder, messages, new_home, first_rows):
    """`first_rows` gives the seconds until the app shows rows of each path, once it has been indexed."""
    with closing(Served(f"{folder}/tenth", messages // 10).start()) as site:
        small = megabytes_to_download(site, new_home(folder))
    with closing(Served(f"{folder}/whole", messages).start()) as site:
        home = new_home(folder)
        large = megabytes_to_download(site, home)
        by_url, by_files = first_rows([site.url, str(site.folder)], home)
    return [
        ("First rows, nothing new (s)", by_url, "the same files", by_files),
        ("Memory while downloading (MB)", large, "a tenth of the mail", small),
    ]
