"""The words that find a thread by its title and its people."""

from mxbrowse.base.words import fold
from mxbrowse.index.tables.part import Built, Part, Rows
from mxbrowse.model.notes import Trust

_SCHEMA = """
-- A row for each thread. Text is folded before it gets here.
CREATE VIRTUAL TABLE heads USING fts5 (title, people, opener, numbers, tokenize = 'ascii', columnsize = 0);
CREATE VIRTUAL TABLE head_words USING fts5vocab (heads, 'col');
"""


def _add(built: Built, rows: Rows) -> None:
    """Earlier titles and display names are searchable too."""
    id, _, thread, notes = built
    titles, people, opener = {thread.title}, set(thread.participants), {thread.author}
    numbers = set() if thread.number is None else {thread.number}
    for note in notes:
        reading = note.reading
        if reading.trust == Trust.STATED and reading.home:
            titles.add(reading.title)
        if reading.keywords or reading.people or reading.numbers:
            titles.update(reading.keywords)
            people.update(reading.people)
            numbers.update(reading.numbers)
    for event in thread.events:
        if event.name:
            people.add(event.name)
            opener.add(event.name if event.author == thread.author else None)
    columns = (titles, people, filter(None, opener), map(str, numbers))
    words = [fold("\n".join(sorted(column))) for column in columns]
    rows["heads (rowid, title, people, opener, numbers)"].append((id, *words))


PART = Part(_SCHEMA, {"heads": "rowid"}, _add)
