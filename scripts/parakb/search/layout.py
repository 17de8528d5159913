"""How the output's room is shared among the hits."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from parakb.citations import cite
from parakb.search.inventory import cautions
from parakb.search.passages import Passages
from parakb.search.query import Query
from parakb.search.rank import Candidate

PER_HIT = 3  # passages; a lone hit or two may have more
SHORTEST, USUAL, LONGEST = 80, 600, 1500  # characters of a passage
RIVAL, WORTHWHILE = 0.7, 0.4  # a further passage, by its share of the best score: before other hits, or after them
COPIES = 5


def _size(data: object) -> int:
    """As JSON, which is longer than the text, so that both can show the same passages."""
    return len(json.dumps(data, ensure_ascii=False)) + 2


def _entry(hit: Candidate, query: Query) -> dict[str, Any]:
    note = hit.document.note
    extras = {
        "date": note.date,
        "name_only": not hit.matches,
        "weak": all(query.terms[index].weak for index in hit.terms),
        "lacks": [term.label for index, term in enumerate(query.terms[: query.given]) if index not in hit.terms][:10],
        "copies": hit.copies[:COPIES],
        "more_copies": len(hit.copies[COPIES:]),
        **cautions(hit.path, note),
    }
    entry = {"path": hit.path, "kind": hit.document.kind, "tier": hit.tier, "score": round(hit.score, 4)}
    return {**entry, **{key: value for key, value in extras.items() if value}, "passages": [], "more_lines": 0}


class Layout:
    """Each hit gets its best passage, the first hits a longer one; what room is left goes to the next best."""

    def __init__(
        self,
        hits: list[Candidate],
        query: Query,
        weights: Sequence[float],
        context: int | None,
        size: int,
        rest: object,
    ) -> None:
        self.entries = [_entry(hit, query) for hit in hits]
        self._sources = [Passages(hit, weights, context) for hit in hits]
        self._frames = [len(hit.path) + 140 for hit in hits]  # a passage without its text
        self._room, self._longest = size - _size(rest), LONGEST if context is None else size
        self._best = max((hit.window.score for hit in hits), default=0)
        self._most = max(PER_HIT, 8 // max(len(hits), 1))
        self._first_passages(size)
        self._further_passages()
        for entry, source in zip(self.entries, self._sources, strict=True):
            entry["more_lines"] = source.lines_left

    def _add(self, number: int, limit: float) -> None:
        entry = self.entries[number]
        passage = self._sources[number].take(min(int(limit), 200 if "name_only" in entry else self._longest))
        passage["citation"] = cite(entry["path"], passage["start"], passage["end"])
        entry["passages"].append(passage)
        self._room -= _size(passage)

    def _has_more(self, number: int, share: float) -> bool:
        window, shown = self._sources[number].window, len(self.entries[number]["passages"])
        return bool(window.matches) and 0 < shown < self._most and window.score >= share * self._best

    def _first_passages(self, size: int) -> None:
        fixed = [_size(entry) + 4 + frame for entry, frame in zip(self.entries, self._frames, strict=True)]
        shares = [1 / (number + 2) for number in range(len(fixed))]
        for number in range(len(fixed)):
            if number and self._room < fixed[number] + SHORTEST:
                break
            fair = (self._room - sum(fixed[number:])) * shares[number] / sum(shares[number:])
            self._room -= fixed[number] - self._frames[number]
            self._add(number, max(fair, SHORTEST, 0 if number else size / 4))
            reserved = sum(fixed[number + 1 :]) + 200 * len(fixed[number + 1 :]) + self._frames[number]
            while self._has_more(number, RIVAL) and self._room - reserved > USUAL:
                self._add(number, (self._room - reserved) / 2)

    def _further_passages(self) -> None:
        while waiting := [number for number in range(len(self.entries)) if self._has_more(number, WORTHWHILE)]:
            number = max(waiting, key=lambda number: self._sources[number].window.score)
            room = self._room - self._frames[number]
            if room < 2 * SHORTEST:
                break
            self._add(number, min(room * 0.9, self._longest if self._longest != LONGEST else USUAL))
