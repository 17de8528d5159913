"""The table of readers. Raise a version when its output changes, and the next import converts again."""

from __future__ import annotations

from typing import NamedTuple


class Reader(NamedTuple):
    version: int
    function: str  # `module.function` in this package, called with a Source and a Document
    suffixes: str


NONE = "none"
READERS = {
    "docx": Reader(1, "docx.read", "docx docm dotx dotm"),
    "pptx": Reader(1, "pptx.read", "pptx pptm ppsx ppsm potx"),
    "xlsx": Reader(1, "sheets.read_xlsx", "xlsx xlsm xltx xltm"),
    "xls": Reader(1, "sheets.read_xls", "xls xlt et ett"),
    "xlsb": Reader(1, "legacy.read_any", "xlsb"),
    "doc": Reader(1, "legacy.read_doc", "doc wps wpt"),
    "ppt": Reader(1, "legacy.read_ppt", "ppt pps dps dpt"),
    "rtf": Reader(1, "legacy.read_rtf", "rtf"),
    "epub": Reader(1, "legacy.read_any", "epub"),
    "odt": Reader(1, "odf.read_text", "odt ott"),
    "ods": Reader(1, "odf.read_sheets", "ods ots"),
    "odp": Reader(1, "odf.read_slides", "odp otp odg"),
    "pdf": Reader(1, "pdf.read", "pdf"),
    "html": Reader(1, "html.read", "html htm xhtml"),
    "eml": Reader(1, "mail.read_eml", "eml mht mhtml"),
    "msg": Reader(1, "mail.read_msg", "msg"),
    "zip": Reader(1, "archive.read", "zip"),
    "xmind": Reader(1, "diagrams.read_xmind", "xmind"),
    "vsdx": Reader(1, "diagrams.read_vsdx", "vsdx vsdm"),
    "shapefile": Reader(1, "shapefile.read", "shp"),
    "dbf": Reader(1, "shapefile.read_table", "dbf"),
    "image": Reader(1, "media.read_image", "png jpg jpeg jfif gif bmp tif tiff webp avif"),
    "video": Reader(1, "media.read_video", "mp4 m4v mov mkv webm avi wmv flv mpg mpeg 3gp"),
    "subtitles": Reader(1, "plain.read_subtitles", "srt vtt"),
    "notebook": Reader(1, "plain.read_notebook", "ipynb"),
    "csv": Reader(1, "plain.read_csv", "csv tsv"),
    "markdown": Reader(1, "plain.read_text", "md markdown"),
    "text": Reader(1, "plain.read_text", "txt text log"),  # and any other file that holds text
    NONE: Reader(1, "plain.refuse", ""),
}
CONTAINERS = ("zip", "eml", "msg")
COMPANIONS = {"shapefile": ("dbf", "prj", "cpg"), "video": ("srt", "vtt", "ass", "ssa")}
_BY_SUFFIX = {suffix: kind for kind, reader in READERS.items() for suffix in reader.suffixes.split()}
# A container holds files of any format, so it is outdated when any reader is.
_UPGRADES = sum(reader.version - 1 for reader in READERS.values())


def suffix_of(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


def by_name(name: str) -> str:
    """The reader that a file's extension suggests."""
    return _BY_SUFFIX.get(suffix_of(name), NONE)


def label(kind: str) -> str:
    """A reader's name and version, as a note records it."""
    if kind not in READERS:
        return kind + " ?"
    return f"{kind} {1 + _UPGRADES if kind in CONTAINERS else READERS[kind].version}"
