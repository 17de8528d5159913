"""Tables whose cells are drawn with rules."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from parakb.convert.pdf import body
from parakb.convert.pdf.lines import FIGURE, Row, Rule, Rules, Table, Text, between, is_amount, phrases, rows_of
from parakb.convert.pdf.prose import cell_text

NEAR = 3.0  # points: rules closer than this touch, or are one
_TWO_FIGURES = re.compile(r"[-($]*\d[\d,.]*[%)]* (?!\d{3}\b)[-($]*\d[\d,.]*[%)]*(?: [-($]*\d[\d,.]*[%)]*)*")
MOST_CELLS = 50_000  # a finer grid is a drawing


class _Cell(NamedTuple):
    """The rows and columns that a cell covers, ends included."""

    top: int
    left: int
    bottom: int
    right: int


def _frames(rules: Rules) -> list[tuple[list[Rule], list[Rule]]]:
    """The groups of rules that touch one another."""
    crossing: dict[Rule, list[int]] = {}
    met = [
        [rule for rule in between(rules.across, start - NEAR, end + NEAR) if rule.start - NEAR < x < rule.end + NEAR]
        for x, start, end in rules.down
    ]
    for number, found in enumerate(met):
        for rule in found:
            crossing.setdefault(rule, []).append(number)
    frames, seen = [], set()
    for first in range(len(met)):
        across, down = [], [first] * (first not in seen)
        seen.add(first)
        for number in down:
            for rule in met[number]:
                others = [other for other in crossing.get(rule, ()) if other not in seen]
                across += [rule] * bool(crossing.pop(rule, ()))
                seen.update(others)
                down += others
        if across:
            frames.append((sorted(across), sorted(rules.down[number] for number in down)))
    return frames


def _stops(rules: Sequence[Rule], others: Sequence[Rule]) -> list[float]:
    """Where rules lie, and where the others end, since a table may have no border."""
    stops: list[float] = []
    for at in sorted([min(rule.start for rule in others), *(rule.at for rule in rules), max(r.end for r in others)]):
        if not stops or at - stops[-1] > NEAR + 1:
            stops.append(at)
    return stops


def _walls(rules: Sequence[Rule], stops: list[float], others: list[float]) -> set[tuple[int, int]]:
    """(stop, place along it) for each side of a cell that a rule closes."""
    middles = [(low + high) / 2 for low, high in pairwise(others)]
    return {
        (bisect(stops, rule.at) - 1, place)
        for rule in rules
        for place in range(bisect(middles, rule.start), bisect(middles, rule.end))
    }


class _Grid:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        self.across, self.down = across, down
        self.xs, self.ys = _stops(down, across), _stops(across, down)
        self.width, self.height = len(self.xs) - 1, len(self.ys) - 1

    def holds(self, x: float, y: float) -> bool:
        return self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]

    def spread(self, row: list[str], line: Row) -> None:
        """Repeat each phrase of a row's line in the empty columns that no rule parts from it at its height."""
        for text in line:
            walls = [bisect(self.xs, rule.at) - 1 for rule in self.down if rule.start < text.height < rule.end]
            at = bisect(self.xs, text.middle) - 1
            low = max((wall for wall in walls if wall <= at), default=at)
            high = min((wall for wall in walls if wall > at), default=at + 1)
            if "".join(row[low:high]) == text.text:
                row[low:high] = [text.text] * (high - low)

    @cached_property
    def cells(self) -> dict[tuple[int, int], _Cell]:
        """The cell at each row and column: as wide as no wall stops it, then as deep."""
        upright, level = _walls(self.down, self.xs, self.ys), _walls(self.across, self.ys, self.xs)
        cells: dict[tuple[int, int], _Cell] = {}
        for top in range(self.height):
            for left in range(self.width):
                if (top, left) in cells:
                    continue
                right, bottom = left + 1, top + 1
                while right < self.width and (right, top) not in upright and (top, right) not in cells:
                    right += 1
                while bottom < self.height and not any(
                    (bottom, column) in level or (column > left and (column, bottom) in upright)
                    for column in range(left, right)
                ):
                    bottom += 1
                cell = _Cell(top, left, bottom - 1, right - 1)
                cells.update(((row, column), cell) for row in range(top, bottom) for column in range(left, right))
        return cells

    def filled(self, words: list[Text]) -> dict[_Cell, list[Row]]:
        """The printed lines of each cell. One that only lacks its inner rules is divided by what it holds."""
        cells = self.cells
        held: dict[_Cell, list[Text]] = {}
        for word in words:
            held.setdefault(cells[bisect(self.ys, word.height) - 1, bisect(self.xs, word.middle) - 1], []).append(word)
        found: dict[_Cell, list[Row]] = {}
        for cell, inside in held.items():
            lines = [phrases(row) for row in rows_of(inside)]
            texts = [text for line in lines for text in line]
            places = [(bisect(self.xs, text.left + 1) - 1, bisect(self.xs, text.right - 1) - 1) for text in texts]
            apart = all(a[1] < b[0] for a, b in pairwise(places)) or all(low == high for low, high in places)
            wide = cell.right > cell.left and max(map(len, lines)) > 1 and apart
            bands = {bisect(self.ys, text.height) - 1 for text in texts}
            deep = len(bands) > 1 and sum(bool(FIGURE.fullmatch(text.text)) for text in texts) >= len(lines)
            parts: dict[_Cell, list[Text]] = {}
            for text, (low, high) in zip(texts, places, strict=True):
                row = bisect(self.ys, text.height) - 1
                part = cell._replace(left=max(low, cell.left), right=min(high, cell.right)) if wide else cell
                parts.setdefault(part._replace(top=row, bottom=row) if deep else part, []).append(text)
            found.update((part, rows_of(own)) for part, own in parts.items())
        return found


