"""OpenDocument text, spreadsheets and presentations. A cell's displayed text is stored in the file."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse

from parakb.convert import drawing, layout, legacy, limits
from parakb.convert.document import PASSWORD, Document, Source, Unreadable
from parakb.convert.package import Package, parse, plain, whole
from parakb.convert.sheets import Area, Sheet
from parakb.dates import find_date

MOST_REPEATS = 10_000  # of one filled row or cell
_SPACING = {"s": " ", "tab": " ", "line-break": "\n"}
_ASIDES = ("annotation", "notes", "tracked-changes", "page-number", "desc", "title")


def _describe(package: Package, document: Document) -> None:
    if package.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Unreadable(PASSWORD)
    meta = package.xml("meta.xml")
    document.describe(title=meta.findtext(".//title") or "", date=find_date(meta.findtext(".//date") or "") or "")


def _inline(element: Element) -> str:
    parts = (("" if child.tag in _ASIDES else _inline(child)) + (child.tail or "") for child in element)
    return _SPACING.get(element.tag, "") + (element.text or "") + "".join(parts)


def _blocks(parent: Element) -> list[str]:
    blocks: list[str] = []
    for element in parent:
        if element.tag in ("p", "h"):
            blocks += layout.paragraphs(_inline(element))
        elif element.tag == "table":
            cells = (row.findall("table-cell") for row in element.iter("table-row"))
            blocks += layout.table(layout.spread([(_blocks(cell), *_span(cell)) for cell in row] for row in cells))
        elif element.get("class") == "title":
            blocks.append(layout.heading("\n".join(_blocks(element)), 2))
        elif element.tag not in _ASIDES:
            blocks += _blocks(element)
    return blocks


def _span(cell: Element) -> tuple[int, int]:
    return whole(cell.get("number-columns-spanned"), 1), whole(cell.get("number-rows-spanned"), 1)


def _comments(parent: Element) -> list[str]:
    return [layout.comment(item.findtext("creator"), _blocks(item)) for item in parent.iter("annotation")]


def _without_comments(package: Package) -> Source:
    """A copy for anydoc, which would put a comment's text in the middle of the sentence."""
    comment = rb"(?s)<office:annotation[ >].*?</office:annotation>"
    content, found = re.subn(comment, b"", package.read("content.xml"))
    if not found:
        return package.source
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in package.zip.namelist():
            copy.writestr(name, content if name == "content.xml" else package.read(name))
    return Source.of_bytes(package.source.name, buffer.getvalue())


def read_text(source: Source, document: Document) -> None:
    with Package(source) as package:
        _describe(package, document)
        legacy.read_any(_without_comments(package), document)
        document.add(_comments(package.xml("content.xml")))
        margins = package.xml("styles.xml").iterfind("master-styles/master-page/*")
        document.add(dict.fromkeys(layout.labelled(item.tag[:6], _blocks(item)) for item in margins))


def read_slides(source: Source, document: Document) -> None:
    with Package(source) as package:
        _describe(package, document)
        for number, page in enumerate(parse(package.read("content.xml")).iterfind("body/*/page"), 1):
            document.mark(f"slide {number}")
            document.add(_blocks(page))
            for frame in page.iterfind(".//frame[image]"):
                target = frame.findall("image")[0].get("href", "")
                wanted = frame.find("table") is None  # beside a table, the image is only its preview
                document.add([drawing.picture(package, target, document, "", wanted, ("slide", number))])
            document.add(layout.labelled("notes", text) for notes in page.iter("notes") for text in _blocks(notes))
            document.add(_comments(page))


def _cells(row: Element, number: int, merged: list[Area]) -> Iterator[tuple[int, str]]:
    column = 0
    for cell in row:
        repeats, (across, down) = whole(cell.get("number-columns-repeated"), 1), _span(cell)
        if across * down > 1:
            merged.append((number, number + down - 1, column, column + across - 1))
        if text := " ".join(_blocks(cell)):
            yield from ((column + step, " ".join(text.split())) for step in range(min(repeats, MOST_REPEATS)))
        column += repeats


def read_sheets(source: Source, document: Document) -> None:
    with Package(source) as package, package.zip.open(package.entry("content.xml", limits.MEMBER_BYTES)) as stream:
        _describe(package, document)
        sheet, number = Sheet(), 0
        merged: list[Area] = []
        comments: list[str] = []
        for _, element in iterparse(stream):
            if element.tag.endswith("}table-row"):
                repeats = whole(plain(element).get("number-rows-repeated"), 1)
                cells = list(_cells(element, number, merged))
                for step in range(min(repeats, MOST_REPEATS) if cells else 0):
                    sheet.add_row(number + step, cells)
                number += repeats
                comments += _comments(element)
                element.clear()
            elif element.tag.endswith("}table"):
                extras = _blocks(plain(element)) + comments
                sheet.write(element.get("name", ""), document, merged, extras, hidden=False)
                sheet, number, merged, comments = Sheet(), 0, [], []
                element.clear()
