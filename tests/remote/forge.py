"""An imitation of GitHub's REST API, and a digest page that is cut from what it holds."""

import re
import time
from datetime import timedelta

from mail import REPO, START, indent
from reading.layouts import TITLE, URL, cgi, cgi_review, snippet
from remote.serving import MISSING, Reply, Site, json

SHA = "ab12" * 10
HUNK = "@@ -10,2 +10,11 @@ class Pool:\n     def close(self):\n" + "\n".join(f"+        shut({n})" for n in range(9))


def long(start):
    return f"{start} " + "The pool keeps every socket that it ever opened. " * 8 + f"So ends {start.lower()}"


def when(minutes):
    return START + timedelta(minutes=minutes)


class GitHub(Site):
    def __init__(self):
        super().__init__()
        self.pulls, self.comments, self.mails = {}, [], []
        self.remaining = 1000

    def page(self):
        """The digest: each mail so far, cut and damaged, newest first."""
        return "".join(map(snippet, reversed(self.mails)))

    def open(self, number=52, *, title=TITLE, mailed=True, **facts):
        told = {"state": "open", "title": title, "user": {"login": "aquill"}, "body": long("Opening.")}
        self.pulls[number] = told | {"created_at": when(0), "merged": False, "merge_commit_sha": "9" * 40} | facts
        if mailed:
            self.mails.append(cgi("opened a new pull request", indent(long("Opening.")), number=number, title=title))

    def merge(self, number=52):
        merged = {"merged": True, "merged_at": when(900), "merged_by": {"login": "borrery"}, "base": {"ref": "main"}}
        self.pulls[number] |= merged | {"state": "closed", "closed_at": when(900), "merge_commit_sha": SHA}

    def say(self, id, text, *, number=52, who="cmarlow", review=False, mailed=True, **facts):
        at, anchor = len(self.comments) + 1, f"#{'discussion_r' if review else 'issuecomment-'}{id}"
        told = {"id": id, "user": {"login": who}, "body": text, "created_at": when(at)}
        told |= {"html_url": f"{URL}/pull/{number}{anchor}"}
        told |= {"path": "src/pool.py", "diff_hunk": HUNK} if review else {}
        self.comments.append((number, "pulls" if review else "issues", told | facts))
        action = "commented on a change in pull request" if review else "commented on issue"
        body = cgi_review(text, hunk=HUNK) if review else indent(text)
        parts = {"who": who, "number": number, "title": self.pulls[number]["title"], "anchor": anchor, "at": at}
        if mailed:
            self.mails.append(cgi(action, body, **parts))

    def delete(self, id):
        self.comments = [comment for comment in self.comments if comment[2]["id"] != id]

    def answer(self, request):
        spent, self.remaining = not self.remaining, max(self.remaining - 1, 0)
        limit = {"x-ratelimit-remaining": self.remaining, "x-ratelimit-reset": int(time.time()) + 3000}
        reply = Reply('{"message": "API rate limit exceeded"}', 403) if spent else self.resource(request)
        return reply._replace(headers=reply.headers | limit)

    def resource(self, request):
        path = request.path.removeprefix(f"/repos/{REPO}/")
        if one := re.fullmatch(r"(\w+)/comments/(\d+)", path):
            own = [told for _, folder, told in self.comments if (folder, told["id"]) == (one[1], int(one[2]))]
            return json(own[0]) if own else MISSING
        found = re.fullmatch(r"(pulls|issues)/(\d+)(?:/(comments|reviews))?", path)
        if not found or int(found[2]) not in self.pulls:
            return MISSING
        if not found[3]:
            return json(self.pulls[int(found[2])])
        wanted = (int(found[2]), "reviews" if found[3] == "reviews" else found[1])
        own = [told for *place, told in self.comments if tuple(place) == wanted]
        size, page = int(request.query.get("per_page", 30)), int(request.query.get("page", 1))
        more = {"Link": f'<{self.root}{request.path}?page={page + 1}>; rel="next"'} if len(own) > size * page else {}
        return json(own[size * (page - 1) : size * page], **more)
