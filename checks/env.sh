# shellcheck shell=bash
# Sourced by the steps that run checks/: puts their pinned Python tools on PATH.
uv venv --quiet --allow-existing --python '>=3.11' target/ci/checks
uv pip install --quiet --python target/ci/checks --requirements checks/requirements.txt
export PATH=$PWD/target/ci/checks/bin:$PATH
