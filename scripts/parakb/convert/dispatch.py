"""Chooses a reader by what a file holds, runs it, and turns any failure into the reason for a stub."""

from __future__ import annotations

import importlib
import re

from parakb import note
from parakb.convert import Converted, Job, formats, limits
from parakb.convert.document import DAMAGED, PASSWORD, Document, Source, Unreadable, too_large
from parakb.convert.layout import labelled
from parakb.text import fold, one_line

_ZIP_PARTS = {
    "word/": "docx",
    "ppt/presentation": "pptx",
    "xl/workbook.bin": "xlsb",
    "xl/workbook": "xlsx",
    "visio/": "vsdx",
}
_MEDIA_TYPES = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp", b"graphics": "odp", b"epub": "epub"}
_OLE_STREAMS = {
    "__properties_version1.0": "msg",
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
}
_SECOND_TRY = ("docx", "pptx", "xlsx", "xls", "ppt", "ods", "odp")
_WORD_AND_EXCEL = ("doc", "docx", "xls", "xlsx", "rtf")  # these programs open HTML and text under their own names
_TEXTUAL = ("html", "eml", "subtitles", "notebook", "csv", "markdown", "text")
_IMAGE = rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP"
# Creation dates that office programs and libraries copy from their blank templates.
_TEMPLATE_DATES = ("2000-01-01", "2006-08-16", "2006-09-13", "2006-09-16", "2013-01-27", "2013-12-23", "2015-06-05")


def _zip_kind(source: Source, named: str) -> str:
    from parakb.convert.package import Package

    with Package(source) as package:
        if package.has("_rels/.rels"):
            for start, kind in _ZIP_PARTS.items():
                if any(name.startswith(start) for name in package.entries):
                    return kind
        media_type = package.read("mimetype") if package.has("mimetype") else b""
        if found := re.search(rb"(?:opendocument\.|application/)(%b)" % b"|".join(_MEDIA_TYPES), media_type):
            return _MEDIA_TYPES[found[1]]
    # Programs, maps and libraries are zip files too, but only an archive is meant to be unpacked.
    unnamed = named == formats.NONE and formats.suffix_of(source.name) not in ("", "rar", "7z")
    return named if unnamed or named in ("xmind", "epub") else "zip"


def _ole_kind(source: Source, named: str) -> str:
    import olefile

    with source.open() as stream, olefile.OleFileIO(stream) as storage:
        if storage.exists("EncryptedPackage") or storage.exists("EncryptedSummary"):
            raise Unreadable(PASSWORD)
        return next((kind for name, kind in _OLE_STREAMS.items() if storage.exists(name)), named)


def _text_kind(head: bytes, named: str) -> str:
    """The reader for a file with no binary signature."""
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    if named in _TEXTUAL or named in ("image", "video", "shapefile", "dbf"):
        return named
    if re.search(rb"[\0-\x06\x0e-\x19]", head) and not head.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        return named
    if named == formats.NONE:
        return "text"
    if named not in _WORD_AND_EXCEL:
        return "html" if re.match(rb"<!doctype html|<html", start) else named
    if re.search(rb"(?m)^mime-version:", start):
        return "eml"
    return "html" if start.startswith(b"<") else "csv" if named.startswith("xls") else "text"


def identify(source: Source) -> str:
    """The reader for a file. Its content counts for more than its extension."""
    named, head = formats.by_name(source.name), source.read(2048)
    if named == "markdown":
        return named
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_kind(source, named)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_kind(source, named)
    if head.startswith(b"%PDF-") or (named == "pdf" and b"%PDF-" in head):
        return "pdf"
    if head.startswith(b"{\\rtf"):
        return "rtf"
    return "image" if re.match(_IMAGE, head, re.DOTALL) else _text_kind(head, named)


def _run(function: str, source: Source, document: Document) -> None:
    module, name = function.split(".")
    getattr(importlib.import_module(f"parakb.convert.{module}"), name)(source, document)


