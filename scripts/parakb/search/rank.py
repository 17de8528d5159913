"""The second pass: the likeliest notes are read, and scored as a whole and by their best window."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from parakb.search.document import Document
from parakb.search.query import Found, Query
from parakb.workspace import tier_of

K1, B = 1.2, 0.75  # BM25
WINDOW = 600  # bytes
WINDOW_SHARE = 0.5
NAME, FOLDER, ADJACENT = 0.3, 0.2, 0.2
PRIOR = {"canonical": 1.02, "working": 0.9, "versions": 0.9, "assets": 0.9, "vision": 0.97, "stub": 0.9}

Match = tuple[int, int, int, float]  # start, end, the term's index, how much it counts


class Window(NamedTuple):
    score: float
    matches: Sequence[Match]


def rarity(files: int, total: int) -> float:
    return math.log(1 + (max(total - files, 0) + 0.5) / (files + 0.5))


def saturated(count: float, relative_size: float = 1.0) -> float:
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_size))


def best_window(matches: Sequence[Match], weights: Sequence[float], width: int) -> Window:
    """The run of matches within `width` characters that scores highest."""
    counts = [0.0] * len(weights)
    score = best = 0.0
    first, span = 0, (0, 0)
    for last, (start, _, index, worth) in enumerate(matches):
        old = counts[index]
        counts[index] = new = old + worth
        score += weights[index] * (new / (new + K1) - old / (old + K1))
        while start - matches[first][0] > width:
            _, _, index, worth = matches[first]
            old = counts[index]
            counts[index] = new = old - worth
            score += weights[index] * (new / (new + K1) - old / (old + K1))
            first += 1
        if score > best + 1e-9:
            best, span = score, (first, last + 1)
    return Window(best * (K1 + 1), matches[span[0] : span[1]])


class Candidate:
    """A note that was read, with its matches and score."""

    def __init__(self, document: Document, query: Query, by_regex: dict[int, Found]) -> None:
        self.document, self.path = document, document.path
        self.tier = tier_of(self.path, document.note)
        self.copies: list[str] = []
        self.score = 0.0
        text, name = query.plain(document.searchable()), query.plain(document.name)
        folder = query.plain(self.path[self.path.find("/", 8) : self.path.rfind("/")])
        self.matches: list[Match] = []
        self.counts: dict[int, float] = {}
        self.named: dict[int, float] = {}
        self.in_folder = [index for index, term in enumerate(query.terms) if term.find(folder)]
        for index, term in enumerate(query.terms):
            found = term.find(text)
            if index in by_regex:
                found = [match for match in by_regex[index] if text[match[0] : match[1]].strip()]
            if found:
                self.counts[index] = sum([worth for _, _, worth in found])
                self.matches += [(start, end, index, worth) for start, end, worth in found]
            if found := term.find(name):
                self.named[index] = max(worth for _, _, worth in found)
        self.matches.sort()
        self.width = WINDOW * len(document.note.body) // document.size or WINDOW

    @property
    def terms(self) -> set[int]:
        return {*self.counts, *self.named}

    def rate(self, query: Query, weights: Sequence[float], usual_size: float) -> None:
        size = self.document.size / usual_size
        whole = sum(weights[index] * saturated(count, size) for index, count in self.counts.items())
        window = best_window(self.matches, weights, self.width).score
        score = (1 - WINDOW_SHARE) * whole + WINDOW_SHARE * window
        score += sum(weights[n] * worth * (NAME if n in self.counts else 1) for n, worth in self.named.items())
        score += FOLDER * sum(weights[index] for index in self.in_folder)
        pairs = zip(self.matches, self.matches[1:], strict=False) if query.neighbours else ()
        adjacent = {(a[2], b[2]) for a, b in pairs if b[0] - a[1] < 6} & query.neighbours
        score += ADJACENT * sum(weights[a] + weights[b] for a, b in sorted(adjacent))
        score *= PRIOR.get(self.tier, 1) * PRIOR.get(self.document.kind, 1)
        # Each literal term is worth more than all else, so that files with more of them come first.
        given = sum(index < query.given for index in self.terms)
        self.score = given + score / (score + 10) if query.given else score
