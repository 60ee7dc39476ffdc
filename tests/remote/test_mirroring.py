"""What holds for a list on every kind of server."""

import mailbox
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

from commands.running import run, threads
from mail import mbox
from mxbrowse import ArchiveError
from remote.lists import MAIL, date_of, letter
from remote.visiting import EVERY, LATEST, names, refusal, stored, stored_messages, visit

NOW = datetime.now(UTC)
JUST_RECEIVED = f"by lists.example.org; {format_datetime(NOW)}"


def test_a_first_visit_takes_three_months_and_says_how_to_get_more(site):
    found, said = visit(site.url)
    assert found == LATEST
    assert "from 2024-01 on" in said
    assert "--since all" in said
    assert visit(site.url) == (LATEST, "")


def test_the_whole_list_reads_as_the_same_mail_in_a_file_does(site, write):
    assert threads(write(mbox(*MAIL))) == run(site.url, "--since=all", "--format=jsonl").objects


@pytest.mark.parametrize(
    ("since", "more"), [("2023-11-15", ["autumn"]), ("2023/12", []), ("2019", ["autumn", "oldest"])]
)
def test_since_reaches_back(site, since, more):
    names(site.url)
    assert names(site.url, "--since", since) == sorted(LATEST + more)
    assert stored_messages() == len(LATEST + more)


def test_a_nearer_date_takes_less_and_removes_nothing(site):
    assert names(site.url, "--since=2024-03") == ["newest"]
    assert names(site.url, "--since=all") == names(site.url, "--since=2024-03") == EVERY


def test_a_date_in_the_future_is_not_one_of_the_latest_months(site):
    site.mails.append(letter("2099-01-01", "ahead"))
    site.packed = len(site.mails)
    assert names(site.url) == sorted([*LATEST, "ahead"])


def test_with_nothing_new_no_mail_is_sent_and_no_file_is_touched(site):
    names(site.url, "--since=all")
    before = {path: path.stat().st_mtime_ns for path in stored("*.mbox")}
    site.asked()
    assert names(site.url, "--since=all") == EVERY
    assert {site.answer(request).status for request in site.asked(site.download)} <= {304, 404}
    assert {path: path.stat().st_mtime_ns for path in stored("*.mbox")} == before


def test_new_and_late_mail_is_added_once(site):
    names(site.url)
    for count, text in enumerate([letter(NOW, "today"), letter("2024-05-02", "late", Received=JUST_RECEIVED)], 1):
        site.mails.append(text)
        assert len(names(site.url)) == stored_messages() == len(LATEST) + count


def test_mail_that_the_server_loses_stays(site):
    site.mails.append(letter(NOW, "deleted"))
    site.packed = len(site.mails)
    before = names(site.url)
    site.mails[-1] = letter(NOW, "one")
    site.mails.append(letter(NOW, "two"))
    assert names(site.url) == sorted([*before, "one", "two"])


def test_the_mirror_is_ordinary_mbox_files_that_clearing_the_cache_leaves(site):
    names(site.url, "--since=all")
    before = stored()
    assert run("--clear-cache").code == 0
    assert stored() == before
    months = {path.stem: sorted(m["Subject"] for m in mailbox.mbox(path)) for path in stored("*.mbox")}
    assert set(months) == {f"{date_of(text):%Y-%m}" for text in MAIL}
    assert months["2024-01"] == ["aside", "root"]
    assert {path.stat().st_mode & 0o77 for path in before} == {0}


def test_offline_makes_no_request(site):
    assert "not mirrored" in refusal(site.url, "--offline")
    assert site.asked() == []
    names(site.url)
    site.asked()
    assert visit(site.url, "--offline", "--since=all", "--fill")[0] == LATEST
    assert site.asked() == []


def test_with_the_server_gone_the_mirror_opens_with_a_warning(site):
    names(site.url)
    site.close()
    found, said = visit(site.url)
    assert (found, said.count("\n")) == (LATEST, 1)
    assert "cannot connect: connection refused" in said
    assert "cannot connect" in refusal(site.message_url)


def test_a_month(site):
    assert names(site.month_url) == names(site.month_url) == ["aside", "root"]
    assert stored_messages() == 2


def test_a_message_gives_its_whole_thread_and_later_its_new_replies(site):
    assert names(site.message_url) == ["last", "reply", "root"]
    site.mails.append(letter("2024-05-03", "more", reply_to=["root"]))
    assert names(site.message_url) == ["last", "more", "reply", "root"]
    assert stored_messages() == 4


def test_an_unknown_list_is_one_line_and_leaves_nothing(site):
    assert "no such list" in refusal(site.url.replace("dev", "none"))
    assert stored() == {}


def test_urls_open_beside_files_and_each_other(site, write):
    own = write(mbox(letter("2020-01-01", "mine")))
    assert names(site.month_url, own, site.message_url, site.month_url) == ["aside", "last", "mine", "reply", "root"]


def test_a_file_that_the_user_removed_is_fetched_again(site):
    names(site.url)
    next(iter(stored("2024-01.mbox"))).unlink()
    assert names(site.url) == LATEST
    assert stored_messages() == len(LATEST)


def test_a_damaged_state_is_made_again(site):
    names(site.url)
    next(iter(stored("mirror.json"))).write_text('{"version": 1, "ur')
    assert names(site.url, "--offline") == names(site.url) == LATEST
    assert stored_messages() == len(LATEST)


def test_python_takes_urls(site, open_archive):
    with pytest.raises(ArchiveError, match="not mirrored"):
        open_archive(site.url, offline=True)
    archive = open_archive(site.url, since="all")
    assert sum(row.messages for row in archive.search()) == len(MAIL)
    site.mails.append(letter(NOW, "today"))
    site.packed = len(site.mails)
    archive.fetch()
    archive.update()
    assert (archive.search()[0].title, archive.warnings) == ("today", [])


@pytest.mark.parametrize("since", ["yesterday", "2024-13", "24", "2024-02-30", ""])
def test_a_date_that_is_none_is_wrong_usage(since):
    code, _, err = run("--demo", f"--since={since}")
    assert code == 2
    assert "2024-03-15" in err
