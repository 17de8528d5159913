r"""What Windows' shells do on the way to kb: `\"` ends no argument, and PowerShell 5.1 pipes Chinese as `?`."""

from __future__ import annotations

import os
import re

from parakb.errors import KbError

FOLDERS = ("DIR", "SRC", "FOLDER", "PATH", "TARGET", "DRAFTS", "URL")  # the metavars of what may be a folder
LOST = "holds question marks where other characters seem to have been, as PowerShell 5.1 leaves of Chinese and “ ”"


class StrayQuote(Exception):
    r"""`"C:\资料\" --json` has arrived as the one argument `C:\资料" --json`."""

    def mended(self, argv: list[str]) -> list[str]:
        """From that quote on, what was quoted is split and what was not is joined, so both are turned back."""
        at = next(index for index, word in enumerate(argv) if word.endswith(self.args[0]))
        path, _, glued = argv[at].partition('"')
        words, rest = glued.split(), argv[at + 1 :]
        while words and rest and rest[0][:1] != "-" and not words[-1].endswith('"'):
            first, *others = rest.pop(0).split(" ")
            words[-1:] = [f"{words[-1]} {first}", *others]
        return [*argv[:at], f"{path}/", *filter(None, words), *rest]


def folder(word: str) -> str:
    """An argparse type. A name such as `27" monitors` is left alone."""
    path, quote, glued = word.partition('"')
    likely = not glued or (glued[0] == " " and ("\\" in word or " -" in glued or os.path.isdir(path)))
    if path and quote and likely and not os.path.exists(word):
        raise StrayQuote(word)
    return word


def has_lost_characters(text: str) -> bool:
    """A run of `?` that no one types, or a pair of them around a quotation, in a text with no Chinese left."""
    signs = r"\?{4}|\?\?\w|\A\s*\?\?+\s*\Z|(?<!\S)\?\w[^?=\n]*\?(?!\w)"
    return "?" in text and bool(re.search(signs, text)) and not re.search("[\u3000-\u9fff]", text)


def intact(text: str, name: str) -> str:
    if has_lost_characters(text):
        raise KbError(f"{name} {LOST}. Save the text in a UTF-8 file, and pass that file.")
    return text
