"""Citations: written, found in a text, and checked against the notes."""

from __future__ import annotations

import bisect
import os
import re
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from parakb.errors import KbError
from parakb.note import kind_of, marker_in, where_of
from parakb.text import fold, one_line
from parakb.workspace import Workspace, is_confidential

_LINES = r"(?:[:：]\s?L?|#L)(?P<first>\d{1,9})(?:\s?[-–—~]\s?L?(?P<last>\d{1,9}))?"
# A path may hold balanced brackets, as in `[final] plan.docx.md`.
_BRACKETED = (
    r"[\[【]`?(?P<path>(?![^\[\]【】\n]*[\[【]corpus/)(?:[^\[\]【】\n]|\[[^\[\]\n]*\]|【[^【】\n]*】){1,1000}?\.md)"
)
_CITATION = _BRACKETED + rf"(?:{_LINES}|(?=[\]】 ]))`?(?P<rest>[^\[\]【】\n]{{0,1000}})[\]】]"
_KIND = r"(?P<rest> ?\((?:vision|stub)\))?"
_LINK = (
    r"\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,1000})\]"
    rf"\(<?(?P<path>(?:[^\n<>()]|\([^\n()]*\)){{1,2000}}?\.md){_LINES}>?\){_KIND}"
)
_BARE = r"(?P<path>corpus[/\\][^\n`*|<>\"]{1,1000}?\.md)" + _LINES + "`?" + _KIND
_BETWEEN = (  # what may stand between a quotation and its citation
    r"(?:[\s.,;:。，；：*_`(（—–-]|[(（][^()（）“”「」\"\n]{1,60}[)）]"
    r"|see|in|from|at|sources?|p\. ?\d+|slide \d+|[参详]?见|来源|出处|引自|出自){0,12}$"
)
_OPENERS = {"”": "“", "」": "「", "』": "『", '"': '"'}
_SAME_MARK = str.maketrans("“”„「」『』‘’–—，。：；（）！？", '"""""""\'\'--,.:;()!?')


class Citation(NamedTuple):
    path: str  # as written
    first: int  # 0 if it names no lines
    last: int
    label: str  # vision, stub or ""
    quote: str
    span: tuple[int, int]  # of the reference in the text, without the quote


class Verdict(NamedTuple):
    fault: str  # "", outside, missing, lines, moved, quote or label
    message: str
    path: str  # the corpus path
    found: tuple[int, int] | None = None  # where a moved quote really is
    where: str = ""  # the page, slide or time of the cited lines


def cite(path: str, first: int, last: int) -> str:
    """The citation for these lines, ready to paste."""
    kind = kind_of(path)
    return f"[{path}:{first}{f'-{last}' if last != first else ''}{'' if kind == 'text' else f' ({kind})'}]"


def _quote_before(text: str) -> str:
    """The quotation that this text ends with. Only punctuation or a short aside may follow it."""
    tail = re.search(_BETWEEN, text[-200:], re.IGNORECASE)
    text = text[: len(text) - len(tail.group())] if tail else text
    closer = text[-1:]
    if closer not in _OPENERS:
        return ""
    depth = 0
    for index in range(len(text) - 2, -1, -1):
        if closer == '"' and text[index] == '"':  # an inner pair reads `… "word" …`, the opener ` "word`
            opens = index == 0 or not (text[index - 1].isalnum() and text[index - 1].isascii())
            if opens and not depth:
                return text[index + 1 : -1]
            depth += -1 if opens else 1
        elif text[index] == _OPENERS[closer]:
            if not depth:
                return text[index + 1 : -1]
            depth -= 1
        elif text[index] == closer:
            depth += 1
    opener = text.rfind(_OPENERS[closer], 0, -1)
    return text[opener + 1 : -1] if opener >= 0 else ""


def _is_citation(match: re.Match[str]) -> bool:
    """False for `[README.md]`, `[[a wiki link.md]]` and links to the web."""
    path = match["path"]
    if path.startswith("[") or re.match(r"(?!file)[a-z]{2,}://", path):
        return False
    return bool(match["first"] or re.match(r"(?:\./)?corpus[/\\]", path))


def _read(match: re.Match[str]) -> Iterator[Citation]:
    """The references in one match: `[path:3, 7-9]` holds two."""
    path, rest = match["path"].strip(), match["rest"] or ""
    ranges = [(match["first"] or "0", match["last"])]
    if more := re.match(r"(?:[,，] ?\d{1,9}(?:[-–]\d{1,9})?)+", rest):
        ranges += re.findall(r"(\d+)(?:[-–](\d+))?", more.group())
    if "label" in match.groupdict():
        from urllib.parse import unquote

        path, rest = re.sub(r"^(?:file://)?(?:/(?=\w:))?", "", unquote(path)), match["label"] + rest
    label = re.search(r"[(（](vision|stub)\b", rest)
    for first, last in ranges:
        yield Citation(path, int(first), int(last or first), label[1] if label else "", "", match.span())


def _references(text: str) -> list[Citation]:
    found: list[Citation] = []

    def take(match: re.Match[str]) -> str:
        if not _is_citation(match):
            return match.group()
        found.extend(_read(match))
        rest = match["rest"] or ""  # blanked, but for a second path in the same brackets
        keep = len(rest) + 1 if "corpus/" in rest else 0
        return "\n" * (len(match.group()) - keep) + match.group()[len(match.group()) - keep :]

    for pattern in (_LINK, _CITATION, _BARE):
        text = re.sub(pattern, take, text)
    return found


