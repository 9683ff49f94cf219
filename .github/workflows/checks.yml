# Not yet run: the project has no hosted repository. actionlint passes it.
name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    env:
      QT_OPENGL: software # Windows' runners have no graphics driver. Elsewhere Qt ignores this.
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --constraint scripts/pins.txt --editable ".[dev]"
      # In one process: with no virtual displays, windows would take the keyboard from each other.
      - run: python -m pytest -p no:xvfb

  installer:
    if: github.event_name == 'workflow_dispatch'
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: choco install nsis --yes --no-progress
      - run: python scripts/windows/build.py
      - uses: actions/upload-artifact@v4
        with:
          name: installer
          path: dist/*-setup.exe
          if-no-files-found: error
