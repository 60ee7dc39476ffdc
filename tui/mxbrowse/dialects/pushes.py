"""Commit mail: git-multimail as GitBox sends it, Apache's older git-wip mailer, and Subversion."""

import re

from msgspec.structs import replace

from mxbrowse.base.text import damage, one_line, short_hash, trim
from mxbrowse.dialects import commits
from mxbrowse.dialects.apache import relay
from mxbrowse.model import Commit, Event, Message, diffs
from mxbrowse.model.notes import Reading, Trust
from mxbrowse.sources.headers import first

_MULTIMAIL = re.compile(
    r"\s{0,20}This is an automated email from (?:the ASF|the git hooks)[^.]{0,60}\.?"
    r"(?:\s{1,9}(\S{1,60}) pushed a (?:commit|change) to (?:annotated )?(?:branch|tag) (\S{1,200})"
    r"(?:\s{1,9}in repository (\S{1,300}))?)?".replace(" ", r"\s")
)
_DESCRIBED = re.compile(r"^commit ([0-9a-f]{40,64})\n((?:[A-Za-z]{1,20}: .*\n){1,8})", re.M)
_ROW = re.compile(r"^ {0,9}(?:new|adds?) {1,9}([0-9a-f]{7,40}) {1,9}(.*)", re.M)
_CUT_ROW = re.compile(r"(?:^|\s)(?:new|adds?)\s([0-9a-f]{3,40})\s")
_CUT_COMMIT = re.compile(r"\scommit\s([0-9a-f]{20,40})\sAuthor:")
_NEW_REVISIONS = re.compile(r'^The \d+ revisions listed above as "new" are entirely new.*(?:\n.+){0,4}\n{0,3}', re.M)
_MULTIMAIL_FOOTER = "\n-- \nTo stop receiving"
_WIP_SUBJECT = re.compile(r"(?:\[\d+/\d+\] )?(?:\[[a-z]+\] ){0,2}(?:([\w.-]+) )?git commit: ?(.*)")
_WIP_START = re.compile(
    r"\s{0,20}Repository:\s(\S+)\sUpdated\sBranches:"
    r"((?:\s{1,9}refs/\S+\s(?:\[\w+\]\s)?\S+(?:\s->\s\w+)?(?: \(forced update\))?)*)"
)
_WIP_PROJECT = re.compile(r"(?:\A|\n)Project: (https?://\S+)/repo\nCommit: (\S+)\n")
_WIP_FILE_HEADING = re.compile(r"\n{0,4}^https?://\S{1,300}?/blob/.{0,2000}+\n-{70}$", re.M)
_SVN_SUBJECT = re.compile(r"svn commit: r(\d+)")
_SVN_FILE_HEADING = re.compile(
    r"\n{1,4}(?:Added|Modified|Removed|Copied): \S.*+\n(?:[ \t].*+\n){0,2}(?:URL: .*+\n)?={78}$", re.M
)
_SVN_LOG = re.compile(r"\nLog:\n(.*?)(?:\n\n(?:Added|Modified|Removed|Copied|Propchange):\s|\Z)", re.S)


def read(message: Message) -> Reading | None:
    if start := _MULTIMAIL.match(message.text):
        return _multimail(message, start)
    if subject := _WIP_SUBJECT.match(message.subject):
        return _wip(message, subject)
    if message.form == "snippet":
        return _wip(message, None)
    if (revision := _SVN_SUBJECT.match(message.subject)) and "\nNew Revision: " in message.text[:400]:
        return _svn(message, revision[1])
    return None


def _repo(location: str) -> str:
    """`owner/name` from a clone URL. Apache's hosts file every repository under `asf`."""
    *above, name = location.rstrip(".").removesuffix(".git").split("/")
    owner = above[-1] if len(above) > 3 else "asf"
    return f"{'apache' if owner == 'asf' else owner}/{name}"


def _field(name: str, text: str) -> str | None:
    found = re.search(rf"^{name}: +(.*)", text, re.M)
    return found[1] if found else None


def _multimail(message: Message, start: re.Match[str]) -> Reading:
    pusher, branch, location = start.groups()
    text = message.text[start.end() :]
    location = location if text else None  # a snippet that ends here may end inside the name
    location = location or one_line(first(message.headers, "x-git-repo"))
    repo = _repo(location) if location else None
    if message.form == "snippet":
        return _cut_multimail(message, text, repo, pusher, branch)
    if (footer := text.find(_MULTIMAIL_FOOTER, -400)) >= 0:
        text = text[:footer]
    rows = _ROW.findall(text[:200_000].partition("\ncommit ")[0])
    if described := _DESCRIBED.search(text):
        said, _, changes = f"\n{text[described.end() :]}".partition("\n---\n")
        if not changes and (at := diffs.find_diff(said)) is not None:
            said, changes = said[:at], said[at:]
        commit = commits.commit(described[1], relay.dedent(said, 4), _field("Author", described[2]))
        commit = replace(commit, branch=branch, diff=_diff(changes))
        names = {short for short, _ in rows if described[1].startswith(short)} | {described[1][:7]}
        return _one_commit(message, repo, pusher, commit, tuple(sorted(f"{repo}@{damage(name)}" for name in names)))
    listed = [Commit(sha, one_line(said), branch=branch, truncated=said.endswith("...")) for sha, said in rows]
    return _push(message, repo, pusher, listed, trim(_NEW_REVISIONS.sub("", text.lstrip("."))))


