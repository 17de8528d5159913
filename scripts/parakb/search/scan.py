"""The first pass: rg counts the rarer terms in every note, and a sample stands in for the common ones."""

from __future__ import annotations

import contextlib
import math
import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from parakb import ripgrep
from parakb.note import MARKER_START
from parakb.search.document import FILTER_KEYS, NAMING_KEYS, Document, file_name
from parakb.search.filters import EVERYWHERE, Filter, folders
from parakb.search.query import Query
from parakb.workspace import Workspace

SAMPLE_FILES, SAMPLE_BYTES, SAMPLE_HEAD = 200, 400_000, 16_000
MATCH_BUDGET = 6000  # matches that rg is expected to print, beyond those of the rarest terms
MIN_SCANNED = 3
RECOUNTED = 200

_UNREAD, _CANONICAL = b"kb_unread: [", b"kb_tier: canonical"
_KEYS = (*FILTER_KEYS, *NAMING_KEYS, "tags", "summary")
_KEY_LINES = tuple(f"{key}:" for key in _KEYS)

Counts = dict[int, float]  # by the term's index


def read(ws: Workspace, path: str, limit: int = -1) -> bytes:
    """A note's bytes; none if it was removed while the search ran."""
    with contextlib.suppress(FileNotFoundError), open(ws.file(path), "rb", buffering=0) as stream:
        return stream.read(limit)
    return b""


def _spread(count: int) -> Iterator[int]:
    """Every index once, in an order of which each beginning is spread evenly."""
    step = int(count * 0.618) or 1
    while math.gcd(step, count) > 1:
        step += 1
    return (turn * step % count for turn in range(count))


