"""The contract, `CLAUDE.md`: the bundled text, a workspace's own, and its half on answering."""

from __future__ import annotations

from parakb.text import read_user_file
from parakb.workspace import Workspace, bundled

FILE = "CLAUDE.md"
WRITING = "\n# Changing the corpus"  # all above this heading is about answering


def default() -> str:
    return bundled(FILE).read_text(encoding="utf-8")


def of(ws: Workspace) -> str:
    file = ws.root / FILE
    return read_user_file(file) if file.is_file() else default()


def answering(ws: Workspace) -> str:
    """The policy for an assistant that can only read, with the user's edits where they can be told apart."""
    own = of(ws)
    return (own if WRITING in own or ws.settings.read_only else default()).partition(WRITING)[0]
