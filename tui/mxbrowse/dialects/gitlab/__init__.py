"""GitLab's mail about merge requests, issues and pushes."""

from mxbrowse.dialects.gitlab import framing, notifications
from mxbrowse.dialects.protocol import Dialect

DIALECT = Dialect(
    "gitlab",
    notifications.read,
    headers=("x-gitlab-",),
    tokens=framing.TOKENS,
    finish=notifications.finish,
    unframe=framing.unframe,
    locate=framing.locate,
    claims=framing.claims,
)
