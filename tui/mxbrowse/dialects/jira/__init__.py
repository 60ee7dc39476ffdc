"""JIRA's text mail, from 2006 on, and the GitHub mail that Apache's bot copies into tickets."""

from mxbrowse.dialects.jira import keys, tickets
from mxbrowse.dialects.protocol import Dialect

DIALECT = Dialect(
    "jira",
    tickets.read,
    bots=("hadoop qa", "hive qa", "hudson", "jenkins", "asf subversion and git services", "apache spark"),
    locate=keys.locate,
    claims=keys.claims,
    named_in_title=keys.named_in_title,
)
