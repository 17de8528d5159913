"""Calls into pdfium. Those made for every character or object bypass the bindings' types, for speed."""

from __future__ import annotations

import ctypes
import re
import struct
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from ctypes import c_double, c_int, c_ulong, c_void_p
from functools import lru_cache
from itertools import repeat
from typing import Any

import pypdfium2_raw as pdfium  # the bindings alone: half the import time, and no wrapper for each object

Box = tuple[float, float, float, float]  # left, bottom, right, top, as in the file
_BOX = struct.Struct("4f")

pdfium.FPDF_InitLibrary()


def _plain(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, c_void_p, *arguments)(address(getattr(pdfium, name)))


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


def _unchecked(name: str, result: Any) -> Any:
    """With no argument types to check, a call takes half the time. Pointers must come from `pointer` or `byref`."""
    function = _plain(name, result)
    function.argtypes = None
    return function


def pointer(handle: Any) -> Any:
    return c_void_p.from_param(address(handle))


char_code = _unchecked("FPDFText_GetUnicode", c_int)
char_unmapped = _unchecked("FPDFText_HasUnicodeMapError", c_int)
_char_box = _unchecked("FPDFText_GetLooseCharBox", c_int)
char_matrix = _unchecked("FPDFText_GetMatrix", c_int)
char_origin = _unchecked("FPDFText_GetCharOrigin", c_int)
char_size = _unchecked("FPDFText_GetFontSize", c_double)
char_object = _unchecked("FPDFText_GetTextObject", c_void_p)
text_font = _plain("FPDFTextObj_GetFont", c_void_p)
text_mode = _plain("FPDFTextObj_GetTextRenderMode", c_int)
font_embedded = _plain("FPDFFont_GetIsEmbedded", c_int)
page_object = _unchecked("FPDFPage_GetObject", c_void_p)
form_object = _plain("FPDFFormObj_GetObject", c_void_p, c_ulong)
object_type = _plain("FPDFPageObj_GetType", c_int)
_object_bounds = _unchecked("FPDFPageObj_GetBounds", c_int)


def char_boxes(handle: Any, count: int) -> list[array[float]]:
    """The left, top, right and bottom of every character, an array for each side."""
    floats = (ctypes.c_float * (4 * count))()
    places = map(ctypes.byref, repeat(floats), range(0, 16 * count, 16))
    deque(map(_char_box, repeat(handle), range(count), places), 0)
    values = array("f", bytes(floats))
    return [values[side::4] for side in range(4)]


def bounds(items: Iterable[int]) -> Iterator[Box]:
    """The box of each page object."""
    box = (ctypes.c_float * 4)()
    left, bottom, right, top = (ctypes.byref(box, offset) for offset in (0, 4, 8, 12))
    for item in map(c_void_p.from_param, items):
        yield _BOX.unpack(box) if _object_bounds(item, left, bottom, right, top) else (0, 0, 0, 0)


def string(function: Any, *arguments: Any) -> str:
    """The result of a call that fills a buffer with UTF-16, given its size in bytes."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").rstrip("\0")


@lru_cache(maxsize=4096)
def _character(code: int) -> str:
    return chr(code) if 0 <= code < 0x110000 else "\ufffd"


def page_text(characters: Any, count: int) -> str:
    """A character for each of pdfium's indexes. Its text in one piece leaves out some, and masks others."""
    handle, buffer = pointer(characters), (ctypes.c_ushort * (count + 1))()
    length = pdfium.FPDFText_GetText(characters, 0, count, buffer) - 1
    text = bytes(buffer)[: 2 * length].decode("utf-16-le", "surrogatepass")
    if len(text) == length == count:
        return re.sub("[\0\ufffe]", lambda masked: _character(char_code(handle, masked.start())), text)
    codes = map(char_code, repeat(handle), range(count))
    return "".join(map(_character, codes))


def turned(box: Box, turn: int) -> Box:
    """Left, top, right and bottom for a reader of text that is turned left by so many quarters."""
    left, bottom, right, top = box
    return (
        (left, -top, right, -bottom),
        (bottom, left, top, right),
        (-right, bottom, -left, top),
        (-top, -right, -bottom, -left),
    )[turn]