def _unruled_rows(cells: dict[_Cell, list[Row]], xs: list[float]) -> list[list[str]]:
    """The rows of a band that holds several with no rule between them; none if it is one row."""
    first = min(cells, key=lambda cell: cell.left)
    columns = {text: cell.left for cell, lines in cells.items() for line in lines for text in line}
    lines = rows_of(columns)
    stacks = [[line[0] for line in lines if is_amount(line[0].text)] for cell, lines in cells.items() if cell != first]
    stack = max(stacks, key=len, default=[])
    labelled = sum(any(abs(line[0].base - text.base) < 2 for line in cells[first]) for text in stack)
    alike = len({len(text.text.partition(".")[2]) for text in stack}) == 1 and " " in cell_text([[t] for t in stack])
    if labelled > 2 or (labelled == 2 and alike):
        return body.rows(lines, [[columns[text] for text in line] for line in lines], list(pairwise(xs)), Rules())
    # Or else a blank line runs across the band, and each part has a label.
    cuts = [at for at in range(1, len(lines)) if lines[at][0].base - lines[at - 1][0].base > 1.7 * lines[at][0].size]
    cuts = [at for at in cuts if columns[lines[at][0]] == first.left and len(lines[at]) > 1]
    parts = [lines[start:end] for start, end in pairwise([0, *cuts, len(lines)])]
    if sum(max(map(len, part)) > 1 for part in parts) < 2 or len(parts) == len(lines) == 2:
        return []
    return [
        [cell_text(rows_of(t for line in part for t in line if columns[t] == column)) for column in range(len(xs) - 1)]
        for part in parts
    ]


def _tidy(rows: list[list[str]], xs: list[float]) -> Table:
    """A table without the columns that only repeat their neighbour."""
    columns: list[list[str]] = []
    edges: list[tuple[float, float]] = []
    for (left, right), column in zip(pairwise(xs), zip(*rows, strict=True), strict=True):
        pairs = list(zip(columns[-1], column, strict=True)) if columns else []
        slim = bool(columns) and min(right - left, edges[-1][1] - edges[-1][0]) < 12
        if pairs and all(_same(a, b) or (slim and not (a and b)) for a, b in pairs):
            columns[-1], edges[-1] = [a or b for a, b in pairs], (edges[-1][0], right)
        else:
            columns.append(list(column))
            edges.append((left, right))
    rows = [list(row) for row in zip(*columns, strict=True)]
    head = 1
    while head < min(len(rows) - 1, 4) and any(a and _same(a, b) for a, b in pairwise(rows[head - 1])):
        head += 1
    for row in rows[head:]:  # a figure counts once, and a label across the table stands once
        across = len(row) > 1 and all(_same(row[0], text) for text in row)
        row[1:] = ["" if _same(a, b) and (across or is_amount(b)) else b for a, b in pairwise(row)]
    return Table([list(map(str, row)) for row in rows], edges, head, ruled=True)


def _fresh_headers(rows: list[list[str]]) -> Iterator[int]:
    """The rows that name the columns anew, between rows of figures: another table starts there."""
    for at in range(2, len(rows) - 1):
        above, row, below = rows[at - 1 : at + 2]
        figures = [column for column in range(1, len(row)) if is_amount(above[column]) and is_amount(below[column])]
        named = all(re.search(r"[^\W\d]{2}|^(?:19|20)\d\d$", row[column]) for column in figures)
        if (
            figures
            and named
            and row[0] in ("", rows[0][0])
            and len({row[column] for column in figures}) == len(figures)
        ):
            yield at


class _Merged(str):
    """A cell's text. The places that one cell covers hold the same object, which equal neighbours do not."""


def _same(first: str, second: str) -> bool:
    return first is second


