"""How far a download or a fill has come."""

from typing import NamedTuple


class Progress(NamedTuple):
    label: str
    done: int  # months, messages or pull requests
    total: int  # 0 while it is unknown
    size: int  # bytes received

    @property
    def fraction(self) -> float:
        return self.done / self.total if self.total else 0
