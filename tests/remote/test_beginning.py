"""The command with nothing to open, and on a terminal that cannot show the app."""

import os
import shlex

import pexpect

from commands.running import COMMAND, PATIENCE, printed, run, run_apart
from mail import mail, mbox
from mxbrowse.archive import choices
from remote.lists import PonyMail
from remote.serving import WALL, Reply
from remote.visiting import names


def commands(text):
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("    mxbrowse")]


def on_a_terminal(*arguments, term):
    environment = os.environ | {"TERM": term}
    return pexpect.spawn(COMMAND[0], [*COMMAND[1:], *arguments], env=environment, timeout=PATIENCE, encoding="utf-8")


def test_with_nothing_yet_there_are_three_ways_to_begin():
    demo, link, _ = commands(printed().text)
    assert (demo, link[0][:8]) == (["--demo"], "https://")


def test_mirrors_and_recent_archives_are_listed_latest_first(serve, write, monkeypatch):
    site, one, two = serve(PonyMail()), write(mbox(mail()), "one's.mbox"), write(mbox(mail()))
    monkeypatch.chdir(one.parent)
    for arguments in ([one.name], [site.url], [two, site.url], [one]):
        names(*arguments)
    site.asked()
    assert commands(printed().text) == [[str(one)], [str(two), site.url], [site.url]]
    assert [(choice.title, choice.mirror) for choice in choices()][1:] == [
        (f"{two.name}, dev@example.org", False),
        ("dev@example.org", True),
    ]
    assert site.asked() == []


def test_what_cannot_be_opened_again_is_not_offered(serve, write):
    site, gone = serve(PonyMail()), write(mbox(mail()))
    site.fail("mbox.lua", Reply(WALL))
    for arguments in ([site.url], [gone], ["--demo"], [write(mbox(mail())), "--no-cache"]):
        run(*arguments)
    gone.unlink()
    assert run_apart("-", input=mbox(mail()).encode()).code == 0
    assert choices() == []


def test_a_dumb_terminal_gets_the_table_and_no_control_sequence(serve):
    with on_a_terminal(serve(PonyMail()).url, term="dumb") as child:
        shown = child.read()
    assert ("TITLE" in shown, "newest" in shown, "\x1b" in shown) == (True, True, False)


def test_printing_shows_a_progress_bar_on_a_terminal(serve):
    with on_a_terminal(serve(PonyMail()).url, "--format=table", term="xterm") as child:
        assert "[#######-------------] dev@example.org 2024-02" in child.read()
