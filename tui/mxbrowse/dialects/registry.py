"""Every sender that is understood. The first to recognise a message has it, and the rest is plain mail."""

from mxbrowse.dialects import (
    apache,
    gerrit,
    gitea,
    github,
    gitlab,
    jira,
    llvm,
    patches,
    phabricator,
    reviewboard,
    skara,
    squash,
)

DIALECTS = (
    apache.GITBOX,
    jira.DIALECT,
    gitea.DIALECT,  # it imitates the ids and headers of the next two
    github.DIALECT,
    gitlab.DIALECT,
    gerrit.DIALECT,
    llvm.DIALECT,
    phabricator.DIALECT,
    reviewboard.DIALECT,
    skara.DIALECT,
    apache.MIRROR,
    apache.DISCUSSIONS,
    apache.PUSHES,
    squash.DIALECT,
    patches.DIALECT,
)
