"""format=flowed: wrapped prose is joined, and nothing else is."""

import pytest

from mail import mail
from mxbrowse.sources import mime

DIFF = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,4 +1,4 @@ \n start \n \n-old \n+new \n\n     end"


def flowed(text, parameters='Format="Flowed"'):
    raw = mail(text, Content_Type=f"text/plain; {parameters}")
    texts = {mime.Parser(()).parse(raw.replace("\n", end).encode())[0][0].text for end in ("\n", "\r\n")}
    assert len(texts) == 1
    return texts.pop().removesuffix("\n")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("One \ntwo \nthree.\nFour.", "One two three.\nFour."),
        ("Use \n--force \n+ more", "Use --force + more"),
        ("  indented\n From here \n  on", " indented\nFrom here  on"),
        ("> One \n> two \n>> three \n>> four \nMine", "> One two \n>> three four \nMine"),
        ("> > One \n> > two", "> > One two"),
        ("Less \n > more", "Less > more"),
        (f"Why \nso.\n---\n{DIFF}\nAnd \nthen.", f"Why so.\n---\n{DIFF}\nAnd then."),
    ],
)
def test_soft_breaks_are_joined(text, wanted):
    assert flowed(text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "Bye \n-- \nAda",
        "One \n\nTwo ",
        "> \n> One",
        DIFF,
        "\n".join(f"> {line}" for line in DIFF.split("\n")) + " \nWhy?",
        ">  start \n> -old \n> +new",
    ],
)
def test_signatures_paragraphs_and_diffs_stay(text):
    assert flowed(text) == text


def test_delsp_takes_the_space_out():
    assert flowed("https://example.org/ \na and  \nb", "format=flowed; delsp=yes") == "https://example.org/a and b"


def test_other_text_is_left_alone():
    assert flowed("One \n two", "format=fixed") == "One \n two"
