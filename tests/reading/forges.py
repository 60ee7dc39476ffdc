"""Invented mail in the layouts of the other review systems."""

from layouts import DIFF, SHA, TITLE, margin, quote

from mail import REPO, mail

CHANGE = "https://review.example.org/c/widget/+/52"
CHANGE_ID = "I" + "5e" * 20
TICKET = "https://issues.example.org/jira/browse/POOL-12"
MERGE_REQUEST = "https://lab.example.org/group/net/widget/-/merge_requests/12"
REQUEST = "https://board.example.org/r/52/"
REVISION = "https://phab.example.org/D52"
LLVM = "https://github.com/llvm/llvm-project/pull/52"
JDK = "https://git.example.org/jdk/pull/52"


def gerrit(kind, sentence, text, *, who="Ada Quill", patch_set=1, number=52, old=False, facts="", **rest):
    url = f"https://review.example.org/{number}" if old else f"https://review.example.org/c/widget/+/{number}"
    body = (
        f"{who} {sentence}.{'' if old else f' ( {url}?usp=email )'}\n\n"
        f"Change subject: {TITLE}\n{'.' * 70}\n\n{text}\n\n"
        f"-- \nTo view, visit {url}\nTo unsubscribe, visit https://review.example.org/settings\n\n"
        f"Gerrit-MessageType: {kind}\nGerrit-Project: widget\nGerrit-Branch: main\nGerrit-Change-Id: {CHANGE_ID}\n"
        f"Gerrit-PatchSet: {patch_set}\nGerrit-Owner: Ada Quill <ada@example.org>\n"
        f"Gerrit-Reviewer: Ben Orrery <ben@example.org>\n{facts}"
    )
    fields = {
        "subject": f"[S] Change in widget[main]: {TITLE[:10]}...",
        "sender": f'"{who} (Code Review)" <gerrit@example.org>',
        "reply_to": f"gerrit.{number}@example.org",
        "X_Gerrit_MessageType": kind,
    }
    return mail(body, **fields | rest)


def patch_set(kind="newchange", sentence="has uploaded this change for review", diff=DIFF, after="", **rest):
    text = (
        f"{TITLE}\n\nThey pile up.\n\nChange-Id: {CHANGE_ID}\n---\nM src/pool.py\nM src/net.py\n"
        f"2 files changed, 2 insertions(+), 1 deletion(-)\n{after}\n\n{diff}"
    )
    return gerrit(kind, sentence, text, **rest)


def gerrit_review(text, who="Ben Orrery", **rest):
    return gerrit("comment", "has posted comments on this change", f"\n{text}", who=who, **rest)


def jira(event, headline, text="", *, who="Ben Orrery", link="?page=all", key="POOL-12", host="issues", **rest):
    """`headline` has `{}` for the key."""
    url = f"https://{host}.example.org/jira/browse/{key}"
    line = f"{who} {headline.format(key)}"
    body = (
        f"\n     [ {url}{link} ]\n\n{line}\n{'-' * len(line)}\n\n{text}\n\n> Sockets leak\n> ------------\n>\n"
        f">                 Key: {key}\n>                 URL: {url}\n>             Project: Pool\n"
        ">            Reporter: Ada Quill\n>\n>\n> They pile up.\n\n\n\n"
        "--\nThis message was sent by Atlassian Jira\n(v8.20.10#820010)"
    )
    fields = {"subject": f"[jira] [{event}] ({key}) Sockets leak", "sender": f'"{who} (Jira)" <jira@example.org>'}
    return mail(body, **fields | rest)


def jira_comment(text, id=71, **rest):
    return jira("Commented", "commented on {}:", text, link=f"?page=x&focusedCommentId={id}#comment-{id}", **rest)


def jira_update(text, **rest):
    return jira("Updated", "updated {}:", text, **rest)


def ticket(
    top="Ada Quill created POOL-12:\n-----------------------------\n\n             Summary: Sockets leak", **rest
):
    body = (
        f"{top}\n                 Key: POOL-12\n                 URL: {TICKET}\n"
        "         Environment: Linux\n\n\nand BSD\n            Reporter: Ada Quill\n             Fix For: 2.0\n\n\n"
        "They pile up.\n\n\n\n--\nThis message was sent by Atlassian Jira\n(v8.20.10#820010)"
    )
    fields = {"subject": "[jira] [Created] (POOL-12) Sockets leak", "sender": '"Ada Quill (Jira)" <jira@example.org>'}
    return mail(body, **fields | rest)


