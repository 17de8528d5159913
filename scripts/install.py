"""What install.sh and install.bat do. Every job first makes .venv and installs parakb with its system tools.

(no job)     write the host settings into this clone, and run the demo
demo [DIR]   run the whole flow on bundled samples
test [...]   run the tests
hosts        write the host settings into this clone
ocr, mcp     add that extra
"""

import contextlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

from parakb.errors import KbError, install_command, missing_program

CLONE = Path(__file__).resolve().parents[1]
VENV = CLONE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
EXTRAS = {"": "", "demo": "", "hosts": "", "test": "[dev,mcp]", "ocr": "[ocr]", "mcp": "[mcp]"}
NEXT = f"""
parakb is ready. Next:
  1. Open a new terminal in {CLONE}
  2. Start claude or codex there, and trust the folder and its hooks when it asks.
  3. Say "Import <your folder>", then ask about your files."""


def run(*command: str | Path, cwd: Path | None = None, quiet: bool = False) -> int:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.call(command, cwd=cwd, stdout=output, stderr=output)
    except OSError:
        return 127


def kb(*words: str | Path) -> int:
    return run(PYTHON, "-I", "-m", "parakb", *words)


def install_package(extras: str) -> None:
    if run(PYTHON, "-m", "pip", "--version", quiet=True):
        dead = ["--clear"] if run(PYTHON, "-c", "", quiet=True) else []
        if run(sys.executable, "-m", "venv", *dead, VENV):
            raise KbError("Python cannot make a venv. On Debian or Ubuntu: sudo apt-get install python3-venv")
    print(f"Installing parakb{extras} into .venv. The first time, this takes a few minutes.", flush=True)
    if run(PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "--editable", f".{extras}", cwd=CLONE):
        raise KbError("pip could not install parakb; its reason is above. Mend that, and run this again.")


def install_program(program: str) -> bool:
    """Whether the program is on the PATH afterwards."""
    if sys.platform != "win32":
        run("bash", CLONE / "setup_system_tools.sh", program)
    elif not shutil.which(program):
        import winreg

        run(*install_command(program).split(), "--exact", "--accept-package-agreements", "--accept-source-agreements")
        machine = r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
        for hive, name in ((winreg.HKEY_CURRENT_USER, "Environment"), (winreg.HKEY_LOCAL_MACHINE, machine)):
            with contextlib.suppress(OSError), winreg.OpenKey(hive, name) as key:  # only new windows get winget's PATH
                os.environ["PATH"] += os.pathsep + os.path.expandvars(winreg.QueryValueEx(key, "Path")[0])
    return bool(shutil.which(program))


def main(job: str = "", *arguments: str) -> int:
    if job in ("-h", "--help"):
        print(__doc__)
        return 0
    if job not in EXTRAS:
        raise KbError(f'"{job}" is not a job. Use demo, test, hosts, ocr or mcp, or give none to set everything up.')
    install_package(EXTRAS[job])
    if not install_program("rg"):
        raise missing_program("rg")
    for program in ("ffmpeg", "pdftoppm"):
        if not install_program(program):
            print(f"Going on without {program}. To add it later: {install_command(program)}", file=sys.stderr)
    if job == "demo":
        return kb("demo", *arguments)
    if job == "test":
        return run(PYTHON, "-m", "pytest", "-q", "-n", "auto", *arguments, cwd=CLONE)
    if job in ("ocr", "mcp"):
        print(f"The {job} extra is installed.")
        return 0
    if status := kb("init", CLONE, "--refresh") or (0 if job == "hosts" else kb("demo")):
        return status
    print(NEXT)
    return 0


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # as kb writes, so that a pipe gets one encoding
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(main(*sys.argv[1:]))
    except KbError as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
    except KeyboardInterrupt:
        sys.exit(130)
