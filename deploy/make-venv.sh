#!/usr/bin/env bash
# Builds Hemlight into a virtual environment that keeps the system's numpy: make-venv.sh PYTHON DIR
# picamera2 comes from apt and breaks under any other numpy, so pip must choose an OpenCV to suit.
set -euo pipefail

python=$1 prefix=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$python" -c 'import numpy; print(f"numpy=={numpy.__version__}")' >"$scratch/constraints.txt"
"$python" -m venv --clear --system-site-packages "$prefix"
# From a copy, so that the build leaves no files of root's in the checkout.
mkdir "$scratch/source"
cd "$(dirname "$0")/.."
cp -R edge native training LICENSE MANIFEST.in README.md pyproject.toml setup.py "$scratch/source"
"$prefix/bin/python" -m pip install --prefer-binary --constraint "$scratch/constraints.txt" "$scratch/source"
