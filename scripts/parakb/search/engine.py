"""A search from end to end: scan, read the likeliest notes, rank them, and choose what to show."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from parakb import ripgrep
from parakb.search.document import Document, read
from parakb.search.filters import Filter, check_project
from parakb.search.layout import Layout
from parakb.search.query import Found, Query
from parakb.search.rank import PRIOR, STRETCH, STRETCHES, Candidate, rarity, saturated
from parakb.search.scan import Counts, Scan
from parakb.workspace import Workspace, place_of

POOL = ((120, 0), (30, 200_000), (10, 10_000_000))  # notes are read until one of these (notes, bytes) is reached
ROUNDS = 10  # of reading, while too few notes prove to be hits
SIZED, PROMOTED = 400, 3
MAX_FILES = 8


class Request(NamedTuple):
    question: str = ""
    terms: Sequence[str] = ()
    regex: bool = False
    filter: Filter = Filter()
    context: int | None = None
    max_files: int | None = None  # if given, hits that have no room for a passage are listed all the same
    max_chars: int = 9000


def _is_hit(query: Query, terms: Counts | set[int]) -> bool:
    """Stray single characters are no match, unless they make up half of what was asked."""
    return any(not query.terms[index].weak for index in terms) or len(terms) * 2 >= query.units


def _likeliest(ws: Workspace, query: Query, scan: Scan, weights: Sequence[float]) -> list[str]:
    """The matching notes in order of BM25 over rg's counts. Only the better ones are asked for their size."""
    canonical, sample = scan.facts["canonical"], scan.sample
    rated: dict[tuple[int, float], tuple[int, float]] = {}

    def order(path: str, size: float = 1.0) -> tuple[int, float, str]:
        counts = scan.counts[path]
        if (id(counts), size) not in rated:
            score = sum([weights[index] * saturated(count, size) for index, count in sorted(counts.items())])
            rated[id(counts), size] = sum(index < query.given for index in counts) if query.given else 0, score
        given, score = rated[id(counts), size]
        if path in scan.named:
            score += sum(weights[index] for index in scan.named[path]) / 2
        return -given, -score * PRIOR["canonical"] if path in canonical else -score, path

    def sized(path: str) -> tuple[int, float, str]:
        with contextlib.suppress(FileNotFoundError):
            size = max(os.stat(ws.file(path)).st_size - sample.header_size, 0)
            return order(path, min(size, STRETCH * STRETCHES) / sample.body_size)
        return order(path)

    paths = scan.candidates()
    paths = sorted(paths, key=order) if len(paths) > SIZED else paths
    promoted = [path for path in paths if path in canonical][:PROMOTED]  # a longer header must not cost them a tie
    return [*dict.fromkeys([*promoted, *sorted(paths[:SIZED], key=sized), *paths[SIZED:]])]


def _identity(document: Document) -> object:
    """Equal for the notes of two copies of a source, unless one was edited by hand."""
    text = "" if document.kind == "stub" else document.note.body
    return document.note.get("kb_sha256", document.path), document.kind, text


def _pool(ws: Workspace, paths: Iterator[str], wanted: int) -> list[list[Document]]:
    """The next notes to score, copies of one source together, so that they take up one place."""
    groups: dict[object, list[Document]] = {}
    size = 0
    for path in paths:
        document = Document(path, read(ws, path))
        group = groups.setdefault(_identity(document), [])
        size += 0 if group else document.size
        group.append(document)
        if any(len(groups) >= max(notes, wanted) and size >= least for notes, least in POOL):
            break
    return list(groups.values())


