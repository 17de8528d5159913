"""The wiki's rules: the user's `rules.md`, or the built-in default."""

from __future__ import annotations

from pathlib import Path

from parakb.text import read_user_file
from parakb.workspace import Workspace

RULES = "corpus/wiki/rules.md"
DEFAULT_RULES = """\
# Wiki rules

## Purpose

Keep what was understood from the sources, so that it need not be worked out again.

## Rules

- Write in the language of the sources. Give a name's other spellings and translations as aliases.
- One page for one thing. Update the page that exists; do not stack a summary per source on it.
- Back each fact with a quotation and its citation. Say so where you infer.
- Keep earlier sources, and the conditions on a claim: its date, version, scope and unit.
- Where sources disagree, show both side by side under a heading of their own. Do not choose silently.
- Link a page where it is first mentioned. Make a page only for what will be looked up again.
- Save an answer only when the user asks.
"""


def read_rules(ws: Workspace) -> tuple[str, bool]:
    """The rules in force, and whether they are the user's own file."""
    file = Path(ws.file(RULES))
    return (read_user_file(file), True) if file.is_file() else (DEFAULT_RULES, False)
