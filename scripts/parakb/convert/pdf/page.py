"""A page's words as paragraphs and tables, in the order in which they are read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from parakb.convert.pdf import aligned, prose, ruled
from parakb.convert.pdf.lines import (
    FIGURE,
    MARKER,
    RIGHT_TO_LEFT,
    Row,
    Rules,
    Table,
    Text,
    fresh_starts,
    phrases,
    rows_of,
    runs,
)
from parakb.convert.pdf.prose import Paragraph

MARGIN = 0.13  # of a page's height, in which running heads stand
MOST_GUTTERS, DEEPEST = 10, 12


class _Band(NamedTuple):
    """Rows through which an upright strip stays blank."""

    start: int
    end: int
    left: list[Text]
    right: list[Text]

    @property
    def switches(self) -> int:
        """How often the file goes from drawing one side to the other."""
        sides = sorted([(text.order, 0) for text in self.left] + [(text.order, 1) for text in self.right])
        return sum(first[1] != second[1] for first, second in pairwise(sides))


def _bands(rows: list[Row], edges: list[float]) -> Iterator[_Band]:
    if not edges:
        return
    covers = [(text.left + 2, text.right + 0.6 * text.size, at) for at, row in enumerate(rows) for text in row]
    margin = min(text.left for row in rows for text in row)
    for x in (x for x in edges if margin <= x - 2):
        crossed = {at for left, right, at in covers if left <= x <= right}
        for above, end in pairwise([-1, *sorted(crossed), len(rows)]):
            start = above + 1
            right = start < end and [text for row in rows[start:end] for text in row if text.left > x - 2]
            if not right:
                continue
            # What the left side has below the right is no part of the column, if it is a caption or is drawn later.
            last = max(text.order for text in right)
            for at in range(end - 1, start, -1):
                if rows[at][-1].left > x - 2:
                    break
                if _step(rows, at) > 1.6 and (rows[at][0].order > last or prose.CAPTION.match(rows[at][0].text)):
                    end = at
            left = [text for row in rows[start:end] for text in row if text.left <= x - 2]
            if left:
                yield _Band(start, end, left, right)


def _step(rows: list[Row], at: int) -> float:
    return (rows[at][0].base - rows[at - 1][0].base) / rows[at][0].size


def _edges(texts: list[Text]) -> list[float]:
    counts = Counter(round(text.left) for text in texts)
    return [x for x, _ in counts.most_common(MOST_GUTTERS)]


def _is_wordy(text: Text) -> bool:
    return text.right - text.left > 8 * text.size and (text.text.count(" ") > 2 or not text.text.isascii())


def _running(texts: list[Text], side: int) -> int:
    """How many of the lines beside a gutter are full, and run on in mid-sentence."""
    if len(texts) < 3:
        return 0
    lines = [row[side] for row in rows_of(texts)]
    wordy = list(filter(_is_wordy, lines))
    if len(wordy) < 2:
        return 0
    margin = sorted(text.right for text in wordy)[len(wordy) * 4 // 5]
    count = sum(
        _is_wordy(line)
        and after.base - line.base < 2.2 * line.size
        and after.left < line.left + 2.5 * line.size
        and prose.fills(line, after, margin)
        and (after.text[:1].islower() or (not after.text[:1].isascii() and margin - line.right < 1.2 * line.size))
        for line, after in pairwise(lines)
    )
    return count if count >= max(2, 0.25 * len(lines)) or count > 8 else 0


def _are_even(*sides: list[Text]) -> bool:
    widths = [max(text.right - text.left for text in side) for side in sides]
    return min(widths) > 0.75 * max(widths)


def _is_columns(band: _Band) -> bool:
    left, right = _running(band.left, -1), _running(band.right, 0)
    if not (left or right):
        return False
    if band.switches <= 2 + (left + right) // 10:
        return True
    if not (left and right):
        return False
    by_line = band.switches > len(rows_of(band.right))
    return _are_even(band.left, band.right) and (by_line or band.switches < (left + right) / 3)


def _pieces(rows: list[Row], band: _Band) -> Iterator[_Band]:
    """A band's plain two-column parts, between which a gap is left and the file starts afresh."""
    if band.end - band.start < 3:
        return
    cuts = [band.start + at for at in fresh_starts(rows[band.start : band.end])]
    for start, end in pairwise([band.start, *(at for at in cuts if _step(rows, at) > 1.6), band.end]):
        inside = {text for row in rows[start:end] for text in row}
        left, right = ([text for text in side if text in inside] for side in (band.left, band.right))
        if left and right and all(len(row) < 3 for row in rows[start:end]) and _are_even(left, right):
            yield _Band(start, end, left, right)


