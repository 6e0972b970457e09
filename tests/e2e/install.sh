#!/bin/sh
# Installs mcpwhy in each way that the README offers, and runs it outside the checkout.
# Usage, from the repository's root: install.sh FOLDER_WITH_MATURIN_AND_PYTHON
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="$PWD/target/install"

cargo install -q --locked --path . --root "$scratch/path"
# A repository of the tree as it stands, since the checkout may be shallow or hold uncommitted work.
git init -q --bare "$scratch/origin"
snapshot() { git --git-dir "$scratch/origin" --work-tree . -c user.name=test -c user.email=test@example.com "$@"; }
snapshot add --all
snapshot commit -q --no-gpg-sign -m snapshot
cargo install -q --locked --git "file://$scratch/origin" --root "$scratch/git" mcpwhy
"$1/maturin" build -q --release --locked --out "$scratch/wheels"
"$1/python" -m venv "$scratch/wheel"
"$scratch/wheel/bin/pip" install -q --no-index --disable-pip-version-check "$scratch"/wheels/*.whl

cp -R sample-logs/cowork-auth-failure "$scratch/ticket"
cd "$scratch"
for way in path git wheel; do
    env -i HOME="$scratch" "$way/bin/mcpwhy" ticket | grep -q '^error\[env-not-expanded\]'
    echo "Installed from a $way source, it diagnoses the sample."
done
