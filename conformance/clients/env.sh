# shellcheck shell=bash
# Sourced by the steps of .ci/steps that run these clients: installs and builds a copy of them in $clients.
clients=target/ci/clients
mkdir -p $clients/typescript
cp conformance/clients/core-calls.json $clients
cp conformance/clients/typescript/*.{ts,json} $clients/typescript
[ $clients/typescript/node_modules -nt conformance/clients/typescript/package-lock.json ] ||
  npm ci --prefix $clients/typescript --silent --no-audit --no-fund --ignore-scripts
npm run --prefix $clients/typescript --silent build

uv venv --quiet --allow-existing --python '>=3.11' $clients/python
uv pip install --quiet --compile-bytecode --python $clients/python --requirements conformance/clients/python/requirements.txt
