"""Printed lines back into paragraphs, so that no phrase is split where a page happened to wrap it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from parakb.convert import layout
from parakb.text import fold

HYPHEN = "\ufffe"  # how pdfium marks a hyphen at the end of a line
_ITEM = re.compile(
    r"[•◦▪■□●○◆◇☑☐►▶➢✓※\ue000-\uf8ff①-⑳]|[-–*] |\(?\d\d?[.)] |(?:\d\d?(?:\.\d+)+|\[\d+\]) [A-Z一-鿿]"
    r"|\d\d?[、．]|\d\d?\.[一-鿿]|第.{1,5}[章节条] "
    r"|[（(](?:\d\d?|[一二三四五六七八九十]+)[）)]|[一二三四五六七八九十]+、"
)
_FIGURE = re.compile(r"[-+(]?[$¥€£]?\d[\d,.]*[%)]?")
_FIELD = re.compile(r"[A-Z一-鿿][\w ]{0,18}[:：]")
_SENTENCE_END = tuple(".!?:;。！？：；")
# Halves of compounds that keep their hyphen when the document itself gives no evidence.
_FIRST_HALVES = "self non well high low long short real cross third full open end"
_SECOND_HALVES = "like based specific related driven oriented level term scale time free up off to of the and"


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    cells: list[Cell]  # one, unless wide gaps divide the line
    baseline: float
    size: float


class Paragraph(NamedTuple):
    cells: list[str]
    size: float


def reads_as_prose(text: str) -> bool:
    """True if the text is mostly Chinese, or words that can be pronounced."""
    words = re.findall(r"\b(?=[A-Za-z]*[aeiouy])[A-Z]?[a-z]{2,}\b|[一-鿿]", text)
    return sum(map(len, words)) > 0.4 * len("".join(text.split()))


def cells(words: list[Cell], size: float) -> list[Cell]:
    """A line's words, grouped by the gaps between them."""
    gaps = [(after.left - before.right) / size for before, after in pairwise(words)]
    stretched = len(gaps) > 1 and 0.8 * max(gaps) < min(gaps) < 2.5  # justified in a narrow column
    found = words[:1]
    for gap, (before, word) in zip(gaps, pairwise(words), strict=True):
        figures = gap > 0.7 and _FIGURE.fullmatch(before.text) and _FIGURE.match(word.text)
        label = len(found) == 1 and found[0] is before and len(before.text) < 6 and gap < 3  # a bullet or a number
        if figures or (gap > 1.2 and not stretched and not label):
            found.append(word)
        else:  # Chinese is set a little apart from digits and letters, which pdfium takes for a space
            space = layout.gap(before.text, word.text) if gap < 0.45 and not _ITEM.fullmatch(before.text + " ") else " "
            found[-1] = Cell(found[-1].text + space + word.text, found[-1].left, word.right)
    return found


def _ends_row(text: str) -> bool:
    """True for text that ends in figures, as in a table or a list of contents."""
    words = text.split()
    if not _FIGURE.fullmatch(words[-1]):
        return ". . . ." in text or "......" in text
    return ". . ." in text or "...." in text or 3 * sum(bool(_FIGURE.fullmatch(w)) for w in words) > len(words)


def _runs_on(lines: list[Line], at: int) -> bool:
    """True if the next line continues this one's paragraph, or its last cell."""
    line, following = lines[at : at + 2]
    last, first = line.cells[-1], following.cells[0]
    size, drop = line.size, line.baseline - following.baseline
    if last.text.endswith(HYPHEN):
        return True
    if abs(drop) < 0.6 * size and -size < first.left - last.right < size:  # a formula or a raised figure
        return True
    if abs(following.size - size) > 0.15 * size or _ITEM.match(first.text) or _ends_row(last.text):
        return False
    ended = last.text.rstrip("\"'”’)）").endswith(_SENTENCE_END)
    mid_sentence = not ended and first.text[0].islower() and len(last.text) > 20
    if not 0.6 * size < drop < 2.8 * size:  # the next column
        return mid_sentence and len(line.cells) == len(following.cells) == 1
    if first.left > last.right or first.right < last.left:
        return False
    if len(line.cells) > 1 and first.left < last.left - 2 * size:  # the next row, unless a gap was only a gap
        return len(following.cells) == 1 and first.right > last.left and not ended and _is_full(lines, at, False)
    if mid_sentence and (last.text[-1].isalpha() or last.text[-1] == ","):
        return True
    if _FIELD.match(first.text) and _FIELD.match(last.text) and len(last.text) < 40:
        return False
    if ended and first.left > last.left + 0.8 * size:
        return False
    short = last.right - last.left < 10 * size  # more often a label of its own than a line in a narrow cell
    if ((ended or short) and _wider_gap(lines, at)) or (
        short and (drop > 1.8 * size or first.right > last.right + size)
    ):
        return False
    return _is_full(lines, at, ended)


