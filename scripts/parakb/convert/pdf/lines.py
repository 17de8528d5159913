"""Printed words, and how they make phrases and rows. Lengths are points; y grows down the page."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from parakb.convert import layout

LOST = "\ufffd"  # a character whose font does not say which it is
BULLETS = "•◦▪■□●○◆◇☑☐☒❏❑►▶➢✓※·\ue000-\uf8ff"
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
FIGURE = re.compile(r"[-+−–(（<>≤≥±~$¥€£￥\ufffd ]*\.?\d[\d,. ]*[%‰)）*†‡⁰¹²³⁴-⁹⁽⁾ ]*")
MARKER = re.compile(  # of a list item or a footnote
    rf"[{BULLETS}{LOST}*†‡o–-]|[(（\[]?(?:\d\d?|[a-zA-Z]|[ivx]+|[一二三四五六七八九十]+)[.)）、．\]]|\d\d?(?:\.\d\d?)+\.|[⁰¹²³⁴-⁹⁽⁾]+"
)
_LEADS = re.compile(rf"[$¥€£￥(]|US\$|\(\$|\$\(|[{BULLETS}]")  # these belong to the next word, however far it is
_TRAILS = re.compile(r"\)?%?\)?")
_ANSWERS = "是否有无男女优良中差高低个台套项件人天月年次元米"  # single characters that fill a cell
_BASE, _LEFT = attrgetter("base"), attrgetter("left")
GAP, FIGURE_GAP = 0.85, 0.42  # in type sizes: what parts two phrases, and two figures


@dataclass(slots=True, eq=False)
class Text:
    """A word, or the words of a phrase or a line."""

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    order: int = 0  # in which the file draws it
    spaced: bool = False  # the file has a space after it
    parts: Sequence[Text] = ()
    table: Table | None = None  # stands for this table while a page is put in order

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def height(self) -> float:
        """The y of its letters' middle."""
        return self.base - 0.33 * self.size


class Rule(NamedTuple):
    at: float
    start: float
    end: float


class Rules(NamedTuple):
    """A page's drawn lines, each kind sorted."""

    across: Sequence[Rule] = ()
    down: Sequence[Rule] = ()
    shades: Sequence[Rule] = ()  # the upper and lower edges of filled areas


@dataclass(slots=True, eq=False)
class Table:
    rows: list[list[str]]
    columns: list[tuple[float, float]]
    head: int = 0  # how many rows are known to be the header
    ruled: bool = False
    unsure: bool = False


Row = list[Text]