class Scan:
    """Which notes hold which terms, in view and out of it."""

    def __init__(self, ws: Workspace, query: Query, wanted: Filter) -> None:
        self._ws, self._query, self._wanted = ws, query, wanted
        self._tops = ws.tops(EVERYWHERE, confidential=wanted.confidential)
        self.hidden: dict[str, str] = {}  # every note: why it is out of view, or ""
        self.counts: dict[str, Counts] = {}
        self.named: dict[str, set[int]] = {}  # the terms in a file's name
        self.canonical: set[str] = set()
        self._unread: set[str] = set()
        self._list()
        self.paths = [path for path, reason in self.hidden.items() if not reason]
        self._sample()
        self.scanned = self._rarest()
        self._count()
        self._count_names()

    def _list(self) -> None:
        wanted = self._wanted
        for top in self._tops:
            for place, paths in folders(self._ws, top):
                reason = wanted.hides(place)
                self.hidden.update(dict.fromkeys(paths, reason))
                if wanted.by_note and reason != "other":
                    self.hidden.update((path, "other") for path in paths if not wanted.admits(self._ws, path, place))

    def _sample(self) -> None:
        """The usual size of a note, and for each term its matches and files in the sample."""
        paths = self.paths or [*self.hidden]
        texts, sizes, room = [], [], SAMPLE_BYTES
        for index in _spread(len(paths)):
            if room < 0 or len(texts) == SAMPLE_FILES:
                break
            data = read(self._ws, paths[index], SAMPLE_HEAD)
            body = data[data.find(b"\n---\n") + 5 :] if data.startswith(b"---\n") else data
            more = os.path.getsize(self._ws.file(paths[index])) - len(data) if len(data) == SAMPLE_HEAD else 0
            room -= len(body)
            texts.append(body.decode("utf-8", "replace").replace("\0", " "))
            sizes.append((len(body) + more, len(data) - len(body)))
        text = self._query.plain("\0".join(texts))
        texts = text.split("\0")
        self._sampled = len(sizes) or 1
        self.body_size = max(sum(body for body, _ in sizes) / self._sampled, 1)
        self.header_size = sum(header for _, header in sizes) / self._sampled
        self._seen = []
        for term in self._query.terms:
            spellings = [*term.literals, *term.words]
            if term.words:
                files = sum(1 for text in texts if term.find(text))
            else:
                files = len({n for spelling in spellings for n, text in enumerate(texts) if spelling in text})
            self._seen.append(files)

    def _rarest(self) -> list[int]:
        """The terms for rg: all that were given literally, and of a question's as many as is cheap."""
        chosen, expected, seen = [*range(self._query.given)], 0.0, 0
        for index in sorted(range(self._query.given, len(self._seen)), key=self._seen.__getitem__):
            expected += self._seen[index] / self._sampled * len(self.hidden)
            if expected > MATCH_BUDGET and seen >= MIN_SCANNED:
                break
            chosen.append(index)
            seen += self._seen[index] > 0
        return chosen

    def _count(self) -> None:
        terms = self._query.terms
        for index in self.scanned:
            if terms[index].regex:
                self._run(f"(?i:{terms[index].regex})", index)
        if plain := [terms[index] for index in self.scanned if not terms[index].regex]:
            self._run(self._query.pattern(plain))

    def _run(self, pattern: str, regex: int | None = None) -> None:
        """One rg pass. A line of bookkeeping that holds a term is matched from its start, which gives it away."""
        keys = [key for key in _KEYS if regex is None and self._terms_in(key)]
        skipped = rf"(?:kb_[a-z0-9_]*|{MARKER_START}|(?:{'|'.join(FILTER_KEYS)}): )"
        whole = [rf"kb_unread: \[[0-9\x22]|kb_tier: canonical|{skipped}.*(?:{pattern})", *(f"{key}:" for key in keys)]
        meanings: dict[bytes, list[tuple[int, float]]] = {}
        doubtful = []
        for path, block in ripgrep.matches(self._ws.root, f"^(?:{'|'.join(whole)})|{pattern}", self._tops):
            if path not in self.hidden:
                continue
            counts: Counts = self.counts.get(path, {})
            lines = block.split(b"\n")
            for line, times in Counter(lines).items() if len(lines) > 20 else zip(lines, [1] * 20, strict=False):
                meaning = meanings.get(line)
                if meaning is None:
                    text = line.decode("utf-8", "replace")
                    if text.startswith(("kb_", MARKER_START, *_KEY_LINES)):
                        if line.startswith(_UNREAD):
                            self._unread.add(path)
                        elif line == _CANONICAL:
                            self.canonical.add(path)
                        elif text.startswith(_KEY_LINES):
                            doubtful.append(path)
                        continue
                    meaning = self._terms_in(text) if regex is None else [(regex, 1.0)] if text else []
                    if len(meanings) < 100_000:
                        meanings[line] = meaning
                for index, worth in meaning:
                    counts[index] = counts.get(index, 0) + worth * times
            if counts:
                self.counts[path] = counts
        if regex is None:
            stubs = [path for path in self.counts if path.endswith(".stub.md")]
            self._recount({*stubs, *(doubtful if len(doubtful) <= RECOUNTED else ())})

    def _terms_in(self, text: str) -> list[tuple[int, float]]:
        text, terms = self._query.plain(text), self._query.terms
        return [(index, found[2]) for index in self.scanned for found in terms[index].find(text)]

    def _recount(self, paths: set[str]) -> None:
        """Count again where only the whole note tells header from text."""
        for path in paths:
            document = Document(path, read(self._ws, path))
            counts: Counts = {}
            for index, worth in self._terms_in(f"{document.name}\n{document.searchable()}"):
                counts[index] = counts.get(index, 0) + worth
            self.counts[path] = counts

    def _count_names(self) -> None:
        paths = [*self.hidden]
        names = [path[path.rfind("/") + 1 : -3] for path in paths]
        text = "\n".join(names)
        plain = self._query.plain(text)
        found = [
            (index, start, end) for index in self.scanned for start, end, _ in self._query.terms[index].find(plain)
        ]
        starts = [0, *accumulate(len(name) + 1 for name in names)] if found else []
        for index, start, end in found:
            number = bisect_right(starts, start) - 1
            if end - starts[number] <= len(file_name(paths[number])):
                self.named.setdefault(paths[number], set()).add(index)
                self.counts.setdefault(paths[number], {}).setdefault(index, 1.0)

    def files_per_term(self) -> list[int]:
        """In view: counted for the scanned terms, estimated for the others."""
        counted = Counter(index for path, counts in self.counts.items() if not self.hidden[path] for index in counts)
        scale = len(self.paths) / self._sampled
        return [counted[n] if n in self.scanned else round(seen * scale) for n, seen in enumerate(self._seen)]

    @property
    def unread(self) -> int:
        """Files in view with pages that await transcription, or with no text at all."""
        stubs = (path for path in self.paths if path.endswith(".stub.md"))
        bare = {path for path in stubs if path[: -len("stub.md")] + "vision.md" not in self.hidden}
        waiting = {path for path in self._unread if not self.hidden[path] and not path.endswith(".vision.md")}
        return len(bare | waiting)
