"""PDF files, a page at a time: text, comments and form values, and which pages only eyes can read."""

from __future__ import annotations

import contextlib
import ctypes
import math
import re
from collections.abc import Iterator
from ctypes import c_double
from typing import Any

import pypdfium2_raw as pdfium  # the bindings alone: half the import time, and no wrapper for each object

from parakb.convert import layout, reflow
from parakb.convert.document import DAMAGED, PASSWORD, Document, Picture, Source, Unreadable
from parakb.dates import find_date

FEW_CHARACTERS = 30  # no more than a page number or a scanner's stamp
PICTURE_SHARE = 0.3  # of a page's area, from which its pictures are worth reading
MANY_PATHS = 40  # with no text, these are letters drawn as outlines
GARBLED_SHARE = 0.3
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
Box = tuple[float, float, float, float]  # left, bottom, right, top

pdfium.FPDF_InitLibrary()


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[Any]:
    data = b"" if source.path else source.read()
    if source.path:
        pdf = pdfium.FPDF_LoadDocument(str(source.path).encode("utf-8", "surrogateescape"), None)
    else:
        pdf = pdfium.FPDF_LoadMemDocument64(data, len(data), None)
    if not pdf:
        locked = pdfium.FPDF_GetLastError() in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise Unreadable(PASSWORD if locked else DAMAGED)
    try:
        yield pdf
    finally:
        pdfium.FPDF_CloseDocument(pdf)


def _string(function: Any, *arguments: Any) -> str:
    """The result of a call that fills a buffer with UTF-16, given its size in bytes."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")


def _text(characters: Any) -> str:
    count = pdfium.FPDFText_CountChars(characters)
    buffer = (ctypes.c_ushort * (2 * max(count, 0) + 1))()
    size = pdfium.FPDFText_GetText(characters, 0, count, buffer) if count > 0 else 0
    text = bytes(buffer)[: 2 * max(size - 1, 0)].decode("utf-16-le", "replace")
    return re.sub("[\uf052\uf0fe]", "☑", text)  # ticked boxes in the Wingdings fonts


class _Ruler:
    """Measures a page's characters along their line, so that a turned page reads like an upright one."""

    def __init__(self, characters: Any) -> None:
        self.characters = characters
        self.box, self.matrix, self.x, self.y = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), c_double(), c_double()
        self.cos, self.sin = 1.0, 0.0

    def index(self, offset: int) -> int:
        return int(pdfium.FPDFText_GetCharIndexFromTextIndex(self.characters, offset))

    def start(self, index: int) -> tuple[float, float]:
        """A character's left edge and baseline."""
        pdfium.FPDFText_GetCharOrigin(self.characters, index, self.x, self.y)
        x, y = self.x.value, self.y.value
        return x * self.cos + y * self.sin, y * self.cos - x * self.sin

    def end(self, index: int) -> float:
        box, cos, sin = self.box, self.cos, self.sin
        pdfium.FPDFText_GetLooseCharBox(self.characters, index, box)
        return float(max(box.left * cos, box.right * cos) + max(box.bottom * sin, box.top * sin))

    def size(self, index: int) -> float:
        """The size of a character's type. Lengths are measured in its direction from now on."""
        m = self.matrix
        pdfium.FPDFText_GetMatrix(self.characters, index, m)
        scale = math.hypot(m.a, m.b) or 1
        self.cos, self.sin = m.a / scale, m.b / scale
        return abs(float(pdfium.FPDFText_GetFontSize(self.characters, index))) * math.hypot(m.c, m.d)

    def line(self, text: str, offset: int) -> reflow.Line:
        first, last = self.index(offset), self.index(offset + _units(text) - 1)
        size = max(self.size(first), self.size(last)) or 1  # either may be a raised figure
        (left, baseline), right = self.start(first), self.end(last)
        # Measuring every space is slow, so only lines that may have columns or Chinese text get it.
        if not 0.52 * size * len(text) < right - left or len(text) > 1000:
            return reflow.Line([reflow.Cell(text, left, right)], baseline, size)
        words = []
        for word, spaces in re.findall("([^ ]+)( *)", text):
            offset += _units(word)
            words.append(reflow.Cell(word, left, self.end(self.index(offset - 1)) if spaces else right))
            offset += len(spaces)
            left = self.start(self.index(offset))[0] if spaces else left
        return reflow.Line(reflow.cells(words, size), baseline, size)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _lines(characters: Any, text: str) -> list[reflow.Line]:
    lines, offset, ruler = [], 0, _Ruler(characters)
    for piece in re.findall(f"[^\n{reflow.HYPHEN}]*[\n{reflow.HYPHEN}]?", text):
        if words := piece.strip():
            lines.append(ruler.line(words, offset + len(piece) - len(piece.lstrip())))
        offset += _units(piece)
    return lines


