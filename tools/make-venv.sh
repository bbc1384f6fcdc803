#!/usr/bin/env bash
# Makes build/venv-NAME from tools/requirements-NAME.txt, unless it is up to date.
# Usage: make-venv.sh lint|bench
set -euo pipefail

requirements=tools/requirements-$1.txt
venv=build/venv-$1
if [[ -x $venv/bin/python ]] && cmp -s "$requirements" "$venv/requirements.txt"; then exit 0; fi

echo "Installing from PyPI into $venv: $(grep -o '^[a-z][a-z0-9-]*' "$requirements" | uniq | xargs)"
python3 -m venv --clear "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$requirements"
cp "$requirements" "$venv/requirements.txt"
