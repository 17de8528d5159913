"""Web pages and HTML mail, and the XML that Word and Excel save under their own extensions."""

from __future__ import annotations

import base64
import contextlib
import re
from html.parser import HTMLParser

from parakb.convert import layout, media
from parakb.convert.document import Document, Source

_BLOCKS = re.compile(
    "p|div|h[1-6]|li|[uod]l|d[dt]|pre|blockquote|section|article|header|footer|nav|aside|main|title|"
    "figure|figcaption|caption|address|hr|form|option|summary|details|center|body|w:p|worksheet"
)
_UNSEEN = ("script", "style", "template", "xml", "rt", "rp", "del", "annotation", "w:bindata", "w:instrtext")
_ALIASES = {"row": "tr", "cell": "td", "th": "td", "w:tbl": "table", "w:tr": "tr", "w:tc": "td"}
Row = list[tuple[layout.Cell, int, int]]


def _count(text: str | None, default: int = 1) -> int:
    return int(text) if text and re.fullmatch(r"\d{1,9}", text) else default


class _Page(HTMLParser):
    """Works from the stream of tags, since real pages leave paragraphs, cells and rows unclosed."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document, self.title = document, ""
        self.top: list[str] = []
        self.tables: list[list[Row]] = []
        self.lists: list[int | None] = []  # the next number of each open list; None for bullets
        self.pieces: list[str] = []
        self.line_start = 0  # the first piece after the last <br>
        self.prefix, self.unseen, self.verbatim, self.raised = "", "", False, False

    def place(self) -> list[str]:
        """Where blocks go: the innermost open cell, else the page."""
        return next((rows[-1][-1][0] for rows in reversed(self.tables) if rows and rows[-1]), self.top)

    def flush(self) -> None:
        text, self.pieces, self.line_start = "".join(self.pieces), [], 0
        if text.strip():
            self.place().append(text.strip("\r\n") if self.verbatim else self.prefix + layout.unwrap(text))
            self.prefix = ""

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(layout.raised(self.pieces[-1], data) if self.raised and self.pieces else data)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag, settings = _ALIASES.get(tag, tag), dict(attrs)
        if self.unseen or tag in _UNSEEN:
            self.unseen = self.unseen or tag
        elif tag == "br":
            self.line_break()
        elif tag == "sup":
            self.raised = True
        elif tag == "img":
            self.picture(settings.get("src") or "", settings.get("alt") or "")
        elif tag in ("table", "tr", "td"):
            self.flush()
            self.open_table_part(tag, settings)
        elif _BLOCKS.fullmatch(tag):
            self.flush()
            self.open_block(tag, settings)

    def line_break(self) -> None:
        if self.verbatim or self.prefix.startswith("#"):
            self.pieces.append("\n")
        else:
            # Mail programs wrap long lines with <br>; a short line or a finished sentence is meant to end.
            text = "".join(self.pieces[self.line_start :]).strip()
            if len(text) < 50 or text[-1] in ".!?:;。！？：；":
                self.flush()
            else:
                self.pieces.append("\n")
                self.line_start = len(self.pieces)

    def picture(self, address: str, alt: str) -> None:
        if address.startswith("data:image/"):
            with contextlib.suppress(ValueError):
                source = Source.of_bytes("", base64.b64decode(address.partition(",")[2]))
                self.place().append(media.embedded(source, self.document, alt))
        elif len(alt) > 3 and not "".join(self.pieces).strip():  # inside a sentence it would split a phrase
            self.place().append(layout.labelled("picture", alt))

    def open_table_part(self, tag: str, settings: dict[str, str | None]) -> None:
        if tag == "table":
            self.tables.append([])
        elif self.tables:
            rows = self.tables[-1]
            if tag == "tr" or not rows:
                rows.append([])
            if tag == "td":
                skipped = min(_count(settings.get("ss:index")), layout.WIDEST_SPAN) - 1 - len(rows[-1])
                rows[-1] += [([], 1, 1) for _ in range(skipped)]
                rows[-1].append(([], _count(settings.get("colspan")), _count(settings.get("rowspan"))))

    def open_block(self, tag: str, settings: dict[str, str | None]) -> None:
        if tag in ("ul", "ol"):
            self.lists.append(_count(settings.get("start")) if tag == "ol" else None)
        elif tag == "li":
            number = self.lists[-1] if self.lists else None
            self.prefix = "- " if number is None else f"{number}. "
            if number is not None:
                self.lists[-1] = number + 1
        elif tag[1:].isdigit() or tag == "title":
            self.prefix = "#" * _count(tag[1:]) + " "
        elif tag == "worksheet":
            self.top.append(layout.heading(settings.get("ss:name") or "", 2))
        self.verbatim |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        tag = _ALIASES.get(tag, tag)
        if self.unseen:
            self.unseen = "" if tag in (self.unseen, "ruby", "body") else self.unseen
        elif tag == "sup":
            self.raised = False
        elif tag in ("table", "td") or _BLOCKS.fullmatch(tag):
            if tag == "title":
                self.title = self.title or layout.unwrap("".join(self.pieces))
            self.flush()
            self.prefix, self.verbatim = "", self.verbatim and tag != "pre"
            if tag in ("ul", "ol"):
                del self.lists[-1:]
            elif tag == "table" and self.tables:
                rows = self.tables.pop()
                self.place().extend(layout.table(layout.spread(rows)))


def add(text: str, document: Document) -> str:
    """Add a page's text to the document. Returns its title."""
    page = _Page(document)
    page.feed(re.sub(r"<!\[(?!CDATA)[^<>]{0,200}>", "", text))  # Word's conditions, on which the parser gives up
    page.close()
    page.flush()
    while page.tables:
        page.unseen = ""
        page.handle_endtag("table")
    document.add(page.top)
    return page.title


def read(source: Source, document: Document) -> None:
    document.describe(title=add(document.text_of(source), document))
