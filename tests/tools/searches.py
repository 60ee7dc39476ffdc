"""Times the sloppiest kinds of search in one open archive of invented mail. bench.py runs it, and reads its JSON."""

import json
import sys
import time

import invented

import mxbrowse

# Each of these has to find the oldest thread.
SLOPPY = {
    "A slip in each word": "quarntine malfromed chekpoints",
    "Two slips in a word": "qarantin malfrmd",
    "A slip in a word's start": "qurant malformed",
    "Words run together": "quarantinemalformed",
    "A word split": "check points",
    "Vowels left out": "qrntn mlfrmd",
    "Other endings": "quarantining checkpoint",
    "One word too many": "quarantine malformed ba",
}
WIDE = {"One letter": "b", "A person's first letter": "author:b", "Unreviewed": "is:unreviewed"}


def seconds(archive, query):
    began = time.perf_counter()
    titles = [row.title for row in archive.search(query, strict=False, nearest=True)[:24]]
    return time.perf_counter() - began, titles


def main(path):
    figures = {}
    with mxbrowse.open(path) as archive:
        archive.search()
        figures["Search: the first, which loads the words (s)"], _ = seconds(archive, "zyxwv")
        for kind, query in (SLOPPY | WIDE).items():
            figures[f"Search: {kind.lower()} (s)"], titles = seconds(archive, query)
            if kind in SLOPPY and invented.OLDEST_TITLE not in titles:
                sys.exit(f"{query!r} did not find its thread")
    print(json.dumps(figures))


if __name__ == "__main__":
    main(sys.argv[1])
