#!/usr/bin/env bash
# Puts a Windows Python, with what a student needs, in .wine/ for tests/test_windows.py.
# It takes wine (Debian: wine wine64) and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

micromamba create -y -p "$PWD/.wine/python" --platform win-64 -c conda-forge python=3.12
mv .wine/python/DLLs/_wmi.pyd{,.off}  # Wine 8 cannot answer its queries

# pip reads markers as this system's, so the libraries that differ on Windows are named here.
add() {
    .venv/bin/pip install --target .wine/python/Lib/site-packages --upgrade --no-compile \
        --platform win_amd64 --python-version 3.12 --only-binary :all: "$@"
}
add --no-deps -c constraints.txt torch
add colorama filelock fsspec jinja2 networkx setuptools sympy typing-extensions \
    chardet cloudpickle einops jaxtyping numpy psutil pytest rich watchfiles \
    "typer<0.28"  # later ones bring a library that Wine 8 cannot load
