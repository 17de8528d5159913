"""Files to note bodies. Readers run in worker processes, so that a bad file costs only itself."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from parakb.convert import formats


class Job(NamedTuple):
    path: Path
    encoding: str | None = None


class Converted(NamedTuple):
    text: str  # the note's body, folded; "" means a stub. For Markdown, the whole file
    reader: str  # name and version: "pdf 1"
    title: str = ""
    date: str = ""
    encoding: str = ""
    unit: str = ""  # what `unread` counts: page, slide, picture or video
    unread: tuple[int, ...] = ()
    reason: str = ""  # for a stub: the cause and the remedy
    retry: bool = False  # try again at the next import, though the file is unchanged
    warnings: tuple[str, ...] = ()


def convert_all(
    jobs: Sequence[Job], workers: int | None = None, fork: bool = False
) -> Generator[Converted, None, None]:
    """A result for each job, in order. Closing the generator ends the workers.

    With `fork` they may start as copies of this process, which is quicker.
    """
    from parakb.convert.pool import run

    return run(jobs, workers, fork)


def is_current(reader: str, name: str) -> bool:
    """False if a file of this name, converted by `reader`, should be converted again."""
    kind = reader.partition(" ")[0]
    named = formats.by_name(name)
    return reader == formats.label(kind) and (named == kind or (kind != formats.NONE and named != formats.PLUGIN))


def companions(file: str | Path) -> list[Path]:
    """Other files whose content goes into this one's note: a shapefile's parts, a video's subtitles."""
    suffixes = formats.COMPANIONS.get(formats.by_name(os.path.basename(file)))
    if not suffixes:
        return []
    path = Path(file)
    try:
        beside = _by_stem(path.parent, path.parent.stat().st_mtime_ns).get(path.stem.lower(), [])
    except OSError:
        return []
    return [path.with_name(name) for name in beside if formats.suffix_of(name) in suffixes]


@lru_cache(maxsize=4)
def _by_stem(folder: Path, _changed: int) -> dict[str, list[str]]:
    """A folder's file names by stem. `talk.zh-CN.srt` is also listed under `talk`."""
    import re

    names: dict[str, list[str]] = {}
    for name in sorted(entry.name for entry in os.scandir(folder) if entry.is_file(follow_symlinks=False)):
        stem = name.rpartition(".")[0].lower()
        for key in {stem, re.sub(r"\.[a-z]{2,3}(?:[-_][a-z]{2,4})?$", "", stem)}:
            names.setdefault(key, []).append(name)
    return names