def _parts(grid: _Grid, cells: dict[_Cell, list[Row]]) -> Iterator[Text]:
    """The grid as tables, and as plain text where a title or a remark fills a whole row."""
    bands: list[dict[_Cell, list[Row]]] = [{} for _ in range(grid.height)]
    for cell, lines in cells.items():
        for row in range(cell.top, cell.bottom + 1):
            bands[row][cell] = lines
    texts = {cell: _Merged(cell_text(lines)) for cell, lines in cells.items()}
    used = [row for row, band in enumerate(bands) if any(cell.top == row for cell in band)]
    low, high = min(cell.right for cell in cells), max(cell.left for cell in cells)
    whole = {row for row in used if all(cell.left <= low and cell.right >= high for cell in bands[row])}
    inner = [row for row in used if row not in whole] or [0]

    def is_prose(row: int) -> bool:
        text = texts[next(iter(bands[row]))]
        long = len(text.encode()) > 150 or re.search("[。.]$", text) or re.search("(?:表|情况)(?:[(（].*)?$", text)
        return row in whole and (not inner[0] < row < inner[-1] or bool(long))

    for prose, group in groupby(used, is_prose):
        numbers = list(group)
        inside = [text for row in numbers for lines in bands[row].values() for line in lines for text in line]
        if prose:
            yield from dict.fromkeys(inside)
            continue
        rows: list[list[str]] = []
        for row in numbers:
            values = [""] * grid.width
            for cell in bands[row]:
                repeated = cell.top < row and cell.left > 0 and is_amount(texts[cell])
                values[cell.left : cell.right + 1] = ["" if repeated else texts[cell]] * (cell.right - cell.left + 1)
            own = {cell: lines for cell, lines in bands[row].items() if cell.top == cell.bottom}
            if (several := _unruled_rows(own, grid.xs) if len(own) > 1 else []) and not rows:
                grid.spread(several[0], rows_of(text for lines in own.values() for text in lines[0])[0])
            rows += several or [values]
        top = min(inside, key=lambda text: text.base)
        order = min(text.order for text in inside)
        for step, (start, end) in enumerate(pairwise([0, *_fresh_headers(rows), len(rows)])):
            table = _tidy(rows[start:end], grid.xs)
            table.unsure = any(_TWO_FIGURES.fullmatch(text) for row in table.rows[table.head :] for text in row[1:])
            yield Text("", grid.xs[0], grid.xs[-1], top.base + step * top.size, top.size, order=order, table=table)


def _is_table(grid: _Grid, cells: dict[_Cell, list[Row]]) -> bool:
    """False for a frame, a chart, and a table with rules around only some of its columns."""
    tops, lefts = {cell.top for cell in cells}, {cell.left for cell in cells}
    shared = [top for top in tops if sum(cell.top <= top <= cell.bottom for cell in cells) > 1]
    lines = [line for lines in cells.values() for line in lines]
    crowded = sum(len(line) > 1 and any(is_amount(text.text) for text in line[1:]) for line in lines)
    several = Counter(c.left for c, own in cells.items() for line in own if sum(is_amount(t.text) for t in line) > 1)
    crowded += len(lines) * (max(several.values(), default=0) > 1)
    cut = sum(
        line[0].left < grid.xs[cell.left] - line[0].size or line[-1].right > grid.xs[cell.right + 1] + line[0].size
        for cell, lines in cells.items()
        for line in lines
    )
    if len(lefts) < 2 or len(shared) < 0.3 * len(tops) or crowded > max(1, 0.15 * len(lines)) or cut > 0.2 * len(cells):
        return False
    area = sum((cell.right - cell.left + 1) * (cell.bottom - cell.top + 1) for cell in cells)
    if len(shared) < 2:
        return sum(cell.top in shared for cell in cells) == len(lefts) and (
            len(lines) < 12 * len(cells) or bool(_unruled_rows(cells, grid.xs))
        )
    merged = sum(cell.right > cell.left or cell.bottom > cell.top for cell in cells)
    bars = 2 * merged > len(cells) and 2 * len(cells) < len(set(grid.cells.values()))
    return area > 0.25 * len(tops) * len(lefts) and not bars


def find(words: list[Text], rules: Rules, turned: list[Text]) -> tuple[list[Text], list[Text]]:
    """What the ruled tables hold, and the words outside them. Lines of `turned` that fill a cell are taken from it."""
    found: list[Text] = []
    grids = [_Grid(*frame) for frame in _frames(rules)]
    for grid in sorted(grids, key=lambda grid: (grid.xs[-1] - grid.xs[0]) * (grid.ys[-1] - grid.ys[0])):
        if grid.width < 2 or not 0 < grid.width * grid.height < MOST_CELLS:
            continue
        inside = [word for word in (*words, *turned) if grid.holds(word.middle, word.height)]
        nested = any(grid.holds(text.middle, text.height) for text in found)
        if inside and not nested and _is_table(grid, cells := grid.filled(inside)):
            found += _parts(grid, cells)
            taken = set(inside)
            words = [word for word in words if word not in taken]
            turned[:] = [line for line in turned if line not in taken]
    return found, words
