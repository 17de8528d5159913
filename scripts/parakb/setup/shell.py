"""The commands in a line of bash or PowerShell, as far as they can be read without running it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

_SHELLS = r"(?:ba|z|da)?sh|pwsh|powershell|cmd|eval|iex|invoke-expression"
_HERE = re.compile(r"""(?m)^(.*)<<-? *(\\?['"]?)(\w+)['"]?(.*)\n((?s:.*?))^\t*\3$|@(['"])\r?\n(?s:.*?)\n\6@""")
_COMMENT = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*")|(?:^|(?<=\s))#.*""")
_INNER = re.compile(r"\$\(([^)]*)|`([^`]*)`")
_WRAPPER = re.compile(
    r"\d+\w?|utf8|[!.]|do|then|else|if|while|env|time|timeout|sudo|nohup|exec|command|xargs|uvx?|run"
    r"|py|python[\d.]*"
)
_PLAIN = re.compile(r"""(?:[^\s'"$`\\;&|<>(){}\[\]*?~#!^“”‘’]|[ ]|'[^']*'|"[^"$`\\]*")+""")


def name_of(word: str) -> str:
    """A program's name, without its folder or `.exe`."""
    return re.split(r"[/\\]", word)[-1].lower().removesuffix(".exe")


def is_plain(line: str) -> bool:
    """Whether it is one command of literal words, which is all that a prefix rule is sure to see."""
    return bool(_PLAIN.fullmatch(line.strip()))


def _only_starts(word: str) -> bool:
    """Whether a word before the program only helps to start it: `A=1 timeout 60 python -I -m`."""
    return bool(re.match(r"\w+=|-", word) or _WRAPPER.fullmatch(name_of(word)))


def _without_text(found: re.Match[str]) -> str:
    """A here-document is text, unless a shell reads it; an unquoted one may still run commands."""
    if not found[3]:
        return "''"
    line = f"{found[1]} {found[4]}"
    if any(re.fullmatch(_SHELLS, name_of(word)) for word in line.split()):
        return f"{line}\n{found[5]}"
    return "\n".join([line, *("".join(inner) for inner in _INNER.findall("" if found[2] else found[5]))])


def commands(line: str) -> Iterator[list[str]]:
    """Each command's words, from its program on. `>` and its target are a command of their own."""
    line = _COMMENT.sub(r"\1", _HERE.sub(_without_text, line))
    line = re.sub(r"[\\`]\r?\n|\\['\"](?![\s;|&]|$)|\d?>&\d|\$\w+ *=", " ", line)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters, lexer.escape = " \t\r", True, "", ""
    try:
        tokens = list(lexer)
    except ValueError:  # an open quotation
        tokens = re.findall(r"""[;&|()<>\n]+|[^\s;&|()<>'"]+""", line)
    words: list[str] = []
    for before, token in zip(["", *tokens], [*tokens, ";"], strict=True):
        if re.fullmatch(r"&?>+", before):
            yield [">", token]
        elif re.fullmatch(r"[;&|()\n]+|\{|\}", token):
            if words and re.fullmatch(_SHELLS, name_of(words[0])):
                yield from commands(re.sub(r"^(?:(?:-\w+|/\w) )+", "", " ".join(words[1:])))
            elif words:
                yield words
            words = []
        elif not re.fullmatch(r"&?[<>]+", token) and (words or not _only_starts(token)):
            words.append(token)
    for inner in _INNER.findall(re.sub(r"'[^']*'", "", line)):
        yield from commands("".join(inner))
