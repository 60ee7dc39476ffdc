"""The ways in which a server fails us. The text of each is one line that names the host and the cause."""

from mxbrowse.base.errors import ArchiveError


class RemoteError(ArchiveError):
    """Unless it is a `ReplyError`, nothing more should be asked of the server for now."""


class LateError(RemoteError):
    """No answer came in time."""


class ReplyError(RemoteError):
    """This reply is of no use, though others may be."""


class BrokenError(ReplyError):
    """The reply was cut or was a server's error, so it may be worth asking again."""


class RefusedError(ReplyError):
    def __init__(self, text: str, status: int, body: bytes = b"") -> None:
        super().__init__(text)
        self.status, self.body = status, body

    @property
    def missing(self) -> bool:
        return self.status in (404, 410)


class UnexpectedError(ReplyError):
    """The server sent something other than what was asked for, in the end from `url`."""

    def __init__(self, text: str, url: str) -> None:
        super().__init__(text)
        self.url = url