def _cut_multimail(message: Message, text: str, repo: str | None, pusher: str | None, branch: str | None) -> Reading:
    pieces = _CUT_ROW.split(text)
    listed = []
    for at in range(1, len(pieces), 2):
        sha, said = pieces[at], one_line(pieces[at + 1])
        subject, repeated, _ = said.partition(f" {sha}")
        whole = bool(repeated) or at + 2 < len(pieces)
        listed.append(Commit(sha, subject, branch=branch, truncated=not whole))
    if len(listed) == 1 and "pushed a change" not in one_line(message.text[:200]):
        commit = listed[0]
        _, found, stated = message.subject.partition(" updated: ")
        commit = replace(commit, subject=stated, truncated=False) if found else commit
        return _one_commit(message, repo, pusher, commit, (f"{repo}@{commit.sha}",))
    if described := _CUT_COMMIT.search(text):
        stated = message.subject.partition(": ")[2]
        commit = Commit(described[1], stated, branch=branch, truncated=not stated)
        return _one_commit(message, repo, pusher, commit, (f"{repo}@{described[1][:7]}",))
    return _push(message, repo, pusher, listed, text.strip())


def _wip(message: Message, subject: re.Match[str] | None) -> Reading | None:
    text = message.text
    start = _WIP_START.match(text)
    said = text[start.end() :] if start else text
    if message.form == "snippet":
        if not start and not subject:
            return None
        name = start[1] if start else subject and subject[1]
        return _push(message, name and _repo(name), None, [], said.partition("Project: http")[0].strip())
    project = _WIP_PROJECT.search(said)
    if not project:
        return None
    facts, _, changes = said[project.end() :].partition("\n" + "-" * 70)
    sha = _field("Commit", facts)
    if not sha or not re.fullmatch("[0-9a-f]{40}", sha):
        return None
    commit = replace(
        commits.commit(sha, said[: project.start()], _field("Author", facts)),
        branch=(_field("Branch", facts) or "").removeprefix("refs/heads/") or None,
        diff=_diff(_WIP_FILE_HEADING.sub("", changes)),
        url=project[2],
    )
    return _one_commit(message, _repo(project[1]), _pusher(message), commit, ())


def _svn(message: Message, revision: str) -> Reading:
    text = _SVN_FILE_HEADING.sub("", message.text)
    log = _SVN_LOG.search(text)
    commit = commits.commit(None, log[1] if log else "", _field("Author", text))
    commit = replace(commit, subject=commit.subject or message.subject, diff=_diff(text), url=_field("URL", text))
    event = Event("push", commit.author, message.date, trim(text[log.start(1) : diffs.find_diff(text)]) if log else "")
    home = f"svn:r{revision}:{short_hash(_field('Date', text) or '')[:6]}"
    event = replace(event, markdown=False, url=commit.url)
    return Reading(
        "commit", (event,), commit.subject, home=home, commits=(commit,), label=f"r{revision}", url=commit.url
    )


def _pusher(message: Message) -> str | None:
    return message.name or (message.address and message.address.partition("@")[0])


def _diff(text: str) -> str | None:
    at = diffs.find_diff(text)
    return None if at is None else trim(text[at:])


def _one_commit(
    message: Message, repo: str | None, pusher: str | None, commit: Commit, names: tuple[str, ...]
) -> Reading:
    assert commit.sha
    snippet = message.form == "snippet"
    url = commit.url or (
        f"https://github.com/{repo}/commit/{commit.sha}" if repo and repo.startswith("apache/") else None
    )
    body = "\n\n".join(filter(None, (commit.subject, commit.message, "\n".join(commit.trailers))))
    event = Event("push", pusher, message.date, body, url=url, truncated=snippet, snippet=snippet, markdown=False)
    return Reading(
        "commit",
        (replace(event, action=f"pushed to {commit.branch}" if commit.branch else None),),
        commit.subject,
        Trust.DAMAGED if snippet else Trust.STATED,
        home=commits.key(repo, commit.sha),
        repo=repo,
        url=url,
        commits=(replace(commit, url=url),),
        label=commit.sha[:7],
        follows=names if snippet else (),
        aliases=() if snippet else names,
    )


def _push(message: Message, repo: str | None, pusher: str | None, listed: list[Commit], body: str) -> Reading:
    """A mail that lists a push's commits, or reports a new or deleted branch, without describing any commit."""
    snippet = message.form == "snippet"
    title = re.sub(r"^[\[(][\w.-]+[\])] ", "", message.subject) or one_line(body)
    event = Event("push", pusher, message.date, body, truncated=snippet, snippet=snippet, markdown=False)
    names = tuple(f"push:{repo}@{damage(commit.sha or '')}" for commit in listed[:1])
    return Reading(
        "commit",
        (event,),
        title,
        Trust.DAMAGED if snippet else Trust.STATED,
        home=f"push:{short_hash(message.id + message.subject)}",
        repo=repo,
        commits=tuple(listed),
        follows=names if snippet else (),
        aliases=() if snippet else names,
    )
