"""Whether pages still stand: each citation against its note, and staleness passed on to dependent pages."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from parakb.citations import Checker, Citation
from parakb.wiki import markup
from parakb.wiki.pages import Page, Wiki, spread
from parakb.workspace import is_confidential

STATES = ("intact", "moved", "changed", "gone")
_STATE_OF_FAULT = {"": "intact", "moved": "moved", "label": "moved", "missing": "gone", "outside": "gone"}


class Checked(NamedTuple):
    citation: Citation
    state: str
    lines: tuple[int, int]  # where the quote is now


class Health:
    """Checks only the pages that it is asked about, and each of them once."""

    def __init__(self, wiki: Wiki, *, confidential: bool) -> None:
        self._wiki, self._confidential = wiki, confidential
        self._checked: dict[str, list[Checked]] = {}

    def check(self, pages: Iterable[Page]) -> None:
        """Check many pages at once. Each note is read once, and only one is held at a time."""
        fresh = [page for page in pages if page.path not in self._checked]
        results = {}
        cited = sorted({citation for page in fresh for citation in page.citations})
        for _, citations in groupby(cited, key=lambda citation: citation.path):
            checker = Checker(self._wiki.ws, confidential=self._confidential)
            for citation in citations:
                verdict = checker.check(citation)
                state = _STATE_OF_FAULT.get(verdict.fault, "changed")
                results[citation] = Checked(citation, state, verdict.found or (citation.first, citation.last))
        self._checked |= {page.path: [results[citation] for citation in page.citations] for page in fresh}

    def citations(self, page: Page) -> list[Checked]:
        self.check([page])
        return self._checked[page.path]

    def repaired(self, page: Page) -> str:
        """The page's body with its moved citations pointing at the lines where their quotes are now."""
        moved = (c._replace(first=at[0], last=at[1]) for c, state, at in self.citations(page) if state == "moved")
        return markup.splice(page.note.body, ((c.span, markup.linked_citation(c, page.path)) for c in moved))

    def shown(self, path: str) -> str:
        """A cited path as it may be printed."""
        return "a confidential note" if is_confidential(path) and not self._confidential else path

    def _own_reason(self, page: Page) -> str:
        for citation, state, _ in self.citations(page):
            if state == "changed":
                return f"a quote is no longer in {self.shown(citation.path)}"
            if state == "gone":
                return f"{self.shown(citation.path)} is gone"
        return ""

    def stale(self, pages: Iterable[Page]) -> dict[str, str]:
        """The stale ones among these pages, by path, each with a reason."""
        wiki, asked = self._wiki, [page.path for page in pages]
        involved = sorted(spread(asked, wiki.built_on))
        self.check(wiki.pages[path] for path in involved)
        reasons = {path: reason for path in involved if (reason := self._own_reason(wiki.pages[path]))}
        dependents = wiki.reverse(wiki.built_on, involved)
        queue = [path for path in involved if path in reasons or wiki.pages[path].flagged or wiki.pages[path].revoked]
        for path in queue:
            page = wiki.pages[path]
            state = "revoked" if page.revoked else "flagged" if page.flagged else "stale"
            for dependent in dependents[path]:
                if dependent not in reasons:
                    reasons[dependent] = f"it depends on {page.title}, which is {state}"
                    queue.append(dependent)
        return {path: reasons[path] for path in asked if path in reasons}
