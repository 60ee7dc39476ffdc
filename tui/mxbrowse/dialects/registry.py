"""Every sender that is understood. The first to recognise a message has it, and the rest is plain mail."""

from mxbrowse.dialects import apache, github, patches, squash

DIALECTS = (
    apache.GITBOX,
    github.DIALECT,
    apache.MIRROR,
    apache.DISCUSSIONS,
    apache.PUSHES,
    squash.DIALECT,
    patches.DIALECT,
)
