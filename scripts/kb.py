"""`python scripts/kb.py …` is `kb …`, run by the Python in this clone's .venv."""

import subprocess
import sys
from pathlib import Path


def launch(*command: str) -> None:
    clone = Path(__file__).resolve().parents[1]
    venv = clone / ".venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if venv.exists() and Path(sys.prefix).resolve() != (clone / ".venv").resolve():
        sys.exit(subprocess.call([str(venv), "-I", "-m", "parakb", *command, *sys.argv[1:]]))
    from parakb.cli import main

    main([*command, *sys.argv[1:]])


if __name__ == "__main__":
    launch()
