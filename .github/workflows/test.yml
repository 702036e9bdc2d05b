name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      BIN: ${{ matrix.os == 'windows-latest' && '.venv/Scripts' || '.venv/bin' }}
      TORCH_INDEX: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python autograder/set_up.py dev
      - name: Every solution earns full marks
        run: '"$BIN/autograder" grade --submission solutions --strict'
      - name: All the quick tests
        if: runner.os == 'Linux'
        run: make test
      # Elsewhere each grading imports torch anew, and class grading cannot be confined.
      - name: The tests of what a student runs
        if: runner.os != 'Linux'
        run: '"$BIN/pytest" -n 2 -m "not heavy" tests/student tests/submission'
