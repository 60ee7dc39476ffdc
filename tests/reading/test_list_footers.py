"""What a list appends goes; what a person wrote stays."""

import pytest

from mail import HUNK, mail

INFO = "https://lists.example.org/listinfo/dev"
LIST = {
    "To": "dev@lists.example.org",
    "List_Id": "Widgets <dev.lists.example.org>",
    "List_Subscribe": "<https://example.org/join/widgets>,\n <mailto:dev-request@lists.example.org?subject=subscribe>",
    "List_Archive": "<https://example.org/archive/dev/>",
}
DIFF = f"diff --git a/src/pool.py b/src/pool.py\n--- a/src/pool.py\n+++ b/src/pool.py\n{HUNK}"
FOOTERS = [
    f"-- \nMore about us: {INFO}",
    "--\nHier anmelden: https://example.org/join/widgets",
    "-\nOld mail is kept at https://example.org/archive/dev/",
    "-- \nTo LEAVE, write to dev-REQUEST@lists.example.org\nTrouble? Ask postmaster@example.org",
    "--\nBugs: https://example.org/bugs\nUnsubscribe info: https://example.org/faq",
    "-- \ndev@lists.example.org mailing list",
    f"-- \n{'_' * 47}\ndev mailing list -- dev@lists.example.org\n" + "Rules: https://example.org/rules\n" * 6,
    f"{'_' * 47}\nother mailing list\nother@example.org\n\nTo unsubscribe, use the link above.",
    f"{'-=' * 11}-\nGroups.io Links: You receive all messages.\n\nView online: https://example.org/1\n{'-=' * 11}-",
    f"{'-' * 78}\n{'_' * 47}\nDev mailing list\n{INFO}",
    f"{'=' * 40}\n## Details at {INFO}\n{'=' * 40}",
    f"-- \nMore about us: {INFO}\n\n-- \nMore about us: {INFO}",
]


@pytest.fixture
def body_of(threads_of):
    return lambda text, **headers: threads_of(mail(text, **LIST | headers))[0].events[0].body


@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_goes_however_it_is_worded_and_the_signature_above_it_stays(body_of, footer):
    said = "Hello.\n\n-- \nAda Quill\nada@example.org"
    assert body_of(f"{said}\n\n{footer}") == said


@pytest.mark.parametrize("footer", FOOTERS)
@pytest.mark.parametrize("signature", ["", "\n-- \n2.43.0\n"])
def test_a_footer_is_no_part_of_a_diff(threads_of, signature, footer):
    (thread,) = threads_of(mail(f"Why.\n---\n{DIFF}{signature}\n{footer}", subject="[PATCH] Clear", **LIST))
    assert thread.commits[0].diff.rstrip() == DIFF


def test_a_copy_without_list_headers_is_known_by_its_recipient(threads_of):
    (thread,) = threads_of(mail(f"Hello.\n-- \nMore: {INFO}", To="dev@lists.example.org"))
    assert thread.events[0].body == "Hello."


def test_a_mail_that_is_only_a_footer_is_empty(body_of):
    assert body_of(FOOTERS[0]) == ""


@pytest.mark.parametrize(
    "ending",
    [
        f"-- \nAda Quill, moderator\n{INFO}",
        "-- \nTry our other list: https://lists.example.org/listinfo/users",
        "--\n[1] https://example.org/archive/dev/2024/0042.html",
        f"Join us at {INFO}",
        f"> -- \n> More about us: {INFO}",
        f"-- \nMore about us: {INFO}\n\nThat link is dead.",
        f"{HUNK}\n-- \n+See {INFO}",
        f"---\nv2: mention {INFO}\n\n{DIFF}",
    ],
)
def test_a_persons_own_ending_stays(body_of, ending):
    assert body_of(f"Hello.\n\n{ending}", Subject="Re: Hello") == f"Hello.\n\n{ending}"


def test_above_the_footer_a_mention_of_the_list_is_the_writers(body_of):
    said = f"Hello.\n-- \nThe moderators\n{INFO}"
    assert body_of(f"{said}\n\n{FOOTERS[0]}") == said


def test_the_link_of_a_sender_that_is_no_list_stays(threads_of):
    said = "It failed.\n-- \nSee https://example.org/builds"
    (thread,) = threads_of(mail(said, List_Id="<ci.example.org>", List_Unsubscribe="<https://example.org/builds>"))
    assert thread.events[0].body == said
