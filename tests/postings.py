"""Two versions of a series as mail, with a review of the first."""

from mail import mail
from revisions import code, new_file

BEN = "Ben Orrery <ben@example.org>"


def diff(name, **changed):
    return new_file(f"{name}.c", code(name, **changed))


def part(version, number, name, *, at, tags="", **changed):
    body = f"Why {name}.\n\n{tags}Signed-off-by: Ada Quill <ada@example.org>\n---\n{diff(name, **changed)}\n-- \n2.43.0"
    subject, cover = f"[PATCH v{version} {number}/2] Add {name}", f"v{version}@example.org"
    return mail(body, subject=subject, id=f"{number}.{cover}", reply_to=cover, at=at)


def cover(version, at):
    return mail("Two files.", subject=f"[PATCH v{version} 0/2] Add the pool", id=f"v{version}@example.org", at=at)


def answer(number, name, text, at):
    chain = ["v1@example.org", f"{number}.v1@example.org"]
    return mail(text, subject=f"Re: [PATCH v1 {number}/2] Add {name}", sender=BEN, reply_to=chain, at=at)


def quoted(lines):
    return "".join(f"> {line}\n" for line in lines)


_LINES = diff("a").split("\n")
FIRST = [
    cover(1, 0),
    part(1, 1, "a", at=0),
    part(1, 2, "b", at=0),
    answer(1, "a", f"{quoted(_LINES[:10])}\nThis leaks.\n\n{quoted(_LINES[10:33])}\nRename this.", 60),
    answer(2, "b", f"Reviewed-by: {BEN}", 61),
]
SECOND = [cover(2, 2000), part(2, 1, "a", at=2000, at5="free(a);"), part(2, 2, "b", at=2000)]