def _regex_matches(ws: Workspace, query: Query, documents: list[Document]) -> dict[str, dict[int, Found]]:
    """Where each regular expression matches. rg is asked, since Python reads another dialect."""
    found: dict[str, dict[int, Found]] = {document.path: {} for document in documents}
    texts = {document.path: document.text for document in documents}
    for index, term in enumerate(query.terms):
        for path, block in ripgrep.matches(ws.root, term.regex, [*texts] * bool(term.regex), numbered=True):
            starts = [0, *accumulate(len(line) + 1 for line in texts[path].split("\n"))]
            spans, end = found[path].setdefault(index, []), 0
            for line in block.decode("utf-8", "replace").strip("\n").split("\n"):
                number, _, text = line.rstrip("\r").partition(":")
                start = texts[path].find(text, max(end, starts[min(int(number), len(starts)) - 1]))
                if text and start >= 0:
                    spans.append((start, end := start + len(text), 1.0))
    return found


def _rated(
    ws: Workspace, query: Query, scan: Scan, pool: list[list[Document]], weights: list[float]
) -> Iterator[Candidate]:
    def merit(document: Document) -> tuple[int, bool, bool]:
        path = document.path
        return len(scan.named.get(path, ())), not place_of(path).shelf, path in scan.facts["canonical"]

    chosen = [max(group, key=merit) for group in pool]
    by_regex = _regex_matches(ws, query, chosen)
    for document, group in zip(chosen, pool, strict=True):
        hit = Candidate(document, query, weights, by_regex[document.path])
        for copy in group:
            if copy is document or not hit.named:
                scan.correct(copy.path, hit.terms)
        if document.garbled:
            scan.sample.garbled.append(document.path)
        if _is_hit(query, hit.terms):
            hit.copies = sorted(copy.path for copy in group if copy is not document)
            hit.rate(scan.sample.body_size)
            yield hit


def _ranked(ws: Workspace, query: Query, scan: Scan, weights: list[float], wanted: int) -> list[Candidate]:
    paths = iter(_likeliest(ws, query, scan, weights))
    distinct: dict[object, Candidate] = {}
    for _ in range(ROUNDS):
        for hit in _rated(ws, query, scan, _pool(ws, paths, wanted + wanted // 2), weights):
            first = distinct.setdefault(_identity(hit.document), hit)
            first.copies += [] if first is hit else [hit.path, *hit.copies]
        found = {path for hit in distinct.values() for path in (hit.path, *hit.copies)}
        hits = [hit for hit in distinct.values() if hit.path.removesuffix(".stub.md") + ".vision.md" not in found]
        if len(hits) >= wanted:
            break
    return sorted(hits, key=lambda hit: (-round(hit.score, 9), hit.path))


def search(ws: Workspace, request: Request) -> dict[str, Any]:
    """The report that `kb search --json` prints."""
    query = Query(ws, request.question, request.terms, regex=request.regex)
    wanted = request.max_files or MAX_FILES
    scan = Scan(ws, query, request.filter)
    if not scan.paths:
        check_project(ws, request.filter)
    weights = [t.weight * rarity(n, len(scan.paths)) for t, n in zip(query.terms, scan.files_per_term(), strict=True)]
    hits = _ranked(ws, query, scan, weights, wanted)
    verdicts = {key: _is_hit(query, counts) for key, counts in {id(c): c for c in scan.counts.values()}.items()}
    matched = Counter([scan.hidden[path] for path, counts in scan.counts.items() if verdicts[id(counts)]])
    shown = [(index, term.label) for index, term in enumerate(query.terms) if term.shown]
    files = scan.files_per_term()
    report: dict[str, Any] = {
        "hits": [],
        "matched": max(matched[""], len(hits)),
        "searched": len(scan.paths),
        "terms": {label: files[index] for index, label in shown},
        "elsewhere": {reason: matched[reason] for reason in ("shelved", "archives", "wiki")},
        "unread": scan.unread(request.filter),
        "filtered_out": matched["other"],
        "estimated": [label for index, label in shown if files[index] and scan.is_estimate(index)],
        "parts": {label: parts for index, label in shown if not files[index] and (parts := query.parts(index, files))},
        "expansions": query.expansions,
        "not_utf8": sorted(set(scan.sample.garbled))[:5],
    }
    entries = Layout(hits[:wanted], query, weights, request.context, request.max_chars, report).entries
    report["hits"] = [entry for entry in entries if entry["passages"] or request.max_files]
    return report
