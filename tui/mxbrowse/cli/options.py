"""The command line's arguments."""

import argparse
from typing import NoReturn, get_args

from mxbrowse import __version__
from mxbrowse.archive import Sort, parse_since
from mxbrowse.base.text import one_line
from mxbrowse.export import FORMATS

_EXAMPLES = """examples:
  mxbrowse --demo                                  browse the bundled sample
  mxbrowse dev.mbox commits.mbox.gz                browse several files as one archive
  mxbrowse https://lore.kernel.org/git/            mirror a list and browse it
  mxbrowse dev.mbox -q 'pool lock is:merged'       start with a search
  mxbrowse dev.mbox --git ~/src/widget -q sha:1f8bb26
                                                   find the pull request a commit came from
  mxbrowse dev.mbox -q '#52' --format markdown     print one review
  mxbrowse dev.mbox --format jsonl > threads.jsonl take everything as data
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mxbrowse: {one_line(message)} (see mxbrowse --help)\n")


def _count(text: str) -> int:
    if not text.isascii() or not text.isdigit():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _since(text: str) -> str:
    try:
        parse_since(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def parser() -> argparse.ArgumentParser:
    p = _Parser(
        prog="mxbrowse",
        description="Read code-review mail as the pull requests it came from.\n"
        "When output is not a terminal, a table is printed instead.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    p.add_argument(
        "paths", nargs="*", metavar="PATH", help="mail files, digests, folders or URLs; - for standard input"
    )
    p.add_argument("-q", "--query", default="", help="start with, or filter by, a search")
    p.add_argument("--nearest", action="store_true", help="if no thread has every word, print those that have most")
    p.add_argument("--sort", choices=get_args(Sort), help="order by this, the latest or largest first")
    p.add_argument("--format", choices=list(FORMATS), help="print the threads instead of browsing")
    p.add_argument("--limit", type=_count, metavar="N", help="take only the first N threads")
    p.add_argument(
        "--stats", action="store_true", help="print what was read and an overview; with --format jsonl, as one object"
    )
    p.add_argument("--top", type=_count, metavar="N", help="with --stats, list N in each ranking instead of 10")
    p.add_argument(
        "--git",
        action="append",
        default=[],
        metavar="[OWNER/NAME=]DIR",
        help="link commits from a clone, by default to the main repository",
    )
    p.add_argument("--follow", action="store_true", help="show mail as it arrives")
    p.add_argument("--since", type=_since, metavar="DATE|all", help="mirror a list's URL back to this date")
    p.add_argument("--offline", action="store_true", help="open mirrors as they are, and make no request")
    p.add_argument("--fill", action="store_true", help="fetch from GitHub what a digest cut")
    p.add_argument("--demo", action="store_true", help="open the bundled sample")
    p.add_argument("--no-cache", action="store_true", help="index into a temporary folder and leave the cache alone")
    p.add_argument("--clear-cache", action="store_true", help="remove every cached index; marks and mirrors stay")
    p.add_argument("--completion", choices=["bash", "zsh", "fish"], help="print the completion script for a shell")
    p.add_argument("--version", action="version", version=f"mxbrowse {__version__}")
    return p


def parse(arguments: list[str]) -> argparse.Namespace:
    p = parser()
    # argparse would take the query in `-q -wip` for an option.
    for at, argument in reversed(list(enumerate(arguments[:-1]))):
        if argument in ("-q", "--query") and not arguments[at + 1].startswith("--"):
            arguments = [*arguments[:at], f"--query={arguments[at + 1]}", *arguments[at + 2 :]]
    options = p.parse_intermixed_args(arguments)
    named = options.paths or options.demo or options.clear_cache or options.completion
    if not named and (options.format or options.stats or options.limit is not None):
        p.error("name a file or folder of mail, or a list's URL, or try --demo")
    if options.stats and options.format not in (None, "table", "jsonl"):
        p.error(f"--stats prints as table or jsonl, not {options.format}")
    if options.top is not None and not options.stats:
        p.error("--top goes with --stats")
    if options.follow and (options.stats or "-" in options.paths):
        p.error("--follow cannot go with --stats or standard input")
    if options.follow and options.format and not FORMATS[options.format].continues:
        p.error(f"--follow cannot go with --format {options.format}, which is one whole document")
    return options


def completion(shell: str) -> str:
    import shtab

    p = parser()
    for action in p._actions:  # argparse has no public list of them
        if action.dest in ("paths", "git"):
            vars(action)["complete"] = shtab.FILE if action.dest == "paths" else shtab.DIRECTORY
    return shtab.complete(p, shell)
