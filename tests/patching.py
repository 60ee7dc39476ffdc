"""Builds invented patch mail."""

import base64

from mail import mail

ADA = "Ada Quill <ada@example.org>"
BEN = "Ben Orrery <ben@example.org>"


def change(path="pool.py", line="limit = 20"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1,2 @@\n start()\n+{line}"


def text(diff=None, message="They pile up.", notes=""):
    return f"{message}\n\nSigned-off-by: {ADA}\n---\n{notes}\n{diff or change()}\n-- \n2.43.0"


def posting(tag="PATCH", title="pool: close", *, diff=None, message="They pile up.", notes="", **rest):
    return mail(text(diff, message, notes), subject=f"[{tag}] {title}", **rest)


def series(version=1, titles=("pool: close", "net: wait"), *, cover="Pool work", line="limit = 20", at=0, **rest):
    """The cover letter has the id `v1@x`, and the patches `1v1@x` and so on. A title's prefix names its file."""
    tag, root = f"PATCH{f' v{version}' if version > 1 else ''}", f"v{version}@x"
    mails = [mail("Some fixes.", subject=f"[{tag} 0/{len(titles)}] {cover}", id=root, at=at, **rest)]
    for part, title in enumerate(titles, 1):
        diff = change(f"{title.partition(':')[0]}.py", line)
        mails.append(posting(f"{tag} {part}/{len(titles)}", title, diff=diff, id=f"{part}{root}", reply_to=root, at=at))
    return mails


def reply(body, to, *, subject="[PATCH] pool: close", sender=BEN, at=60, **rest):
    return mail(body, subject=f"Re: {subject}", reply_to=to, sender=sender, at=at, **rest)


def attaching(patches, body="See the attachment.", **rest):
    parts = [f"Content-Type: text/plain\n\n{body}"]
    for number, patch in enumerate(patches):
        content = base64.encodebytes(patch if isinstance(patch, bytes) else patch.encode()).decode()
        parts.append(
            f"Content-Type: text/x-patch\nContent-Disposition: attachment; filename={number}.patch\n"
            f"Content-Transfer-Encoding: base64\n\n{content}"
        )
    body = "".join(f"--cut\n{part}\n" for part in parts) + "--cut--"
    return mail(body, Content_Type="multipart/mixed; boundary=cut", **rest)
