import pytest
from driving import browsing

from mail import HUNK, closed, comment, mail, mbox, merged, opened, pushed, review

BOT_REPORT = "Coverage went up.\n\n| file | lines |\n|---|---|\n| pool.py | 98% |\n\nSee the full report."
SUGGESTION = "Shorter:\n\n```suggestion\n        self.idle = []\n```"
ENV_HUNK = "@@ -3,1 +3,2 @@\n import os\n+SIZE = os.environ['POOL']"


@pytest.fixture
def project(write):
    """Newest first: #52 (merged, reviewed, with a landed commit), its commit, #61, #40 and a conversation."""
    return write(
        mbox(
            mail("Shall we release?", subject="Release plans", id="plans@example.org", at=0),
            mail("Yes, on Friday.", subject="Re: Release plans", sender="Cy <cy@example.org>", at=1,
                 reply_to="plans@example.org"),
            opened("It is slow.", who="cmarlow", number=40, title="Drop the pool lock", at=2),
            closed(who="cmarlow", number=40, title="Drop the pool lock", at=3),
            opened("Like #52, see 1f8bb26.", who="dfarrow", number=61, title="[WIP] Size from env", at=4),
            review("No default?", 6101, who="borrery", number=61, title="[WIP] Size from env", file="src/env.py",
                   hunk=ENV_HUNK, at=5),
            opened(at=10),
            review("Does this need the lock?", 5201, who="borrery", at=11),
            review("The caller holds it.", 5202, at=12),
            review(SUGGESTION, 5203, who="cmarlow", file="tests/test_pool.py", hunk=HUNK, at=13),
            comment(BOT_REPORT, 9001, who="codecov[bot]", at=14),
            comment("Looks god.", 9002, who="borrery", at=15),
            comment("Looks good.", 9002, who="borrery", at=16),
            pushed(at=17),
            merged(who="borrery", at=18),
        ),
        "dev.mbox",
    )  # fmt: skip


@pytest.fixture
def browse(project):
    return lambda *more, **options: browsing(project, *more, **options)
