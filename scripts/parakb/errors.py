"""The errors that a user is meant to read: the thing, the cause and the way out, on one line."""

from __future__ import annotations

import sys


class KbError(Exception):
    """The call was refused and nothing changed."""

    status = 2


class Unfinished(KbError):
    """Some of the work is done; the message says how to finish it."""

    status = 1


_PACKAGES = {  # program: (apt and Homebrew, winget)
    "rg": ("ripgrep", "BurntSushi.ripgrep.MSVC"),
    "ffmpeg": ("ffmpeg", "Gyan.FFmpeg"),
    "ffprobe": ("ffmpeg", "Gyan.FFmpeg"),
    "pdftoppm": ("poppler", "oschwartz10612.Poppler"),
    "git": ("git", "Git.Git"),
}


def install_command(program: str) -> str:
    """The command that installs a system program on this platform."""
    package, winget = _PACKAGES[program]
    commands = {"win32": f"winget install {winget}", "darwin": f"brew install {package}"}
    debian = "poppler-utils" if package == "poppler" else package
    return commands.get(sys.platform, f"sudo apt-get install {debian}")


def missing_program(program: str) -> KbError:
    return KbError(f"{program} is not on the PATH. Install it with: {install_command(program)}")