def _wider_gap(lines: list[Line], at: int) -> bool:
    drops = [above.baseline - below.baseline for above, below in pairwise(lines[max(at - 1, 0) : at + 3])]
    usual = min(drop for drop in drops if drop > 0.6 * lines[at].size)
    return lines[at].baseline - lines[at + 1].baseline > 1.25 * usual


def _is_full(lines: list[Line], at: int, ended: bool) -> bool:
    """True if the next word would not have fitted on this line."""
    last, first, size = lines[at].cells[-1], lines[at + 1].cells[0], lines[at].size
    if abs(last.right - first.right) < 0.1 * size and len(last.text) > 15:
        return True  # justified
    near = (cell for line in lines[max(at - 2, 0) : at + 3] for cell in line.cells)
    margin = max(first.right, *(cell.right for cell in near if abs(cell.left - last.left) < 3 * size))
    word = len(first.text.split()[0]) if first.text[0].isascii() else 0
    return margin - last.right < (0.6 * word + (0.5 if ended else 2.5)) * size


def _beside(line: Line, following: Line) -> bool:
    """True if the next line is a further cell of the same row, after one that wrapped."""
    rise = following.baseline - line.baseline
    return following.cells[0].left > line.cells[-1].right and -1.5 * line.size < rise < 4 * line.size


def paragraphs(lines: list[Line]) -> list[Paragraph]:
    found = []
    row: list[list[str]] = [[]]  # the parts of each cell
    for at, line in enumerate(lines):
        row[-1].append(line.cells[0].text)
        row += [[cell.text] for cell in line.cells[1:]]
        text, more = line.cells[-1].text, at + 1 < len(lines)
        if more and _runs_on(lines, at):
            if not re.search(rf"{HYPHEN}$|\w[-/]$", text[-2:]):
                row[-1].append(layout.gap(text, lines[at + 1].cells[0].text))
        elif more and _beside(line, lines[at + 1]):
            row.append([])
        else:
            found.append(Paragraph(["".join(parts) for parts in row], line.size))
            row = [[]]
    return found


def _usual_size(found: list[Paragraph]) -> int:
    sizes: Counter[int] = Counter()
    for paragraph in found:
        sizes[round(paragraph.size)] += sum(map(len, paragraph.cells))
    return max(sizes, key=sizes.__getitem__, default=0)


class Style:
    """What the whole document says about its body size and its spelling."""

    def __init__(self, found: list[Paragraph]) -> None:
        self.body = _usual_size(found)
        texts = [text for paragraph in found for text in paragraph.cells]
        hyphenated = any(HYPHEN in text for text in texts)
        typed = {word for text in texts if hyphenated for word in text.lower().split() if HYPHEN not in word}
        self.words = {word.strip(".,;:!?()[]\"'“”") for word in fold(" ".join(typed)).split()}

    def _rejoin(self, match: re.Match[str]) -> str:
        """`docu-ments` loses its hyphen; `GPT-2` and `human-like` keep theirs."""
        first, second = fold(match[1]), fold(match[2])
        head, tail = first.lower(), second.lower()
        if head + tail in self.words or not tail:
            return first + second
        compound = (
            f"{head}-{tail}" in self.words
            or not (first[-1:].isalpha() and second[0].isalpha() and first[-1].islower() == second[0].islower())
            or "-" in head + tail
            or head in _FIRST_HALVES.split()
            or tail in _SECOND_HALVES.split()
            or (min(len(head), len(tail)) > 3 and head in self.words and tail in self.words)
        )
        return first + "-" * compound + second

    def _spelled(self, text: str) -> str:
        if HYPHEN in text:
            text = re.sub(rf"(?<![\w-])([\w-]*){HYPHEN}([\w-]*)", self._rejoin, text)
        return " ".join(text.split())

    def blocks(self, found: list[Paragraph]) -> Iterator[str]:
        """A page's blocks. Two or more rows of three or more cells are a table."""
        body = max(self.body, _usual_size(found)) if len(found) > 5 else self.body
        for wide, group in groupby(found, lambda item: len(item.cells) > 2 and max(map(len, item.cells)) > 1):
            rows = list(group)
            if wide and len(rows) > 1:
                yield layout.grid([self._spelled(text) for text in row.cells] for row in rows)
            else:
                yield from (self._block(row, body) for row in rows)

    def _block(self, paragraph: Paragraph, body: int) -> str:
        text = re.sub("^[\ue000-\uf8ff•] ?", "- ", self._spelled(" ".join(paragraph.cells)))
        short = len(paragraph.cells) == 1 and 1 < len(text) < 120 and not text.endswith(_SENTENCE_END)
        if short and paragraph.size > 1.18 * body:
            return layout.heading(text, 1 if paragraph.size > 1.6 * body else 2)
        return text
