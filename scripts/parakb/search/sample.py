"""A few notes, spread evenly over the corpus, stand in for the statistics that an index would hold."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from functools import cached_property

from parakb.note import MARKER_START
from parakb.search.document import FILTER_KEYS, is_utf8, read
from parakb.search.query import Query, Term
from parakb.workspace import Workspace

FILES, BYTES, HEAD = 200, 400_000, 16_000  # at most: notes, their bytes in all, and of each


def _spread(count: int) -> Iterator[int]:
    """Every index once, in an order of which each beginning is spread evenly."""
    step = int(count * 0.618) or 1
    while math.gcd(step, count) > 1:
        step += 1
    return (turn * step % count for turn in range(count))


class Sample:
    def __init__(self, ws: Workspace, query: Query, paths: list[str]) -> None:
        self.paths: list[str] = []
        self.garbled: list[str] = []  # not UTF-8
        headers, bodies, sizes, room = [], [], 0, BYTES
        for path in map(paths.__getitem__, _spread(len(paths))):
            if room < 0 or len(self.paths) == FILES:
                break
            data = read(ws, path, HEAD)
            sizes += os.path.getsize(ws.file(path)) if len(data) == HEAD else len(data)
            body = data.find(b"\n---\n") + 1 if data.startswith(b"---\n") else 0
            room -= len(data) - body
            headers.append(data[:body])
            bodies.append(data[body:].decode("utf-8", "replace"))
            self.paths.append(path)
            if "\ufffd" in bodies[-1][:-1] and not is_utf8(data):
                self.garbled.append(path)
        self.size = len(self.paths) or 1
        self.header_size = sum(map(len, headers)) / self.size
        self.body_size = max(sizes / self.size - self.header_size, 1)
        self._query, self._headers = query, "\n" + b"".join(headers).decode("utf-8", "replace")
        self.has_lookalikes = any(char in body for char in query.lookalikes for body in bodies)
        self._texts = [query.plain(body) for body in bodies]
        self.holders: list[list[int]] = [[] for _ in query.terms]  # for each term, the sampled notes that hold it
        self.costs = [0] * len(query.terms)  # and in how many rg would stop, if only at a longer word
        for number, text in enumerate(self._texts):
            for index in query.present(text):
                self.costs[index] += 1
                if not query.terms[index].words or query.terms[index].occurs(text):
                    self.holders[index].append(number)

    @property
    def keys(self) -> set[str]:
        """The keys that users put in their headers."""
        return set(re.findall(r"\n(?!kb_)([\w -]+):", self._headers))

    @cached_property
    def _bookkeeping(self) -> str:
        filled_in = re.findall(rf"\n(?:kb_|{':|'.join(FILTER_KEYS)}:).*", self._headers)
        markers = re.findall(f"{MARKER_START}.*", "\n".join(self._texts))
        return self._query.plain("\n".join([*filled_in, *self.keys, *markers]))

    def in_bookkeeping(self, term: Term) -> bool:
        return term.occurs(self._bookkeeping) or term.inside_words(self._bookkeeping) > 0

    def inflated(self, term: Term) -> bool:
        """Whether the quick pattern would mostly match the ends of other words."""
        wrong = sum(map(term.inside_words, self._texts))
        return wrong > 2 and wrong > sum(len(term.find(text)) for text in self._texts)
