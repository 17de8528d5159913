"""The first pass: rg counts the query's rarer terms in every note."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from itertools import accumulate, chain
from typing import NamedTuple

from parakb import ripgrep
from parakb.note import MARKER_START
from parakb.search import pattern
from parakb.search.document import FILTER_KEYS, NAMING_KEYS, Document, file_name, read
from parakb.search.filters import EVERYWHERE, Filter, folders
from parakb.search.query import Query
from parakb.search.sample import Sample
from parakb.workspace import Workspace

BUDGET = 1500  # a question's terms go to rg, rarest first, until they are expected in this many notes
MIN_COMMON = 2  # but at least so many of those that the sample holds
PLENTY = 4  # or one, where it makes this many terms in all
SMALL = 20_000_000  # bytes: below this the careful pattern costs next to nothing
RECOUNTED = 300  # notes

Counts = dict[int, float]  # by the term's index; notes with equal counts share one, so none is changed in place


class _Reading(NamedTuple):
    """What rg's output for one note says."""

    counts: Counts
    facts: set[str]  # unread, canonical, and doubtful: a match that may be in the header or in the text


class Scan:
    """Which notes hold which terms, in view and out of it."""

    def __init__(self, ws: Workspace, query: Query, wanted: Filter) -> None:
        self._ws, self._query = ws, query
        self._tops = ws.tops(EVERYWHERE, confidential=wanted.confidential)
        self.hidden = self._list(wanted)  # every note: why it is out of view, or ""
        self.paths = [path for path, reason in self.hidden.items() if not reason]
        self.sample = Sample(ws, query, self.paths or [*self.hidden])
        self._large = len(self.hidden) * (self.sample.body_size + self.sample.header_size) > SMALL
        self.scanned = self._rarest()
        self.counts: dict[str, Counts] = {}
        self.named: dict[str, set[int]] = {}  # the terms in a file's name
        self.facts: dict[str, set[str]] = {"unread": set(), "canonical": set(), "doubtful": set()}
        self._meanings: dict[str, list[tuple[int, float]]] = {}
        self._keys: tuple[str, ...] = ()
        self.quick = False
        self._inflated: list[int] = []
        self._count()
        self._count_names()

    def _list(self, wanted: Filter) -> dict[str, str]:
        hidden: dict[str, str] = {}
        by_note = wanted.by_note
        for top in self._tops:
            for place, paths in folders(self._ws, top):
                reason = wanted.hides(place)
                hidden.update(dict.fromkeys(paths, reason))
                if by_note and reason != "other":
                    hidden.update((path, "other") for path in paths if not wanted.admits(self._ws, path, place))
        return hidden

    def _rarest(self) -> list[int]:
        """The terms for rg: all that were given literally, and of a question's as many as is cheap."""
        sample, terms = self.sample, self._query.terms
        chosen, expected, common = [*range(self._query.given)], 0.0, 0
        for index in sorted(range(len(chosen), len(terms)), key=lambda n: sample.costs[n] * bool(sample.holders[n])):
            if sample.holders[index]:
                expected += sample.costs[index] / sample.size * len(self.hidden)
                if expected > BUDGET and (common >= MIN_COMMON or (common and len(chosen) >= PLENTY)):
                    break
                if self._large and len(chosen) >= MIN_COMMON and sample.in_bookkeeping(terms[index]):
                    continue
                common += 1
            chosen.append(index)
        return chosen

    def _count(self) -> None:
        query, sample = self._query, self.sample
        terms = [query.terms[index] for index in self.scanned if not query.terms[index].regex]
        filled_in = [f"{key}:" for key in FILTER_KEYS]
        for index in self.scanned:
            if query.terms[index].regex:
                self._run(pattern.guarded(query.terms[index].regex, [], []), index)
        if not terms:
            return
        if self._large and not sample.has_lookalikes and not any(map(sample.in_bookkeeping, terms)):
            inflated = [index for index in self.scanned if sample.inflated(query.terms[index])]
            self.quick = not inflated or len(terms) - len(inflated) >= MIN_COMMON
            self._inflated = inflated if self.quick else []
        if self.quick:
            self._run(pattern.quick(query, terms))
        else:
            keys = sorted({*FILTER_KEYS, *NAMING_KEYS, "tags", "summary", *sample.keys})
            always = [f"{key}:" for key in keys if self._terms_in(key)]
            self._keys = (*filled_in, *always)
            if any(text.startswith("kb_") or "kb".startswith(text) for term in terms for text in term.spellings):
                always.append("kb_.*")
            self._run(pattern.guarded(pattern.careful(query, terms), filled_in, always))
        doubtful = self.facts["doubtful"] if len(self.facts["doubtful"]) <= RECOUNTED else ()
        for path in {*doubtful, *(path for path in self.counts if path.endswith(".stub.md"))}:
            document = Document(path, read(self._ws, path))
            self.counts[path] = _summed(self._terms_in(f"{document.name}\n{document.searchable()}"))

    def _run(self, expression: str, regex: int | None = None) -> None:
        readings: dict[bytes, _Reading] = {}
        for path, output in ripgrep.matches(self._ws.root, expression, self._tops):
            reading = readings.get(output) or self._reading(output, regex)
            if len(output) < 200:
                readings[output] = reading
            if path in self.hidden:
                if reading.counts:
                    self.counts[path] = self.counts[path] | reading.counts if path in self.counts else reading.counts
                for fact in reading.facts:
                    self.facts[fact].add(path)

    def _reading(self, output: bytes, regex: int | None) -> _Reading:
        counts: Counts = {}
        facts: set[str] = set()
        lines = output.decode("utf-8", "replace").split("\n")
        for line, times in Counter(lines).items() if len(lines) > 20 else [(line, 1) for line in lines]:
            meaning = self._meanings.get(line) if regex is None else None
            if meaning is not None:
                pass
            elif line.startswith(MARKER_START) or (line.startswith("kb_") and ":" in line):
                facts.update(
                    ["unread"] * line.startswith(pattern.UNREAD), ["canonical"] * line.startswith(pattern.CANONICAL)
                )
            elif line.startswith(self._keys) and regex is None:
                facts.add("doubtful")
            elif regex is not None:
                meaning = [(regex, 1.0)] if line else []
            else:
                meaning = self._meanings[line] = self._terms_in(line)
            for index, worth in meaning or ():
                counts[index] = counts.get(index, 0) + worth * times
        return _Reading(counts, facts)

    def _terms_in(self, text: str) -> list[tuple[int, float]]:
        text, terms = self._query.plain(text), self._query.terms
        return [
            (index, found[2])
            for index in self._query.present(text)
            if index in self.scanned
            for found in terms[index].find(text)
        ]

    def _count_names(self) -> None:
        paths, terms = [*self.hidden], self._query.terms
        text = self._query.plain("\n".join(paths))
        found = [(index, start, end) for index in self.scanned for start, end, _ in terms[index].find(text)]
        ends = [*accumulate(len(path) + 1 for path in paths)] if found else []
        for index, start, end in found:
            number = bisect_right(ends, start)
            path = paths[number]
            name = ends[number] - 1 - len(path) + path.rfind("/") + 1
            if name <= start and end <= name + len(file_name(path)):
                self.named.setdefault(path, set()).add(index)
                self.counts[path] = {index: 1.0} | self.counts.get(path, {})

    def correct(self, path: str, terms: set[int]) -> None:
        """Record what reading the note showed, where rg matched a header's key or the like."""
        self.counts[path] = dict.fromkeys(terms.intersection(self.scanned) or terms, 1.0)

    def candidates(self) -> list[str]:
        """The notes in view that rg matched, and those of the sample that hold only terms too common for rg."""
        for index, holders in enumerate(self.sample.holders):
            for number in () if index in self.scanned else holders:
                self.counts.setdefault(self.sample.paths[number], {index: 0.01})
        return [path for path, counts in self.counts.items() if counts and not self.hidden[path]]

    def files_per_term(self) -> list[int]:
        """In view: counted for the scanned terms, estimated for the others."""
        counted = Counter(chain.from_iterable([c for path, c in self.counts.items() if not self.hidden[path]]))
        scale = len(self.paths) / self.sample.size
        files = [round(len(holders) * scale) for holders in self.sample.holders]
        for index in self.scanned:
            files[index] = (
                min(counted[index], max(files[index], round(scale / 2))) if index in self._inflated else counted[index]
            )
        return files

    def is_estimate(self, index: int) -> bool:
        """Whether a term's count of files comes from the sample, or may take in the ends of longer words."""
        return index not in self.scanned or (self.quick and bool(self._query.terms[index].words))

    def unread(self, wanted: Filter) -> int:
        """Files in view, of any kind, that await transcription in whole or part or have no text at all."""
        paths = self.paths
        if wanted.kind or wanted.no_stub:
            paths = [path for path, reason in self._list(wanted._replace(kind="", no_stub=False)).items() if not reason]
        stubs = [path for path in paths if path[-8:] == ".stub.md"]
        bare = [path for path in stubs if path[: -len("stub.md")] + "vision.md" not in self.hidden]
        waiting = self.facts["unread"].intersection(paths) if self.facts["unread"] else set()
        return len({path for path in waiting if not path.endswith(".vision.md")}.union(bare))


def _summed(matches: list[tuple[int, float]]) -> Counts:
    counts: Counts = {}
    for index, worth in matches:
        counts[index] = counts.get(index, 0) + worth
    return counts
