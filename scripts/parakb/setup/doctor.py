"""`kb doctor`: each program and library that the kit needs, and how to get what is missing."""

from __future__ import annotations

import re
import shutil
import subprocess
from importlib import metadata, util
from typing import NamedTuple

from parakb.errors import install_command

MINIMUM_RG = 13
_PROGRAMS = {
    "rg": "search",
    "ffmpeg": "video frames",
    "ffprobe": "video length and subtitles",
    "pdftoppm": "PDF pages as pictures; a built-in renderer stands in",
    "git": "kb sync",
}
_EXTRAS = {"rapidocr": ("ocr", "kb vision ocr"), "mcp": ("mcp", "kb mcp")}


class Check(NamedTuple):
    name: str
    ok: bool
    required: bool
    detail: str
    remedy: str


def _program(name: str) -> Check:
    path, purpose = shutil.which(name), f"for {_PROGRAMS[name]}"
    if path and name == "rg":
        output = subprocess.run([path, "--version"], capture_output=True, encoding="utf-8", errors="replace").stdout
        version = re.search(r"(\d+)\.\d+\.\d+", output)
        if not version or int(version[1]) < MINIMUM_RG:
            return Check(name, False, True, f"ripgrep {MINIMUM_RG} or newer is needed", install_command(name))
        purpose = f"{version[0]}, {purpose}"
    return Check(name, bool(path), name == "rg", purpose, "" if path else install_command(name))


def _library(requirement: str) -> Check:
    name = re.split(r"[^\w.-]", requirement)[0]
    try:
        return Check(name, True, True, metadata.version(name), "")
    except metadata.PackageNotFoundError:
        return Check(name, False, True, "a Python library", f'python -m pip install "{requirement}"')


def checks() -> list[Check]:
    try:
        requirements = [line for line in metadata.requires("parakb") or [] if "extra ==" not in line]
    except metadata.PackageNotFoundError:
        return [Check("parakb", False, True, "not installed", "./install.sh (Windows: install.bat)")]
    found = [*map(_program, _PROGRAMS), *map(_library, requirements)]
    for module, (extra, purpose) in _EXTRAS.items():
        present = util.find_spec(module) is not None
        found.append(Check(module, present, False, f"for {purpose}", "" if present else f"./install.sh {extra}"))
    return found
