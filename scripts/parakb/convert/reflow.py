"""Printed lines back into paragraphs, so that no phrase is split where a page happened to wrap it."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from parakb.convert import layout
from parakb.text import fold

HYPHEN = "\ufffe"  # how pdfium marks a hyphen at the end of a line
_ITEM = re.compile(
    r"[•◦▪■□●○◆◇►▶➢✓※\ue000-\uf8ff①-⑳]|[-–*] |\(?\d{1,2}[.)] |\d{1,2}(?:\.\d+)+ [A-Z一-鿿]|\[\d+\] [A-Z一-鿿]"
    r"|\d{1,2}[、．]|\d{1,2}\.[一-鿿]|[（(][\d一二三四五六七八九十]+[）)]|[一二三四五六七八九十]+、|第.{1,5}[章节条] "
)
_FIGURE = re.compile(r"(?:^| )[-+(]?[$¥€£]?\d[\d,.]*[%)]?(?= |$)")
_FIELD = re.compile(r"[A-Z一-鿿][\w ]{0,18}[:：]")
_SENTENCE_END = tuple(".!?:;。！？：；")
# Halves of compounds that keep their hyphen when the document itself gives no evidence.
_FIRST_HALVES = "self non well high low long short real cross third full open end"
_SECOND_HALVES = "like based specific related driven oriented level term scale time free up off to of the and"


class Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float


class Paragraph(NamedTuple):
    text: str
    size: float


def reads_as_prose(text: str) -> bool:
    """True if the text is mostly Chinese, or words that can be pronounced."""
    words = re.findall(r"\b(?=[A-Za-z]*[aeiouy])[A-Z]?[a-z]{2,}\b|[一-鿿]", text)
    return sum(map(len, words)) > 0.4 * len("".join(text.split()))


def _is_row(text: str) -> bool:
    """True for a line that ends in figures, as in a table or a list of contents."""
    if not text[-1].isdigit() and text[-1] not in "%)":
        return False
    figures = _FIGURE.findall(text)
    return ". . ." in text or "...." in text or (bool(figures) and len(figures) * 3 >= text.count(" ") + 1)


def _runs_on(lines: list[Line], at: int) -> bool:
    """True if the line after this one continues its paragraph."""
    line, following = lines[at : at + 2]
    size, drop = line.size, line.baseline - following.baseline
    if line.text.endswith(HYPHEN):
        return True
    if abs(drop) < 0.6 * size:  # a formula or a raised figure broke the line
        return -size < following.left - line.right < 2 * size
    if abs(following.size - size) > 0.15 * size or _ITEM.match(following.text) or _is_row(line.text):
        return False
    ended = line.text.rstrip("\"'”’)）").endswith(_SENTENCE_END)
    if not 0 < drop < 2.8 * size:  # the next column
        return not ended and following.text[0].islower() and len(line.text) > 20
    if following.left > line.right or following.right < line.left:
        return False
    if not ended and following.text[0].islower() and line.text[-1].isalpha() and len(line.text) > 20:
        return True
    if _FIELD.match(following.text) and _FIELD.match(line.text) and len(line.text) < 40:
        return False
    if ended and (following.left > line.left + 0.8 * size or _wider_gap(lines, at)):
        return False
    return _is_full(lines, at, ended)


def _wider_gap(lines: list[Line], at: int) -> bool:
    near = lines[max(at - 1, 0) : at + 3]
    drops = [above.baseline - below.baseline for above, below in zip(near, near[1:], strict=False)]
    usual = min((drop for drop in drops if drop > 0.6 * lines[at].size), default=0)
    return lines[at].baseline - lines[at + 1].baseline > 1.25 * usual


def _is_full(lines: list[Line], at: int, ended: bool) -> bool:
    """True if the next word would not have fitted on this line."""
    line, following = lines[at : at + 2]
    near = [other for other in lines[max(at - 2, 0) : at + 3] if abs(other.left - line.left) < 3 * line.size]
    if _is_row(following.text) and following.right > line.right:  # a label in a cell, and the rest of its row
        return layout.is_wide(line.text[-1]) and layout.is_wide(following.text[0]) and len(line.text) > 5
    word = re.match(r"[!-~]*", following.text)
    room = (0.6 * len(word[0] if word else "") + (0.5 if ended else 2.5)) * line.size
    return max(other.right for other in near) - line.right < room and (len(line.text) > 3 or not ended)


def paragraphs(lines: list[Line]) -> list[Paragraph]:
    found, parts = [], []
    for at, line in enumerate(lines):
        parts.append(line.text)
        if at + 1 == len(lines) or not _runs_on(lines, at):
            found.append(Paragraph("".join(parts), line.size))
            parts = []
        elif not re.search(rf"{HYPHEN}$|\w[-/]$", line.text[-2:]):
            parts.append(layout.gap(line.text, lines[at + 1].text))
    return found


class Style:
    """What the whole document says about its body size and its spelling."""

    def __init__(self, found: list[Paragraph]) -> None:
        sizes: Counter[int] = Counter()
        for paragraph in found:
            sizes[round(paragraph.size)] += len(paragraph.text)
        self.body = max(sizes, key=sizes.__getitem__, default=0)
        self.words: set[str] = set()
        if any(HYPHEN in paragraph.text for paragraph in found):
            for paragraph in found:
                self.words.update(paragraph.text.lower().split())
            self.words = {word.strip(".,;:!?()[]\"'“”") for word in fold(" ".join(self._whole())).split()}

    def _whole(self) -> list[str]:
        return [word for word in self.words if HYPHEN not in word]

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

    def block(self, paragraph: Paragraph) -> str:
        text = paragraph.text
        if HYPHEN in text:
            text = re.sub(rf"(?<![\w-])([\w-]*){HYPHEN}([\w-]*)", self._rejoin, text)
        text = re.sub("^[\ue000-\uf8ff•] ?", "- ", " ".join(text.split()))
        if paragraph.size > 1.18 * self.body and 1 < len(text) < 120 and not text.endswith(_SENTENCE_END):
            return layout.heading(text, 1 if paragraph.size > 1.6 * self.body else 2)
        return text
