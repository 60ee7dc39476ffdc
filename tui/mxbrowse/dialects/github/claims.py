"""How a commit names the pull request that it came from."""

import re

from mxbrowse.model import Commit
from mxbrowse.model.notes import Claim

_FINAL_NUMBER = re.compile(r"\(#(\d{1,12})\)\.?$")
_MERGE = re.compile(r"Merge pull request #(\d{1,12})(?= )")
_CLOSES = re.compile(r"\bcloses:? +([\w.-]{1,100}/[\w.-]{1,100})?#(\d{1,12})\b", re.I)


def claims(commit: Commit) -> list[Claim]:
    subject, cut = commit.subject, commit.truncated
    found: dict[int, Claim] = {}
    if final := _FINAL_NUMBER.search(subject[-20:]):
        found[int(final[1])] = Claim(f"its subject ends in (#{final[1]})", int(final[1]))
    if merge := _MERGE.match(subject if cut else f"{subject} "):
        found.setdefault(int(merge[1]), Claim(f'its subject says "{merge[0]}"', int(merge[1])))
    text = "\n".join((subject.rstrip(".0123456789") if cut else subject, commit.message, *commit.trailers))
    for closes in _CLOSES.finditer(text) if "#" in text else ():
        found.setdefault(int(closes[2]), Claim(f'its message says "{closes[0]}"', int(closes[2]), closes[1]))
    return list(found.values())