def _is_garbled(characters: Any, text: str) -> bool:
    """True if fonts do not say which characters their shapes stand for."""
    count = pdfium.FPDFText_CountChars(characters)
    sample = range(0, count, count // 50 + 1)
    guessed = sum(pdfium.FPDFText_HasUnicodeMapError(characters, at) == 1 for at in sample)
    if len(_UNMAPPED.findall(text)) > GARBLED_SHARE * len("".join(text.split())):
        return True
    # Without a map the character codes are taken as they are, which is right for old TeX fonts.
    return guessed > GARBLED_SHARE * len(sample) and not reflow.reads_as_prose(text)


def _drawn(parent: Any, outer: Any = None, depth: int = 0) -> Iterator[tuple[Any, Box | None]]:
    """Each image with its box, and each path, also inside forms."""
    count, child = pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject
    if depth:
        count, child = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
    for index in range(count(parent)):
        item = child(parent, index)
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield item, None
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            yield item, _placed((0, 0, 1, 1), [item, *(outer or [])])
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < 8:
            yield from _drawn(item, [item, *(outer or [])], depth + 1)


def _placed(box: Box, items: list[Any]) -> Box:
    m = pdfium.FS_MATRIX()
    for item in items:
        pdfium.FPDFPageObj_GetMatrix(item, m)
        xs, ys = zip(
            *((m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f) for x in box[::2] for y in box[1::2]), strict=True
        )
        box = min(xs), min(ys), max(xs), max(ys)
    return box


def _distinct(text: str) -> int:
    """The length of a text without its repeats, so that a tiled watermark counts once."""
    return sum(map(len, set(text.split())))


def _needs_eyes(page: Any, characters: Any, text: str, backgrounds: set[object]) -> bool:
    """True for a scan, for outlined letters, and for a page with large pictures that no text covers."""
    area = pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page) or 1
    bare, share, strokes = _distinct(text) < FEW_CHARACTERS, 0.0, 0
    for item, box in _drawn(page):
        if box is None:
            strokes += 1 + (pdfium.FPDFPath_CountSegments(item) // 20 if bare else 0)
            continue
        part = (box[2] - box[0]) * (box[3] - box[1]) / area
        if part > 0.01 and text.strip() and (part < 0.5 or not bare):
            identity = tuple(map(round, box)), pdfium.FPDFImageObj_GetImageDataRaw(item, None, 0)
            buffer = (ctypes.c_ushort * 2000)()
            pdfium.FPDFText_GetBoundedText(characters, box[0], box[3], box[2], box[1], buffer, 1999)
            covered = _distinct(bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")) > 4 * FEW_CHARACTERS
            part *= not covered and identity not in backgrounds
            backgrounds.add(identity)
        share += part
    if bare:
        return share > 0.02 or strokes > MANY_PATHS
    return share > PICTURE_SHARE


def _annotations(page: Any) -> Iterator[str]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        item = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(item)
        if kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            name, said, filled = (
                _string(pdfium.FPDFAnnot_GetStringValue, item, key) for key in (b"T", b"Contents", b"V")
            )
            if kind != pdfium.FPDF_ANNOT_WIDGET:
                yield layout.comment(name, said)
            elif filled != "Off":
                yield layout.labelled(f"field {name}", filled)
        pdfium.FPDFPage_CloseAnnot(item)


def _page(pdf: Any, index: int, backgrounds: set[object]) -> tuple[list[reflow.Paragraph], list[str], bool]:
    """A page's paragraphs, its annotations, and whether it is unread."""
    page = pdfium.FPDF_LoadPage(pdf, index)
    if not page:
        return [], ["[not read] This page is damaged."], False
    characters = pdfium.FPDFText_LoadPage(page)
    try:
        text = _text(characters)
        garbled = _is_garbled(characters, text)
        lines = _lines(characters, text)
        if garbled:
            lines = [line for line in lines if all(reflow.reads_as_prose(cell.text) for cell in line.cells)]
        unread = garbled or _needs_eyes(page, characters, text, backgrounds)
        return reflow.paragraphs(lines), list(_annotations(page)), unread
    finally:
        pdfium.FPDFText_ClosePage(characters)
        pdfium.FPDF_ClosePage(page)


def read(source: Source, document: Document) -> None:
    backgrounds: set[object] = set()
    with _opened(source) as pdf:
        pages = [_page(pdf, index, backgrounds) for index in range(pdfium.FPDF_GetPageCount(pdf))]
        title, date = (_string(pdfium.FPDF_GetMetaText, pdf, key) for key in (b"Title", b"CreationDate"))
    document.describe(title=title, date=find_date(date.removeprefix("D:")[:8]) or "")
    style = reflow.Style([paragraph for paragraphs, _, _ in pages for paragraph in paragraphs])
    for number, (paragraphs, remarks, unread) in enumerate(pages, 1):
        document.mark(f"p. {number}")
        document.add([*style.blocks(paragraphs), *remarks])
        if unread:
            document.add([document.queue(Picture(source, number), part=("page", number))])
