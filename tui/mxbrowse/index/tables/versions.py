"""Which postings are versions of one piece of work."""

from mxbrowse.index.reader import Index
from mxbrowse.index.tables.part import Built, Part, Rows

_SCHEMA = """
CREATE TABLE lineage (thread INTEGER, name TEXT, PRIMARY KEY (thread, name)) WITHOUT ROWID;
CREATE INDEX lineage_by_name ON lineage (name);
"""


def _add(built: Built, rows: Rows) -> None:
    if built.thread.kind == "patch":
        rows["lineage"] += [(built.id, name) for name in {name for n in built.notes for name in n.reading.lineage}]


PART = Part(_SCHEMA, {"lineage": "thread"}, _add)


def family(index: Index, id: int) -> list[int]:
    """A thread and its other versions. The walk goes from threads to names and back, so that each is met once."""
    return index.ids(
        "WITH RECURSIVE met (id, name) AS (SELECT ?, NULL "
        "UNION SELECT NULL, lineage.name FROM met JOIN lineage ON thread = id "
        "UNION SELECT thread, NULL FROM met JOIN lineage USING (name)) SELECT id FROM met WHERE id NOT NULL",
        id,
    )
