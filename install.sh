#!/usr/bin/env bash
# Makes .venv and installs parakb with its system tools. Then, by its argument:
#   demo [DIR]   run the whole flow on bundled samples
#   test [...]   run the tests
#   hosts        write permission rules and the Stop hook for Claude Code and Codex into this clone
#   ocr, mcp     add that extra
# PYTHON names the interpreter to use.
set -euo pipefail
clone=$(cd "$(dirname "$0")" && pwd)
job=${1:-}
[ $# -eq 0 ] || shift

case "$job" in
  "" | demo | hosts) extras="" ;;
  test) extras="[dev,mcp]" ;;
  ocr | mcp) extras="[$job]" ;;
  *) echo "install.sh: \"$job\" is not a job. Use demo, test, hosts, ocr or mcp." >&2; exit 2 ;;
esac

python="$clone/.venv/bin/python"
if ! "$python" -m pip --version >/dev/null 2>&1; then
  found=""
  for candidate in ${PYTHON:+"$PYTHON"} python3 python3.13 python3.12 python3.11 python3.10 python; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then found=$candidate; break; fi
  done
  [ -n "$found" ] || { echo "install.sh: no Python 3.10 or newer on the PATH. Install one, or set PYTHON." >&2; exit 2; }
  "$found" -m venv "$clone/.venv" ||
    { echo "install.sh: Python cannot make a venv. On Debian or Ubuntu: sudo apt-get install python3-venv" >&2; exit 2; }
fi
echo "Installing parakb$extras into .venv"
(cd "$clone" && "$python" -m pip install --quiet --disable-pip-version-check --editable ".$extras")

bash "$clone/setup_system_tools.sh" rg
bash "$clone/setup_system_tools.sh" || echo "Going on without ffmpeg or poppler; kb doctor says how to get them." >&2

case "$job" in
  demo) exec "$python" -m parakb demo "$@" ;;
  test) cd "$clone" && exec "$python" -m pytest -q -n auto "$@" ;;
  hosts) exec "$python" -m parakb init "$clone" ;;
  *) echo "Ready. Start Claude Code or Codex in this folder, or run: python3 scripts/kb.py --help" ;;
esac
