name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  affected:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/slotflow/runtime
          key: runtime-${{ runner.os }}-${{ hashFiles('packages/tensor/src/runtime/**') }}

      # Without this flag, `prepare` would build every package.
      - run: npm ci --ignore-scripts

      - name: Check what changed, and its dependants
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          # A first or forced push has no commit before it here, so everything is checked.
          if git cat-file -e "$BASE^{commit}"; then
            npx nx affected -t build lint typecheck test --base="$BASE" --head=HEAD
          else
            npx nx run-many -t build lint typecheck test
          fi

      - run: npm run lint:workspace
      - run: pipx run ruff==0.17.9 check tools && pipx run ruff==0.17.9 format --check tools
