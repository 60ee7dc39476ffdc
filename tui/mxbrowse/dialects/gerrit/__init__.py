"""Gerrit, in the templates of version 2.4 and all since."""

from mxbrowse.dialects.gerrit import changes, links
from mxbrowse.dialects.protocol import Dialect

DIALECT = Dialect(
    "gerrit",
    changes.read,
    headers=("x-gerrit-",),
    bots=("zuul", "jenkins"),
    finish=changes.finish,
    locate=links.locate,
    claims=links.claims,
)
