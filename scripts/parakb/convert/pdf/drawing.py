"""What a page draws besides text: rules, shaded areas and pictures."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_float, c_int
from itertools import compress, pairwise, repeat
from operator import not_
from typing import Any

import pypdfium2_raw as pdfium

from parakb.convert.pdf import calls
from parakb.convert.pdf.calls import Box
from parakb.convert.pdf.lines import Rule, Rules

THIN = 3.2  # points: a filled area no thicker than this is a rule
MOST_SEGMENTS = 5000  # a longer path is a picture
Matrix = tuple[float, ...]


def _matrix(item: Any) -> Matrix:
    m = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, m)
    return m.a, m.b, m.c, m.d, m.e, m.f


def _placed(box: Box, matrices: Sequence[Matrix]) -> Box:
    for a, b, c, d, e, f in matrices:
        xs, ys = zip(*((a * x + c * y + e, b * x + d * y + f) for x in box[::2] for y in box[1::2]), strict=True)
        box = min(xs), min(ys), max(xs), max(ys)
    return box


def _outlines(path: Any, count: int) -> list[list[tuple[float, float]]]:
    """The corners of each unbroken run of straight segments."""
    found: list[list[tuple[float, float]]] = []
    x, y = c_float(), c_float()
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not found or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            found.append([])
        found[-1].append((x.value, y.value))
    return [corners for corners in found if len(corners) > 1]


def _merged(rules: list[Rule]) -> list[Rule]:
    """Pieces of one line as one rule."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > 1.2:
            levels.append([])
        levels[-1].append(rule)
    found: list[Rule] = []
    for level in levels:
        at = level[0].at
        for _, start, end in sorted(level, key=lambda rule: rule.start):
            if found and found[-1].at == at and start < found[-1].end + 1.6:
                found[-1] = Rule(at, found[-1].start, max(end, found[-1].end))
            else:
                found.append(Rule(at, start, end))
    return [rule for rule in found if rule.end - rule.start > 4]


class Drawing:
    """A page's objects. Make it before the page's text is loaded."""

    def __init__(self, page: Any) -> None:
        self.images: list[tuple[Any, Box]] = []
        self.boxes: list[Box] = []  # straight lines and filled rectangles
        self.fonts: dict[int, str] = {}  # each text object's font name, in lower case
        self.strokes = 0  # about how many shapes there are
        self._walk(calls.page_object, calls.pointer(page), pdfium.FPDFPage_CountObjects(page), [])

    def _walk(self, child: Any, parent: Any, count: int, outer: list[Matrix]) -> None:
        items = list(map(child, repeat(parent), range(count)))
        fonts = list(map(calls.text_font, items))  # only text has one
        self._revive([*compress(items, fonts)], [*filter(None, fonts)])
        others = [*compress(items, map(not_, fonts))]
        for address, kind, box in zip(others, map(calls.object_type, others), calls.bounds(others), strict=True):
            if kind == pdfium.FPDF_PAGEOBJ_PATH and min(box[2] - box[0], box[3] - box[1]) < THIN:
                self.strokes += 1
                self.boxes.append(_placed(box, outer))
                continue
            item = ctypes.cast(address, pdfium.FPDF_PAGEOBJECT)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._path(item, box, outer)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                placed = _placed(box, outer)
                self.images.append((item, placed))
                self.boxes += [placed] * (min(placed[2] - placed[0], placed[3] - placed[1]) < THIN)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and len(outer) < 8:
                self._walk(calls.form_object, address, pdfium.FPDFFormObj_CountObjects(item), [_matrix(item), *outer])

    def _revive(self, texts: list[int], fonts: list[int]) -> None:
        """pdfium drops text that has no width, as it has where this machine lacks the font. An outline gives it one."""
        names = {}
        for font in set(fonts):
            name = ctypes.create_string_buffer(200)
            pdfium.FPDFFont_GetBaseFontName(ctypes.cast(font, pdfium.FPDF_FONT), name, 200)
            names[font] = name.value.decode("gbk", "ignore").lower().replace(" ", "")
        self.fonts.update(zip(texts, map(names.__getitem__, fonts), strict=True))
        absent = {font for font in names if not calls.font_embedded(font)}
        texts = [*compress(texts, map(absent.__contains__, fonts))]
        for address, box in zip(texts, calls.bounds(texts), strict=True):
            if box[2] - box[0] < 0.01 or box[3] - box[1] < 0.01:
                item = ctypes.cast(address, pdfium.FPDF_PAGEOBJECT)
                if calls.text_mode(address) != pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE:
                    pdfium.FPDFTextObj_SetTextRenderMode(item, pdfium.FPDF_TEXTRENDERMODE_STROKE)
                pdfium.FPDFPageObj_SetStrokeWidth(item, 1)
                pdfium.FPDFPageObj_Transform(item, 1, 0, 0, 1, 0, 0)

    def _path(self, path: Any, box: Box, outer: list[Matrix]) -> None:
        count, filled, stroked = pdfium.FPDFPath_CountSegments(path), c_int(), c_int()
        self.strokes += 1 + count // 20
        pdfium.FPDFPath_GetDrawMode(path, filled, stroked)
        if not stroked.value and count <= 5:
            self.boxes.append(_placed(box, outer))
        elif count < MOST_SEGMENTS and max(box[2] - box[0], box[3] - box[1]) > 8:
            matrices = [_matrix(path), *outer]
            for corners in _outlines(path, count):
                framed = stroked.value or len(corners) > 5
                for piece in pairwise(corners) if framed else [corners] * (len(corners) > 3):
                    xs, ys = zip(*piece, strict=True)
                    left, bottom, right, top = placed = _placed((min(xs), min(ys), max(xs), max(ys)), matrices)
                    self.boxes += [placed] * (not framed or min(right - left, top - bottom) < 1)

    def rules(self, turn: int) -> Rules:
        across, down, shades = [], [], []
        for box in self.boxes:
            left, top, right, bottom = calls.turned(box, turn)
            if min(right - left, bottom - top) >= THIN:
                shades += [Rule(top, left, right), Rule(bottom, left, right)]
                continue
            if bottom - top < THIN:
                across.append(Rule((top + bottom) / 2, left, right))
            if right - left < THIN:
                down.append(Rule((left + right) / 2, top, bottom))
        return Rules(_merged(across), _merged(down), _merged(shades))
