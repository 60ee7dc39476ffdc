"""The overview as text, for `--stats`."""

from collections.abc import Iterator

from mxbrowse.archive import Overview, duration


def lines(figures: Overview) -> Iterator[str]:
    for name in ("read", "duplicates", "unreadable", "misread", "deleted", "threads"):
        yield f"{name:<12}{getattr(figures, name):,}"
    for name, counts in (("kinds", figures.kinds), ("states", figures.states)):
        yield f"{name:<12}" + ", ".join(f"{value:,} {key}" for key, value in counts.items())
    yield ""
    yield f"median time to first review  {duration(figures.median_seconds_to_first_review)}"
    yield f"median time to merge         {duration(figures.median_seconds_to_merge)}"
    sections = {
        "Authors, by threads opened": [(entry.name, entry.count) for entry in figures.authors],
        "Reviewers, by review comments and verdicts": [(entry.name, entry.count) for entry in figures.reviewers],
        "Bots, by events": [(entry.name, entry.count) for entry in figures.bots],
        "Files, by review comments": [(entry.name, entry.count) for entry in figures.files],
        "Activity, in events by people": list(figures.activity.items()),
    }
    for title, entries in sections.items():
        if entries:
            yield from ("", title, *(f"{count:>9,}  {name}" for name, count in entries))
    if figures.skipped:
        yield from ("", "Skipped", *(f"  {entry.file}: {entry.reason}" for entry in figures.skipped))
