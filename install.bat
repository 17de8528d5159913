@echo off
rem Makes .venv and installs parakb with its system tools. Arguments as for install.sh:
rem demo, test, hosts, ocr or mcp.
setlocal
cd /d "%~dp0"
set "JOB=%~1"
set "EXTRAS="
if /i "%JOB%"=="test" set "EXTRAS=[dev,mcp]"
if /i "%JOB%"=="ocr" set "EXTRAS=[ocr]"
if /i "%JOB%"=="mcp" set "EXTRAS=[mcp]"
if not "%JOB%"=="" if "%EXTRAS%"=="" if /i not "%JOB%"=="demo" if /i not "%JOB%"=="hosts" (
  echo install.bat: "%JOB%" is not a job. Use demo, test, hosts, ocr or mcp. 1>&2
  exit /b 2
)

set "VENV=%~dp0.venv\Scripts\python.exe"
if exist "%VENV%" goto install
for %%P in ("python" "py -3") do (
  %%~P -c "import sys; sys.exit(sys.version_info < (3, 10))" >nul 2>&1 && %%~P -m venv .venv && goto install
)
echo install.bat: no Python 3.10 or newer. Install it with: winget install Python.Python.3.12 1>&2
exit /b 2

:install
echo Installing parakb%EXTRAS% into .venv
"%VENV%" -m pip install --quiet --disable-pip-version-check --editable ".%EXTRAS%" || exit /b 1
call :tool rg BurntSushi.ripgrep.MSVC
call :tool ffmpeg Gyan.FFmpeg
call :tool pdftoppm oschwartz10612.Poppler
rem winget changes the PATH of new windows only.
for /f "usebackq delims=" %%P in (`powershell -NoProfile -Command "[Environment]::GetEnvironmentVariable('Path','User')"`) do set "PATH=%PATH%;%%P"

if /i "%JOB%"=="demo" "%VENV%" -m parakb demo %2
if /i "%JOB%"=="test" "%VENV%" -m pytest -q -n auto
if /i "%JOB%"=="hosts" "%VENV%" -m parakb init .
if "%JOB%"=="" echo Ready. Start Claude Code or Codex in this folder, or run: python scripts\kb.py --help
exit /b %errorlevel%

:tool
where %1 >nul 2>&1 && exit /b 0
winget install --exact --id %2 --accept-package-agreements --accept-source-agreements || echo Could not install %1. See kb doctor. 1>&2
exit /b 0
