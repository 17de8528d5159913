"""Which notes a command looks at: first by what their paths say, then by their headers."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from parakb.errors import KbError
from parakb.note import Note, kind_of
from parakb.text import fold
from parakb.workspace import SCOPES, SHELF, SHELVED_TIERS, WIKI_FILES, Place, Workspace, place_of, tier_of

EVERYWHERE = (*SCOPES, "wiki")
PAGE_TYPES = ("source", "entity", "concept", "synthesis", "comparison", "query", "case")


class Filter(NamedTuple):
    """An empty value lets everything through."""

    scope: str = "all"  # projects, areas, resources, archives, wiki; `all` is the first three
    project: str = ""
    tier: str = ""
    deep: bool = False
    kind: str = ""
    no_stub: bool = False
    type: str = ""
    tags: tuple[str, ...] = ()  # all of them
    since: str = ""  # YYYY-MM-DD, inclusive
    until: str = ""
    confidential: bool = False

    @property
    def scopes(self) -> tuple[str, ...]:
        if self.scope != "all":
            return (self.scope,)
        return (*SCOPES[:3], "wiki") if key(self.type) in PAGE_TYPES else SCOPES[:3]

    def hides(self, place: Place) -> str:
        """Why a folder is out of view: `shelved`, `archives`, `wiki` or `other`; "" if it is in view."""
        if self.tier and place.shelf != (self.tier if self.tier in SHELVED_TIERS else ""):
            return "other"
        shelved = place.shelf and not (self.deep or self.tier)
        if place.scope in self.scopes:
            return "shelved" if shelved else ""
        return place.scope if place.scope in ("archives", "wiki") and not shelved else "other"

    def admits(self, ws: Workspace, path: str, place: Place, header: Note | None = None) -> bool:
        """Whether a note passes all but the scope and the shelf. Its header is read only if that decides."""
        kind = kind_of(path)
        if self.kind not in ("", kind) or (self.no_stub and kind == "stub"):
            return False
        by_project = self.project and key(self.project) != key(place.project)
        by_tier = self.tier in ("canonical", "normal")
        if not (by_project or by_tier or self.type or self.tags or self.since or self.until):
            return True
        note = header or ws.header(path)
        return not (
            (by_project and key(self.project) not in map(key, [note.get("project"), *note.items("project")]))
            or (by_tier and tier_of(path, note) != self.tier)
            or (self.type and key(self.type) not in map(key, note.items("type")))
            or (self.tags and not {*map(key, self.tags)} <= {*map(key, note.items("tags"))})
            or ((self.since or self.until) and not (self.since or "0") <= note.date <= (self.until or "9"))
        )

    @property
    def by_note(self) -> bool:
        """False if the folder alone decides."""
        return self != Filter(scope=self.scope, deep=self.deep, confidential=self.confidential)


def key(name: str) -> str:
    """Equal for two spellings of one project, type or tag."""
    return (name if name.isascii() else fold(name)).strip().lstrip("#").casefold()


def folders(ws: Workspace, top: str) -> Iterator[tuple[Place, list[str]]]:
    """The notes of `Workspace.notes` a folder at a time, which spares a search most of the work per file."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        try:
            entries = list(os.scandir(ws.file(folder)))
        except FileNotFoundError:
            continue
        names = [e.name for e in entries if e.name[-3:] == ".md" and e.is_file(follow_symlinks=False)]
        below = [e.name for e in entries if e.is_dir(follow_symlinks=False)] if len(names) < len(entries) else []
        waiting += [f"{folder}/{name}" for name in sorted(below, reverse=True) if name[0] != "." or name == SHELF]
        prefix = folder + "/"
        place = place_of(prefix)
        if folder == top and place.scope == "wiki":
            names = [name for name in names if name not in WIKI_FILES]
        yield place, [prefix + name for name in sorted(names) if name[0] != "."]


def select(ws: Workspace, wanted: Filter) -> Iterator[tuple[str, Note]]:
    """The path and header of every note that the filter lets through, in a fixed order."""
    found = False
    for top in ws.tops(wanted.scopes, confidential=wanted.confidential):
        for place, paths in folders(ws, top):
            for path in () if wanted.hides(place) else paths:
                header = ws.header(path)
                if wanted.admits(ws, path, place, header):
                    found = True
                    yield path, header
    if not found:
        check_project(ws, wanted)


def check_project(ws: Workspace, wanted: Filter) -> None:
    """Refuse a project that no folder or header names, and suggest the nearest that do exist."""
    if not wanted.project:
        return
    names: set[str] = set()
    for top in ws.tops(EVERYWHERE, confidential=wanted.confidential):
        for place, paths in folders(ws, top):
            names.update([place.project], *(ws.header(path).items("project") for path in paths))
    known, typed = {key(name): name for name in sorted(names) if name}, key(wanted.project)
    if typed in known:
        return
    from difflib import get_close_matches

    near = [name for name in known if typed in name] + get_close_matches(typed, known, 5, 0.4)
    choices = ", ".join(f'"{known[name]}"' for name in [*dict.fromkeys(near or known)][:5])
    advice = f"The nearest: {choices}" if choices else "Import a folder first"
    raise KbError(f'--project: no project is named "{wanted.project}". {advice}.')


def period(typed: str) -> tuple[str, str]:
    """The first and last day of a date, a month, a quarter or a year. Raises ValueError for anything else."""
    import calendar

    from parakb.dates import find_date

    text = fold(typed).strip().upper()
    if day := find_date(text):
        return day, day
    text = re.sub("第?([一二三四1-4])季度?", lambda m: f"Q{'一二三四1234'.index(m[1]) % 4 + 1}", text)
    text = re.sub(r"^(Q[1-4]|\d\d?)[-/. ]+(\d{4})$", r"\2-\1", text)
    if named := find_date(f"1 {text}"):  # March 2026
        text = named[:7]
    match = re.fullmatch(r"((?:19|20)\d\d)[-/._ 年]*(?:Q([1-4])|(0?[1-9]|1[0-2])月?)?", text)
    if not match:
        raise ValueError(typed)
    year, quarter, month = (int(group or 0) for group in match.groups())
    first, last = (quarter * 3 - 2, quarter * 3) if quarter else (month or 1, month or 12)
    return f"{year}-{first:02}-01", f"{year}-{last:02}-{calendar.monthrange(year, last)[1]}"
