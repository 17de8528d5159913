"""Formats that native libraries read: doc, ppt, rtf, epub and odt, and the second try for other Office files.

anydoc numbers clauses as Word does, so it gives the body. office-oxide adds what anydoc leaves out of a
.doc, and tells a .ppt's slides apart.
"""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from parakb.convert import layout, media
from parakb.convert.document import PASSWORD, Document, Source, Unreadable
from parakb.convert.numbering import numeral
from parakb.dates import find_date

_MARKERS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}
_RTF_DELETED = rb"(?<!\\)\{(?:\\[a-z]+-?\d*\s*)*?\\deleted(?![a-z\d])"
_DOC_DELETED = rb"(?s)\x00\x08[\x01\x81].{0,40}?[\x04\x63]\x48.\x00"  # sprmCFRMarkDel, then the mark's author
_RTF_ASIDE = rb"\{(?:\\\*)?\\(header|footer|annotation)[lrf]?(?![a-z])"


class _Body:
    """anydoc's document model as blocks."""

    def __init__(self, data: bytes, document: Document) -> None:
        import anydoc

        try:
            self.model = anydoc.to_document(data)
        except anydoc.EncryptedError:
            raise Unreadable(PASSWORD) from None
        except anydoc.ResourceLimitError:
            raise Unreadable("It unpacks to more than its reader allows. Split the file.", retry=False) from None
        self.document = document
        self.assets = dict(enumerate(self.model.assets))
        self.notes = {note.id: (number, note) for number, note in enumerate(self.model.notes, 1)}

    def all(self) -> list[str]:
        return [*self.blocks(self.model.blocks), *map(self.note, list(self.notes))]

    def note(self, identity: str) -> str:
        number, note = self.notes.pop(identity, (0, None))
        return layout.labelled(f"{note.kind} {number}", self.blocks(note.blocks)) if note else ""

    def inline(self, content: Iterable[Any], after: list[str]) -> str:
        text = ""
        for item in content:
            kind = item.kind
            if kind == "link":
                text += self.inline(item.content, after)
            elif kind == "note_ref":
                after.append(self.note(item.note_id))
            elif kind == "image" and (asset := self.assets.pop(item.source.asset_id, None)):
                after.append(media.embedded(Source.of_bytes("", asset.data), self.document, item.alt or ""))
            elif kind == "checkbox":
                text += "☑" if item.checked else "☐"
            else:
                text += "\n" if kind == "line_break" else item.text or ""
        return text

    def blocks(self, blocks: Iterable[Any]) -> list[str]:
        found: list[str] = []
        for block in blocks:
            kind = block.kind
            if kind in ("heading", "paragraph"):
                after: list[str] = []
                text = self.inline(block.content, after)
                found += [layout.heading(text, block.level)] if kind == "heading" else layout.paragraphs(text)
                found += after
            elif kind == "list":
                found += self.items(block.list)
            elif kind == "table":
                cells = ([slot.cell for slot in row if slot.kind == "origin"] for row in block.table.grid)
                rows = ([(self.blocks(cell.blocks), cell.col_span, cell.row_span) for cell in row] for row in cells)
                found += layout.table(layout.spread(rows))
            else:
                found += self.blocks(block.blocks) if kind == "block_quote" else [block.text or ""]
        return list(filter(None, found))

    def items(self, found: Any) -> Iterator[str]:
        for number, item in enumerate(found.items, found.start):
            counted = numeral(number, _MARKERS.get(found.marker, "")) + "."
            label = item.marker_label or ("-" if found.marker == "bullet" else counted)
            for at, block in enumerate(self.blocks(item.blocks)):
                yield block if at or block.startswith(("#", "|", "- ")) else f"{label} {block}"


def read_any(source: Source, document: Document) -> None:
    document.add(_Body(source.read(), document).all())


def _rtf_group(data: bytes, start: int) -> bytes:
    """The text from `start` to the brace that closes the group around it."""
    depth = 1
    for match in re.compile(rb"\\.|([{}])", re.DOTALL).finditer(data, start):
        depth += {b"{": 1, b"}": -1}.get(match[1], 0)
        if not depth:
            return data[start : match.start()]
    return b""


def _rtf_accepted(data: bytes) -> bytes:
    """The file without the runs that tracked changes delete."""
    kept, at = [], 0
    for match in re.finditer(_RTF_DELETED, data):
        if match.start() >= at:
            kept.append(data[at : match.start() + 1])
            at = match.start() + 1 + len(_rtf_group(data, match.start() + 1))
    return b"".join([*kept, data[at:]])