def _explain(error: BaseException) -> Unreadable:
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, ImportError):
        return Unreadable(f"The library {error.name} did not load. Run kb doctor, install it, and import again.")
    if isinstance(error, MemoryError):
        return Unreadable("Reading it ran out of memory. Split the file.")
    if isinstance(error, OSError) and error.filename:
        return Unreadable(f"The file could not be opened ({error.strerror}). Close or unlock it, and import again.")
    return Unreadable(DAMAGED)


def read(source: Source, document: Document) -> tuple[str, Unreadable | None]:
    """Add a file to the document. Returns its reader, and why that failed if it did."""
    kind, start, queued = formats.by_name(source.name), len(document.blocks), set(document.unread)
    try:
        if not source.read(1):
            raise Unreadable("The file is empty. If it is a cloud placeholder, download it and import again.")
        kind = identify(source)
        try:
            _run(formats.READERS[kind].function, source, document)
        except Exception as error:
            if kind not in _SECOND_TRY or isinstance(error, Unreadable | MemoryError | ImportError):
                raise
            del document.blocks[start:]
            document.unread = {number: document.unread[number] for number in queued}
            _run("legacy.read_any", source, document)
            document.warnings.append("Read by the fallback reader: markers, comments and headers may be missing.")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        return kind, _explain(error)
    return kind, None


def read_inside(source: Source, document: Document) -> None:
    """Add an archive member or an attachment. One that cannot be read leaves its name and the reason."""
    document.inside.append(one_line(source.name))
    document.mark()
    document.add([f"## {one_line(source.name)}"])
    failure: Unreadable | None
    if len(document.inside) > limits.DEPTH:
        failure = Unreadable(f"It is nested over {limits.DEPTH} levels deep. Unpack it, and import that.")
    elif source.size > limits.MEMBER_BYTES:
        failure = too_large("It", limits.MEMBER_BYTES)
    else:
        failure = read(source, document)[1]
    if failure:
        document.add([labelled("not read", str(failure))])
        if failure.retry and source.size:
            document.warnings.append(f"{'/'.join(document.inside)} inside it was not read. {failure}")
    document.inside.pop()


def _body(document: Document, kind: str) -> str:
    if all(note.marker_in(block) or re.fullmatch(r"\s*|\[picture \d+\]", block) for block in document.blocks):
        return ""
    text = fold("\n\n".join(document.blocks))
    return text if kind == "markdown" or text.endswith("\n") else text + "\n"


def _stub_reason(document: Document) -> str:
    if not document.unread:
        return "The file holds no text. If it shows any, save it as PDF and import that."
    return "It holds pictures or scans and no text. Transcripts made with kb vision make them searchable."


def convert(job: Job) -> Converted:
    """Convert one file in this process."""
    document = Document()
    try:
        kind, failure = read(Source.of_file(job.path, job.encoding), document)
    except OSError as error:
        kind, failure = formats.by_name(job.path.name), _explain(error)
    if not failure and sum(map(len, document.blocks)) > limits.TEXT_BYTES:
        failure = too_large("The text", limits.TEXT_BYTES)
    if failure:
        return Converted("", formats.label(kind), reason=str(failure), retry=failure.retry)
    text, facts = _body(document, kind), document.facts
    title, date = one_line(fold(facts.get("title", ""))), facts.get("date", "")
    return Converted(
        text,
        formats.label(kind),
        # Properties outlive "Save as": a title counts only if the document opens with it too.
        title=title if 2 < len(title) <= 200 and re.search(rf"(?m)^(#+ )?{re.escape(title)}$", text[:2000]) else "",
        date=date if date > "1990" and date not in _TEMPLATE_DATES else "",
        encoding=facts.get("encoding", ""),
        unit=document.unit if document.unread else "",
        unread=tuple(sorted(document.unread)),
        reason="" if text else facts.get("reason") or _stub_reason(document),
        warnings=tuple(document.warnings[:10]),
    )