def gitlab(text, *, who="Ben Orrery (@borrery)", note=None, url=MERGE_REQUEST, **rest):
    footer = (
        f"-- \nReply to this email directly or view it on GitLab: {url}{f'#note_{note}' if note else ''}\n"
        "You're receiving this email because of your account on lab.example.org."
    )
    fields = {
        "subject": f"Re: widget | {TITLE} ({'!' if url == MERGE_REQUEST else '#'}12)",
        "sender": f'"{who}" <gitlab@lab.example.org>',
        "id": note and f"note_{note}@lab.example.org",
        "reply_to": "merge_request_9001@lab.example.org",
        "X_GitLab_Project": "widget",
        "X_GitLab_Project_Path": "group/net/widget",
    }
    return mail(f"\n\n{text}\n\n{footer}", **fields | rest)


def gitlab_change(line, more="", **rest):
    facts = f"Merge request URL: {MERGE_REQUEST}\nProject:Branches: idle to main\nAuthor: Ada Quill\nAssignee:"
    return gitlab(f"{line}\n{facts}\n{more}", **rest)


def merge_request(**rest):
    text = f"Ada Quill created a merge request: {MERGE_REQUEST}\n\nAuthor: Ada Quill\n\nThey pile up."
    fields = {"id": "merge_request_9001@lab.example.org", "reply_to": (), "subject": f"widget | {TITLE} (!12)"}
    return gitlab(text, who="Ada Quill (@aquill)", **fields | rest)


def diff_note(text, id, *, starts=True, who="Ben Orrery", lines=(" def close(self):", "+    self.idle.clear()")):
    verb = "started a new discussion" if starts else "commented on a discussion"
    return f"{who} {verb} on src/pool.py: {MERGE_REQUEST}#note_{id}\n\n{margin(chr(10).join(lines), ' > ')}\n\n{text}"


def gitea(what, text, *, who=("Ben Orrery", "borrery"), thread="pulls/52", footer="View it on Gitea", **rest):
    root = f"{REPO}/{thread}@tea.example.org"
    fields = {
        "subject": f"{'Re: ' if what else ''}[{REPO}] {TITLE} (#52)",
        "sender": f"{who[0]} <gitea@tea.example.org>",
        "id": f"{REPO}/{thread}{what}@tea.example.org",
        "reply_to": root,
        "X_Gitea_Sender": who[1],
        "X_GitHub_Sender": who[1],
        "X_GitLab_Project": "widget",
    }
    return mail(f"{text}\n\n---\n{footer} ( https://tea.example.org/{REPO}/{thread} ).", **fields | rest)


def tea_inline(text, hunk="@@ -10,2 +10,3 @@\ndef close(self):\n+    self.idle.clear()", heading="In src/pool.py:"):
    return f"{heading}\ndiff --git a/src/pool.py b/src/pool.py\n--- a/src/pool.py\n+++ b/src/pool.py\n{hunk}\n\n{text}"


def banner(anchor=""):
    return f"{'-' * 59}\nThis is an automatically generated e-mail. To reply, visit:\n{REQUEST}{anchor}\n{'-' * 59}"


def request_text(top="", diffs="Diffs", number=1):
    return (
        f"{banner()}\n\n{top}Review request for widget.\n\n\nRepository: widget\n\n\nDescription\n-------\n\n"
        f"They pile up.\n\n\n{diffs}\n-----\n\n  src/pool.py 83dfeb8 \n\nDiff: {REQUEST}diff/{number}/\n\n\n"
        "Testing\n-------\n\n\nThanks,\n\nAda Quill\n"
    )


def board(text, who="Ada Quill <ada@example.org>", **rest):
    fields = {"subject": f"Re: Review Request 52: {TITLE}", "reply_to": "r52@example.org", "sender": who}
    return mail(text, X_ReviewRequest_URL=REQUEST, **fields | rest)


def review_request(**rest):
    return board(request_text(), id="r52@example.org", reply_to=(), subject=f"Review Request 52: {TITLE}", **rest)


