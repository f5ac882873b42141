#!/usr/bin/env bash
# Lint and type-check with the tools on PATH.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
ruff check .
ruff format --check .

# mypy takes a package's name from its folder, so it is shown the repository under the installed name.
view=$(mktemp -d)
trap 'rm -r "$view"' EXIT
ln -s "$root" "$view/openra_league"
cd "$view"
mypy --config-file "$root/pyproject.toml" --cache-dir "$root/.mypy_cache" -p openra_league
