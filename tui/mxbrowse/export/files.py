"""Names the file of an export or an attachment."""

import re


def safe_name(name: str) -> str:
    """A name from mail as the name of a visible file in the current folder."""
    bare = re.sub(r"[^\w.+-]+", "-", re.split(r"[/\\]", name)[-1]).strip(".-")
    return bare.encode()[-120:].decode(errors="ignore").lstrip(".-") or "attachment"
