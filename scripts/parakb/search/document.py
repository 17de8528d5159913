"""A note as a search sees it: what is bookkeeping is blanked, and every other character keeps its place."""

from __future__ import annotations

import re

from parakb.note import MARKER_START, SUFFIXES, Note, kind_of

FILTER_KEYS = ("type", "date", "project")  # the kit fills these in, and filters find them
NAMING_KEYS = ("title", "aliases")
_BODY_BOOKKEEPING = re.compile(rf"\n(?:{MARKER_START}|kb_\w+: ).*")


def file_name(path: str) -> str:
    """The name without the suffix that makes it a note."""
    return path[path.rfind("/") + 1 : -len(SUFFIXES[kind_of(path)])]


def _blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.split("\n")])


class Document:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.kind = path, kind_of(path)
        self.text = data.decode("utf-8", "replace").removeprefix("\ufeff")
        if "\r" in self.text:
            self.text = self.text.replace("\r\n", "\n")
        self.note = Note.split(self.text)
        self.body_start = len(self.text) - len(self.note.body)
        self.size = max(len(data) - len(self.text[: self.body_start].encode()), 1)  # of the body, in bytes
        self.name = "\n".join([file_name(path), *self.note.items("aliases"), self.note.get("title")])

    def searchable(self) -> str:
        """The text with the title (see `name`), header keys, bookkeeping, markers and a stub's body blanked."""
        parts = [_blank(self.text[: self.text.find("\n") + 1])] if self.body_start else []
        for key, block in self.note.blocks():
            if key.startswith("kb_") or key in NAMING_KEYS or self._filled_in(key):
                parts.append(_blank(block))
            else:
                value = block.find(":", len(key)) + 1 if key else 0
                parts.append(" " * value + block[value:])
        head = "".join(parts)
        head += _blank(self.text[len(head) : self.body_start])
        if self.kind == "stub":
            return head
        return head + _BODY_BOOKKEEPING.sub(lambda line: _blank(line.group()), "\n" + self.note.body)[1:]

    def _filled_in(self, key: str) -> bool:
        return key in FILTER_KEYS and "kb_format" in self.note.fields