def _regions(rows: list[Row], depth: int = 0) -> Iterator[list[Row]]:
    """Rows, divided wherever running text stands beside something else."""
    texts = [text for row in rows for text in row]
    wordy = list(filter(_is_wordy, texts))
    limit = min((text.right for text in wordy), default=0)
    beside = [text for text in texts if text.left > limit and not FIGURE.fullmatch(text.text)]
    edges = _edges([*wordy, *beside]) + [text.left for text in texts if text.table]
    strips = list(_bands(rows, edges if len(wordy) > 1 and depth < DEEPEST else []))
    bands = list(filter(_is_columns, strips))
    bands = bands or [piece for band in strips for piece in _pieces(rows, band) if _is_columns(piece)]
    if not bands:
        yield rows
        return
    band = max(bands, key=lambda band: _running(band.left, -1) + _running(band.right, 0))
    leftward = 2 * sum(bool(RIGHT_TO_LEFT.search(text.text)) for text in wordy) > len(wordy)
    sides = [rows_of(band.left), rows_of(band.right)][:: -1 if leftward else 1]
    for part in filter(None, [rows[: band.start], *sides, rows[band.end :]]):
        yield from _regions(part, depth + 1)


def _ordered(rows: list[Row]) -> list[Text]:
    """Phrases from the top down. Blocks that stand side by side come as the file draws them."""
    beside = [text for row in rows for text in row[1:] if len(row) > 2 or not MARKER.fullmatch(row[0].text)]
    beside += [row[0] for above, row in pairwise(rows) if row[0].left > above[-1].right]
    for band in sorted(_bands(rows, _edges(beside)), key=lambda band: band.start - band.end):
        inside = rows[band.start : band.end]
        abreast = band.left[0].base < band.right[-1].base + 1 and band.right[0].base < band.left[-1].base + 1
        if abreast and band.switches < len(inside):
            drawn = sorted((text for row in inside for text in row), key=lambda text: text.order)
            if band.switches == 1:
                first, second = sorted((band.left, band.right), key=lambda side: side[0].order)
                drawn = _ordered(rows_of(first)) + _ordered(rows_of(second))
            return _ordered(rows[: band.start]) + drawn + _ordered(rows[band.end :])
    return [text for row in rows for text in row]


def _margins(rows: list[Row], top: float, bottom: float) -> list[list[Row]]:
    """The rows, with those apart that may be running heads, so that they join no column or table."""
    room = MARGIN * (bottom - top)
    gaps = [at for at in range(1, len(rows)) if _step(rows, at) > 2.2]
    start = max([at for at in gaps if at <= 2 and rows[at - 1][0].base < top + room], default=0)
    end = min([at for at in gaps if at >= len(rows) - 2 and rows[at][0].base > bottom - room], default=len(rows))
    start *= all(len(row) < 4 and not row[0].table for row in rows[:start])
    end = end if all(len(row) < 4 for row in rows[end:]) else len(rows)
    return [*([row] for row in rows[:start]), rows[start:end], *([row] for row in rows[max(start, end) :])]


def blocks(
    words: list[Text], rules: Rules, top: float, bottom: float, turned: list[Text] | None = None
) -> list[Paragraph | Table]:
    """`top` and `bottom` are the page's edges; `turned` are lines that run another way."""
    texts, words = ruled.find(words, rules, turned or [])
    texts += [text for row in rows_of(words) for text in phrases(row, rules.down)]
    found: list[Paragraph | Table] = []
    for part in filter(None, _margins(rows_of(texts), top, bottom)):
        lines = [line for region in _regions(part) for line in runs(_ordered(aligned.find(region, rules)))]
        for is_table, group in groupby(lines, lambda line: line.table is not None):
            run = list(group)
            found += [line.table for line in run if line.table] if is_table else prose.paragraphs(run)
    return found
