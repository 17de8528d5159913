"""The second pass: the likeliest notes are read, and scored as a whole and by their best window."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from parakb.search.document import Document
from parakb.search.query import Found, Query
from parakb.workspace import inner, tier_of

K1, B, RARITY = 0.8, 0.75, 1.3  # BM25, with its weight for rare terms raised to a power
WINDOW = 600  # bytes: a paragraph. A third of it is a sentence.
WHOLE, PARAGRAPH, SENTENCE = 0.3, 0.35, 0.35  # shares of the score
NAME, FOLDER, ADJACENT = 0.25, 0.2, 0.1  # bonuses
SCATTERED = 0.6  # for single characters alone, which a note longer than a paragraph holds by chance
STRETCH, STRETCHES = 2000, 40  # of a longer note, only so many stretches of so many characters are matched in full
PRIOR = {"canonical": 1.02, "working": 0.9, "versions": 0.9, "assets": 0.9, "vision": 0.97, "stub": 0.9}

Match = tuple[int, int, int, float]  # start, end, the term's index, how much it counts


class Window(NamedTuple):
    score: float
    matches: Sequence[Match]


def rarity(files: int, total: int) -> float:
    return math.pow(math.log(1 + (max(total - files, 0) + 0.5) / (files + 0.5)), RARITY)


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
        if score > best * 1.000001:
            best, span = score, (first, last + 1)
    return Window(best * (K1 + 1), matches[span[0] : span[1]])


def _stretches(text: str, query: Query, weights: Sequence[float]) -> list[tuple[int, int]]:
    """The parts of a text that are worth matching in full: of a long one, those that hold the most terms."""
    if len(text) <= STRETCH * STRETCHES:
        return [(0, len(text))]
    scores = dict.fromkeys(range(0, len(text), STRETCH), 0.0)
    chosen = set()
    for term, weight in zip(query.terms, weights, strict=True):
        starts = [at for at in scores if term.occurs(text, at, at + STRETCH + WINDOW)] if term.occurs(text) else []
        chosen.update(starts[:1])
        for at in starts:
            scores[at] += weight
    chosen.update(sorted(scores, key=scores.__getitem__, reverse=True)[:STRETCHES])
    return [(at, at + STRETCH + WINDOW) for at in sorted(chosen)]


class Candidate:
    """A note that was read, with its matches and score."""

    def __init__(self, document: Document, query: Query, weights: Sequence[float], by_regex: dict[int, Found]) -> None:
        self.document, self.path, self._query, self._weights = document, document.path, query, weights
        self.tier = tier_of(self.path, document.note)
        self.width = WINDOW * len(document.note.body) // document.size or WINDOW
        self.copies: list[str] = []
        self.score = 0.0
        self._text, name = query.plain(document.searchable()), query.plain(document.name)
        stretches = _stretches(self._text, query, weights)
        self._complete = stretches == [(0, len(self._text))]
        found = {index: _within(self._text, spans) for index, spans in by_regex.items()}
        named = {index: _within(document.header_values(naming=True), spans) for index, spans in by_regex.items()}
        for index in query.present(self._text):
            parts = [query.terms[index].find(self._text, *stretch) for stretch in stretches]
            found[index] = parts[0] if self._complete else [*set().union(*parts)]
        named.update((index, query.terms[index].find(name)) for index in query.present(name))
        self.counts = {index: sum([worth for _, _, worth in spans]) for index, spans in found.items() if spans}
        self.named = {index: max(worth for _, _, worth in spans) for index, spans in named.items() if spans}
        self.terms = {*self.counts, *self.named}
        self.matches = sorted([(start, end, n, worth) for n, spans in found.items() for start, end, worth in spans])
        self.window = best_window(self.matches, weights, self.width)

    def matching_lines(self) -> set[int]:
        """Where each line begins that holds more than stray single characters."""
        text, terms = self.document.text, self._query.terms
        starts = [start for start, _, index, _ in self.matches if not terms[index].weak]
        lines, end = set(), -1
        for start in starts:
            if start > end:
                lines.add(text.rfind("\n", 0, start) + 1)
                end = text.find("\n", start) % (len(text) + 1)
        telling = [terms[index] for index in self.counts if not (self._complete or terms[index].weak)]
        for line in re.finditer(".+", text) if telling else ():
            if any(term.occurs(self._text, *line.span()) for term in telling):
                lines.add(line.start())
        return lines

    def rate(self, usual_size: float) -> None:
        query, weights = self._query, self._weights
        size = min(self.document.size, STRETCH * STRETCHES) / usual_size
        score = WHOLE * sum(weights[index] * saturated(count, size) for index, count in self.counts.items())
        score += PARAGRAPH * self.window.score
        score += SENTENCE * best_window(self.window.matches, weights, self.width // 3).score
        score += sum(weights[n] * worth * (NAME if n in self.counts else 1) for n, worth in self.named.items())
        folder = query.plain(inner(self.path).partition("/")[2].rpartition("/")[0])
        score += FOLDER * sum(weights[index] for index in query.present(folder) if query.terms[index].occurs(folder))
        pairs = pairwise(self.matches) if query.neighbours else ()
        adjacent = {(a[2], b[2]) for a, b in pairs if b[0] - a[1] < 6} & query.neighbours
        score += ADJACENT * sum(weights[a] + weights[b] for a, b in sorted(adjacent))
        score *= PRIOR.get(self.tier, 1) * PRIOR.get(self.document.kind, 1)
        if self.document.size > WINDOW and all(query.terms[index].weak for index in self.terms):
            score *= SCATTERED
        # Each literal term is worth more than all else, so that files with more of them come first.
        given = sum(index < query.given for index in self.terms)
        self.score = given + score / (score + 10) if query.given else score


def _within(text: str, found: Found) -> Found:
    """The matches that do not begin in a blanked part of the text."""
    return [match for match in found if text[match[0] : match[1]].strip()]
