"""Word files, with tracked changes accepted. Footnotes, comments and text boxes follow their paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from parakb.convert import dispatch, drawing, layout
from parakb.convert.document import Document, Source
from parakb.convert.numbering import Numbering
from parakb.convert.package import Package, parse, value, whole

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "instrText", "delText"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MATH = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "rad": "√({})", "d": "({})"}
_TICKS = {
    "Wingdings": {0xFE: "☑", 0xFD: "☒", 0xFC: "✓", 0xFB: "✗", 0xA8: "☐", 0x6F: "☐"},
    "Wingdings 2": {0x52: "☑", 0x54: "☒", 0x53: "☒", 0x50: "✓", 0x4F: "✗", 0xA3: "☐"},
    "Symbol": {0xA3: "≤", 0xB3: "≥", 0xB1: "±", 0xB4: "×", 0xB0: "°", 0xAE: "→", 0x6D: "μ", 0x61: "α", 0x62: "β"},
}
_NOTES = ("footnote", "endnote", "comment")


class _Line:
    """A paragraph being read: its text, its links, and the blocks that follow it."""

    def __init__(self) -> None:
        self.text, self.alt, self.large = "", "", True
        self.links: list[str] = []
        self.after: list[str] = []


class _Word:
    def __init__(self, package: Package, document: Document) -> None:
        self.package, self.document = package, document
        self.main = self.part = package.main_part(document)
        self.styles = {style.get("styleId"): style for style in self.paragraph_styles()}
        self.notes = {
            (kind, item.get("id")): (part, item)
            for kind in _NOTES
            for part in package.related(self.main, kind + "s")
            for item in package.xml(part)
            if item.get("type", "normal") == "normal"
        }
        self.counts = dict.fromkeys(_NOTES, 0)

    def paragraph_styles(self) -> Iterator[Element]:
        """Styles of tables, which are most of a small file's XML, are not parsed."""
        for part in filter(self.package.has, self.package.related(self.main, "styles")):
            unused = (
                rb'(?s)<w:latentStyles [^>]*[^/]>.*?</w:latentStyles>|<w:style w:type="table"[^>]*[^/]>.*?</w:style>'
            )
            yield from parse(re.sub(unused, b"", self.package.read(part)))

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.package.related_xml(self.main, "numbering"))

    def blocks_in(self, part: str, root: Element) -> list[str]:
        outer, self.part = self.part, part
        blocks = self.blocks(root)
        self.part = outer
        return blocks

    def blocks(self, parent: Element) -> list[str]:
        blocks: list[str] = []
        line = _Line()
        for element in _within(parent, ("p", "tbl", "altChunk")):
            if element.tag == "p":
                self.inline(element, line)
                if _has(element, "pPr", "rPr", "del") or _has(element, "pPr", "rPr", "moveFrom"):
                    continue  # its paragraph mark is deleted, so the next paragraph runs on
                blocks += self.paragraph(element, line)
            else:
                blocks += [*layout.paragraphs(line.text), *line.after]
                blocks += layout.table(self.rows(element)) if element.tag == "tbl" else self.chunk(element)
            line = _Line()
        return list(filter(None, [*blocks, *layout.paragraphs(line.text), *line.after]))

    def chunk(self, element: Element) -> list[str]:
        """A file, often HTML, that Word shows in this place."""
        part, inner = self.package.target(self.part, element.get("r:id")), Document()
        if self.package.has(part) and self.document.members < 1000:
            inner.members = self.document.members = self.document.members + 1
            dispatch.read(Source.of_bytes(part, self.package.read(part)), inner)
        return inner.blocks

    def setting(self, paragraph: Element, path: str) -> str:
        """A paragraph's property, its own or inherited from its style."""
        found, name = value(paragraph, path), value(paragraph, "pPr/pStyle")
        for _ in range(10):
            if found or name not in self.styles:
                break
            found, name = value(self.styles[name], path), value(self.styles[name], "basedOn")
        return found

    def paragraph(self, element: Element, line: _Line) -> list[str]:
        list_id, label = self.setting(element, "pPr/numPr/numId"), ""
        if list_id:
            label = self.numbering.next(list_id, self.setting(element, "pPr/numPr/ilvl"), value(element, "pPr/pStyle"))
        text = " ".join([line.text, *(f"<{link}>" for link in dict.fromkeys(line.links) if link not in line.text)])
        named = re.fullmatch(r"(?i)heading (\d)|title", self.setting(element, "name"))
        level = int(named[1] or 1) if named else whole(self.setting(element, "pPr/outlineLvl"), 9) + 1
        if level < 10 and 0 < len(text.strip()) < 200:
            return [layout.heading(label.lstrip("- ") + text, level), *line.after]
        return [*layout.paragraphs(text, label), *line.after]

    def rows(self, table: Element) -> Iterator[list[layout.Cell]]:
        above: list[layout.Cell] = []
        for row in _within(table, ("tr",)):
            if _has(row, "trPr", "del"):
                continue
            cells: list[layout.Cell] = [[] for _ in range(min(whole(value(row, "trPr/gridBefore")), 64))]
            for element in _within(row, ("tc",)):
                cell = self.blocks(element)
                if not cell and _continues(element, "vMerge") and len(cells) < len(above):
                    cell = above[len(cells)]
                elif not cell and _continues(element, "hMerge") and cells:
                    cell = cells[-1]
                cells += [cell] * min(max(whole(value(element, "tcPr/gridSpan")), 1), layout.WIDEST_SPAN)
            above = cells
            yield cells

    def inline(self, parent: Element, line: _Line) -> None:
        for element in parent:
            tag = element.tag
            if tag == "t":
                text = element.text or ""
                line.text += layout.raised(line.text, text) if value(parent, "rPr/vertAlign") == "superscript" else text
            elif tag == "r":
                if not _has(element, "rPr", "vanish") or value(element, "rPr/vanish") in ("0", "false"):
                    self.inline(element, line)
            elif tag in _CHARACTERS:
                line.text += _CHARACTERS[tag]
            elif tag in _MATH:
                inner = _Line()
                self.inline(element, inner)
                form = _MATH[tag] if len(inner.text) > 1 or tag == "d" else re.sub("[()]", "", _MATH[tag])
                line.text += form.format(inner.text) if inner.text else ""
            elif tag == "txbxContent":
                line.after += self.blocks(element)
            elif tag == "AlternateContent" and len(element):
                self.inline(element[0], line)
            elif tag not in _UNSEEN:
                self.attachment(element, line)
                self.inline(element, line)

    def attachment(self, element: Element, line: _Line) -> None:
        """Take what an element adds to its paragraph besides text."""
        tag = element.tag
        if tag.removesuffix("Reference") in _NOTES:
            line.after.append(self.note(tag.removesuffix("Reference"), element.get("id")))
        elif tag == "hyperlink":
            line.links += re.findall("^https?://.+", self.package.target(self.part, element.get("r:id")))
        elif tag == "sym":
            line.text += _TICKS.get(element.get("font", ""), {}).get(int(element.get("char", "0"), 16) & 0xFF, "")
        elif tag == "nary":
            line.text += value(element, "naryPr/chr") or "∫"
        elif tag == "textpath":
            line.after += layout.paragraphs(element.get("string", ""))
        elif tag in ("inline", "anchor", "pict", "object"):
            line.alt, line.large = value(element, "docPr", "descr"), drawing.is_large(element.find("extent"))
        elif tag in ("blip", "imagedata"):
            target = self.package.target(self.part, element.get("r:embed") or element.get("r:id"))
            wanted = line.large and self.part == self.main
            line.after.append(drawing.picture(self.package, target, self.document, line.alt, wanted))
        else:
            line.after += drawing.graphic(self.package, self.part, element)

    def note(self, kind: str, identity: str | None) -> str:
        if (kind, identity) not in self.notes:
            return ""
        part, element = self.notes.pop((kind, identity))
        self.counts[kind] += 1
        label, blocks = f"{kind} {self.counts[kind]}", self.blocks_in(part, element)
        return layout.comment(element.get("author"), blocks) if kind == "comment" else layout.labelled(label, blocks)

    def margins(self, kind: str) -> list[str]:
        parts = sorted(self.package.related(self.main, kind))
        found = (layout.labelled(kind, self.blocks_in(part, self.package.xml(part))) for part in parts)
        return list(dict.fromkeys(found))


def _within(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """The nearest elements with these tags, through content controls and insertions."""
    for child in drawing.chosen(parent):
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, tags)


def _has(element: Element, *path: str) -> bool:
    child = element.find(path[0])
    return child is not None and (len(path) == 1 or _has(child, *path[1:]))


def _continues(cell: Element, merge: str) -> bool:
    return _has(cell, "tcPr", merge) and value(cell, f"tcPr/{merge}") != "restart"


def read(source: Source, document: Document) -> None:
    with Package(source) as package:
        word = _Word(package, document)
        document.add(word.blocks(package.xml(word.main)))
        document.add([word.note(*key) for key in list(word.notes) if key[0] == "comment"])
        document.add(word.margins("header") + word.margins("footer"))
