"""The note that a path or a citation names, also after the note has moved.

Each change that moves notes leaves a file in `.sources/moves/`, a line for each: digests of the old path and the new.
So a saved citation leads on for colleagues too, and no name outlives its note.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from parakb.errors import KbError
from parakb.hashing import digest, token
from parakb.note import SUFFIXES, kind_of
from parakb.workspace import CORPUS, Workspace, is_confidential, side

if TYPE_CHECKING:
    from parakb.transaction import Transaction

WITHDRAWN = ".sources/withdrawn"
_RANGE = r"(?:[:：]L?|#L)(\d{1,9})(?:([-–—~,:])L?(\d{1,9})?)?(?: \((?:vision|stub)\))?$"


class Located(NamedTuple):
    path: str
    lines: list[str]
    span: tuple[int, int] | None  # the lines that were named
    moved_from: str = ""

    def require_text(self) -> None:
        if kind_of(self.path) == "stub":
            raise KbError(f"{self.path}: a stub, so none of its text was read. See kb vision pending.")


def _logs(ws: Workspace) -> list[str]:
    """Oldest first."""
    folders = {f"{side(level)}/.sources/moves" for level in (False, True)}
    return sorted((path for folder in folders for path in ws.walk(folder)), key=os.path.basename)


def moves_so_far(ws: Workspace) -> int:
    numbers = (int(found[1]) for log in _logs(ws) if (found := re.search(r"/(\d+)-\w+.txt$", log)))
    return max(numbers, default=0)


def record_withdrawals(txn: Transaction, names: Iterable[str]) -> None:
    """Tell colleagues, by digests of their ids and paths, which notes have become confidential."""
    if (data := "".join(f"{token(name)}\n" for name in names).encode()) and (txn.ws.corpus / ".git").exists():
        txn.read(path := f"{CORPUS}/{WITHDRAWN}/{moves_so_far(txn.ws) + 1:06d}-{digest(data)[:8]}.txt")
        txn.write(path, data)


def record_moves(txn: Transaction, moves: Mapping[str, str]) -> None:
    for secret in (False, True):
        own = (pair for pair in moves.items() if any(map(is_confidential, pair)) == secret)
        if data := "".join(f"{token(old)} {token(new)}\n" for old, new in own).encode():
            txn.write(f"{side(secret)}/.sources/moves/{moves_so_far(txn.ws) + 1:06d}-{digest(data)[:8]}.txt", data)


def moved_to(ws: Workspace, path: str, *, confidential: bool) -> str:
    """Where the note that last left this path is now; "" if none did, or it is gone."""
    start, now = token(path), ""
    for log in _logs(ws):
        moves = dict(re.findall(r"(\w+) (\w+)", Path(ws.file(log)).read_text("utf-8", "replace")))
        now = moves.get(start) or moves.get(now, now)
    return next((note for note in ws.notes(confidential=confidential) if token(note) == now), "") if now else ""


def _note_for(ws: Workspace, typed: str, confidential: bool) -> tuple[str, str]:
    """Also by way of its original. With the path that it has left, if any."""
    path = ws.resolve(typed, confidential=confidential)
    choices = [path] if path.endswith(".md") else [path + suffix for suffix in SUFFIXES.values()]
    for choice in choices:
        if os.path.isfile(ws.file(choice)):
            return ws.resolve(choice, confidential=confidential), ""
    for choice in choices:
        if found := moved_to(ws, choice, confidential=confidential):
            return found, choice
    problem = "a folder, not a note" if os.path.isdir(ws.file(path)) else "no such note"
    raise KbError(f"{typed}: {problem}. Use a path that search or list printed.")


def locate(ws: Workspace, target: str, *, confidential: bool) -> Located:
    """`target` is a path, `path:A-B` or a whole citation."""
    target = target.strip()
    if cited := re.search(r"(?:^|[”\"」] ?)\[(.*)\](?:[,，] ?[^\[\]/]*)?$", target):
        target = cited[1]
    span = re.search(_RANGE, target)
    path, moved_from = _note_for(ws, target[: span.start()] if span else target, confidential)
    lines = ws.lines(path)
    if not span:
        return Located(path, lines, None, moved_from)
    first, last = int(span[1]), int(span[3] or (len(lines) if span[2] else span[1]))
    if not 1 <= first <= min(last, len(lines)):
        raise KbError(f"{target}: the note has lines 1-{len(lines)}. Give a range within them, the lower first.")
    return Located(path, lines, (first, min(last, len(lines))), moved_from)
