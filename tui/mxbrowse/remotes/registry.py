"""Every kind of server that is understood, in the order in which a URL is tried on them."""

from mxbrowse.remotes import direct, hyperkitty, pipermail, ponymail, public_inbox

SERVERS = (
    ponymail.SERVER,
    hyperkitty.SERVER,
    public_inbox.SERVER,
    pipermail.SERVER,
    direct.SERVER,
)