def between(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


@lru_cache(maxsize=1024)
def is_amount(text: str) -> bool:
    """True for a figure that is no year."""
    return bool(FIGURE.fullmatch(text)) and not re.match(r"(?:19|20)\d\d(?![\d,.])", text)


def usual_size(texts: Iterable[tuple[float, str]]) -> float:
    sizes: Counter[float] = Counter()
    for size, text in texts:
        sizes[round(size * 2) / 2] += len(text)
    return max(sizes, key=sizes.__getitem__, default=0) or 1


def rows_of(texts: Iterable[Text]) -> list[Row]:
    rows: list[Row] = []
    first = None
    for text in sorted(texts, key=_BASE):
        if first is None or (text.base != first.base and text.base - first.base > 0.4 * min(text.size, first.size)):
            first = text
            rows.append([])
        rows[-1].append(text)
    for row in rows:
        row.sort(key=_LEFT)
    return rows


def _is_spread(before: Text, after: Text) -> bool:
    return len(before.text) == 1 and after.text[1:2] in ("", "：", ":")


def _space(before: Text, after: Text) -> str:
    gap = (after.left - before.right) / max(before.size, after.size)
    last, first = before.text[-1], after.text[0]
    if (last > "\u2e7f" or first > "\u2e7f") and not layout.gap(last, first):
        # Chinese is set a little apart from digits and letters, and a short name is spread out to fill its place.
        spread = _is_spread(before, after) and layout.is_wide(last) and layout.is_wide(first)
        numbered = gap > 0.2 and re.fullmatch(r"\d\d?(?:\.\d+)+|(?:第.{1,5})?[章节条]", before.text) and before.spaced
        return " " if (gap > 0.45 and not spread) or numbered else ""
    if last == "(" or (first in ".," and "가" <= last <= "힣"):
        return ""
    if (last in "$¥€£￥" and not first.isalpha()) or (first in "%)" and last in "0123456789)"):
        return ""
    if after.order == before.order + 1:
        return " " if before.spaced or gap > 0.22 else ""
    return " " if gap > 0.15 else ""


def _as_read(pieces: list[str]) -> list[str]:
    """Pieces from left to right, in the order in which Arabic or Hebrew is read."""
    sides = ["R" if RIGHT_TO_LEFT.search(piece) else "L" if re.search(r"\w", piece) else " " for piece in pieces]
    line = "".join(sides)
    leftward = len(RIGHT_TO_LEFT.findall(text := "".join(pieces))) > len(re.findall("[A-Za-z]", text))
    for run in re.finditer("L(?: *L)*" if leftward else "R(?: *R)*", line):
        pieces[run.start() : run.end()] = reversed(pieces[run.start() : run.end()])
    return pieces[::-1] if leftward else pieces


def joined(parts: Sequence[Text]) -> Text:
    """Neighbours in a row as one text. Its type is that of its longest part."""
    first, last = parts[0], parts[-1]
    if first is last and (first.text.isascii() or not RIGHT_TO_LEFT.search(first.text)):
        return Text(
            first.text, first.left, first.right, first.base, first.size, first.bold, first.order, first.spaced, parts
        )
    pieces = [first.text]
    for before, after in pairwise(parts):
        pieces += _space(before, after), after.text
    text = "".join(pieces)
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text = "".join(_as_read(pieces))
        text = text.translate({40: 41, 41: 40}) if 0 <= text.find(")") < text.find("(") else text  # drawn mirrored
    main = max(parts, key=lambda part: len(part.text) * part.text[-1].isalnum())
    bold = main.bold and all(part.bold for part in parts if part.text[0].isalpha())
    return Text(text, first.left, last.right, main.base, main.size, bold, first.order, last.spaced, parts)


def _parted(before: Text, after: Text, gap: float) -> bool:
    if _LEADS.fullmatch(before.text) or (
        _TRAILS.fullmatch(after.text) and gap < 2 and before.text[-1] in "0123456789)"
    ):
        return False
    if _is_spread(before, after) and "一" <= min(before.text, after.text) <= "鿿":
        return gap > (GAP if before.text in _ANSWERS and after.text in _ANSWERS else 2.6)
    if gap > GAP or not 0 < after.order - before.order < 4:
        return True
    return bool(FIGURE.fullmatch(before.text) and (FIGURE.fullmatch(after.text) or after.text == "$"))


def _is_shadow(word: Text, again: Text) -> bool:
    """True for a word that is drawn twice, to look bold or raised."""
    return word.text == again.text and len(word.text) > 1 and again.left - word.left < 0.3 * word.size


def phrases(words: Row, down: Sequence[Rule] = ()) -> Row:
    """A row's words, grouped by the gaps and rules between them."""
    if len(words) == 1:
        return [joined(words)]
    gaps = [(after.left - before.right) / max(before.size, after.size) for before, after in pairwise(words)]
    twice = {b for gap, (a, b) in zip(gaps, pairwise(words), strict=True) if gap < 0 and _is_shadow(a, b)}
    if twice:
        return phrases([word for word in words if word not in twice], down)
    stretched = len(gaps) > 1 and 0.9 * max(gaps) < min(gaps) < 2.5  # justified in a narrow column
    stretched = stretched and any(word.text.islower() for word in words) and not any(" " in w.text for w in words)
    height = words[0].height
    walls = [rule.at for rule in down if rule.start < height < rule.end]
    groups = [[words[0]]]
    for gap, (before, word) in zip(gaps, pairwise(words), strict=True):
        sign = gap > 0.05 and word.text == "$" and before.text[-1] in "0123456789%)—"
        wall = walls and any(before.right - 1 < at < word.left + 1 for at in walls)
        if wall or sign or (gap > FIGURE_GAP and not stretched and _parted(before, word, gap)):
            groups.append([word])
        else:
            groups[-1].append(word)
    return list(map(joined, groups))


def fresh_starts(rows: Sequence[Row]) -> list[int]:
    """The rows from which on everything is drawn later than all that stands above."""
    before = list(accumulate((max(text.order for text in row) for row in rows), max))
    after = list(accumulate((min(text.order for text in row) for row in reversed(rows)), min))[::-1]
    return [at for at in range(1, len(rows)) if before[at - 1] <= after[at]]


def runs(texts: Iterable[Text]) -> list[Text]:
    """Texts as lines: those that follow one another in one row are joined."""
    groups: list[list[Text]] = []
    last = None
    for text in texts:
        follows = last and not (last.table or text.table) and text.left > last.middle
        if last and follows and abs(text.base - last.base) < 0.45 * max(text.size, last.size):
            groups[-1].append(text)
        else:
            groups.append([text])
        last = text
    return [group[0] if group[0].table else joined(group) for group in groups]
