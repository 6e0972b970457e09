#!/bin/sh
# Installs mcpwhy in each way that the README offers, and runs it outside the checkout.
# Usage, from the repository's root: install.sh FOLDER_WITH_MATURIN_AND_PYTHON
set -eu
repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="$repository/target/install"

cargo install -q --locked --path . --root "$scratch/path"
cargo install -q --locked --git "file://$repository" --root "$scratch/git" mcpwhy
"$1/maturin" build -q --release --locked --out "$scratch/wheels"
"$1/python" -m venv "$scratch/wheel"
"$scratch/wheel/bin/pip" install -q --no-index --disable-pip-version-check "$scratch"/wheels/*.whl

cp -R sample-logs/cowork-auth-failure "$scratch/ticket"
cd "$scratch"
for way in path git wheel; do
    env -i HOME="$scratch" "$way/bin/mcpwhy" ticket | grep -q '^error\[env-not-expanded\]'
    echo "Installed from a $way source, it diagnoses the sample."
done
