"""PowerPoint files: each slide's title, shapes, tables, charts, notes and comments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from parakb.convert import drawing, layout
from parakb.convert.document import Document, Source
from parakb.convert.numbering import numeral
from parakb.convert.package import Package, value, whole

PICTURE_SHARE = 0.1  # of a slide's area, from which its pictures are worth reading
FEW_CHARACTERS = 60  # with less text than this, smaller pictures are worth reading too
DECORATION = 3  # slides that a picture must be on to count as decoration
_NUMERALS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def _shapes(parent: Element, scale: float = 1) -> Iterator[tuple[Element, float]]:
    """Each shape, out of its groups, and its area; 0 if the layout decides that."""
    for shape in drawing.chosen(parent):
        if shape.tag in ("cSld", "spTree", "grpSp"):
            inner = _area(shape, "grpSpPr/xfrm/chExt")
            yield from _shapes(shape, scale * (_area(shape, "grpSpPr/xfrm/ext") / inner if inner else 1))
        elif shape.tag in ("sp", "pic", "graphicFrame", "cxnSp", "bg"):
            yield shape, scale * (_area(shape, "spPr/xfrm/ext") or _area(shape, "xfrm/ext"))


def _area(element: Element, path: str) -> int:
    return whole(value(element, path, "cx")) * whole(value(element, path, "cy"))


def _role(shape: Element) -> str:
    """The kind of placeholder that a shape fills, or ""."""
    holder = shape.find("nvSpPr/nvPr/ph")
    return "" if holder is None else holder.get("type", "body")


def _text(shape: Element) -> list[str]:
    blocks: list[str] = []
    counts: dict[int, int] = {}
    for paragraph in shape.iter("p"):
        text, depth = drawing.text_of(paragraph), min(whole(value(paragraph, "pPr", "lvl")), 8)
        if not text.strip():
            continue
        scheme, label = value(paragraph, "pPr/buAutoNum", "type"), ""
        counts = {at: count for at, count in counts.items() if at < depth + bool(scheme)}
        if scheme:
            counts[depth] = counts.get(depth, whole(value(paragraph, "pPr/buAutoNum", "startAt"), 1) - 1) + 1
            style = "chineseCounting" if scheme.startswith("ea1") else _NUMERALS.get(scheme[:7], "")
            label = ("({}) " if "Both" in scheme else "{}) " if "ParenR" in scheme else "{}. ").format(
                numeral(counts[depth], style)
            )
        elif depth or value(paragraph, "pPr/buChar", "char"):
            label = "  " * depth + "- "
        blocks += layout.paragraphs(text, label)
    return blocks


def _table(table: Element) -> list[str]:
    rows = (
        [
            (_text(cell), whole(cell.get("gridSpan"), 1), whole(cell.get("rowSpan"), 1))
            for cell in row.findall("tc")
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}
        ]
        for row in table.findall("tr")
    )
    return layout.table(layout.spread(rows))


class _Deck:
    def __init__(self, package: Package, document: Document) -> None:
        self.package, self.document = package, document
        main = package.main_part(document)
        root = package.xml(main)
        self.slides = [package.target(main, slide.get("r:id")) for slide in root.findall("sldIdLst/sldId")]
        self.area = _area(root, "sldSz") or 1
        self.uses = Counter(image for slide in self.slides for image in set(package.related(slide, "image")))
        authors = [*package.related_xml(main, "commentAuthors"), *package.related_xml(main, "authors")]
        self.authors = {author.get("id"): author.get("name") for author in authors}
        self.templates: set[str] = set()

    def slide(self, part: str, number: int) -> Iterator[str]:
        if not self.package.has(part):
            yield "[not read] This slide is missing from the file."
        root = self.package.xml(part)
        shapes = sorted(_shapes(root), key=lambda pair: _role(pair[0]) not in ("title", "ctrTitle"))
        for shape, _ in shapes:
            if _role(shape) in ("title", "ctrTitle"):
                yield layout.heading("\n".join(drawing.texts(shape)), 2)
            elif shape.tag == "graphicFrame":
                for element in shape.iter():
                    yield from _table(element) if element.tag == "tbl" else drawing.graphic(self.package, part, element)
            elif _role(shape) != "sldNum":
                yield from _text(shape)
        yield from self.pictures(part, shapes, number)
        yield from self.template(part)
        yield from self.remarks(part)
        if root.get("show") in ("0", "false"):
            yield "[hidden slide]"

    def pictures(self, part: str, shapes: list[tuple[Element, float]], number: int) -> Iterator[str]:
        found = []
        for shape, area in shapes:
            for image in shape.iterfind(".//blipFill/blip"):
                target = self.package.target(part, image.get("r:embed"))
                share = 0 if self.uses[target] >= DECORATION else area / self.area or 1
                found.append((target, value(shape, "nvPicPr/cNvPr", "descr"), share * (share > PICTURE_SHARE / 4)))
        wordless = sum(len(text) for shape, _ in shapes for text in drawing.texts(shape)) < FEW_CHARACTERS
        heavy = wordless or sum(share for _, _, share in found) >= PICTURE_SHARE
        for target, alt, share in found:
            yield drawing.picture(self.package, target, self.document, alt, heavy and share > 0, ("slide", number))

    def template(self, part: str) -> Iterator[str]:
        """Fixed text of a slide's layout and master, on the first slide that shows it."""
        for kind in ("slideLayout", "slideMaster"):
            part = next(iter(self.package.related(part, kind)), "")
            if not part or part in self.templates:
                return
            self.templates.add(part)
            for shape, _ in _shapes(self.package.xml(part)):
                if not _role(shape):
                    yield layout.labelled("template", drawing.texts(shape))

    def remarks(self, part: str) -> Iterator[str]:
        for shape, _ in _shapes(self.package.related_xml(part, "notesSlide")):
            if _role(shape) != "sldNum":
                yield from (layout.labelled("notes", text) for text in drawing.texts(shape))
        for comments in self.package.related(part, "comments"):
            for item in self.package.xml(comments).iter():
                if item.tag in ("cm", "reply"):
                    body = item.find("txBody")
                    text = item.findtext("text") or "" if body is None else drawing.texts(body)
                    yield layout.comment(self.authors.get(item.get("authorId")), text)


def read(source: Source, document: Document) -> None:
    with Package(source) as package:
        deck = _Deck(package, document)
        for number, part in enumerate(deck.slides, 1):
            document.mark(f"slide {number}")
            document.add(deck.slide(part, number))