def _block_quote(text: str) -> str:
    """The Markdown block quotation that this text ends with."""
    lines = text.rstrip(" \n>—–-(（").split("\n")
    quoted = list(takewhile(lambda line: line.lstrip().startswith(">"), reversed(lines)))
    return " ".join(line.lstrip("> ") for line in reversed(quoted)).strip()


def _quote_after(text: str) -> str:
    """The quotation in `[citation]: “words”`, unless it belongs to a citation that follows it."""
    match = re.match(r'[:：] ?(?:“([^”\n]+)”|「([^」\n]+)」|"([^"\n]+)")(?![ .。]*[\[【])', text)
    return match[match.lastindex or 0] if match else ""


def find(text: str) -> list[Citation]:
    """Every citation in an answer or a page, in order, each with the quotation that goes with it."""
    citations, done = [], 0
    for reference in sorted(_references(text), key=lambda citation: citation.span):
        start, end = reference.span
        before = text[max(done, start - 8000) : start]
        quote = _quote_before(before) or _quote_after(text[end : end + 8000]) or _block_quote(before)
        citations.append(reference._replace(quote=quote))
        done = end
    return citations


def _comparable(text: str) -> str:
    """Text without the differences that copying brings: spacing, emphasis marks, the shape of punctuation."""
    text = re.sub(r"(?<=\d)[\s*]+(?=\d)", "\0", fold(text))  # `1 5` is not `15`
    return re.sub(r"[\s*`\\]+", "", text).translate(_SAME_MARK).lower()


class _Quotable:
    """A note's lines, joined for finding quotations."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._plain = ["" if marker_in(line) or line.startswith("kb_") else _comparable(line) for line in lines]
        self._text = "".join(self._plain)
        self._starts = [0, *accumulate(map(len, self._plain))]

    def _whole(self, start: int, end: int) -> bool:
        """False if these characters are a piece of a longer number: `5%` does not stand in `15%`."""
        before = self._text[max(start - 2, 0) : start + 1] if not self._at_line_edge(start) else ""
        after = self._text[end - 1 : end + 2] if not self._at_line_edge(end) else ""
        return not (re.search(r"\d[.]?\d$", before) or re.match(r"\d[.]?\d", after))

    def _at_line_edge(self, offset: int) -> bool:
        return self._starts[bisect.bisect_left(self._starts, offset)] == offset

    def locate(self, quote: str, first: int = 1, last: int | None = None) -> tuple[int, int] | None:
        """The lines between `first` and `last` that hold the quotation. `…` may stand for omitted words."""
        position, limit = self._starts[first - 1], self._starts[last or len(self.lines)]
        parts = [_comparable(part).strip(".,;:") for part in re.split(r"\[?(?:…+|\.{3,})\]?", quote)]
        begin = None
        for part in filter(None, parts):
            at = self._text.find(part, position, limit)
            while at >= 0 and not self._whole(at, at + len(part)):
                at = self._text.find(part, at + 1, limit)
            if at < 0:
                return None
            begin, position = at if begin is None else begin, at + len(part)
        if begin is None:
            return None
        return bisect.bisect_right(self._starts, begin), bisect.bisect_right(self._starts, position - 1)


class Checker:
    """Checks citations against the corpus, reading each note once."""

    def __init__(self, ws: Workspace, *, confidential: bool = True) -> None:
        self._ws, self._confidential = ws, confidential
        self._lines: dict[str, list[str]] = {}
        self._quotable: dict[str, _Quotable] = {}

    def check(self, citation: Citation) -> Verdict:
        try:
            path = self._ws.resolve(citation.path)
        except KbError:
            return Verdict("outside", "the path is outside the corpus; cite a note that search printed", citation.path)
        if not os.path.isfile(self._ws.file(path)) or (is_confidential(path) and not self._confidential):
            return Verdict("missing", "there is no such note; copy the path that search printed", path)
        if path not in self._lines:
            self._lines[path] = self._ws.lines(path)
        lines, (first, last) = self._lines[path], (citation.first, citation.last)
        in_range = 1 <= first <= last <= len(lines)
        if citation.quote and not (in_range and _Quotable(lines[first - 1 : last]).locate(citation.quote)):
            if path not in self._quotable:
                self._quotable[path] = _Quotable(lines)
            if found := self._quotable[path].locate(citation.quote):
                return Verdict("moved", f"the quote is not in those lines; it is at {cite(path, *found)}", path, found)
            shown = one_line(citation.quote, 80)
            return Verdict("quote", f"the quote “{shown}” is not in this note; copy the words exactly", path)
        if not in_range:
            problem = f"the note has lines 1-{len(lines)}" if last else "it names no lines"
            return Verdict("lines", f"{problem}; cite the lines that search or read printed", path)
        if citation.label != kind_of(path).replace("text", ""):
            return Verdict("label", f"the note is of kind {kind_of(path)}; write {cite(path, first, last)}", path)
        return Verdict("", "", path, where=where_of(lines, first))
