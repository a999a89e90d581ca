#!/usr/bin/env bash
# Usage: check_versions.sh PYTHON highest|lowest-direct [PYTEST ARGUMENT ...]
# Runs the tests on one Python, with the newest dependencies or the lowest that pyproject.toml allows. Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

uv venv --quiet --python "$1" "$scratch"
uv pip install --quiet --python "$scratch" --resolution "$2" --editable ".[test]"
"$scratch/bin/pytest" "${@:3}"