def read_rtf(source: Source, document: Document) -> None:
    data = _rtf_accepted(source.read())
    document.add(_Body(data, document).all())
    if not data.rstrip(b"\0\r\n\t ").endswith(b"}"):
        document.warnings.append("It is cut short, so only its start was read. Copy it again.")
    # anydoc skips headers, footers and comments, so each is read as a document of its own.
    fonts = re.search(rb"\{(?=\\fonttbl)", data)
    start = data[: data.find(b"{", 1)] + (b"{%b}" % _rtf_group(data, fonts.end()) if fonts else b"")
    asides = {(match[1].decode(), _rtf_group(data, match.end())): 0 for match in re.finditer(_RTF_ASIDE, data)}
    blocks = (
        layout.labelled(kind.replace("annotation", "comment"), _Body(b"%b{%b}}" % (start, text), Document()).all())
        for kind, text in asides
    )
    with contextlib.suppress(Exception):
        document.add(dict.fromkeys(blocks))


def _sections(source: Source, kind: str, document: Document) -> list[dict[str, Any]]:
    """office-oxide's model of a file: a section for each slide, or for each section of a text."""
    import office_oxide

    try:
        model = office_oxide.Document.from_bytes(source.read(), kind).to_ir()  # type: ignore[arg-type]
    except office_oxide.OfficeOxideError as error:
        raise Unreadable(PASSWORD) if re.search("encrypt|password", str(error)) else error from None
    document.describe(date=find_date(model["metadata"].get("modified") or "") or "")
    return list(model["sections"])


def _blocks(elements: Iterable[dict[str, Any]] | None, pictures: list[tuple[bytes, str]]) -> list[str]:
    found: list[str] = []
    for element in elements or []:
        kind, content = element.get("type"), element.get("content")
        if kind in ("heading", "paragraph"):
            text = "".join("\n" if run["type"] == "line_break" else run.get("text") or "" for run in content or [])
            found += [layout.heading(text, 2)] if kind == "heading" else layout.paragraphs(text)
        elif kind == "table":
            rows = (
                [(_blocks(cell["content"], pictures), cell["col_span"], cell["row_span"]) for cell in row["cells"]]
                for row in element["rows"]
            )
            found += layout.table(layout.spread(rows))
        elif kind == "image":
            pictures.append((base64.b64decode(element.get("data") or ""), element.get("alt_text") or ""))
        elif element.get("author"):
            found.append(layout.comment(element["author"], _blocks(content, pictures)))
        else:
            nested = [element["nested"]] if element.get("nested") else []
            found += _blocks([*(content or []), *(element.get("items") or []), *nested], pictures)
    return list(filter(None, found))


def _margins(section: dict[str, Any]) -> Iterator[str]:
    for key, margin in section.items():
        if key.endswith(("header", "footer")) and margin:
            yield layout.labelled(key[-6:], _blocks(margin["content"], []))


def read_doc(source: Source, document: Document) -> None:
    data, body = source.read(), list[str]()
    with contextlib.suppress(Exception):  # either library may read what the other cannot
        body = _Body(data, document).all()
    try:
        sections = _sections(source, "doc", document)
    except Exception:
        if not body:
            raise
        sections = []
        document.warnings.append("Its headers, text boxes and comments could not be read. Save it as .docx.")
    elements = [element for section in sections for element in section["elements"]]
    if body and sections and re.search(_DOC_DELETED, data):  # anydoc shows deleted text as if it stood
        body = [*_blocks(elements, []), *(block for block in body if block.startswith("[picture"))]
        document.warnings.append("It has tracked changes, so its clause numbers are left out. Save it as .docx.")
    rest = _blocks([item for item in elements if not body or item["type"] == "text_box" or item.get("author")], [])
    known = set(body)
    margins = dict.fromkeys(block for section in sections for block in _margins(section))
    document.add([*body, *(block for block in rest if block not in known), *margins])


def read_ppt(source: Source, document: Document) -> None:
    for number, section in enumerate(_sections(source, "ppt", document), 1):
        pictures: list[tuple[bytes, str]] = []
        document.mark(f"slide {number}")
        document.add([*_blocks(section["elements"], pictures), *_margins(section)])
        document.add(layout.labelled("notes", text) for text in _blocks(section.get("speaker_notes"), []))
        for data, alt in pictures:
            document.add([media.embedded(Source.of_bytes("", data), document, alt, part=("slide", number))])