QUOTED_REQUEST = f"On March 4, 2024, 8 a.m., Ada Quill wrote:\n{quote(request_text())}"


def board_review(text, id=6, **rest):
    body = f"\n{banner(f'#review{id}')}\n\n\n{text}\n\n\n- Ben Orrery\n\n\n{QUOTED_REQUEST}"
    return board(body, "Ben Orrery via Review Board <noreply@example.org>", **rest)


def board_reply(quoted, text, id=6, earlier="", **rest):
    top = f"> On March 4, 2024, noon, Ben Orrery wrote:\n{margin(quoted, '> > ')}\n{earlier}"
    return board(f"\n{top}\n{text}\n\n\n- Ada\n\n\n{banner(f'#review{id}')}\n\n\n{QUOTED_REQUEST}", **rest)


def phabricator(text, tail=f"Repository:\n  rW Widget\n\n{REVISION}", **rest):
    fields = {
        "subject": f"[PATCH] D52: {TITLE}",
        "sender": "Ben Orrery via Phabricator <reviews@example.org>",
        "reply_to": "differential-rev-PHID-req@example.org",
        "X_Phabricator_Sent_This_Message": "Yes",
    }
    return mail(f"{text}\n\n\n{tail}\n", **fields | rest)


def differential(text="aquill created this revision.\naquill added a reviewer: borrery.\n\nThey pile up.", **rest):
    tail = f"{REVISION}\n\nFiles:\n  src/pool.py\n  src/net.py\n\n{DIFF}"
    return phabricator(text, tail, sender="Ada Quill via Phabricator <reviews@example.org>", **rest)


def phab_inline(text, line=11):
    return (
        f"{'=' * 16}\nComment at: src/pool.py:{line}\n def close(self):\n+    clear()\n return\n{'-' * 16}\n{text}\n\n"
    )


def llvm(text, **rest):
    fields = {
        "subject": f"[clang] [llvm] [Sema] {TITLE} (PR #52)",
        "sender": "Ben Orrery via llvm-commits <llvm-commits@example.org>",
        "reply_to": "llvm.org/llvm/llvm-project/pull/52@github.com",
    }
    return mail(f"\n{text}", **fields | rest)


def llvm_push(verb="created", text="They pile up.\n\n", sha=SHA, diff=DIFF, **rest):
    patch = (
        f"From {sha} Mon Sep 17 00:00:00 2001\nFrom: =?UTF-8?q?Ad=C3=A0?= <ada@example.org>\n"
        f"Date: Mon, 4 Mar 2024 08:00:00 +0000\nSubject: [PATCH 1/1] Close idle\n sockets\n\nWhy.\n---\n{diff}"
    )
    rest.setdefault("sender", "Ada Quill via llvm-commits <llvm-commits@example.org>")
    return llvm(f"https://github.com/aquill {verb} {LLVM}\n\n{text}{patch}", **rest)


def llvm_inline(hunk, text="Too early?", **rest):
    return llvm(f"{'=' * 16}\n{hunk}\n{'-' * 16}\nborrery wrote:\n\n{text}\n\n{LLVM}", **rest)


def skara(text, footer=f"PR: {JDK}", *, who="Ben Orrery", answers=True, **rest):
    header = "On Mon, 4 Mar 2024 08:00:00 GMT, Ada Quill <ada@example.org> wrote:\n\n" if answers else ""
    fields = {"subject": f"Re: RFR: 8001: {TITLE}", "sender": f"{who} <x@example.org>", "reply_to": "rfr@example.org"}
    return mail(f"{header}{text}\n\n{'-' * 13}\n\n{footer}", **fields | rest)


def rfr(**rest):
    footer = f"Commit messages:\n - Add a test\n - 8001: {TITLE}\n\nChanges: {JDK}/files\n  Stats: 2 lines\n\nPR: {JDK}"
    fields = {"subject": f"RFR: 8001: {TITLE}", "id": "rfr@example.org", "reply_to": ()}
    return skara("They pile up.", footer, who="Ada Quill", answers=False, **fields | rest)


def acts(thread):
    return [(event.kind, event.author, event.action) for event in thread.events]


def inline(thread):
    return [(e.path, e.line, e.discussion, e.body) for e in thread.events if e.kind == "review"]
