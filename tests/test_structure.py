"""Boundaries between the packages, and docs that are made from the code."""

import ast
import re
import subprocess
import sys
from pathlib import Path

from mxbrowse.user import keymap

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "tui" / "mxbrowse"


def importers(module):
    """The packages, or top-level files, that import a module."""
    found = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                parent = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                if any(f"{parent}{name.name}.".startswith(f"{module}.") for name in node.names):
                    found.add(path.relative_to(SOURCE).parts[0])
    return found


def test_only_the_ui_imports_textual_and_only_the_command_imports_the_ui():
    assert importers("textual") == {"ui"}
    assert importers("mxbrowse.ui") == {"ui", "cli"}


def test_reading_and_threading_know_nothing_of_the_index():
    assert not importers("mxbrowse.index") & {"sources", "dialects", "threads"}


def test_printing_loads_nothing_that_only_the_screen_needs():
    script = "import sys; from mxbrowse.cli import main; main(['--demo', '--format=jsonl']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"textual", "pygments", "markdown_it"} & set(loaded.splitlines()[-1].split())


def test_the_key_table_in_the_docs_is_the_list_of_bindings():
    rows = [
        f"| {' '.join(f'`{label}`' for label in keymap.labels(key))} | {key.help} | `{key.id}` |" for key in keymap.KEYS
    ]
    table = "\n".join(rows)
    assert table in (ROOT / "docs" / "keys.md").read_text(encoding="utf-8"), f"docs/keys.md needs this table:\n{table}"


def test_links_between_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
