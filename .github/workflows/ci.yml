name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  unit:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci --ignore-scripts
      - run: npm test

  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { n8n: 1.123.81, node: 20 }
          - { n8n: 2.40.7, node: 24 }
    env:
      N8N_VERSION: ${{ matrix.n8n }}
    steps:
      - uses: actions/checkout@v5
        with:
          # One test builds the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/n8n-nodes-threat-intel
          key: n8n-${{ matrix.n8n }}-${{ hashFiles('dev/n8n/versions/*/package-lock.json') }}
      # The runner comes with Chromium.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends postgresql redis-server samba-ad-dc samba-ad-provision
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: servers
          create-args: --channel conda-forge mailpit gitea
      - run: echo "$MAMBA_ROOT_PREFIX/envs/servers/bin" >> "$GITHUB_PATH"
      # Installing from a git URL, which one test does, needs it.
      - run: npm install --global npm@11.19.1
      - run: npm ci --ignore-scripts
      - run: npm run demo -- --once
        if: matrix.node == 24
      # As root, since Samba's domain controller binds the LDAP ports. Git must then trust the runner's checkout.
      - run: git config --global --add safe.directory '*'
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" npm run test:slow
      - run: sudo --preserve-env env "PATH=$PATH" "HOME=$HOME" npm run test:e2e -- --maxWorkers 2
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: screenshots-${{ matrix.n8n }}
          path: test-results
