"""The files and counts of a diff, and where it ends."""

import pytest

from mxbrowse.model import diffs
from patching import change

HUNK = "@@ -1 +1 @@\n-a\n+b"


@pytest.mark.parametrize(
    ("diff", "changes"),
    [
        (change("b/x.txt"), [("b/x.txt", 1, 0)]),
        (f"diff --git a/x b/y.c b/x b/y.c\n--- a/x b/y.c\t\n+++ b/x b/y.c\t\n{HUNK}", [("x b/y.c", 1, 1)]),
        (f"diff --git src/a.c src/a.c\n--- src/a.c\n+++ src/a.c\n{HUNK}", [("src/a.c", 1, 1)]),
        (f'diff --git "a/caf\\303\\251" "b/caf\\303\\251"\n{HUNK}', [("café", 1, 1)]),
        ('diff --git "a/\\033[2J" "b/\\033[2J"\nnew file mode 100644', [("?33[2J", 0, 0)]),
        ("diff --git a/old one b/new one\nrename from old one\nrename to new one", [("new one", 0, 0)]),
        ("diff --git a/a.png b/a.png\nGIT binary patch\nliteral 3\nKcmZ\n\nliteral 0\nHcm", [("a.png", 0, 0)]),
        ("diff --git a/a b/a\ndeleted file mode 100644\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a", [("a", 0, 1)]),
        ("diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -1 +1 @@\n--- drop this\n+++ counter", [("q", 1, 1)]),
        (f"--- a/gone\n+++ /dev/null\n{HUNK}\n--- x.orig\t2024\n+++ x\t2024\n{HUNK}", [("gone", 1, 1), ("x", 1, 1)]),
        (
            f"--- trunk/a.c (original)\n+++ trunk/a.c Mon Mar  4 10:00:00 2024\n{HUNK}\n\n"
            f"Index: b.c\n{'=' * 20}\n--- b.c\t(revision 1)\n+++ b.c\t(working copy)\n{HUNK}\n\n-----",
            [("trunk/a.c", 1, 1), ("b.c", 1, 1)],
        ),
    ],
)
def test_changes(diff, changes):
    assert [(file.path, file.added, file.deleted) for file in diffs.changes(diff)] == changes
    assert [(file.path, file.added, file.deleted) for file in diffs.files(diff)] == changes


@pytest.mark.parametrize("after", ["", "\n-- \n2.43.0", "\n-- \n- Ada", "\n\nbase-commit: abc", "\n\n+1 from me"])
@pytest.mark.parametrize("hunk", [HUNK, "@@ -1,3 +1,2 @@\n-- \n\n a", f"{HUNK}\n\\ No newline at end of file"])
def test_a_diff_ends_where_its_last_hunk_does(hunk, after):
    diff = f"--- a/x\n+++ b/x\n{hunk}"
    assert diffs.find_end(diff + after) == len(diff)


def test_the_patch_id_ignores_offsets_whitespace_and_order():
    one, other = change("a.py"), change("b.py")
    moved = one.replace("@@ -1 +1,2 @@", "@@ -7 +9,2 @@ def start():").replace(" = ", "=")
    assert diffs.patch_id(f"{one}\n{other}") == diffs.patch_id(f"{other}\n{moved}") != diffs.patch_id(one)
