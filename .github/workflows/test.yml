name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os != 'Windows'
        run: bash .ci/run --portable
      - if: runner.os == 'Windows'
        run: choco install --yes --no-progress ripgrep ffmpeg
      - if: runner.os == 'Windows'
        shell: cmd
        run: call install.bat demo && call install.bat test
