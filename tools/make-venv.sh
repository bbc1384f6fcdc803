#!/usr/bin/env bash
# Makes .venv, and installs tools/requirements-NAME.txt into it for each name, unless that is done already.
# Usage: make-venv.sh python|cuda|test|lint|bench...
set -euo pipefail

[[ -x .venv/bin/python ]] || python3 -m venv --clear .venv
for name in "$@"; do
  requirements=tools/requirements-$name.txt
  installed=.venv/requirements-$name.txt
  cmp -s "$requirements" "$installed" && continue
  echo "Installing from PyPI into .venv: $(grep -o '^[a-z][a-z0-9-]*' "$requirements" | uniq | xargs)"
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement "$requirements"
  cp "$requirements" "$installed"
done

# The package is used where it lies. make builds its compiled module in the build tree that all targets share.
if [[ " $* " == *" python "* ]] && ! cmp -s pyproject.toml .venv/pyproject.toml; then
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps --editable . \
    --config-settings wheel.cmake=false --config-settings editable.mode=inplace
  cp pyproject.toml .venv/
fi
